package web

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/probe"
	"guardian/internal/evidence/probe/probetest"
	. "guardian/internal/testkit"
)

func TestWeb(t *testing.T) { Run(t, "Web") }

// serve starts a server, which speaks TLS if it has a config for it.
func serve(config *tls.Config, handler http.HandlerFunc) probe.Dial {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if server.TLS = config; config != nil {
		server.StartTLS()
	} else {
		server.Start()
	}
	DeferCleanup(server.Close)
	return probetest.To(server.Listener.Addr())
}

// get treats every host but elsewhere.test as a site behind dial.
func get(address string, dial probe.Dial) gen.Reply {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return Get(ctx, Request{URL: Must(url.Parse(address)), Find: func(u *url.URL) probe.Dial {
		if u.Host == "elsewhere.test" {
			return nil
		}
		return dial
	}})
}

func redirecting(to func(*http.Request) string, cookieAt string) probe.Dial {
	return serve(nil, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == cookieAt {
			w.Header().Set("Set-Cookie", "seen=1")
		}
		if next := to(r); next != "" && r.Header.Get("Cookie") == "" {
			http.Redirect(w, r, next, http.StatusFound)
		}
	})
}

var _ = Describe("A request", func() {
	var seen chan *http.Request
	record := func(_ http.ResponseWriter, r *http.Request) { seen <- r }
	BeforeEach(func() { seen = make(chan *http.Request, 1) })

	It("has the site's name, Guardian's agent and no login", func() {
		reply := get("https://bob:secret@example.com/a?token=1", serve(&tls.Config{}, record))
		Expect(reply.Urls).To(Equal([]string{"https://example.com/a"}))
		Expect(reply.Status).To(BeEquivalentTo(200))
		Expect(reply.Certificate.CoversName).To(BeTrue())
		Expect(reply.Certificate.SelfSigned).To(BeTrue())
		request := <-seen
		Expect(request.Host).To(Equal("example.com"))
		Expect(request.TLS.ServerName).To(Equal("example.com"))
		Expect(request.Header).To(Equal(http.Header{"User-Agent": {"guardian-probe"}, "Accept": {"text/html,*/*"}, "Connection": {"close"}}))
	})

	It("names no IP address in the handshake", func() {
		get("https://127.0.0.1/", serve(&tls.Config{}, record))
		Expect((<-seen).TLS.ServerName).To(BeEmpty())
	})

	It("is not sent to a site that is not this host's", func() {
		Expect(get("http://elsewhere.test/", nil).Outcome).To(Equal(gen.ReplyOutcomeUntried))
	})

	DescribeTable("keeps the certificate when the server wants the client's", func(version int) {
		reply := get("https://shop.test/", serve(&tls.Config{ClientAuth: tls.RequireAnyClientCert, MaxVersion: uint16(version)}, record))
		Expect(reply.Outcome).To(Equal(gen.ReplyOutcomeHandshake))
		Expect(reply.Certificate.CoversName).To(BeFalse())
	}, Entry("TLS 1.2", tls.VersionTLS12), Entry("TLS 1.3", tls.VersionTLS13))

	It("shows that the port has the other scheme", func() {
		Expect(get("https://shop.test/", serve(nil, record)).Outcome).To(Equal(gen.ReplyOutcomeHandshake))
		Expect(get("http://shop.test/", serve(&tls.Config{}, record)).Outcome).To(Equal(gen.ReplyOutcomeGarbled))
	})

	It("is silent when the handshake hangs", func() {
		request := Request{URL: Must(url.Parse("https://shop.test/")), Find: func(*url.URL) probe.Dial { return probetest.Mute() }}
		Expect(Get(probetest.Soon(), request).Outcome).To(Equal(gen.ReplyOutcomeSilent))
	})

	It("does not wait for the end of a stream", func() {
		stream := serve(nil, func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusEarlyHints)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		})
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		reply := Get(ctx, Request{URL: Must(url.Parse("http://shop.test/")), Find: func(*url.URL) probe.Dial { return stream }})
		Expect(reply.Status).To(BeEquivalentTo(200))
		Expect(ctx.Err()).NotTo(HaveOccurred(), "it was the deadline that ended the request")
	})
})

var _ = DescribeTable("Redirects", func(to map[string]string, cookieAt string, outcome gen.ReplyOutcome, status, urls int) {
	reply := get("http://shop.test/", redirecting(func(r *http.Request) string { return to[r.URL.Path] }, cookieAt))
	Expect(reply.Outcome).To(Equal(outcome))
	Expect(reply.Status).To(BeEquivalentTo(status))
	Expect(reply.Urls).To(HaveLen(urls))
},
	Entry("are followed", map[string]string{"/": "/a"}, "", gen.ReplyOutcomeAnswered, 200, 2),
	Entry("stop at another host", map[string]string{"/": "http://elsewhere.test/"}, "", gen.ReplyOutcomeAnswered, 302, 2),
	Entry("loop", map[string]string{"/": "/a", "/a": "/"}, "", gen.ReplyOutcomeLoop, 302, 3),
	Entry("may check for cookies", map[string]string{"/": "/a", "/a": "/"}, "/a", gen.ReplyOutcomeAnswered, 302, 3),
	Entry("loop if the cookie came before the circle", map[string]string{"/": "/a", "/a": "/a"}, "/", gen.ReplyOutcomeLoop, 302, 3),
	Entry("may be 8", chain(8), "", gen.ReplyOutcomeAnswered, 200, 9),
	Entry("may not be 9", chain(9), "", gen.ReplyOutcomeLoop, 302, 10),
)

func chain(length int) map[string]string {
	to := map[string]string{}
	for i := range length {
		to["/"+strings.Repeat("a", i)] = "/" + strings.Repeat("a", i+1)
	}
	return to
}

var _ = DescribeTable("A page", func(status int, body, said, page string) {
	reply := get("http://shop.test/", probetest.Saying(fmt.Sprintf("HTTP/1.1 %d x\r\n\r\n%s", status, body)))
	Expect(reply.Said).To(Equal(said))
	Expect(reply.Page).To(BeEquivalentTo(page))
},
	Entry("that works is not quoted", 200, "<p>Hello</p>", "", ""),
	Entry("that fails is", 503, "<title>Down</title><style>a{}</style><h1>Down</h1><script>x</script><p>Back\nat <b>5</b>.",
		"Down Back at 5.", ""),
	Entry("is cut short", 500, strings.Repeat("é", 300), strings.Repeat("é", 98)+"…", ""),
	Entry("is read only so far", 500, strings.Repeat(" ", 16<<10)+"late", "", ""),
	Entry("of nginx's own says nothing", 502, "<title>502 Bad Gateway</title><h1>502 Bad Gateway</h1><hr>nginx/1.22.1 (Ubuntu)", "", ""),
	Entry("of HAProxy's own says nothing", 503, "<h1>503</h1>No server is available to handle this request.", "", ""),
	Entry("that restates its status in JSON says nothing", 404, `{"detail":"Not Found"}`, "", ""),
	Entry("of Traefik's own is kept, since it shows that no router took the request", 404, "404 page not found\n", "404 page not found", ""),
	Entry("with PHP's error", 200, "<p>Hi<br />\n<b>Fatal error</b>:  No f() in <b>/a.php</b> on line <b>3</b><br />\n",
		"Fatal error: No f() in /a.php on line 3", "php_error"),
	Entry("with PHP's error as text", 500, "\r\nParse error: bad in /a.php on line 3\r\n",
		"Parse error: bad in /a.php on line 3", "php_error"),
	Entry("that quotes such an error", 200, "<pre>\nFatal error: No f() in /a.php on line 3\n</pre><p>Here is the fix.", "", ""),
	Entry("of PHP source is never quoted", 500, "\ufeff<?php $password = 1;", "", "php_source"),
)
