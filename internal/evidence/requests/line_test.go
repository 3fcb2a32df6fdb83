package requests

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/phrase"
	. "guardian/internal/testkit"
)

func TestRequests(t *testing.T) { Run(t, "Requests") }

var now = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// Each sample is a POST of /cart from 2001:db8::7 at 08:59:30 UTC, which got a 502.
var samples = []struct {
	name              string
	engine            gen.Engine
	format, line      string
	host              string
	seconds, upstream float64
}{
	{"nginx's combined", gen.EngineNginx, "",
		`2001:db8::7 - ann lee [01/Mar/2026:09:59:30 +0100] "POST /cart?a=b HTTP/1.1" 502 5 "-" "curl"`, "", -1, -1},
	{"nginx with several tries and no brackets", gen.EngineNginx,
		`$time_local $remote_addr $upstream_addr $upstream_response_time $request $status ${host} rt=$request_time`,
		`01/Mar/2026:08:59:30 +0000 2001:db8::7 a:1, b:2 : c:3 0.500, - : 0.250 POST /cart HTTP/1.1 502 Shop.example rt=0.800`,
		"shop.example", 0.8, 0.75},
	{"nginx's JSON", gen.EngineNginx,
		`{"ua":"$http_user_agent","t":$msec,"ip":"$remote_addr","m":"$request_method","u":"$scheme://$host$uri$is_args$args","s":$status}`,
		`{"ua":"a\",\"t\":1,\\","t":1772355570.000,"ip":"2001:db8::7","m":"POST","u":"https://shop.example/cart?x","s":502}`,
		"shop.example", -1, -1},
	{"a line from before the format was changed", gen.EngineNginx, `$time_iso8601|$request|$status`,
		`2001:db8::7 - - [01/Mar/2026:08:59:30 +0000] "POST /cart HTTP/1.1" 502 5 "-" "curl"`, "", -1, -1},
	{"Apache", gen.EngineApache, `%v:%p %h %l %u %t "%r" %>s %O "%{Referer}i" "%{User-Agent}i" %D`,
		`shop.example:443 2001:db8::7 - - [01/Mar/2026:08:59:30 +0000] "POST /cart HTTP/1.1" 502 5 "-" "a \" 9" 1500000`,
		"shop.example", 1.5, -1},
	{"Apache with its own time", gen.EngineApache, `%{%Y-%m-%d %T}t %a\t%m %U%q %s %{ms}T`,
		"2026-03-01 08:59:30 2001:db8::7\tPOST /cart?x 502 20", "", 0.02, -1},
	{"HAProxy through rsyslog", gen.EngineHaproxy, "",
		`Mar  1 08:59:30 web haproxy[7]: 2001:db8::7:4711 [01/Mar/2026:08:59:30.000] in~ app/a 0/0/1/-1/30 502 5 ` +
			`- - SH-- 1/1/0/0/0 0/0 {a b|c} "POST https://shop.example/cart HTTP/2.0"`, "shop.example", 0.03, -1},
	{"HAProxy with quotes on everything", gen.EngineHaproxy, `%{+Q}o %{-Q}ci [%tr] %r %ST %[var(txn.host)] %Tr %Ta`,
		`2001:db8::7 [01/Mar/2026:08:59:30.000] "POST /cart HTTP/1.1" 502 "shop.example:80" 10 +12`, "shop.example", 0.012, 0.01},
	{"Caddy", gen.EngineCaddy, "",
		`{"ts":1772355570.0,"request":{"remote_ip":"2001:db8::7","method":"POST","host":"shop.example",` +
			`"uri":"/cart"},"duration":0.25,"status":502,"logger":"http.log.access.log0"}`, "shop.example", 0.25, -1},
	{"Caddy's console", gen.EngineCaddy, "",
		"2026/03/01 08:59:30.000\tERROR\thttp.log.access\thandled request\t" +
			`{"request": {"client_ip": "2001:db8::7", "method": "POST", "uri": "/cart"}, "duration": "2ms", "status": 502}`, "", 0.002, -1},
	{"Traefik", gen.EngineTraefik, "",
		`2001:db8::7 - - [01/Mar/2026:08:59:30 +0000] "POST /cart HTTP/1.1" 502 5 "-" "-" 9 "shop@file" "http://10.0.0.2" 40ms`, "", 0.04, -1},
	{"Traefik's JSON", gen.EngineTraefik, "",
		`{"ClientHost":"2001:db8::7","DownstreamStatus":502,"Duration":2000000000,"OriginDuration":1000000000,"RequestHost":"shop.example",` +
			`"RequestMethod":"POST","RequestPath":"/cart","StartUTC":"2026-03-01T08:59:30Z"}`, "shop.example", 2, 1},
}

func parserFor(engine gen.Engine, format string) *parser {
	return newParser(Log{Engine: engine, Formats: []string{format}, Zone: time.UTC, Mixed: engine == gen.EngineHaproxy})
}

var _ = Describe("A line", func() {
	for _, sample := range samples {
		It("is read from "+sample.name, func() {
			var r request
			Expect(parserFor(sample.engine, sample.format).read("\ufeff"+sample.line+"\r", time.Time{}, &r)).To(Equal(understood))
			host, path := r.hostAndPath()
			Expect([]string{r.visitor(), r.method, host, phrase.FoldedPath(path)}).To(Equal([]string{"2001:db8::7", "POST", sample.host, "/cart"}))
			Expect(r.status).To(Equal(502))
			Expect(r.at).To(Equal(now.Add(-30 * time.Second).UnixMilli()))
			Expect(r.seconds).To(BeNumerically("~", sample.seconds, 1e-9))
			Expect(r.upstreamSeconds).To(BeNumerically("~", sample.upstream, 1e-9))
		})
	}

	It("of Caddy's error log is no second request", func() {
		line := `{"ts":1772355570,"logger":"http.log.error","request":{"uri":"/http.log.access"},"status":502}`
		Expect(parserFor(gen.EngineCaddy, "").read(line, time.Time{}, &request{})).To(Equal(other))
	})

	It("is not taken for one request if bare CRs join several", func() {
		Expect(parserFor(gen.EngineNginx, "").read(samples[0].line+"\r"+samples[0].line, time.Time{}, &request{})).To(Equal(notUnderstood))
	})

	It("names a forwarded client only if it came from the host's own networks", func() {
		Expect((&request{client: "172.17.0.1", forwardedFor: "192.0.2.1, 203.0.113.9"}).visitor()).To(Equal("203.0.113.9"))
		Expect((&request{client: "198.51.100.1", forwardedFor: "203.0.113.9"}).visitor()).To(Equal("198.51.100.1"))
	})
})

var _ = DescribeTable("A path is folded",
	func(path, folded string) { Expect(phrase.FoldedPath(path)).To(Equal(folded)) },
	EntryDescription("%s to %s"),
	Entry(nil, "/", "/"),
	Entry(nil, "/api/v2/getUser/?token=abc", "/api/v2/getUser/"),
	Entry(nil, "/.well-known/healthcheck", "/.well-known/healthcheck"),
	Entry(nil, "/orders/17/items/3fa85f64-5717-4562-b3fc-2c963f66afa6", "/orders/:id/items/:id"),
	Entry(nil, "/img/48213.png", "/img/:id.png"),
	Entry(nil, "/u/ann@mail.com", "/u/:id"),
	Entry(nil, "/d/xKqPzRtWmN", "/d/:id"),
	Entry(nil, "/reset-password/plainwords", "/reset-password/:id"),
	Entry(nil, "/token/refresh", "/token/refresh"),
	Entry(nil, "/a;jsessionid=abc", "/a"),
	Entry(nil, "/a%3Fkey=abc", "/:id"),
	Entry(nil, "/please-run-this-command-right-now", "/:id"),
	Entry(nil, "/a/b/c/d/e/f/g/h", "/a/b/c/d/e/f/*"),
	Entry(nil, `\x16\x03`, "(no path)"),
)

// FuzzLine checks that no format and no line make the reader panic, or get a query into the result.
func FuzzLine(f *testing.F) {
	for _, sample := range samples {
		f.Add(string(sample.engine), sample.format, sample.line)
	}
	f.Fuzz(func(t *testing.T, engine, format, line string) {
		s := &scan{tally: NewTally(now.Add(-time.Hour), now), parser: parserFor(gen.Engine(engine), format)}
		s.readBlock(line)
		for _, path := range s.tally.Result().Paths {
			if strings.ContainsAny(path.Request, "?=&%@\"\n") || len(path.Request) > 250 {
				t.Fatalf("the path %q got through", path.Request)
			}
		}
	})
}

// BenchmarkBlock counts lines that each have a new client and an id, which keeps the tables churning.
func BenchmarkBlock(b *testing.B) {
	const lines = 20_000
	var block strings.Builder
	for i := range lines {
		fmt.Fprintf(&block, `100.64.%d.%d - - [01/Mar/2026:08:59:30 +0000] "GET /products/%d?from=news HTTP/1.1" 200 5120 `, i/256, i%256, i)
		block.WriteString(`"https://shop.example/" "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/120.0" 0.042 0.040` + "\n")
	}
	format := combinedFormat + " $request_time $upstream_response_time"
	s := &scan{tally: NewTally(now.Add(-time.Hour), now), parser: parserFor(gen.EngineNginx, format)}
	b.SetBytes(int64(block.Len()))
	for b.Loop() {
		if seen := s.readBlock(block.String()); seen.inTime != lines {
			b.Fatalf("%d lines were counted", seen.inTime)
		}
	}
}
