package web_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/stamp"
	"guardian/tools/specgen/golden"
)

func (w *scripted) Map() *gen.MapGraph {
	if graph := w.graph.Load(); graph != nil {
		return graph
	}
	return &gen.MapGraph{}
}

// A sketch is a map that a spec draws by hand.
type sketch struct{ gen.MapGraph }

func (s *sketch) add(of gen.SubjectType, name string, role gen.MapNodeRole) (id string) {
	id = string(of) + ":" + name
	s.Nodes = append(s.Nodes, gen.MapNode{
		ID: id, Subject: gen.Subject{Type: of, Name: name}, Label: name, Role: role, Health: gen.StatusHealthy, State: new("running"),
	})
	return id
}

func (s *sketch) connect(from, to string) {
	s.Edges = append(s.Edges, gen.MapEdge{From: from, To: to, Kind: gen.MapEdgeKindConnects})
}

func (s *sketch) change(id, fields string) {
	overlay(&s.Nodes[slices.IndexFunc(s.Nodes, func(n gen.MapNode) bool { return n.ID == id })], fields)
}

// sketchOf has one proxy, and for each name a site, an app, a worker and the database of both.
func sketchOf(names ...string) *sketch {
	s := &sketch{}
	proxy := s.add(gen.SubjectTypeUnit, "nginx.service", gen.MapNodeRoleProxy)
	for _, name := range names {
		site := s.add(gen.SubjectTypeSite, name+".example", gen.MapNodeRoleSite)
		app := s.add(gen.SubjectTypeContainer, name+"-app", gen.MapNodeRoleApp)
		database := s.add(gen.SubjectTypeContainer, name+"-db", gen.MapNodeRoleDatabase)
		s.Edges = append(s.Edges,
			gen.MapEdge{From: site, To: proxy, Kind: gen.MapEdgeKindServes},
			gen.MapEdge{From: proxy, To: app, Kind: gen.MapEdgeKindRoutes, Sites: []string{site}})
		s.connect(app, database)
		s.connect(s.add(gen.SubjectTypeContainer, name+"-worker", gen.MapNodeRoleApp), database)
	}
	return s
}

// withShopDown has the shop's database fail, and its site with it.
func (s *sketch) withShopDown() *sketch {
	s.change("site:shop.example", `{"health": "CRITICAL", "state": "down", "findings": [{"severity": "critical", "kind": "SITE_DOWN",
		"subject": {"type": "site", "name": "shop.example"}, "summary": "It answers 502.", "next": {"command": "curl -I shop.example"},
		"rootCause": {"type": "container", "name": "shop-db"}}]}`)
	s.change("container:shop-db", `{"health": "CRITICAL", "state": "failed", "findings": [{"severity": "critical", "kind": "UNIT_FAILED",
		"subject": {"type": "container", "name": "shop-db"}, "summary": "It was killed.", "log": "<b id=planted>out of memory",
		"effects": [{"subject": {"type": "site", "name": "shop.example"}, "summary": "It answers 502.", "causedBy": "shop-db"}],
		"next": {"tool": "host_history", "arguments": {"metric": "cpuPercent"}},
		"fix": {"tool": "systemd_restart", "arguments": {"units": ["db.service"]}, "needsApproval": true}}]}`)
	s.Paths = []gen.MapGraphPaths{{
		Nodes: []string{"site:shop.example", "unit:nginx.service", "container:shop-app", "container:shop-db"}, Summary: "It was killed.",
	}}
	return s
}

var _ = Describe("The dashboard's map in Chromium", Ordered, ContinueOnFailure, func() {
	const (
		nodes    = `[...document.querySelectorAll("#map .node")]`
		litNodes = `[...document.querySelectorAll("#map .node.lit")].map(n => n.dataset.node)`
		litEdges = `[...document.querySelectorAll("#map .edge.lit")].map(e => e.dataset.to).sort()`
		shopPath = "site:shop.example,unit:nginx.service,container:shop-app,container:shop-db"
		places   = `JSON.stringify(Object.fromEntries(` + nodes + `.map(n => [n.dataset.node, n.offsetLeft + " " + n.offsetTop])))`
		// faults lists the nodes that overlap another, stick out of the map, or have their names cut short.
		faults = nodes + `.filter((n, _, all) => {
			const a = n.getBoundingClientRect(), name = n.querySelector(".node-name > *");
			const overlaps = (b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
			return all.some((other) => other !== n && overlaps(other.getBoundingClientRect())) ||
				a.right > document.querySelector("#map").getBoundingClientRect().right || name.scrollWidth > name.clientWidth;
		}).map(n => n.dataset.node)`
	)
	var (
		browser context.Context
		d       *dashboard
		triages time.Duration
	)
	node := func(id string) string { return `#map [data-node="` + id + `"]` }
	// draw stands for a triage.
	draw := func(s *sketch) {
		triages++
		s.TriagedAt = stamp.At(time.Now().Add(triages * time.Second))
		d.polls.graph.Store(&s.MapGraph)
		d.overview = `{"triagedAt": "` + s.TriagedAt.String() + `"}`
		d.publish()
		d.open("map")
		d.sees(element("#map time") + "?.dateTime").Should(Equal(s.TriagedAt.String()))
		d.shows("#map .node").ShouldNot(BeEmpty())
	}
	BeforeAll(func() { browser = startChromium() })
	BeforeEach(func() { d = openDashboard(browser, "permissions: {restart: ask}") })

	It("lights the path from a failing site to its root cause, and no other site's, until it is mended", func() {
		draw(sketchOf("blog", "shop").withShopDown())
		Expect(d.run(litNodes + ".sort()")).To(Equal("container:shop-app,container:shop-db,site:shop.example,unit:nginx.service"))
		Expect(d.run(litEdges)).To(Equal("container:shop-app,container:shop-db,unit:nginx.service"))
		d.shows("#map .cause").Should(And(ContainSubstring("shop-db"), ContainSubstring("root cause")))
		d.shows("#paths").Should(MatchRegexp(`(?s)shop\.example.*nginx.*shop-app.*shop-db.*It was killed`))
		d.shows("#node").Should(ContainSubstring("<b id=planted>out of memory"))

		draw(sketchOf("blog", "shop"))
		Expect(d.run(litNodes + ".length + " + litEdges + ".length")).To(Equal("0"))
		d.shows("#paths").Should(BeEmpty())
	})

	It("runs a finding's next step on a click, and asks for its fix", func() {
		draw(sketchOf("shop").withShopDown())
		d.press(node("site:shop.example"))
		d.shows("#node").Should(ContainSubstring("Next, in a shell: curl -I shop.example"))
		d.press("#node .caused a")
		d.shows("#node h2").Should(ContainSubstring("shop-db"))
		Expect(d.run("asked")).NotTo(ContainSubstring("host_history"))
		d.press("#node button.next")
		d.shows("#node .answer").Should(ContainSubstring("metric: cpuPercent"))

		d.click(d.read("#node button.fix"))
		d.shows("#toast").Should(Equal("It waits for approval."))
		d.publish()
		d.shows("#approvals").Should(ContainSubstring("restart db.service"))
	})

	It("moves no node when health, order, connections or other nodes change", func() {
		draw(sketchOf("blog", "shop"))
		before := golden.Given[map[string]string](d.run(places))
		changed := sketchOf("shop", "blog", "abc").withShopDown()
		changed.Edges = slices.DeleteFunc(changed.Edges, func(e gen.MapEdge) bool { return e.From == "container:blog-worker" })
		changed.connect("container:blog-app", "container:shop-db")
		changed.connect("container:shop-db", "container:shop-app")
		draw(changed)
		after := golden.Given[map[string]string](d.run(places))
		for id, place := range before {
			Expect(after).To(HaveKeyWithValue(id, place))
		}
		Expect(after).To(HaveLen(len(before) + 4))
		Expect(d.run(faults)).To(BeEmpty())
	})

	It("stays readable with 60 containers, on a desk and on a phone, and can be narrowed", func() {
		names := []string{"shop"}
		for i := range 19 {
			names = append(names, fmt.Sprint("team", i))
		}
		draw(sketchOf(names...).withShopDown())
		Expect(d.run(nodes + ".length")).To(Equal("81"))
		Expect(d.run(faults)).To(BeEmpty())

		d.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateMobile))
		d.shows("#map .tree").ShouldNot(BeEmpty())
		Expect(d.run(faults)).To(BeEmpty())
		Expect(d.run("document.documentElement.scrollWidth")).To(Equal("390"))
		Expect(d.run(litNodes)).To(HavePrefix(shopPath))

		d.press(`[data-key="show Trouble"]`)
		d.sees(nodes + ".map(n => n.dataset.node)").Should(Equal(shopPath))
		d.press(`[data-key="show All"]`)
		d.write("#map .search", "team7-app")
		d.sees(nodes + ".map(n => n.dataset.node)").Should(Equal("site:team7.example,unit:nginx.service,container:team7-app,container:team7-db"))
	})

	It("opens and closes a node by keyboard", func() {
		draw(sketchOf("shop"))
		d.run(element(node("site:shop.example")) + ".focus()")
		d.do(chromedp.KeyEvent(kb.Tab + kb.Enter))
		d.sees("document.activeElement.id").Should(Equal("node"))
		d.shows("#node").Should(MatchRegexp(`(?s)nginx\.service.*Needs.*shop-app.*Needed by.*shop\.example`))
		d.do(chromedp.KeyEvent(kb.Escape))
		d.sees("document.activeElement.dataset.node").Should(Equal("unit:nginx.service"))
	})

	It("hides no finding that is off the map, and says what it lacks", func() {
		d.findings = golden.Given[[]gen.Root](`[{"severity": "critical", "kind": "DISK_FULL", "subject": {"type": "mount", "name": "/var"}}]`)
		partial := sketchOf("shop")
		partial.Omitted, partial.NotChecked = 7, []gen.Unchecked{{What: "Docker", Why: "It is denied."}}
		draw(partial)
		d.shows("#map .node.critical").Should(ContainSubstring("Disk /var"))
		d.shows("#map").Should(And(ContainSubstring("7 more did not fit"), ContainSubstring("1 thing could not be checked")))
		d.open("map/container:gone")
		d.shows("#node").Should(ContainSubstring("not on the map"))

		d.run("failing = /api.map/")
		d.overview = `{"triagedAt": "2026-03-01T09:00:00Z"}`
		d.publish()
		d.shows(".failure").Should(ContainSubstring("could not be brought up to date"))
	})
})
