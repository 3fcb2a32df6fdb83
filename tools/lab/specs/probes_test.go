package specs

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
	"guardian/tools/specgen/golden"
)

// These specs ask the servers what Guardian sent them.

const requestLog, postgresLog = "/var/log/nginx/requests.log", "/var/log/postgresql/postgresql-15-main.log"

// sites adds to nginx's config until the spec, or its ordered container, ends. Its logs begin empty.
func sites(config string) {
	GinkgoHelper()
	const file, restart = "etc/nginx/conf.d/lab.conf",
		"systemctl reset-failed nginx; systemctl stop nginx; truncate -s0 /var/log/nginx/*; systemctl start nginx"
	const logging = `log_format requests '$msec $request_method $scheme://$http_host$request_uri sni=$ssl_server_name ` +
		`agent=$http_user_agent ` +
		`cookie=$http_cookie login=$http_authorization'; access_log ` + requestLog + " requests;\n"
	Write("/", Files{file: logging + config})
	DeferCleanup(sh, "rm /"+file+"; "+restart)
	sh(restart)
}

// site is a server block on port 80 for NAME.example.
func site(name string, lines ...string) string {
	return fmt.Sprintf("server { listen 80; server_name %s.example;\n%s\n}\n", name, strings.Join(lines, "\n"))
}

func pass(prefix, backend string, settings ...string) string {
	return fmt.Sprintf("location %s { proxy_pass %s; proxy_set_header Host $host; %s }", prefix, backend, strings.Join(settings, " "))
}

const (
	needsLogin = "auth_basic staff; auth_basic_user_file /dev/null;"
	upgrades   = "proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;"
)

// requested gives the URLs of the specs' own sites that nginx has answered.
func requested() []string {
	GinkgoHelper()
	return lines(`awk '$3 ~ /\.example/ {print $3}' ` + requestLog)
}

// statusOf visits a site's front page.
func statusOf(name string) string {
	return sh(`curl -s -m 10 -o /dev/null -w '%{http_code}' -H 'Host: ` + name + `.example' http://127.0.0.1/ || true`)
}

func waitForPort(port int) {
	GinkgoHelper()
	Eventually(func() string { return sh(fmt.Sprint("ss -Hltn sport = :", port)) }).ShouldNot(BeEmpty())
}

// running starts units that the lab has but does not run, until the spec or its ordered container ends.
func running(units string) {
	GinkgoHelper()
	DeferCleanup(sh, "systemctl stop "+units+"; systemctl reset-failed "+units+" 2>/dev/null || true")
	sh("systemctl start " + units)
}

// triage is the answer of a new process, which remembers no earlier one.
func triage(user, config string) gen.HostTriageResult {
	GinkgoHelper()
	return typed[gen.HostTriageResult](start(user, calm+config).call(gen.HostTriageName, `{}`))
}

var beHealthy = And(HaveField("Findings", BeEmpty()), HaveField("Status", gen.StatusHealthy))

// A backend is an app that gives every request one status, and keeps their paths.
type backend struct {
	*httptest.Server
	status atomic.Int64

	mu    sync.Mutex
	paths []string
}

// newBackend sets a cookie on every page, and sends a visitor of /moved/ on to /welcome.
func newBackend(status int64) *backend {
	b := &backend{}
	b.status.Store(status)
	b.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.paths = append(b.paths, r.URL.Path)
		w.Header().Set("Set-Cookie", "session=1; Path=/")
		if r.URL.Path == "/moved/" {
			http.Redirect(w, r, "/welcome", http.StatusFound)
			return
		}
		w.WriteHeader(int(b.status.Load()))
	}))
	DeferCleanup(b.Close)
	return b
}

func (b *backend) asked() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.paths)
}

// newSilentPort listens and never answers. connected tells whether anyone has connected to it.
func newSilentPort() (address string, connected func() bool) {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	DeferCleanup(listener.Close)
	address = listener.Addr().String()
	return address, func() bool { return sh("ss -Hltn src "+address+" | awk '{print $2}'") != "0" } // its queue is never taken from
}

var _ = Describe("A site's probes", Label("lab", "probes"), func() {
	DescribeTable("ask for the front page and each proxied prefix, by the site's name and with no cookie", func(config string) {
		Expect(login.Prepare()).To(Succeed())
		app, dir := newBackend(http.StatusOK), Tree(Files{})
		sh("cd " + dir + "; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 90 -subj /CN=shop.example -keyout key " +
			"-out crt 2>&1")
		sites(site("shop", "listen 443 ssl; ssl_certificate "+dir+"/crt; ssl_certificate_key "+dir+"/key;",
			pass("/", app.URL), pass("/api/", app.URL), pass("/moved/", app.URL), pass(`~ \.cgi$`, app.URL), "location /static/ { root /var/www; }"))

		Expect(triage(root, config)).To(beHealthy)
		const stranger = " agent=guardian-probe cookie=- login=-"
		Eventually(lines).WithArguments(`grep -F .example ` + requestLog + ` | cut -d' ' -f2-`).Should(ConsistOf(
			"GET http://shop.example/ sni=-"+stranger,
			"GET https://shop.example/ sni=shop.example"+stranger,
			"GET https://shop.example/api/ sni=shop.example"+stranger,
			"GET https://shop.example/moved/ sni=shop.example"+stranger,
			"GET https://shop.example/welcome sni=shop.example"+stranger,
		))
	}, Entry("locally", ""), Entry("over SSH", login.Settings("lab")))

	It("do not ask for a route for WebSockets or gRPC, or one that wants a login", func() {
		app, streams := newBackend(http.StatusOK), newBackend(http.StatusInternalServerError)
		sites(site("shop", pass("/", app.URL), pass("/live/", streams.URL, upgrades), pass("/admin/", app.URL, needsLogin),
			"location /rpc/ { grpc_pass "+streams.Listener.Addr().String()+"; }") + site("staff", needsLogin, pass("/", app.URL)))
		Expect(triage(root, "")).To(beHealthy)
		Eventually(requested).Should(ConsistOf("http://shop.example/"))
		Expect(streams.asked()).To(BeEmpty())
	})

	It("follow a redirect to another of the host's sites, but not to a login, a stream or a site that is left out", func() {
		app := newBackend(http.StatusOK)
		movesTo := func(name, url string) string { return site(name, "return 302 "+url+";") }
		sites(site("shop", pass("/", app.URL), pass("/admin/", app.URL, needsLogin), pass("/live/", app.URL, upgrades)) +
			site("private", pass("/", app.URL)) +
			site("panel", "location / { return 302 /admin/users; }", pass("/admin/", app.URL, needsLogin)) +
			site("blog", "location / { return 302 /login.php; }", pass(`~ ^/login\.php$`, app.URL, needsLogin)) +
			movesTo("old", "http://shop.example/sale") + movesTo("staff", "http://shop.example/admin/") +
			movesTo("chat", "http://shop.example/live/") + movesTo("secret", "http://private.example/"))
		Expect(triage(root, "triage: {skipSites: [private.example]}")).To(beHealthy)
		Eventually(requested).Should(ConsistOf("http://shop.example/", "http://panel.example/", "http://old.example/", "http://shop.example/sale",
			"http://blog.example/", "http://staff.example/", "http://chat.example/", "http://secret.example/"))
	})

	It("send nothing to a port whose protocol is not known, even if a site redirects there or a proxy relays it", func() {
		address, connected := newSilentPort()
		_, port, _ := net.SplitHostPort(address)
		sites(site("shop", "return 302 http://shop.example:"+port+"/;") + site("blog", "return 302 http://"+address+"/;"))
		relay := Tree(Files{"haproxy.cfg": "defaults\n timeout connect 1s\n timeout client 1s\n timeout server 1s\n" +
			"listen relay\n mode tcp\n bind 127.0.0.1:8401\n server one " + address + "\n"})
		service("relay", "ExecStart=/usr/sbin/haproxy -db -f "+relay+"/haproxy.cfg")
		sh("docker run -d --name mute -p 8402:8080 busybox nc -ll -p 8080 -e true")
		DeferCleanup(sh, "docker rm -f mute")
		waitForPort(8401)
		Eventually(sh).WithArguments("docker exec mute netstat -ltn").Should(ContainSubstring(":8080"))

		Expect(triage(root, "").Findings).To(ConsistOf(HaveField("Summary", ContainSubstring("redirects visitors to http://"+address))))
		Eventually(requested).Should(HaveLen(2))
		Expect(connected()).To(BeFalse())
		Expect(sh("docker exec mute cat /proc/net/snmp | awk '/^Tcp: [0-9]/ {print $7}'")).
			To(Equal("0"), "the connections that the container has accepted")
	})

	It("send nothing to another machine, whatever names it", func() {
		// The other machine is a network namespace. It notes who connects, and hangs up.
		peers := Tree(Files{"peers": ""}) + "/peers"
		sh(`ip netns add elsewhere; ip link add near type veth peer name far netns elsewhere
			ip address add 10.99.0.1/24 dev near; ip address add 10.99.0.3/24 dev near; ip link set near up
			ip -n elsewhere address add 10.99.0.2/24 dev far; ip -n elsewhere link set far up
			cp /etc/hosts /tmp/hosts; echo 10.99.0.2 elsewhere.example >>/etc/hosts; sysctl -qw net.ipv4.ip_nonlocal_bind=1`)
		DeferCleanup(sh, "sysctl -qw net.ipv4.ip_nonlocal_bind=0; cat /tmp/hosts >/etc/hosts; ip link delete near; ip netns delete elsewhere")
		program := Tree(Files{"note.py": `import select, socket, sys
ports = [socket.create_server(("", port)) for port in (80, 5432, 6379, 8403)]
while True:
    for port in select.select(ports, [], [])[0]:
        connection, (peer, _) = port.accept()
        print(peer, "to", port.getsockname()[1], file=open(sys.argv[1], "a"), flush=True)
        connection.close()
`}) + "/note.py"
		service("elsewhere", "ExecStart=/usr/bin/nsenter --net=/run/netns/elsewhere /usr/bin/python3 "+program+" "+peers)
		Eventually(sh).WithArguments("nsenter --net=/run/netns/elsewhere ss -Hltn").Should(ContainSubstring(":8403"))
		service("client", "Environment=DATABASE_URL=postgres://10.99.0.2/shop REDIS_URL=redis://elsewhere.example\n"+sleeper)
		sites(site("shop", pass("/", "http://10.99.0.2", "proxy_bind 10.99.0.3;")) +
			site("named", "return 302 http://elsewhere.example/;") + site("numbered", "return 302 http://10.99.0.2/;") +
			// A standby listens on an address that the other machine of its pair holds.
			"server { listen 10.99.0.2:8403; server_name standby.example; root /var/www/html; }\n" +
			site("pair", "return 302 http://standby.example:8403/;"))

		result := triage(root, "")
		Expect(result.Findings).To(ConsistOf(HaveField("Summary", ContainSubstring("shop.example"))))
		Expect(result.NotChecked).To(ContainElement(HaveField("What", "requests to standby.example")))
		Expect(lines("sort -u "+peers)).To(ConsistOf("10.99.0.3 to 80"), "only nginx connects, for the one site that it passes on")
	})

	DescribeTable("leave an idle socket-activated service asleep, and call it healthy", func(user string) {
		install("sleepy.service", "[Service]\nExecStart=/usr/bin/gunicorn --bind 127.0.0.1:8404 wsgiref.simple_server:demo_app\n")
		install("sleepy.socket", "[Socket]\nListenStream=127.0.0.1:8404\n")
		sh("systemctl start sleepy.socket")
		sites(site("shop", pass("/", newBackend(http.StatusOK).URL), pass("/admin/", "http://127.0.0.1:8404", needsLogin)))
		Expect(triage(user, "")).To(beHealthy)
		Expect(show("sleepy", "ExecMainPID")).To(Equal("0"))
	}, Entry("as root", root), Entry("as a user who cannot see who holds the port", member))

	It("ask for 8 routes of a site, and say that there are more", func() {
		app := newBackend(http.StatusOK)
		routes := []string{pass("/", app.URL)}
		for i := range 11 {
			routes = append(routes, pass(fmt.Sprintf("/v%d/", i), app.URL))
		}
		sites(site("shop", routes...))
		Expect(triage(root, "").NotChecked).
			To(ContainElement(golden.Have(`{"what": "requests to shop.example", "why": "Only the first routes of a site are requested."}`)))
		Eventually(requested).Should(And(HaveLen(8), ContainElement("http://shop.example/")))
	})

	many := func(count int, line string) string {
		config := "server_names_hash_max_size 8192;\n"
		for i := range count {
			config += site(fmt.Sprint("site", i), line)
		}
		return config
	}
	const tooMany = "There were more sites than one call has time for."

	It("stop at 2,000, and do not call the host healthy", func() {
		sites(many(2100, "root /var/www/html; index index.nginx-debian.html;"))
		result := triage(root, "")
		Expect(result.NotChecked).To(ContainElement(HaveField("Why", tooMany)))
		Expect(result.Status).NotTo(Equal(gen.StatusHealthy))
		Expect(len(requested())).To(BeNumerically("<=", 2000))
	})

	It("give up on sites that hang, and name those that there was no time for", func() {
		address, _ := newSilentPort()
		sites(many(400, pass("/", "http://"+address)))
		result := triage(root, "")
		Expect(result.NotChecked).To(ContainElement(HaveField("Why", tooMany)))
		Expect(result.Status).To(Equal(gen.StatusCritical))
	})

	It("are not repeated within 30 seconds while serve polls, whether the site works or fails", func() {
		sites(site("shop", pass("/", newBackend(http.StatusOK).URL)) + site("blog", pass("/", newBackend(http.StatusInternalServerError).URL)))
		s, triages := serve(newAccount(root, quickly)), map[string]bool{}
		Eventually(func() map[string]bool {
			triages[s.status().TriagedAt.String()] = true
			return triages
		}).Should(HaveLen(4))
		Expect(s.status().Summary).To(ContainSubstring("blog.example answers 500"))

		last := map[string]float64{}
		for _, line := range lines("cat " + requestLog) {
			fields := strings.Fields(line)
			at, url := Must(strconv.ParseFloat(fields[0], 64)), fields[2]
			Expect(at-last[url]).To(BeNumerically(">", 25), url) // a line is written when its request ends
			last[url] = at
		}
		Expect(last).To(And(HaveKey("http://shop.example/"), HaveKey("http://blog.example/")))
	})

	It("do not count as visitors in a later call", func() {
		app := newBackend(http.StatusOK)
		sites(site("shop", "access_log /var/log/nginx/shop.log;", pass("/", app.URL)))
		Expect(triage(root, "")).To(beHealthy)
		app.status.Store(http.StatusNotFound)
		for range 2 {
			Expect(triage(root, "")).To(beHealthy)
		}

		By("the same lines from a visitor show that the page used to work")
		for _, status := range []int64{http.StatusOK, http.StatusNotFound} {
			app.status.Store(status)
			Expect(statusOf("shop")).To(Equal(fmt.Sprint(status)))
		}
		Expect(triage(root, "").Status).To(Equal(gen.StatusCritical))
	})

	It("do not count as errors in this call or a later one", func() {
		const socket = "/run/lab-app.sock"
		sh("mkdir -p /srv/no-index")
		sites(site("files", "root /srv/no-index;") + site("shop", pass("/", "http://unix:"+socket)))
		for range 3 {
			Expect(triage(root, "").Findings).To(ConsistOf(Not(HaveField("Summary", ContainSubstring("files.example")))))
		}
		Expect(Read("/var/log/nginx/error.log")).To(And(ContainSubstring("is forbidden"), ContainSubstring("connect() to unix:")))

		app := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		Expect(app.Listener.Close()).To(Succeed())
		app.Listener = Must(net.Listen("unix", socket))
		app.Start()
		DeferCleanup(app.Close)
		sh("chmod 666 " + socket)
		Expect(triage(root, "triage: {probe: false}")).To(beHealthy)
		Expect(triage(root, "")).To(beHealthy)
	})

	It("are not sent to a site that is left out by any of its names, nor to its backend", func() {
		left := newBackend(http.StatusInternalServerError)
		sites(site("shop", pass("/", newBackend(http.StatusOK).URL)) + site("blog", "server_name diary.example;", pass("/", left.URL)) +
			site("a.test", pass("/", left.URL), pass("/admin/", left.URL, needsLogin)))
		result := triage(root, `triage: {skipSites: [Diary.example, "*.test.example"]}`)
		Expect(result).To(beHealthy)
		Expect(result.NotChecked).To(ContainElement(HaveField("What", "requests to blog.example and a.test.example")))
		Eventually(requested).Should(ConsistOf("http://shop.example/"))
		Expect(left.asked()).To(BeEmpty())
	})

	Describe("turned off", func() {
		var app *backend
		redisClients := func() int {
			return Must(strconv.Atoi(sh(`redis-cli info stats | tr -d '\r' | sed -n 's/^total_connections_received://p'`)))
		}
		BeforeEach(func() {
			app = newBackend(http.StatusInternalServerError)
			sites(site("shop", pass("/", app.URL)))
			before := redisClients()
			DeferCleanup(func() {
				Expect(Read(requestLog)).To(BeEmpty())
				Expect(app.asked()).To(BeEmpty())
				Expect(redisClients()).To(Equal(before+1), "only the count itself connects")
			})
		})

		DescribeTable("reach no site, backend or database, and triage says so", func(config string) {
			Expect(triage(root, config).NotChecked).To(ContainElement(
				And(HaveField("What", ContainSubstring("shop.example")), HaveField("Why", "The config turns these probes off."))))
		}, Entry("by probe", "triage: {probe: false}"), Entry("by ping", "triage: {ping: false}"))

		It("reach nothing from any tool under --sealed", func() {
			g := start(root, "", "--sealed")
			for _, tool := range Must(g.ListTools(GinkgoT().Context(), nil)).Tools {
				Expect(tool.Name).NotTo(Equal(gen.HostTriageName))
				g.text(tool.Name, `{}`)
			}
			verdict, _ := as(root, "", "--sealed", "check").Output() // its exit status is a verdict too
			Expect(string(verdict)).To(ContainSubstring("host"))
		})

		It("are not needed for the map", func() {
			Expect(start(root, "").text(gen.HostMapName, `{}`)).To(ContainSubstring("shop.example"))
		})
	})
})

var _ = Describe("A database's probes", Label("lab", "probes"), Ordered, ContinueOnFailure, func() {
	const asAdmin = "mariadb -N -u admin -psample-pass -e "
	counter := func(name string) string {
		return sh(asAdmin + `"show global status like '` + name + `'" | cut -f2`)
	}
	BeforeAll(func() {
		// MariaDB counts a client's broken handshakes only at an address other than loopback, and here blocks it for one.
		const settings = "etc/mysql/mariadb.conf.d/99-lab.cnf"
		Write("/", Files{settings: "[mysqld]\nbind-address=172.17.0.1\nmax_connect_errors=1\n"})
		DeferCleanup(Write, "/", Files{settings: Absent})
		running("mariadb postgresql@15-main memcached")
		sh(`mariadb -e "grant all on *.* to admin@localhost identified by 'sample-pass' with grant option; ` +
			`grant usage on *.* to admin@'%' identified by 'sample-pass'"
			redis-cli config set requirepass sample-pass; redis-cli -a sample-pass --no-auth-warning acl log reset`)
		DeferCleanup(sh, asAdmin+`"drop user admin@'%', admin@localhost"; redis-cli -a sample-pass --no-auth-warning config set requirepass ''`)
	})

	It("try no login, block no host and are no error in a later call", func() {
		postgresSaid, aborted := Read(postgresLog), counter("Aborted_connects")
		denied := counter("Access_denied_errors")
		for range 4 {
			Expect(triage(root, "")).To(beHealthy)
		}
		Expect(counter("Aborted_connects")).NotTo(Equal(aborted), "it was greeted")
		Expect(counter("Access_denied_errors")).To(Equal(denied))
		Expect(sh(asAdmin + "'select 1' -h 172.17.0.1")).To(Equal("1"))
		Expect(strings.TrimPrefix(Read(postgresLog), postgresSaid)).To(BeEmpty())
		Expect(sh("redis-cli -a sample-pass --no-auth-warning acl log")).To(BeEmpty())
		Expect(sh("journalctl --sync; journalctl -u mariadb >/tmp/mariadb.log; fail2ban-regex /tmp/mariadb.log mysqld-auth")).
			To(ContainSubstring(" 0 matched"))
		Expect(start(root, "").text(gen.LogsExplainName, `{}`)).NotTo(ContainSubstring("Aborted connection"))
	})

	When("a site fails, and MariaDB wants a password of root", func() {
		BeforeAll(func() {
			sh(asAdmin + `"alter user root@localhost identified by 'sample-root-pass'"`)
			DeferCleanup(sh, asAdmin+`"alter user root@localhost identified via unix_socket"`)
			sites(site("shop", pass("/", newBackend(http.StatusInternalServerError).URL)))
		})
		refusals := func() int { return Must(strconv.Atoi(counter("Access_denied_errors"))) }

		It("try one login for each process, and do not blame the failure on its refusal", func() {
			before := refusals()
			for range 2 {
				g := start(root, calm)
				for range 2 {
					Expect(g.text(gen.HostTriageName, `{}`)).
						To(And(ContainSubstring("SITE_DOWN"), Not(MatchRegexp("Access denied|Aborted|logged an error"))))
				}
			}
			Expect(refusals() - before).To(BeNumerically("<=", 2))
		})

		It("try none while fail2ban watches MariaDB", func() {
			const jail = "etc/fail2ban/jail.d/lab.local"
			Write("/", Files{jail: "[sshd]\nenabled = false\n[mysqld-auth]\nenabled = true\nlogpath = /var/log/mariadb.log\n",
				"var/log/mariadb.log": ""})
			DeferCleanup(Write, "/", Files{jail: Absent})
			running("fail2ban")
			Eventually(sh).WithArguments("fail2ban-client status || true").Should(ContainSubstring("mysqld-auth"))
			before := refusals()
			Expect(triage(root, "").Status).To(Equal(gen.StatusCritical))
			Expect(refusals()).To(Equal(before))
		})
	})
})
