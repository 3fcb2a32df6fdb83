package action

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
)

// Every spec of an action needs its method. docs/contributing.md#add-an-action shows one.
var _ gen.Resolvers[*Task, Change] = Actor{}

// A Task is one target of a request. The action's method fills in its step.
type Task struct {
	gen.Step
	// Mends are the subjects of the findings that it is for, besides the units and containers that it touches.
	Mends []gen.Subject
	// MendsKinds picks more of them from what triage finds, as a fix's mends does.
	MendsKinds []gen.FindingFilter

	Target  string    // as it was typed, and not yet checked
	AskedAt time.Time // when the request was first made, by this machine's clock. It is the same at the approval.
	Earlier *gen.Step // at an approval, the step that the person saw
	Output  *string   // what a command printed, for the outcome

	plan *Plan
}

// A Change holds the functions that check, apply and revert a task. Only Apply is required.
type Change struct {
	// Check tests whether the change can be made, and changes nothing. Its error refuses the request.
	Check func(context.Context) error
	// Apply makes the change, and returns the way to see whether it worked.
	Apply func(context.Context) (Verify, error)
	// Revert takes the change back, after its verification has failed or a site has got worse.
	Revert func(context.Context) error
	// ExtraTime is how much longer than action_timeout_ms Apply may take.
	ExtraTime time.Duration
	// RecordOnly takes the place of Apply, for a change that its intent in the audit log makes. The host is not looked at afterwards.
	RecordOnly bool
}

// A Verify checks a change against fresh evidence. It returns the state in words, and an error if that is not what was meant.
type Verify func(context.Context) (state string, _ error)

// Describe says what the step does, and to what.
func (t *Task) Describe(of gen.TargetType, name string, verb gen.Verb) {
	t.Type = of
	t.Name = name
	t.Verbs = []gen.Verb{verb}
	t.Touches = []gen.Touch{{Verb: verb, Name: name}}
}

// Keep stores what an undo needs. It may be called again while the change is applied.
func (t *Task) Keep(kept interface{ KeptBy() string }) {
	data, _ := json.Marshal(kept, jsontext.AllowInvalidUTF8(true)) // a generated type, which holds only JSON's own
	t.Kept = &gen.StepKept{By: kept.KeptBy(), Data: data}
}

// Before returns the host as it was before the change. It is read once for a request.
func (t *Task) Before(ctx context.Context) Observation { return t.plan.before(ctx) }

// Also adds a job on a unit or a container to a step that has been described, and returns that job's change.
func (a Actor) Also(ctx context.Context, t *Task, of gen.TargetType, name string, verb gen.Verb) (change Change, err error) {
	job := &Task{Step: gen.Step{Asked: name, Type: of, Name: name, Verbs: []gen.Verb{verb}}, Target: name, AskedAt: t.AskedAt, plan: t.plan}
	switch {
	case of == gen.TargetTypeUnit && !notForUnits(verb):
		change, err = a.resolveUnit(ctx, job, name)
	case of == gen.TargetTypeContainer && verb == gen.VerbRestart:
		change, err = a.resolveRestart(ctx, job, name)
	default:
		err = errUnknownStep
	}
	for _, touch := range job.Touches {
		touch.Type = &of
		t.Touches = append(t.Touches, touch)
	}
	return change, err
}

// Reverse resolves the undo of a step that has run.
func (a Actor) Reverse(ctx context.Context, done gen.Step, t *Task) (Change, error) {
	if done.Kept == nil {
		return Change{}, errors.New("that action has no undo")
	}
	return gen.ResolveUndo[*Task, Change](ctx, a, done.Kept.By, keptDecoder(*done.Kept), t)
}

// Interrupted says what a step has left whose process was killed. It is empty for an action that cannot tell.
func (a Actor) Interrupted(ctx context.Context, step gen.Step) (state string, _ error) {
	if step.Kept == nil {
		return "", nil
	}
	return gen.InspectInterrupted[*Task, Change](ctx, a, step.Kept.By, keptDecoder(*step.Kept))
}

// keptDecoder returns a function that decodes what a step kept for its undo.
func keptDecoder(kept gen.StepKept) func(any) error {
	return func(into any) error { return json.Unmarshal(kept.Data, into, json.RejectUnknownMembers(true)) }
}

// KindOf finds a tool's row in the table of actions.
func KindOf(tool string) (_ gen.ActionKind, known bool) {
	if i := slices.IndexFunc(gen.ActionKinds, func(k gen.ActionKind) bool { return k.Tool == tool }); i >= 0 {
		return gen.ActionKinds[i], true
	}
	return gen.ActionKind{}, false
}
