package rules

import (
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// probeGaps returns a gap for each reason for which sites got no request.
func probeGaps(g *topology.Graph) (gaps []Gap) {
	var reasons []string
	sites := map[string][]string{}
	untried := map[string]gen.Gap{} // for the requests that were planned
	note := func(site *topology.Site, why string) {
		reasons = append(reasons, why)
		sites[why] = append(sites[why], site.Name)
	}
	for _, site := range g.Sites {
		for _, route := range site.Routes {
			for _, v := range route.Visits {
				if v.Probe != nil && !v.Tried() {
					gap := pick.OrZero(v.Probe.Gap)
					note(site, whyUntried(gap))
					untried[whyUntried(gap)] = gap
				}
			}
		}
		if why := whyUnplanned(g, site); why != "" {
			note(site, why)
		}
	}
	for _, why := range pick.Distinct(reasons) {
		cause, planned := untried[why]
		byDesign := !planned || cause == gen.GapNotConfigured
		gap := gapIn(gen.UncheckedAreaSites, "requests to "+phrase.FirstFew(pick.Distinct(sites[why])), why)
		gaps = append(gaps, gap.neededIf(!byDesign && cause != gen.GapCircuitOpen).detailIf(byDesign))
	}
	return gaps
}

// protocolProbeGaps returns the gaps for the databases and FastCGI servers whose probe could not be sent.
func protocolProbeGaps(g *topology.Graph) (gaps []Gap) {
	untried := pick.Where(g.Listeners, func(l *topology.Listener) bool {
		p := pick.OrZero(l.Probe)
		return p.Outcome == gen.ReplyOutcomeUntried && pick.OrZero(p.Gap) != gen.GapNotConfigured
	})
	why := func(l *topology.Listener) string { return whyUntried(pick.OrZero(l.Probe.Gap)) }
	for _, reason := range pick.Distinct(pick.Each(untried, why)) {
		alike := pick.Where(untried, func(l *topology.Listener) bool { return why(l) == reason })
		names := pick.Distinct(pick.Each(alike, func(l *topology.Listener) string { return l.Subject().Name }))
		cause := pick.OrZero(alike[0].Probe.Gap)
		gap := gapIn(gen.UncheckedAreaSites, "probes of "+phrase.FirstFew(names), reason)
		gaps = append(gaps, gap.neededIf(readFailed(cause)).detailIf(cause == gen.GapDenied))
	}
	return gaps
}

// whyUnplanned says why a site, or a part of it, is not meant to get a request. It is empty if all of it is.
func whyUnplanned(g *topology.Graph, site *topology.Site) string {
	switch {
	case site.Unrequested() > 0:
		return "Only the first routes of a site are requested."
	case site.Unreachable():
		return "It is in a container that this host has no bridge to, and its port is not published."
	case g.HeldElsewhere(site):
		return "It listens on an address that this host does not hold now."
	case site.Host != "" && slices.ContainsFunc(site.Routes, func(r *topology.Route) bool { return r.Path == "/" && r.Restricted }):
		return "It asks for a login, or lets only some addresses in."
	}
	return ""
}

func whyUntried(gap gen.Gap) string {
	switch gap {
	case gen.GapTimedOut, gen.GapTooLarge:
		return "There were more sites than one call has time for."
	case gen.GapNotConfigured:
		return "The config turns these probes off."
	case gen.GapCircuitOpen:
		return "It failed before something was started, and is asked again within " + phrase.Elapsed(limit.ProbeReuseTime) + "."
	default:
		return classify.WhyUnread(gap)
	}
}
