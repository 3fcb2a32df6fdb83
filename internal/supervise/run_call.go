package supervise

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/supervise/loop"
)

// This file decides a run's calls.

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
	began := time.Now()
	for {
		d, s := r.decideNow(context.WithoutCancel(ctx), report, options, ctx.Err() != nil)
		if d.Decision != gen.StepDecisionDecisionWait || time.Since(began) >= wait {
			return d, s
		}
		if err := evidence.Sleep(ctx, limit.RunHeldCallPoll); err != nil {
			return d, s
		}
	}
}

// decideNow decides a call without waiting for a person. A call that has to wait is remembered, and is the same step when it comes
// again.
func (r *Run) decideNow(ctx context.Context, report gen.StepReport, options callOptions, cancelled bool) (gen.StepDecision, *step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.supervisor.Gate.Now()
	if now.Sub(r.lastCall) > r.pause {
		r.after = append(r.after, afterPause)
		r.breaker.Reset()
	}
	r.lastCall = now
	if r.state.Enforced || !options.ownRead {
		r.logStoreFailure("the run cannot be stored", r.ensureStored())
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
		d.Decision = gen.StepDecisionDecisionWait
		d.Reason = "A supervisor has paused this run. The call was not made. Make it again later."
		return d, nil
	}

	key := keyOf(report.Call)
	s := r.held[key]
	delete(r.held, key)
	if replacement := r.takeOverride(ctx); replacement != nil {
		r.abandon(ctx, s, "A supervisor has put another call in its place.")
		d.Call, d.Overridden = replacement.Call, true
		inPlaceOf := redact.Line(report.Tool)
		report.Call = replacement.Call
		report.ReadOnly = options.readsOnly != nil && options.readsOnly(replacement.Tool)
		s = r.newStep(ctx, report, keyOf(replacement.Call), true, true)
		s.OverriddenBy, s.InPlaceOf = &replacement.by, &inPlaceOf
		d.Notes = append(d.Notes,
			fmt.Sprintf("A supervisor has replaced your call with a call of %s, with the arguments %s. The result is of that call.", s.Tool,
				redact.Shorten(string(s.Args), limit.RunOverrideNoteBytes)))
	} else if s == nil {
		s = r.newStep(ctx, report, key, false, options.polls)
	}
	r.applyVerdict(ctx, s, &d)
	// A program need not report a result.
	if d.Decision == gen.StepDecisionDecisionDeny || r.detached && d.Decision == gen.StepDecisionDecisionAllow {
		d.Notes = append(d.Notes, r.takeNotes(ctx)...)
	}
	return d, s
}

// keyOf returns a hash of a call that does not depend on the order of its arguments.
func keyOf(c gen.Call) [sha256.Size]byte {
	args := c.Args.Clone()
	_ = args.Format(sortedKeys...) // a call that is not JSON is then known by its bytes
	return sha256.Sum256(append([]byte(c.Tool+"\x00"), args...))
}

// newStep makes a step of a call, and has the breaker and the policy judge it. An exempt call is not shown to the breaker.
func (r *Run) newStep(ctx context.Context, report gen.StepReport, key [sha256.Size]byte, overridden, exempt bool) *step {
	r.state.TotalSteps++
	s := &step{key: key, began: r.lastCall, RunStep: gen.RunStep{
		ID:         r.state.TotalSteps,
		StepNo:     r.state.TotalSteps,
		RunID:      r.ID,
		Call:       report.Call,
		Ts:         stamp.At(r.lastCall),
		Score:      r.score,
		ReadOnly:   report.ReadOnly,
		Own:        trueOrNil(r.own),
		Overridden: trueOrNil(overridden),
		Reported:   trueOrNil(report.Tokens != nil || report.Cost != nil),
		After:      r.after,
	}}
	r.after = nil
	s.Tokens = *cmp.Or(report.Tokens, new(estimateTokens(len(report.Tool)+len(report.Args))))
	s.Cost = *cmp.Or(report.Cost, new(r.supervisor.Policy.price(s.Tokens)))
	if !exempt {
		var trip *loop.Trip
		s.handle, trip = r.breaker.Call(s.Tool, s.Args)
		if trip != nil {
			s.Loop = &trip.Reason
		}
	}
	s.verdict = r.supervisor.Policy.Judge(&r.usage, &s.RunStep)
	s.Decision, s.Rule = s.verdict.Decision, s.verdict.Rule
	r.state.TotalTokens += s.Tokens
	r.state.TotalCost += s.Cost
	if s.verdict.Trips {
		r.trip(ctx, s.verdict)
	}
	return s
}

// trip stops the run. Passing the step limit costs a connection no trust: a long session is no fault, and many clients share one
// agent's name.
func (r *Run) trip(ctx context.Context, v Verdict) {
	if v.Rule != ruleMaxSteps || r.detached || r.standing {
		r.penalize(ctx, gen.TrustEventEventTripped, v.Reason, func(state *gen.RunState) { state.Tripped = v.Reason })
		return
	}
	r.edit(ctx, func(_ *store.Tx, state *gen.RunState) error {
		state.Tripped, state.Blemished = v.Reason, true
		return nil
	})
}

func estimateTokens(bytes int) int64 {
	return int64(bytes+limit.BytesPerToken-1) / limit.BytesPerToken
}

// applyVerdict turns a verdict into an answer. Guardian's own tools are always let through to the gate, which applies the verdict.
func (r *Run) applyVerdict(ctx context.Context, s *step, d *gen.StepDecision) {
	d.StepNo, d.Reason = s.StepNo, s.verdict.Reason
	status := gen.RunStepStatusDenied
	switch {
	case r.own || s.Decision == gen.DecisionAllow:
		d.Decision = gen.StepDecisionDecisionAllow
	case s.verdict.Trips:
		status = gen.RunStepStatusTripped
	case s.Decision == gen.DecisionAsk:
		d.Decision, d.Reason, status = r.askPerson(ctx, s)
	}
	switch d.Decision {
	case gen.StepDecisionDecisionWait:
		r.held[s.key] = s
	case gen.StepDecisionDecisionAllow:
		r.open[s.StepNo] = s
		if oldest := r.open[s.StepNo-limit.RunOpenSteps]; oldest != nil {
			r.abandon(ctx, oldest, "No result was reported.")
		}
		if r.detached { // its result may never come, or come to the next process
			s.Status = gen.RunStepStatusOpen
			r.queueStep(s)
		}
	default:
		r.breaker.Result(s.handle, []byte(status), true)
		r.finishStep(s, status, []byte(d.Reason))
	}
}

// askPerson asks the gate for a person's answer to a step, and uses up an approval.
func (r *Run) askPerson(ctx context.Context, s *step) (gen.StepDecisionDecision, string, gen.RunStepStatus) {
	g := r.supervisor.Gate
	var (
		a   gate.Action
		err error
	)
	if s.Action == nil {
		why := gate.Supervision{Run: r.ID, Rule: s.Rule, Reason: s.verdict.Reason}
		a = g.Hold(ctx, "the agent "+r.agent, why, redact.Line(s.Tool), s.Args, string(forApprover.arguments(s.Args)))
		s.Action = &a.ID
	} else if a, err = g.Status(ctx, *s.Action); err != nil {
		return gen.StepDecisionDecisionWait, "The answer cannot be read just now. The call was not made. Make it again later.", ""
	}
	switch a.Status {
	case gen.ActionStatusPending:
		const waits = "%s It waits for a person to run %s. The call was not made. Make the same call again later."
		return gen.StepDecisionDecisionWait, fmt.Sprintf(waits, s.verdict.Reason, hint.Quoted("approve", a.ID)), ""
	case gen.ActionStatusRejected:
		return gen.StepDecisionDecisionDeny, "A person has rejected this call. " + *cmp.Or(a.Reason, new("Do not make it again.")),
			gen.RunStepStatusRejected
	case gen.ActionStatusApproved:
		if r.state.Tripped != "" {
			return gen.StepDecisionDecisionDeny, "The breaker has stopped this run. Only a person can resume it.", gen.RunStepStatusDenied
		}
		if err := g.Claim(ctx, a.ID); err == nil {
			return gen.StepDecisionDecisionAllow, "", ""
		}
	default: // any other status is a refusal
	}
	return gen.StepDecisionDecisionDeny,
		"The call was not made. " + *cmp.Or(a.Reason, new("Its approval has expired, or has been used.")), gen.RunStepStatusDenied
}

// Continue reports whether an open step may go on, now that its tool has the input that it asked for. If the run has been
// stopped, or the step would now need a person, it ends the step.
func (r *Run) Continue(number int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.open[number]
	if s == nil {
		return false
	}
	r.refresh()
	_, readOnly := r.supervisor.Policy.judgeTool(&s.RunStep)
	needsPerson := s.Action == nil && (classify.TierOf(r.score) == 0 || r.state.Quarantined != "" && !readOnly)
	if r.state.Control == gen.RunControlRun && (isTrue(s.Overridden) || r.state.Tripped == "" && !needsPerson) {
		return true
	}
	r.abandon(context.Background(), s, "The run was stopped while the tool waited for input.")
	return false
}
