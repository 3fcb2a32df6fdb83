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

// What the watcher finds out for an incident's record, besides its findings.

// readEndings asks what became of the subject of each incident whose finding has gone. One that has recovered is not asked again.
func (w *Watcher) readEndings(ctx context.Context, look toolset.FullPoll) map[key]gen.Ending {
	if look.Ending == nil {
		return nil
	}
	present := pick.Each(triage.Flatten(look.Findings), keyOf)
	var gone []entry
	w.locked(func() {
		for _, e := range w.book.entries {
			settled := e.State == gen.IncidentStateClosed || pick.OrZero(e.Ending) == gen.EndingRecovered
			if !settled && !slices.Contains(present, keyOf(e.Finding.Finding)) && !e.hiddenBy(look.NotChecked) {
				gone = append(gone, *e)
			}
		}
	})
	endings := map[key]gen.Ending{}
	for _, e := range gone {
		endings[keyOf(e.Finding.Finding)] = look.Ending(ctx, e.Finding.Finding, e.seenAt)
	}
	return endings
}

// takeOutLapses takes the times in which no guardian serve ran out of a stored incident's open episode.
func (w *Watcher) takeOutLapses(l store.Ledger, e *entry, now time.Time) error {
	if e.adopt(); !e.inEpisode() {
		return nil
	}
	coverage := gen.Coverage{Period: gen.Span{From: e.accountedUntil(), To: stamp.At(now)}}
	watches, err := l.Watches(w.Key, coverage.Period.From.Time, now)
	for _, watch := range watches {
		coverage.Watched = append(coverage.Watched, gen.Span{From: stamp.At(watch.From), To: stamp.At(watch.To)})
	}
	for _, gap := range classify.Unwatched(coverage, 0) {
		e.lapse(gap)
	}
	return err
}

// noteLapse follows a time in which the process stood still, as it does on a machine that is suspended.
func (w *Watcher) noteLapse() {
	last, now := w.Overview(), w.Now()
	if last == nil || now.Sub(last.PolledAt.Time) <= store.Slack(w.Settings.Interval) {
		return
	}
	w.locked(func() {
		for _, e := range w.book.entries {
			e.lapse(gen.Span{From: last.PolledAt, To: stamp.At(now)})
		}
	})
}

// followChanges looks up what changed before each new episode. That is slow, so it runs beside the polls.
func (w *Watcher) followChanges(ctx context.Context) {
	for range w.episodeBegun {
		for e, began := w.nextForChanges(); e != nil && ctx.Err() == nil; e, began = w.nextForChanges() {
			found, err := w.Changes(ctx, stamp.At(began.Add(-limit.IncidentChangesBefore)), stamp.At(began.Add(limit.IncidentChangesAfter)))
			if err != nil {
				found.NotChecked = append(found.NotChecked,
					gen.Unchecked{What: "changes", Why: "The record " + evidence.GapOf(err).Meaning() + "."})
			}
			if ctx.Err() == nil {
				w.locked(func() { e.noteChanges(found) })
				w.save(ctx)
			}
		}
	}
}

// nextForChanges passes over an incident that is about Guardian's own sources, which could not be asked.
func (w *Watcher) nextForChanges() (_ *entry, began time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range w.book.entries {
		began, e.changesDue = e.changesDue, time.Time{}
		if !began.IsZero() && w.Changes != nil && e.Subject.Type != gen.SubjectTypeSource {
			return e, began
		}
	}
	return nil, began
}

// noteChanges keeps those before the first episode ahead of later ones, which are often only the incident's own restarts.
func (e *entry) noteChanges(found gen.HostChangesResult) {
	e.editEvidence(func(kept *gen.IncidentEvidence) {
		added := pick.Where(found.Changes, func(c gen.Event) bool {
			return !slices.ContainsFunc(kept.Changes, func(k gen.Event) bool { return k.Time == c.Time && k.Subject == c.Subject })
		})
		kept.Changes = pick.AtMost(slices.Concat(kept.Changes, added), limit.IncidentRecords)
		slices.SortStableFunc(kept.Changes, func(a, b gen.Event) int { return stamp.Compare(b.Time, a.Time) })
		kept.ChangesRead, kept.ChangesNotChecked = true, found.NotChecked
	})
}

// noteAction adds an action to the incident, or brings it up to date.
func (e *entry) noteAction(a gate.Action) {
	noted := gen.IncidentAction{
		ID: a.ID, Time: a.RequestedAt, What: redact.Shorten(inOneLine(a), limit.IncidentTextBytes), Status: a.Status, Who: a.Who, Approver: a.Approver,
		Result: a.Reason,
	}
	switch a.Event {
	case gen.AuditEventApproved, gen.AuditEventIntent: // the record of its outcome follows, even if it is interrupted
		noted.Status, noted.Result = gen.ActionStatusRunning, nil
	case gen.AuditEventOutcome:
		noted.Result = new(redact.Shorten(strings.TrimSpace(outcomeInWords(a)), limit.IncidentTextBytes))
	default:
	}
	e.editEvidence(func(kept *gen.IncidentEvidence) {
		if i := slices.IndexFunc(kept.Actions, func(known gen.IncidentAction) bool { return known.ID == a.ID }); i >= 0 {
			kept.Actions = slices.Clone(kept.Actions)
			kept.Actions[i] = noted
		} else {
			kept.Actions = withLatest(kept.Actions, noted)
		}
	})
}

func (e *entry) hasAction(id string) bool {
	return slices.ContainsFunc(pick.OrZero(e.Evidence).Actions, func(a gen.IncidentAction) bool { return a.ID == id })
}

// touches tells whether an action does anything to the subject of one of some findings.
func touches(a gate.Action, findings ...gen.Finding) bool {
	var names []string
	for _, step := range a.Steps {
		names = append(append(names, step.Name), pick.Each(step.Touches, func(t gen.Touch) string { return t.Name })...)
	}
	return slices.ContainsFunc(findings, func(f gen.Finding) bool { return slices.Contains(names, f.Subject.Name) })
}
