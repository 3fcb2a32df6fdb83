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

// This file reads and writes a run in the store. Callers hold the run's lock, except those of flush. While the store fails,
// a run goes on by what it last read, and by its own trips and quarantine.

var sortedKeys = []jsontext.Options{jsontext.ReorderRawObjects(true)}

// logStoreFailure logs a run's first trouble with the store.
func (r *Run) logStoreFailure(what string, err error) {
	if err != nil && !r.loggedFailure && r.state.Enforced {
		r.loggedFailure = true
		logFailure(what, err)
	}
}

// ensureStored writes the run to the store, unless it is there already.
func (r *Run) ensureStored() error {
	if r.stored {
		return nil
	}
	state := r.state
	now := r.supervisor.Gate.Now()
	err := r.supervisor.write(func(l store.Tx) error {
		return cmp.Or(l.ForgetRuns(stamp.At(now.Add(-limit.RunSilence))), l.SaveRun(state, stamp.At(now)))
	})
	r.stored = err == nil
	if r.stored && r.unsaved != nil {
		r.flushSoon()
	}
	return err
}

// restore takes up a run of an earlier process from its latest steps: its counts, and the steps that wait for a result.
func (r *Run) restore(stored store.StoredRun, steps []gen.RunStep) {
	r.stored = true
	r.usage.Steps = stored.TotalSteps
	r.usage.Tokens = stored.TotalTokens
	r.usage.Cost = stored.TotalCost
	r.lastCall = stored.Updated.Time
	var since RunUsage
	afresh := false
	for _, s := range steps {
		if slices.Contains(s.After, afterPause) || slices.Contains(s.After, afterReset) {
			afresh = true
			since = RunUsage{Tripped: since.Tripped && !slices.Contains(s.After, afterReset)}
		}
		since.Steps++
		since.Tokens += s.Tokens
		since.Cost += s.Cost
		since.Tripped = since.Tripped || s.Status == gen.RunStepStatusTripped
		if s.Status == gen.RunStepStatusOpen && stored.Ended == nil {
			r.open[s.StepNo] = &step{RunStep: s, key: keyOf(s.Call), began: s.Ts.Time, redacted: true}
		}
	}
	if afresh {
		r.usage.Steps = since.Steps
		r.usage.Tokens = since.Tokens
		r.usage.Cost = since.Cost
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
	known := r.versions
	got := &reading{versions: r.versions}
	err := r.supervisor.read(func(l store.Tx) (err error) {
		got.versions, err = l.Versions(r.ID, r.agent)
		if err != nil || got.versions == known {
			return err
		}
		stored, err := l.Run(r.ID)
		if err == nil {
			got.state = &stored.RunState
			got.score, err = scoreOf(l, r.agent)
		}
		return err
	})
	r.logStoreFailure("the run cannot be read", err)
	if err == nil && got.state != nil {
		r.versions, r.score = got.versions, got.score
		r.adoptState(*got.state)
	}
}

// adoptState replaces the run's state with a stored one, but keeps its totals. A trip or a quarantine ends only by a person's act,
// and not because it could not be stored.
func (r *Run) adoptState(state gen.RunState) {
	if state.Resets > r.state.Resets {
		r.after = append(r.after, afterReset)
		r.breaker.Reset()
	} else {
		state.Tripped = cmp.Or(state.Tripped, r.state.Tripped)
	}
	if state.Releases <= r.state.Releases {
		state.Quarantined = cmp.Or(state.Quarantined, r.state.Quarantined)
	} else if state.Quarantined == "" {
		r.after = append(r.after, afterRelease)
		r.usage.Quarantined = false
	}
	state.TotalSteps = r.state.TotalSteps
	state.TotalTokens = r.state.TotalTokens
	state.TotalCost = r.state.TotalCost
	state.Blemished = state.Blemished || r.state.Blemished
	r.state = state
}

// edit changes the run's state in the store, and reports whether it could. If not, it calls change with a nil ledger, on the state
// in memory.
func (r *Run) edit(ctx context.Context, change func(*store.Tx, *gen.RunState) error) (saved bool) {
	if r.stored {
		write := func(_ context.Context, work func(store.Tx) error) error { return r.supervisor.write(work) }
		if r.state.Enforced {
			write = r.supervisor.Gate.Write
		}
		state, err := r.supervisor.changeRun(ctx, r.ID, write, func(l store.Tx, state *gen.RunState) error { return change(&l, state) })
		r.logStoreFailure("the run cannot be saved", err)
		if err == nil {
			r.adoptState(state)
			return true
		}
	}
	_ = change(nil, &r.state) // without a ledger, nothing can fail
	return false
}

// penalize records a trip or a quarantine, and the trust that it costs.
func (r *Run) penalize(ctx context.Context, event gen.TrustEventEvent, why string, set func(*gen.RunState)) {
	r.edit(ctx, func(l *store.Tx, state *gen.RunState) error {
		set(state)
		if l == nil {
			state.Blemished = true
			return nil
		}
		return recordTrust(*l, state, event, why, r.supervisor.Gate.Now())
	})
}

// An override is a call that a person has chosen.
type override struct {
	gen.Call
	by string
}

// takeOverride returns the call that a person has put in the place of the next, and clears it. It returns nil if there is none.
func (r *Run) takeOverride(ctx context.Context) *override {
	if r.state.Override == nil {
		return nil
	}
	taken := new(*override)
	saved := r.edit(ctx, func(l *store.Tx, state *gen.RunState) error {
		if l != nil && state.Override != nil {
			*taken = &override{*state.Override, *cmp.Or(state.OverrideBy, new("a supervisor"))} // an older Guardian stored no name
		}
		state.Override, state.OverrideBy = nil, nil
		return nil
	})
	if !saved {
		return nil // it would be made again
	}
	return *taken
}

// takeNotes returns the notes that wait for the agent, and clears them.
func (r *Run) takeNotes(ctx context.Context) []string {
	notes := r.state.Notes
	if len(notes) > 0 {
		r.edit(ctx, func(_ *store.Tx, state *gen.RunState) error {
			state.Notes = slices.DeleteFunc(slices.Clone(state.Notes), func(note string) bool { return slices.Contains(notes, note) })
			return nil
		})
	}
	return notes
}

// finishStep returns a step its status and result, traces it and queues it for the store.
func (r *Run) finishStep(s *step, status gen.RunStepStatus, result []byte) {
	delete(r.open, s.StepNo)
	s.Status = status
	s.Result = string(result[:min(len(result), forStore.mostRead()+1)])
	if s.Action != nil && *s.Action == "" {
		s.Action = nil
	}
	r.traceStep(s)
	r.queueStep(s)
}

// queueStep queues a step as it stands. It replaces what the store has of it.
func (r *Run) queueStep(s *step) {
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
		s.Args = forStore.arguments(s.Args)
		s.redacted = true
	}
}

// flushSoon schedules a flush. Steps are written in batches, since a write for each would cost more than the call.
func (r *Run) flushSoon() {
	time.AfterFunc(limit.RunSaveDelay, crash.Logged("the saving of a run's steps", r.flush))
}

// flush redacts the queued steps and writes them to the store.
func (r *Run) flush() {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	r.mu.Lock()
	steps := r.unsaved
	totals := r.state.RunSummary
	stored := r.stored
	if stored {
		r.unsaved = nil
	}
	r.mu.Unlock()
	if !stored || len(steps) == 0 {
		return
	}
	for batch := range slices.Chunk(steps, 100) { // so that a call does not wait long for the store
		var encoded []store.EncodedStep
		for _, s := range batch {
			s.redactArguments()
			s.Tool = redact.Line(s.Tool)
			s.Result = forStore.result(s.Result)
			text, _ := json.Marshal(s.RunStep, lenient) // its arguments are valid JSON now
			encoded = append(encoded, store.EncodedStep{Number: s.StepNo, Text: string(text)})
		}
		if err := r.supervisor.write(func(l store.Tx) error { return l.AddSteps(totals, r.supervisor.timestamp(), encoded) }); err != nil {
			r.locked(func() { r.logStoreFailure("steps cannot be saved", err) })
		}
	}
}
