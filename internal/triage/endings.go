package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// What became of something between two triages: how its trouble ended, and whether it crashed unseen.

// Ending says what became of the subject of a finding that has gone. It is empty if the map does not show that. The map leaves
// out most units that do not run, so UnitEnding decides for those.
func Ending(g *topology.Graph, of gen.Subject) gen.Ending {
	w := g.Workload(of)
	switch of.Type {
	case gen.SubjectTypeUnit:
		if w == nil || !w.Running {
			return ""
		}
	case gen.SubjectTypeContainer, gen.SubjectTypeProgram:
		switch {
		case w == nil && of.Type == gen.SubjectTypeContainer && (g.Containers.Gap != nil || len(g.Containers.Unread) > 0):
			return ""
		case w == nil:
			return gen.EndingRemoved
		case !w.Running:
			return gen.EndingStopped
		}
	case gen.SubjectTypeSite:
		same := pick.Where(g.Sites, func(s *topology.Site) bool { return s.Subject == of })
		if same == nil {
			return gen.EndingRemoved
		} else if !slices.ContainsFunc(same, (*topology.Site).Listening) {
			return gen.EndingStopped
		}
	default:
	}
	return gen.EndingRecovered
}

// UnitEnding says what became of a unit whose finding was last seen at a time, from its state and the end of its journal.
func UnitEnding(f gen.Finding, seenAt time.Time, u gen.Unit, journal []gen.JournalEntry) gen.Ending {
	end, failed := lastRunEnd(journal)
	ranSince := stamp.OrZero(u.AttemptedAt).After(seenAt)
	if end.Message == "" {
		failed = !ranSince && (f.Kind == gen.FindingKindUnitFailed || f.Kind == gen.FindingKindOomKilled)
	}
	isJob := u.Type == "oneshot" || len(u.TriggeredBy) > 0
	switch {
	case u.ActiveState != "inactive" && u.ActiveState != "failed":
		return gen.EndingRecovered
	case classify.UnitMissing(u):
		return gen.EndingRemoved
	case failed:
		return gen.EndingReset
	case isJob && (ranSince || (end.Message != "" && !strings.HasPrefix(end.Message, "Stopped"))):
		return gen.EndingRecovered
	}
	return gen.EndingStopped
}

// lastRunEnd returns systemd's latest line about the end of a run, if there is one.
func lastRunEnd(journal []gen.JournalEntry) (_ gen.JournalEntry, failed bool) {
	for _, e := range slices.Backward(pick.Where(journal, classify.BySystemd)) {
		switch {
		case strings.Contains(e.Message, "Failed with result"):
			return e, true
		case strings.HasPrefix(e.Message, "Stopped"), strings.HasSuffix(e.Message, "Deactivated successfully."),
			strings.HasSuffix(e.Message, "Succeeded."):
			return e, false
		}
	}
	return gen.JournalEntry{}, false
}

// A Crash is one that was over before a triage could see it.
type Crash struct {
	gen.Finding
	At, Restarted time.Time
}

// Starts returns the time at which each unit and container last started.
func Starts(g *topology.Graph) map[gen.Subject]time.Time {
	starts := map[gen.Subject]time.Time{}
	for _, w := range g.Workloads {
		if w.Service != nil || w.Container != nil {
			starts[w.Subject] = w.StartedAt
		}
	}
	return starts
}

// Crashes finds what systemd or the runtime has restarted by itself since some earlier starts. Both count restarts from the last
// start by hand, so a count above zero means that the latest start was theirs.
func Crashes(g *topology.Graph, earlier map[gen.Subject]time.Time, screen Screen) (crashes []Crash) {
	for _, w := range g.Workloads {
		before, known := earlier[w.Subject]
		if !known || !w.Running || w.StartedAt.Sub(before) < time.Second/100 { // two sources may round one time differently
			continue
		}
		f := cmp.Or(unitCrash(w), containerCrash(w))
		if f == nil {
			continue
		}
		if f.Since.IsZero() || f.Since.After(w.StartedAt) || f.Since.Before(before) {
			f.Since = w.StartedAt
		}
		f.Severity, f.Subject = gen.FindingSeverityWarning, w.Subject
		lastWords := pick.Where(w.Log, func(e gen.JournalEntry) bool {
			at := e.Time.Time
			return !classify.BySystemd(e) && at.After(f.Since.Add(-limit.FatalErrorWindow)) && at.Before(w.StartedAt)
		})
		if clue := classify.BestClue(lastWords).Entry; clue.Message != "" {
			f.Quote = &rules.Fact{Text: clue.Message, From: w.Subject}
		}
		if shown := (presenter{screen}).finding(&finding{Finding: f}); !Dismissed(g.Scene, shown) {
			crashes = append(crashes, Crash{shown, f.Since, w.StartedAt})
		}
	}
	return crashes
}

// unitCrash returns the finding of a unit that systemd has restarted. It is nil for one that ended well, as a job does that
// Restart=always repeats.
func unitCrash(w *topology.Workload) *rules.Finding {
	if w.Service == nil || w.Service.Restarts == 0 {
		return nil
	}
	// systemd logs "Stopped" before each of its own restarts.
	end, failed := lastRunEnd(pick.Where(w.Log, func(e gen.JournalEntry) bool { return !strings.HasPrefix(e.Message, "Stopped") }))
	f := &rules.Finding{Kind: gen.FindingKindUnitFailed, Next: next.Call(gen.HostReadName, gen.NextStepArguments{Unit: &w.Name})}
	if end.Message == "" {
		f.Summary = w.Name + " ended, and systemd restarted it. The journal that was read does not say why."
		return f
	}
	if !failed {
		return nil
	}
	f.Summary = w.Name + " crashed, and systemd restarted it."
	f.Since = end.Time.Time
	exit := pick.Last(pick.Where(w.Log, func(e gen.JournalEntry) bool {
		return classify.BySystemd(e) && strings.Contains(e.Message, "Main process exited")
	}))
	return f.Add(rules.Fact{Text: exit.Message, From: w.Subject}, rules.Fact{Text: end.Message, From: w.Subject})
}

// containerCrash returns the finding of a container that its restart policy has restarted after a failure, or nil.
func containerCrash(w *topology.Workload) *rules.Finding {
	c := w.Container
	if c == nil || c.Restarts == 0 || (c.PreviousExitCode != nil && *c.PreviousExitCode == 0) {
		return nil
	}
	what := "exited"
	if c.PreviousExitCode != nil {
		what = fmt.Sprint("exited with status ", *c.PreviousExitCode)
	}
	return &rules.Finding{
		Kind:    gen.FindingKindContainerCrashed,
		Summary: classify.SubjectInWords(w.Subject) + " " + what + ", and its restart policy restarted it.",
		Since:   w.StoppedAt, Next: next.Call(gen.HostReadName, gen.NextStepArguments{Container: &w.Name}),
	}
}
