package web_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

var _ = Describe("The dashboard's agents and API pages in Chromium", Ordered, ContinueOnFailure, func() {
	var (
		browser context.Context
		d       *dashboard
		run     string
	)
	BeforeAll(func() { browser = startChromium() })
	BeforeEach(func() {
		d = openDashboard(browser, "permissions: {restart: ask}\nsupervision: {unlisted: allow, breaker: false}")
	})
	control := func(tool string) string { return `#runs [data-key^="` + tool + `"]` }
	stored := func() reply { return d.ask(gen.RoleSupervisor, "GET", "/runs/"+run, "") }
	// sees has the page poll until it shows something, without waiting for its clock.
	sees := func(selector string) AsyncAssertion {
		return d.sees(`(ahead += 1500, document.dispatchEvent(new Event("visibilitychange")), ` + element(selector) + `?.innerText)`)
	}
	lookUp := func(from, to int) {
		for i := from; i <= to; i++ {
			step := fmt.Sprintf(`{"tool": "lookup_order", "args": {"order": "no-%d-"}}`, i)
			Expect(d.ask(gen.RoleAgent, "POST", "/api/runs/"+run+"/steps", step)).To(says(200, `"allow"`))
		}
	}
	openRunOf := func(steps int) {
		run = golden.Given[gen.RunSummary](d.ask(gen.RoleAgent, "POST", "/api/runs", "").Body).RunID
		lookUp(1, steps)
		d.open("agents")
		d.press(control(run))
		killButton := control("kill_run")
		d.shows(killButton).ShouldNot(BeEmpty())
	}

	It("says how many steps there are, and pages and searches them", func() {
		openRunOf(25)
		d.shows(".steps").Should(And(ContainSubstring("1 to 20 of 25"), ContainSubstring("no-25-"), Not(ContainSubstring("no-5-"))))
		d.press(`.steps [data-key="older"]`)
		d.shows(".steps").Should(And(ContainSubstring("21 to 25 of 25"), ContainSubstring("no-1-")))
		d.write(".steps .search", "no-13-")
		d.shows(".steps").Should(And(ContainSubstring("1 to 1 of 1"), ContainSubstring("no-13-")))
		d.run("failing = /get_run/")
		sees("#runs .failure").Should(ContainSubstring("the store is locked"))
	})

	It("shows an approved fix as done, and a rejected one as rejected with the reason that was given", func() {
		d.askRestart(`"a.service"`)
		d.open("agents")
		d.shows(".step .badge").Should(Equal("PENDING"))
		d.click(d.read(control("approve_action")))
		d.shows(".step").Should(And(ContainSubstring("DONE"), ContainSubstring("Approved by the token supervisor")))

		id := d.askRestart(`"b.service"`)
		sees(".waiting-call").Should(ContainSubstring("b.service"))
		d.click(d.read(control("reject_action")))
		d.write("#editor-reason", "not during the sale"+kb.Enter)
		d.shows(".step .badge").Should(Equal("REJECTED\nDONE"))
		d.shows(".steps").ShouldNot(ContainSubstring("PENDING"))
		Expect(d.ask(gen.RoleAgent, "POST", "/api/tools/action_status", `{"id": "`+id+`"}`)).To(says(200, "not during the sale"))
	})

	It("kills a run only after a confirmation", func() {
		openRunOf(1)
		d.press(control("kill_run"))
		d.shows("#editor").Should(ContainSubstring("cannot be undone"))
		d.do(chromedp.KeyEvent(kb.Escape))
		d.shows("#editor").Should(BeEmpty())
		Expect(d.sent()).To(Equal("0"))
		d.press(control("kill_run"))
		d.click(d.read("#editor .primary"))
		d.shows("#runs summary .badge").Should(Equal("KILLED"))
	})

	It("keeps a refused note in the Memory dialog, and starts from the stored one", func() {
		openRunOf(1)
		d.press(control("edit_run_memory"))
		d.write("#editor-note", "be brief")
		for keys, refusal := range map[string]string{`"{broken"`: "must be JSON", `JSON.stringify({big: "x".repeat(70000)})`: "65536 bytes"} {
			d.run(element("#editor-keys") + ".value = " + keys)
			d.press("#editor .primary")
			d.shows("#editor-error").Should(ContainSubstring(refusal))
			Expect(d.run(element("#editor-note") + ".value")).To(Equal("be brief"))
			Expect(d.run(element("#editor-keys") + ".value === " + keys)).To(Equal("true"))
		}
		d.run(element("#editor-keys") + `.value = '{"tone": "kind"}'`)
		d.press("#editor .primary")
		d.shows("#editor").Should(BeEmpty())
		Expect(stored()).To(says(200, `"memory":{"note":"be brief","tone":"kind"}`))

		d.press(control("edit_run_memory"))
		d.shows("#editor").ShouldNot(BeEmpty())
		Expect(d.run(element("#editor-note") + ".value")).To(Equal("be brief"))
		Expect(d.run(element("#editor-keys") + ".value")).To(ContainSubstring("kind"))
	})

	It("resets the trust of the demonstrations' agent, and of no other", func() {
		openRunOf(1)
		d.ask(gen.RoleSupervisor, "POST", "/runs/"+run+"/kill", "")
		d.press(`[data-key="scripts"]`)
		d.press(`[data-key^="script "]`)
		d.shows("#runs").Should(ContainSubstring("demonstration"))
		d.press(`.run:has(.tag) [data-key^="kill_run"]`)
		d.click(d.read("#editor .primary"))
		d.shows("#agents .agent:has(.tag) .badge").Should(HavePrefix("40"))
		d.press(`[data-key="reset demonstrations"]`)
		d.shows("#runs, #agents").ShouldNot(ContainSubstring("demonstration"))
		d.shows("#agents .badge").Should(HavePrefix("40"))
	})

	It("loses no click and no selected text while a run is busy", func() {
		openRunOf(1)
		d.shows(".step").Should(ContainSubstring("no-1-"))
		d.run(`getSelection().selectAllChildren(` + element(".step code") + `)`)
		lookUp(2, 25)
		sees("#runs summary").Should(ContainSubstring("25 steps"))
		reads := `asked.filter((path) => path.includes("get_run")).length`
		d.run("window.readsBefore = " + reads)
		d.sees(`(ahead += 1500, document.dispatchEvent(new Event("visibilitychange")), ` + reads + ` > readsBefore + 6)`).Should(Equal("true"))
		Expect(d.run("getSelection()")).To(ContainSubstring("no-1-"))
		d.run("getSelection().empty()")

		at := d.centreOf(control("pause_run"))
		d.do(chromedp.MouseEvent("mousePressed", at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
		lookUp(26, 27)
		sees(".steps").Should(ContainSubstring("no-27-"))
		d.do(chromedp.MouseEvent("mouseReleased", at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
		d.shows("#toast").Should(Equal("Pause: done."))
		Expect(stored()).To(says(200, `"status":"paused"`))
	})

	It("says on the API page how to get a token, and has examples that work as they stand", func() {
		Program("curl")
		d.do(chromedp.Navigate(d.url + "/docs"))
		d.shows("#tokens").Should(ContainSubstring("export GUARDIAN_TOKEN=$(guardian token create"))
		for operation, answer := range map[string]string{"post /mcp": `"host_triage"`, "get /api/status": "private-name"} {
			row := `[data-key="` + operation + `"]`
			d.press(row + " summary")
			d.shows(row + " pre").Should(HavePrefix("curl"))
			example := exec.Command("sh", "-c", d.run(element(row+" pre")+".innerText"))
			example.Env = []string{"PATH=" + os.Getenv("PATH"), "GUARDIAN_TOKEN=" + d.tokens[gen.RoleViewer]}
			Expect(example.Output()).To(ContainSubstring(answer))
		}
	})
})
