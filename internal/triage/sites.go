package triage

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// The sites as guardian serve shows and records them.

// Sites returns the state of each site, worst first. The roots must be those of the same map, with no effect left off.
func Sites(g *topology.Graph, roots []gen.Root, screen Screen) []gen.WatchedSite {
	words := presenter{screen}
	hosts := map[string][]*topology.Site{}
	for _, site := range pick.Where(g.Sites, worthWatching) {
		hosts[site.Name] = append(hosts[site.Name], site)
	}
	var sites []gen.WatchedSite
	for _, same := range hosts {
		sites = append(sites, words.watchedSite(g, same, roots))
	}
	slices.SortFunc(sites, func(a, b gen.WatchedSite) int {
		return cmp.Or(slices.Index(gen.SiteStateValues, a.State)-slices.Index(gen.SiteStateValues, b.State), cmp.Compare(a.Name, b.Name))
	})
	return sites
}

// worthWatching reports whether a site is listed. A hop of another site is not, nor a catch-all that passes nothing on and gets no
// request.
func worthWatching(site *topology.Site) bool {
	return !site.Inner() && (site.Host != "" || site.HasBackends() || visitsOf(site) != nil)
}

func visitsOf(sites ...*topology.Site) (visits []*topology.Visit) {
	for _, site := range sites {
		for _, route := range site.Routes {
			visits = append(visits, route.Visits...)
		}
	}
	return visits
}

// watchedSite makes one site of the virtual hosts of one name.
func (w presenter) watchedSite(g *topology.Graph, same []*topology.Site, roots []gen.Root) gen.WatchedSite {
	site := gen.WatchedSite{Name: w.name(same[0].Subject)}
	visits := visitsOf(same...)
	tried := pick.Where(visits, (*topology.Visit).Tried)
	frontPage := pick.Where(tried, func(v *topology.Visit) bool { return v.Route.Path == "/" })
	secure := func(v *topology.Visit) bool { return v.Probe.Certificate != nil && v.Request.Wire == gen.WireHTTPS }
	anyVisit := func(*topology.Visit) bool { return true }
	failed := pick.First(tried, func(v *topology.Visit) bool { return v.Fails })
	shown := cmp.Or(failed, pick.First(frontPage, secure), pick.First(frontPage, anyVisit), pick.First(tried, anyVisit))
	if shown != nil {
		site.URL = w.optional(shown.Request.URL)
		site.CheckedAt = &shown.Probe.StartedAt
	}
	if shown != nil && shown.Probe.Outcome == gen.ReplyOutcomeAnswered {
		took := shown.Probe.EndedAt.Sub(shown.Probe.StartedAt.Time)
		site.HTTPStatus = &shown.Probe.Status
		site.ResponseMS = new(max(0, took.Milliseconds()))
	}
	if v := pick.First(tried, secure); v != nil {
		site.Certificate = w.siteCertificate(g, *v.Probe.Certificate, same[0].Host)
	}
	if root, own, found := findingOf(roots, gen.Subject{Type: gen.SubjectTypeSite, Name: site.Name}); found {
		site.State = gen.SiteStateDegraded
		site.Detail = own.Summary
		site.Cause = &root.Subject
		if own.Severity == gen.FindingSeverityCritical {
			site.State = gen.SiteStateDown
		}
		return site
	}
	site.State, site.Detail = stateWithoutFinding(same, visits, shown)
	return site
}

func stateWithoutFinding(same []*topology.Site, visits []*topology.Visit, shown *topology.Visit) (gen.SiteState, string) {
	untried := pick.First(visits, func(v *topology.Visit) bool { return v.Probe != nil && v.Probe.Gap != nil })
	switch {
	case shown != nil && shown.Fails:
		return gen.SiteStateDown, "It fails, and its finding is ignored or silenced."
	case shown != nil && shown.Probe.Outcome == gen.ReplyOutcomeAnswered:
		return gen.SiteStateUp, fmt.Sprintf("It answers %d.", shown.Probe.Status)
	case shown != nil:
		return gen.SiteStateUp, "It turns the request away, as its config says."
	case !slices.ContainsFunc(same, (*topology.Site).Listening):
		return gen.SiteStateStopped, "Nothing listens at its address."
	case untried == nil:
		return gen.SiteStateUnknown, "It has no page that Guardian can ask for at an address of this host."
	case *untried.Probe.Gap == gen.GapNotConfigured:
		return gen.SiteStateUnknown, "The config turns its probe off."
	case *untried.Probe.Gap == gen.GapCircuitOpen:
		soon := phrase.Elapsed(limit.ProbeReuseTime)
		return gen.SiteStateUnknown, "It failed, and something behind it has started since. It is asked again within " + soon + "."
	}
	return gen.SiteStateUnknown, "It was not asked: see what was not checked."
}

// findingOf returns a subject's finding under the worst root that has one, with that root.
func findingOf(roots []gen.Root, of gen.Subject) (_ gen.Root, _ gen.Finding, found bool) {
	for _, root := range roots {
		for _, f := range Flatten([]gen.Root{root}) {
			if f.Subject == of {
				return root, f, true
			}
		}
	}
	return gen.Root{}, gen.Finding{}, false
}

func (w presenter) siteCertificate(g *topology.Graph, served gen.ServedCertificate, host string) *gen.WatchedSiteCertificate {
	const hoursInDay = 24
	days := math.Floor(served.NotAfter.Sub(g.Now).Hours() / hoursInDay)
	shown := &gen.WatchedSiteCertificate{Issuer: w.plain(served.Issuer), NotAfter: served.NotAfter, DaysLeft: int64(days)}
	dates := gen.Certificate{Issuer: served.Issuer, NotBefore: &served.NotBefore, NotAfter: &served.NotAfter}
	if fault := classify.CertificateFault(dates, g.Now, g.Thresholds); fault.Kind != "" {
		shown.Problem = new("It " + fault.Summary + ".")
	} else if classify.Misnamed(served, host) {
		shown.Problem = new("It is not for this name.")
	}
	return shown
}
