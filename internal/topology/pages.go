package topology

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
)

// Some answers are wrong whatever their status, and only the map shows it.

// withPageFault returns a copy of a probe that says what is wrong with its page, as the answer of that route.
func withPageFault(p *gen.Probe, route *Route) *gen.Probe {
	if p == nil || p.Outcome != gen.ReplyOutcomeAnswered || p.Page != "" {
		return p
	}
	judged := *p
	switch {
	case p.Blank && route.Path == "/" && slices.ContainsFunc(route.Links, func(l *Link) bool { return l.Wire == gen.WireFastcgi }):
		judged.Page = gen.ReplyPagePHPBlank
	case p.Status >= statusRedirect && p.Status < statusBadRequest && len(p.Urls) > 1 && route.isInternal(pick.Last(p.Urls)):
		judged.Page = gen.ReplyPageInternalRedirect
	}
	return &judged
}

// isInternal reports whether a URL is one that no visitor of a public name can open: that of the loopback, or of a backend.
func (r *Route) isInternal(location string) bool {
	u, err := url.Parse(location)
	site := r.Site.Host
	if err != nil || u.Host == "" || !strings.Contains(site, ".") || isLoopback(site) || strings.HasSuffix(site, ".localhost") {
		return false
	}
	host := strings.ToLower(u.Hostname())
	return isLoopback(host) || slices.ContainsFunc(r.Links, func(l *Link) bool {
		innerName := !strings.Contains(host, ".") && (host == l.Host || host == r.Group)
		innerPort := host == site && u.Port() == strconv.FormatInt(l.Port, 10) && isLoopback(l.Host) && pick.OrZero(l.Listener).Loopback
		return innerName || innerPort
	})
}

// LacksTLS reports whether a named site is set to speak plain HTTP on the port at which browsers speak TLS.
func (s *Site) LacksTLS() bool {
	return slices.ContainsFunc(s.Entrances, func(e *Entrance) bool { return e.LacksTLS })
}

// PassesToItself reports whether a route's backend is the site's own address, so that each request comes round again.
func (r *Route) PassesToItself() bool {
	return r.Path == "/" && !r.DropsHost && slices.ContainsFunc(r.Links, func(l *Link) bool {
		return l.Listener != nil && slices.ContainsFunc(r.Site.Entrances, func(e *Entrance) bool { return e.Listener == l.Listener })
	})
}

// Bridged reports whether every network of a container is a bridge of this host, so that other machines have no way to it.
func (g *Graph) Bridged(w *Workload) bool {
	networks := g.NetworkOwner(w).Networks
	return len(networks) > 0 && !slices.ContainsFunc(networks, func(n gen.ContainerNetworks) bool { return !g.onBridge(n.Address) })
}
