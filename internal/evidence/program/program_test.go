package program

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

func TestProgram(t *testing.T) { Run(t, "Programs") }

func describe(unit string, command ...string) Setup {
	return Identify(context.Background(), &evidence.Files{Target: target.Local{}}, unit, command)
}

const nginxConfig = `error_log /var/log/own.log warn; # proxy_pass http://127.0.0.1:1;
http {
  upstream app { server 127.0.0.1:3000 weight=2; server [::1]:3001; server 127.0.0.1:3002 down; server 10.0.0.9:3003; }
  upstream unused { server 127.0.0.1:3004; }
  log_format odd '{ "a": ";" } ${host}';
  include sites/*;
}
`

const site = `server {
  listen [::]:443 ssl; include nginx.conf.tls;
  location ~ "^/a{2}" { proxy_pass http://app/v1/; }
  location /b { proxy_pass "http://localhost:4000$request_uri"; }
  location /c { proxy_pass http://$backend; }
  location /d { fastcgi_pass unix:/absent/fpm.sock; }
}
`

var _ = Describe("A service's program", func() {
	It("gives nginx's log, ports, certificates and the upstreams on this host, however its files were saved", func() {
		encodings := Encodings()
		encodings["nothing special"] = func(text string) string { return text }
		for how, save := range encodings {
			root := Tree(Files{"nginx.conf": save(nginxConfig), "sites/shop": save(site), "nginx.conf.tls": save("ssl_certificate a.crt;\nssl_certificate_key /a.key;\n")})
			Expect(describe("edge.service", "nginx: master process /usr/sbin/nginx -c "+root+"/nginx.conf")).To(Equal(Setup{
				Logs: []string{"/var/log/own.log"}, Ports: []int64{443}, Certificates: []Pair{{root + "/a.crt", "/a.key"}},
				Upstreams: []gen.Upstream{{Port: new(int64(3000))}, {Port: new(int64(3001))}, {Port: new(int64(4000))}, {Socket: new("/absent/fpm.sock")}},
			}), how)
		}
	})

	It("gets to the end of an nginx config that includes itself", func() {
		Expect(describe("a.service", "nginx", "-c", Tree(Files{"c": "include c;"})+"/c").Logs).To(Equal([]string{"/var/log/nginx/error.log"}))
	})

	It("takes Redis's arguments over its config", func() {
		config := Tree(Files{"r.conf": "# port 1\nport 7000\nlogfile \"/var/log/r.log\"\ndir /data\n"}) + "/r.conf"
		Expect(describe("cache.service", "/usr/bin/redis-server", config, "--port", "7001")).To(Equal(Setup{Logs: []string{"/var/log/r.log"}, Ports: []int64{7001}, Paths: []string{"/data"}}))
	})

	It("knows MySQL's log, and is not misled by a user of the same name", func() {
		Expect(describe("db.service", "/usr/sbin/mariadbd").Logs).To(ContainElement("/var/log/mysql/error.log"))
		Expect(describe("job.service", "psql", "-U", "postgres")).To(BeZero())
	})

	It("takes a certificate from any program's flags, but not a CA's", func() {
		Expect(describe("a.service", "server", "--tls-cert-file=/a.crt", "--tls-ca-cert", "/ca.crt", "--tls-key-file", "/a.key").Certificates).To(Equal([]Pair{{"/a.crt", "/a.key"}}))
	})
})

var _ = Describe("A log file", func() {
	written, zone := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), time.FixedZone("east", 3600)

	DescribeTable("dates a line as its program does",
		func(line, at, message string) {
			Expect(parseLog(line+"\r\n", written, zone)).To(ConsistOf(And(HaveField("Time", "2026-03-01T"+at+"Z"), HaveField("Message", message))))
		},
		Entry("nginx", "2026/03/01 10:00:00 [emerg] 7#7: bad", "09:00:00.999", "[emerg] 7#7: bad"),
		Entry("Redis", "812:M 01 Mar 2026 10:00:00.250 # bad", "09:00:00.250", "# bad"),
		Entry("PostgreSQL", "2026-03-01 10:00:00.250 UTC [812] FATAL:  bad", "10:00:00.250", "[812] FATAL:  bad"),
		Entry("MySQL", "2026-03-01T10:00:00.250000Z 0 [ERROR] [MY-010262] bad", "10:00:00.250", "0 [ERROR] [MY-010262] bad"),
		Entry("MariaDB", "2026-03-01  9:00:00 0 [ERROR] bad", "08:00:00.999", "0 [ERROR] bad"),
		Entry("Python", "[2026-03-01 10:00:00,250 -0200] bad", "12:00:00.250", "bad"),
		Entry("JSON", `{"time":"2026-03-01T10:00:00.25Z","msg":"bad"}`, "10:00:00.250", `{"time":"2026-03-01T10:00:00.25Z","msg":"bad"}`),
		Entry("no time", "bad", "12:00:00.000", "bad"),
	)

	It("gives the last whole lines of the newest file that matches, unless that is old", func() {
		root, files := Tree(Files{"a.log": "old\n", "b.log": strings.Repeat("x", 1<<20) + "\nlast\n"}), &evidence.Files{Target: target.Local{}}
		Expect(os.Chtimes(root+"/a.log", written, written.AddDate(-1, 0, 0))).To(Succeed())
		Expect(Log(context.Background(), files, root+"/*.log", time.Time{})).To(ConsistOf(And(HaveField("Message", "last"), HaveField("Identifier", "b.log"))))
		Expect(Log(context.Background(), files, root+"/a.log", written)).To(BeEmpty())
	})
})

func FuzzNginx(f *testing.F) {
	f.Add(nginxConfig + site)
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range parseNginx(text) {
			for _, word := range d.words {
				if !strings.Contains(text, word) {
					t.Fatalf("%q is not in the config", word)
				}
			}
		}
	})
}

func FuzzLog(f *testing.F) {
	f.Add("2026/03/01 10:00:00 a\n812:M 01 Mar 2026 10:00:00.250 # b\n  c")
	f.Fuzz(func(t *testing.T, text string) {
		for _, e := range parseLog(text, time.Unix(1, 0), time.UTC) {
			if e.Message == "" || !strings.Contains(text, e.Message) {
				t.Fatalf("%q is no line of the log", e.Message)
			}
		}
	})
}
