package caddy_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
	"guardian/internal/evidence/proxy/caddy"
	"guardian/internal/evidence/proxy/proxytest"
	. "guardian/internal/testkit"
)

func TestCaddy(t *testing.T) { Run(t, "Caddy") }

var reader = proxytest.Reader(caddy.Read)

const sites = `
shop.example,
www.shop.example {
	tls /etc/ssl/shop.crt /etc/ssl/shop.key
	log {
		output file /var/log/caddy/shop.log
	}
	import app {$PORT:8000}
	@sockets {
		header Upgrade websocket
		path /ws
	}
	reverse_proxy @sockets unix//run/chat.sock
	handle_path /admin/* {
		basicauth {
			bob hash
		}
		reverse_proxy /api/* {
			to https://10.0.0.1 https://10.0.0.2
			health_uri /up?key=1
			header_up Host {upstream_hostport}
		}
	}
	respond /robots.txt <<TEXT
		} not a brace
		TEXT 200
}
http://blog.example:8081 {
	bind 127.0.0.1
	root * /srv/blog
	file_server
	php_fastcgi unix//run/php/fpm.sock
}
*.apps.example {
	@wiki host wiki.apps.example
	handle @wiki {
		reverse_proxy wiki:3000
	}
}`

const options = `{
	https_port 8443
	log {
		output file /var/log/caddy/caddy.log
	}
}
(app) {
	reverse_proxy :{args[0]}
}
`

var debian = Files{"etc/caddy/Caddyfile": options + "import sites/*", "etc/caddy/sites/all": sites}

const native = `{"apps": {"http": {"servers": {"a": {"listen": [":443"], "routes": [{"match": [{"host": ["shop.example"]}], "handle": [
	{"handler": "subroute", "routes": [
		{"handle": [{"handler": "vars", "root": "/srv"}]},
		{"match": [{"path": ["/api/*"]}], "handle": [{"handler": "reverse_proxy", "upstreams": [{"dial": "app:8000"}]}]},
		{"match": [{"method": ["POST"]}], "handle": [{"handler": "static_response", "status_code": 405}]},
		{"handle": [{"handler": "file_server"}]}]}]}]}}}}}`

func FuzzRead(f *testing.F) {
	reader.Fuzz(f, "/etc/caddy/Caddyfile", proxy.Launch{}, options+sites, native)
}

var _ = Describe("The Caddy reader", func() {
	It("reads a Caddyfile with snippets and imports", func() {
		found := reader.Read(debian)
		Expect(proxytest.Describe(found)).To(Equal(`
[shop.example www.shop.example] https://:8443
  /admin/api/ https://10.0.0.1:443 https://10.0.0.2:443 check=/up restricted dropsHost
  /robots.txt fixed
  /ws pattern http:///run/chat.sock streams
  / http://127.0.0.1:8000
[blog.example] http://127.0.0.1:8081
  / fastcgi:///run/php/fpm.sock root=/srv/blog
[wiki.apps.example] https://:8443
  / http://wiki:3000
[*.apps.example] https://:8443
  / fixed`))
		Expect(found.ErrorLogs).To(Equal([]string{"/var/log/caddy/caddy.log"}))
		Expect(found.Sites[0].AccessLog).To(Equal("/var/log/caddy/shop.log"))
		Expect(found.Sites[0].Certificates).To(Equal([]gen.KeyPair{{Certificate: "/etc/ssl/shop.crt", Key: "/etc/ssl/shop.key"}}))
	})

	It("reads the same however the files were saved", func() {
		for name, encode := range Encodings() {
			Expect(reader.Read(proxytest.Saved(debian, encode))).To(Equal(reader.Read(debian)), name)
		}
	})

	DescribeTable("reads the other forms",
		func(command, config, expected string) {
			files := Files{"c": config, "env": "# the backend\nTO='app:1'"}
			Expect(proxytest.Describe(reader.Read(files, command))).To(Equal(expected))
		},
		Entry("one site without braces", "caddy run -config /c --envfile /env", ":80\nreverse_proxy {$TO}", "\n[] http://:80\n  / http://app:1"),
		Entry("an unknown variable", "caddy run -c /c", ":80\nreverse_proxy {$TO}", "\n[] http://:80\n  /\nUNSUPPORTED: the backend at /c:2"),
		Entry("JSON", "caddy run --config=/c", native,
			"\n[shop.example] https://:443\n  /api/ http://app:8000\n  / pattern fixed\n  / root=/srv"),
		Entry("reverse-proxy", "caddy reverse-proxy --from a.example --to :9000", "", "\n[a.example] https://:443\n  / http://127.0.0.1:9000"),
		Entry("file-server", "caddy file-server --listen :2015 --root /srv", "", "\n[] http://:2015\n  / root=/srv"),
	)
})
