package action

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/triage/impact"
)

// A step's own verification shows that its job was done. This file probes the sites again, to see whether that helped visitors.

// probeAgainAfter is the pause before the sites are probed again, while an app may still be starting.
const probeAgainAfter = time.Second

// warmUp returns how long after its job an app may take to answer.
func (a Actor) warmUp() time.Duration { return a.Deadline / 2 }

// observeUntil observes the host again and again until settled accepts the result, or the time to warm up has passed. It returns the
// last observation.
func (a Actor) observeUntil(ctx context.Context, settled func(Observation) bool) Observation {
	end := time.Now().Add(a.warmUp())
	for {
		seen := a.Observe(ctx)
		if settled(seen) || time.Until(end) < probeAgainAfter {
			return seen
		}
		if err := evidence.Sleep(ctx, probeAgainAfter); err != nil {
			return seen
		}
	}
}

// checkNotWorse returns an error if a site or check anywhere on the host worked before the plan ran, and no longer does.
func (p *Plan) checkNotWorse(ctx context.Context) error {
	before := p.before(ctx)
	var all impact.Change
	for _, t := range p.tasks {
		all.Mends = append(all.Mends, t.subjects(before).Mends...)
	}
	var fault string
	p.actor.observeUntil(ctx, func(after Observation) bool {
		if after.Err != nil {
			return false
		}
		var starting bool
		fault, starting = all.Worse(before.view(), after.view())
		return !starting
	})
	if fault == "" {
		return nil
	}
	return errors.New("after the change, " + fault)
}

// Confirm probes the sites and checks behind each step again, and adds to its outcome what they show.
func (p *Plan) Confirm(ctx context.Context, outcomes []gen.Outcome) {
	p.actor.confirm(ctx, p.tasks, outcomes, func(*Task) Observation { return p.before(ctx) })
}

// ConfirmLate is Confirm for a step whose job has outlasted its action.
func (a Actor) ConfirmLate(ctx context.Context, step gen.Step, outcome *gen.Outcome) {
	a.Deadline = 0 // the job has had its time, so the host is observed only once
	outcomes := []gen.Outcome{*outcome}
	a.confirm(ctx, []*Task{{Step: step}}, outcomes, func(t *Task) Observation {
		recalled := t.subjects(emptyObservation()).ViewFromNotice(t.Why)
		return Observation{Map: recalled.Map, Findings: recalled.Findings}
	})
	*outcome = outcomes[0]
}

// confirm compares the host before and after each task, and adds the result to the task's outcome. It waits for an app that is
// still starting. The function earlier supplies the state before a task.
func (a Actor) confirm(ctx context.Context, tasks []*Task, outcomes []gen.Outcome, earlier func(*Task) Observation) {
	var ended []int // the steps that have ended, and that a visitor could notice
	for i, t := range tasks {
		if outcomes[i].Status != gen.ActionStatusUnknown && !t.changesNothingThatRuns() {
			ended = append(ended, i)
		}
	}
	if ended == nil {
		return
	}
	results := make([]impact.Result, len(tasks))
	after := a.observeUntil(ctx, func(after Observation) (settled bool) {
		settled = true
		for _, i := range ended {
			before := earlier(tasks[i])
			results[i] = tasks[i].subjects(before).Compare(before.view(), after.view())
			doubtful := results[i].Starting || results[i].Blind || after.Err != nil
			settled = settled && (!outcomes[i].Success || !doubtful)
		}
		return settled
	})
	for _, i := range ended {
		a.applyComparison(&outcomes[i], tasks[i], results[i], after, earlier(tasks[i]).Err != nil)
	}
}

// applyComparison adds a comparison to an outcome. It takes back a success that the probes do not bear out, and gives a failure its
// diagnosis.
func (a Actor) applyComparison(o *gen.Outcome, t *Task, r impact.Result, after Observation, blindBefore bool) {
	if after.Err != nil {
		r = impact.Result{Verification: gen.Verification{Finding: gen.VerificationFindingUnknown}, Blind: true}
	} else if blindBefore {
		r.Finding = gen.VerificationFindingUnknown
	}
	r.Now = a.ifMayRead(r.Now)
	o.Verified = &r.Verification
	var names []string
	for _, touch := range pick.Where(t.Touches, func(touch gen.Touch) bool { return touch.Later == nil }) {
		names = append(names, touch.Name)
	}
	was := "It was " + strings.ReplaceAll(doneInWords(t.Step), "+", " and ")
	switch {
	case !o.Success:
	case r.Fault != "":
		o.Success = false
		o.Status = gen.ActionStatusFailed
		o.Error = new(was + ", but " + r.Fault + ".")
		if r.Cause != nil && a.Policy.Read {
			*o.Error += " " + r.Cause.Summary
			names = slices.Concat(names, r.Failing, []string{r.Cause.Subject.Name})
		}
	case r.Blind:
		o.Success = false
		o.Status = gen.ActionStatusUnknown
		o.Error = new(was + ", but what is behind it could not be probed again. Call " + gen.HostTriageName + ".")
	}
	if after.Err != nil && o.Error != nil {
		o.Error = new(*o.Error + " " + Sentence(after.Err))
	}
	if o.Status == gen.ActionStatusFailed && a.Policy.Read {
		o.Diagnosis = impact.Diagnosis(after.Findings, names)
	}
}
