package gate

import (
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// applyRateLimit refuses a request that would exceed a rate limit, counting the actions that have begun. Within a write, no other process
// can begin one between the count and the record.
func (g *Gate) applyRateLimit(l store.Tx, p config.Policy, r *gen.AuditRecord) error {
	recent, err := l.Records(store.Selection{Event: gen.AuditEventIntent, Since: stamp.At(g.Now().Add(-p.Window))})
	var all []gen.Step
	for _, earlier := range recent {
		if g.Owns(earlier) && !IsCall(earlier) && earlier.Rule != personRule {
			all = append(all, earlier.Steps...)
		}
	}
	for _, step := range r.Steps {
		same := int64(0)
		for _, other := range all {
			sharesVerb := slices.ContainsFunc(other.Verbs, func(v gen.Verb) bool { return slices.Contains(step.Verbs, v) })
			if other.Type == step.Type && other.Name == step.Name && sharesVerb {
				same++
			}
		}
		if same >= p.RateLimit.Same {
			reason := fmt.Sprintf("%s has been %s %d times in %s. Find out why that does not help.",
				step.Name, step.Verbs[0].Meaning(), same, p.RateLimit.Window)
			refuse(r, "permissions.rate_limit.same", reason)
		} else if int64(len(all)) >= p.RateLimit.Total {
			reason := fmt.Sprintf("That would be more than %d changes in %s.", p.RateLimit.Total, p.RateLimit.Window)
			refuse(r, "permissions.rate_limit.total", reason)
		}
		all = append(all, step)
	}
	return err
}
