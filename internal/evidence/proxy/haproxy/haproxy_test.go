package haproxy_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
	"guardian/internal/evidence/proxy/haproxy"
	"guardian/internal/evidence/proxy/proxytest"
	. "guardian/internal/testkit"
)

func TestHAProxy(t *testing.T) { Run(t, "HAProxy") }

var reader = proxytest.Reader(haproxy.Read)

const config = `global
	user haproxy
	crt-base /etc/ssl
defaults
	mode http
frontend plain
	bind *:80,:::80
	http-request redirect scheme https unless { path_beg /.well-known/ }
frontend web # for visitors
	bind :443 ssl crt shop.pem
	acl shop hdr(host) -i shop.example shop.example:443
	acl api path_beg /api
	http-request deny if api !{ src 10.0.0.0/8 }
	http-request deny if { src 192.0.2.1 }
	use_backend chat if { hdr(Upgrade) -i websocket }
	use_backend api if shop api
	use_backend shop if shop || { hdr_end(host) .shop.example }
	default_backend sorry
backend shop
	option httpchk GET /health?key=1
	default-server check
	server a "127.0.0.1:${PORT-8000}"
	server b unix@/run/shop.sock backup
	server c 127.0.0.1:8002 disabled
backend api
	option httpchk
	http-check send meth GET uri /up
	server a api:8443 ssl check
backend chat
	server a 127.0.0.1:3000
backend sorry
	http-request return status 404
listen database
	mode tcp
	bind 127.0.0.1:5433
	server a 127.0.0.1:5432`

var debian = Files{"etc/haproxy/haproxy.cfg": config}

func FuzzRead(f *testing.F) {
	reader.Fuzz(f, "/etc/haproxy/haproxy.cfg", proxy.Launch{}, config)
}

var _ = Describe("The HAProxy reader", func() {
	It("gives a site for each host", func() {
		found := reader.Read(debian)
		Expect(proxytest.Describe(found)).To(Equal(`
[] http://:80
  / fixed
[shop.example] https://:443
  / pattern group=chat http://127.0.0.1:3000 streams
  /api group=api https://api:8443 check=/up restricted resolvesOnce
  / group=shop http://127.0.0.1:8000 http:///run/shop.sock (backup) check=/health
[*.shop.example] https://:443
  / pattern group=chat http://127.0.0.1:3000 streams
  / group=shop http://127.0.0.1:8000 http:///run/shop.sock (backup) check=/health
[] https://:443
  / pattern group=chat http://127.0.0.1:3000 streams
  / group=sorry fixed
[] other://127.0.0.1:5433
  / group=database other://127.0.0.1:5432 streams`))
		Expect(found.User).To(Equal("haproxy"))
		Expect(found.Sites[1].Certificates).To(Equal([]gen.KeyPair{{Certificate: "/etc/ssl/shop.pem"}}))
	})

	It("reads the same however the files were saved", func() {
		for name, encode := range Encodings() {
			Expect(reader.Read(proxytest.Saved(debian, encode))).To(Equal(reader.Read(debian)), name)
		}
	})

	It("reads several files and directories, and names a backend that is picked as it runs", func() {
		files := Files{
			"a.cfg": "defaults\n mode http\nfrontend f\n bind :80 accept-proxy\n" +
				" use_backend %[path,map(m)] if { src ::1 }\n default_backend b",
			"haproxy/b.cfg":   "backend b\n server a ::1:81",
			"haproxy/b.cfg.1": "backend b\n server a ::1:82",
		}
		Expect(proxytest.Describe(reader.Read(files, "docker-entrypoint.sh", "-f", "/a.cfg", "-f", "/haproxy"))).To(Equal(`
[] proxy-protocol://:80
  / pattern
  / group=b http://[::1]:81
UNSUPPORTED: the backend at /a.cfg:5`))
	})
})
