package gate

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// Some actions end with no process there to record it: a request expires, a process is killed while it acts, or a job outlasts the
// deadline. Whoever reads the log next writes the missing record.

// recentTime is how far back Conclude reads after its first run. It covers the longest wait for a person.
const recentTime = limit.ApprovalLongestWait + 24*time.Hour

// Conclude records the end of every action that has ended unrecorded. It reports whether it wrote anything.
func (g *Gate) Conclude(ctx context.Context) (wrote bool, _ error) {
	var since stamp.Time
	if g.concluded.Load() {
		since = stamp.At(g.Now().Add(-recentTime))
	}
	var open, outcomes []gen.AuditRecord
	err := g.search(ctx, func(l store.Tx) (err error) {
		for _, event := range []gen.AuditEvent{gen.AuditEventAsked, gen.AuditEventApproved, gen.AuditEventIntent} {
			records, err := l.LastRecords(event, since)
			if err != nil {
				return err
			}
			open = append(open, records...)
		}
		outcomes, err = l.LastRecords(gen.AuditEventOutcome, stamp.At(g.Now().Add(-limit.LateJobFollowTime)))
		return err
	})
	if err != nil {
		return false, err
	}
	var errs []error
	for _, r := range append(open, outcomes...) {
		if ctx.Err() != nil {
			return wrote, ctx.Err()
		}
		if ending := g.missingRecord(ctx, r); ending != nil {
			err := g.appendAfter(ctx, r, *ending)
			wrote = wrote || err == nil
			errs = append(errs, err)
		}
	}
	err = errors.Join(errs...)
	if err == nil {
		g.concluded.Store(true)
	}
	return wrote, err
}

// Report returns how an action stands, after recording its end if it has ended unrecorded.
func (g *Gate) Report(ctx context.Context, id string) (Action, error) {
	a, err := g.Status(ctx, id)
	if err != nil {
		return a, err
	}
	owner, err := g.ownerOf(a.AuditRecord)
	if err != nil { // a host that the config has lost cannot be asked
		owner = g
	}
	ending := owner.missingRecord(ctx, a.AuditRecord)
	if ending == nil {
		return a, nil
	}
	if err := g.appendAfter(ctx, a.AuditRecord, *ending); err != nil {
		slog.Error("the end of an action could not be recorded", "id", id, "error", err)
		ended := g.actionOf(*ending)
		ended.RequestedAt = a.RequestedAt
		ended.Unrecorded = ending.Event == gen.AuditEventOutcome
		return ended, nil
	}
	return g.Status(context.WithoutCancel(ctx), id)
}

// missingRecord returns the record that has to follow an action's latest, or nil if none is due.
func (g *Gate) missingRecord(ctx context.Context, r gen.AuditRecord) *gen.AuditRecord {
	switch {
	case r.Event != gen.AuditEventExpired && g.actionOf(r).Status == gen.ActionStatusExpired:
		r.Event = gen.AuditEventExpired
		r.Origin = nil
		return &r
	case r.Event == gen.AuditEventIntent && g.abandoned(r):
		r.Event = gen.AuditEventOutcome
		r.PID, r.Until = nil, nil
		r.Outcomes = unknownOutcomes(r.Steps, "the process that ran it was interrupted before it recorded how it went")
		g.inspect(ctx, &r)
		return &r
	case r.Event == gen.AuditEventOutcome && g.Owns(r) && slices.ContainsFunc(r.Outcomes, isUnfinished):
		return g.lateOutcome(ctx, r)
	}
	return nil
}

// inspect adds to the outcomes of an interrupted action what each step has left, where its action can tell.
func (g *Gate) inspect(ctx context.Context, r *gen.AuditRecord) {
	for i, step := range r.Steps {
		if step.Kept == nil {
			continue
		}
		state, err := crash.Value("the look at what it left", func() (string, error) {
			owner, err := g.ownerOf(*r)
			if err != nil {
				return "", err
			}
			return owner.Executor.Interrupted(ctx, step, owner.Policy)
		})
		if err != nil {
			state = "What it left cannot be seen. " + sentence(err)
		}
		if state != "" {
			r.Outcomes[i].State = &state
		}
	}
}

// ownerOf returns the gate of the host that a record is about.
func (g *Gate) ownerOf(r gen.AuditRecord) (*Gate, error) {
	if g.Owns(r) {
		return g, nil
	}
	if g.For == nil {
		return nil, config.ErrNoHost
	}
	return g.For(HostOf(r))
}

// abandoned reports whether no process is going to record an intent's outcome.
func (g *Gate) abandoned(r gen.AuditRecord) bool {
	return r.PID == nil || r.Until == nil || !ProcessExists(int(*r.PID)) || g.Now().After(r.Until.Add(limit.AuditOutcomeGraceTime))
}

func isUnfinished(o gen.Outcome) bool { return o.Unfinished != nil }

// lateOutcome returns a second outcome for an action whose job outlasted it, or nil while there is no news.
func (g *Gate) lateOutcome(ctx context.Context, r gen.AuditRecord) (news *gen.AuditRecord) {
	r.Outcomes = slices.Clone(r.Outcomes)
	for i, o := range r.Outcomes {
		if !isUnfinished(o) || i >= len(r.Steps) || unknownIn(r.Steps[i]) != "" {
			continue
		}
		// After a panic, which is logged, the outcome stays unknown.
		_ = crash.Run("the review of an action", func() {
			if outcome, known := g.Executor.Review(ctx, r.Steps[i], *o.Unfinished, g.Policy); known {
				r.Outcomes[i] = outcome
				news = &r
			}
		})
	}
	return news
}

// appendAfter writes a record unless another process has moved the action on since its latest was read.
func (g *Gate) appendAfter(ctx context.Context, latest, next gen.AuditRecord) error {
	need := store.Routine
	if next.Event == gen.AuditEventOutcome {
		need = store.Outcome
	}
	return g.write(ctx, need, func(l store.Tx) error {
		now, err := g.Current(l, latest.ID)
		if err != nil || now.Seq != latest.Seq {
			return err
		}
		return g.appendRecord(l, next.Event, &next)
	})
}

// unknownOutcomes returns an unknown outcome for each step, with the reason why it may or may not have been done.
func unknownOutcomes(steps []gen.Step, why string) (outcomes []gen.Outcome) {
	text := "Outcome unknown; " + why + ". Check its state before you ask again."
	for range steps {
		outcomes = append(outcomes, gen.Outcome{Status: gen.ActionStatusUnknown, Error: &text})
	}
	return outcomes
}
