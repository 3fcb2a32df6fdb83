package alert_test

import (
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/alert"
	"guardian/internal/config"
	"guardian/internal/stamp"
	"guardian/internal/store"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestAlert(t *testing.T) {
	SetDefaultEventuallyTimeout(20 * time.Second)
	Run(t, "Alerts")
}

type delivery struct {
	*http.Request
	body string
}

// endpoint answers with the statuses in turn, and then with 200.
func endpoint(statuses ...int) (url string, _ chan delivery) {
	got, served := make(chan delivery, 2*limit.AlertQueueLength), new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if n := int(served.Add(1)); n <= len(statuses) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(statuses[n-1])
		}
		got <- delivery{r, string(body)}
	}))
	DeferCleanup(server.Close)
	return server.URL + "/s3cret", got
}

func outbox(text string) (*alert.Outbox, error) {
	getenv := func(name string) string { return map[string]string{"TOKEN": "tk_abc\n", "BAD": "ftp://s3cret"}[name] }
	settings, err := config.Load(config.Flags{Config: Tree(Files{"c.yaml": "alerts: " + text}) + "/c.yaml"}, getenv)
	if err != nil {
		return nil, err
	}
	return alert.NewOutbox(settings.Alerts, getenv, time.Now)
}

func running(o *alert.Outbox, alive func() bool) *alert.Outbox {
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	o.FirstRetry = time.Millisecond
	done.Go(func() { o.Run(ctx, alive) })
	DeferCleanup(func() { cancel(); done.Wait() })
	return o
}

var _ = It("An outbox goes on delivering after its owner's callback panics", func() {
	CaptureLog()
	url, got := endpoint()
	o := Must(outbox("{endpoints: [{url: '" + url + "'}]}"))
	o.Changed = func() { panic("a bug") }
	send(running(o, nil), gen.Alert{ID: "first"}, gen.Alert{ID: "second"})
	for _, id := range []string{"first", "second"} {
		var d delivery
		Eventually(got).Should(Receive(&d))
		Expect(d.body).To(ContainSubstring(id))
	}
})

func send(o *alert.Outbox, alerts ...gen.Alert) {
	for _, a := range alerts {
		o.Add(a)
	}
	o.Unsaved().Release(false)
}

func ids(got chan delivery, n int) (all []string) {
	GinkgoHelper()
	for range n {
		var d delivery
		Eventually(got).Should(Receive(&d))
		all = append(all, d.Header.Get("Idempotency-Key"))
	}
	return all
}

var _ = Describe("An outbox", func() {
	hostile := gen.Alert{
		ID: "a", Event: gen.IncidentEventOpened, Severity: gen.StatusCritical, Title: "CRITICAL on büro\r\nX-Evil: 1",
		URL:  new("https://g.example"),
		Text: "<!channel> @everyone <http://x|y> & [a](b)", Finding: &gen.Root{Finding: gen.Finding{Log: new(strings.Repeat("é", 9000))}},
	}

	It("sends each format, and text from the host stays text in all", func() {
		urls, got := [3]string{}, [3]chan delivery{}
		for i := range urls {
			urls[i], got[i] = endpoint()
		}
		send(running(Must(outbox(fmt.Sprintf("{endpoints: [{url: %q}, {format: slack, url: %q}, {format: ntfy, url: %q, tokenEnv: TOKEN}]}",
			urls[0], urls[1], urls[2]))), nil), hostile)
		plain, slack, ntfy := <-got[0], <-got[1], <-got[2]
		Expect(golden.Given[gen.Alert](plain.body).Text).To(Equal(hostile.Text))
		Expect(golden.Given[any](slack.body)).To(And(golden.Have(`{"mrkdwn": false}`),
			golden.Say("text", "&lt;!channel&gt; @\u200beveryone &lt;http://x|y&gt; &amp; [a]\u200b(b)")))
		Expect(new(mime.WordDecoder).DecodeHeader(ntfy.Header.Get("Title"))).To(MatchRegexp(`^CRITICAL on büro +X-Evil: 1$`))
		Expect(ntfy.Header).To(And(HaveKeyWithValue("Authorization", []string{"Bearer tk_abc"}),
			HaveKeyWithValue("Priority", []string{"high"}), Not(HaveKey("X-Evil"))))
		Expect(ntfy.body).To(And(HavePrefix(hostile.Text), HaveSuffix("https://g.example"),
			WithTransform(func(s string) int { return len(s) }, BeNumerically("<", 4096))))
	})

	It("tries again in order, and takes no redirect for a success", func() {
		url, got := endpoint(500, 404, 302, 429)
		o := running(Must(outbox(fmt.Sprintf("{endpoints: [{url: %q}]}", url))), nil)
		send(o, gen.Alert{ID: "a"}, gen.Alert{ID: "b"})
		Expect(ids(got, 6)).To(Equal([]string{"a", "a", "a", "a", "a", "b"}))
		Eventually(o.Deliveries).Should(golden.Have(`[{"name": "json", "waiting": 0, "dropped": 0, "error": null}]`))
	})

	It("gives up an old message that the endpoint objects to, and counts it", func() {
		url, got := endpoint(400, 413, 400, 400, 400, 422)
		o := running(Must(outbox(fmt.Sprintf("{endpoints: [{url: %q}]}", url))), nil)
		send(o, gen.Alert{ID: "old", Time: TimeAt("2026-03-01T09:00:00Z")}, gen.Alert{ID: "new", Time: stamp.At(time.Now())})
		Expect(ids(got, 7)).To(Equal([]string{"old", "old", "old", "new", "new", "new", "new"}))
		Expect(o.Deliveries()).To(golden.Have(`[{"dropped": 1}]`))
	})

	It("is held up by no endpoint that hangs, and shows a dead one without its URL", func() {
		hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}))
		DeferCleanup(hung.Close)
		url, got := endpoint()
		dead := httptest.NewServer(nil)
		dead.Close()
		o := running(Must(outbox(fmt.Sprintf("{endpoints: [{name: hung, url: %q}, {name: dead, url: %q}, {url: %q, severity: critical}]}",
			hung.URL, dead.URL+"/s3cret", url))), nil)
		for range limit.AlertQueueLength + 1 {
			send(o, gen.Alert{ID: "warning", Severity: gen.StatusWarning})
		}
		send(o, hostile)
		Expect(ids(got, 1)).To(Equal([]string{"a"}))
		Eventually(o.Deliveries).
			Should(golden.Have(`[{"waiting": 1000, "dropped": 2}, {"error": "it is not accepting connections"}, {"waiting": 0}]`))
	})

	It("leaves the next run what it has not delivered, and tells it of an endpoint that is gone", func(ctx context.Context) {
		audit := &store.Audit{Path: Tree(nil) + "/guardian.db"}
		DeferCleanup(audit.Close)
		url, got := endpoint()
		first := Must(outbox(fmt.Sprintf("{endpoints: [{url: %q}, {name: old, url: %[1]q}]}", url)))
		first.Add(gen.Alert{ID: "a"})
		Expect(audit.Write(ctx, store.Routine, first.Unsaved().Write)).To(Succeed())

		load := func() *alert.Outbox {
			o := Must(outbox(fmt.Sprintf("{endpoints: [{url: %q}]}", url)))
			Expect(audit.Read(ctx, func(l store.Tx) error {
				Expect(o.Resume(Must(l.Outboxes(func(string) bool { return true })))).To(ConsistOf(ContainSubstring(`"old"`)))
				return nil
			})).To(Succeed())
			return o
		}
		second := running(load(), nil)
		Expect(ids(got, 1)).To(Equal([]string{"a"}))
		Eventually(second.Deliveries).Should(golden.Have(`[{"waiting": 0}]`))
		Expect(audit.Write(ctx, store.Routine, second.Unsaved().Write)).To(Succeed())
		Expect(load().Deliveries()).To(golden.Have(`[{"waiting": 0}]`))
	})

	It("beats only while polling goes on", func() {
		url, got := endpoint()
		var asked atomic.Int64
		running(Must(outbox(fmt.Sprintf("{heartbeat: {url: %q, interval: 0.1s}}", url))), func() bool { return asked.Add(1) == 2 })
		Eventually(asked.Load).Should(BeNumerically(">=", 4))
		Expect(got).To(And(HaveLen(1), Receive(WithTransform(func(d delivery) string { return d.Method }, Equal("GET")))))
	})

	DescribeTable("counts a heartbeat only if healthchecks.io recorded it", func(answer, want string) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) }))
		DeferCleanup(server.Close)
		o := running(Must(outbox(fmt.Sprintf("{heartbeat: {url: %q}}", server.URL))), func() bool { return true })
		Eventually(func() string {
			if d := o.Deliveries()[0]; d.Error != nil {
				return *d.Error
			} else if d.DeliveredAt != nil {
				return "delivered"
			}
			return ""
		}).Should(ContainSubstring(want))
	}, Entry(nil, "OK", "delivered"), Entry(nil, "OK (not found)", "knows no check"), Entry(nil, "OK (rate limited)", "too many"))

	DescribeTable("names what is wrong with its settings, and never the URL",
		func(text, why string) {
			Expect(outbox(text)).Error().To(MatchError(And(ContainSubstring(why), Not(ContainSubstring("s3cret")))))
		},
		Entry(nil, "{endpoints: [{}]}", "needs either url or urlEnv"),
		Entry(nil, "{endpoints: [{urlEnv: HOOK}]}", "json: HOOK is not set"),
		Entry(nil, "{endpoints: [{urlEnv: BAD}]}", "BAD is not an http or https URL"),
		Entry(nil, "{endpoints: [{url: 'http://a/s3cret'}, {url: 'http://b'}]}", "needs a name of its own"),
		Entry(nil, "{heartbeat: {url: 'http://a', interval: 0s}}", "at least 0.1s"),
	)
})
