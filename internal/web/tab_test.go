package web_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/stamp"
	. "guardian/internal/testkit"
	"guardian/internal/toolset"
	"guardian/internal/web"
	"guardian/tools/specgen/golden"
)

// A scripted watcher shows what a spec last published.
type scripted struct {
	still
	latest    atomic.Pointer[gen.Overview]
	graph     atomic.Pointer[gen.MapGraph]
	alertTest gen.AlertTest
}

func (w *scripted) Poll(context.Context) (*gen.Overview, error)     { return w.Overview(), nil }
func (w *scripted) TestAlert(context.Context, string) gen.AlertTest { return w.alertTest }

func (w *scripted) Overview() *gen.Overview { return w.latest.Load() }

// A dashboard is a site, and a tab of a real Chromium that shows it.
type dashboard struct {
	*site
	tab      context.Context
	polls    scripted
	findings []gen.Root
	overview string // JSON for the next poll's other fields
}

// startChromium returns a browser that lasts as long as its container.
func startChromium() context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(Program("chromium")), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true),
		chromedp.WSURLReadTimeout(time.Minute))
	allocated, free := chromedp.NewExecAllocator(context.Background(), options...)
	browser, quit := chromedp.NewContext(allocated)
	DeferCleanup(func() {
		quit()
		free()
	})
	Expect(chromedp.Do(browser, chromedp.Navigate("about:blank"))).To(Succeed())
	return browser
}

// instruments stop the page's clock, so that a spec says how much time passes, and list the changes that the page asks for.
// They also list every path that it asks for, answer those that match window.failing with an error, and move its date window.ahead.
const instruments = `(() => {
	window.time = performance.now();
	performance.now = () => time;
	Object.defineProperty(Event.prototype, "timeStamp", { get: () => time });
	const send = fetch;
	const date = Date.now;
	Object.assign(window, { sent: [], asked: [], failing: null, failure: 503, ahead: 0 });
	Date.now = () => date() + ahead;
	window.fetch = async (path, options) => {
		asked.push(path);
		if (/approve|reject|kill|resume|restart/.test(path)) sent.push(path);
		if (failing?.test(path)) return Response.json({ error: "the store is locked" }, { status: failure });
		return send(path, options);
	};
})()`

// openDashboard signs in as a supervisor. Each site has a port of its own, so no two share the browser's storage.
func openDashboard(browser context.Context, text string, others ...web.WatchedHost) *dashboard {
	GinkgoHelper()
	d := &dashboard{tab: browser}
	d.site = newSite(text, func(s *site, _ toolset.Sources, _ config.Settings) {
		s.Hosts[0].Watcher = &d.polls
		for _, other := range others {
			other.Hub, other.Recorded = &web.Hub{}, s.Hosts[0].Recorded
			s.Hosts = append(s.Hosts, other)
		}
	})
	DeferCleanup(func() { d.do(chromedp.Navigate("about:blank")) })
	d.publish()
	d.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(d.url+"/#token="+d.tokens[gen.RoleSupervisor]))
	d.shows("#live").Should(Equal("Live"))
	d.run(instruments)
	return d
}

// open goes to a page, such as "agents" or "incidents/ID", and waits until it is shown.
func (d *dashboard) open(page string) {
	GinkgoHelper()
	name, _, _ := strings.Cut(page, "/")
	d.run(fmt.Sprintf("location.hash = %q", "#/"+page))
	d.sees(element("nav [aria-current]") + "?.hash").Should(Equal("#/" + name))
}

// later moves the page's date on, and draws it again.
func (d *dashboard) later(by time.Duration) {
	d.run(fmt.Sprint("ahead += ", by.Milliseconds()))
	d.publish()
}

// press clicks an element that need not have stood still.
func (d *dashboard) press(selector string) {
	GinkgoHelper()
	d.shows(selector).ShouldNot(BeEmpty())
	d.run(element(selector) + ".click()")
}

// write types into a field, once it is there.
func (d *dashboard) write(selector, keys string) {
	GinkgoHelper()
	d.sees(element(selector) + "?.checkVisibility()").Should(Equal("true"))
	d.do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// publish stands for a poll.
func (d *dashboard) publish() {
	ctx := context.Background()
	o := &gen.Overview{
		Host: "private-name", Status: gen.StatusHealthy, Overall: gen.StatusHealthy, IntervalSeconds: 3600,
		PolledAt: stamp.At(time.Now()), TriagedAt: stamp.At(time.Now()),
		Findings: d.findings, Pending: Must(d.Gate.Pending(ctx)), AuditSeq: Must(d.Gate.Verify(ctx, "")).Records,
	}
	overlay(o, d.overview)
	d.polls.latest.Store(o)
	d.Hosts[0].Hub.Status(o)
}

// askRestart has the agent's token ask for one, and gives the request's id.
func (d *dashboard) askRestart(units string) string {
	GinkgoHelper()
	answer := d.ask(gen.RoleAgent, "POST", "/api/tools/systemd_restart", `{"units": `+units+`}`)
	Expect(answer).To(says(200, "PENDING"))
	d.publish()
	return *golden.Given[gen.SystemdRestartResult](answer.Body).Results[0].ID
}

func (d *dashboard) do(steps ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	Expect(chromedp.Do(d.tab, steps...)).To(Succeed())
}

func (d *dashboard) eval(script string) (string, error) {
	return chromedp.Run(d.tab, chromedp.Evaluate[string]("String("+script+")"))
}

func (d *dashboard) run(script string) string {
	GinkgoHelper()
	return Must(d.eval(script))
}

// sees waits for the value of a script.
func (d *dashboard) sees(script string) AsyncAssertion {
	return Eventually(d.eval).WithArguments(script).ProbeEvery(30 * time.Millisecond)
}

// shows waits for the text that a person can see of some elements.
func (d *dashboard) shows(selector string) AsyncAssertion {
	const visibleText = `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText).join("\n")`
	return d.sees(fmt.Sprintf(visibleText, selector))
}

func element(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

func (d *dashboard) pass(milliseconds int) { d.run(fmt.Sprint("time += ", milliseconds)) }

type point struct{ X, Y float64 }

func (d *dashboard) centreOf(selector string) point {
	GinkgoHelper()
	d.shows(selector).ShouldNot(BeEmpty())
	return golden.Given[point](d.run(`(({x, y, width, height}) => JSON.stringify({X: x + width / 2, Y: y + height / 2}))(` +
		element(selector) + `.getBoundingClientRect())`))
}

// read brings a button into view, and lets time pass until it works. It gives where the button is.
func (d *dashboard) read(selector string) point {
	GinkgoHelper()
	d.shows(selector).ShouldNot(BeEmpty())
	d.run(element(selector) + `.scrollIntoView({block: "nearest"})`)
	d.run(`document.dispatchEvent(new Event("visibilitychange"))`) // so that the page has seen the scroll before time passes
	d.sees(`(time += 1000, ` + element(selector) + `.ariaDisabled)`).Should(Equal("false"))
	return d.centreOf(selector)
}

func (d *dashboard) click(at point, options ...chromedp.MouseOption) {
	GinkgoHelper()
	d.do(chromedp.MouseClickXY(at.X, at.Y, options...))
}

// isUnder reports whether a click there would land on an element.
func (d *dashboard) isUnder(at point, selector string) AsyncAssertion {
	return d.sees(fmt.Sprintf(`document.elementFromPoint(%f, %f).matches(%q)`, at.X, at.Y, selector))
}

// sent counts the changes that the page has asked for. A click's request is made before the click returns.
func (d *dashboard) sent() string { return d.run("sent.length") }

// overlay sets the fields of a value that some JSON has.
func overlay(value any, text string) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(cmp.Or(text, "{}")), value)).To(Succeed())
}
