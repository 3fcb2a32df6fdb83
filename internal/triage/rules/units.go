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
	"guardian/internal/stamp"
	"guardian/internal/topology"
	"guardian/internal/unitname"
)

// unitJudge works out each unit's finding once, since a unit's depends on those of the units that it requires.
type unitJudge struct {
	*topology.Graph
	judged map[string]*Finding // nil while it is being worked out, which breaks a circle
}

// units finds the units that have failed, are stopped, or wait for another.
func units(g *topology.Graph) []*Finding {
	judge := unitJudge{g, map[string]*Finding{}}
	return each(g, func(_ *topology.Graph, w *topology.Workload) *Finding { return judge.finding(w) })
}

func (j unitJudge) finding(w *topology.Workload) *Finding {
	if w == nil || w.Service == nil || unitname.Fleeting(w.Name) || classify.UnitMissing(w.Service.Unit) || dockerStopped(j.Graph, w.Service) {
		return nil
	}
	if f, begun := j.judged[w.Name]; begun {
		return f
	}
	j.judged[w.Name] = nil
	f := j.blocked(w)
	if f == nil {
		f = unitState(j.Graph, w)
	}
	j.judged[w.Name] = f
	return f
}

// unitState returns the finding that a unit's own state gives, or nil.
func unitState(g *topology.Graph, w *topology.Workload) *Finding {
	s := w.Service
	starting := g.Now.Sub(stamp.OrZero(s.AttemptedAt))
	switch {
	case s.LoadState == "bad-setting" || s.LoadState == "error":
		return badUnitFile(w)
	case s.LoadState == "masked" && s.ActiveState != "active":
		f := newFinding(gen.FindingKindUnitMasked, classify.CriticalIf(s.HasRun), w.Subject, s.Name+" is masked, so nothing can start it.",
			next.Command("sudo systemctl unmask", s.Name))
		return f.since(w.StoppedAt).markDown(s.Wanted)
	case w.Crashed:
		return unitFailure(g, w)
	case s.ReloadFailed && s.ActiveState == "active":
		return failedReload(w)
	case s.ActiveState == "activating" && s.Type != "oneshot" && strings.HasPrefix(s.SubState, "start"):
		summary := s.Name + " has been starting for " + phrase.Elapsed(starting) + "."
		f := newFinding(gen.FindingKindStartTimeout, warning, w.Subject, summary, showLog(w, pick.Last(s.Log)))
		unserved := slices.ContainsFunc(w.Sites, func(site *topology.Site) bool { return unservedSite(site) != nil })
		if starting <= limit.SlowUnitStart && !unserved {
			f.Role = IfCause
		}
		return f.since(stamp.OrZero(s.AttemptedAt)).quote(w.Subject, pick.Last(s.Log))
	case s.ActiveState == "inactive" && (!isIdleByDesign(s) || (len(w.Incoming) > 0 && len(s.TriggeredBy) == 0)):
		return stoppedUnit(g, w)
	}
	return nil
}

// markDown marks a finding as being about something that does not run. Unless that is meant to run, the finding is reported only if it
// explains another.
func (f *Finding) markDown(meantToRun bool) *Finding {
	f.Down = true
	if !meantToRun {
		f.Role = IfCause
	}
	return f
}

func badUnitFile(w *topology.Workload) *Finding {
	complaint := pick.Last(pick.Where(w.Log, func(e gen.JournalEntry) bool {
		return classify.BySystemd(e) && e.Priority <= 3 && !strings.Contains(e.Message, "fatal error")
	}))
	summary := w.Name + " has a unit file that systemd cannot use."
	step := next.Command("systemd-analyze verify", w.Name)
	f := newFinding(gen.FindingKindBadUnitFile, classify.CriticalIf(!w.Running), w.Subject, summary, step)
	return f.quote(w.Subject, complaint).since(complaint.Time.Time).markDown(true)
}

func failedReload(w *topology.Workload) *Finding {
	began := pick.Last(pick.Where(w.Log, func(e gen.JournalEntry) bool {
		return classify.BySystemd(e) && strings.HasPrefix(e.Message, "Reloading")
	}))
	sinceReload := pick.Where(w.Log, func(e gen.JournalEntry) bool { return !e.Time.Before(began.Time.Time) && e.Request == nil })
	reason := classify.BestClue(sinceReload).Entry
	return staleConfig(w, reason).since(began.Time.Time)
}

// staleConfig returns the finding of a server that refused a new config. It explains only sites that the old one lacks.
func staleConfig(w *topology.Workload, reason gen.JournalEntry) *Finding {
	summary := named(w.Subject) + " failed to reload, and runs on its old configuration."
	f := newFinding(gen.FindingKindConfigError, warning, w.Subject, summary, showLog(w, reason))
	f.Sites = []gen.Subject{}
	for _, site := range pick.Where(w.Sites, func(s *topology.Site) bool { return !s.Listening() }) {
		f.Sites = append(f.Sites, site.Subject)
	}
	return f.quote(w.Subject, reason).pointAtFault(w)
}

// isIdleByDesign reports whether an inactive unit is so by design. Packages enable services that exit when there is nothing to do.
func isIdleByDesign(s *gen.Service) bool {
	packaged := !strings.HasPrefix(s.File, "/etc/") && !strings.HasPrefix(s.File, "/run/")
	brief := s.EndedItself && stamp.OrZero(s.ChangedAt).Sub(stamp.OrZero(s.AttemptedAt)) < limit.IdleUnitRun
	return classify.IdleReason(s.Unit) != "" || (packaged && brief && len(s.Listens) == 0)
}

func stoppedUnit(g *topology.Graph, w *topology.Workload) *Finding {
	s, what := w.Service, "was stopped"
	switch {
	case s.ConditionFailed:
		what = classify.IdleReason(s.Unit)
	case !s.HasRun:
		what = "has not been started"
	case s.EndedItself:
		what = "exited with status 0"
	}
	if s.Wanted {
		what = "is enabled, but " + what
	} else if s.FileState == "disabled" {
		what = "is disabled and not running, so nothing starts it at boot"
	}
	isTimer := unitname.Type(s.Name) == "timer"
	severity := classify.CriticalIf(s.HasRun && !isTimer)
	f := newFinding(gen.FindingKindUnitStopped, severity, w.Subject, s.Name+" "+what+".", next.Command("sudo systemctl start", s.Name))
	if isTimer {
		f.Next = next.Tool(gen.HostJobsName)
	}
	if c := w.CurrentComplaint(); c != nil && s.EndedItself && c.Weight == classify.Certain {
		f.quote(w.Subject, c.Entry)
		f.Via = g.Edges(w, c)
	}
	return f.since(w.StoppedAt).markDown((s.Wanted && !isIdleByDesign(s)) || abandonedProxy(g, w))
}

// abandonedProxy reports whether a proxy is down while the backends of its sites run, with nothing else in its place.
func abandonedProxy(g *topology.Graph, w *topology.Workload) bool {
	return slices.ContainsFunc(w.Sites, func(site *topology.Site) bool {
		replaced := slices.ContainsFunc(site.Entrances, func(e *topology.Entrance) bool {
			return g.Resolve(nil, gen.Address{Port: e.Port}).Reach != topology.Closed
		})
		waiting := slices.ContainsFunc(site.Routes, func(r *topology.Route) bool {
			return slices.ContainsFunc(r.Links, func(l *topology.Link) bool { return l.Reach == topology.Open })
		})
		return waiting && !replaced
	})
}

// blocked returns the finding of a unit that is not running because one that it requires is not, or nil.
func (j unitJudge) blocked(w *topology.Workload) *Finding {
	s := w.Service
	if s.ActiveState != "inactive" || s.LoadState != "loaded" {
		return nil
	}
	for _, d := range s.Dependencies {
		what := j.unmet(s, d)
		if what == "" {
			continue
		}
		f := newFinding(gen.FindingKindDependencyFailed, classify.CriticalIf(s.Type != "oneshot"), w.Subject,
			s.Name+" is down: it requires "+d.Unit+", which "+what+".", next.Call(gen.SystemdDiagnoseName, gen.NextStepArguments{Unit: &d.Unit}))
		f.Via = []topology.Edge{{To: topology.UnitSubject(d.Unit), Kind: gen.EdgeKindRequires, Basis: gen.BasisConfigured}}
		return f.since(w.StoppedAt).markDown(true)
	}
	return nil
}

// unmet says how a required unit keeps another from running, or is empty.
func (j unitJudge) unmet(s *gen.Service, d gen.ListedUnit) string {
	switch {
	case d.Active == "active" || d.Active == "reloading":
		return ""
	case d.Load == "not-found":
		return "does not exist"
	case d.Load == "masked":
		return "is masked"
	case d.Active == "failed":
		return "has failed"
	}
	required := j.Unit(d.Unit)
	if f := j.finding(required); f != nil && f.Down && (f.Role == Always || (s.Wanted && !isIdleByDesign(s) && required.Service.HasRun)) {
		return "is not running"
	}
	return ""
}
