package impact

import (
	"net"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// An endpoint is something that can be asked from outside: one route of a site, or a configured check.
type endpoint struct {
	gen.Subject
	path string // of a site's route
}

// A state is what one view shows of an endpoint.
type state int

const (
	missing state = iota // the map does not have it
	unprobed
	answers
	fails
)

func subjectsOf(endpoints []endpoint) []gen.Subject {
	return pick.Distinct(pick.Each(endpoints, func(f endpoint) gen.Subject { return f.Subject }))
}

func names(endpoints []endpoint) []string {
	return pick.Each(subjectsOf(endpoints), func(s gen.Subject) string { return s.Name })
}

func checkEndpoint(c gen.Check) endpoint {
	return endpoint{Subject: gen.Subject{Type: gen.SubjectTypeCheck, Name: c.Name}}
}

// endpoints returns the routes and checks that fit. A site that only another proxy reaches is a part of that proxy's sites.
func (v View) endpoints(route func(*topology.Route) bool, check func(gen.Check) bool) (found []endpoint) {
	for _, site := range pick.Where(v.Map.Sites, func(s *topology.Site) bool { return !s.Inner() }) {
		for _, r := range pick.Where(site.Routes, route) {
			found = append(found, endpoint{site.Subject, r.Path})
		}
	}
	return pick.Distinct(append(found, pick.Each(pick.Where(v.Map.Checks.Results, check), checkEndpoint)...))
}

func (v View) allEndpoints() []endpoint {
	return v.endpoints(func(*topology.Route) bool { return true }, func(gen.Check) bool { return true })
}

// among reports whether a workload is one of the subjects. A container counts as one if Docker is.
func among(w *topology.Workload, subjects []gen.Subject) bool {
	if w == nil {
		return false
	}
	return slices.Contains(subjects, w.Subject) || (w.Container != nil && slices.Contains(subjects, topology.UnitSubject("docker.service")))
}

// dependentEndpoints lists the endpoints that depend on the subjects: by the map, or because a finding about one has taken them down.
func (v View) dependentEndpoints(subjects []gen.Subject) []endpoint {
	var affected []gen.Subject
	for _, root := range pick.Where(v.Findings, func(r gen.Root) bool { return blames(r, subjects) }) {
		affected = append(affected, pick.Each(chain(root), func(f gen.Finding) gen.Subject { return f.Subject })...)
	}
	passes := func(r *topology.Route) bool {
		failing := slices.Contains(affected, r.Site.Subject) && v.state(endpoint{r.Site.Subject, r.Path}) == fails
		return failing || slices.Contains(subjects, r.Site.Subject) ||
			slices.ContainsFunc(v.Map.Path(&topology.Visit{Route: r}), func(w *topology.Workload) bool { return among(w, subjects) })
	}
	sites := names(v.endpoints(passes, func(gen.Check) bool { return false }))
	return v.endpoints(passes, func(c gen.Check) bool {
		host, _, _ := net.SplitHostPort(c.Endpoint) // a check of a unit or container has none
		return slices.Contains(affected, checkEndpoint(c).Subject) || slices.Contains(sites, host) || among(v.checked(c), subjects)
	})
}

// checked returns the workload that a check asks, or nil.
func (v View) checked(c gen.Check) *topology.Workload {
	switch {
	case c.Unit != nil:
		return v.Map.Unit(c.Unit.Name)
	case c.Container != nil:
		return v.Map.Workload(topology.ContainerSubject(c.Container.Name))
	case c.Endpoint != "":
		return v.Map.CheckTarget(c).Owner
	}
	return nil
}

// routes returns the routes that an endpoint stands for. A site may be written twice, as for HTTP and for HTTPS.
func (v View) routes(f endpoint) (routes []*topology.Route) {
	for _, site := range v.Map.Sites {
		if f.Type == gen.SubjectTypeSite && (site.Name == f.Name || slices.Contains(site.Config.Names, f.Name)) {
			routes = append(routes, pick.Where(site.Routes, func(r *topology.Route) bool { return r.Path == f.path })...)
		}
	}
	return routes
}

// state returns the worst that the probes show of an endpoint. It does not go by what a log says of visitors, which may be from before the
// change.
func (v View) state(f endpoint) (worst state) {
	for _, c := range pick.Where(v.Map.Checks.Results, func(c gen.Check) bool { return checkEndpoint(c) == f }) {
		switch status, _ := classify.JudgeCheck(c, v.Map.Thresholds); status {
		case gen.StatusHealthy:
			return answers
		case gen.StatusDegraded:
			return fails
		default:
			return unprobed
		}
	}
	for _, r := range v.routes(f) {
		tried := pick.Where(r.Visits, (*topology.Visit).Tried)
		closed := tried == nil && v.Map.Ports.Gap == nil && len(r.Site.Entrances) > 0 && !r.Site.Listening()
		switch {
		case closed, v.refusedByBrowsers(r.Site), slices.ContainsFunc(tried, func(visit *topology.Visit) bool { return visit.Fails }):
			worst = fails
		case tried != nil:
			worst = max(worst, answers)
		default:
			worst = max(worst, unprobed)
		}
	}
	return worst
}

// refusedByBrowsers reports whether a site is down for its certificate, though it answers a probe.
func (v View) refusedByBrowsers(site *topology.Site) bool {
	return slices.ContainsFunc(v.Findings, func(r gen.Root) bool {
		bad := r.Subject.Type == gen.SubjectTypeCertificate && r.Severity == gen.FindingSeverityCritical
		return bad && involves(r, []gen.Subject{site.Subject})
	})
}

// answersItself reports whether an endpoint's app is up and gives an error of its own, so that no waiting will help.
func (v View) answersItself(f endpoint) bool {
	const serverError = 500
	return slices.ContainsFunc(v.routes(f), func(r *topology.Route) bool {
		return slices.ContainsFunc(r.Visits, func(visit *topology.Visit) bool { return visit.Fails && visit.Probe.Status == serverError })
	})
}

// brokenSince returns the endpoints that answered before, and now fail or are gone. A site that has gone while another has come was
// renamed.
func brokenSince(before, after View, endpoints []endpoint) []endpoint {
	sitesBefore := subjectsOf(before.allEndpoints())
	sitesAfter := subjectsOf(after.allEndpoints())
	renamed := slices.ContainsFunc(after.allEndpoints(), func(f endpoint) bool {
		return !slices.Contains(sitesBefore, f.Subject) && after.directApp(f) == nil
	})
	return pick.Where(endpoints, func(f endpoint) bool {
		now := after.state(f)
		gone := now == missing && !slices.Contains(sitesAfter, f.Subject) && !renamed && !lostSource(before, after)
		return before.state(f) == answers && (now == fails || leftItsPort(before, after, f) || gone && !after.proxiesTo(before.directApp(f)))
	})
}

// leftItsPort reports whether a site is still there, but no longer at a port where browsers found it.
func leftItsPort(before, after View, f endpoint) bool {
	const http, https = 80, 443
	takes := func(v View, port int64) bool {
		return slices.ContainsFunc(v.routes(f), func(r *topology.Route) bool {
			return slices.ContainsFunc(r.Site.Entrances, func(e *topology.Entrance) bool { return e.Public == port && e.Listener != nil })
		})
	}
	left := func(port int64) bool { return takes(before, port) && !takes(after, port) }
	return after.routes(f) != nil && !lostSource(before, after) && (left(http) || left(https))
}

// directApp returns the app whose own port an endpoint is, or nil. The map has such a site only while no proxy passes requests to the app.
func (v View) directApp(f endpoint) *topology.Workload {
	for _, r := range v.routes(f) {
		if r.Site.Server == nil && len(r.Links) > 0 {
			return r.Links[0].Owner
		}
	}
	return nil
}

// proxiesTo reports whether a proxy's site reaches an app, which may be that of another view.
func (v View) proxiesTo(app *topology.Workload) bool {
	reaches := func(l *topology.Link) bool {
		return l.Reach == topology.Open && among(l.Owner, []gen.Subject{app.Subject})
	}
	passes := func(r *topology.Route) bool { return r.Site.Server != nil && slices.ContainsFunc(r.Links, reaches) }
	return app != nil && slices.ContainsFunc(v.Map.Sites, func(s *topology.Site) bool { return slices.ContainsFunc(s.Routes, passes) })
}

// lostSource reports whether the later view lacks a source that the earlier one had.
func lostSource(before, after View) bool {
	was, now := before.Map, after.Map
	return (was.Services.Gap == nil && now.Services.Gap != nil) || (was.Containers.Gap == nil && now.Containers.Gap != nil) ||
		(was.Ports.Gap == nil && now.Ports.Gap != nil)
}
