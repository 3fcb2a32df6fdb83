package supervise

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/crash"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// A run's side of the store. Its callers hold the run's lock, but for flush. While the store fails, a run goes on by what it
// last read, and by its own trips and quarantine.

var sortedKeys = []jsontext.Options{jsontext.ReorderRawObjects(true)}

// note logs a run's first trouble with the store.
func (r *Run) note(what string, err error) {
	if err != nil && !r.complained && r.state.Enforced {
		r.complained = true
		complain(what, err)
	}
}

func (r *Run) store() error {
	if r.stored {
		return nil
	}
	state, now := r.state, r.s.Gate.Now()
	err := r.s.write(func(l store.Ledger) error {
		return cmp.Or(l.ForgetRuns(stamp.At(now.Add(-limit.RunSilence))), l.SaveRun(state, stamp.At(now)))
	})
	if r.stored = err == nil; r.stored && r.unsaved != nil {
		r.flushSoon()
	}
	return err
}

// restore takes up a run of an earlier process from its latest steps: its counts, and the steps that wait for a result.
func (r *Run) restore(stored store.StoredRun, steps []gen.RunStep) {
	r.stored, r.meter.Steps, r.meter.Tokens, r.meter.Cost = true, stored.TotalSteps, stored.TotalTokens, stored.TotalCost
	r.lastCall = stored.Updated.Time
	var since RunUsage
	afresh := false
	for _, s := range steps {
		if slices.Contains(s.After, afterPause) || slices.Contains(s.After, afterReset) {
			afresh, since = true, RunUsage{Tripped: since.Tripped && !slices.Contains(s.After, afterReset)}
		}
		since.Steps, since.Tokens, since.Cost = since.Steps+1, since.Tokens+s.Tokens, since.Cost+s.Cost
		since.Tripped = since.Tripped || s.Status == gen.RunStepStatusTripped
		if s.Status == gen.RunStepStatusOpen && stored.Ended == nil {
			began := s.Ts.Time
			r.open[s.StepNo] = &step{RunStep: s, key: keyOf(s.Call), began: began, redacted: true}
		}
	}
	if afresh {
		r.meter.Steps, r.meter.Tokens, r.meter.Cost = since.Steps, since.Tokens, since.Cost
	}
	if since.Tripped && stored.Tripped == "" { // a person has closed the breaker since the last step
		r.after = append(r.after, afterReset)
	}
}

// refresh reads what people have done to the run, and the agent's score. While neither has changed, that is one small query.
func (r *Run) refresh() {
	if !r.stored {
		return
	}
	type reading struct {
		versions [2]int64
		state    *gen.RunState
		score    int64
	}
	known, got := r.versions, &reading{versions: r.versions}
	err := r.s.read(func(l store.Ledger) (err error) {
		if got.versions, err = l.Versions(r.ID, r.agent); err != nil || got.versions == known {
			return err
		}
		stored, err := l.Run(r.ID)
		if err == nil {
			got.state = &stored.RunState
			_, got.score, err = ledger(l, r.agent)
		}
		return err
	})
	if r.note("the run cannot be read", err); err == nil && got.state != nil {
		r.versions, r.score = got.versions, got.score
		r.take(*got.state)
	}
}

// take adopts a stored state. A trip or a quarantine ends only by a person's act, and not because it could not be stored.
func (r *Run) take(state gen.RunState) {
	if state.Resets > r.state.Resets {
		r.after = append(r.after, afterReset)
		r.breaker.Reset()
	} else {
		state.Tripped = cmp.Or(state.Tripped, r.state.Tripped)
	}
	if state.Releases <= r.state.Releases {
		state.Quarantined = cmp.Or(state.Quarantined, r.state.Quarantined)
	} else if state.Quarantined == "" {
		r.after, r.meter.Quarantined = append(r.after, afterRelease), false
	}
	state.TotalSteps, state.TotalTokens, state.TotalCost, state.Blemished = r.state.TotalSteps, r.state.TotalTokens, r.state.TotalCost, state.Blemished || r.state.Blemished
	r.state = state
}

// edit changes the state in the store or, with a nil ledger, only here if that cannot be done.
func (r *Run) edit(ctx context.Context, change func(*store.Ledger, *gen.RunState) error) (saved bool) {
	if r.stored {
		write := func(_ context.Context, work func(store.Ledger) error) error { return r.s.write(work) }
		if r.state.Enforced {
			write = r.s.Gate.Write
		}
		state, err := r.s.change(ctx, r.ID, write, func(l store.Ledger, state *gen.RunState) error { return change(&l, state) })
		if r.note("the run cannot be saved", err); err == nil {
			r.take(state)
			return true
		}
	}
	_ = change(nil, &r.state) // without a ledger, nothing can fail
	return false
}

// mark records a trip or a quarantine, and what it costs.
func (r *Run) mark(ctx context.Context, event gen.TrustEventEvent, why string, set func(*gen.RunState)) {
	r.edit(ctx, func(l *store.Ledger, state *gen.RunState) error {
		if set(state); l == nil {
			state.Blemished = true
			return nil
		}
		return credit(*l, state, event, why, r.s.Gate.Now())
	})
}

// An override is a call that a person has chosen.
type override struct {
	gen.Call
	by string
}

// takeOverride gives a person's call once.
func (r *Run) takeOverride(ctx context.Context) *override {
	if r.state.Override == nil {
		return nil
	}
	taken := new(*override)
	if !r.edit(ctx, func(l *store.Ledger, state *gen.RunState) error {
		if l != nil && state.Override != nil {
			*taken = &override{*state.Override, *cmp.Or(state.OverrideBy, new("a supervisor"))} // an older Guardian stored no name
		}
		state.Override, state.OverrideBy = nil, nil
		return nil
	}) {
		return nil // it would be made again
	}
	return *taken
}

func (r *Run) takeNotes(ctx context.Context) []string {
	notes := r.state.Notes
	if len(notes) > 0 {
		r.edit(ctx, func(_ *store.Ledger, state *gen.RunState) error {
			state.Notes = slices.DeleteFunc(slices.Clone(state.Notes), func(note string) bool { return slices.Contains(notes, note) })
			return nil
		})
	}
	return notes
}

func (r *Run) finish(s *step, status gen.RunStepStatus, result []byte) {
	delete(r.open, s.StepNo)
	s.Status, s.Result = status, string(result[:min(len(result), forStore.mostRead()+1)])
	if s.Action != nil && *s.Action == "" {
		s.Action = nil
	}
	r.traceStep(s)
	r.keep(s)
}

// keep queues a step as it stands. It replaces what the store has of it.
func (r *Run) keep(s *step) {
	if len(s.Args) > forStore.mostInAll() { // so that the queue stays small
		s.redactArguments()
	}
	if len(r.unsaved) == 0 && r.stored {
		r.flushSoon()
	}
	most := limit.RunUnsavedSteps
	if !r.stored {
		most = limit.RunStepsBeforeStored
	}
	r.unsaved = append(r.unsaved[max(0, len(r.unsaved)-most+1):], *s)
}

func (s *step) redactArguments() {
	if !s.redacted {
		s.Args, s.redacted = forStore.arguments(s.Args), true
	}
}

// flushSoon schedules a flush. Steps are written in batches, since a write for each would cost more than the call.
func (r *Run) flushSoon() {
	time.AfterFunc(limit.RunSaveDelay, crash.Logged("the saving of a run's steps", r.flush))
}

func (r *Run) flush() {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	r.mu.Lock()
	steps, totals, stored := r.unsaved, r.state.RunSummary, r.stored
	if stored {
		r.unsaved = nil
	}
	if r.mu.Unlock(); !stored || len(steps) == 0 {
		return
	}
	for batch := range slices.Chunk(steps, 100) { // so that a call does not wait long for the store
		var encoded []store.EncodedStep
		for _, s := range batch {
			s.redactArguments()
			s.Tool, s.Result = redact.Line(s.Tool), forStore.result(s.Result)
			text, _ := json.Marshal(s.RunStep, lenient) // its arguments are valid JSON now
			encoded = append(encoded, store.EncodedStep{Number: s.StepNo, Text: string(text)})
		}
		if err := r.s.write(func(l store.Ledger) error { return l.AddSteps(totals, r.s.timestamp(), encoded) }); err != nil {
			r.locked(func() { r.note("steps cannot be saved", err) })
		}
	}
}
