package specs

import (
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// goTo opens a page of the dashboard, such as "actions".
func (t tab) goTo(page string) {
	GinkgoHelper()
	Must(t.eval(`location.hash = "#/` + page + `"`))
}

var _ = Describe("The dashboard", Label("lab", "watch"), func() {
	It("shows Redis killed within 10 seconds, and a click on the agent's fix brings it back", func() {
		const redis = "redis-server.service"
		Write("/etc/systemd/system", Files{redis + ".d/no.conf": "[Service]\nRestart=no\n"})
		sh("systemctl daemon-reload; systemctl reset-failed " + redis + "; systemctl start " + redis)
		DeferCleanup(func() {
			sh("rm -r /etc/systemd/system/" + redis + ".d; systemctl daemon-reload; systemctl start " + redis)
		})
		h := newHook(redis).started()
		s := serve(newAccount(root, h.setting()+"agent: {enabled: true}\nfixes: [{name: restart_redis, unit: redis, decision: ask}]\n"))
		t := s.dashboard()
		Expect(t.text("#findings")).NotTo(ContainSubstring(redis))

		sh("systemctl kill -s KILL " + redis)
		Eventually(t.text).WithArguments("#findings").Within(10 * time.Second).Should(ContainSubstring(redis))
		Expect(t.text("#verdict")).To(ContainSubstring("Something is down"))
		Eventually(h.events).Should(Equal([]string{"opened", "approval"}))
		Expect(h.received()[0]).
			To(golden.Have(`{"severity": "CRITICAL", "host": "lab", "finding": {"kind": "UNIT_FAILED"}, "incident": {"state": "open"}}`))
		Eventually(t.text).WithArguments("#approvals").Should(And(ContainSubstring("the remediation agent"), ContainSubstring(redis)))
		Expect(show(redis, "ActiveState")).To(Equal("failed"))

		t.click("button.approve")
		Eventually(h.events).Should(Equal([]string{"opened", "approval", "remediation", "recovered"}))
		Expect(sh("redis-cli ping")).To(Equal("PONG"))
		Expect(s.incident(redis, gen.IncidentStateClosed).ID).To(Equal(h.received()[0].Incident.ID))
		Eventually(t.text).WithArguments(".incident.closed").Should(ContainSubstring(redis))
		Expect(t.text("#findings, #approvals")).NotTo(ContainSubstring(redis))
		t.goTo("actions")
		Eventually(t.text).WithArguments("#audit").Should(And(ContainSubstring("restart "+redis), ContainSubstring("by the token owner")))
		t.click("#audit summary")
		Eventually(t.text).WithArguments("#audit .labelled").Should(And(ContainSubstring("Verified"), ContainSubstring("The finding is gone.")))
		Expect(s.audit("--event", "outcome")).
			To(golden.Have(`[{"who": "the remediation agent", "approver": "the token owner", "targets": ["restart_redis"]}]`))
	})

	It("shows an edit's diff and its undo, and undoes it from the audit trail", func() {
		const file = "/srv/shown/app.conf"
		Write("/", Files{file: "workers 1\n"})
		DeferCleanup(sh, "rm -r /srv/shown")
		s := serve(newAccount(root, quickly+"permissions: {edit: [/srv/shown], settle: 0.1s}\n"))
		s.ask(http.StatusOK, "POST", "/api/tools/config_edit", `{"path": "`+file+`", "old": "workers 1", "new": "workers 2"}`)
		t := s.dashboard()
		t.goTo("actions")
		Eventually(t.text).WithArguments("#approvals .added").Should(ContainSubstring("+workers 2"))
		Expect(t.text("#approvals")).To(And(ContainSubstring("Interrupts: "), ContainSubstring("Undo: ")))
		t.click("button.approve")
		Eventually(t.text).WithArguments("#audit .badge").Should(HavePrefix("DONE"))
		Expect(Read(file)).To(Equal("workers 2\n"))

		t.click("#audit summary")
		t.click("#audit .undo")
		t.click("#editor .primary")
		Eventually(t.text).WithArguments("#approvals .added").Should(ContainSubstring("+workers 1"))
		t.click("button.approve")
		Eventually(Read).WithArguments(file).Should(Equal("workers 1\n"))
	})

	It("shows HTML from the host as text", func() {
		const markup = `<img src=x onerror=alert(1)><b id=planted>`
		name := sh(`systemd-escape '<b id=planted>'`) // as close as the name of a unit can come
		Write("/tmp", Files{"markup": markup + " connection refused\n"})
		service("markup", "ExecStart=/bin/sh -c 'cat /tmp/markup; sleep 0.2; exit 1'")
		install(name+".service", "[Service]\nExecStart=/bin/false\n")
		sh("systemctl start '" + name + "'")
		volume("'/mnt/<b id=planted>'", "size=1m")
		sh("head -c 2M /dev/zero > '/mnt/<b id=planted>/full' || true")
		s := serve(newAccount(root, "watch: {name: '"+markup+"', patience: 0s}\nfixes: [{name: fix, unit: markup, decision: ask}]\nchecks: "+
			"[{name: '"+markup+"', unit: markup}]\n"))
		id := typed[gen.ExecuteEnvironmentFixResult](s.ask(http.StatusOK, "POST", "/api/agent-remediate", `{"action": "fix"}`)).ID
		s.ask(http.StatusOK, "POST", "/api/actions/"+*id+"/reject", `{"reason": "`+markup+`"}`)
		s.ask(http.StatusOK, "POST", "/api/agent-remediate", `{"action": "`+markup+`"}`)

		t := s.dashboard()
		for _, part := range []string{"#host", "#findings", "#logs", "#services"} {
			Eventually(t.text).WithArguments(part).Should(ContainSubstring(markup), part)
		}
		for _, part := range []string{"#tiles", "#charts"} {
			Eventually(t.text).WithArguments(part).Should(ContainSubstring("<b id=planted>"), part)
		}
		Expect(t.text("#services")).To(ContainSubstring(name))
		const planted = `document.querySelectorAll("#planted, main img").length`
		Expect(t.eval(planted)).To(Equal("0"))
		for page, part := range map[string]string{"actions": "#audit", "incidents": "#incidents"} {
			t.goTo(page)
			Eventually(t.text).WithArguments(part).Should(ContainSubstring("<b id=planted>"), part)
			Expect(t.eval(planted)).To(Equal("0"))
		}
	})

	It("says that its data is stale, whether the server is gone or frozen, and comes back by itself", func() {
		s := serve(newAccount(root, quickly))
		t := s.dashboard()
		s.stop(syscall.SIGKILL)
		Eventually(t.text).WithArguments("#stale").Should(ContainSubstring("connection is lost"))
		Expect(t.eval("document.title")).To(HavePrefix("STALE"))
		s.resume()
		Eventually(t.text).WithArguments("#stale").Should(BeEmpty())

		Expect(s.process.Process.Signal(syscall.SIGSTOP)).To(Succeed())
		DeferCleanup(s.process.Process.Signal, syscall.SIGCONT)
		Eventually(t.text).WithArguments("#stale").Should(ContainSubstring("stopped reporting"))
		Expect(s.process.Process.Signal(syscall.SIGCONT)).To(Succeed())
		Eventually(t.text).WithArguments("#live").Should(Equal("Live"))
	})

	It("fits a phone, has a light and a dark look, and works by keyboard", func() {
		service("keyed", sleeper)
		s := serve(newAccount(root, quickly+"permissions: {restart: ask}\n"))
		s.ask(http.StatusOK, "POST", "/api/tools/systemd_restart", units("keyed"))
		t := s.dashboard()
		Eventually(t.text).WithArguments("#charts").Should(ContainSubstring("Latest"))
		t.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile))
		Eventually(t.eval).WithArguments(`document.documentElement.scrollWidth`).Should(Equal("360"))

		press := func(label string) {
			Eventually(func() (string, error) {
				t.do(chromedp.KeyEvent(kb.Tab))
				return t.eval(`document.activeElement.ariaLabel ?? document.activeElement.innerText`)
			}).ProbeEvery(time.Millisecond).Should(HavePrefix(label))
			polls := s.status().Polls
			Eventually(s.status).Should(HaveField("Polls", BeNumerically(">", polls+1))) // the focus outlasts an update
			t.do(chromedp.KeyEvent(kb.Enter))
		}
		const background = `getComputedStyle(document.body).backgroundColor`
		light := Must(t.eval(background))
		press("Actions")
		Eventually(t.text).WithArguments("#audit").Should(ContainSubstring("keyed.service"))
		Expect(t.eval(`document.documentElement.scrollWidth`)).To(Equal("360"))
		press("Switch between")
		Expect(t.eval(background)).NotTo(Equal(light))
		press("Check now")
		Eventually(t.text).WithArguments("#toast").Should(HavePrefix("Checked"))
		press("Reject")
		Eventually(func() (string, error) { // it takes no key until it has stood still
			if ready, _ := t.eval(`document.activeElement.ariaDisabled`); ready == "false" {
				t.do(chromedp.KeyEvent(kb.Enter))
			}
			return t.text("#editor")
		}).Should(ContainSubstring("Reason"))
		t.do(chromedp.KeyEvent("not now" + kb.Enter))
		Eventually(t.text).WithArguments("#audit").Should(And(ContainSubstring("REJECTED"), ContainSubstring("not now")))
		Expect(t.eval(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`)).To(Equal("true"))
	})

	It("asks for a token, gives a viewer no buttons, and signs out one whose token is revoked", func() {
		service("viewed", sleeper)
		s := serve(newAccount(root, quickly+"permissions: {restart: ask}\n"))
		s.ask(http.StatusOK, "POST", "/api/tools/systemd_restart", units("viewed"))
		t := browse(s.url)
		Eventually(t.text).WithArguments("#login").Should(ContainSubstring("Sign in"))
		t.do(chromedp.SendKeys(chromedp.CSS("#token"), s.as(gen.RoleViewer).token+kb.Enter))
		Eventually(t.text).WithArguments("#approvals").Should(ContainSubstring("restart viewed.service"))
		Expect(t.text("#approvals button")).To(BeEmpty())
		s.run("token", "revoke", "viewer")
		Eventually(t.text).WithArguments("#refusal").Should(ContainSubstring("revoked"))
		Expect(t.text("#main")).To(BeEmpty())
	})

	It("shows a command for a token that works more than once", func() {
		s := serve(newAccount(root, quickly))
		t := browse(s.url)
		Eventually(t.text).WithArguments("#login pre").Should(HavePrefix("guardian "))
		arguments := strings.TrimPrefix(Must(t.text("#login pre")), "guardian ")
		expanded := func() string { return sh("echo " + arguments) }
		first := expanded()
		s.run(strings.Fields(first)...)
		Eventually(expanded).ShouldNot(Equal(first))
		t.do(chromedp.SendKeys(chromedp.CSS("#token"), strings.TrimSpace(s.run(strings.Fields(expanded())...))+kb.Enter))
		Eventually(t.text).WithArguments("#about").Should(ContainSubstring("(supervisor)"))
	})

	It("has a page for the API", func() {
		t := browse(serve(newAccount(root, "")).url + "/docs")
		Eventually(t.text).WithArguments("#api").
			Should(And(ContainSubstring("/api/agent-remediate"), ContainSubstring("/api/tools/host_history")))
		Expect(t.eval(`document.querySelectorAll("details").forEach(d => d.open = true)`)).Error().NotTo(HaveOccurred())
		Eventually(t.text).WithArguments("#api").Should(ContainSubstring("findings[].subject.name"))
	})
})
