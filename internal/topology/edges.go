package topology

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
)

// An Edge leads from a thing to one that it depends on. A cause is looked for along edges.
type Edge struct {
	To    gen.Subject
	Kind  gen.EdgeKind
	Basis gen.Basis
}

// From returns the edges that leave a node.
func (g *Graph) From(node gen.Subject) []Edge { return g.edges[node] }

// Edge returns the edge from a link's client to its address.
func (l *Link) Edge() Edge {
	if l.Route != nil {
		return Edge{l.Node, gen.EdgeKindRoutes, l.Basis}
	}
	return Edge{l.Node, gen.EdgeKindConnects, l.Basis}
}

// CertificateSubject returns the subject of a certificate's file or endpoint.
func CertificateSubject(source string) gen.Subject {
	return gen.Subject{Type: gen.SubjectTypeCertificate, Name: source}
}

// Edges returns the edges from the workload that logged a complaint to what that names. The complaint may be nil.
func (g *Graph) Edges(w *Workload, c *Complaint) (edges []Edge) {
	if c == nil {
		return nil
	}
	edges = pick.Each(c.Links, (*Link).Edge)
	if c.Peer != nil {
		edges = append(edges, Edge{c.Peer.Subject, gen.EdgeKindConnects, gen.BasisLogged})
	}
	for _, m := range c.Mounts {
		if m.ReadOnly == (c.Kind == gen.FindingKindMountReadOnly) {
			edges = append(edges, Edge{MountSubject(*cmp.Or(m.SameAs, &m.Path)), gen.EdgeKindWrites, gen.BasisLogged})
			edges = append(edges, Edge{MountSubject(m.Path), gen.EdgeKindWrites, gen.BasisLogged})
		}
	}
	if holder := g.Holder(w, c); holder != nil {
		edges = append(edges, Edge{PortSubject(holder.Namespace, holder.Port), gen.EdgeKindBinds, gen.BasisLogged})
	}
	for _, certificate := range g.Certificates.Certificates {
		if c.Kind == gen.FindingKindCertificateKeyMismatch && pick.OrZero(certificate.UsedBy) == w.Name {
			edges = append(edges, Edge{CertificateSubject(certificate.Source), gen.EdgeKindPresents, gen.BasisLogged})
		}
	}
	if c.Kind == gen.FindingKindPathMissing || c.Kind == gen.FindingKindPermissionDenied {
		edges = append(edges, g.UnmountedEdges(pick.Each(PathsIn(c.Entry.Message), w.HostPath))...)
	}
	return edges
}

// UnmountedEdges returns edges to the volumes that some of the host's paths are on, and that are not mounted.
func (g *Graph) UnmountedEdges(paths []string) (edges []Edge) {
	for _, mountPoint := range g.Disks.Unmounted {
		if slices.ContainsFunc(paths, func(path string) bool { return IsUnder(path, mountPoint) }) {
			edges = append(edges, Edge{MountSubject(mountPoint), gen.EdgeKindWrites, gen.BasisConfigured})
		}
	}
	return edges
}

// Holder returns the listener of another workload on a port that a complaint says could not be opened, or nil.
func (g *Graph) Holder(w *Workload, c *Complaint) *Listener {
	namespace := w.Namespace
	if w.Container != nil && w.Container.FailedToStart { // the runtime could not publish it
		namespace = ""
	}
	for _, a := range c.Wanted {
		if l := pick.First(g.ListenersOn(namespace, a.Port), func(l *Listener) bool { return l.Workload != w }); l != nil {
			return l
		}
		if other, _ := g.publisher(namespace, a.Port); other != nil && other != w {
			owner := &gen.Owner{PID: other.Container.PID, Process: other.Container.Program, Container: &other.Name}
			return &Listener{Listener: gen.Listener{Port: a.Port, Owner: owner}, Workload: other}
		}
	}
	return nil
}

func (g *Graph) addEdge(from gen.Subject, e Edge) {
	if !slices.Contains(g.edges[from], e) {
		g.edges[from] = append(g.edges[from], e)
	}
}

func (g *Graph) addEdges() {
	for _, l := range g.Published {
		g.addTargetEdge(l.Target)
	}
	for _, site := range g.Sites {
		for _, route := range site.Routes {
			for _, l := range route.Links {
				g.addTargetEdge(l.Target)
			}
		}
	}
	for _, w := range g.Workloads {
		g.addWorkloadEdges(w)
	}
	for _, check := range slices.Concat(g.Checks.Results, g.Environment.Targets) {
		if check.Endpoint != "" {
			g.addTargetEdge(g.CheckTarget(check))
		}
	}
}

// addTargetEdge adds the edge from an address to its owner. While Docker is down nothing says which ports are its containers'.
func (g *Graph) addTargetEdge(t Target) {
	switch docker := g.Unit("docker.service"); {
	case t.Owner != nil && t.Reach != OtherNetwork:
		g.addEdge(t.Node, Edge{t.Owner.Subject, gen.EdgeKindListens, t.OwnedBy})
	case t.Reach == Closed && docker != nil && !docker.Up() && g.Containers.Gap != nil:
		g.addEdge(t.Node, Edge{docker.Subject, gen.EdgeKindListens, gen.BasisInferred})
	}
}

func (g *Graph) addWorkloadEdges(w *Workload) {
	for _, c := range w.Complaints {
		for _, l := range c.Links {
			g.addTargetEdge(l.Target)
		}
	}
	for _, l := range w.Links {
		g.addTargetEdge(l.Target)
		g.addEdge(w.Subject, l.Edge())
	}
	for _, site := range pick.Where(w.Sites, (*Site).Inner) {
		for _, route := range site.Routes {
			for _, l := range route.Serving() {
				g.addEdge(w.Subject, l.Edge())
			}
		}
	}
	if w.Failing != nil && !w.IsDatabase() {
		if databases, basis := g.Databases(w); basis == gen.BasisInferred {
			for _, db := range databases {
				g.addEdge(w.Subject, Edge{db.Subject, gen.EdgeKindConnects, basis})
			}
		}
	}
}

// CheckTarget returns where the address of a configured check leads.
func (g *Graph) CheckTarget(check gen.Check) Target {
	colon := strings.LastIndexByte(check.Endpoint, ':')
	a := gen.Address{Host: strings.Trim(check.Endpoint[:max(0, colon)], "[]")}
	if ports := portsIn(check.Endpoint[max(0, colon):]); ports != nil {
		a.Port = ports[0].Port
	}
	return g.Resolve(nil, a)
}
