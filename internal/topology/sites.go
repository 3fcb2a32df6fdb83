package topology

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
)

// A Site is one virtual host, or a web server that no proxy stands before. Those of one name share their subject.
type Site struct {
	gen.Subject
	Config    gen.Site
	Server    *Workload // its proxy, or nil
	Host      string    // the name that a request can ask for. It is empty for a catch-all.
	Entrances []*Entrance
	Routes    []*Route
	Hides     string // where a later site is written that has the same names, and so gets no request
}

// An Entrance is an address at which a site takes requests.
type Entrance struct {
	gen.Address
	Listener *Listener // nil if its server does not listen there
	Public   int64     // the port that visitors use
	LacksTLS bool      // it is set up for plain HTTP, though visitors speak TLS to that port, as Wire says
}

// A Route is what a site does with some of its requests.
type Route struct {
	gen.SiteRoute
	Site   *Site
	Links  []*Link
	Visits []*Visit // Guardian's own
	Logged []*Visit // those of visitors that keep going wrong
}

const httpPort, httpsPort = 80, 443

func (g *Graph) addSites() {
	for _, w := range g.Workloads {
		g.addProxySites(w)
	}
	for _, l := range g.Published {
		if w := l.Owner; w != nil && w.Proxy == nil && !w.hasRouteTo(l.Node) {
			g.addDirectSite(l)
		}
	}
	for _, l := range g.Listeners {
		isHostPort := l.Namespace == "" && l.Socket == "" && !l.Forwarded
		if l.Workload != nil && l.Workload.Proxy == nil && isHostPort && isWeb(l.Wire) && !l.Routed() {
			g.addDirectSite(g.link(nil, gen.Address{Host: localAddress(l), Port: l.Port, Wire: l.Wire}, gen.BasisObserved))
		}
	}
}

func (w *Workload) hasRouteTo(node gen.Subject) bool {
	return slices.ContainsFunc(w.Incoming, func(l *Link) bool { return l.Route != nil && l.Node == node })
}

func isWeb(wire gen.Wire) bool { return wire == gen.WireHTTP || wire == gen.WireHTTPS }

// addProxySites adds the sites of a proxy. It leaves out one whose every name and address an earlier one has, as nginx and Apache do.
func (g *Graph) addProxySites(server *Workload) {
	firstWins := server.Engine == gen.EngineNginx || server.Engine == gen.EngineApache
	type claim struct {
		name, host string
		port       int64
	}
	claimed := map[claim]*Site{}
	for _, config := range pick.OrZero(server.Proxy).Sites {
		var claims []claim
		for _, name := range config.Names {
			claims = append(claims, pick.Each(config.Listens, func(a gen.Address) claim { return claim{name, a.Host + a.Socket, a.Port} })...)
		}
		free := pick.Where(claims, func(c claim) bool { return claimed[c] == nil })
		if firstWins && claims != nil && free == nil {
			claimed[claims[0]].Hides = config.Source
			continue
		}
		site := g.addProxySite(server, config)
		for _, c := range free {
			claimed[c] = site
		}
	}
}

func (g *Graph) addProxySite(server *Workload, config gen.Site) *Site {
	site := &Site{Config: config, Server: server}
	site.Host = pick.First(config.Names, func(name string) bool { return !strings.ContainsAny(name, "*~$") })
	for _, listen := range config.Listens {
		e := g.entrance(server, listen)
		e.LacksTLS = site.Host != "" && e.Public == httpsPort && e.Wire == gen.WireHTTP && !pick.OrZero(e.Listener).Loopback
		if e.LacksTLS {
			e.Wire = gen.WireHTTPS
		}
		site.Entrances = append(site.Entrances, e)
	}
	name := pick.First(config.Names, func(string) bool { return true })
	if len(site.Entrances) > 0 {
		name = cmp.Or(name, site.Entrances[0].Socket, "*:"+strconv.FormatInt(site.Entrances[0].Public, 10))
	}
	site.Subject = gen.Subject{Type: gen.SubjectTypeSite, Name: cmp.Or(site.Host, name, "*")}
	for _, config := range config.Routes {
		route := &Route{SiteRoute: config, Site: site}
		for _, backend := range config.Backends {
			l := g.link(server, backend.Address, gen.BasisConfigured)
			l.Route, l.Backup = route, backend.Backup
			route.Links = append(route.Links, l)
		}
		g.guessOwner(route)
		site.Routes = append(site.Routes, route)
	}
	server.Sites = append(server.Sites, site)
	g.Sites = append(g.Sites, site)
	return site
}

// guessOwner returns a closed backend to the one workload that is down, names no address of its own, and is called what the site
// or the upstream is called.
func (g *Graph) guessOwner(route *Route) {
	label, _, _ := strings.Cut(strings.TrimPrefix(route.Site.Host, "www."), ".")
	for _, l := range route.Links {
		if l.Reach != Closed || l.Owner != nil || l.Backup {
			continue
		}
		l.Owner = pick.Only(g.Workloads, func(w *Workload) bool {
			name := strings.TrimSuffix(w.Name, ".service")
			return w.Own() && len(w.Listens)+len(w.Listeners) == 0 && w.Namespace == l.Namespace && (name == label || name == route.Group)
		})
		if l.Owner != nil {
			l.OwnedBy = gen.BasisInferred
			l.Owner.Incoming = append(l.Owner.Incoming, l)
		}
	}
}

func (g *Graph) entrance(server *Workload, listen gen.Address) *Entrance {
	e := &Entrance{Address: listen, Public: listen.Port}
	if binding := g.binding(server.Namespace, listen.Port); binding.Port != 0 {
		e.Public = binding.Port
	}
	if server.Running {
		candidates := g.ListenersOn(server.Namespace, listen.Port)
		if listen.Socket != "" {
			candidates = pick.Where(server.Listeners, func(l *Listener) bool { return SocketPath(l.Socket) == SocketPath(listen.Socket) })
		}
		e.Listener = pick.First(candidates, func(l *Listener) bool { return l.Workload == server || l.Owner == nil || l.Idle })
	}
	return e
}

// binding returns how a container's port is published. It is empty if it is not.
func (g *Graph) binding(namespace string, port int64) gen.ContainerBindings {
	bindings := g.NetworkOwner(&Workload{Namespace: namespace}).Bindings
	return pick.First(bindings, func(b gen.ContainerBindings) bool { return b.Inside == port })
}

// addDirectSite makes a site of a port that is known to speak HTTP.
func (g *Graph) addDirectSite(l *Link) {
	if l.Owner == nil {
		return
	}
	l.Wire = cmp.Or(l.Speaks(), pick.First(l.Owner.Listens, atSamePlace(gen.Address{Port: l.Inside})).Wire)
	if l.Wire == "" && l.Through != 0 && l.Inside == httpPort {
		l.Wire = gen.WireHTTP
	}
	if !isWeb(l.Wire) {
		return
	}
	site := &Site{Subject: gen.Subject{Type: gen.SubjectTypeSite, Name: "*:" + strconv.FormatInt(l.Port, 10)}}
	l.Route = &Route{SiteRoute: gen.SiteRoute{Path: "/"}, Site: site, Links: []*Link{l}}
	site.Routes = []*Route{l.Route}
	site.Entrances = []*Entrance{{Address: l.Address, Public: l.Port}}
	if l.Reach == Open {
		site.Entrances[0].Listener = l.Listener
	}
	g.Sites = append(g.Sites, site)
}

// Listening reports whether a site's server listens at any of its addresses.
func (s *Site) Listening() bool {
	return slices.ContainsFunc(s.Entrances, func(e *Entrance) bool { return e.Listener != nil })
}

// HasBackends reports whether a site passes any request on.
func (s *Site) HasBackends() bool {
	return slices.ContainsFunc(s.Routes, func(r *Route) bool { return len(r.Links) > 0 })
}

// Inner reports whether a site is a catch-all that only another proxy's requests reach. It is a hop of that proxy's site.
func (s *Site) Inner() bool {
	isBackend := func(e *Entrance) bool { return e.Listener != nil && e.Listener.Routed() }
	return s.Server != nil && s.Host == "" && slices.ContainsFunc(s.Entrances, isBackend)
}

// hasOnlyFixedAnswers reports whether a site's config gives every answer itself, as one that redirects to HTTPS does.
func (s *Site) hasOnlyFixedAnswers() bool {
	return !slices.ContainsFunc(s.Routes, func(r *Route) bool { return !r.Fixed })
}

// Serving returns the links that take a route's requests now: its backups only once the others are all broken.
func (r *Route) Serving() []*Link {
	first := pick.Where(r.Links, func(l *Link) bool { return !l.Backup })
	if slices.ContainsFunc(first, func(l *Link) bool { return !l.Broken() }) {
		return first
	}
	return r.Links
}

// Unreachable reports whether a site listens inside a container where no request of Guardian's can reach it.
func (s *Site) Unreachable() bool {
	inside := s.Server != nil && s.Server.Namespace != "" && s.Listening() && !s.Inner() && s.Host != "" && !s.hasOnlyFixedAnswers()
	web := slices.ContainsFunc(s.Entrances, func(e *Entrance) bool { return isWeb(e.Wire) })
	return inside && web && slices.ContainsFunc(s.requested(), func(r *Route) bool { return r.Visits == nil && r.Path == "/" })
}
