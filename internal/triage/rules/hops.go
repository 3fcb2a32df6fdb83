package rules

import (
	"cmp"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// failingBackend returns the finding of a workload behind a request that failed, or nil. It rests on what the workload logged then, or on
// what it answers itself.
func failingBackend(g *topology.Graph, w *topology.Workload) *Finding {
	c := w.CurrentComplaint()
	switch {
	case w.Failing == nil || w.NotListening() != nil || w.Failing[0].Route.Site.Server == w:
		return nil
	case w.IsDatabase():
		if c == nil || !serverFault(c) {
			return nil
		}
		f := loggedErrorFinding(g, w, c, named(w.Subject)+" runs, but fails its clients.")
		f.Severity = critical
		return f
	}
	reply, asked := ownAnswer(w)
	answers := asked && !topology.Suspect(reply)
	summary := named(w.Subject) + " runs, but fails requests."
	if asked && !answers {
		summary = named(w.Subject) + " runs, but " + answerInWords(reply) + "."
	}
	var f *Finding
	switch {
	case c != nil && (!answers || (c.Weight == classify.Certain && c.During())):
		f = loggedErrorFinding(g, w, c, summary)
		f.Unexplained = !c.During() || (f.Via == nil && (c.Weight < classify.Certain || c.Category == gen.LogCategoryTimeout))
	case asked && topology.Failed(reply) && reply.Outcome != gen.ReplyOutcomeSilent:
		f = backendWithoutError(g, w, reply, summary)
	default:
		return nil
	}
	if !slices.ContainsFunc(w.Incoming, func(l *topology.Link) bool { return l.Route != nil }) {
		f.Role = IfCause
	}
	f.Sites = pick.Each(w.Failing, func(v *topology.Visit) gen.Subject { return v.Route.Site.Subject })
	return f.Add(requestFacts(g, w)...)
}

// ownAnswer returns what a backend answered when it was asked directly. Where it cannot be asked, as with FastCGI, it is the answer that
// its proxy passed on.
func ownAnswer(w *topology.Workload) (reply gen.Reply, asked bool) {
	for _, l := range w.Incoming {
		if l.Route == nil || l.Reach != topology.Open {
			continue
		}
		failed := pick.First(w.Failing, func(v *topology.Visit) bool { return v.Route == l.Route || l.Route.Site.Inner() })
		switch {
		case failed == nil:
		case l.Probe != nil && l.Probe.Outcome != gen.ReplyOutcomeUntried:
			if !asked || topology.Failed(l.Probe.Reply) {
				reply, asked = l.Probe.Reply, true
			}
		case !asked && passedOn(l, failed):
			reply, asked = failed.Probe.Reply, true
		}
	}
	return reply, asked
}

// passedOn reports whether a visit's answer came from the backend, and was not made by the proxy.
func passedOn(l *topology.Link, v *topology.Visit) bool {
	const badGateway, gatewayTimeout = 502, 504
	own := slices.ContainsFunc(l.From.Complaints, func(c *topology.Complaint) bool { return slices.Contains(c.Visits, v) })
	return !own && v.Probe.Outcome == gen.ReplyOutcomeAnswered && v.Probe.Status != badGateway && v.Probe.Status != gatewayTimeout
}

// backendWithoutError returns the finding of a backend that fails and logs nothing. It has only the error page to go by, and what its
// databases logged.
func backendWithoutError(g *topology.Graph, w *topology.Workload, reply gen.Reply, summary string) *Finding {
	f := affectedBy(w)
	f.Summary = summary
	f.Unexplained = true
	f.Next = showMap()
	databases, _ := g.Databases(w)
	for _, db := range databases {
		if c := db.CurrentComplaint(); c != nil && c.Visits != nil && !serverFault(c) && f.Quote == nil {
			f.Summary += " " + named(db.Subject) + " logged an error for it."
			f.quote(db.Subject, c.Entry).Add(errorFacts(g, db, c)...)
			f.Next = showLog(db, c.Entry)
		}
	}
	page := gen.JournalEntry{Identifier: "page", Message: reply.Said}
	if f.Quote == nil && reply.Said == "" {
		f.fact("It logs no error where Guardian looks")
	}
	return f.quote(w.Subject, page)
}

// requestFacts returns what a proxy's config adds to its backend's error.
func requestFacts(g *topology.Graph, w *topology.Workload) (facts []Fact) {
	const badRequest, forbidden, serverError = 400, 403, 500
	for _, l := range w.Incoming {
		v := pick.First(w.Failing, func(v *topology.Visit) bool { return v.Route == l.Route })
		if v == nil || l.From == nil {
			continue
		}
		if l.Route.DropsHost && (v.Probe.Status == badRequest || v.Probe.Status == forbidden || v.Probe.Page == gen.ReplyPageInternalRedirect) {
			where := whereSet(cmp.Or(l.Route.Source, l.Source))
			facts = append(facts, Fact{Text: l.From.Name + " does not pass the visitor's Host header on" + where})
		}
		if v.Probe.Page == gen.ReplyPagePHPBlank {
			facts = append(facts, Fact{Text: "PHP gives an empty page if its proxy passes no SCRIPT_FILENAME" +
				whereSet(cmp.Or(l.Source, l.Route.Source)) + ", or if the script prints nothing"})
		}
		if seen := g.Inspection(w, l.Route.Root); l.Wire == gen.WireFastcgi && seen != nil {
			if pick.OrZero(seen.Gap) == gen.GapMissing {
				facts = append(facts, Fact{Text: l.From.Name + " asks for scripts under " + l.Route.Root + ", which does not exist for " + w.Name})
			} else if blocked := permissionFact(w, seen); blocked != "" && v.Probe.Status < serverError {
				facts = append(facts, Fact{Text: blocked})
			}
		}
	}
	return facts
}
