package topology

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/pick"
)

// A Complaint is an error in a workload's log that may still hold. A log also holds what is long over.
type Complaint struct {
	classify.Clue
	Fatal  bool      // it ended the workload's latest run
	Visits []*Visit  // the failed requests that it goes with
	Stuck  bool      // it is the last error of a workload that runs and does not listen
	Recurs bool      // it has a rhythm that is unbroken
	Latest bool      // it is recent, and only faults have been logged since
	First  time.Time // when it began

	// What it names.
	Links  []*Link
	Peer   *Workload // a database that it names only by its kind
	Mounts []gen.Mount
	Wanted []gen.Address // that its writer could not listen on
}

// Current reports whether a complaint goes with a fault which is known to be there now.
func (c *Complaint) Current() bool { return c.Fatal || c.Visits != nil || c.Stuck }

// During reports whether a complaint was logged while one of its requests was under way.
func (c *Complaint) During() bool {
	return slices.ContainsFunc(c.Visits, func(v *Visit) bool { return v.Covers(c.Entry) })
}

// Servers returns the workloads that a complaint names.
func (c *Complaint) Servers() []*Workload {
	all := append(pick.Each(c.Links, func(l *Link) *Workload { return l.Owner }), c.Peer)
	return pick.Distinct(pick.Where(all, func(w *Workload) bool { return w != nil }))
}

// CurrentComplaint returns the complaint that goes with a workload's present fault, or nil.
func (w *Workload) CurrentComplaint() *Complaint {
	return pick.First(w.Complaints, (*Complaint).Current)
}

func (g *Graph) addComplaints() {
	for _, w := range g.Workloads {
		switch {
		case len(w.Log) == 0 && !pick.OrZero(w.Container).FailedToStart:
		case w.Crashed || (w.Service != nil && !w.Running):
			w.addComplaint(&Complaint{Clue: g.fatalClue(w), Fatal: true})
		case !w.Running:
		case w.Proxy != nil && w.Failing != nil:
			g.addProxyComplaints(w)
		case w.Failing != nil || w.NotListening() != nil:
			g.addHopComplaint(w)
		}
		if w.Up() {
			g.addStandingComplaints(w)
		}
	}
	for _, w := range g.Workloads {
		for _, c := range w.Complaints {
			g.followComplaint(w, c)
			for _, server := range c.Servers() {
				server.Clients = append(server.Clients, w)
			}
		}
	}
}

// addComplaint records a complaint, unless its record states no error.
func (w *Workload) addComplaint(c *Complaint) {
	if c.Weight >= classify.Doubtful {
		c.First = c.Time()
		w.Complaints = append(w.Complaints, c)
	}
}

// NotListening returns a link to an address that a running workload is meant to listen on and does not, or nil.
func (w *Workload) NotListening() *Link {
	if !w.Up() {
		return nil
	}
	closed := pick.First(w.Incoming, func(l *Link) bool { return l.Reach == Closed && l.From != w && !l.Backup && len(w.Ports()) == 0 })
	return cmp.Or(closed, w.unopened)
}

// Ports returns a workload's TCP listeners, and its Unix sockets if it is meant to be reached by one.
func (w *Workload) Ports() []*Listener {
	bySocket := slices.ContainsFunc(w.Incoming, func(l *Link) bool { return l.Socket != "" })
	return pick.Where(w.Listeners, func(l *Listener) bool { return l.Socket == "" || bySocket })
}

// LatestRun returns the records of a workload's latest run, or series of runs.
func (g *Graph) LatestRun(w *Workload) []gen.JournalEntry {
	switch {
	case w.Service != nil:
		state := classify.UnitFinding(w.Service.Unit, g.Thresholds)
		return classify.LatestRun(&state, w.Service.Unit, w.Log)
	case w.Container != nil && w.Container.FailedToStart:
		return []gen.JournalEntry{{Message: w.Container.Error, Level: gen.JournalEntryLevelError}}
	}
	// The run that has only just begun may not have got as far as the fault.
	return w.logSince(w.StartedAt.Add(-limit.EarlierRunsWindow))
}

// logSince returns the records of a workload's log from a time on, and those that have no time.
func (w *Workload) logSince(from time.Time) []gen.JournalEntry {
	return pick.Where(w.Log, func(e gen.JournalEntry) bool { return e.Time.IsZero() || !e.Time.Before(from) })
}

// fatalClue returns the error that ended a workload's run. It looks only at the end of the run. A process that a signal killed did not
// stop for anything it logged.
func (g *Graph) fatalClue(w *Workload) classify.Clue {
	const abort = 6
	if w.Container != nil && w.Container.FailedToStart {
		return classify.BestClue(g.LatestRun(w))
	}
	clue := classify.BestClue(pick.Where(g.LatestRun(w), func(e gen.JournalEntry) bool {
		return w.Running || w.StoppedAt.Sub(e.Time.Time) < limit.FatalErrorWindow
	}))
	u := pick.OrZero(w.Service).Unit
	wasKilled := u.Signal != nil && *u.Signal != abort && u.Result != gen.UnitFailureTimeout.Result
	if wasKilled && clue.Kind != gen.FindingKindOomKilled && clue.Kind != gen.FindingKindDiskFull {
		return classify.Clue{}
	}
	return clue
}

// addHopComplaint records what a workload logged while a request failed. For one that logged nothing then, as one that hangs does, it
// takes the last error.
func (g *Graph) addHopComplaint(w *Workload) {
	records := pick.Where(w.logSince(w.StartedAt), func(e gen.JournalEntry) bool { return !classify.BySystemd(e) })
	c := &Complaint{Visits: w.Failing, Stuck: w.NotListening() != nil}
	c.Clue = classify.BestClue(pick.Where(records, func(e gen.JournalEntry) bool {
		return slices.ContainsFunc(w.Failing, func(v *Visit) bool { return v.Covers(e) && v.About(e) })
	}))
	if c.Weight < classify.Certain && !w.IsDatabase() || c.Stuck {
		earlier := classify.BestClue(pick.Where(records, func(e gen.JournalEntry) bool { return c.Stuck || g.Recent(e.Time.Time) }))
		if earlier.Weight > c.Weight || (c.Stuck && earlier.Weight == c.Weight) {
			c.Clue = earlier
		}
	}
	w.addComplaint(c)
}

// addProxyComplaints records a complaint for each failed request, since a proxy's sites fail for reasons of their own.
func (g *Graph) addProxyComplaints(w *Workload) {
	records := pick.Where(w.logSince(w.StartedAt), func(e gen.JournalEntry) bool { return !classify.BySystemd(e) })
	for _, v := range pick.AtMost(w.Failing, limit.ExplainedRequests) {
		during := pick.Where(records, func(e gen.JournalEntry) bool { return v.Covers(e) && v.About(e) })
		during = withoutPastRefusals(during, v)
		clue := classify.BestClue(during)
		if clue.Weight < classify.Doubtful { // the log rules pass over a missing page, which here is what went wrong
			clue = classify.Clue{Entry: pick.Last(pick.Where(during, isError))}
			if clue.Entry.Message != "" {
				clue.Weight = classify.Doubtful
			}
		}
		if clue.Weight < classify.Doubtful { // a health check or a certificate's renewal failed before the request came
			clue = classify.BestClue(pick.Where(records, func(e gen.JournalEntry) bool { return e.Request == nil && v.Route.namedIn(e) }))
		}
		if clue.Weight < classify.Doubtful && isTraefikNotFound(v) { // it rejected a router or a provider
			clue = classify.BestClue(pick.Where(records, func(e gen.JournalEntry) bool { return e.Request == nil }))
		}
		w.addComplaint(&Complaint{Clue: clue, Visits: []*Visit{v}})
	}
}

// withoutPastRefusals drops the refusals of a route's backends if those listen now, and either gave the answer themselves or
// have failed in another way since. A proxy dates its lines to the second, so an earlier request's can seem to be this one's.
func withoutPastRefusals(records []gen.JournalEntry, v *Visit) []gen.JournalEntry {
	isRefusal := func(e gen.JournalEntry) bool {
		used := pick.OrZero(e.Request).Upstream
		ofRoute := used == nil || slices.ContainsFunc(v.Route.Links, func(l *Link) bool { return l.LeadsTo(*used) })
		return e.Request != nil && ofRoute && classify.ReadClue(e).Kind == gen.FindingKindUpstreamDown
	}
	last := pick.Last(pick.Where(records, isError))
	passedOn := v.Probe.Outcome == gen.ReplyOutcomeAnswered && v.Probe.Status <= statusServerError
	listening := v.Route.Links != nil && !slices.ContainsFunc(v.Route.Links, func(l *Link) bool { return l.Reach != Open })
	if listening && (passedOn || (last.Message != "" && !isRefusal(last))) {
		return slices.DeleteFunc(records, isRefusal)
	}
	return records
}

func isError(e gen.JournalEntry) bool {
	return e.Level == gen.JournalEntryLevelError || e.Level == gen.JournalEntryLevelFatal
}

// namedIn reports whether a record names a route's upstream, site or backends.
func (r *Route) namedIn(e gen.JournalEntry) bool {
	names := append([]string{r.Group, r.Site.Host}, pick.Each(r.Links, func(l *Link) string { return FormatAddress(l.Address) })...)
	named := slices.ContainsFunc(names, func(name string) bool { return name != "" && strings.Contains(e.Message+e.Detail, name) })
	return named && !strings.Contains(e.Message, "no server available") // which only follows from the line about each server
}
