package triage

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// A drawing is a map on its way to being a graph of nodes and edges.
type drawing struct {
	gen.MapGraph
	words    presenter
	graph    *topology.Graph
	findings map[gen.Subject][]gen.MapNodeFindings
	drawn    map[string]bool
	holders  map[gen.Subject]string // the node of the workload that an address belongs to
	edges    map[[2]string]int      // their places, by their ends
}

// Draw returns the map as the dashboard draws it. The roots and the sites must be those of the same map.
func Draw(g *topology.Graph, roots []gen.Root, sites []gen.WatchedSite, screen Screen) gen.MapGraph {
	d := &drawing{
		words: presenter{screen}, graph: g, findings: findingsBySubject(roots),
		drawn: map[string]bool{}, holders: map[gen.Subject]string{}, edges: map[[2]string]int{},
	}
	shownSites := pick.AtMost(sites, limit.DrawnSites)
	for _, site := range shownSites {
		d.addSite(site, pick.First(g.Sites, func(s *topology.Site) bool { return s.Name == site.Name }))
	}
	troubled := func(w *topology.Workload) bool { return d.findings[w.Subject] != nil }
	calm := pick.Where(g.Workloads, func(w *topology.Workload) bool { return !troubled(w) && worthMapping(w) })
	workloads := append(pick.Where(g.Workloads, troubled), calm...)
	shownWorkloads := pick.AtMost(workloads, limit.DrawnWorkloads)
	for _, w := range shownWorkloads {
		d.addWorkload(w)
	}
	for _, site := range g.Sites {
		d.addRoutes(site)
	}
	for _, w := range shownWorkloads {
		d.addConnections(w)
	}
	for _, site := range shownSites {
		d.addPath(roots, gen.Subject{Type: gen.SubjectTypeSite, Name: site.Name})
	}
	leftOff := pick.Where(workloads, func(w *topology.Workload) bool { return !d.drawn[nodeID(d.shown(w.Subject))] })
	d.Omitted = int64(len(sites) - len(shownSites) + len(leftOff))
	return d.MapGraph
}

func findingsBySubject(roots []gen.Root) map[gen.Subject][]gen.MapNodeFindings {
	all := map[gen.Subject][]gen.MapNodeFindings{}
	for _, root := range roots {
		own := root
		own.Effects = pick.AtMost(root.Effects, limit.TriageEffects)
		all[root.Subject] = append(all[root.Subject], gen.MapNodeFindings{Root: own})
		for _, effect := range root.Effects {
			all[effect.Subject] = append(all[effect.Subject],
				gen.MapNodeFindings{Root: gen.Root{Finding: effect.Finding}, RootCause: &root.Subject})
		}
	}
	return all
}

func nodeID(of gen.Subject) string { return string(of.Type) + ":" + of.Name }

// shown returns a subject as findings name it, without secrets.
func (d *drawing) shown(of gen.Subject) gen.Subject {
	return gen.Subject{Type: of.Type, Name: d.words.name(of)}
}

// add adds a node with its findings, the worst of which is its health, and returns its id.
func (d *drawing) add(node gen.MapNode) (id string) {
	node.ID = nodeID(node.Subject)
	node.Label = cmp.Or(node.Label, node.Subject.Name)
	node.Findings = d.findings[node.Subject]
	slices.SortStableFunc(node.Findings, func(a, b gen.MapNodeFindings) int {
		return slices.Index(gen.FindingSeverityValues, a.Severity) - slices.Index(gen.FindingSeverityValues, b.Severity)
	})
	if node.Findings != nil {
		node.Health = StatusOf(node.Findings[0].Finding)
	}
	d.Nodes = append(d.Nodes, node)
	d.drawn[node.ID] = true
	return node.ID
}

// chartOf returns the call that shows the history of a subject's metric.
func chartOf(metric gen.Metric, subject string) *gen.NextStep {
	return new(next.Call(gen.HostHistoryName, gen.NextStepArguments{Metric: new(string(metric)), Subject: &subject}))
}

// fileOf returns the call that reads a file as a workload sees it, or nil if no file is known.
func (d *drawing) fileOf(w *topology.Workload, path string) *gen.NextStep {
	if w == nil || !strings.HasPrefix(path, "/") {
		return nil
	}
	arguments := gen.NextStepArguments{Path: d.words.optional(path)}
	if w.Within != nil {
		arguments.Container = &w.Within.Name
	}
	return new(next.Call(gen.HostReadName, arguments))
}

// addSite adds a site's node. The site on the map is nil if its name has been redacted.
func (d *drawing) addSite(site gen.WatchedSite, mapped *topology.Site) {
	node := gen.MapNode{
		Subject: gen.Subject{Type: gen.SubjectTypeSite, Name: site.Name}, Role: gen.MapNodeRoleSite, Health: gen.StatusUnknown,
		State: new(string(site.State)), Chart: chartOf(gen.MetricSiteResponseMS, site.Name),
	}
	if site.State == gen.SiteStateUp {
		node.Health = gen.StatusHealthy
	}
	if mapped != nil {
		node.Config = d.fileOf(mapped.Server, mapped.Config.Source)
		node.Log = d.fileOf(mapped.Server, mapped.Config.AccessLog)
	}
	d.add(node)
}

func (d *drawing) addWorkload(w *topology.Workload) (id string) {
	id = nodeID(d.shown(w.Subject))
	if d.drawn[id] {
		return id
	}
	listed := d.words.workload(w)
	node := gen.MapNode{
		Subject: listed.Subject, Role: gen.MapNodeRoleApp, Health: gen.StatusUnknown, State: new(string(listed.State)),
		Engine: listed.Engine, Project: listed.Project, Listens: listed.Listens,
	}
	if w.Up() {
		node.Health = gen.StatusHealthy
	}
	if w.Program == nil { // a program's memory is recorded with its manager's
		node.Chart = chartOf(gen.MetricServiceMemoryBytes, listed.Name)
	}
	switch {
	case w.Within != nil:
		node.Log = new(next.Call(gen.HostReadName, gen.NextStepArguments{Container: &w.Within.Name}))
	case w.Service != nil:
		node.Log = new(next.Call(gen.HostReadName, gen.NextStepArguments{Unit: &w.Name}))
	default:
		node.Log = d.fileOf(w, pick.Last(w.Log).File)
	}
	node.Config = d.fileOf(w, cmp.Or(pick.OrZero(w.Proxy).Config, pick.OrZero(w.Program).Source, pick.OrZero(w.Service).File))
	if node.Config == nil && w.Service != nil {
		node.Config = new(next.Call(gen.SystemdCatUnitName, gen.NextStepArguments{Unit: &w.Name}))
	}
	if w.IsDatabase() {
		node.Role = gen.MapNodeRoleDatabase
	} else if w.Proxy != nil {
		node.Role = gen.MapNodeRoleProxy
	}
	return d.add(node)
}

// addSubject makes sure that there is a node for a subject of a finding, or for an address.
func (d *drawing) addSubject(of gen.Subject, label string) (id string) {
	if d.drawn[nodeID(of)] {
		return nodeID(of)
	}
	if w := d.graph.Workload(of); w != nil {
		return d.addWorkload(w)
	}
	node := gen.MapNode{Subject: of, Label: label, Role: gen.MapNodeRoleOther, Health: gen.StatusUnknown}
	switch of.Type {
	case gen.SubjectTypePort:
		node.Label = cmp.Or(label, rules.PlaceInWords(of))
	case gen.SubjectTypeMount:
		node.Chart = chartOf(gen.MetricDiskUsedPercent, of.Name)
	default:
	}
	return d.add(node)
}

// addEdge adds an edge, or merges it into the one that has the same ends.
func (d *drawing) addEdge(e gen.MapEdge) {
	ends := [2]string{e.From, e.To}
	if i, known := d.edges[ends]; known {
		d.Edges[i].Broken = d.Edges[i].Broken || e.Broken
		d.Edges[i].Sites = pick.Distinct(append(d.Edges[i].Sites, e.Sites...))
	} else if e.From != e.To {
		d.edges[ends] = len(d.Edges)
		d.Edges = append(d.Edges, e)
	}
}

// addLink adds an edge to the workload that holds a link's address, or else to the address itself.
func (d *drawing) addLink(from string, kind gen.MapEdgeKind, l *topology.Link, sites []string) {
	e := gen.MapEdge{From: from, Kind: kind, Address: new(d.words.plain(topology.FormatAddress(l.Address))), Broken: l.Broken(), Sites: sites}
	if l.Owner != nil {
		e.To = d.addWorkload(l.Owner)
		d.holders[d.shown(l.Node)] = e.To
	} else {
		e.To = d.addSubject(d.shown(cmp.Or(l.Node, gen.Subject{Type: gen.SubjectTypePort, Name: *e.Address})), *e.Address)
	}
	d.addEdge(e)
}

func (d *drawing) addRoutes(site *topology.Site) {
	var users []string // any site may use the routes of an inner one
	from := nodeID(d.shown(site.Subject))
	if !site.Inner() && !d.drawn[from] {
		return
	}
	if !site.Inner() {
		users = []string{from}
	}
	if site.Server != nil {
		server := d.addWorkload(site.Server)
		if users != nil {
			d.addEdge(gen.MapEdge{From: from, To: server, Kind: gen.MapEdgeKindServes, Broken: !site.Listening()})
		}
		from = server
	}
	for _, route := range pick.AtMost(site.Routes, limit.MapItems) {
		for _, l := range route.Links {
			d.addLink(from, gen.MapEdgeKindRoutes, l, slices.Clone(users))
		}
	}
}

// addConnections adds the edges of a workload's links. It leaves out the passing connections to other machines, and all of a workload on
// the deny list.
func (d *drawing) addConnections(w *topology.Workload) {
	links := pick.Where(w.Links, func(l *topology.Link) bool { return l.Owner != nil || l.Basis != gen.BasisObserved })
	if links == nil || (d.words.screen != nil && d.words.screen.Withholds(w.Subject)) {
		return
	}
	for _, l := range pick.AtMost(links, limit.MapItems) {
		d.addLink(d.addWorkload(w), gen.MapEdgeKindConnects, l, nil)
	}
}

// addPath adds the path from a failing site to its root cause. Between two causes it takes the map's own edges where there are some.
func (d *drawing) addPath(roots []gen.Root, site gen.Subject) {
	root, _, found := findingOf(roots, site)
	if !found {
		return
	}
	var stops []string
	for _, cause := range causesOf(root, site) {
		holder, held := d.holders[cause]
		if held { // an address is drawn as its workload
			stops = append(stops, holder)
		}
		if !held || cause == root.Subject {
			stops = append(stops, d.addSubject(cause, ""))
		}
	}
	path := []string{nodeID(site)}
	for _, to := range stops {
		from := pick.Last(path)
		way := d.shortestPath(from, to, path[0])
		if way == nil {
			way = []string{from, to}
			d.addEdge(gen.MapEdge{From: from, To: to, Kind: gen.MapEdgeKindCause})
		}
		path = append(path, way[1:]...)
	}
	d.Paths = append(d.Paths, gen.MapGraphPaths{Nodes: path, Summary: root.Summary})
}

// causesOf lists the subjects from an effect's direct cause to the root's own. Each effect is listed after its cause.
func causesOf(root gen.Root, of gen.Subject) (causes []gen.Subject) {
	at := slices.IndexFunc(root.Effects, func(e gen.RootEffects) bool { return e.Subject == of })
	for i := at - 1; i >= 0; i-- {
		if root.Effects[i].Subject.Name == root.Effects[at].CausedBy {
			causes = append(causes, root.Effects[i].Subject)
			at = i
		}
	}
	return append(causes, root.Subject)
}

// shortestPath returns the shortest path from one node to another, with both ends, that takes no route of another site. It is nil if there
// is none.
func (d *drawing) shortestPath(from, to, site string) []string {
	reached := map[string]bool{from: true}
	for ways := [][]string{{from}}; len(ways) > 0; ways = ways[1:] {
		end := pick.Last(ways[0])
		if end == to {
			return ways[0]
		}
		for _, e := range d.Edges {
			if e.From == end && !reached[e.To] && (len(e.Sites) == 0 || slices.Contains(e.Sites, site)) {
				reached[e.To] = true
				ways = append(ways, append(slices.Clone(ways[0]), e.To))
			}
		}
	}
	return nil
}
