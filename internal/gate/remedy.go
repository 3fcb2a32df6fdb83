package gate

import (
	"context"
	"maps"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/triage"
)

// HostLookup answers what must be known of a host to match a named fix with a finding.
type HostLookup interface {
	// UnitName returns a unit's own name, given any of its aliases.
	UnitName(ctx context.Context, name string) string
	// SameDisk reports whether a path lies on a mount.
	SameDisk(ctx context.Context, path, mount string) bool
}

// Remedy returns the call that could mend a finding and that the gate would not refuse, or nil.
func (g *Gate) Remedy(ctx context.Context, places HostLookup, f gen.Root) *gen.RootFix {
	return g.RemedyWith(ctx, places, f, nil)
}

// RemedyWith is Remedy for a caller that asks again and again. Of calls that do the same, one that needs no approval goes first.
func (g *Gate) RemedyWith(ctx context.Context, places HostLookup, f gen.Root, tried *DecisionCache) (best *gen.RootFix) {
	for _, calls := range g.candidates(ctx, places, f) {
		for _, call := range pick.Where(calls, func(call gen.NextStep) bool { return CouldAllow(g.Policy, *call.Tool) }) {
			switch decision := g.decideFix(ctx, call, f, tried); {
			case decision == gen.DecisionAllow:
				return &gen.RootFix{NextStep: call}
			case decision == gen.DecisionAsk && best == nil:
				best = &gen.RootFix{NextStep: call, NeedsApproval: true}
			}
		}
		if best != nil {
			break
		}
	}
	return best
}

// candidates returns the calls that could mend a finding, in groups that do the same. The likeliest to help go first: what the
// operator says mends it, a rollback, the finding's own remedy, and what frees other space on its disk.
func (g *Gate) candidates(ctx context.Context, places HostLookup, f gen.Root) [][]gen.NextStep {
	named := func(fits func(gen.Fix) bool) []gen.NextStep {
		return pick.Each(pick.Where(Fixes(g.Policy), fits), func(fix gen.Fix) gen.NextStep {
			return next.Call(gen.ExecuteEnvironmentFixName, gen.NextStepArguments{Action: &fix.Name})
		})
	}
	groups := [][]gen.NextStep{named(func(fix gen.Fix) bool {
		return slices.ContainsFunc(fix.Mends, func(filter gen.FindingFilter) bool { return triage.Matches(filter, f.Kind, f.Subject) })
	})}
	if rollback := triage.Rollback(f); rollback != nil {
		groups = append(groups, []gen.NextStep{*rollback})
	}
	if f.Fix != nil {
		sameTarget := named(func(fix gen.Fix) bool { return actsOn(ctx, places, fix, *f.Fix.Arguments) })
		groups = append(groups, append(sameTarget, f.Fix.NextStep))
	}
	if slices.Contains(classify.RuleOf(f.Kind).Remedies, gen.RemedySpace) {
		groups = append(groups, named(func(fix gen.Fix) bool { return freesSpaceOn(ctx, places, fix, f.Subject.Name) }))
	}
	return groups
}

// actsOn reports whether a named fix restarts the unit or container of a call.
func actsOn(ctx context.Context, places HostLookup, fix gen.Fix, wanted gen.NextStepArguments) bool {
	if fix.Unit != nil {
		return wanted.Units != nil && slices.Contains(wanted.Units, places.UnitName(ctx, *fix.Unit))
	}
	return fix.Container != nil && (*fix.Container == pick.OrZero(wanted.Container) || slices.Contains(wanted.Containers, *fix.Container))
}

func freesSpaceOn(ctx context.Context, places HostLookup, fix gen.Fix, mount string) bool {
	if fix.Journal != nil {
		return places.SameDisk(ctx, "/var/log/journal", mount)
	}
	return fix.Directory != nil && places.SameDisk(ctx, *fix.Directory, mount)
}

// decideFix returns the policy's decision on a call, or a denial where the call is known to be wrong all the same.
func (g *Gate) decideFix(ctx context.Context, call gen.NextStep, f gen.Root, tried *DecisionCache) gen.Decision {
	if *call.Tool == gen.ReleaseRollbackName && g.wasRolledBack(ctx, *f.Change) {
		return gen.DecisionDeny
	}
	decision := tried.decide(ctx, g, RequestOf(call))
	if *call.Tool == gen.DatabaseCancelName && !f.Blocker.Proven && decision == gen.DecisionAllow && !g.Policy.Bypass {
		return gen.DecisionDeny // its check lets only a person stop a blocker that is a guess
	}
	return decision
}

// wasRolledBack reports whether a change is itself a rollback, or its undo. To offer another would walk back through every
// release. If the audit log cannot be read, it says yes.
func (g *Gate) wasRolledBack(ctx context.Context, change gen.Change) bool {
	since := stamp.At(change.Time.Add(-limit.RollbackRecognitionTime))
	var intents []gen.AuditRecord
	err := g.Read(ctx, func(l store.Tx) (err error) {
		intents, err = l.Records(store.Selection{Event: gen.AuditEventIntent, Since: since})
		return err
	})
	return err != nil || slices.ContainsFunc(intents, func(r gen.AuditRecord) bool {
		return g.Owns(r) && slices.ContainsFunc(r.Steps, func(s gen.Step) bool {
			touched := slices.ContainsFunc(s.Touches, func(t gen.Touch) bool { return t.Name == change.Of.Name })
			return touched && slices.Contains(s.Verbs, gen.VerbRollback)
		})
	})
}

// DecisionCache keeps the decisions on fixes that are costly to look up, so that polls do not pay for them each time. Its zero value is
// ready for use, and nil keeps nothing. It is not for concurrent use.
type DecisionCache struct{ decisions map[string]keptDecision }

type keptDecision struct {
	decision gen.Decision
	at       time.Time
}

// costlyTools map the host, list a directory or log in to a database when they resolve a request.
var costlyTools = []string{gen.ConfigEditName, gen.FilesCleanName, gen.ReleaseRollbackName, gen.DatabaseCancelName}

// decide returns the gate's decision on a request, from the cache if the request is costly and was tried lately.
func (t *DecisionCache) decide(ctx context.Context, g *Gate, request gen.Request) gen.Decision {
	if t == nil || ctx.Err() != nil || !slices.Contains(costlyTools, request.Tool) {
		return g.Try(ctx, request).Decision
	}
	if t.decisions == nil {
		t.decisions = map[string]keptDecision{}
	}
	now := g.Now()
	key := request.Tool + string(Arguments(request, nil))
	maps.DeleteFunc(t.decisions, func(_ string, kept keptDecision) bool { return now.Sub(kept.at).Abs() >= limit.FixDecisionReuseTime })
	if kept, known := t.decisions[key]; known {
		return kept.decision
	}
	decision := g.Try(ctx, request).Decision
	if ctx.Err() == nil { // a try that was cut short says nothing about the next
		t.decisions[key] = keptDecision{decision, now}
	}
	return decision
}
