package web_test

import (
	"context"
	"fmt"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/store"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

var _ = Describe("The dashboard in Chromium", Ordered, ContinueOnFailure, func() {
	const (
		asking       = "permissions: {restart: ask, rate_limit: {same: 1}}"
		approveInRun = `#runs [data-key^="approve_action"]`
	)
	var (
		browser context.Context
		d       *dashboard
	)
	BeforeAll(func() { browser = startChromium() })
	BeforeEach(func() { d = openDashboard(browser, asking) })
	approve := func(id string) string { return `[data-key="approve ` + id + `"]` }
	openRun := func() string {
		return golden.Given[gen.RunSummary](d.ask(gen.RoleAgent, "POST", "/api/runs", "").Body).RunID
	}
	pay := func(run, to string) reply {
		return d.ask(gen.RoleAgent, "POST", "/api/runs/"+run+"/steps", `{"tool": "pay", "args": {"to": "`+to+`"}}`)
	}
	revoke := func(name string) {
		d.change(func(l store.Tx) error { return l.RevokeToken(name, TimeAt("2026-03-01T10:00:00Z")) })
	}

	Describe("approves nothing that", func() {
		It("has slid under a double click, or under a longer run of clicks", func() {
			first, second := d.askRestart(`"a.service"`), d.askRestart(`"b.service"`)
			at := d.read(approve(first))
			d.click(at)
			d.shows("#toast").Should(Equal("Done: a.service restarted."))
			d.publish()
			d.isUnder(at, approve(second)).Should(Equal("true"))
			for range 5 {
				d.pass(400)
				d.click(at)
			}
			Expect(d.sent()).To(Equal("1"))
			d.click(d.read(approve(second)), chromedp.ClickCount(2))
			Expect(d.sent()).To(Equal("1"), "however slow the system's double click is")

			d.click(d.read(approve(second)))
			d.shows("#toast").Should(Equal("Done: b.service restarted."))
		})

		It("has only just appeared, and says why", func() {
			d.click(d.centreOf(approve(d.askRestart(`"a.service"`))))
			Expect(d.sent()).To(Equal("0"))
			d.shows("#toast").Should(ContainSubstring("nothing was done"))
		})

		It("has moved up because somebody else answered, even if the pointer comes up much later", func() {
			first, second := d.askRestart(`"a.service"`), d.askRestart(`"b.service"`)
			d.read(approve(second))
			at := d.centreOf(approve(first))
			d.ask(gen.RoleSupervisor, "POST", "/api/actions/"+first+"/reject", "")
			d.publish()
			d.isUnder(at, approve(second)).Should(Equal("true"))
			d.do(chromedp.MouseEvent("mousePressed", at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
			d.sees(`(time += 1000, ` + element(approve(second)) + `.ariaDisabled)`).Should(Equal("false"))
			d.do(chromedp.MouseEvent("mouseReleased", at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
			d.shows("#toast").Should(ContainSubstring("nothing was done"))
			Expect(d.sent()).To(Equal("0"))
		})

		DescribeTable("has been moved or uncovered", func(before, change string) {
			button := approve(d.askRestart(`"a.service"`))
			d.read(button)
			d.run(`document.body.style.minHeight = "200vh"`)
			d.run(before)
			d.run(`document.dispatchEvent(new Event("visibilitychange"))`)
			d.pass(5000)
			d.run(change)
			d.click(d.centreOf(button))
			d.shows("#toast").Should(ContainSubstring("nothing was done"))
			Expect(d.sent()).To(Equal("0"))
		},
			Entry("by something above it", "0", element("#stale")+".hidden = false"),
			Entry("by a scroll", "0", "scrollBy(0, 30)"),
			Entry("by a dialog that closes", element("#editor")+".showModal()", element("#editor")+".close()"),
			Entry("by a change of tab", "0", `document.dispatchEvent(new Event("visibilitychange"))`),
		)

		It("has taken the place of a run's last request, by pointer or by key", func() {
			d.open("agents")
			run := openRun()
			for _, to := range []string{"ada", "bob", "eve"} {
				pay(run, to)
			}
			at := d.read(approveInRun)
			d.click(at)
			d.shows("#runs").Should(ContainSubstring(`"to": "bob"`))
			d.isUnder(at, approveInRun).Should(Equal("true"))
			d.pass(400)
			d.click(at)
			Expect(d.sent()).To(Equal("1"))

			d.read(approveInRun)
			d.run(element(approveInRun) + ".focus()")
			d.do(chromedp.KeyEvent(kb.Enter))
			d.shows("#runs").Should(ContainSubstring(`"to": "eve"`))
			d.read(approveInRun)
			d.do(chromedp.KeyEvent(kb.Enter + " "))
			Expect(d.sent()).To(Equal("2"), "the focus does not pass to the next request")
		})

		It("has turned from a fix that asks into one that acts", func() {
			offer := func(needsApproval bool) {
				d.findings = golden.Given[[]gen.Root](fmt.Sprintf(`[{"severity": "critical", "kind": "UNIT_FAILED",
					"subject": {"name": "a.service"},
					"fix": {"tool": "systemd_restart", "arguments": {"units": ["a.service"]}, "needsApproval": %t}}]`, needsApproval))
				d.publish()
			}
			offer(true)
			at := d.read("#findings .fix")
			offer(false)
			d.shows("#findings .fix").Should(HavePrefix("Fix:"))
			d.isUnder(at, "#findings .fix").Should(Equal("true"))
			d.click(at)
			Expect(d.sent()).To(Equal("0"))
			d.click(d.read("#findings .fix"))
			Expect(d.sent()).To(Equal("1"))
		})
	})

	It("keeps a button working while its list changes around it", func() {
		first := d.askRestart(`"a.service"`)
		at := d.read(approve(first))
		d.askRestart(`"b.service"`)
		d.shows("#approvals").Should(ContainSubstring("b.service"))
		d.click(at)
		d.shows("#toast").Should(Equal("Done: a.service restarted."))
	})

	DescribeTable("tells how an approved action really went", func(button string) {
		d.open("agents")
		d.host.Failing = map[string]bool{"b.service": true}
		d.askRestart(`["a.service", "b.service"]`)
		d.shows("#runs").Should(ContainSubstring("restart b.service"))
		d.click(d.read(button))
		d.shows("#toast.failed").Should(Equal("FAILED: b.service. It did not stay up."))

		d.host.Lock()
		d.host.Failing = nil
		d.host.Unlock()
		d.askRestart(`"c.service"`)
		// The same restart is made meanwhile, so the rate limit refuses this one.
		other := d.Gate.Do(context.Background(), "somebody", gen.Request{Tool: gen.SystemdRestartName, Targets: []string{"c.service"}})
		Must(d.Gate.Approve(context.Background(), other.ID, "somebody"))
		d.shows("#runs").Should(ContainSubstring("restart c.service"))
		d.click(d.read(button))
		d.shows("#toast.failed").Should(HavePrefix("REFUSED: c.service. c.service has been restarted 1 times"))
	}, Entry("in Agent runs", approveInRun), Entry("on its card", "button.approve"))

	It("refuses to approve for an agent that has gone, which earns nothing", func() {
		pay(openRun(), "ada")
		d.publish()
		revoke("agent")
		d.click(d.read("button.approve"))
		d.shows("#toast.failed").Should(ContainSubstring("the agent that asked has gone"))
		d.publish()
		d.shows("#approvals").Should(BeEmpty())
		d.open("actions")
		d.shows("#audit").Should(And(ContainSubstring("token has been revoked"), Not(ContainSubstring("APPROVED"))))
		Expect(d.ask(gen.RoleSupervisor, "GET", "/agents/agent", "")).To(says(200, `"score":50`))
	})

	It("shows an override as the supervisor's, in the run and in the audit trail", func() {
		run := openRun()
		pay(run, "ada")
		d.open("agents")
		override := `#runs [data-key^="override_tool_call"]`
		d.shows(override).ShouldNot(BeEmpty())
		d.run(element(override) + ".click()")
		d.run(element("#editor-text") + `.value = '{"tool": "lookup", "args": {"password": "hunter2hunter2"}}'`)
		d.click(d.centreOf("#editor .primary"))
		d.shows("#toast").Should(Equal("Override: done."))
		Expect(pay(run, "ada")).To(says(200, `"overridden":true`))
		d.publish()
		d.shows("#runs .override").Should(ContainSubstring("Chosen by the token supervisor, in place of the agent's pay."))
		d.open("actions")
		d.shows("#audit").Should(And(ContainSubstring("run "+run), ContainSubstring("CONTROL"),
			ContainSubstring(`the token supervisor replaced its next call with lookup: {"password":"[REDACTED]"}.`)))
	})

	DescribeTable("keeps nothing of a supervisor's for the viewer who signs in next", func(signOut func()) {
		run := openRun()
		pay(run, "the-supervisors-secret")
		d.open("agents")
		d.shows("#runs").Should(ContainSubstring("the-supervisors-secret"))
		d.run(element(`#runs [data-key^="override_tool_call"]`) + ".click()") // its dialog holds the call
		d.run(`(() => { // the server's answers about runs now wait on their way
			const send = fetch;
			window.late = [];
			window.fetch = async (path, options) => {
				const answer = await send(path, options);
				if (path.includes("get_run") && answer.ok) await new Promise((arrive) => late.push(arrive));
				return answer;
			};
		})()`)
		d.sees("late.length > 0").Should(Equal("true"))

		signOut()
		d.shows("#login").Should(ContainSubstring("Sign in"))
		const everything = `document.documentElement.outerHTML + document.querySelector("#editor-text")?.value`
		nothing := Not(Or(ContainSubstring("the-supervisors-secret"), ContainSubstring(run), ContainSubstring("Signed in as supervisor")))
		Expect(d.run(everything)).To(And(nothing, Not(ContainSubstring("private-name"))))
		d.do(chromedp.SendKeys(chromedp.CSS("#token"), d.tokens[gen.RoleViewer]+kb.Enter))
		d.shows("#about").Should(ContainSubstring("Signed in as viewer"))
		Expect(d.run("window.late")).To(Equal("undefined"), "no answer of the last sign-in can still arrive")
		Expect(d.run(everything)).To(nothing)
		d.shows("nav").Should(And(ContainSubstring("Overview"), Not(ContainSubstring("Agents"))))
	},
		Entry("when the token is revoked", func() {
			revoke("supervisor")
			d.shows("#refusal").Should(ContainSubstring("revoked"))
		}),
		Entry("when the supervisor signs out", func() { d.run(element("#logout") + ".click()") }),
	)
})
