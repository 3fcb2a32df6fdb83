package topology

import (
	"cmp"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
)

// A Request is a probe to send. Its address is always this host's own, or that of one of its containers.
type Request struct {
	URL     string // for HTTP
	Wire    gen.Wire
	Address string    // a host and port, or the name of a Unix socket
	Socket  string    // that socket's path, as Owner sees it
	Owner   *Workload // whose it is, if that is known
	Site    *Site     // that it is for, if any
	// The keys of the requests for which it stands by. It is sent only if one of them goes wrong or is slow, so that a
	// healthy site costs its backend one request.
	StandsBy []string
}

// Key returns a text that is the same for two requests that are the same.
func (r Request) Key() string { return string(r.Wire) + " " + r.Address + " " + r.URL }

// Plan lists the probes: a request for each site and proxied prefix, one for each backend, and one for each database.
func Plan(g *Graph) []Request {
	var plan []Request
	index := map[string]int{}
	add := func(r Request) {
		i, planned := index[r.Key()]
		switch {
		case !planned:
			index[r.Key()] = len(plan)
			plan = append(plan, r)
		case r.StandsBy == nil || plan[i].StandsBy == nil:
			plan[i].StandsBy = nil
		default:
			plan[i].StandsBy = append(plan[i].StandsBy, r.StandsBy...)
		}
	}
	for _, l := range g.Listeners {
		if r := g.protocolRequest(l); r != nil {
			add(*r)
		}
	}
	for _, site := range g.Sites {
		for _, route := range site.Routes {
			for _, visit := range route.Visits {
				add(visit.Request)
			}
			for _, l := range route.Links {
				if r := g.backendRequest(l); r != nil {
					add(*r)
				}
			}
		}
	}
	return plan
}

// siteRequests returns the requests for a route: one over TLS and one without, where the site has both.
func (g *Graph) siteRequests(route *Route) (requests []Request) {
	site := route.Site
	isStock := site.hasOnlyFixedAnswers() && site.Host == ""
	if !route.Requestable() || site.Inner() || isStock || slices.Index(site.requested(), route) >= limit.ProbedRoutes {
		return nil
	}
	for _, wire := range []gen.Wire{gen.WireHTTPS, gen.WireHTTP} {
		entrance := g.entranceFor(site, wire)
		if entrance == nil || (requests != nil && route.Path != "/") || (wire == gen.WireHTTP && site.redirectsToSibling()) {
			continue
		}
		address := g.entranceAddress(entrance)
		requests = append(requests, Request{URL: siteURL(site, entrance, address, route.Path), Wire: wire, Address: address, Site: site})
	}
	return requests
}

// Requestable reports whether a plain GET can judge a route. It can judge the front page, and each prefix that is passed on.
func (r *Route) Requestable() bool {
	return !r.Pattern && !r.Streams && !r.Restricted && strings.HasPrefix(r.Path, "/") && (r.Path == "/" || len(r.Links) > 0)
}

// MayFollowRedirect reports whether a redirect to a path may be followed: it leads neither to a login nor to a stream.
func (s *Site) MayFollowRedirect(path string) bool {
	var closest []*Route
	for _, r := range s.Routes {
		switch {
		case r.Pattern && r.Restricted && r.singlesOut(path):
			return false
		case r.Pattern || !strings.HasPrefix(path, r.Path):
		case closest == nil || len(r.Path) > len(closest[0].Path):
			closest = []*Route{r}
		case r.Path == closest[0].Path:
			closest = append(closest, r)
		}
	}
	return closest == nil || slices.ContainsFunc(closest, func(r *Route) bool { return !r.Restricted && !r.Streams })
}

// singlesOut reports whether a route's pattern, read as a regular expression, matches a path and not the front page too.
func (r *Route) singlesOut(path string) bool {
	pattern, err := regexp.Compile("(?i)" + r.Path)
	return err == nil && pattern.MatchString(path) && !pattern.MatchString("/")
}

func (s *Site) requested() []*Route { return pick.Where(s.Routes, (*Route).Requestable) }

// Unrequested counts the routes that are left out for their number.
func (s *Site) Unrequested() int { return max(0, len(s.requested())-limit.ProbedRoutes) }

// HeldElsewhere reports whether a site listens only on addresses which this host does not hold, and so gets no request.
func (g *Graph) HeldElsewhere(s *Site) bool {
	open := pick.Where(s.Entrances, func(e *Entrance) bool { return e.Listener != nil && isWeb(e.Wire) })
	return open != nil && !slices.ContainsFunc(open, func(e *Entrance) bool {
		return e.Socket != "" || e.Listener.Namespace != "" || g.entranceAddress(e) != ""
	})
}

// redirectsToSibling reports whether a site is the plain-HTTP half of one whose other half gets the request.
func (s *Site) redirectsToSibling() bool {
	return s.Server != nil && s.hasOnlyFixedAnswers() && slices.ContainsFunc(s.Server.Sites, func(other *Site) bool {
		return other.Subject == s.Subject && !other.hasOnlyFixedAnswers() && other.Listening()
	})
}

// entranceFor returns the address of a site to send a request to, or nil. It prefers IPv4, which every host has, and does not wake an
// idle service.
func (g *Graph) entranceFor(s *Site, wire gen.Wire) *Entrance {
	open := pick.Where(s.Entrances, func(e *Entrance) bool {
		return e.Wire == wire && e.Listener != nil && !e.Listener.Idle && e.Socket == "" && g.entranceAddress(e) != ""
	})
	return cmp.Or(pick.First(open, func(e *Entrance) bool { return !strings.Contains(e.Host, ":") }), pick.Last(open))
}

func siteURL(site *Site, entrance *Entrance, address, path string) string {
	host, _, _ := net.SplitHostPort(address)
	if wildcard := pick.First(site.Config.Names, func(name string) bool { return strings.HasPrefix(name, "*.") }); wildcard != "" {
		host = "www" + wildcard[1:]
	}
	authority := net.JoinHostPort(cmp.Or(site.Host, host), strconv.FormatInt(entrance.Public, 10))
	usual := map[gen.Wire]string{gen.WireHTTP: ":80", gen.WireHTTPS: ":443"}[entrance.Wire]
	return string(entrance.Wire) + "://" + strings.TrimSuffix(authority, usual) + path
}

// requestTo returns a request to a listener, or nil for one that the host cannot reach or must not wake.
func (g *Graph) requestTo(l *Listener, wire gen.Wire) *Request {
	r := &Request{Wire: wire, Owner: l.Workload, Socket: l.Socket}
	switch {
	case l.Idle || l.Forwarded:
	case l.Socket != "" && l.Workload != nil && l.Workload.Within != nil:
		r.Address = l.Workload.Within.Name + ":" + l.Socket
	case l.Socket != "":
		r.Address = l.Socket
	case l.Namespace == "":
		r.Address = g.listenerAddress(l)
	default:
		r.Address = cmp.Or(g.bridgeAddress(l), g.publishedAddress(l))
	}
	if r.Address == "" {
		return nil
	}
	return r
}

// backendRequest returns the request that asks an HTTP backend for its route's path, or nil. A backup gets none, since it may be meant
// to rest.
func (g *Graph) backendRequest(l *Link) *Request {
	route := l.Route
	speaksHTTP := l.Reach == Open && isWeb(l.Wire) && !l.Mismatched()
	if l.From == nil || !speaksHTTP || route.Streams || route.Pattern || !slices.Contains(route.Serving(), l) {
		return nil
	}
	r := g.requestTo(l.Listener, l.Wire)
	if r == nil || (route.Path != "/" && route.Visits == nil && !route.Restricted) {
		return nil
	}
	host := cmp.Or(route.Site.Host, "localhost")
	if route.DropsHost && l.Socket == "" {
		host = cmp.Or(route.Group, FormatAddress(l.Address))
	}
	r.URL = string(l.Wire) + "://" + host + route.Path
	r.Site = route.Site
	if len(route.Serving()) == 1 {
		r.StandsBy = pick.Each(route.Visits, func(v *Visit) string { return v.Request.Key() })
	}
	// Only root sees that systemd holds a port for an idle service. A request for the site has woken that one anyway.
	if l.Listener.Owner == nil && l.Listener.Workload == nil && r.StandsBy == nil {
		return nil
	}
	return r
}

// protocolRequest returns the probe of a database or a FastCGI server, or nil. A database gets one for each protocol, however many
// listeners it has.
func (g *Graph) protocolRequest(l *Listener) *Request {
	switch {
	case l.Workload == nil:
		return nil
	case l.Wire == gen.WireFastcgi:
		return g.requestTo(l, l.Wire)
	case !IsDatabase(l.Wire):
		return nil
	}
	reachable := pick.Where(l.Workload.Listeners, func(other *Listener) bool {
		// MySQL blocks a host that keeps hanging up before it logs in, unless that host is its own.
		safe := l.Wire != gen.WireMysql || other.Socket != "" || (other.Namespace == "" && isLoopback(localAddress(other)))
		return other.Wire == l.Wire && safe && g.requestTo(other, l.Wire) != nil
	})
	preferred := pick.First(reachable, func(other *Listener) bool { return (other.Socket != "") == (l.Wire == gen.WireMysql) })
	if chosen := cmp.Or(preferred, pick.Last(reachable)); chosen == l {
		return g.requestTo(l, l.Wire)
	}
	return nil
}

// NeedsBackend reports whether a site's answer is one after which its backend is asked directly.
func NeedsBackend(r gen.Reply) bool {
	const badRequest, notFound, serverError = 400, 404, 500
	unrouted := r.Status == notFound && r.Said == TraefikNotFound
	return r.Outcome != gen.ReplyOutcomeAnswered || r.Status >= serverError || r.Status == badRequest || unrouted
}

// TraefikNotFound is the page that Traefik gives when no router takes a request.
const TraefikNotFound = "404 page not found"
