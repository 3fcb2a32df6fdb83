package supervise

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/supervise/loop"
	"guardian/internal/supervise/shield"
)

// A Run is one agent's calls, from a connection's start to its end. It is safe for concurrent use.
type Run struct {
	ID string

	s             *Supervisor
	agent         string
	own, detached bool
	standing      bool
	pause         time.Duration
	wait          float64 // in seconds
	began         time.Time

	mu             sync.Mutex
	state          gen.RunState // as it was last read, but for its totals
	versions       [2]int64
	score          int64
	stored, closed bool
	complained     bool
	meter          RunUsage
	breaker        loop.Breaker
	after          []string
	lastCall       time.Time
	worked         [2][sha256.Size]byte // the first two different calls that succeeded
	open           map[int64]*step      // allowed, and without a result
	held           map[[sha256.Size]byte]*step

	unsaved  []step
	flushing sync.Mutex
}

type step struct {
	gen.RunStep
	verdict  Verdict
	key      [sha256.Size]byte
	handle   loop.Step
	began    time.Time
	redacted bool // its arguments are as the store keeps them
}

func (s *Supervisor) newRun(state gen.RunState, own bool) *Run {
	r := &Run{
		ID: state.RunID, s: s, agent: state.AgentID, own: own, detached: state.PID == 0, pause: s.pause(), wait: s.Policy.Wait(), state: state, score: limit.TrustStartScore, versions: [2]int64{-1, -1},
		meter: RunUsage{Budget: state.Budget, Tripped: state.Tripped != "", Quarantined: state.Quarantined != ""}, lastCall: s.Gate.Now(),
		open: map[int64]*step{}, held: map[[sha256.Size]byte]*step{},
	}
	r.began = state.Created.Time
	r.standing = is(state.Standing)
	r.breaker.ExpectResults = !r.detached
	return r
}

// locked does work under the run's lock, which a panic does not leave held.
func (r *Run) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

// Summary is the run as this process knows it.
func (r *Run) Summary() gen.RunSummary {
	r.mu.Lock()
	defer r.mu.Unlock()
	return describe(r.state, nil).RunSummary
}

func (r *Run) silence() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.s.Gate.Now().Sub(r.lastCall)
}

// Call decides a call, and holds it for as long as the report allows while a person is needed. If it is allowed, Result must follow.
func (r *Run) Call(ctx context.Context, report gen.StepReport) gen.StepDecision {
	d, _ := r.call(ctx, report, callOptions{})
	return d
}

// callOptions are for Guardian's own tools.
type callOptions struct {
	ownRead   bool                   // its result decides whether an observed run is stored
	polls     bool                   // asking again and again is what it is for
	readsOnly func(tool string) bool // for a call that a person puts in its place
}

func (r *Run) call(ctx context.Context, report gen.StepReport, options callOptions) (gen.StepDecision, *step) {
	wait := time.Duration(report.WaitSeconds * float64(time.Second))
	for began := time.Now(); ; {
		d, s := r.attempt(context.WithoutCancel(ctx), report, options, ctx.Err() != nil)
		if d.Decision != gen.StepDecisionDecisionWait || time.Since(began) >= wait || evidence.Sleep(ctx, limit.RunHeldCallPoll) != nil {
			return d, s
		}
	}
}

// attempt never waits for a person. A call that has to is remembered, and is the same step when it comes again.
func (r *Run) attempt(ctx context.Context, report gen.StepReport, options callOptions, cancelled bool) (gen.StepDecision, *step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now := r.s.Gate.Now(); now.Sub(r.lastCall) > r.pause {
		r.after, r.lastCall = append(r.after, afterPause), now
		r.breaker.Reset()
	} else {
		r.lastCall = now
	}
	if r.state.Enforced || !options.ownRead {
		r.note("the run cannot be stored", r.store())
	}
	r.refresh()
	d := gen.StepDecision{Decision: gen.StepDecisionDecisionDeny, Call: report.Call, Memory: r.state.Memory}
	switch {
	case r.state.Control == gen.RunControlKill:
		d.Reason = "A supervisor has killed this run. Stop, and tell the user."
		return d, nil
	case r.closed:
		d.Reason = "This run has ended."
		return d, nil
	case r.state.Control == gen.RunControlPause || cancelled:
		d.Decision, d.Reason = gen.StepDecisionDecisionWait, "A supervisor has paused this run. The call was not made. Make it again later."
		return d, nil
	}

	key := keyOf(report.Call)
	s := r.held[key]
	delete(r.held, key)
	if replacement := r.takeOverride(ctx); replacement != nil {
		r.abandon(ctx, s, "A supervisor has put another call in its place.")
		d.Call, d.Overridden = replacement.Call, true
		inPlaceOf := redact.Line(report.Tool)
		report.Call, report.ReadOnly = replacement.Call, options.readsOnly != nil && options.readsOnly(replacement.Tool)
		s = r.admit(ctx, report, keyOf(replacement.Call), true, true)
		s.OverriddenBy, s.InPlaceOf = &replacement.by, &inPlaceOf
		d.Notes = append(d.Notes, fmt.Sprintf("A supervisor has replaced your call with a call of %s, with the arguments %s. The result is of that call.", s.Tool, redact.Shorten(string(s.Args), limit.RunOverrideNoteBytes)))
	} else if s == nil {
		s = r.admit(ctx, report, key, false, options.polls)
	}
	r.decide(ctx, s, &d)
	if d.Decision == gen.StepDecisionDecisionDeny || r.detached && d.Decision == gen.StepDecisionDecisionAllow { // a program need not report a result
		d.Notes = append(d.Notes, r.takeNotes(ctx)...)
	}
	return d, s
}

func keyOf(c gen.Call) [sha256.Size]byte {
	args := c.Args.Clone()
	_ = args.Format(sortedKeys...) // a call that is not JSON is then known by its bytes
	return sha256.Sum256(append([]byte(c.Tool+"\x00"), args...))
}

// admit makes a step of a call, and judges it.
func (r *Run) admit(ctx context.Context, report gen.StepReport, key [sha256.Size]byte, overridden, exempt bool) *step {
	r.state.TotalSteps++
	s := &step{key: key, began: r.lastCall, RunStep: gen.RunStep{
		ID: r.state.TotalSteps, StepNo: r.state.TotalSteps, RunID: r.ID, Call: report.Call, Ts: stamp.At(r.lastCall), Score: r.score, ReadOnly: report.ReadOnly,
		Own: flag(r.own), Overridden: flag(overridden), Reported: flag(report.Tokens != nil || report.Cost != nil), After: r.after,
	}}
	r.after, s.Tokens = nil, *cmp.Or(report.Tokens, new(estimate(len(report.Tool)+len(report.Args))))
	s.Cost = *cmp.Or(report.Cost, new(r.s.Policy.price(s.Tokens)))
	if !exempt {
		var trip *loop.Trip
		if s.handle, trip = r.breaker.Call(s.Tool, s.Args); trip != nil {
			s.Loop = &trip.Reason
		}
	}
	s.verdict = r.s.Policy.Judge(&r.meter, &s.RunStep)
	s.Decision, s.Rule = s.verdict.Decision, s.verdict.Rule
	if r.state.TotalTokens, r.state.TotalCost = r.state.TotalTokens+s.Tokens, r.state.TotalCost+s.Cost; s.verdict.Trips {
		r.trip(ctx, s.verdict)
	}
	return s
}

// trip charges nothing for the length of a connection: a long session is no fault, and many clients share one agent's name.
func (r *Run) trip(ctx context.Context, v Verdict) {
	if v.Rule != ruleMaxSteps || r.detached || r.standing {
		r.mark(ctx, gen.TrustEventEventTripped, v.Reason, func(state *gen.RunState) { state.Tripped = v.Reason })
		return
	}
	r.edit(ctx, func(_ *store.Ledger, state *gen.RunState) error {
		state.Tripped, state.Blemished = v.Reason, true
		return nil
	})
}

func estimate(bytes int) int64 { return int64(bytes+3) / 4 }

// decide turns a verdict into an answer. Guardian's own tools are always let through to the gate, which applies the verdict.
func (r *Run) decide(ctx context.Context, s *step, d *gen.StepDecision) {
	d.StepNo, d.Reason = s.StepNo, s.verdict.Reason
	status := gen.RunStepStatusDenied
	switch {
	case r.own || s.Decision == gen.DecisionAllow:
		d.Decision = gen.StepDecisionDecisionAllow
	case s.verdict.Trips:
		status = gen.RunStepStatusTripped
	case s.Decision == gen.DecisionAsk:
		d.Decision, d.Reason, status = r.consult(ctx, s)
	}
	switch d.Decision {
	case gen.StepDecisionDecisionWait:
		r.held[s.key] = s
	case gen.StepDecisionDecisionAllow:
		if r.open[s.StepNo] = s; r.open[s.StepNo-limit.RunOpenSteps] != nil {
			r.abandon(ctx, r.open[s.StepNo-limit.RunOpenSteps], "No result was reported.")
		}
		if r.detached { // its result may never come, or come to the next process
			s.Status = gen.RunStepStatusOpen
			r.keep(s)
		}
	default:
		r.breaker.Result(s.handle, []byte(status), true)
		r.finish(s, status, []byte(d.Reason))
	}
}

// consult asks the gate for a person's answer, and claims an approval.
func (r *Run) consult(ctx context.Context, s *step) (gen.StepDecisionDecision, string, gen.RunStepStatus) {
	g := r.s.Gate
	var (
		a   gate.Action
		err error
	)
	if s.Action == nil {
		a = g.Hold(ctx, "the agent "+r.agent, gate.Supervision{Run: r.ID, Rule: s.Rule, Reason: s.verdict.Reason}, redact.Line(s.Tool), s.Args, string(forApprover.arguments(s.Args)))
		s.Action = &a.ID
	} else if a, err = g.Status(ctx, *s.Action); err != nil {
		return gen.StepDecisionDecisionWait, "The answer cannot be read just now. The call was not made. Make it again later.", ""
	}
	switch a.Status {
	case gen.ActionStatusPending:
		const waits = "%s It waits for a person to run %s. The call was not made. Make the same call again later."
		return gen.StepDecisionDecisionWait, fmt.Sprintf(waits, s.verdict.Reason, hint.Quoted("approve", a.ID)), ""
	case gen.ActionStatusRejected:
		return gen.StepDecisionDecisionDeny, "A person has rejected this call. " + *cmp.Or(a.Reason, new("Do not make it again.")), gen.RunStepStatusRejected
	case gen.ActionStatusApproved:
		if r.state.Tripped != "" {
			return gen.StepDecisionDecisionDeny, "The breaker has stopped this run. Only a person can resume it.", gen.RunStepStatusDenied
		} else if g.Claim(ctx, a.ID) == nil {
			return gen.StepDecisionDecisionAllow, "", ""
		}
	default: // any other status is a refusal
	}
	return gen.StepDecisionDecisionDeny, "The call was not made. " + *cmp.Or(a.Reason, new("Its approval has expired, or has been used.")), gen.RunStepStatusDenied
}

// ErrNoStep is a result for a step that waits for none.
var ErrNoStep = errors.New("that step was not allowed, or has its result already")

// Result gives what the agent may see of what an allowed call gave.
func (r *Run) Result(ctx context.Context, number int64, result gen.StepResult) (gen.StepOutcome, error) {
	screen := Screen
	if r.own {
		screen = ScreenLines
	}
	return r.result(context.WithoutCancel(ctx), number, result, result.Result, screen)
}

// result shows the breaker the gist, which leaves out what always differs.
func (r *Run) result(ctx context.Context, number int64, result gen.StepResult, gist []byte, screen func([]byte) ([]byte, *shield.Hit)) (gen.StepOutcome, error) {
	outcome, clean, hit := gen.StepOutcome{Result: result.Result}, []byte(result.Result), (*shield.Hit)(nil)
	if r.s.Policy.Shield && screen != nil {
		clean, hit = screen(result.Result)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	s, status := r.open[number], gen.RunStepStatusOK
	if s == nil {
		return gen.StepOutcome{}, ErrNoStep
	}
	// A run that is only observed leaves no file behind for verdicts alone, or for asking a host for what it does not have.
	if screen != nil || (result.Failed && s.verdict.Trips) {
		r.note("the run cannot be stored", r.store())
	}
	r.breaker.Result(s.handle, gist, result.Failed)
	if s.ResultTokens = *cmp.Or(result.Tokens, new(int64)); result.Tokens == nil && !is(s.Reported) {
		s.ResultTokens = estimate(len(result.Result))
	}
	cost := r.s.Policy.price(s.ResultTokens)
	s.Tokens, s.Cost, r.state.TotalTokens, r.state.TotalCost = s.Tokens+s.ResultTokens, s.Cost+cost, r.state.TotalTokens+s.ResultTokens, r.state.TotalCost+cost
	switch {
	case result.Failed:
		status = gen.RunStepStatusError
	case is(s.Overridden): // a person's call is not the agent's work
	case r.worked[0] == [sha256.Size]byte{}:
		r.worked[0] = s.key
	case s.key != r.worked[0]:
		r.worked[1] = s.key
	}
	if hit != nil {
		if s.Injection = &hit.Rule; r.state.Enforced {
			outcome.Result, outcome.Withheld, status = clean, true, gen.RunStepStatusWithheld
		}
	}
	if r.account(ctx, &s.RunStep, hit) {
		outcome.Notes = append(outcome.Notes, "Text in this result looked like a planted instruction, and was withheld. From now on a change needs a person's approval.")
	}
	if s.Action != nil && !r.own {
		r.note("an outcome cannot be recorded", r.s.Gate.Settle(ctx, *s.Action, result.Failed))
	}
	if time.Since(s.began) > limit.RunHeldCallPoll { // a person may have written meanwhile
		r.refresh()
	}
	outcome.Notes = append(outcome.Notes, r.takeNotes(ctx)...)
	r.finish(s, status, outcome.Result)
	return outcome, nil
}

// Stray shields a result that belongs to no open step. It quarantines the run like any other.
func (r *Run) Stray(result []byte) (_ []byte, withheld bool) {
	if !r.s.Policy.Shield {
		return result, false
	}
	clean, hit := Screen(result)
	if hit != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.account(context.Background(), &gen.RunStep{Call: gen.Call{Tool: "an earlier call"}, Injection: &hit.Rule}, hit)
	}
	return clean, hit != nil
}

func (r *Run) account(ctx context.Context, s *gen.RunStep, hit *shield.Hit) (quarantined bool) {
	if hit != nil { // a person may have lifted a quarantine while the call ran
		r.refresh()
	}
	if quarantined = r.s.Policy.Account(&r.meter, s); quarantined {
		r.after = slices.DeleteFunc(r.after, func(event string) bool { return event == afterRelease })
		why := "The shield withheld a result of " + redact.Line(s.Tool) + ". " + hit.Reason
		r.mark(ctx, gen.TrustEventEventInjection, why, func(state *gen.RunState) { state.Quarantined = why })
	}
	return quarantined
}

// Continue tells whether an open step may go on, now that its tool has the input that it asked for. If the run has been
// stopped, or the step would now need a person, it ends the step.
func (r *Run) Continue(number int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.open[number]
	if s == nil {
		return false
	}
	r.refresh()
	_, readOnly := r.s.Policy.class(&s.RunStep)
	needsPerson := s.Action == nil && (TierOf(r.score) == 0 || r.state.Quarantined != "" && !readOnly)
	if r.state.Control == gen.RunControlRun && (is(s.Overridden) || r.state.Tripped == "" && !needsPerson) {
		return true
	}
	r.abandon(context.Background(), s, "The run was stopped while the tool waited for input.")
	return false
}

// Drop ends an allowed step whose result will not come.
func (r *Run) Drop(number int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.abandon(context.Background(), r.open[number], "The call was cancelled.")
}

// abandon takes nil too.
func (r *Run) abandon(ctx context.Context, s *step, why string) {
	if s == nil {
		return
	}
	if s.Action != nil && !r.own && r.open[s.StepNo] == nil {
		_ = r.s.Gate.Withdraw(ctx, *s.Action, why) // it may have been answered
	}
	if r.detached && r.open[s.StepNo] != nil { // reporting results is up to the program
		why = ""
	}
	r.finish(s, gen.RunStepStatusAbandoned, []byte(why))
}

// Close ends the run, with a reason if it broke off. Only a clean run in which two different calls succeeded earns trust.
func (r *Run) Close(failure string) {
	ctx := context.Background()
	var closedNow, enforced bool
	defer func() {
		if closedNow { // after a panic too, or the agent would be left with a run that takes no calls
			r.s.forget(r)
		}
	}()
	r.locked(func() {
		if closedNow, enforced = !r.closed, r.state.Enforced; closedNow {
			r.end(ctx, failure)
		}
	})
	if !closedNow {
		return
	}
	r.flush()
	if enforced || failure != "" {
		r.s.WithdrawOrphans(ctx)
	}
}

// end gives up the steps that are not over, and stores how the run ended. The caller holds the lock.
func (r *Run) end(ctx context.Context, failure string) {
	r.closed = true
	for _, s := range r.held {
		r.abandon(ctx, s, "The run has ended.")
	}
	for _, s := range r.open {
		r.abandon(ctx, s, "The run has ended.")
	}
	slices.SortStableFunc(r.unsaved, func(a, b step) int { return cmp.Compare(a.StepNo, b.StepNo) })
	useful := r.worked[1] != [sha256.Size]byte{} && failure == ""
	r.edit(ctx, func(l *store.Ledger, state *gen.RunState) error {
		if state.Ended != nil {
			return nil
		}
		if state.Ended, state.Failure = new(r.s.timestamp()), redact.Line(failure); useful && l != nil {
			return r.s.Policy.reward(*l, state, r.s.Gate.Now())
		}
		return nil
	})
	r.refresh()
	r.traceRun()
}
