// Package gatetest has a fake executor to put behind a real gate. It is not linked into Guardian.
package gatetest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/pick"
	"guardian/internal/unitname"
)

// A FakeExecutor is a gate.Executor on which every unit and container exists, and every action succeeds unless a field says otherwise.
type FakeExecutor struct {
	sync.Mutex
	Stopped, Failing map[string]bool
	Slow             map[string]bool   // the jobs of these units outlast their actions, and end when they are taken out
	Links            map[string]string // where a name leads
	Contents         map[string]string // what an approval for a name is bound to
	Brings           []gen.Touch       // what every step brings with it
	Acted            []string          // the names of the steps that were done, in order
	Refusing         error             // what every check returns
	During           func()            // is called while a plan acts
}

// Resolve takes a name for the target's own, unless it is a link. An undo comes to the job of the first action that has one.
func (f *FakeExecutor) Resolve(_ context.Context, r gen.Request, p config.Policy, _ gate.Asked) gate.Plan {
	var steps []gen.Step
	for n, step := range gate.Unresolved(r) {
		name := r.Targets[n]
		verb := pick.Last(step.Verbs)
		step.Name = name
		if i := slices.IndexFunc(p.Fixes, func(f gen.Fix) bool { return f.Name == name }); i >= 0 {
			step.Type, step.Name, verb = targetOf(p.Fixes[i])
		} else if slices.ContainsFunc(gen.ActionKinds, func(k gen.ActionKind) bool { return k.Tool == r.Tool && k.Undoes }) {
			job := pick.First(gen.ActionKinds, func(k gen.ActionKind) bool { return k.Undoable && !k.Undoes }).Does[0]
			step.Type = job.Type
			verb = job.Verb
		}
		step.Name = cmp.Or(f.Links[name], step.Name)
		if f.Contents[name] != "" {
			step.Binding = new(f.Contents[name])
		}
		step.Verbs = []gen.Verb{verb}
		step.Running = !f.Stopped[step.Name]
		step.Touches = []gen.Touch{{Verb: verb, Name: step.Name}}
		if verb == gen.VerbRestart && !step.Running && step.Type == gen.TargetTypeUnit {
			step.Touches = append(step.Touches, gen.Touch{Verb: gen.VerbStart, Name: step.Name})
		}
		step.Touches = append(step.Touches, f.Brings...)
		steps = append(steps, step)
	}
	return plan{f, steps}
}

type plan struct {
	*FakeExecutor
	steps []gen.Step
}

func (p plan) Steps() []gen.Step           { return p.steps }
func (p plan) Check(context.Context) error { return p.Refusing }
func (plan) Explain(context.Context)       {}
func (plan) ExtraTime() time.Duration      { return 0 }

func targetOf(fix gen.Fix) (gen.TargetType, string, gen.Verb) {
	switch {
	case fix.Unit != nil:
		return gen.TargetTypeUnit, *fix.Unit, gen.VerbRestart
	case fix.Container != nil:
		return gen.TargetTypeContainer, *fix.Container, gen.VerbRestart
	case fix.Directory != nil:
		return gen.TargetTypeDirectory, *fix.Directory, gen.VerbEmpty
	}
	return gen.TargetTypeJournal, "the journal", gen.VerbVacuum
}

// Act adds each step's name to Acted, and returns the outcomes.
func (p plan) Act(context.Context) (outcomes []gen.Outcome) {
	f := p.FakeExecutor
	f.Lock()
	defer f.Unlock()
	if f.During != nil {
		f.During()
	}
	for _, step := range p.steps {
		f.Acted = append(f.Acted, step.Name)
		outcomes = append(outcomes, f.outcome(step))
	}
	return outcomes
}

// Review returns a step's outcome, which is known once its unit is no longer in Slow.
func (f *FakeExecutor) Review(_ context.Context, step gen.Step, _ gen.UnfinishedJob, _ config.Policy) (gen.Outcome, bool) {
	f.Lock()
	defer f.Unlock()
	return f.outcome(step), !f.Slow[step.Name]
}

// Interrupted returns nothing, like an action that cannot tell what it left.
func (*FakeExecutor) Interrupted(context.Context, gen.Step, config.Policy) (string, error) {
	return "", nil
}

func (f *FakeExecutor) outcome(step gen.Step) gen.Outcome {
	switch {
	case f.Slow[step.Name]:
		return gen.Outcome{Status: gen.ActionStatusUnknown, Unfinished: &gen.UnfinishedJob{Unit: step.Name}}
	case f.Failing[step.Name]:
		return gen.Outcome{Status: gen.ActionStatusFailed, Error: new("It did not stay up.")}
	}
	return gen.Outcome{Success: true, Status: gen.ActionStatusDone, Action: new(step.Verbs[0].Meaning())}
}

// MaxDuration returns one minute.
func (*FakeExecutor) MaxDuration(config.Policy) time.Duration { return time.Minute }

// UnitName returns a unit's full name. The fake has no aliases.
func (*FakeExecutor) UnitName(_ context.Context, name string) string { return unitname.Full(name) }

// SameDisk answers as a host would that has /data on a disk of its own.
func (*FakeExecutor) SameDisk(_ context.Context, path, mount string) bool {
	return strings.HasPrefix(path, "/data") == (mount == "/data")
}
