package topology

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/lazy"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// A site can answer a probe and fail on its other pages. Guardian repeats no visitor's request, so for those it goes by the
// proxy's logs.

// A page is a path of a site, and how its latest requests went.
type page struct {
	site      *Site
	path      string
	workedAt  time.Time          // when it last gave a page
	failedAt  int                // the place in the log of its last failure
	mendedAt  int                // and of the page that last ended a server's errors
	streak    []gen.JournalEntry // the access log's lines of the failures since it last worked
	among     int                // how many requests those failures were among, if others worked between them
	ownErrors []gen.JournalEntry // the proxy's lines about its own files, which may leave the status at 200
}

// addLoggedVisits makes a visit of the latest request for each page that keeps failing, on a site whose probes went well.
func (g *Graph) addLoggedVisits() {
	for _, w := range pick.Where(g.Workloads, func(w *Workload) bool { return w.Proxy != nil && w.Up() }) {
		pages, bursts := pagesOf(w)
		failing := pick.Where(pages, func(p *page) bool { return g.stillFails(p, pages) })
		for _, b := range bursts {
			isKnown := func(p *page) bool { return p.site == b.site && phrase.FoldedPath(p.path) == b.path }
			if p := g.judgeBurst(b, pages); p != nil && !slices.ContainsFunc(failing, isKnown) {
				failing = append(failing, p)
			}
		}
		for _, p := range pick.AtMost(failing, limit.FailingPages) {
			g.addLoggedVisit(p)
		}
	}
}

// pagesOf goes through a proxy's logs, and returns each path's record, and each burst of the paths that fold to one name.
func pagesOf(proxy *Workload) (pages []*page, bursts []*burst) {
	type place struct{ host, file string }
	type key struct {
		site *Site
		path string
	}
	sites := map[place]*Site{}
	known := map[key]*page{}
	folded := map[key]*burst{}
	for i, e := range pick.Where(proxy.Log, func(e gen.JournalEntry) bool { return strings.HasPrefix(pick.OrZero(e.Request).Path, "/") }) {
		at := place{host: e.Request.Host, file: e.File}
		if _, looked := sites[at]; !looked {
			sites[at] = pick.First(proxy.Sites, func(s *Site) bool { return !s.hasOnlyFixedAnswers() && !s.Inner() && s.ownsLogLine(e) })
		}
		k := key{sites[at], e.Request.Path}
		if k.site == nil {
			continue
		}
		if known[k] == nil {
			known[k] = &page{site: k.site, path: k.path}
			pages = append(pages, known[k])
		}
		known[k].note(e, i)
		k.path = phrase.FoldedPath(k.path)
		if folded[k] == nil {
			folded[k] = &burst{page: page{site: k.site, path: k.path}}
			bursts = append(bursts, folded[k])
		}
		folded[k].note(e, i)
	}
	return pages, bursts
}

// note adds a line of the proxy's logs, given its place in them.
func (p *page) note(e gen.JournalEntry, place int) {
	const sameRequest = 2 * time.Second // an error and the access log's line about its request
	switch status := e.Request.Status; {
	case status >= statusOK && status < statusBadRequest:
		if p.lastStatus() >= statusServerError {
			p.mendedAt = place
		}
		p.workedAt = timeOf(e)
		p.streak = nil
		if timeOf(e).Sub(timeOf(pick.Last(p.ownErrors))) > sameRequest {
			p.ownErrors = nil
		}
	case e.Request.Own:
	case status == statusForbidden || status == statusNotFound || status == statusTooLarge || hasFailed(e):
		p.streak = append(p.streak, e)
		p.failedAt = place
	case status == 0 && cannotSpool(e):
		p.ownErrors = append(p.ownErrors, e)
		p.failedAt = place
	}
}

// lastStatus returns the status of the last failure in a page's streak, or 0.
func (p *page) lastStatus() int64 { return pick.OrZero(pick.Last(p.streak).Request).Status }

func timeOf(e gen.JournalEntry) time.Time { return e.Time.Time }

// numberedFile matches the names that nginx gives to the files in which it keeps a large body.
var numberedFile = lazy.Regexp(`\[(crit|alert)\] .*"/[^"]*/\d{10}"`)

// cannotSpool reports whether a record is a proxy's error about its own temporary files, which no stranger can provoke.
func cannotSpool(e gen.JournalEntry) bool {
	return !e.Request.Relayed && numberedFile().MatchString(e.Message) && classify.ReadClue(e).Known()
}

// failures returns the lines that show a page's present trouble, or nil if they are too few.
func (p *page) failures() []gen.JournalEntry {
	if len(p.ownErrors) >= limit.FailureStreak {
		return p.ownErrors
	}
	// A stranger can make an application fail on a page that never worked, but hardly a gateway.
	if len(p.streak) >= limit.FailureStreak && (!p.workedAt.IsZero() || fromGateway(p.lastStatus())) {
		return p.streak
	}
	// On a busy site the last page that worked has soon left the lines that are read.
	crashes := pick.Where(p.streak, func(e gen.JournalEntry) bool { return hasFailed(e) && ordinaryPath().MatchString(e.Request.Path) })
	if len(crashes) >= limit.UnprovenFailureStreak {
		return crashes
	}
	return nil
}

func fromGateway(status int64) bool {
	const badGateway, gatewayTimeout = 502, 504
	return status == badGateway || status == gatewayTimeout
}

// stillFails reports whether a page is failing now. It passes over a streak that is old, or that was part of a wider outage which is
// over.
func (g *Graph) stillFails(p *page, all []*page) bool {
	failures := p.failures()
	if failures == nil || !g.Recent(timeOf(pick.Last(failures))) {
		return false
	}
	return !slices.ContainsFunc(all, func(other *page) bool {
		answersProbe := other.lastStatus() >= statusServerError && other.site.visitTo(other.path) != nil
		return other != p && other.site == p.site && (answersProbe || other.mendedAt > p.failedAt)
	})
}

// visitTo returns Guardian's own request for a path, or nil if it sent none.
func (s *Site) visitTo(path string) *Visit {
	route := pick.First(s.Routes, func(r *Route) bool { return r.Path == path && r.Visits != nil })
	return pick.First(pick.OrZero(route).Visits, (*Visit).Tried)
}

// routeOf returns the route with the longest prefix of a path, or nil.
func (s *Site) routeOf(path string) (longest *Route) {
	for _, r := range s.Routes {
		if !r.Pattern && strings.HasPrefix(path, r.Path) && (longest == nil || len(r.Path) > len(longest.Path)) {
			longest = r
		}
	}
	return longest
}

func (g *Graph) addLoggedVisit(p *page) {
	site := p.site
	failures := p.failures()
	last := pick.Last(failures)
	route := site.routeOf(last.Request.Path)
	probeFails := slices.ContainsFunc(site.Server.Failing, func(v *Visit) bool { return v.Route.Site == site && v.Logged == nil })
	// A probe that was answered says nothing of a page that fails only now and then.
	probeDecides := site.visitTo(p.path) != nil && len(p.ownErrors) < limit.FailureStreak && p.among == 0
	if route == nil || route.Streams || route.Fixed || probeFails || probeDecides {
		return
	}
	requested := url.URL{Scheme: "http", Host: last.Request.Host, Path: last.Request.Path}
	probe := &gen.Probe{URL: requested.String(), StartedAt: last.Time, EndedAt: last.Time}
	probe.Outcome, probe.Status = gen.ReplyOutcomeAnswered, last.Request.Status
	streak := &Streak{Path: phrase.FoldedPath(last.Request.Path), Count: len(failures), Among: p.among, First: timeOf(failures[0])}
	v := &Visit{Route: route, Probe: probe, Logged: streak}
	path := g.Path(v)
	if slices.ContainsFunc(path, func(w *Workload) bool { return w.StartedAt.After(timeOf(last)) }) || g.rateLimited(v) {
		return
	}
	route.Logged = append(route.Logged, v)
	v.Fails = probe.Status == 0 || Failed(probe.Reply) || g.rootIsGone(v) || g.loggedFault(v) || g.newlyRefuses(v, p)
	for _, w := range path {
		if v.Fails {
			w.Failing = append(w.Failing, v)
		}
	}
}

// deliberateRefusal matches what a proxy logs when it turns a visitor away as its config says.
var deliberateRefusal = lazy.Regexp(`(?i)forbidden by rule|too large body|directory index|denied by server configuration|` +
	`password|was not found in`)

// newlyRefuses reports whether a 403 or a 413 comes from an error of the proxy's, or from a config that it has loaded since the page
// last worked.
func (g *Graph) newlyRefuses(v *Visit, p *page) bool {
	server := p.site.Server
	errors := pick.Where(server.Log, func(e gen.JournalEntry) bool { return e.Request != nil && isError(e) && v.Covers(e) && v.About(e) })
	if v.Probe.Status == statusNotFound || errors == nil {
		return false
	}
	reloaded := g.Started(pick.Last(server.Processes)).Sub(p.workedAt) > time.Second
	return !deliberateRefusal().MatchString(pick.Last(errors).Message) || (reloaded && (v.Probe.Status == statusTooLarge || p.path == "/"))
}

// A Streak is the requests of visitors that have failed on one path.
type Streak struct {
	Path  string // folded, so that it holds no id or token
	Count int
	Among int // how many requests they were among, or 0 if they came in a row
	First time.Time
}

// rateLimited reports whether a rate limit turned a request away.
func (g *Graph) rateLimited(v *Visit) bool {
	return slices.ContainsFunc(v.Route.Site.Server.Log, func(e gen.JournalEntry) bool {
		return strings.Contains(e.Message, "limiting ") && v.Covers(e)
	})
}

// TakesRequests reports whether a site is a proxy's and speaks HTTP, and so may have an access log.
func (s *Site) TakesRequests() bool {
	return s.Server != nil && slices.ContainsFunc(s.Routes, func(r *Route) bool { return !r.Streams })
}
