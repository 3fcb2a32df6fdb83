package gate

import (
	"context"
	"slices"

	"guardian/gen"
	"guardian/internal/triage"
)

// Places answers what must be known of a host to match a named fix with a finding.
type Places interface {
	// UnitName is a unit's own name.
	UnitName(ctx context.Context, name string) string
	SameDisk(ctx context.Context, path, mount string) bool
}

// Remedy gives the call that could fix a finding and that the gate would not refuse, or nil. A named fix goes before the
// plain tool, and one that needs no approval before one that does.
func (g *Gate) Remedy(ctx context.Context, places Places, f gen.Root) (best *gen.RootFix) {
	var calls []gen.NextStep
	for _, fix := range Fixes(g.Policy) {
		if helps(ctx, places, fix, f) {
			calls = append(calls, gen.NextStep{Tool: new(gen.ExecuteEnvironmentFixName), Arguments: &gen.NextStepArguments{Action: &fix.Name}})
		}
	}
	if f.Fix != nil && f.Fix.Arguments != nil && CouldAllow(g.Policy, *f.Fix.Tool) {
		calls = append(calls, f.Fix.NextStep)
	}
	for _, call := range calls {
		switch decision := g.Try(ctx, RequestOf(call)).Decision; {
		case decision == gen.DecisionAllow:
			return &gen.RootFix{NextStep: call}
		case decision == gen.DecisionAsk && best == nil:
			best = &gen.RootFix{NextStep: call, NeedsApproval: true}
		}
	}
	return best
}

// helps tells whether a named fix is said to mend a finding, or acts on what the finding's remedy would.
func helps(ctx context.Context, places Places, fix gen.Fix, f gen.Root) bool {
	if slices.ContainsFunc(fix.Mends, func(filter gen.FindingFilter) bool { return triage.Matches(filter, f.Kind, f.Subject) }) {
		return true
	} else if f.Fix == nil {
		return false
	}
	switch wanted := f.Fix.Arguments; {
	case wanted != nil && fix.Unit != nil:
		return slices.Contains(wanted.Units, places.UnitName(ctx, *fix.Unit))
	case wanted != nil:
		return fix.Container != nil && wanted.Container != nil && *fix.Container == *wanted.Container
	case fix.Journal != nil:
		return places.SameDisk(ctx, "/var/log/journal", f.Subject.Name)
	}
	return fix.Directory != nil && places.SameDisk(ctx, *fix.Directory, f.Subject.Name)
}
