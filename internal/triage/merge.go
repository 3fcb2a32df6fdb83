package triage

import (
	"cmp"
	"slices"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/triage/rules"
)

// How the rules' findings become the few that are reported.

// merge makes one finding of those that several rules have about the same thing. A proxy keeps one for each backend that it fails on.
func merge(found []*rules.Finding) (all []*finding) {
	type identity struct {
		kind                gen.FindingKind
		subject, node, from gen.Subject
	}
	known := map[identity]*finding{}
	for _, f := range found {
		if f.YieldsTo != nil && slices.ContainsFunc(found, f.YieldsTo) {
			continue
		}
		next := &finding{Finding: f}
		id := identity{kind: f.Kind, subject: f.Subject, node: f.At()}
		if next.onlyAffected() && f.Kind == gen.FindingKindServiceErrors {
			id.from = f.Subject
			if len(f.Via) > 0 {
				id.from = f.Via[0].To
			} else if len(f.Sites) > 0 {
				id.from = f.Sites[0]
			}
		}
		if known[id] == nil {
			known[id] = next
			all = append(all, next)
		} else {
			known[id].join(next)
		}
	}
	return all
}

// join merges another finding of the same kind into this one. The words come from the one that is reported in any case.
func (f *finding) join(other *finding) {
	if (f.Role != rules.Always && other.Role == rules.Always) || f.Summary == "" {
		f.Finding, other.Finding = other.Finding, f.Finding
	}
	if other.Severity == gen.FindingSeverityCritical && (other.Role != rules.IfEffect || f.Role == rules.IfEffect) {
		f.Severity = other.Severity
	}
	if other.Role == rules.Always {
		f.Role = rules.Always
	}
	if other.Sites != nil && f.Sites != nil {
		f.Sites = append(f.Sites, other.Sites...)
	} else if !other.onlyAffected() {
		f.Sites = nil
	}
	if other.Next.Command != nil && f.Next.Command == nil {
		f.Next = other.Next
	}
	f.Users = append(f.Users, other.Users...)
	f.Via = append(f.Via, other.Via...)
	f.Unexplained = f.Unexplained && other.Unexplained
	f.addEvidenceOf(other)
}

// addEvidenceOf adds another finding's evidence to this one.
func (f *finding) addEvidenceOf(other *finding) {
	f.Add(other.Facts...)
	if f.Quote == nil && other.Quote != nil {
		f.Quote = other.Quote
		showsFile := pick.OrZero(f.Next.Arguments).Path != nil
		if f.Next.Command == nil && !showsFile && other.onlyAffected() {
			f.Next = other.Next
		}
	}
	f.Since = cmp.Or(f.Since, other.Since)
}

// prune leaves out the findings that count only as a cause or an effect, and turn out to be neither.
func prune(all []*finding) []*finding {
	keep := map[*finding]bool{}
	for _, f := range all {
		certain := f.Role == rules.Always
		for above := f.cause; above != nil && f.Role == rules.IfEffect; above = above.cause {
			certain = certain || above.Role == rules.Always
		}
		for above := f; above != nil && certain; above = above.cause {
			keep[above] = true
		}
	}
	return pick.Where(all, func(f *finding) bool { return keep[f] })
}

// foldDuplicates drops a finding that only says that its subject is hurt, if its cause is about the same subject or another effect of
// that cause says the same. Its evidence and its own effects go to that one.
func foldDuplicates(all []*finding) (kept []*finding) {
	type place struct {
		root    *finding
		subject gen.Subject
	}
	said := map[place]*finding{}
	folded := map[*finding]*finding{}
	for _, f := range all {
		if !f.onlyAffected() || f.cause == nil {
			continue
		}
		at := place{f.root(), f.Subject}
		into := said[at]
		sibling := pick.First(all, func(other *finding) bool {
			return other.cause == f.cause && other.Subject == f.Subject && !other.onlyAffected()
		})
		if f.cause.Subject == f.Subject {
			into = f.cause
		} else if sibling != nil {
			into = sibling
		}
		if into == nil || into.isAtOrBelow(f) {
			said[at] = f
			continue
		}
		into.addEvidenceOf(f)
		folded[f] = into
	}
	for _, f := range all {
		for folded[f.cause] != nil {
			f.cause = folded[f.cause]
		}
		if folded[f] == nil {
			kept = append(kept, f)
		}
	}
	return kept
}

func (f *finding) root() *finding {
	for f.cause != nil {
		f = f.cause
	}
	return f
}
