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

// A step's own verification shows that its job was done. What follows shows whether that helped, from the visitor's side.

// betweenLooks is the pause before the sites are probed again, while an app may still be starting.
const betweenLooks = time.Second

// warmUp is how long after its job an app may take to answer.
func (a Actor) warmUp() time.Duration { return a.Deadline / 2 }

// lookUntil repeats a look until it is settled, or the time to warm up has passed. It gives the last.
func (a Actor) lookUntil(ctx context.Context, settled func(Sight) bool) Sight {
	for end := time.Now().Add(a.warmUp()); ; {
		seen := a.Observe(ctx)
		if settled(seen) || time.Until(end) < betweenLooks || evidence.Sleep(ctx, betweenLooks) != nil {
			return seen
		}
	}
}

// worse is an error if a site or check anywhere on the host worked before the plan ran, and no longer does.
func (p *Plan) worse(ctx context.Context) error {
	before := p.before(ctx)
	var all impact.Change
	for _, t := range p.tasks {
		all.Mends = append(all.Mends, t.change(before).Mends...)
	}
	var fault string
	p.actor.lookUntil(ctx, func(after Sight) bool {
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
	p.actor.confirm(ctx, p.tasks, outcomes, func(*Task) Sight { return p.before(ctx) })
}

// ConfirmLate does that for a step whose job has outlasted its action.
func (a Actor) ConfirmLate(ctx context.Context, step gen.Step, outcome *gen.Outcome) {
	a.Deadline = 0 // the job has had its time, so there is one look
	outcomes := []gen.Outcome{*outcome}
	a.confirm(ctx, []*Task{{Step: step}}, outcomes, func(t *Task) Sight {
		recalled := t.change(blankSight()).Recalled(t.Why)
		return Sight{Map: recalled.Map, Findings: recalled.Findings}
	})
	*outcome = outcomes[0]
}

func (a Actor) confirm(ctx context.Context, tasks []*Task, outcomes []gen.Outcome, earlier func(*Task) Sight) {
	var ended []int // the steps that there is something to see of
	for i, t := range tasks {
		if outcomes[i].Status != gen.ActionStatusUnknown && !t.changesNothingThatRuns() {
			ended = append(ended, i)
		}
	}
	if ended == nil {
		return
	}
	results := make([]impact.Result, len(tasks))
	after := a.lookUntil(ctx, func(after Sight) (settled bool) {
		settled = true
		for _, i := range ended {
			before := earlier(tasks[i])
			results[i] = tasks[i].change(before).Compare(before.view(), after.view())
			doubtful := results[i].Starting || results[i].Blind || after.Err != nil
			settled = settled && (!outcomes[i].Success || !doubtful)
		}
		return settled
	})
	for _, i := range ended {
		a.conclude(&outcomes[i], tasks[i], results[i], after, earlier(tasks[i]).Err != nil)
	}
}

// conclude takes back a success that the look afterwards does not bear out, and gives a failure its diagnosis.
func (a Actor) conclude(o *gen.Outcome, t *Task, r impact.Result, after Sight, blindBefore bool) {
	if after.Err != nil {
		r = impact.Result{Verification: gen.Verification{Finding: gen.VerificationFindingUnknown}, Blind: true}
	} else if blindBefore {
		r.Finding = gen.VerificationFindingUnknown
	}
	r.Now = a.shown(r.Now)
	o.Verified = &r.Verification
	var names []string
	for _, touch := range pick.Where(t.Touches, func(touch gen.Touch) bool { return touch.Later == nil }) {
		names = append(names, touch.Name)
	}
	was := "It was " + strings.ReplaceAll(done(t.Step), "+", " and ")
	switch {
	case !o.Success:
	case r.Fault != "":
		o.Success, o.Status, o.Error = false, gen.ActionStatusFailed, new(was+", but "+r.Fault+".")
		if r.Cause != nil && a.Policy.Read {
			*o.Error += " " + r.Cause.Summary
			names = slices.Concat(names, r.Failing, []string{r.Cause.Subject.Name})
		}
	case r.Blind:
		o.Success, o.Status = false, gen.ActionStatusUnknown
		o.Error = new(was + ", but what is behind it could not be probed again. Call " + gen.HostTriageName + ".")
	}
	if after.Err != nil && o.Error != nil {
		o.Error = new(*o.Error + " " + Sentence(after.Err))
	}
	if o.Status == gen.ActionStatusFailed && a.Policy.Read {
		o.Diagnosis = impact.Diagnosis(after.Findings, names)
	}
}
