package action

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/crash"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// A Plan is a request that has been resolved: a task and a change for each of its targets.
type Plan struct {
	actor   Actor
	tasks   []*Task
	changes []Change

	observeOnce sync.Once
	observation Observation // of the host before the change
}

// Asked holds the time when a request was first made. At an approval it also holds the steps that the person saw.
type Asked struct {
	At    time.Time
	Steps []gen.Step
}

// Plan resolves a request, starting from a step for each target as it was typed. It changes nothing.
func (a Actor) Plan(ctx context.Context, request gen.Request, typed []gen.Step, asked Asked) *Plan {
	p := &Plan{actor: a}
	for i, step := range typed {
		t := &Task{Step: step, Target: request.Targets[i], AskedAt: asked.At, plan: p}
		if i < len(asked.Steps) {
			t.Earlier = &asked.Steps[i]
		}
		change, err := gen.ResolveAction[*Task, Change](ctx, a, request.Tool, decoder(request), t)
		if err != nil {
			t.Problem = new(Sentence(err))
		}
		p.tasks = append(p.tasks, t)
		p.changes = append(p.changes, change)
	}
	return p
}

// Steps returns the steps as they stand now. Check and Run may add to them.
func (p *Plan) Steps() (steps []gen.Step) {
	for _, t := range p.tasks {
		steps = append(steps, t.Step)
	}
	return steps
}

// before observes the host at its first call, and returns the same observation from then on.
func (p *Plan) before(ctx context.Context) Observation {
	p.observeOnce.Do(func() { p.observation = p.actor.Observe(ctx) })
	return p.observation
}

// Check returns the first reason not to go ahead. It changes nothing.
func (p *Plan) Check(ctx context.Context) error {
	for i, change := range p.changes {
		err := p.actor.checkJobs(ctx, p.tasks[i])
		if err == nil && change.Check != nil {
			err = change.Check(ctx)
		}
		if err != nil {
			return errors.New(p.tasks[i].Name + ": " + Sentence(err))
		}
	}
	return nil
}

// ExtraTime returns how much longer than the actor's MaxDuration the plan can take.
func (p *Plan) ExtraTime() (extra time.Duration) {
	for _, change := range p.changes {
		extra += change.ExtraTime
		if change.Revert != nil {
			extra += limit.ActionObserveTime + p.actor.warmUp() + p.actor.MaxDuration() + change.ExtraTime
		}
	}
	return extra
}

// Run does the steps in their order, and then verifies them all at once. A step that fails does not stop the next.
func (p *Plan) Run(ctx context.Context) []gen.Outcome {
	a := p.actor
	deadline := a.Deadline
	for _, change := range p.changes {
		deadline += change.ExtraTime
		if change.Revert != nil {
			p.before(ctx) // to see afterwards whether a site has got worse
		}
	}
	acting, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	var checks []Verify
	dropped := target.Dropped(acting, a.Files.Target)
	tried := 0
	for _, change := range p.changes {
		var verify Verify
		err := errors.New("it was not tried, because the steps before it took all the time")
		if dropped() {
			err = errors.New("it was not tried, because the connection to the host was lost")
		} else if acting.Err() == nil {
			verify, err = change.try(acting)
			tried++
		}
		if err != nil {
			verify = func(context.Context) (string, error) { return "", err }
		} else if change.Revert != nil {
			verify = p.revertingIfWorse(ctx, verify, change)
		}
		checks = append(checks, verify)
	}
	verifying, cancel := context.WithTimeout(ctx, a.Settle+limit.ActionVerifyTime)
	defer cancel()
	outcomes, _ := evidence.Each(ctx, checks, len(checks), func(_ context.Context, verify Verify) (gen.Outcome, error) {
		return outcomeOf(crash.Value("its check", func() (string, error) { return verify(verifying) })), nil
	})
	for i, t := range p.tasks {
		switch {
		case i < tried && dropped():
			lost := errors.New("the connection to the host was lost. Check its state before you ask again")
			outcomes[i] = outcomeOf("", errors.Join(errUnknown, lost))
		case outcomes[i].Success:
			outcomes[i].Action = new(doneInWords(t.Step))
		}
		outcomes[i].Output = t.Output
	}
	return outcomes
}

// try calls Apply, and turns a panic into an error so that the other steps keep their outcomes.
func (c Change) try(ctx context.Context) (Verify, error) {
	if c.Apply == nil {
		return nil, errUnknownStep
	}
	return crash.Value("the step", func() (Verify, error) { return c.Apply(ctx) })
}

// revertingIfWorse extends a verification to the sites, and takes the change back if either fails. The probes and the reverting
// have time of their own, within the action's context.
func (p *Plan) revertingIfWorse(action context.Context, verify Verify, change Change) Verify {
	return func(ctx context.Context) (string, error) {
		state, err := verify(ctx)
		if err == nil {
			err = p.checkNotWorse(action)
		}
		if err == nil {
			return state, nil
		}
		reverting, cancel := context.WithTimeout(action, p.actor.MaxDuration()+change.ExtraTime)
		defer cancel()
		if failed := change.Revert(reverting); failed != nil {
			return state, fmt.Errorf("%w; and the change could not be taken back: %w", err, failed)
		}
		return "as it was before", fmt.Errorf("%w; so the change was taken back", err)
	}
}
