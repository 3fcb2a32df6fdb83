package triage

import (
	"cmp"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
)

// rankRoots returns the roots, worst first, and gives each finding its effects. A root is as severe as the worst of them, and one that
// nothing dates is as old as they are. No effect is older than its cause.
func rankRoots(all []*finding) (roots []*finding) {
	for _, f := range all {
		if f.cause == nil {
			roots = append(roots, f)
		} else {
			f.cause.effects = append(f.cause.effects, f)
		}
	}
	size := map[*finding]int{}
	for _, root := range roots {
		effects := root.allEffects()
		size[root] = len(effects)
		for _, effect := range effects {
			if !effect.Since.IsZero() && effect.Since.Before(effect.cause.Since) {
				effect.Since = effect.cause.Since
			}
			if effect.onlyAffected() && effect.cause.Severity == gen.FindingSeverityCritical {
				effect.Severity = gen.FindingSeverityCritical
			}
			if effect.Severity == gen.FindingSeverityCritical {
				root.Severity = gen.FindingSeverityCritical
			}
			root.Since = cmp.Or(root.Since, effect.Since)
		}
	}
	symptom := func(f *finding) int {
		if f.Symptom {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(roots, func(a, b *finding) int {
		return cmp.Or(severityOrder(a)-severityOrder(b), symptom(a)-symptom(b), size[b]-size[a], classify.Rank(a.Kind)-classify.Rank(b.Kind))
	})
	return roots
}

// allEffects lists each effect after its own cause.
func (f *finding) allEffects() (all []*finding) {
	for _, effect := range f.effects {
		all = append(append(all, effect), effect.allEffects()...)
	}
	return all
}
