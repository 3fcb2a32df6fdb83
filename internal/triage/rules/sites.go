package rules

import (
	"guardian/gen"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// sites finds what visitors lose. Each finding is an effect of its root cause, and makes that critical.
func sites(g *topology.Graph) (found []*Finding) {
	for _, site := range g.Sites {
		var visits []*topology.Visit
		for _, route := range site.Routes {
			visits = append(visits, route.Visits...)
		}
		if failed := pick.Where(visits, func(v *topology.Visit) bool { return v.Fails }); failed != nil {
			found = append(found, failingSite(site, failed))
		} else if f := unservedSite(site); f != nil {
			found = append(found, f)
		} else if f := untrustedSite(g, site); f != nil {
			found = append(found, f)
		} else if f := failingPage(site); f != nil {
			found = append(found, f)
		}
	}
	return found
}

func siteDown(site *topology.Site, what string) *Finding {
	step := next.Call(gen.HostMapName, gen.NextStepArguments{Site: &site.Name})
	f := newFinding(gen.FindingKindSiteDown, critical, site.Subject, named(site.Subject)+" "+what+".", step)
	f.Symptom = true
	return f
}

func servedBy(site *topology.Site) []topology.Edge {
	if site.Server == nil {
		return nil
	}
	return []topology.Edge{{To: site.Server.Subject, Kind: gen.EdgeKindServes, Basis: gen.BasisConfigured}}
}

// edgesOfFailures returns the edges from a site to the backends of the requests that failed, and then to its proxy.
func edgesOfFailures(site *topology.Site, failed []*topology.Visit) (edges []topology.Edge) {
	for _, v := range failed {
		edges = append(edges, pick.Each(v.Route.Serving(), (*topology.Link).Edge)...)
	}
	return append(edges, servedBy(site)...)
}

func failingSite(site *topology.Site, failed []*topology.Visit) *Finding {
	v := failed[0]
	what := answerInWords(v.Probe.Reply)
	if v.Route.Path != "/" {
		what += " on " + v.Route.Path
	}
	f := siteDown(site, what).fact(shadowFact(site))
	f.Via = edgesOfFailures(site, failed)
	if v.Worked {
		f.fact("The same request used to give a page")
	}
	f.AsEffect = &Wording{f.Kind, f.Summary}
	// With no cause found, the deepest that is known of it stands in for one.
	if l := pick.First(v.Route.Serving(), func(*topology.Link) bool { return true }); l != nil && l.From != nil {
		f.Summary += " Its requests go to " + topology.FormatAddress(l.Address) + "."
	}
	if v.Probe.Outcome == gen.ReplyOutcomeHandshake || site.Server == nil || len(v.Route.Links) > 0 {
		f.AloneQuote = &Fact{Text: v.Probe.Said, From: site.Subject}
	}
	return f
}

// unservedSite returns the finding of a site whose server does not listen, or nil. A proxy's stock page is no loss.
func unservedSite(site *topology.Site) *Finding {
	if site.Listening() || len(site.Entrances) == 0 || (site.Host == "" && !site.HasBackends()) {
		return nil
	}
	f := siteDown(site, "takes no connections")
	f.Role = IfEffect
	f.Via = servedBy(site)
	if site.Server == nil {
		f.Via = pick.Each(site.Routes[0].Links, (*topology.Link).Edge)
	}
	return f
}

// untrustedSite returns the finding of a site that browsers refuse for its certificate, or nil.
func untrustedSite(g *topology.Graph, site *topology.Site) *Finding {
	fault := servedFault(g, site)
	if fault == nil || fault.Severity != critical || site.Host == "" {
		return nil
	}
	f := siteDown(site, "has a certificate that browsers refuse")
	f.Role = IfEffect
	f.Via = []topology.Edge{{To: fault.Subject, Kind: gen.EdgeKindPresents, Basis: gen.BasisObserved}}
	return f
}

// shadowFact names the config that a proxy ignores because an earlier one has the same name.
func shadowFact(site *topology.Site) string {
	if site == nil || site.Hides == "" {
		return ""
	}
	return site.Config.Source + " comes first, so the same name at " + site.Hides + " is ignored"
}
