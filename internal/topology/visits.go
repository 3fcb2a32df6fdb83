package topology

import (
	"net/url"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

// A Visit is a request for a route, and what came of it.
type Visit struct {
	Request Request
	Route   *Route
	Probe   *gen.Probe // nil if it was not sent
	Fails   bool
	Worked  bool    // its status is a fault only because the same path used to give a page
	Logged  *Streak // set if it is a visitor's, whose probe stands for the last line that the proxy logged
}

// The statuses that triage tells apart.
const (
	statusOK          = 200
	statusRedirect    = 300
	statusBadRequest  = 400
	statusForbidden   = 403
	statusNotFound    = 404
	statusTooLarge    = 413
	statusServerError = 500
)

func (g *Graph) addVisits() {
	for _, site := range g.Sites {
		for _, route := range site.Routes {
			for _, request := range g.siteRequests(route) {
				route.Visits = append(route.Visits, &Visit{Request: request, Route: route, Probe: withPageFault(g.probes[request.Key()], route)})
			}
			g.addBackendProbes(route)
			for _, v := range pick.Where(route.Visits, (*Visit).Tried) {
				g.judgeVisit(v)
			}
		}
	}
}

func (g *Graph) addBackendProbes(route *Route) {
	for _, l := range route.Links {
		if request := g.backendRequest(l); request != nil {
			l.Probe = g.probes[request.Key()]
		} else if l.From == nil && route.Visits != nil {
			l.Probe = route.Visits[0].Probe
		}
		// A backend that fails behind a login, or beside others that work, is met by no request for the site.
		if l.From != nil && l.Owner != nil && l.Probe != nil && Failed(l.Probe.Reply) && (route.Visits == nil || len(route.Serving()) > 1) {
			v := &Visit{Route: route, Probe: l.Probe, Fails: true}
			for _, w := range g.appendDependencies(l.Owner, nil) {
				w.Failing = append(w.Failing, v)
			}
		}
	}
}

// Tried reports whether a request was sent.
func (v *Visit) Tried() bool { return v.Probe != nil && v.Probe.Outcome != gen.ReplyOutcomeUntried }

// Failed reports whether an answer is one that no healthy site gives. A 501 or a 505 only refuses the kind of request.
func Failed(r gen.Reply) bool {
	const notImplemented, badVersion = 501, 505
	if r.Outcome == gen.ReplyOutcomeAnswered {
		return r.Page != "" || (r.Status >= statusServerError && r.Status != notImplemented && r.Status != badVersion)
	}
	return r.Outcome != gen.ReplyOutcomeUntried
}

// Suspect reports whether an answer is a fault or, like a 404, may be one.
func Suspect(r gen.Reply) bool {
	return Failed(r) || r.Status == statusBadRequest || r.Status == statusForbidden || r.Status == statusNotFound
}

func (g *Graph) judgeVisit(v *Visit) {
	reply, site := v.Probe.Reply, v.Route.Site
	hungUp := reply.Outcome == gen.ReplyOutcomeClosed || reply.Outcome == gen.ReplyOutcomeHandshake
	turnsStrangersAway := site.Host == "" && !site.HasBackends() && hungUp
	switch {
	case turnsStrangersAway, v.Route.Fixed && reply.Outcome == gen.ReplyOutcomeClosed, g.rateLimitedAlone(v):
	case Failed(reply):
		v.Fails = true
	case Suspect(reply) && !v.Route.Fixed:
		v.Worked = g.usedToWork(v)
		loops := reply.Status == statusBadRequest && v.Route.PassesToItself()
		v.Fails = v.Worked || g.rootIsGone(v) || g.loggedFault(v) || isTraefikNotFound(v) || loops
	}
	for _, w := range g.Path(v) {
		if v.Fails {
			w.Failing = append(w.Failing, v)
		} else {
			w.Answering = true
		}
	}
}

// Path lists the workloads that a request meets or may meet: the proxy, its backends, and what those depend on.
func (g *Graph) Path(v *Visit) (path []*Workload) {
	if server := v.Route.Site.Server; server != nil {
		path = append(path, server)
	}
	for _, l := range v.Route.Serving() {
		path = g.appendDependencies(l.Owner, path)
	}
	return path
}

// appendDependencies adds a workload to a path, and all that it leads to.
func (g *Graph) appendDependencies(w *Workload, path []*Workload) []*Workload {
	if w == nil || slices.Contains(path, w) {
		return path
	}
	path = append(path, w)
	if w.IsDatabase() {
		return path
	}
	for _, l := range slices.Concat(w.Backends(), w.Links) {
		path = g.appendDependencies(l.Owner, path)
	}
	databases, _ := g.Databases(w)
	for _, db := range databases {
		path = g.appendDependencies(db, path)
	}
	return path
}

// Covers reports whether a record was written while the request was under way. The slack is for clocks and for a writer that logs
// after it has answered.
func (v *Visit) Covers(e gen.JournalEntry) bool {
	before, after := limit.RequestLogLead, limit.RequestLogLag
	if v.Logged != nil { // its time is that of its end
		before = after
	}
	at := e.Time.Time
	return !at.Before(v.Probe.StartedAt.Add(-before)) && at.Before(v.Probe.EndedAt.Add(after))
}

// About reports whether a proxy's record is about this request, or about none in particular.
func (v *Visit) About(e gen.JournalEntry) bool {
	if e.Request == nil {
		return true
	}
	return slices.ContainsFunc(append([]string{v.Probe.URL}, v.Probe.Urls...), func(requested string) bool {
		u, err := url.Parse(requested)
		if err != nil {
			return false
		}
		sameHost := e.Request.Host == "" || u.Host == "" || e.Request.Host == u.Hostname()
		return sameHost && (e.Request.Path == "" || e.Request.Path == u.Path)
	})
}

// rateLimitedAlone reports whether a rate limit turned a request away while it turned away nobody else's.
func (g *Graph) rateLimitedAlone(v *Visit) bool {
	server := v.Route.Site.Server
	if server == nil || v.Probe.Status < statusServerError {
		return false
	}
	limited := pick.Where(server.Log, func(e gen.JournalEntry) bool {
		return strings.Contains(e.Message, "limiting ") && g.Recent(e.Time.Time)
	})
	return limited != nil && !slices.ContainsFunc(limited, func(e gen.JournalEntry) bool { return !v.Covers(e) })
}

// rootIsGone reports whether a 404 comes from a site whose directory does not exist.
func (g *Graph) rootIsGone(v *Visit) bool {
	server := v.Route.Site.Server
	if server == nil || v.Route.Root == "" || slices.ContainsFunc(v.Route.Links, func(l *Link) bool { return l.Wire != gen.WireFastcgi }) {
		return false
	}
	return pick.OrZero(pick.OrZero(g.Inspection(server, v.Route.Root)).Gap) == gen.GapMissing
}

// isTraefikNotFound reports whether an answer is Traefik's own 404 for a route that its config has. A backend written in Go may give the
// same page.
func isTraefikNotFound(v *Visit) bool {
	server := v.Route.Site.Server
	return server != nil && server.Engine == gen.EngineTraefik && v.Probe.Said == TraefikNotFound &&
		!slices.ContainsFunc(v.Route.Links, func(l *Link) bool {
			return !l.Broken() && (l.Probe == nil || l.Probe.Status == 0 || l.Probe.Status == statusNotFound)
		})
}

// routineRefusal matches what a healthy server logs when a stranger asks for a page that it does not have, or may not see.
var routineRefusal = lazy.Regexp(`(?i)directory index|no matching directoryindex|not ?found|no route|routing ?error|does not exist: /|` +
	`no such file|unauthori|unauthenticated|forbidden|csrf|token|api.?key|not allowed|missing|required|bad request`)

// setupFault matches the errors that show a fault of the setup, even though the request was only refused.
var setupFault = lazy.Regexp(`(?i)primary script unknown|permission denied|denied by server configuration|symbolic link not allowed|` +
	`host header|http_host|disallowed ?host|blocked hosts?|untrusted (host|domain)|trusted.?prox|x-forwarded-for`)

// loggedFault reports whether a hop logged an error for a request that it refused. A catch-all gets a Host that it may rightly refuse.
func (g *Graph) loggedFault(v *Visit) bool {
	site := v.Route.Site
	if v.Probe.Status == statusBadRequest && site.Host == "" {
		return false
	}
	wantsTLS := strings.Contains(v.Probe.Said, "plain HTTP request") || strings.Contains(v.Probe.Said, "HTTPS server")
	if site.Host != "" && (wantsTLS || setupFault().MatchString(v.Probe.Said)) {
		return v.Probe.Status == statusBadRequest || strings.Contains(strings.ToLower(v.Probe.Said), "host")
	}
	for _, w := range pick.Where(g.Path(v), func(w *Workload) bool { return !w.IsDatabase() }) {
		for _, e := range pick.Where(w.Log, func(e gen.JournalEntry) bool { return v.Covers(e) && v.About(e) }) {
			clue := classify.ReadClue(e)
			if setupFault().MatchString(e.Message) && (site.Host != "" || w == site.Server || e.Request != nil) {
				return true
			}
			isFault := clue.Weight == classify.Certain && !routineRefusal().MatchString(clue.Text())
			if isFault && v.Route.Path == "/" && v.Probe.Status != statusForbidden {
				return true
			}
		}
	}
	return false
}

// usedToWork reports whether this process, or the access log, has seen the same path give a page, and never since it began to fail.
func (g *Graph) usedToWork(v *Visit) bool {
	site := v.Route.Site
	if slices.Contains(g.Stack.AnsweredBefore, v.Probe.URL) {
		return true
	}
	if site.Server == nil {
		return false
	}
	pages, refusals := 0, 0
	for _, e := range site.Server.Log {
		switch r := pick.OrZero(e.Request); {
		case r.Status == 0 || r.Own || r.Path != v.Route.Path || !site.ownsLogLine(e):
		case r.Status == v.Probe.Status:
			refusals++
		case r.Status >= statusOK && r.Status < statusRedirect && refusals > 0:
			return false
		case r.Status >= statusOK && r.Status < statusRedirect:
			pages++
		}
	}
	// One visitor's 403 may be that visitor's own.
	return pages > 0 && (refusals >= limit.RefusalStreak || (refusals > 0 && v.Probe.Status == statusNotFound))
}

// ownsLogLine reports whether a line of an access log is surely about this site: it names the host, or no other site writes that log.
func (s *Site) ownsLogLine(e gen.JournalEntry) bool {
	if e.Request.Host != "" {
		return slices.Contains(s.Config.Names, e.Request.Host)
	}
	return !slices.ContainsFunc(s.Server.Sites, func(other *Site) bool {
		return other.Subject != s.Subject && !other.hasOnlyFixedAnswers() && other.Config.AccessLog == s.Config.AccessLog
	}) && (e.File == "" || e.File == s.Config.AccessLog)
}
