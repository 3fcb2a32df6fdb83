package action

import (
	"context"
	"errors"
	"slices"

	"guardian/gen"
	"guardian/internal/triage"
)

// ExecuteEnvironmentFix runs an entry of the config's fixes.
func (a Actor) ExecuteEnvironmentFix(ctx context.Context, _ gen.ExecuteEnvironmentFixInput, t *Task) (Change, error) {
	i := slices.IndexFunc(a.Policy.Fixes, func(f gen.Fix) bool { return f.Name == t.Target })
	if i < 0 {
		return Change{}, errors.New("there is no such fix")
	}
	fix := a.Policy.Fixes[i]
	t.MendsKinds = fix.Mends
	switch {
	case fix.Unit != nil:
		return a.resolveUnit(ctx, t, *fix.Unit)
	case fix.Container != nil:
		return a.resolveRestart(ctx, t, *fix.Container)
	case fix.Directory != nil:
		return a.resolveEmptying(ctx, t, *fix.Directory)
	case fix.Journal != nil:
		return a.resolveVacuum(t, *fix.Journal), nil
	case len(fix.Command) > 0:
		return a.resolveCommand(t, fix), nil
	}
	return Change{}, errors.New("the fix has no target")
}

// resolveEmptying describes the step of a fix that empties a directory, and returns its change.
func (a Actor) resolveEmptying(ctx context.Context, t *Task, dir string) (Change, error) {
	t.Describe(gen.TargetTypeDirectory, dir, gen.VerbEmpty)
	holds, err := a.DescribeContents(ctx, dir)
	if err != nil {
		return Change{}, err
	}
	t.Detail = &holds
	return Change{
		Check: func(ctx context.Context) error { return a.checkMayChange(ctx, dir) },
		Apply: func(ctx context.Context) (Verify, error) { return a.empty(ctx, dir) },
	}, nil
}

// resolveVacuum describes the step of a fix that cuts the journal to a size, and returns its change.
func (a Actor) resolveVacuum(t *Task, size string) Change {
	t.Describe(gen.TargetTypeJournal, "the journal", gen.VerbVacuum)
	t.ID = &size
	t.Detail = new("down to " + size)
	return Change{
		Check: func(ctx context.Context) error {
			if !a.ActsAsRoot(ctx) {
				return notPermitted()
			}
			return nil
		},
		Apply: func(ctx context.Context) (Verify, error) { return a.vacuum(ctx, size) },
	}
}

// subjectsOf returns the subjects of the root findings that a fix is said to mend.
func (s Observation) subjectsOf(mends []gen.FindingFilter) (subjects []gen.Subject) {
	for _, f := range s.Findings {
		if slices.ContainsFunc(mends, func(filter gen.FindingFilter) bool { return triage.Matches(filter, f.Kind, f.Subject) }) {
			subjects = append(subjects, f.Subject)
		}
	}
	return subjects
}
