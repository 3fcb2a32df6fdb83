package topology

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/testkit"
)

func TestTopology(t *testing.T) { testkit.Run(t, "Topology") }

var _ = Describe("The text of an error", func() {
	DescribeTable("names the address that its writer connected to",
		func(message string, want gen.Address) {
			address, found := addressIn(message)
			Expect(address).To(Equal(want))
			Expect(found).To(Equal(want != gen.Address{}))
		},
		Entry("of libpq", `connection to server at "db" (172.18.0.3), port 5432 failed: Connection refused`, gen.Address{Host: "db", Port: 5432}),
		Entry("after a stamp", "2026-03-01T09:15:42Z cannot reach db:3306", gen.Address{Host: "db", Port: 3306}),
		Entry("of Node", "Error: connect ECONNREFUSED 127.0.0.1:6379", gen.Address{Host: "127.0.0.1", Port: 6379}),
		Entry("of Node over IPv6", "Error: connect ECONNREFUSED ::1:6379", gen.Address{Host: "::1", Port: 6379}),
		Entry("of Go over IPv6", "dial tcp [::1]:5432: connect: connection refused", gen.Address{Host: "::1", Port: 5432}),
		Entry("of urllib3", "HTTPConnectionPool(host='api', port=8080): Max retries exceeded", gen.Address{Host: "api", Port: 8080}),
		Entry("of asyncio", "Connect call failed ('127.0.0.1', 5432)", gen.Address{Host: "127.0.0.1", Port: 5432}),
		Entry("of Java", "Connection refused: localhost/127.0.0.1:9200", gen.Address{Host: "localhost", Port: 9200}),
		Entry("at the end of a sentence", "Error 111 connecting to cache:6379. Connection refused.", gen.Address{Host: "cache", Port: 6379}),
		Entry("after a time of day", "at 09:15:42 cannot reach db:3306", gen.Address{Host: "db", Port: 3306}),
		Entry("after a source file", "db.go:42: dial tcp 10.0.0.5:5432: i/o timeout", gen.Address{Host: "10.0.0.5", Port: 5432}),
		Entry("a name that does not resolve", `could not translate host name "db" to address`, gen.Address{Host: "db"}),
		Entry("a name, and not its resolver", "dial tcp: lookup db on 127.0.0.11:53: no such host", gen.Address{Host: "db"}),
		Entry("loopback without a port", "Can't connect to MySQL server on '127.0.0.1' (111)", gen.Address{Host: "127.0.0.1"}),
		Entry("nginx's socket", "connect() to unix:/run/php/php8.2-fpm.sock failed (2: No such file)",
			gen.Address{Socket: "/run/php/php8.2-fpm.sock"}),
		Entry("libpq's socket", `connection to server on socket "/run/postgresql/.s.PGSQL.5432" failed`,
			gen.Address{Socket: "/run/postgresql/.s.PGSQL.5432"}),
		Entry("none in a bare number", "gave up after 3000 ms", gen.Address{}),
		Entry("none in a line of source", "TypeError at server.js:120", gen.Address{}),
	)

	DescribeTable("names the port that its writer could not listen on",
		func(message string, port int64) { Expect(portsIn(message)).To(Equal([]gen.Address{{Port: port}})) },
		Entry(nil, "09:15:42 bind() to 0.0.0.0:80 failed (98: Address already in use)", int64(80)),
		Entry(nil, "listen EADDRINUSE: address already in use :::3000", int64(3000)),
		Entry(nil, "Connection in use: ('0.0.0.0', 8000)", int64(8000)),
		Entry(nil, "Port 8080 was already in use.", int64(8080)),
	)

	DescribeTable("names the paths that it is about",
		func(message string, paths ...string) { Expect(PathsIn(message)).To(HaveExactElements(paths)) },
		Entry("in quotes", `open() "/srv/shop/index.html" failed (13: Permission denied)`, "/srv/shop/index.html"),
		Entry("once each, without a full stop", "cannot move /srv/a to /srv/b or read /srv/a.", "/srv/a", "/srv/b"),
		Entry("but not the program", "/usr/bin/python3: can't open file '/srv/app.py'", "/srv/app.py"),
		Entry("but not the script", "/srv/run.sh: line 3: /srv/data/pid: Permission denied", "/srv/data/pid"),
		Entry("but not PHP's source", "fopen(/srv/cache/x): Failed to open stream in /srv/index.php on line 7", "/srv/cache/x"),
		Entry("but not a URL's", "GET http://api/v1/users and/or retry"),
	)

	It("names the program among its paths", func() {
		Expect(ProgramsIn("/usr/bin/python3: can't open file '/srv/app.py'")).To(Equal([]string{"/usr/bin/python3", "/srv/app.py"}))
	})

	DescribeTable("shows which database it is about",
		func(message string, wire gen.Wire) { Expect(wireIn(message)).To(Equal(wire)) },
		Entry(nil, "psycopg2.OperationalError: connection refused", gen.WirePostgres),
		Entry(nil, "SQLSTATE[HY000] [2002] Connection refused", gen.WireMysql),
		Entry(nil, "READONLY You can't write against a read only replica.", gen.WireRedis),
		Entry(nil, "pymemcache.exceptions.MemcacheUnexpectedCloseError", gen.WireMemcached),
		Entry(nil, "Connection refused", gen.Wire("")),
	)
})

// FuzzLogText checks that any message gives only absolute paths that stand in it, and no address that is both a socket and a host.
func FuzzLogText(f *testing.F) {
	f.Add(`09:15:42 connection to server at "db" (172.18.0.3), port 5432 failed`)
	f.Add("/srv/run.sh: line 3: connect() to unix:/run/a.sock failed.")
	f.Add("lookup db on 127.0.0.11:53: db. could not be resolved")
	f.Fuzz(func(t *testing.T, message string) {
		paths := slices.Concat(PathsIn(message), ProgramsIn(message))
		address, found := addressIn(message)
		if found != (address != gen.Address{}) || (address.Socket != "" && address.Host != "") {
			t.Fatalf("found is %t for %+v", found, address)
		}
		if address.Socket != "" {
			paths = append(paths, address.Socket)
		}
		for _, path := range paths {
			if !strings.HasPrefix(path, "/") || !strings.Contains(message, path) {
				t.Fatalf("%q is no absolute path of the message", path)
			}
		}
		for _, listen := range portsIn(message) {
			if listen.Port < 0 || listen.Host != "" {
				t.Fatalf("%+v is no port", listen)
			}
		}
	})
}
