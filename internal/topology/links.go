package topology

import (
	"cmp"
	"slices"
	"strconv"

	"guardian/gen"
	"guardian/internal/pick"
)

// A Link is a client's way to one address.
type Link struct {
	From *Workload // nil for a visitor
	gen.Address
	Target
	Basis  gen.Basis
	Route  *Route // of a proxy's link to a backend
	Backup bool
	Probe  *gen.Probe // a request straight to the backend
}

// link resolves a client's address, and records the link with the workload that it leads to.
func (g *Graph) link(from *Workload, a gen.Address, basis gen.Basis) *Link {
	l := &Link{From: from, Address: a, Target: g.Resolve(from, a), Basis: basis}
	if l.Owner != nil {
		l.Owner.Incoming = append(l.Owner.Incoming, l)
	}
	return l
}

func (g *Graph) addLinks() {
	for _, w := range g.Workloads {
		for _, a := range w.Dials {
			w.Links = append(w.Links, g.link(w, g.withPort(w, a), gen.BasisConfigured))
		}
		if w.IsDatabase() && w.Running && len(w.Listeners) == 0 {
			configured := pick.First(w.Listens, func(a gen.Address) bool { return a.Port != 0 })
			own := gen.Address{Port: cmp.Or(configured.Port, usualPorts[gen.Wire(w.Engine)])}
			if t := g.Resolve(w, own); t.Reach == Closed {
				w.unopened = &Link{From: w, Address: own, Target: t, Basis: gen.BasisConfigured}
			}
		}
		if w.Container != nil && w.Running && !w.Container.HostNetwork {
			for _, binding := range w.Container.Bindings {
				g.Published = append(g.Published, g.link(nil, gen.Address{Host: binding.Host, Port: binding.Port}, gen.BasisConfigured))
			}
		}
	}
	for _, c := range g.Stack.Connections {
		g.addConnection(c)
	}
}

// usualPorts are the ports that clients take when their settings name only a host.
var usualPorts = map[gen.Wire]int64{gen.WirePostgres: 5432, gen.WireMysql: 3306, gen.WireRedis: 6379, gen.WireMemcached: 11211}

// withPort completes a setting such as DB_HOST, which says neither port nor protocol, from the container that it names.
func (g *Graph) withPort(from *Workload, a gen.Address) gen.Address {
	if a.Port != 0 || a.Socket != "" {
		return a
	}
	if owner := g.Resolve(from, a).Owner; a.Wire == "" && owner != nil && owner.IsDatabase() {
		a.Wire = gen.Wire(owner.Engine)
	}
	a.Port = usualPorts[a.Wire]
	return a
}

// addConnection confirms a link, or adds one that no setting names. A proxy's are its routes.
func (g *Graph) addConnection(c gen.Connection) {
	from := g.Owner(c.Owner)
	if from.Namespace != c.Namespace { // the runtime, forwarding a published port
		return
	}
	a := gen.Address{Host: c.Host, Port: c.Port}
	t := g.Resolve(from, a)
	if t.Reach != Open || t.Owner == from || (from.Proxy != nil && !IsDatabase(t.Listener.Wire)) {
		return
	}
	if known := pick.First(from.Links, func(l *Link) bool { return l.Listener == t.Listener }); known != nil {
		known.Basis = gen.BasisObserved
		return
	}
	a.Wire = t.Listener.Wire
	from.Links = append(from.Links, g.link(from, a, gen.BasisObserved))
}

// Databases returns the databases that a workload is known to use or, failing that, those beside it: in its Compose project, or on the
// host as it is.
func (g *Graph) Databases(w *Workload) (databases []*Workload, _ gen.Basis) {
	for _, l := range w.Links {
		if l.Owner != nil && l.Owner.IsDatabase() {
			databases = append(databases, l.Owner)
		}
	}
	if databases != nil {
		return pick.Distinct(databases), gen.BasisConfigured
	}
	return pick.Where(g.Workloads, func(db *Workload) bool {
		beside := (w.Within == nil && db.Within == nil) || (w.Project() != "" && w.Project() == db.Project())
		return db != w && db.IsDatabase() && beside
	}), gen.BasisInferred
}

// Backends returns the links of all of a proxy's routes.
func (w *Workload) Backends() (links []*Link) {
	for _, site := range w.Sites {
		for _, route := range site.Routes {
			links = append(links, route.Links...)
		}
	}
	return links
}

// Routed reports whether a proxy passes requests to a listener.
func (l *Listener) Routed() bool {
	return l.Workload != nil && slices.ContainsFunc(l.Workload.Incoming, func(link *Link) bool {
		return link.From != nil && link.Route != nil && link.Listener == l
	})
}

// Speaks returns the protocol that a link's client uses, or else that of the listener which it meets.
func (l *Link) Speaks() gen.Wire {
	if l.Listener == nil {
		return l.Wire
	}
	return cmp.Or(l.Wire, l.Listener.Wire)
}

// Mismatched reports whether a client speaks one protocol to a server of another.
func (l *Link) Mismatched() bool {
	family := func(wire gen.Wire) gen.Wire {
		if wire == gen.WireHTTPS { // a server's identity does not show whether it has TLS on
			return gen.WireHTTP
		}
		return wire
	}
	known := func(wire gen.Wire) bool { return wire != "" && wire != gen.WireOther }
	saysIfItTakesHeader := []gen.Engine{gen.EngineNginx, gen.EngineApache, gen.EngineHaproxy}
	if l.Wire == gen.WireProxyProtocol && !slices.Contains(saysIfItTakesHeader, pick.OrZero(l.Owner).Engine) {
		return false
	}
	return l.Reach == Open && known(l.Wire) && known(l.Listener.Wire) && family(l.Wire) != family(l.Listener.Wire)
}

// Place names the socket or the port that a link ends at, for a sentence.
func Place(l *Link) string { return cmp.Or(l.Socket, "port "+strconv.FormatInt(l.Inside, 10)) }

// LeadsTo reports whether an address that a proxy logged can be the link's own.
func (l *Link) LeadsTo(used gen.Address) bool {
	if used.Socket != "" || l.Socket != "" {
		return SocketPath(used.Socket) == SocketPath(l.Socket)
	}
	byName := l.Owner != nil && l.Owner.Container != nil && l.Through == 0 && l.Namespace != "" && !isLoopback(l.Host)
	return used.Port == 0 || !IsIP(used.Host) || (used.Port == l.Port && (!byName || slices.Contains(l.Addresses, used.Host)))
}
