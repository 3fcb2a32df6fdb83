package impact

import (
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// A Result is what the view after a change shows.
type Result struct {
	gen.Verification
	// Fault is why the change has not done its job, as a clause. It is empty if it has.
	Fault string
	// Cause is the root finding behind Fault, if there is one.
	Cause *gen.Root
	// Blind is set if what could be seen before cannot be seen now, so that the change is neither confirmed nor at fault.
	Blind bool
	// Starting is set if the fault may pass by itself, because an app that was started is still on its way up.
	Starting bool
}

// Compare judges a change by the views of the host before and after it.
func (c Change) Compare(before, after View) (r Result) {
	endpoints := pick.Distinct(slices.Concat(before.dependentEndpoints(c.subjects()), after.dependentEndpoints(c.subjects())))
	if len(c.subjects()) == 0 { // nothing says what it reaches, as with an operator's command
		endpoints = before.allEndpoints()
	}
	worse := brokenSince(before, after, endpoints)
	failing := pick.Where(endpoints, func(f endpoint) bool { return after.state(f) == fails || slices.Contains(worse, f) })
	r.Failing = names(failing)
	r.Answering = without(names(pick.Where(endpoints, func(f endpoint) bool { return after.state(f) == answers })), r.Failing)
	unseen := pick.Where(endpoints, func(f endpoint) bool { return after.state(f) == unprobed || lostSource(before, after) })
	r.Unprobed = without(names(unseen), slices.Concat(r.Failing, r.Answering))
	r.Blind = lostSource(before, after) || slices.ContainsFunc(endpoints, func(f endpoint) bool {
		return before.state(f) > unprobed && after.state(f) == unprobed && slices.Contains(r.Unprobed, f.Name)
	})

	why, _ := c.Why(before)
	reached := slices.Concat(c.subjects(), subjectsOf(endpoints))
	for _, root := range why {
		reached = append(reached, pick.Each(chain(root), func(f gen.Finding) gen.Subject { return f.Subject })...)
	}
	now := pick.Where(after.Findings, func(root gen.Root) bool { return involves(root, reached) || blames(root, c.Mends) })
	r.Now = Concerns(now)
	r.Finding = findingOutcome(why, now, before.Findings)
	if r.Finding != gen.VerificationFindingRemains && r.Blind {
		r.Finding = gen.VerificationFindingUnknown
	}
	if len(c.Mends) == 0 && len(c.Stops) > 0 { // what was stopped is meant to be down
		r.Blind = false
		return r
	}

	stopped := before.dependentEndpoints(c.Stops)
	worse = pick.Where(worse, func(f endpoint) bool { return !slices.Contains(stopped, f) })
	failing = pick.Where(failing, func(f endpoint) bool { return !slices.Contains(stopped, f) })
	improved := slices.ContainsFunc(endpoints, func(f endpoint) bool { return before.state(f) == fails && after.state(f) == answers })
	unmended := slices.IndexFunc(now, func(root gen.Root) bool {
		old := hasRoot(before.Findings, root)
		return (!old || !improved) && c.isToBlame(root, old, failing, before, after)
	})
	if unmended >= 0 {
		r.Fault = "it is still not well"
		r.Cause = &now[unmended]
	}
	switch {
	case worse != nil:
		r.Fault = listed(worse, " no longer works", " no longer work")
		if i := slices.IndexFunc(now, func(root gen.Root) bool { return involves(root, subjectsOf(worse)) }); i >= 0 {
			r.Cause = &now[i]
		}
	case r.Cause != nil && failing != nil:
		r.Fault = listed(failing, " still fails", " still fail")
	case r.Cause != nil && !hasRoot(before.Findings, *r.Cause):
		r.Fault = "it is not well"
	}
	r.Starting = r.Fault != "" && c.mayBeStarting(after, failing)
	return r
}

// isToBlame reports whether a root that is there after the change is the change's failure. It is if what was to be mended is down, or
// if a site fails for no known reason and its app was to be mended. A proxy answers only for such a failure that is new.
func (c Change) isToBlame(root gen.Root, old bool, failing []endpoint, before, after View) bool {
	if root.Severity != gen.FindingSeverityCritical {
		return false
	}
	if blames(root, c.Mends) && !unexplained(root) {
		return true
	}
	victim := slices.ContainsFunc(root.Effects, func(e gen.RootEffects) bool {
		return e.Severity == gen.FindingSeverityCritical && slices.Contains(c.Mends, e.Subject)
	})
	if victim || !unexplained(root) {
		return victim
	}
	if blames(root, c.Mends) && root.Subject.Type == gen.SubjectTypePort {
		return true
	}
	if old {
		apps := slices.Concat(c.apps(before), c.apps(after))
		served := slices.Concat(before.dependentEndpoints(apps), after.dependentEndpoints(apps))
		failing = pick.Where(failing, func(f endpoint) bool { return slices.Contains(served, f) })
	}
	return involves(root, subjectsOf(failing))
}

// apps returns the subjects to mend that are not proxies.
func (c Change) apps(v View) []gen.Subject {
	return pick.Where(c.Mends, func(s gen.Subject) bool { return pick.OrZero(v.Map.Workload(s)).Proxy == nil })
}

// mayBeStarting reports whether an app that was to be mended runs, and has yet to give an answer of its own.
func (c Change) mayBeStarting(after View, failing []endpoint) bool {
	apps := pick.Where(pick.Each(c.apps(after), after.Map.Workload), func(w *topology.Workload) bool { return w != nil })
	crashed := slices.ContainsFunc(apps, func(w *topology.Workload) bool { return w.Crashed })
	return !crashed && slices.ContainsFunc(apps, (*topology.Workload).Up) && !slices.ContainsFunc(failing, after.answersItself)
}

// Worse says which sites or checks, anywhere on the host, worked before and no longer do. It is empty if there are none.
func (c Change) Worse(before, after View) (fault string, starting bool) {
	worse := brokenSince(before, after, before.allEndpoints())
	if worse == nil {
		return "", false
	}
	return listed(worse, " no longer works", " no longer work"), c.mayBeStarting(after, worse)
}

// findingOutcome returns what became of the findings that a change was for.
func findingOutcome(why, now, earlier []gen.Root) gen.VerificationFinding {
	fresh := slices.ContainsFunc(now, func(root gen.Root) bool { return !hasRoot(earlier, root) })
	switch {
	case why == nil && fresh:
		return gen.VerificationFindingNew
	case why == nil:
		return gen.VerificationFindingNone
	case slices.ContainsFunc(why, func(root gen.Root) bool { return hasRoot(now, root) }):
		return gen.VerificationFindingRemains
	case fresh:
		return gen.VerificationFindingReplaced
	}
	return gen.VerificationFindingGone
}

// hasRoot reports whether a root is among some others. It goes by the kind and the subject's name, which is all that a stored request
// has of it.
func hasRoot(roots []gen.Root, wanted gen.Root) bool {
	return slices.ContainsFunc(roots, func(r gen.Root) bool { return r.Kind == wanted.Kind && r.Subject.Name == wanted.Subject.Name })
}

// ViewFromNotice returns a stand-in for the view before a change, when only the findings in its notice are left.
func (c Change) ViewFromNotice(why []gen.Concern) View {
	return View{Map: topology.Build(topology.Scene{}), Findings: pick.Each(why, func(concern gen.Concern) gen.Root {
		subject := pick.First(c.subjects(), func(s gen.Subject) bool { return s.Name == concern.Subject })
		subject.Name = concern.Subject
		return gen.Root{Finding: gen.Finding{Kind: gen.FindingKind(concern.Kind), Subject: subject, Summary: concern.Summary}}
	})}
}

func without(all, some []string) []string {
	return pick.Where(all, func(name string) bool { return !slices.Contains(some, name) })
}

// listed names the first few sites and checks, and appends the words for one or for many.
func listed(endpoints []endpoint, one, many string) string {
	all := pick.Each(subjectsOf(endpoints), func(s gen.Subject) string {
		if s.Type == gen.SubjectTypeCheck {
			return "the check " + s.Name
		}
		return s.Name
	})
	if len(all) == 1 {
		return all[0] + one
	} else if others := len(all) - limit.NamesInShortList; others > 0 {
		all = append(all[:limit.NamesInShortList], phrase.Count(others, "other", "others"))
	}
	return phrase.List(all) + many
}
