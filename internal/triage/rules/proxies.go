package rules

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// proxyConfigs finds the proxies that do not run on the config that is on disk.
func proxyConfigs(g *topology.Graph) []*Finding {
	return each(g, func(g *topology.Graph, w *topology.Workload) *Finding {
		if w.Proxy == nil || !w.Up() || pick.OrZero(w.Service).ReloadFailed || len(w.Ports()) == 0 {
			return nil
		}
		if refusal := refusedConfig(g, w); refusal.Message != "" {
			f := staleConfig(w, refusal).since(refusal.Time.Time)
			f.Via = g.Edges(w, pick.First(w.Complaints, func(c *topology.Complaint) bool { return c.Kind == gen.FindingKindPortTaken }))
			return f
		}
		unserved := pick.Where(w.Sites, func(s *topology.Site) bool { return len(s.Entrances) > 0 && !s.Listening() })
		if unserved == nil {
			return nil
		}
		site := unserved[0]
		address := topology.FormatAddress(site.Entrances[0].Address)
		summary := "The config of " + w.Name + " has " + site.Name + " on " + address + ", but it does not listen there."
		f := newFinding(gen.FindingKindConfigNotLoaded, warning, w.Subject, summary, reload(w))
		f.Sites = pick.Each(unserved, func(s *topology.Site) gen.Subject { return s.Subject })
		return f.fact("It has not been reloaded since " + site.Config.Source + " was written, or has refused that")
	})
}

// refusedConfig returns the error with which a proxy refused a reload that its service manager took for a success. One that has started
// new workers since has taken a later config.
func refusedConfig(g *topology.Graph, w *topology.Workload) gen.JournalEntry {
	if w.Engine != gen.EngineNginx || len(w.Processes) == 0 {
		return gen.JournalEntry{}
	}
	youngest := g.Started(pick.Last(w.Processes))
	return classify.BestClue(pick.Where(w.Log, func(e gen.JournalEntry) bool {
		return e.Request == nil && strings.Contains(e.Message, "[emerg]") && e.Time.After(youngest)
	})).Entry
}

// proxyErrors finds a proxy's own part in each request that failed.
func proxyErrors(g *topology.Graph) (found []*Finding) {
	for _, w := range g.Workloads {
		for _, v := range w.Failing {
			if v.Route.Site.Server != w || !w.Up() {
				continue
			}
			c := pick.First(w.Complaints, func(c *topology.Complaint) bool { return slices.Contains(c.Visits, v) })
			if f := proxyError(g, w, v, c); f != nil {
				f.Sites = []gen.Subject{v.Route.Site.Subject}
				found = append(found, f)
			}
		}
	}
	return found
}

// proxyError returns the proxy's finding for one failed request, or nil. The complaint is what it logged for that request, and may be
// nil.
func proxyError(g *topology.Graph, w *topology.Workload, v *topology.Visit, c *topology.Complaint) *Finding {
	route := v.Route
	root := g.Inspection(w, route.Root)
	rootIsGone := root != nil && pick.OrZero(root.Gap) == gen.GapMissing
	if rootIsGone && !topology.Failed(v.Probe.Reply) && w.Within == pick.OrZero(firstBackend(route)).Within {
		summary := "The root of " + route.Site.Name + ", " + route.Root + ", does not exist."
		f := newFinding(gen.FindingKindPathMissing, critical, w.Subject, summary, next.Command("namei -l", route.Root))
		f.Via = g.UnmountedEdges([]string{w.HostPath(route.Root)})
		return f.fact(absenceFact(root)).fact("It is set in " + route.Source)
	}
	if v.Probe.Outcome == gen.ReplyOutcomeLoop {
		return redirectLoop(w, v)
	}
	if route.PassesToItself() {
		summary := named(w.Subject) + " passes the requests for " + route.Site.Name + " to itself, in a loop."
		return newFinding(gen.FindingKindRedirectLoop, critical, w.Subject, summary, showRoute(route)).fact("The route is at " + route.Source)
	}
	if f := otherNetwork(g, w, v); f != nil {
		return f
	}
	if c == nil {
		return unexplainedByProxy(g, w, v)
	}
	if f := staleAddress(w, route, c); f != nil {
		return f
	}
	f := loggedErrorFinding(g, w, c, named(w.Subject)+" fails requests for "+route.Site.Name+".")
	f.Via = append(f.Via, g.UnmountedEdges([]string{w.HostPath(route.Root)})...)
	if c.Kind == gen.FindingKindPermissionDenied && len(f.Facts) == 0 && len(route.Links) == 0 {
		f.fact(permissionFact(w, root))
	}
	if route.HealthCheck != "" && c.Entry.Request == nil {
		f.fact("Its health check asks for " + route.HealthCheck)
	}
	return f.Add(backendAnswers(route)...)
}

// otherNetwork returns the finding of a Traefik that cannot reach a container which answers, or nil. Traefik takes the container's
// address on any one of its networks, even one that it is not on itself.
func otherNetwork(g *topology.Graph, w *topology.Workload, v *topology.Visit) *Finding {
	const gatewayTimeout = 504
	timedOut := v.Probe.Outcome == gen.ReplyOutcomeSilent || v.Probe.Status == gatewayTimeout
	backend := firstBackend(v.Route)
	if w.Engine != gen.EngineTraefik || w.Namespace == "" || !timedOut || backendAnswers(v.Route) == nil {
		return nil
	}
	apart := pick.Where(g.NetworkOwner(backend).Networks, func(n gen.ContainerNetworks) bool {
		return !slices.ContainsFunc(g.NetworkOwner(w).Networks, func(own gen.ContainerNetworks) bool { return own.Name == n.Name })
	})
	if apart == nil {
		return nil
	}
	f := affectedBy(w)
	f.Summary = named(w.Subject) + " gets no answer from " + backend.Name + ", and may be using its address on " + apart[0].Name +
		", a network that it is not on."
	f.Next = showMap()
	return f.fact("The label traefik.docker.network must name a network of both").fact(networksOf(g, w)).Add(backendAnswers(v.Route)...)
}

// firstBackend returns the workload behind a route's first link, or else the route's own server.
func firstBackend(route *topology.Route) *topology.Workload {
	if len(route.Links) == 0 || route.Links[0].Owner == nil {
		return route.Site.Server
	}
	return route.Links[0].Owner
}

// backendAnswers returns facts that name the backends which give a page when they are asked directly, and so are not at fault.
func backendAnswers(route *topology.Route) (facts []Fact) {
	for _, l := range route.Serving() {
		if l.Probe != nil && l.Probe.Outcome == gen.ReplyOutcomeAnswered && !topology.Failed(l.Probe.Reply) {
			facts = append(facts, Fact{Text: l.Listener.Subject().Name + " " + answerInWords(l.Probe.Reply) + " when it is asked directly"})
		}
	}
	return pick.AtMost(facts, limit.FindingBackendFacts)
}

// unexplainedByProxy returns the finding of a proxy that logs nothing, though no backend is at fault. It is nil if a backend may be.
func unexplainedByProxy(g *topology.Graph, w *topology.Workload, v *topology.Visit) *Finding {
	route, reply := v.Route, v.Probe.Reply
	facts := backendAnswers(route)
	if len(route.Links) > 0 && facts == nil && reply.Page != gen.ReplyPagePHPSource && reply.Outcome != gen.ReplyOutcomeHandshake {
		return nil
	}
	f := affectedBy(w, pick.Each(route.Serving(), (*topology.Link).Edge)...)
	f.Summary = named(w.Subject) + " " + answerInWords(reply) + " for " + route.Site.Name + "."
	f.Next = showRoute(route)
	f.Via = append(f.Via, g.UnmountedEdges([]string{w.HostPath(route.Root)})...)
	if route.Site.LacksTLS() {
		f.fact("Its config has plain HTTP on port 443, with TLS (ssl) not turned on" + whereSet(route.Site.Config.Source))
	}
	if route.Fixed {
		f.fact("Its config gives that answer itself" + whereSet(route.Source))
	}
	if route.HealthCheck != "" {
		f.fact("Its health check asks for " + route.HealthCheck)
	}
	return f.Add(facts...).quote(w.Subject, gen.JournalEntry{Identifier: "page", Message: reply.Said})
}

// redirectLoop returns the finding of a site that redirects in a circle. It names a backend that redirects when it is asked directly.
func redirectLoop(w *topology.Workload, v *topology.Visit) *Finding {
	f := newFinding(gen.FindingKindRedirectLoop, critical, w.Subject,
		named(w.Subject)+" sends the visitors of "+v.Route.Site.Name+" round in a redirect loop.", showRoute(v.Route))
	f.fact(strings.Join(pick.AtMost(v.Probe.Urls, limit.NamesInSentence), " redirects to "))
	for _, l := range v.Route.Serving() {
		if l.Probe != nil && len(l.Probe.Urls) > 1 && strings.HasPrefix(pick.Last(l.Probe.Urls), "https:") && l.Wire == gen.WireHTTP {
			f.fact(l.Listener.Subject().Name + " redirects plain HTTP to HTTPS, so it may need the header X-Forwarded-Proto")
		}
	}
	return f.fact("The route is at " + v.Route.Source)
}

// staleAddress returns the finding of a proxy that logs a backend which its config does not lead to, or no longer does. It is nil for
// any other.
func staleAddress(w *topology.Workload, route *topology.Route, c *topology.Complaint) *Finding {
	used := pick.OrZero(c.Entry.Request).Upstream
	open := pick.Where(route.Serving(), func(l *topology.Link) bool { return l.Reach == topology.Open })
	isInConfig := func(l *topology.Link) bool { return l.Route.Site == route.Site && l.LeadsTo(*used) }
	if used == nil || open == nil || slices.ContainsFunc(w.Backends(), isInConfig) {
		return nil
	}
	l := open[0]
	now := "its config on disk says " + topology.FormatAddress(l.Address) + ": it has not been reloaded"
	if l.Port == used.Port && !topology.IsIP(l.Host) && l.Socket == "" {
		now = "it resolved " + l.Host + " when it started, and " + l.Listener.Subject().Name + " has a new address, " +
			phrase.List(pick.Distinct(l.Addresses))
	}
	summary := named(w.Subject) + " still sends requests to " + topology.FormatAddress(*used) + ": " + now + "."
	f := newFinding(gen.FindingKindStaleAddress, critical, w.Subject, summary, reload(w))
	return f.quote(w.Subject, c.Entry)
}
