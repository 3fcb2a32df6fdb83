package impact_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/internal/topology"
	"guardian/internal/triage"
	"guardian/internal/triage/impact"
	"guardian/tools/specgen/golden"
)

func TestImpact(t *testing.T) { Run(t, "Impact") }

// A host has nginx before two apps. Each app is up, stopped, failed, or silent: it runs and does not listen. Its site gives a status.
type host struct {
	shop, blog             string
	shopStatus, blogStatus int
}

var well = host{"up", "up", 200, 200}

func (h host) scene() topology.Scene {
	s := topology.Scene{Clock: gen.Clock{Now: TimeAt("2026-03-01T09:00:00.000Z")}, Thresholds: gen.DefaultThresholds()}
	listen := func(port int, unit string) {
		s.Ports.Listeners = append(s.Ports.Listeners,
			golden.Given[gen.Listener](fmt.Sprintf(`{"protocol": "tcp", "port": %d, "owner": {"pid": %[1]d, "unit": %q}}`, port, unit)))
	}
	nginx := golden.Given[gen.Service](`{"name": "nginx.service", "loadState": "loaded", "activeState": "active",
		"engine": "nginx", "proxy": {}}`)
	listen(80, nginx.Name)
	for i, app := range []struct {
		name, state string
		status      int
	}{{"shop", h.shop, h.shopStatus}, {"blog", h.blog, h.blogStatus}} {
		port, active := 8000+i, map[string]string{"up": "active", "silent": "active", "stopped": "inactive", "failed": "failed"}[app.state]
		nginx.Proxy.Sites = append(nginx.Proxy.Sites, golden.Given[gen.Site](fmt.Sprintf(`{"names": ["%s.example"],
			"listens": [{"port": 80, "wire": "http"}], "routes": [{"path": "/", "backends": [{"host": "127.0.0.1", "port": %d, "wire": "http"}]}]}`,
			app.name, port)))
		s.Services.Units = append(s.Services.Units, golden.Given[gen.Service](fmt.Sprintf(
			`{"name": "%s.service", "loadState": "loaded", "activeState": %q, "own": true, "wanted": true}`, app.name, active)))
		if app.state == "up" {
			listen(port, app.name+".service")
		}
		if app.status != 0 {
			s.Stack.Probes = append(s.Stack.Probes, golden.Given[gen.Probe](fmt.Sprintf(`{"url": "http://%s.example/", "wire": "http",
				"address": "127.0.0.1:80", "startedAt": "2026-03-01T08:59:59.000Z", "endedAt": "2026-03-01T08:59:59.100Z",
				"outcome": "answered", "status": %d}`, app.name, app.status)))
		}
	}
	s.Services.Units = append(s.Services.Units, nginx)
	return s
}

func viewOf(s topology.Scene) impact.View {
	return impact.View{Map: topology.Build(s), Findings: triage.JudgeScene(s).Findings}
}

func (h host) view() impact.View { return viewOf(h.scene()) }

func unit(name string) []gen.Subject { return []gen.Subject{topology.UnitSubject(name + ".service")} }

func restartOf(name string) impact.Change {
	return impact.Change{Mends: unit(name), Pauses: unit(name)}
}

var _ = Describe("A change", func() {
	shopFailed := host{"failed", "up", 502, 200}

	DescribeTable("interrupts",
		func(c impact.Change, h host, want ...string) { Expect(c.Interrupts(h.view())).To(ConsistOf(want)) },
		Entry("every site of a proxy that it restarts", restartOf("nginx"), well, "shop.example", "blog.example"),
		Entry("the one site of an app that it stops", impact.Change{Stops: unit("blog")}, well, "blog.example"),
		Entry("no site with a reload", impact.Change{Mends: unit("nginx")}, well),
		Entry("no site that is down already", restartOf("nginx"), shopFailed, "blog.example"),
	)

	It("may interrupt a site whose app cannot be seen", func() {
		s := well.scene()
		s.Ports.Listeners[1].Owner = nil
		Expect(restartOf("shop").MayInterrupt(viewOf(s))).To(ConsistOf("shop.example"))
		Expect(restartOf("shop").MayInterrupt(well.view())).To(BeEmpty())
	})

	It("is for the finding about what it acts on, or else says that the cause is elsewhere", func() {
		for name, wantElsewhere := range map[string]bool{"shop": false, "nginx": true} {
			why, elsewhere := restartOf(name).Why(shopFailed.view())
			Expect(why).To(ConsistOf(HaveField("Subject.Name", "shop.service")))
			Expect(elsewhere).To(Equal(wantElsewhere), name)
		}
		Expect(restartOf("blog").Why(shopFailed.view())).To(BeEmpty())
	})

	DescribeTable("is judged by the look after it",
		func(c impact.Change, before, after host, finding gen.VerificationFinding, fault string, starting bool) {
			r := c.Compare(before.view(), after.view())
			Expect([]any{r.Finding, r.Fault, r.Starting, r.Blind}).To(Equal([]any{finding, fault, starting, false}))
		},
		Entry("when all was and is well", restartOf("shop"), well, well, gen.VerificationFindingNone, "", false),
		Entry("when it has mended the site", restartOf("shop"), shopFailed, well, gen.VerificationFindingGone, "", false),
		Entry("when the app has failed again", restartOf("shop"), shopFailed, shopFailed,
			gen.VerificationFindingRemains, "shop.example still fails", false),
		Entry("when the app runs and does not listen yet", restartOf("shop"), well, host{"silent", "up", 502, 200},
			gen.VerificationFindingNew, "shop.example no longer works", true),
		Entry("when the app now gives an error of its own", restartOf("shop"), shopFailed, host{"up", "up", 500, 200},
			gen.VerificationFindingReplaced, "shop.example still fails", false),
		Entry("when the app gives the same error as before", restartOf("shop"), host{"up", "up", 500, 200}, host{"up", "up", 500, 200},
			gen.VerificationFindingRemains, "shop.example still fails", false),
		Entry("when a proxy is restarted for the fault of an app", restartOf("nginx"), shopFailed, shopFailed,
			gen.VerificationFindingRemains, "", false),
		Entry("when a site behind a reloaded proxy is lost", impact.Change{Mends: unit("nginx")}, well, host{"up", "up", 200, 502},
			gen.VerificationFindingNew, "blog.example no longer works", false),
		Entry("when another app's site is down", restartOf("blog"), shopFailed, shopFailed, gen.VerificationFindingNone, "", false),
		Entry("on every site, when nothing says what it reaches", impact.Change{}, well, shopFailed,
			gen.VerificationFindingNew, "shop.example no longer works", false),
		Entry("when it is a stop", impact.Change{Stops: unit("shop")}, well, host{"stopped", "up", 502, 200},
			gen.VerificationFindingNew, "", false),
	)

	It("is not confirmed by a look that lacks the probes or a source", func() {
		r := restartOf("shop").Compare(shopFailed.view(), host{"up", "up", 0, 0}.view())
		Expect(r).To(And(HaveField("Blind", true), HaveField("Finding", gen.VerificationFindingUnknown), HaveField("Unprobed", HaveLen(1))))
		unread := topology.Scene{Services: gen.Services{Gap: new(gen.GapTimedOut)}}
		Expect(restartOf("shop").Compare(shopFailed.view(), viewOf(unread))).To(And(HaveField("Blind", true), HaveField("Fault", "")))
	})

	It("says which sites were not probed when probes are off", func() {
		off := host{"up", "up", 0, 0}.view()
		Expect(restartOf("shop").Compare(off, off)).To(And(HaveField("Blind", false), HaveField("Unprobed", ConsistOf("shop.example"))))
	})

	It("counts a check of what it acts on", func() {
		checked := func(status int) impact.View {
			s := well.scene()
			s.Checks = golden.Given[gen.Checks](fmt.Sprintf(
				`{"results": [{"name": "cart", "kind": "http", "endpoint": "127.0.0.1:8000", "httpStatus": %d}]}`, status))
			return viewOf(s)
		}
		Expect(restartOf("shop").Compare(checked(200), checked(503)).Fault).To(Equal("the check cart no longer works"))
		Expect(restartOf("blog").Compare(checked(200), checked(503)).Fault).To(BeEmpty())
	})

	It("has made things worse if a site has gone, but not if it was renamed", func() {
		worse := func(alter func(*gen.Proxy)) string {
			s := well.scene()
			alter(s.Services.Units[2].Proxy)
			fault, _ := impact.Change{}.Worse(well.view(), viewOf(s))
			return fault
		}
		Expect(worse(func(p *gen.Proxy) { p.Sites = p.Sites[:1] })).To(Equal("blog.example no longer works"))
		Expect(worse(func(p *gen.Proxy) { p.Sites[1].Names = []string{"news.example"} })).To(BeEmpty())
	})

	It("has made things worse if a site has left port 80, though it answers at another", func() {
		s := well.scene()
		s.Services.Units[2].Proxy.Sites[1].Listens[0].Port = 8080
		moved := s.Ports.Listeners[0]
		moved.Port = 8080
		s.Ports.Listeners = append(s.Ports.Listeners, moved)
		s.Stack.Probes[1].URL, s.Stack.Probes[1].Address = "http://blog.example:8080/", "127.0.0.1:8080"
		fault, _ := impact.Change{}.Worse(well.view(), viewOf(s))
		Expect(fault).To(Equal("blog.example no longer works"))
	})

	It("is judged by its stored notice when its job ends late", func() {
		c := restartOf("shop")
		why, _ := c.Why(shopFailed.view())
		recalled := c.ViewFromNotice(impact.Concerns(why))
		Expect(c.Compare(recalled, well.view())).To(And(HaveField("Finding", gen.VerificationFindingGone), HaveField("Fault", "")))
		Expect(c.Compare(recalled, host{"up", "up", 500, 200}.view()).Fault).NotTo(BeEmpty())
	})
})
