package web_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/web"
	"guardian/tools/specgen/golden"
)

// ago is a time as the server writes it.
func ago(d time.Duration) stamp.Time { return stamp.At(time.Now().Add(-d)) }

// holdsAll matches a text that has each of some parts.
func holdsAll(parts ...string) OmegaMatcher {
	var matchers []OmegaMatcher
	for _, part := range parts {
		matchers = append(matchers, ContainSubstring(part))
	}
	return And(matchers...)
}

// storeIncident records a closed outage of a unit, of half a minute. The JSON changes it.
func (d *dashboard) storeIncident(id, unit string, age time.Duration, changes string) {
	GinkgoHelper()
	tracked := golden.Given[gen.Tracked](fmt.Sprintf(`{"id": %q, "state": "closed", "severity": "CRITICAL", "kind": "UNIT_FAILED",
		"subject": {"type": "unit", "name": %q}, "summary": "It failed.", "openedAt": %q, "endedAt": %q}`,
		id, unit, ago(age), ago(age-30*time.Second)))
	overlay(&tracked, changes)
	d.record(func(l store.Tx, host string) error { return l.SaveIncident(host, tracked) })
}

// storePolls records a poll each minute from one age to another, with the same samples.
func (d *dashboard) storePolls(from, to time.Duration, samples string) {
	GinkgoHelper()
	now := time.Now()
	d.record(func(l store.Tx, host string) (err error) {
		for age := from; age >= to && err == nil; age -= time.Minute {
			err = l.AddPoll(host, now.Add(-age-time.Minute), now.Add(-age), time.Minute, golden.Given[[]gen.Sample](samples))
		}
		return cmp.Or(err, l.Tidy(host, now, 24*time.Hour))
	})
}

func (d *dashboard) record(work func(l store.Tx, host string) error) {
	GinkgoHelper()
	source := d.Hosts[0].Recorded
	Expect(source.History.Write(context.Background(), func(l store.Tx) error { return work(l, source.Host) })).To(Succeed())
}

var _ = Describe("The dashboard's pages in Chromium", Ordered, ContinueOnFailure, func() {
	const (
		asking  = "permissions: {restart: ask}"
		failing = `{"status": "CRITICAL", "overall": "CRITICAL", "summary": "a.service has failed.", "findings": [{"severity": "critical",
			"kind": "UNIT_FAILED", "subject": {"type": "unit", "name": "a.service"}, "summary": "a.service has failed.", "facts": [%q]}]}`
	)
	var (
		browser context.Context
		d       *dashboard
	)
	BeforeAll(func() { browser = startChromium() })
	show := func(overview string) {
		d.overview = overview
		d.publish()
	}
	count := func(selector string) AsyncAssertion {
		return d.sees(fmt.Sprintf("document.querySelectorAll(%q).length", selector))
	}

	Describe("of one host", func() {
		BeforeEach(func() {
			d = openDashboard(browser, asking)
			d.storePolls(6*time.Hour, 6*time.Hour, "[]") // a store that has never seen a poll gives no incidents
		})

		It("have addresses that outlast a reload and Back, and each shows what waits for approval", func() {
			d.askRestart(`"a.service"`)
			for _, page := range []string{"map", "incidents", "agents", "", "actions"} {
				d.open(page)
				d.shows("#approvals").Should(ContainSubstring("restart a.service"), page)
			}
			d.do(chromedp.Reload())
			d.shows("#audit").Should(ContainSubstring("a.service"))
			d.shows("nav").ShouldNot(ContainSubstring("Fleet"))
			d.run("history.back()")
			d.shows("#verdict").Should(ContainSubstring("private-name is healthy"))
			d.run(`location.hash = "#/nowhere"`)
			d.shows("main").Should(ContainSubstring("There is no such page"))
		})

		It("lose no click, focus or selected text to a refresh", func() {
			show(fmt.Sprintf(failing, "first"))
			d.shows("#findings").Should(ContainSubstring("first"))
			d.run(`getSelection().selectAllChildren(` + element("#findings .name") + `)`)
			d.run(element("#findings .silence") + ".focus()")
			show(fmt.Sprintf(failing, "second"))
			d.shows("#findings").Should(ContainSubstring("second"))
			Expect(d.run("[getSelection(), document.activeElement.innerText]")).To(Equal("a.service,Silence…"))

			at := d.centreOf("#findings .silence")
			d.do(chromedp.MouseEvent("mousePressed", at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
			show(fmt.Sprintf(failing, "third"))
			d.shows("#findings").Should(ContainSubstring("third"))
			d.do(chromedp.MouseEvent("mouseReleased", at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
			d.shows("#editor").Should(ContainSubstring("Silence a.service"))
		})

		It("give the verdict with its host and cause, name a port as one, and check again on request", func() {
			show(`{"status": "CRITICAL", "overall": "CRITICAL", "summary": "Nothing listens on port 80.",
				"findings": [{"severity": "critical", "kind": "PORT_TAKEN", "subject": {"type": "port", "name": "80"}}]}`)
			d.shows("#verdict").Should(holdsAll("Something is down on private-name", "Nothing listens on port 80."))
			d.shows("#findings .name").Should(Equal("Port 80"))
			d.shows("#poll").Should(Equal("Check now"))
			d.press("#poll")
			d.shows("#toast").Should(Equal("Checked. Nothing listens on port 80."))
		})

		It("are not green while alerts cannot be sent, and send a test alert", func() {
			d.polls.alertTest = golden.Given[gen.AlertTest](`{"endpoints": [{"name": "chat", "error": "it answered 410"},
				{"name": "pager", "delivered": true, "milliseconds": 12}]}`)
			show(`{"overall": "WARNING", "cautions": [{"kind": "alerts", "name": "chat", "text": "Alerts cannot be sent to chat."}],
				"deliveries": [{"name": "chat", "error": "it answered 500"}, {"name": "pager"}]}`)
			d.shows("#verdict.warning").Should(And(ContainSubstring("Alerts cannot be sent to chat."), Not(ContainSubstring("healthy"))))
			d.sees("document.title").Should(HavePrefix("WARNING"))
			d.press("#test-alert")
			d.shows("#alerts").Should(holdsAll("not delivered: it answered 410", "delivered in 12 ms"))
		})

		It("silence a finding, and end the silence", func() {
			show(fmt.Sprintf(failing, "a fact"))
			d.press("#findings .silence")
			d.write("#editor-reason", "moving it"+kb.Enter)
			d.shows("#toast").Should(HavePrefix("Silenced until"))
			silences := func() string { return d.ask(gen.RoleViewer, "GET", "/api/silences", "").Body }
			Expect(golden.Given[any](silences())).To(
				golden.Have(`{"silences": [{"subject": "a.service", "kind": "UNIT_FAILED", "reason": "moving it"}]}`))

			show(strings.Replace(silences(), "silences", "muted", 1))
			d.shows("#alerts").Should(ContainSubstring("moving it"))
			d.press("#alerts .silenced button")
			d.shows("#toast").Should(Equal("The silence has ended."))
			Expect(silences()).To(MatchJSON(`{"silences": []}`))
		})

		It("show each site's state, response time, certificate and uptime", func() {
			d.storePolls(3*time.Minute, 0, `[{"metric": "siteUpPercent", "subject": "shop.example", "value": 0}]`)
			show(`{"sites": [{"name": "shop.example", "state": "down", "detail": "It answers 502.", "responseMs": 42,
				"cause": {"type": "unit", "name": "redis.service"}, "certificate": {"notAfter": "2030-01-01T00:00:00Z", "daysLeft": 9}}]}`)
			d.shows("#sites").Should(holdsAll("down", "42 ms", "9 days left", "It answers 502. Cause: redis.service", "0%"))
			d.sees(element(".uptime .critical") + "?.title").Should(ContainSubstring("up 0%"))
			d.sees(element(".uptime > :first-child") + "?.title").Should(ContainSubstring("not watched"))
		})

		It("tell what has happened since the last visit, and no more", func() {
			d.storeIncident("old", "before.service", 5*time.Hour, "{}")
			d.storeIncident("new", "since.service", time.Hour, "{}")
			d.publish()
			d.shows("#recent").Should(holdsAll("In the last 24 hours", "before.service", "since.service"))
			d.run(`localStorage.setItem("guardian.seen.", Date.now() - 3 * 3600e3)`)
			d.do(chromedp.Reload())
			d.shows("#recent").Should(And(holdsAll("Since your last visit", "since.service"), Not(ContainSubstring("before.service"))))
		})

		It("tell an incident's cause, episodes, downtime, changes and approver, with dates, and save its post-mortem", func() {
			d.storeIncident("i1", "redis.service", time.Hour, `{"openedAt": "2020-03-01T09:00:00.000Z", "returns": 1, "downtimeSeconds": 35,
				"ending": "stopped", "sites": ["shop.example"],
				"timeline": [{"time": "2020-03-01T09:00:00Z", "event": "opened", "text": "It failed."}],
				"episodes": [
					{"number": 1, "kind": "UNIT_FAILED", "severity": "CRITICAL", "from": "2020-03-01T09:00:00Z",
						"to": "2020-03-01T09:00:20Z", "seconds": 20, "ending": "recovered"},
					{"number": 2, "kind": "UNIT_FAILED", "severity": "CRITICAL", "from": "2020-03-01T09:10:00Z",
						"to": "2020-03-01T09:15:15Z", "seconds": 15, "unwatchedSeconds": 300, "ending": "stopped"}],
				"evidence": {"changesRead": true,
					"findings": [{"episode": 2, "kind": "UNIT_FAILED", "severity": "critical", "log": "Bad directive",
						"subject": {"type": "unit", "name": "redis.service"}, "effects": [{"kind": "UNIT_FAILED", "severity": "critical",
							"subject": {"type": "unit", "name": "shop.service"}, "causedBy": "redis.service"}]}],
					"changes": [{"time": "2020-03-01T08:59:00Z", "kind": "config", "subject": "/etc/redis.conf",
						"diff": "-port 1\n+prot 1"}],
					"actions": [{"id": "a1", "time": "2020-03-01T09:00:10Z", "what": "restart redis.service",
						"status": "DONE", "approver": "ada"}]}}`)
			d.open("incidents")
			d.shows("#incidents").Should(And(holdsAll("STOPPED", "down 35s", "2 episodes"), Not(ContainSubstring("RECOVERED"))))
			d.press("#incidents a.incident")
			d.shows("#downtime").Should(Equal("35s"))
			d.shows("#cause").Should(holdsAll("Bad directive", "shop.service because of redis.service"))
			d.shows("#episodes").Should(holdsAll("20s", "15s", "5m not watched"))
			d.shows("#changes .added").Should(ContainSubstring("+prot 1"))
			d.shows("#taken").Should(ContainSubstring("approved by ada"))
			d.shows("#timeline time").Should(holdsAll("Mar", "2020"))

			d.run(`HTMLAnchorElement.prototype.click = function () { window.savedAs = this.download; }`)
			d.run(`URL.createObjectURL = (file) => (file.text().then((text) => (window.saved = text)), "blob:saved")`)
			d.press("#postmortem")
			d.sees("[window.savedAs, window.saved]").Should(And(HavePrefix("incident-i1.md,#"), ContainSubstring("Bad directive")))
		})

		It("read an incident that an earlier version stored, and say when there is none", func() {
			d.storeIncident("i1", "redis.service", time.Hour, "{}")
			d.open("incidents/i1")
			d.shows("#incident").Should(holdsAll("redis.service", "Lasted", "30s", "CLOSED"))
			d.open("incidents/gone")
			d.shows(".failure").Should(ContainSubstring("no incident has the id"))
		})

		It("page and search the incidents, and say when they cannot be loaded", func() {
			for n := range 30 {
				d.storeIncident(fmt.Sprint("i", n), fmt.Sprintf("unit%02d.service", n), time.Duration(n+1)*time.Hour, "{}")
			}
			d.open("incidents")
			d.shows("#incidents .pager").Should(HavePrefix("1 to 25 of 30"))
			d.press(`[data-key="older"]`)
			d.shows("#incidents").Should(And(holdsAll("26 to 30 of 30", "unit29"), Not(ContainSubstring("unit24"))))
			d.write("#incidents .search", "unit07")
			d.shows("#incidents .name").Should(Equal("unit07.service"))

			d.run("failing = /incidents/")
			d.write("#incidents .search", kb.Backspace)
			d.shows("#incidents").Should(And(ContainSubstring("could not be loaded: the store is locked"), Not(ContainSubstring("unit07"))))
			d.run("failing = null")
			d.press(".failure button")
			count("#incidents a.incident").Should(Equal("10"))
		})

		It("page and search the audit trail", func() {
			for n := range 52 {
				unit := fmt.Sprintf("unit%02d.service", n)
				d.Gate.Do(context.Background(), "somebody", gen.Request{Tool: gen.SystemdStopName, Targets: []string{unit}})
			}
			d.open("actions")
			d.shows("#audit .pager").Should(HavePrefix("1 to 50, and there are more"))
			d.press(`[data-key="older"]`)
			d.shows("#audit").Should(holdsAll("51 to 52 of 52", "unit00.service"))
			d.write("#audit .search", "unit33")
			count("#audit .record").Should(Equal("1"))
			d.shows("#audit").Should(ContainSubstring("unit33.service"))
		})

		It("take a reason for a rejection, and name a fix's unit and its requester in the audit trail", func() {
			Expect(d.ask(gen.RoleAgent, "POST", "/api/agent-remediate", `{"action": "restart_redis"}`)).To(says(200, "PENDING"))
			d.publish()
			d.open("actions")
			d.shows("#audit").Should(And(holdsAll("restart redis.service", "Asked for by the token agent"),
				Not(ContainSubstring("fixes."))))
			d.click(d.read("button.reject"))
			d.run("failing = /reject/")
			d.write("#editor-reason", "not in office hours"+kb.Enter)
			d.shows("#editor-error").Should(Equal("the store is locked"))
			d.run("failing = null")
			d.write("#editor-reason", kb.Enter)
			d.shows("#toast").Should(Equal("Rejected. Nothing was changed."))
			d.publish()
			d.shows("#audit").Should(ContainSubstring("Rejected by the token supervisor: not in office hours"))
		})

		It("lead from the overview to an action, and show who approved it", func() {
			d.askRestart(`"a.service"`)
			d.click(d.read("button.approve"))
			d.shows("#toast").Should(HavePrefix("Done"))
			d.publish()
			d.press(`#recent a[href^="#/actions/"]`)
			d.shows("#audit details[open] .labelled").Should(holdsAll("Approved by", "the token supervisor", "permissions.restart"))
		})

		Describe("have charts that", func() {
			const (
				disk    = `[data-key="diskUsedPercent"] `
				samples = `[{"metric": "cpuPercent", "value": 11}, {"metric": "diskUsedPercent", "subject": "/", "value": 70},
					{"metric": "diskUsedPercent", "subject": "/data", "value": %d}]`
			)
			BeforeEach(func() {
				d.storePolls(20*time.Minute, 5*time.Minute, fmt.Sprintf(samples, 30))
				d.later(7 * time.Second)
				d.shows(disk + "output").Should(Equal("Latest: 70%"))
			})
			// aim gives the place in the disk's chart of a time in the last hour.
			aim := func(age time.Duration) point {
				d.run(element(disk+".marks") + `.scrollIntoView({block: "center"})`)
				const place = `(({right, width, y}) => JSON.stringify({X: right - width * %f, Y: y + 20}))(%s)`
				return golden.Given[point](d.run(fmt.Sprintf(place, age.Hours(), element(disk+".marks")+".getBoundingClientRect()")))
			}

			It("go on after a mount is picked", func() {
				d.write(disk+"select", kb.ArrowDown)
				d.shows(disk + "output").Should(Equal("Latest: 30%"))
				d.storePolls(0, 0, fmt.Sprintf(samples, 31))
				d.later(7 * time.Second)
				d.shows(disk + "output").Should(Equal("Latest: 31%"))
				Expect(d.run("document.activeElement.value")).To(Equal("/data"))
			})

			It("give a value on a tap and by key, and go on afterwards", func() {
				d.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateMobile, chromedp.EmulateTouch))
				d.sees("innerWidth").Should(Equal("390"))
				at := aim(10 * time.Minute)
				d.do(chromedp.TapXY(at.X, at.Y))
				d.shows(disk + "output").Should(HaveSuffix("70%, peak 70%"))
				d.storePolls(0, 0, `[{"metric": "diskUsedPercent", "subject": "/", "value": 75}]`)
				d.later(7 * time.Second)
				d.sees(element(disk+".marks") + ".ariaLabel").Should(ContainSubstring("75"))
				d.write(disk+".marks", kb.End)
				d.shows(disk + "output").Should(HaveSuffix("75%, peak 75%"))
			})

			It("name the incident of a red bar, and label the time in which nothing watched", func() {
				d.storeIncident("i1", "redis.service", 10*time.Minute, "{}")
				d.later(7 * time.Second)
				d.shows("#history .legend").Should(HavePrefix("redis.service: unit failed"))
				at := aim(10*time.Minute - 8*time.Second)
				d.do(chromedp.MouseEvent("mouseMoved", at.X, at.Y))
				d.shows(disk + "output").Should(HaveSuffix("redis.service: unit failed"))
				d.shows(disk + ".gap").Should(ContainSubstring("Not watched"))
				d.run(element(disk+".outage") + ".click()")
				d.shows("#incident").Should(ContainSubstring("redis.service"))
			})

			It("share one time axis, with several labels and the year", func() {
				d.storePolls(0, 0, `[{"metric": "memoryUsedPercent", "value": 50}]`) // its history is younger than the others'
				d.run(`(() => { // each canvas keeps the dates that are written on it
					const write = CanvasRenderingContext2D.prototype.fillText;
					CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
						if (/ \d{4}$/.test(text)) (this.canvas.dates ??= new Set()).add(text);
						write.call(this, text, x, y);
					};
				})()`)
				d.press(`[data-key="range 1y"]`)
				const axes = `[...document.querySelectorAll("canvas")].map((canvas) => [...canvas.dates ?? []])`
				d.sees(axes + `.filter((dates) => dates.length > 2).length`).Should(Equal("3"))
				Expect(d.run(`new Set(` + axes + `.map(String)).size`)).To(Equal("1"))
			})

			It("drop an old error once the server answers again", func() {
				d.run("failing = /history/")
				d.later(7 * time.Second)
				d.shows(disk + ".failure").Should(ContainSubstring("the store is locked"))
				d.run("failing = null")
				d.later(7 * time.Second)
				count("#charts .failure").Should(Equal("0"))
			})
		})
	})

	Describe("of a fleet", func() {
		BeforeEach(func() {
			far := gen.Overview{Host: "far", Status: gen.StatusUnknown, Summary: "There is no route to it.", Unreachable: true}
			d = openDashboard(browser, asking, web.WatchedHost{Name: "far", Watcher: &still{overview: far}})
		})

		It("are not green while a host cannot be reached", func() {
			d.press(`nav a[href="#/fleet"]`)
			d.shows(`.host[href^="?host=far"]`).Should(holdsAll("UNREACHABLE", "no route"))
			d.shows("#verdict:not(.healthy)").Should(ContainSubstring("cannot be reached: far"))
		})

		It("lead from a removed host to those that are watched", func() {
			d.do(chromedp.Navigate(d.url + "/?host=removed"))
			d.shows("#verdict").Should(ContainSubstring("removed is not watched"))
			d.press(`.host[href^="?host=local"]`)
			d.shows("#verdict").Should(ContainSubstring("private-name is healthy"))
		})
	})

	Describe("and a token", func() {
		BeforeEach(func() { d = openDashboard(browser, asking) })
		revoke := func(name string) { d.change(func(l store.Tx) error { return l.RevokeToken(name, ago(0)) }) }

		It("keep a good stored token when a revoked link is opened", func() {
			revoke("viewer")
			d.run(fmt.Sprintf("location.hash = %q", "#token="+d.tokens[gen.RoleViewer]))
			d.shows("#toast").Should(ContainSubstring("The link's token was refused"))
			d.shows("#about").Should(ContainSubstring("Signed in as supervisor"))
			Expect(d.run(`localStorage.getItem("guardian.token")`)).To(Equal(d.tokens[gen.RoleSupervisor]))
		})

		It("ask no more for what has been refused", func() {
			const asked = `asked.filter((path) => /audit\?order/.test(path)).length`
			d.run("[failing, failure] = [/audit/, 403]")
			d.open("actions")
			d.shows("#audit .failure").ShouldNot(BeEmpty())
			d.overview = `{"host": "a minute on", "auditSeq": 7}`
			d.later(time.Minute)
			d.shows("#host").Should(Equal("a minute on"))
			Expect(d.run(asked)).To(Equal("1"))
		})

		It("sign out every tab", func() {
			second, closeTab := chromedp.NewContext(browser)
			defer closeTab()
			other := &dashboard{site: d.site, tab: second}
			other.do(chromedp.Navigate(d.url))
			other.press("#logout")
			d.shows("#login").Should(ContainSubstring("Sign in"))
			d.shows("main").Should(BeEmpty())
		})
	})
})
