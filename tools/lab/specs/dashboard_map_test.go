package specs

import (
	"math"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
)

// cartApp fails each request for which it cannot reach Redis.
const cartApp = `import os, socket, urllib.parse, flask
app = flask.Flask(__name__)
redis = urllib.parse.urlparse(os.environ["REDIS_URL"])
@app.get("/")
def home():
    try:
        socket.create_connection((redis.hostname, redis.port)).close()
    except OSError as error:
        app.logger.error("Error %d connecting to %s. %s.", error.errno, redis.netloc, error.strerror)
        return "no cart", 500
    return "ok"
`

var _ = Describe("The dashboard's map", Label("lab", "watch"), func() {
	It("lights the path from a site to its dead database, takes the fix, and leaves an incident that tells the story", func() {
		const (
			redis   = "redis-server.service"
			lit     = `[...document.querySelectorAll("#map .node.lit")].map(n => n.dataset.node).sort()`
			litPath = "site:shop.example,unit:nginx.service,unit:" + redis + ",unit:shop.service"
		)
		Write("/etc/systemd/system", Files{redis + ".d/no.conf": "[Service]\nRestart=no\n"})
		sh("systemctl daemon-reload; systemctl reset-failed " + redis + "; systemctl start " + redis)
		DeferCleanup(sh, "rm -r /srv/cart /etc/systemd/system/"+redis+".d; systemctl daemon-reload; systemctl start "+redis)
		running("php8.2-fpm")
		Write("/srv/cart", Files{"app.py": cartApp, "index.php": "<?php echo 'ok';"})
		service("shop", "User=www-data\nWorkingDirectory=/srv/cart\nEnvironment=REDIS_URL=redis://127.0.0.1:6379\n"+
			"ExecStart=/usr/bin/gunicorn -b 127.0.0.1:8000 app:app")
		waitForPort(8000)
		sites(site("shop", pass("/", "http://127.0.0.1:8000")) + site("blog", "root /srv/cart; index index.php;",
			`location ~ \.php$ { include snippets/fastcgi-php.conf; fastcgi_pass unix:/run/php/php8.2-fpm.sock; }`))
		Eventually(statusOf).WithArguments("shop").Should(Equal("200"))

		s := serve(newAccount(root, quickly+"permissions: {start_stop: ask}\n"))
		t := s.dashboard()
		t.goTo("map")
		Eventually(t.text).WithArguments("#map .node").Should(And(ContainSubstring("shop.example"), ContainSubstring("redis-server")))
		Expect(t.eval(lit)).To(BeEmpty())

		// A poll asks a site only once in 30 seconds. A triage that is called for always asks, and the polls then use its answer.
		litAfterAsking := func() (string, error) {
			s.ask(http.StatusOK, "POST", "/api/tools/"+gen.HostTriageName, "{}")
			return t.eval(lit)
		}

		By("breaking the database")
		breakRedis := func() {
			sh("systemctl kill -s KILL " + redis)
			Eventually(statusOf).WithArguments("shop").Should(Equal("500"))
			Eventually(litAfterAsking).Within(time.Minute).ProbeEvery(time.Second).Should(Equal(litPath))
			s.incident(redis, gen.IncidentStateOpen)
		}
		began := time.Now()
		breakRedis()
		Expect(t.text("#map .cause")).To(HavePrefix("redis-server"))
		Expect(t.eval(`document.querySelectorAll("#map .edge.lit").length`)).To(Equal("3"))

		By("reading the nodes")
		t.click("#node button.next")
		Eventually(t.text).WithArguments("#node .answer .text").Should(ContainSubstring("redis"))
		t.click(`#map [data-node="unit:shop.service"]`)
		for _, tab := range [][2]string{{"log", "Error 111 connecting"}, {"config", "ExecStart=/usr/bin/gunicorn"}, {"chart", "Memory of"}} {
			Eventually(t.text).WithArguments("#node h2").Should(HavePrefix("shop.service"))
			t.click(`[data-key="tab ` + tab[0] + `"]`)
			Eventually(t.text).WithArguments("#node").Should(ContainSubstring(tab[1]))
		}

		By("asking for the fix, and approving it")
		t.click(`#map [data-node="unit:` + redis + `"]`)
		t.click("#node button.fix")
		Eventually(t.text).WithArguments("#approvals").Should(ContainSubstring("start " + redis))
		Expect(show(redis, "ActiveState")).To(Equal("failed"))
		t.click("button.approve")
		Eventually(s.ask).WithArguments(http.StatusOK, "GET", "/api/audit?event=outcome", "").Should(ContainSubstring("DONE"))
		Eventually(litAfterAsking).Within(time.Minute).ProbeEvery(time.Second).Should(BeEmpty())
		Expect(statusOf("shop")).To(Equal("200"))
		s.incident(redis, gen.IncidentStateClosed)

		By("breaking it again, and mending it by hand")
		breakRedis()
		sh("systemctl start " + redis)
		Eventually(litAfterAsking).Within(time.Minute).ProbeEvery(time.Second).Should(BeEmpty())
		incident := s.incident(redis, gen.IncidentStateClosed)
		Expect(incident.Episodes).To(HaveLen(2))
		downtime := time.Duration(math.Round(incident.Episodes[0].Seconds+incident.Episodes[1].Seconds)) * time.Second
		Expect(downtime).To(And(BeNumerically(">", 0), BeNumerically("<", time.Since(began))))

		By("reading the closed incident")
		t.goTo("incidents")
		t.click(`a[href="#/incidents/` + incident.ID + `"]`)
		Eventually(t.text).WithArguments("#incident").Should(And(ContainSubstring("RECOVERED"), ContainSubstring("shop.example")))
		Expect(t.text("#cause")).To(And(ContainSubstring(redis), ContainSubstring("because of"), ContainSubstring("Error 111 connecting")))
		Expect(t.text("#episodes tbody")).To(MatchRegexp(`(?s)1.*unit failed.*recovered.*2.*unit failed.*recovered`))
		Expect(time.ParseDuration(strings.ReplaceAll(Must(t.text("#downtime")), " ", ""))).To(Equal(downtime))
		Eventually(t.text).WithArguments("#taken").Should(And(ContainSubstring("start "+redis), ContainSubstring("approved by the token owner")))
	})
})
