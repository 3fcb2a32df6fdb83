package triage

import (
	"cmp"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// A finding is a rule's, with its place among the others.
type finding struct {
	*rules.Finding
	cause   *finding
	effects []*finding // the direct ones
	// Its cause, even if the config leaves that out.
	explainedBy *finding
}

// kindAsEffect returns the kind that the finding has when another explains it. A cause's spec must list that one.
func (f *finding) kindAsEffect() gen.FindingKind { return cmp.Or(pick.OrZero(f.AsEffect).Kind, f.Kind) }

// onlyAffected reports whether a finding says no more than that its subject is hurt.
func (f *finding) onlyAffected() bool { return f.AsEffect != nil && f.AsEffect.Summary == "" }

// isAtOrBelow reports whether a finding is the other one, or one of its effects at any depth.
func (f *finding) isAtOrBelow(other *finding) bool {
	for above := f; above != nil; above = above.cause {
		if above == other {
			return true
		}
	}
	return false
}

// A linker finds each finding's cause. B explains A when edges lead from A's node to B's, and B's spec allows A's kind over
// the last of those edges.
type linker struct {
	graph  *topology.Graph
	byNode map[gen.Subject][]*finding      // the worst first
	uses   map[gen.Subject][]topology.Edge // from a node to the findings that name it as a user
}

// link returns the findings that are to be reported, each with its cause.
func link(g *topology.Graph, found []*rules.Finding) []*finding {
	all := merge(found)
	isDoubtful := func(f *finding) bool { return f.Role == rules.IfEffect }
	// What may be long over explains nothing, unless it is explained itself.
	newLinker(g, slices.DeleteFunc(slices.Clone(all), isDoubtful)).link(pick.Where(all, isDoubtful))
	all = slices.DeleteFunc(all, func(f *finding) bool { return isDoubtful(f) && f.cause == nil })
	newLinker(g, all).link(all)
	return foldDuplicates(prune(all))
}

func newLinker(g *topology.Graph, causes []*finding) linker {
	l := linker{g, map[gen.Subject][]*finding{}, map[gen.Subject][]topology.Edge{}}
	for _, f := range slices.SortedStableFunc(slices.Values(causes), worstFirst) {
		l.byNode[f.At()] = append(l.byNode[f.At()], f)
		for _, user := range f.Users {
			l.uses[user] = append(l.uses[user], topology.Edge{To: f.At(), Kind: gen.EdgeKindUses, Basis: gen.BasisInferred})
		}
	}
	return l
}

func worstFirst(a, b *finding) int {
	return cmp.Or(severityOrder(a)-severityOrder(b), classify.Rank(a.Kind)-classify.Rank(b.Kind))
}

func severityOrder(f *finding) int { return slices.Index(gen.FindingSeverityValues, f.Severity) }

func (l linker) link(effects []*finding) {
	for _, f := range effects {
		if f.cause == nil {
			f.cause = l.causeOf(f)
		}
	}
}

// causeOf returns a finding's cause, or nil. It looks on the finding's own node, then along the edges that its evidence names and those
// to what it uses of the kernel, and last, if nothing states its cause, among the critical findings of all that its node depends on.
func (l linker) causeOf(f *finding) *finding {
	if own := pick.First(l.byNode[f.At()], func(other *finding) bool { return precedes(other, f) }); own != nil {
		return own
	}
	byEvidence := walk{linker: l, effect: f, seen: map[gen.Subject]bool{f.At(): true}}
	cause := byEvidence.along(slices.Concat(f.Via, l.uses[f.At()]))
	if cause != nil || !f.Unexplained {
		return cause
	}
	byGuess := walk{linker: l, effect: f, guessing: true, seen: map[gen.Subject]bool{f.At(): true}}
	return byGuess.along(l.graph.From(f.At()))
}

// precedes reports whether one finding explains another on the same node.
func precedes(cause, f *finding) bool {
	sameSites := cause.Sites == nil || slices.ContainsFunc(f.Sites, func(site gen.Subject) bool { return slices.Contains(cause.Sites, site) })
	specAllows := slices.Contains(classify.RuleOf(cause.Kind).Precedes, f.kindAsEffect())
	return sameSites && specAllows && !cause.isAtOrBelow(f) && !cause.onlyAffected()
}

// A walk is one search for one finding's cause.
type walk struct {
	linker
	effect   *finding
	guessing bool // no evidence names these edges
	seen     map[gen.Subject]bool
}

// along returns the nearest finding that fits, going depth first. It passes through an address that has none, and when it is guessing
// through a workload too.
func (w walk) along(edges []topology.Edge) *finding {
	for _, edge := range edges {
		if w.seen[edge.To] {
			continue
		}
		if cause := pick.First(w.byNode[edge.To], func(cause *finding) bool { return w.fits(cause, edge) }); cause != nil {
			return cause
		}
		if edge.To.Type == gen.SubjectTypePort || w.guessing {
			w.seen[edge.To] = true
			if cause := w.along(w.graph.From(edge.To)); cause != nil {
				return cause
			}
		}
	}
	return nil
}

// fits reports whether a finding at the end of an edge can be the cause that is searched for.
func (w walk) fits(cause *finding, edge topology.Edge) bool {
	effect := w.effect
	allows := func(kind gen.FindingKind) bool {
		rule := classify.RuleOf(kind)
		return slices.Contains(rule.Causes, effect.kindAsEffect()) && slices.Contains(rule.Over, edge.Kind)
	}
	switch {
	case (!allows(cause.Kind) && (cause.onlyAffected() || !allows(cause.kindAsEffect()))) || cause.isAtOrBelow(effect):
		return false
	case effect.Subject.Type == gen.SubjectTypeSite && cause.Sites != nil:
		return slices.Contains(cause.Sites, effect.Subject)
	case effect.Subject.Type == gen.SubjectTypeSite && edge.Kind == gen.EdgeKindServes && cause.onlyAffected():
		return false // a proxy's trouble with one backend is not that of all its sites
	}
	return !w.guessing || cause.Severity == gen.FindingSeverityCritical || cause.Down || cause.Kind == gen.FindingKindNotAnswering
}
