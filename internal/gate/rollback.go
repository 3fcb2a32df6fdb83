package gate

import (
	"context"
	"slices"

	"guardian/gen"
	"guardian/internal/action"
	"guardian/internal/config"
	"guardian/internal/pick"
	"guardian/internal/unitname"
)

// mayRollBack reports whether the policy allows or asks about the rollback of a service, and the restart that is a part of it.
func mayRollBack(p config.Policy, unit string, g *unitGraph) bool {
	p.Bypass = false // which is for one process, while this is asked for the user
	if !CouldAllow(p, gen.ReleaseRollbackName) || unitname.Type(unit) != "service" || g.aliases.Resolve(unit) != unit {
		return false
	}
	step := gen.Step{Type: gen.TargetTypeUnit, Name: unit, Verbs: []gen.Verb{gen.VerbRollback}}
	denied := func(t gen.Touch) bool { return decideTouch(p, nil, step, t).decision == gen.DecisionDeny }
	return !denied(gen.Touch{Verb: gen.VerbRollback, Name: unit, Aliases: g.aliases.Of(unit)}) &&
		!slices.ContainsFunc(g.follow(unit, gen.VerbRestart), func(t gen.Touch) bool {
			t.Type = &step.Type
			return denied(t)
		})
}

// withRollback adds to polkit's verbs for a unit those that its rollback takes, if it has releases.
func withRollback(ctx context.Context, actor action.Actor, unit string, g *unitGraph, verbs []string) []string {
	if !mayRollBack(actor.Policy, unit, g) || !actor.HasReleases(ctx, unit) {
		return verbs
	}
	return pick.Distinct(append(verbs, "restart", "try-restart", "reset-failed", "ref"))
}
