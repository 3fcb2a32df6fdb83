package specs

import (
	"fmt"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
)

const (
	requestsDir = "/srv/requests"
	requestsApp = `
import http.server, time
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(0.3 if self.path == "/slow" else 0)
        self.send_response(500 if self.path.startswith("/orders/") else 200)
        self.send_header("Content-Length", "0")
        self.end_headers()
http.server.ThreadingHTTPServer(("127.0.0.1", 8700), Handler).serve_forever()
`
	requestsPatience = "neverhang: {status_timeout_ms: 30000, query_timeout_ms: 60000}\n"
)

// requestsNginx is a config with the site NAME.example on a port, and another site that shares its log.
func requestsNginx(name string, port int, logging string) string {
	return fmt.Sprintf(`daemon off; pid /tmp/%[1]s.pid; error_log stderr; events {}
		http {
			client_body_temp_path /tmp; proxy_temp_path /tmp; fastcgi_temp_path /tmp; uwsgi_temp_path /tmp; scgi_temp_path /tmp;
			log_format timed '$host $remote_addr [$time_local] "$request" $status '
			                 'rt=$request_time urt=$upstream_response_time';
			log_format json escape=json '{"at":"$time_iso8601","host":"$host","request":"$request","status":$status,"took":$request_time}';
			%[3]s
			server { listen %[2]d; server_name %[1]s.example; location / { proxy_pass http://127.0.0.1:8700; } }
			server { listen %[2]d; server_name other-%[1]s.example; location / { proxy_pass http://127.0.0.1:8700; } }
		}`, name, port, logging)
}

// sendRequests sends 8 requests for NAME.example once its port is open, of which 4 fail and one is slow.
func sendRequests(name string, port int) {
	GinkgoHelper()
	Eventually(func() string { return sh(fmt.Sprintf("ss -Hltn sport = :%d", port)) }).ShouldNot(BeEmpty())
	sh(fmt.Sprintf(`for path in '' 'orders/'{1,22,333}'?key=hush-hush' orders/4 slow reset/Zq81hush7Kp ''; do
		curl -s -o /dev/null -H 'Host: %s.example:%d' "http://127.0.0.1:%[2]d/$path"; done`, name, port))
}

func expectRequests(g *guardian, name string) gen.HostRequestsResult {
	GinkgoHelper()
	var result gen.HostRequestsResult
	Eventually(func(is Gomega) {
		answer := g.call(gen.HostRequestsName, `{"site": "`+name+`.example"}`)
		result = typed[gen.HostRequestsResult](answer)
		is.Expect(result.Requests).To(BeEquivalentTo(8), string(answer))
		is.Expect(string(answer)).NotTo(ContainSubstring("hush"))
		is.Expect(len(answer)).To(BeNumerically("<", 3000))
	}).Should(Succeed())
	Expect(result.Status).To(Equal(gen.StatusCritical))
	Expect(result.Failing).To(ConsistOf(And(HaveField("Request", "GET /orders/:id"), HaveField("Failed", int64(4)))))
	Expect(result.Slowest).To(ContainElement(And(HaveField("Request", "GET /slow"), HaveField("MeanSeconds", BeNumerically("~", 10, 9.71)))))
	return result
}

var _ = Describe("host_requests", Label("lab"), Ordered, ContinueOnFailure, func() {
	local := func() *guardian { return start(root, requestsPatience) }
	remote := func() *guardian {
		Expect(login.Prepare()).To(Succeed())
		return start(root, requestsPatience+login.Settings("lab"))
	}
	run := func(name string, port int, command, config string) {
		Write(requestsDir, Files{name + ".conf": config + "\n"})
		service("requests-"+name, "Environment=HOME=/tmp\nExecStart="+command+" "+requestsDir+"/"+name+".conf")
		sendRequests(name, port)
	}
	BeforeAll(func() {
		Write(requestsDir, Files{"app.py": requestsApp})
		DeferCleanup(func() { sh("rm -r " + requestsDir) })
		service("requests-app", "ExecStart=/usr/bin/python3 "+requestsDir+"/app.py")
		Eventually(func() string { return sh("ss -Hltn sport = :8700") }).ShouldNot(BeEmpty())
	})

	It("reads nginx's own format, rotated and gzipped, here and over SSH, and says when it may not", func() {
		run("nginx", 8701, "/usr/sbin/nginx -c", requestsNginx("nginx", 8701, "access_log /srv/requests/nginx.log timed;"))
		sendRequests("other-nginx", 8701)
		Expect(expectRequests(local(), "nginx").Slowest[0].UpstreamSeconds).NotTo(BeNil())
		sh(`cd /srv/requests; head -n 3 nginx.log | gzip >nginx.log.2.gz; sed -n 4,6p nginx.log >nginx.log.1; sed -i 1,6d nginx.log
			yes 'nginx.example 192.0.2.1 [01/Jan/2020:00:00:00 +0000] "GET / HTTP/1.1" 500 rt=0 urt=0' | head -n 50000 | cat - nginx.log.1 >old
			mv old nginx.log.1; chmod 600 nginx.log*`)
		Expect(expectRequests(local(), "nginx").NotChecked).To(BeEmpty())
		Expect(expectRequests(remote(), "nginx").NotChecked).To(BeEmpty())

		denied := typed[gen.HostRequestsResult](start(member, requestsPatience).call(gen.HostRequestsName, `{"site": "nginx.example"}`))
		Expect(denied.Status).To(Equal(gen.StatusUnknown))
		Expect(denied.NotChecked).To(ContainElement(And(HaveField("What", "/srv/requests/nginx.log"), HaveField("Why", ContainSubstring("adm")))))
	})

	It("reads nginx through syslog", func() {
		run("syslog", 8702, "/usr/sbin/nginx -c", requestsNginx("syslog", 8702, "access_log syslog:server=unix:/dev/log timed;"))
		expectRequests(local(), "syslog")
	})

	DescribeTable("reads nginx's JSON in a container", func(name string, port int, before, logName string) {
		Write(requestsDir, Files{name + ".conf": "user root;" + requestsNginx(name, port, "access_log /tmp/access.log json;")})
		sh(fmt.Sprintf(`docker run -d --name requests-%s --network host -v /usr:/usr:ro -v /srv/requests:/conf:ro debian \
			sh -c '%s exec nginx -e stderr -c /conf/%[1]s.conf'`, name, before))
		DeferCleanup(func() { sh("docker rm -f requests-" + name) })
		sendRequests(name, port)
		Expect(expectRequests(local(), name).Logs).To(ConsistOf(logName))
		expectRequests(remote(), name)
	},
		Entry("from a link to its output", "linked", 8703, "ln -s /dev/stdout /tmp/access.log;", "the output of requests-linked"),
		Entry("from a file inside", "inside", 8704, "", "/tmp/access.log in requests-inside"),
	)

	It("reads Apache's LogFormat", func() {
		run("apache", 8705, "/usr/sbin/apache2 -DFOREGROUND -f", `
			LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so
			LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
			LoadModule proxy_module /usr/lib/apache2/modules/mod_proxy.so
			LoadModule proxy_http_module /usr/lib/apache2/modules/mod_proxy_http.so
			User www-data
			Group www-data
			PidFile /srv/requests/apache.pid
			ErrorLog /srv/requests/apache-error.log
			Listen 8705
			LogFormat "%v:%p %h %l %u %t \"%r\" %>s %b \"%{User-Agent}i\" %D" timed
			CustomLog /srv/requests/apache.log timed
			<VirtualHost *:8705>
				ServerName apache.example
				ProxyPass / http://127.0.0.1:8700/
			</VirtualHost>`)
		expectRequests(local(), "apache")
	})

	DescribeTable("reads Caddy", func(name string, port int, log string) {
		run(name, port, "/usr/bin/caddy run --adapter caddyfile --config",
			fmt.Sprintf("{\n admin off\n}\nhttp://%s.example:%d {\n %s\n reverse_proxy 127.0.0.1:8700\n}\n", name, port, log))
		expectRequests(local(), name)
	},
		Entry("from the journal", "caddy", 8706, "log"),
		Entry("from a file in the console format", "console", 8707, "log {\n output file /srv/requests/caddy.log\n format console\n }"),
	)

	DescribeTable("reads HAProxy from the journal", func(name string, port int, logging string) {
		run(name, port, "/usr/sbin/haproxy -W -db -f", fmt.Sprintf(`
			frontend in
				mode http
				bind :%d
				%s
				use_backend app if { hdr_dom(host) -i %s.example }
			backend app
				mode http
				server one 127.0.0.1:8700`, port, logging, name))
		expectRequests(local(), name)
		expectRequests(remote(), name)
	},
		Entry("with httplog", "haproxy", 8708, "log /dev/log local0\n option httplog\n capture request header User-Agent len 20"),
		Entry("with a log-format", "custom", 8709, "log stdout format raw local0\n log-format \"%ci:%cp %{+Q}r %ST %Tr/%Ta\""),
	)

	DescribeTable("reads Traefik", func(name string, port int, flags string) {
		program, err := exec.LookPath("traefik")
		if err != nil {
			Lacking("traefik")
		}
		Write(requestsDir, Files{name + ".yml": "http:\n  routers: {shop: {rule: 'Host(`" + name + ".example`)', service: app}}\n" +
			"  services: {app: {loadBalancer: {servers: [{url: 'http://127.0.0.1:8700'}]}}}\n"})
		service("requests-"+name, fmt.Sprintf("ExecStart=%s --global.checknewversion=false --entrypoints.web.address=:%d --log.level=DEBUG "+
			"--providers.file.filename=/srv/requests/%s.yml %s", program, port, name, flags))
		Eventually(func() string { return sh("journalctl -o cat -u requests-" + name) }).Should(ContainSubstring("Creating load-balancer"))
		sh("sleep 1") // it has no sign for the moment at which it switches to the new routes
		sendRequests(name, port)
		expectRequests(local(), name)
	},
		Entry("in its common format from the journal", "traefik", 8710, "--accesslog"),
		Entry("in JSON from a file", "json", 8711, "--accesslog.format=json --accesslog.filepath=/srv/requests/traefik.log"),
	)
})
