package prometheus_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/prometheus"
	. "guardian/internal/testkit"
)

func TestPrometheus(t *testing.T) { Run(t, "Prometheus") }

func source(address, token string) *prometheus.Source {
	return &prometheus.Source{
		Address:   func() (*url.URL, string, error) { return Must(url.Parse(address)), token, nil },
		HostLabel: "instance", GroupLabel: "group", MaxAge: 3 * time.Minute, Remember: time.Hour,
	}
}

var _ = Describe("A server in the place of Prometheus", func() {
	const empty = `{"status": "success", "data": {"resultType": "vector", "result": []}`
	serving := func(handle http.HandlerFunc) string {
		server := httptest.NewServer(handle)
		DeferCleanup(server.Close)
		return server.URL
	}

	DescribeTable("gives a gap, and an error without the URL or the token",
		func(ctx context.Context, status int, body string, want gen.Gap) {
			requests := 0
			address := serving(func(w http.ResponseWriter, _ *http.Request) {
				requests++
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(status)
				fmt.Fprint(w, body)
			})
			reading, err := source(address+"/private", "t0ken").Read(ctx)
			Expect(reading).To(Equal(prometheus.Reading{Gap: &want}))
			Expect(err.Error()).NotTo(Or(ContainSubstring("private"), ContainSubstring("t0ken")))
			Expect(requests).To(Equal(1))
		},
		Entry("for a refused token", 401, "no", gen.GapDenied),
		Entry("for a redirect, which it does not follow", 307, "", gen.GapUnreadable),
		Entry("for a query that timed out", 503, `{"status": "error", "errorType": "timeout", "error": "slow"}`, gen.GapTimedOut),
		Entry("for an error that echoes the token", 422, `{"status": "error", "errorType": "execution", "error": "not for t0ken"}`,
			gen.GapUnreadable),
		Entry("for a web page", 200, "<html>", gen.GapInvalid),
		Entry("for an answer that is cut short", 200, empty, gen.GapInvalid),
		Entry("for an answer without data", 200, `{"status": "success"}`, gen.GapInvalid),
		Entry("for a matrix", 200, strings.Replace(empty, "vector", "matrix", 1)+"}", gen.GapInvalid),
		Entry("for a sample without a value", 200, strings.Replace(empty, "[]", `[{"metric": {}}]`, 1)+"}", gen.GapInvalid),
	)

	It("is given up at the deadline when it stalls in the middle of an answer", func() {
		address := serving(func(w http.ResponseWriter, r *http.Request) {
			_ = r.ParseForm()
			fmt.Fprint(w, empty)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		})
		ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
		defer cancel()
		reading, _ := source(address, "").Read(ctx)
		Expect(reading.Gap).To(HaveValue(Equal(gen.GapTimedOut)))
	})

	It("is sent the token, or else the URL's user, below the URL's path, and its warnings are kept", func(ctx context.Context) {
		address := serving(func(w http.ResponseWriter, r *http.Request) {
			user, password, _ := r.BasicAuth()
			fmt.Fprintf(w, empty+`, "warnings": ["%s %t %t"]}`, r.URL.Path, user+password == "mes3cret",
				r.Header.Get("Authorization") == "Bearer t0ken")
		})
		address = strings.Replace(address, "//", "//me:s3cret@", 1) + "/prom/"
		Expect(Must(source(address, "").Read(ctx)).Warnings).To(ContainElement("/prom/api/v1/query true false"))
		Expect(Must(source(address, "t0ken").Read(ctx)).Warnings).To(ContainElement("/prom/api/v1/query false true"))
	})

	It("counts every target that is down, and warns, when it has no index to ask", func(ctx context.Context) {
		address := serving(func(w http.ResponseWriter, r *http.Request) {
			switch query := r.FormValue("query"); {
			case query == "":
				http.NotFound(w, r)
			case strings.Contains(query, "up{"):
				fmt.Fprint(w, strings.Replace(empty, "[]", `[{"metric": {"job": "j", "instance": "a:1"}, "value": [1, "0"]}]`, 1)+"}")
			default:
				fmt.Fprint(w, empty+"}")
			}
		})
		Expect(source(address, "").Read(ctx)).To(And(HaveField("Hosts", HaveLen(1)), HaveField("Warnings", HaveLen(1))))
	})
})
