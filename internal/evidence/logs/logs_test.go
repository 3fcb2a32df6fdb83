package logs

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/stamp"
	. "guardian/internal/testkit"
)

func TestLogs(t *testing.T) { Run(t, "Logs") }

var modified = time.Date(2026, 12, 28, 12, 0, 0, 0, time.UTC)

func entries(text string) (lines []gen.JournalEntry) {
	for message := range strings.Lines(text) {
		lines = append(lines, gen.JournalEntry{Time: stamp.At(modified), Message: strings.TrimSuffix(message, "\n")})
	}
	return lines
}

func fold(text string) []gen.JournalEntry { return Fold(entries(text)) }

// sample is what a real program logged.
func sample(name string) string { return Read("testdata/" + name + ".txt") }

func messages(records []gen.JournalEntry) (all []string) {
	for _, record := range records {
		all = append(all, record.Message)
	}
	return all
}

func only(records []gen.JournalEntry) gen.JournalEntry {
	GinkgoHelper()
	Expect(messages(records)).To(HaveLen(1))
	return records[0]
}

func starting(records []gen.JournalEntry, prefix string) gen.JournalEntry {
	GinkgoHelper()
	for _, record := range records {
		if strings.HasPrefix(record.Message, prefix) {
			return record
		}
	}
	Fail("no message starts with " + prefix + " in:\n" + strings.Join(messages(records), "\n"))
	return gen.JournalEntry{}
}

var _ = Describe("The logs of real programs", func() {
	const pdo = "PHP Fatal error:  Uncaught PDOException: SQLSTATE[HY000] [2002] Connection refused in /var/www/html/boom.php:1"

	DescribeTable("give the line that states the error", func(name string, count int, message, detail string, trace bool) {
		text := sample(name)
		for _, saved := range []string{text, Encodings()["CRLF"](text), Encodings()["a BOM"](text)} {
			records := fold(saved)
			Expect(messages(records)).To(HaveLen(count))
			record := starting(records, message)
			Expect(record.Trace).To(Equal(trace))
			Expect(record.Detail).To(ContainSubstring(detail))
			Expect(record.Detail).NotTo(MatchRegexp(`File "|\bat \S+ ?\(|#0 |\.go:|STATEMENT|values\(1\)`))
			Expect(messages(Parse(saved, modified, time.UTC))).To(ContainElement(record.Message))
		}
	},
		Entry("Flask's chained exceptions", "gunicorn", 9, "psycopg2.OperationalError: connection to", "[GET]\nKeyError: 'db'\nIs the", true),
		Entry("gunicorn's failed boot", "gunicorn-boot", 8, "ModuleNotFoundError: No module named 'nosuch'", "Exception in worker", true),
		Entry("Node's error event", "node", 3, "Error: connect ECONNREFUSED 127.0.0.1:1", "address: '127.0.0.1'\nport: 1", true),
		Entry("Node's missing module", "node", 3, "Error: Cannot find module 'express'", "MODULE_NOT_FOUND", true),
		Entry("Node's thrown string", "node", 3, "no config", "", true),
		Entry("Java's last cause", "java", 1, "java.io.FileNotFoundException: /srv/shop/absent.properties", "cannot start", true),
		Entry("Go's panic", "go", 1, "panic: runtime error: invalid memory address", "SIGSEGV", true),
		Entry("PHP", "php", 2, pdo, "", true),
		Entry("PHP inside PHP-FPM", "fpm", 13, pdo, "", true),
		Entry("PHP inside nginx", "nginx", 7, pdo, "", true),
		Entry("PHP inside Apache", "apache", 9, pdo, "", true),
		Entry("PostgreSQL's DETAIL", "postgres", 6, "postgres@postgres ERROR:  duplicate key", "DETAIL:  Key (a)=(1)", false),
		Entry("PostgreSQL's HINT", "postgres", 6, "postgres@postgres ERROR:  function nofn", "HINT:  No function", false),
		Entry("Redis's config", "redis", 9, "FATAL CONFIG FILE ERROR at line 1 'bogus 1': Bad directive", "", false),
		Entry("Apache's config", "apache", 9, "AH00526: Syntax error on line 2 of /etc/apache2/conf-enabled/t.conf: Invalid", "", false),
	)

	DescribeTable("give the request", func(name, message string, request gen.LoggedRequest) {
		Expect(starting(fold(sample(name)), message).Request).To(Equal(&request))
	},
		Entry("of nginx's error", "nginx", "[error] connect() failed", gen.LoggedRequest{
			Path: "/dead", Host: "127.0.0.1", Upstream: &gen.Address{Host: "127.0.0.1", Port: 1, Wire: gen.WireHTTP}}),
		Entry("to a socket", "nginx", "[crit] connect() to unix", gen.LoggedRequest{
			Path: "/sock", Host: "127.0.0.1", Upstream: &gen.Address{Socket: "/run/no.sock", Wire: gen.WireHTTP}}),
		Entry("that nginx relayed", "nginx", pdo, gen.LoggedRequest{
			Path: "/boom.php", Host: "127.0.0.1", Relayed: true, Upstream: &gen.Address{Socket: "/run/php/php8.2-fpm.sock", Wire: "fastcgi"}}),
		Entry("that Apache relayed", "apache", pdo, gen.LoggedRequest{Relayed: true}),
		Entry("of Caddy's error", "caddy", "dial tcp", gen.LoggedRequest{
			Path: "/", Host: "127.0.0.1", Own: true, Upstream: &gen.Address{Host: "127.0.0.1", Port: 1}}),
		Entry("of Caddy's access log", "caddy", "GET / 502", gen.LoggedRequest{Path: "/", Host: "127.0.0.1", Own: true, Status: 502}),
		Entry("of vhost_combined", "apache", "GET /none", gen.LoggedRequest{Path: "/none", Host: "127.0.0.1", Own: true, Status: 404}),
		Entry("of httplog", "haproxy", "GET / 503 b/<NOSRV> SC--", gen.LoggedRequest{Path: "/", Own: true, Status: 503}),
	)
})

var _ = Describe("A trace", func() {
	DescribeTable("is one record", func(text, message, detail string) {
		record := only(fold(text))
		Expect(record.Message).To(Equal(message))
		Expect(record.Detail).To(Equal(detail))
		Expect(record.Trace).To(BeTrue())
		Expect(only(Fold([]gen.JournalEntry{{Message: text}})).Message).To(Equal(message), "in one message")
	},
		Entry("of a Python syntax error", "  File \"/a.py\", line 1\n    def\n       ^\nSyntaxError: invalid syntax",
			"SyntaxError: invalid syntax", ""),
		Entry("of Pydantic", tracebackHeader+"\n  File \"a\"\np.ValidationError: 1 validation error for S\nDB_URL\n  Field required",
			"p.ValidationError: 1 validation error for S", "DB_URL\nField required"),
		Entry("of SQLAlchemy", tracebackHeader+"\n  File \"a\"\ns.Failed: no table\nLINE 1: select 'x'\n   ^\n[SQL: select 'x']",
			"s.Failed: no table", ""),
		Entry("of an exception group", "  + Exception Group "+tracebackHeader+"\n  |   File \"a\"\n  | ExceptionGroup: two\n  +-+-- 1 --\n"+
			"    | OSError: full\n    +---", "OSError: full", "ExceptionGroup: two"),
		Entry("under PM2's stamps", "2026-12-27T07:00:00: Error: no\n2026-12-27T07:00:00:     at f (/a.js:1:1)", "Error: no", ""),
		Entry("under syslog's", "Dec 27 07:00:00 lab erp[1]: java.io.IOException: no\nDec 27 07:00:00 lab erp[1]: #011at a.B.c(B.java:1)",
			"java.io.IOException: no", ""),
		Entry("of a Java logger", "2026-12-27 07:00:00,001 ERROR accept failed: Too many open files\n\tat a.B.c(B.java:1)",
			"ERROR accept failed: Too many open files", ""),
		Entry("of Spring Boot", "2026-12-27T07:00:00.001Z ERROR 1 --- [main] App : failed\n\na.BeanException: x\n\tat a.B.c(B.java:1)\n"+
			"Caused by: a.Refused: db:5432\n\t... 9 common frames omitted", "a.Refused: db:5432", "ERROR [main] App : failed\na.BeanException: x"),
		Entry("of Prisma", "PrismaError: \nCan't reach db:5432\n    at f (/a.js:1:1)", "PrismaError: Can't reach db:5432", ""),
		Entry("of Ruby", "a.rb:1:in `open': No such file - /x (Errno::ENOENT)\n\tfrom a.rb:1:in `<main>'",
			"a.rb:1:in `open': No such file - /x (Errno::ENOENT)", ""),
		Entry("of Rails", "F, [2026-12-27T07:00:00.000001 #1] FATAL -- :\nPG::ConnectionBad (refused):\n\napp/a.rb:3:in `index'",
			"PG::ConnectionBad (refused):", "FATAL:"),
		Entry("of .NET", "Unhandled exception. System.AggregateException: x\n ---> System.IO.IOException: port 80 is in use\n   at A.B()\n"+
			"   --- End of inner exception stack trace ---\n   at A.C()",
			"System.IO.IOException: port 80 is in use", "Unhandled exception. System.AggregateException: x"),
		Entry("of .NET's logger", "fail: Shop[1]\n      A request failed.\n      System.TimeoutException: db\n         at A.B()",
			"System.TimeoutException: db", "fail: Shop[1]\nA request failed."),
		Entry("of Laravel", "[2026-12-27 07:00:00] production.ERROR: No key. {\"exception\":\"[object] (E at /a.php:1)\n[stacktrace]\n"+
			"#0 /a.php(1): f()\n\"} ", "production.ERROR: No key.", `{"exception":"[object] (E at /a.php:1)`),
		Entry("in pino's JSON", `{"level":50,"err":{"message":"no","stack":"Error: no\n    at f (/a.js:1:1)","code":"E"},"msg":"failed"}`,
			"failed: Error: no", "err.code=E"),
	)

	It("is told from another worker's by its PID", func() {
		lines := entries(tracebackHeader + "\nError: second\n  File \"a\"\n    at f (/a.js:1:1)\nKeyError: first")
		for i := range lines {
			lines[i].PID = new(int64(i % 2))
			lines[i].Priority = int64(i)
		}
		records := Fold(lines)
		Expect(messages(records)).To(Equal([]string{"KeyError: first", "Error: second"}))
		Expect(*records[1].PID).To(BeEquivalentTo(1))
		Expect(records[1].Priority).To(BeEquivalentTo(1))
	})

	It("gets its own exception when it interleaves with another and there are no PIDs", func() {
		text := tracebackHeader + "\n  File \"a\"\n" + tracebackHeader + "\n  File \"b\"\n" +
			"[2026-12-27 07:00:00 +0000] [7] [INFO] Booting\n    x()\nKeyError: a\n  File \"c\"\nOSError: b"
		Expect(messages(fold(text))).To(Equal([]string{"KeyError: a", "OSError: b", "[INFO] Booting"}))
	})

	It("leaves the lines of systemd as they are", func() {
		lines := entries("Error: no\n  Error: \x1b[1mFailed\n    at f (/a.js:1:1)")
		lines[1].Identifier = "systemd"
		Expect(Fold(lines)[1:]).To(Equal(lines[1:2]))
	})

	It("does not go on after a pause", func() {
		lines := entries("Error: no\n  - Local: http://localhost:3000")
		lines[1].Time = stamp.At(modified.Add(time.Minute))
		Expect(Fold(lines)).To(HaveLen(2))
	})

	It("gives no record when only frames are left of it", func() {
		Expect(fold("    at f (/a.js:1:1) {\n}\n\nNode.js v18.0.0")).To(BeEmpty())
	})

	It("has a short detail", func() {
		detail := only(fold("Error: no\n    at f (/a.js:1:1) {\n" + strings.Repeat("  key: 'some value',\n", 200) + "}")).Detail
		Expect(len(detail)).To(BeNumerically("~", 950, 50))
	})
})

var _ = DescribeTable("A line", func(text, message, level string) {
	record := only(fold(text))
	Expect(record.Message).To(Equal(message))
	Expect(record.Level).To(BeEquivalentTo(level))
	Expect(record.Trace).To(BeFalse())
},
	Entry(nil, "served 3 pages with no error today", "served 3 pages with no error today", ""),
	Entry(nil, "[ALERT]    (930) : backend has no server available!", "[ALERT] backend has no server available!", "fatal"),
	Entry(nil, "nginx: [emerg] bind() failed", "nginx: [emerg] bind() failed", "fatal"),
	Entry(nil, "2026-12-27  7:00:00 0 [ERROR] unknown variable", "[ERROR] unknown variable", "error"),
	Entry(nil, "[2026-12-27 07:00:00 +0000] [7] [CRITICAL] WORKER TIMEOUT", "[CRITICAL] WORKER TIMEOUT", "fatal"),
	Entry(nil, "E, [2026-12-27T07:00:00.000001 #1] ERROR -- : no", "ERROR: no", "error"),
	Entry(nil, "\x1b[31mError:\x1b[0m no", "Error: no", "error"),
	Entry(nil, "psql: error: no", "psql: error: no", "error"),
	Entry(nil, "WARNING:root:slow", "WARNING:root:slow", "warning"),
	Entry(nil, "1:M 27 Dec 2026 07:00:00.000 # Short read", "Short read", "warning"),
	Entry(nil, "info: Lifetime[14]\n      Now listening on: :80", "info: Lifetime[14] Now listening on: :80", "info"),
	Entry(nil, "*** FATAL CONFIG FILE ERROR ***\n>>> 'requirepass a b'\nBad", "FATAL CONFIG FILE ERROR 'requirepass': Bad", "fatal"),
	Entry(nil, `time="2026-12-27T07:00:00Z" level=error msg="cannot start" error="no \"x\""`, `cannot start: no "x"`, "error"),
	Entry(nil, `{"level":60,"time":1798354800000,"msg":"down"}`, "down", "fatal"),
	Entry(nil, `{"t":{"$date":"2026-12-27T07:00:00.000+00:00"},"s":"E","msg":"Failed","attr":{"error":"in use"}}`, "Failed: in use", "error"),
	Entry(nil, `{"level":"warn","msg":"cut","more":"sho`, "cut", "warning"),
	Entry(nil, `{"a":1}`, `{"a":1}`, ""),
	Entry(nil, "PORT=80 is set", "PORT=80 is set", ""),
	Entry(nil, `2026/12/27 07:00:00 [error] 7#7: *1 FastCGI sent in stderr: "Primary script unknown" while reading, client: ::1, server: a`,
		"Primary script unknown", "error"),
	Entry(nil, "[Sun Dec 27 07:00:00.1 2026] [core:error] [pid 1] [client ::1:2] denied, referer: disk full", "[core:error] denied", "error"),
)

var _ = Describe("A request", func() {
	DescribeTable("is read from an access log", func(text string, request gen.LoggedRequest) {
		record := only(fold(text))
		Expect(record.Request).To(Equal(&request))
		Expect(record.Level).To(Equal(gen.JournalEntryLevelInfo))
		Expect(record.Message).NotTo(ContainSubstring("secret"))
	},
		Entry("of nginx", `::1 - - [27/Dec/2026:07:00:00 +0000] "GET /a?secret HTTP/1.1" 502 1 "guardian" "ERROR: secret"`,
			gen.LoggedRequest{Path: "/a", Status: 502}),
		Entry("with Guardian's agent", `::1 - bob [27/Dec/2026:07:00:00 +0000] "GET / HTTP/1.1" 200 1 "-" "Guardian/1"`,
			gen.LoggedRequest{Path: "/", Status: 200, Own: true}),
		Entry("after a scanner", `::1 - - [27/Dec/2026:07:00:00 +0000] "\x16 secret" 400 1 "-" "-"`, gen.LoggedRequest{Status: 400}),
		Entry("of Werkzeug", "::1 - - [27/Dec/2026 07:00:00] \"\x1b[35mGET /a HTTP/1.1\x1b[0m\" 500 -",
			gen.LoggedRequest{Path: "/a", Status: 500}),
		Entry("of uvicorn", `INFO:     10.0.0.1:5 - "POST /a HTTP/1.1" 500 Internal Server Error`, gen.LoggedRequest{Path: "/a", Status: 500}),
		Entry("of PHP-FPM", `10.0.0.1 -  27/Dec/2026:07:00:00 +0000 "GET /index.php" 404`, gen.LoggedRequest{Path: "/index.php", Status: 404}),
		Entry("of Traefik", `{"DownstreamStatus":502,"RequestHost":"a","RequestMethod":"GET","RequestPath":"/?secret","level":"info","msg":""}`,
			gen.LoggedRequest{Path: "/", Host: "a", Status: 502}),
	)

	It("names no upstream that a stranger made up", func() {
		const start = `2026/12/27 07:00:00 [error] 7#7: *1 open() "/x`
		const fields = `" failed, client: ::1, server: a, request: "GET / HTTP/1.1"`
		const forged = `, upstream: "http://127.0.0.1:5432/"`
		Expect(only(fold(start + fields + `, host: "a", referrer: "x"` + forged)).Request.Upstream).To(BeNil())
		Expect(only(fold(start + fields + forged + ", " + fields)).Request.Upstream).To(BeNil())
	})
})

var _ = Describe("The time of a record", func() {
	india := time.FixedZone("IST", 19800)

	DescribeTable("comes from its stamp", func(stamp, clock string) {
		record := only(Parse(stamp+"text", modified, india))
		Expect(record.Time.String()).To(Equal("2026-12-27T" + clock + "Z"))
		Expect(record.Message).To(HaveSuffix("text"))
		Expect(record.Message).NotTo(MatchRegexp(`\d`))
	},
		Entry(nil, "2026-12-27T07:00:00.123456Z ", "07:00:00.123"),
		Entry(nil, "2026-12-27T07:00:00+05:30 ", "01:30:00.999"),
		Entry(nil, "2026-12-27 07:00:00,250 ", "01:30:00.250"),
		Entry(nil, "2026-12-27 07:00:00.000 EST [7] LOG:  ", "12:00:00.000"),
		Entry(nil, "2026-12-27 07:00:00.000 -03 [7] LOG:  ", "10:00:00.000"),
		Entry(nil, "2026/12/27 07:00:00 [warn] 7#7: ", "01:30:00.999"),
		Entry(nil, "[Sun Dec 27 07:00:00.500000 2026] [core:error] [pid 7] ", "01:30:00.500"),
		Entry(nil, "Dec 27 07:00:00 lab erp[1]: ", "01:30:00.999"),
		Entry(nil, "[27-Dec-2026 07:00:00 UTC] ", "07:00:00.999"),
		Entry(nil, "[27-Dec-2026 07:00:00 Europe/Berlin] ", "06:00:00.999"),
		Entry(nil, "27-Dec-2026 07:00:00.001 SEVERE ", "01:30:00.001"),
		Entry(nil, "Dec 27, 2026 7:00:00 PM ", "13:30:00.999"),
		Entry(nil, "E, [2026-12-27T07:00:00.002000 #1] ERROR -- : ", "01:30:00.002"),
		Entry(nil, "1:M 27 Dec 2026 07:00:00.003 * ", "01:30:00.003"),
		Entry(nil, "261227  7:00:00 [Note] ", "01:30:00.999"),
		Entry(nil, "2026-12-27 07:00 +00:00: ", "07:00:59.999"),
		Entry(nil, "INFO 2026-12-27 07:00:00Z ", "07:00:00.999"),
		Entry(nil, "[1798354800.5] ", "07:00:00.500"),
		Entry(nil, "level=info time=2026-12-27T07:00:00Z msg=", "07:00:00.999"),
	)

	It("comes from a JSON field anywhere in the line", func() {
		Expect(only(Parse(`{"msg":"a","ts":1798354800.25}`, modified, india)).Time.String()).To(Equal("2026-12-27T07:00:00.250Z"))
	})

	It("is in the given zone when that has the stamp's abbreviation", func() {
		china := time.FixedZone("CST", 8*3600)
		Expect(only(Parse("2026-12-27 08:00:00.000 CST a", modified, china)).Time.String()).To(Equal("2026-12-27T00:00:00.000Z"))
	})

	It("is in last year for a stamp without a year that would be in the future", func() {
		january := modified.AddDate(0, 0, 10)
		Expect(only(Parse("Dec 27 07:00:00 lab erp: a", january, time.UTC)).Time).To(HavePrefix("2026-12-27"))
	})

	It("is never after the file's", func() {
		Expect(only(Parse("2026-12-28 12:00:00 a", modified.Add(time.Second/2), time.UTC)).Time).To(HaveSuffix("12:00:00.500Z"))
	})

	It("is that of the line before for an undated line, and the file's if there are no stamps", func() {
		records := Parse("cut off\n2026-12-27T07:00:00.001Z a\nb\n", modified, time.UTC)
		Expect(messages(records)).To(Equal([]string{"a", "b"}))
		Expect(records[1].Time).To(Equal(records[0].Time))
		Expect(only(Parse("a\n", modified, time.UTC)).Time).To(Equal(stamp.At(modified)))
	})
})

func FuzzParse(f *testing.F) {
	for _, name := range []string{"apache", "caddy", "fpm", "go", "gunicorn", "haproxy", "java", "nginx", "node", "postgres", "redis"} {
		text := readSample(f, name)
		f.Add(text[:min(len(text), 900)])
		f.Add(text[max(0, len(text)-900):])
	}
	f.Add("level=info time=2026-12-27T07:00:00Z msg=\"a\\nb\"\nDec 27 07:00:00 lab erp[1]: a\nfail: A[1]\n  b")
	f.Fuzz(func(t *testing.T, text string) {
		for _, record := range append(Parse(text, modified, time.UTC), fold(text)...) {
			if record.Message == "" || !utf8.ValidString(record.Message) || len(record.Detail) > limit.LogRecordDetailBytes {
				t.Fatalf("bad record %+v", record)
			}
		}
	})
}

func BenchmarkFold(b *testing.B) {
	for name, text := range map[string]string{
		"plain":  "[2026-12-27 07:51:06 +0000] [943] [INFO] Booting worker with pid: 943\n",
		"access": `10.0.0.1 - - [27/Dec/2026:07:51:07 +0000] "GET /a HTTP/1.1" 200 265 "-" "Mozilla/5.0 (X11; Linux x86_64)"` + "\n",
		"json":   `{"level":"info","ts":1798357865.5819468,"logger":"tls","msg":"cleaning storage unit"}` + "\n",
		"logfmt": `time="2026-12-27T07:00:00Z" level=info msg="cleaning storage unit" module=tls` + "\n",
	} {
		lines := entries(strings.Repeat(text, 200))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Fold(lines)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(lines)), "ns/line")
		})
	}
}
