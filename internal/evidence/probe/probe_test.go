package probe_test

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen/limit"
	"guardian/internal/evidence/probe"
	"guardian/internal/evidence/probe/probetest"
	"guardian/internal/target"
)

// A oneServerHost is a target on which every address leads to a server of the spec's own.
type oneServerHost struct {
	target.Local
	dial probe.Dial
}

func (h oneServerHost) Dial(ctx context.Context, _, _ string) (net.Conn, error) { return h.dial(ctx) }

func hostWith(dial probe.Dial) target.Target { return oneServerHost{dial: dial} }

// answering starts a server that reads a request before it answers, as net/http's client requires.
func answering(answer string) probe.Dial {
	return probetest.Serve(func(conn net.Conn) {
		_, _ = conn.Read(make([]byte, 4096))
		_, _ = io.WriteString(conn, answer)
	})
}

var _ = Describe("A TCP check", func() {
	It("passes if the server accepts it, and sends nothing", func(ctx context.Context) {
		dial, heard := probetest.Script("")
		Expect(probe.TCP(ctx, hostWith(dial), "db.test:5432")).To(Succeed())
		Eventually(heard).Should(Receive(BeEmpty()))
	})

	It("fails if nothing listens", func(ctx context.Context) {
		Expect(probe.TCP(ctx, hostWith(probetest.Stopped()), "db.test:5432")).To(MatchError(syscall.ECONNREFUSED))
	})
})

var _ = Describe("An HTTP check", func() {
	const address = "http://shop.test/health"

	DescribeTable("gives the status of one request, and follows no redirect", func(ctx context.Context, status int) {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			defer GinkgoRecover()
			requests.Add(1)
			Expect(r.Method + " " + r.Host + r.URL.Path).To(Equal("GET shop.test/health"))
			Expect(r.UserAgent()).To(Equal("guardian"))
			w.Header().Set("Location", "/health")
			w.WriteHeader(status)
		}))
		DeferCleanup(server.Close)
		Expect(probe.HTTP(ctx, hostWith(probetest.To(server.Listener.Addr())), address)).To(BeEquivalentTo(status))
		Expect(requests.Load()).To(BeEquivalentTo(1))
	}, Entry("healthy", 200), Entry("moved", 302), Entry("failing", 503))

	It("does not wait for the body", func(ctx context.Context) {
		dial := probetest.Serve(func(conn net.Conn) {
			_, _ = conn.Read(make([]byte, 4096))
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n")
			_, _ = io.Copy(io.Discard, conn)
		})
		Expect(probe.HTTP(ctx, hostWith(dial), address)).To(BeEquivalentTo(200))
	})

	DescribeTable("fails", func(ctx context.Context, answer, problem string) {
		Expect(probe.HTTP(ctx, hostWith(answering(answer)), address)).Error().To(MatchError(ContainSubstring(problem)))
	},
		Entry("if the server hangs up", "", "EOF"),
		Entry("on another protocol", "SSH-2.0-OpenSSH_9.2\r\n", "malformed"),
		Entry("on too many headers", "HTTP/1.1 200 OK\r\nX: "+strings.Repeat("x", limit.HTTPCheckHeaderBytes)+"\r\n\r\n", "exceeded"),
	)

	It("fails if nothing listens", func(ctx context.Context) {
		Expect(probe.HTTP(ctx, hostWith(probetest.Stopped()), address)).Error().To(MatchError(syscall.ECONNREFUSED))
	})

	It("fails on a certificate that nobody vouches for", func(ctx context.Context) {
		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		DeferCleanup(server.Close)
		_, err := probe.HTTP(ctx, hostWith(probetest.To(server.Listener.Addr())), "https://shop.test/")
		Expect(err).To(MatchError(ContainSubstring("certificate")))
	})

	DescribeTable("gives up on a silent server at its deadline, and hangs up", func(url string) {
		left := make(chan struct{})
		dial := probetest.Serve(func(conn net.Conn) {
			_, _ = io.Copy(io.Discard, conn)
			close(left)
		})
		Expect(probe.HTTP(probetest.Soon(), hostWith(dial), url)).Error().To(MatchError(context.DeadlineExceeded))
		Eventually(left, "5s").Should(BeClosed())
	}, Entry("after the request", address), Entry("in the handshake", "https://shop.test/"))
})
