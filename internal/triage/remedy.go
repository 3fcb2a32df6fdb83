package triage

import (
	"cmp"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// root returns a root finding with the action that could mend it, whether or not the policy allows that, and the command that does the
// same.
func (w presenter) root(g *topology.Graph, f *finding) gen.Root {
	root := gen.Root{Finding: w.finding(f)}
	if f.explainedBy != nil { // it is the victim of a finding that the config leaves out
		return root
	}
	r := rules.RemedyFor(g, f.Finding)
	if r.Call.Tool == nil || !w.mayShow(f.Subject, *r.Call.Arguments) {
		return root
	}
	root.Fix = &gen.RootFix{NextStep: r.Call}
	root.Next.Command = cmp.Or(root.Next.Command, r.Command)
	return root
}

// mayShow reports whether a fix may be shown. An edit may not if its text is a withheld workload's, or holds a secret: with that taken
// out, it would no longer fit its file.
func (w presenter) mayShow(of gen.Subject, a gen.NextStepArguments) bool {
	if a.Old == nil || w.screen == nil {
		return true
	}
	isSecret := func(text string) bool { return w.screen.Clean(of, text) != text }
	return !w.screen.Withholds(of) && !slices.ContainsFunc([]string{*a.Path, *a.Old, *a.New}, isSecret)
}

// Rollback returns the call that takes back the release which came just before an outage, or nil. It needs the root's change. There is
// none where the evidence points to a remedy other than a restart, such as the start of what was killed.
func Rollback(root gen.Root) *gen.NextStep {
	change := pick.OrZero(root.Change)
	released := change.Kind == gen.ChangeKindRelease || change.Kind == gen.ChangeKindContainer
	if !released || root.Severity != gen.FindingSeverityCritical || !slices.Contains(classify.RuleOf(root.Kind).Remedies, gen.RemedyRollback) {
		return nil
	}
	if root.Fix != nil && *root.Fix.Tool != gen.SystemdRestartName && *root.Fix.Tool != gen.DockerRestartName {
		return nil
	}
	return new(next.Call(gen.ReleaseRollbackName, gen.NextStepArguments{Target: &change.Of.Name}))
}
