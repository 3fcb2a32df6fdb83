package supervise

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/redact"
	"guardian/internal/supervise/shield"
)

// This file takes the results of a run's calls.

// ErrNoStep is the error for a result whose step does not wait for one.
var ErrNoStep = errors.New("that step was not allowed, or has its result already")

// Result ends an allowed step with its result, and returns what the agent may see of that.
func (r *Run) Result(ctx context.Context, number int64, result gen.StepResult) (gen.StepOutcome, error) {
	screen := Screen
	if r.own {
		screen = ScreenLines
	}
	return r.recordResult(context.WithoutCancel(ctx), number, result, result.Result, screen)
}

// recordResult screens a result, adds it to the run's totals and ends its step. The breaker is shown only the gist, which leaves out
// what always differs. A nil screen skips the shield.
func (r *Run) recordResult(
	ctx context.Context, number int64, result gen.StepResult, gist []byte, screen func([]byte) ([]byte, *shield.Hit),
) (gen.StepOutcome, error) {
	outcome := gen.StepOutcome{Result: result.Result}
	var (
		clean []byte
		hit   *shield.Hit
	)
	if r.supervisor.Policy.Shield && screen != nil {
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
		r.logStoreFailure("the run cannot be stored", r.ensureStored())
	}
	r.breaker.Result(s.handle, gist, result.Failed)
	s.ResultTokens = *cmp.Or(result.Tokens, new(int64))
	if result.Tokens == nil && !isTrue(s.Reported) {
		s.ResultTokens = estimateTokens(len(result.Result))
	}
	cost := r.supervisor.Policy.price(s.ResultTokens)
	s.Tokens += s.ResultTokens
	s.Cost += cost
	r.state.TotalTokens += s.ResultTokens
	r.state.TotalCost += cost
	switch {
	case result.Failed:
		status = gen.RunStepStatusError
	case isTrue(s.Overridden): // a person's call is not the agent's work
	case r.succeeded[0] == [sha256.Size]byte{}:
		r.succeeded[0] = s.key
	case s.key != r.succeeded[0]:
		r.succeeded[1] = s.key
	}
	if hit != nil {
		s.Injection = &hit.Rule
		if r.state.Enforced {
			outcome.Result = clean
			outcome.Withheld = true
			status = gen.RunStepStatusWithheld
		}
	}
	if quarantined := r.addResultUsage(ctx, &s.RunStep, hit); quarantined {
		outcome.Notes = append(outcome.Notes,
			"Text in this result looked like a planted instruction, and was withheld. From now on a change needs a person's approval.")
	}
	if s.Action != nil && !r.own {
		r.logStoreFailure("an outcome cannot be recorded", r.supervisor.Gate.RecordCallOutcome(ctx, *s.Action, result.Failed))
	}
	if time.Since(s.began) > limit.RunHeldCallPoll { // a person may have written meanwhile
		r.refresh()
	}
	outcome.Notes = append(outcome.Notes, r.takeNotes(ctx)...)
	r.finishStep(s, status, outcome.Result)
	return outcome, nil
}

// ScreenUnmatched passes a result that belongs to no open step through the shield. It quarantines the run like any other.
func (r *Run) ScreenUnmatched(result []byte) (_ []byte, withheld bool) {
	if !r.supervisor.Policy.Shield {
		return result, false
	}
	clean, hit := Screen(result)
	if hit != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.addResultUsage(context.Background(), &gen.RunStep{Call: gen.Call{Tool: "an earlier call"}, Injection: &hit.Rule}, hit)
	}
	return clean, hit != nil
}

// addResultUsage adds a result to the run's usage, and quarantines the run for a hit if the policy says so.
func (r *Run) addResultUsage(ctx context.Context, s *gen.RunStep, hit *shield.Hit) (quarantined bool) {
	if hit != nil { // a person may have lifted a quarantine while the call ran
		r.refresh()
	}
	quarantined = r.supervisor.Policy.Account(&r.usage, s)
	if quarantined {
		r.after = slices.DeleteFunc(r.after, func(event string) bool { return event == afterRelease })
		why := "The shield withheld a result of " + redact.Line(s.Tool) + ". " + hit.Reason
		r.penalize(ctx, gen.TrustEventEventInjection, why, func(state *gen.RunState) { state.Quarantined = why })
	}
	return quarantined
}

// Drop ends an allowed step whose result will not come.
func (r *Run) Drop(number int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.abandon(context.Background(), r.open[number], "The call was cancelled.")
}

// abandon ends a step that will get no result, and withdraws its request. It does nothing for nil.
func (r *Run) abandon(ctx context.Context, s *step, why string) {
	if s == nil {
		return
	}
	if s.Action != nil && !r.own && r.open[s.StepNo] == nil {
		_ = r.supervisor.Gate.Withdraw(ctx, *s.Action, why) // it may have been answered
	}
	if r.detached && r.open[s.StepNo] != nil { // reporting results is up to the program
		why = ""
	}
	r.finishStep(s, gen.RunStepStatusAbandoned, []byte(why))
}
