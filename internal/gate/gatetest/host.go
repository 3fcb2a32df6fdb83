// Package gatetest has a pretended host to put behind a real gate. It is not linked into Guardian.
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

// A FakeExecutor has every unit and container, brings with each what it is told, and does all that it is asked.
type FakeExecutor struct {
	sync.Mutex
	Stopped, Failing map[string]bool
	Slow             map[string]bool   // the jobs of these units outlast their actions, and end when they are taken out
	Links            map[string]string // where a name leads
	Contents         map[string]string // what an approval for a name is bound to
	Brings           []gen.Touch
	Acted            []string
	Refusing         error // what every check gives
	During           func()
}

// Resolve takes a name for the target's own, unless it is a link. An undo comes to the job of the first action that has one.
func (h *FakeExecutor) Resolve(_ context.Context, r gen.Request, p config.Policy, _ gate.Asked) gate.Plan {
	var steps []gen.Step
	for n, step := range gate.Unresolved(r) {
		name, verb := r.Targets[n], pick.Last(step.Verbs)
		step.Name = name
		if i := slices.IndexFunc(p.Fixes, func(f gen.Fix) bool { return f.Name == name }); i >= 0 {
			step.Type, step.Name, verb = targetOf(p.Fixes[i])
		} else if slices.ContainsFunc(gen.ActionKinds, func(k gen.ActionKind) bool { return k.Tool == r.Tool && k.Undoes }) {
			job := pick.First(gen.ActionKinds, func(k gen.ActionKind) bool { return k.Undoable && !k.Undoes }).Does[0]
			step.Type, verb = job.Type, job.Verb
		}
		if step.Name = cmp.Or(h.Links[name], step.Name); h.Contents[name] != "" {
			step.Binding = new(h.Contents[name])
		}
		step.Verbs, step.Running, step.Touches = []gen.Verb{verb}, !h.Stopped[step.Name], []gen.Touch{{Verb: verb, Name: step.Name}}
		if verb == gen.VerbRestart && !step.Running && step.Type == gen.TargetTypeUnit {
			step.Touches = append(step.Touches, gen.Touch{Verb: gen.VerbStart, Name: step.Name})
		}
		step.Touches = append(step.Touches, h.Brings...)
		steps = append(steps, step)
	}
	return plan{h, steps}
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

// Act notes each step's name.
func (p plan) Act(context.Context) (outcomes []gen.Outcome) {
	h, steps := p.FakeExecutor, p.steps
	h.Lock()
	defer h.Unlock()
	if h.During != nil {
		h.During()
	}
	for _, step := range steps {
		h.Acted, outcomes = append(h.Acted, step.Name), append(outcomes, h.outcome(step))
	}
	return outcomes
}

// Review knows the outcome of a unit that is no longer slow.
func (h *FakeExecutor) Review(_ context.Context, step gen.Step, _ gen.UnfinishedJob, _ config.Policy) (gen.Outcome, bool) {
	h.Lock()
	defer h.Unlock()
	return h.outcome(step), !h.Slow[step.Name]
}

// Interrupted can never tell.
func (*FakeExecutor) Interrupted(context.Context, gen.Step, config.Policy) (string, error) {
	return "", nil
}

func (h *FakeExecutor) outcome(step gen.Step) gen.Outcome {
	switch {
	case h.Slow[step.Name]:
		return gen.Outcome{Status: gen.ActionStatusUnknown, Unfinished: &gen.UnfinishedJob{Unit: step.Name}}
	case h.Failing[step.Name]:
		return gen.Outcome{Status: gen.ActionStatusFailed, Error: new("It did not stay up.")}
	}
	return gen.Outcome{Success: true, Status: gen.ActionStatusDone, Action: new(step.Verbs[0].Meaning())}
}

// Longest is a minute.
func (*FakeExecutor) Longest(config.Policy) time.Duration { return time.Minute }

// UnitName knows no alias.
func (*FakeExecutor) UnitName(_ context.Context, name string) string { return unitname.Full(name) }

// SameDisk has /data on a disk of its own.
func (*FakeExecutor) SameDisk(_ context.Context, path, mount string) bool {
	return strings.HasPrefix(path, "/data") == (mount == "/data")
}
