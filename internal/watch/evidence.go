package watch

import (
	"context"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/gate"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/toolset"
	"guardian/internal/triage"
)

// This file adds to an incident's record what its findings do not tell: how it ended, when nothing was watching, what changed
// before it, and what was done about it.

// readEndings asks what became of the subject of each incident whose finding has gone. One that has recovered is not asked again.
func (w *Watcher) readEndings(ctx context.Context, poll toolset.FullPoll) map[incidentKey]gen.Ending {
	if poll.Ending == nil {
		return nil
	}
	present := pick.Each(triage.Flatten(poll.Findings), keyOf)
	var gone []trackedIncident
	w.locked(func() {
		for _, inc := range w.tracker.incidents {
			settled := inc.State == gen.IncidentStateClosed || pick.OrZero(inc.Ending) == gen.EndingRecovered
			if !settled && !slices.Contains(present, keyOf(inc.Finding.Finding)) && !inc.hiddenBy(poll.NotChecked) {
				gone = append(gone, *inc)
			}
		}
	})
	endings := map[incidentKey]gen.Ending{}
	for _, inc := range gone {
		endings[keyOf(inc.Finding.Finding)] = poll.Ending(ctx, inc.Finding.Finding, inc.seenAt)
	}
	return endings
}

// excludeDowntime subtracts from a stored incident's open episode the times in which guardian serve was not running.
func (w *Watcher) excludeDowntime(l store.Tx, inc *trackedIncident, now time.Time) error {
	inc.addMissingEpisode()
	if !inc.inEpisode() {
		return nil
	}
	coverage := gen.Coverage{Period: gen.Span{From: inc.accountedUntil(), To: stamp.At(now)}}
	watches, err := l.Watches(w.Key, coverage.Period.From.Time, now)
	for _, watch := range watches {
		coverage.Watched = append(coverage.Watched, gen.Span{From: stamp.At(watch.From), To: stamp.At(watch.To)})
	}
	for _, gap := range classify.Unwatched(coverage, 0) {
		inc.excludeUnwatched(gap)
	}
	return err
}

// excludeSuspension takes a time in which the process stood still, as on a suspended machine, out of the open episodes.
func (w *Watcher) excludeSuspension() {
	last := w.Overview()
	now := w.Now()
	if last == nil || now.Sub(last.PolledAt.Time) <= store.LongestPollGap(w.Settings.Interval) {
		return
	}
	w.locked(func() {
		for _, inc := range w.tracker.incidents {
			inc.excludeUnwatched(gen.Span{From: last.PolledAt, To: stamp.At(now)})
		}
	})
}

// followChanges looks up what changed before each new episode. That is slow, so it runs beside the polls.
func (w *Watcher) followChanges(ctx context.Context) {
	for range w.episodeBegun {
		for inc, began := w.nextForChanges(); inc != nil && ctx.Err() == nil; inc, began = w.nextForChanges() {
			found, err := w.Changes(ctx, stamp.At(began.Add(-limit.IncidentChangesBefore)), stamp.At(began.Add(limit.IncidentChangesAfter)))
			if err != nil {
				found.NotChecked = append(found.NotChecked,
					gen.Unchecked{What: "changes", Why: "The record " + evidence.GapOf(err).Meaning() + "."})
			}
			if ctx.Err() == nil {
				w.locked(func() { inc.noteChanges(found) })
				w.save(ctx)
			}
		}
	}
}

// nextForChanges returns the next incident whose changes have yet to be looked up, and when its episode began. It passes over an
// incident about Guardian's own sources, which could not be asked.
func (w *Watcher) nextForChanges() (_ *trackedIncident, began time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, inc := range w.tracker.incidents {
		began = inc.changesDue
		inc.changesDue = time.Time{}
		if !began.IsZero() && w.Changes != nil && inc.Subject.Type != gen.SubjectTypeSource {
			return inc, began
		}
	}
	return nil, began
}

// noteChanges adds changes to the incident's evidence. If there are too many, those found first are kept, since later ones are often
// only the incident's own restarts.
func (inc *trackedIncident) noteChanges(found gen.HostChangesResult) {
	inc.editEvidence(func(kept *gen.IncidentEvidence) {
		added := pick.Where(found.Changes, func(c gen.Event) bool {
			return !slices.ContainsFunc(kept.Changes, func(k gen.Event) bool { return k.Time == c.Time && k.Subject == c.Subject })
		})
		kept.Changes = pick.AtMost(slices.Concat(kept.Changes, added), limit.IncidentRecords)
		slices.SortStableFunc(kept.Changes, func(a, b gen.Event) int { return stamp.Compare(b.Time, a.Time) })
		kept.ChangesRead, kept.ChangesNotChecked = true, found.NotChecked
	})
}

// noteAction adds an action to the incident, or brings it up to date.
func (inc *trackedIncident) noteAction(a gate.Action) {
	noted := gen.IncidentAction{
		ID: a.ID, Time: a.RequestedAt, What: redact.Shorten(inOneLine(a), limit.IncidentTextBytes), Status: a.Status, Who: a.Who,
		Approver: a.Approver,
		Result:   a.Reason,
	}
	switch a.Event {
	case gen.AuditEventApproved, gen.AuditEventIntent: // the record of its outcome follows, even if it is interrupted
		noted.Status, noted.Result = gen.ActionStatusRunning, nil
	case gen.AuditEventOutcome:
		noted.Result = new(redact.Shorten(strings.TrimSpace(outcomeInWords(a)), limit.IncidentTextBytes))
	default:
	}
	inc.editEvidence(func(kept *gen.IncidentEvidence) {
		if i := slices.IndexFunc(kept.Actions, func(known gen.IncidentAction) bool { return known.ID == a.ID }); i >= 0 {
			kept.Actions = slices.Clone(kept.Actions)
			kept.Actions[i] = noted
		} else {
			kept.Actions = withLatest(kept.Actions, noted)
		}
	})
}

func (inc *trackedIncident) hasAction(id string) bool {
	return slices.ContainsFunc(pick.OrZero(inc.Evidence).Actions, func(a gen.IncidentAction) bool { return a.ID == id })
}

// touches reports whether an action does anything to the subject of one of some findings.
func touches(a gate.Action, findings ...gen.Finding) bool {
	var names []string
	for _, step := range a.Steps {
		names = append(append(names, step.Name), pick.Each(step.Touches, func(t gen.Touch) string { return t.Name })...)
	}
	return slices.ContainsFunc(findings, func(f gen.Finding) bool { return slices.Contains(names, f.Subject.Name) })
}
