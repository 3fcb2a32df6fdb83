// Package impact says what a change means to visitors: which findings it is for, which sites it interrupts, and what a triage
// afterwards shows. It does no I/O and reads no clock.
package impact

import (
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// A View is what one triage saw of a host: its map with the probes' replies, and all of triage's findings.
type View struct {
	Map      *topology.Graph
	Findings []gen.Root
}

// A Change names what an action acts on.
type Change struct {
	Mends  []gen.Subject // what should work afterwards: what it starts, restarts, reloads or frees
	Pauses []gen.Subject // what it restarts
	Stops  []gen.Subject
}

func (c Change) subjects() []gen.Subject { return slices.Concat(c.Mends, c.Stops) }

// chain returns a root and its effects.
func chain(root gen.Root) []gen.Finding {
	return append([]gen.Finding{root.Finding}, pick.Each(root.Effects, func(e gen.RootEffects) gen.Finding { return e.Finding })...)
}

// involves reports whether a root, or one of its effects, is about one of the subjects.
func involves(root gen.Root, subjects []gen.Subject) bool {
	return slices.ContainsFunc(chain(root), func(f gen.Finding) bool { return slices.Contains(subjects, f.Subject) })
}

// blames reports whether a root is about one of the subjects, or offers a fix that acts on one.
func blames(root gen.Root, subjects []gen.Subject) bool {
	if slices.Contains(subjects, root.Subject) {
		return true
	}
	fix := pick.OrZero(pick.OrZero(root.Fix).Arguments)
	return slices.ContainsFunc(subjects, func(s gen.Subject) bool {
		return (s.Type == gen.SubjectTypeUnit && slices.Contains(fix.Units, s.Name)) ||
			(s.Type == gen.SubjectTypeContainer && (pick.OrZero(fix.Container) == s.Name || slices.Contains(fix.Containers, s.Name)))
	})
}

// unexplained reports whether a root names no culprit: it is a site, a check or a port that fails for no known reason.
func unexplained(root gen.Root) bool {
	return slices.Contains([]gen.SubjectType{gen.SubjectTypeSite, gen.SubjectTypeCheck, gen.SubjectTypePort}, root.Subject.Type)
}

// Why returns the root findings that a change could be meant for. If none is about what it acts on, they are those of the sites and
// checks behind that, and elsewhere tells whether their cause is known to be something else.
func (c Change) Why(v View) (roots []gen.Root, elsewhere bool) {
	roots = pick.Where(v.Findings, func(r gen.Root) bool { return blames(r, c.subjects()) })
	if roots != nil {
		return roots, false
	}
	reached := slices.Concat(c.Mends, subjectsOf(v.dependentEndpoints(c.Mends)))
	roots = pick.Where(v.Findings, func(r gen.Root) bool { return involves(r, reached) })
	return roots, roots != nil && !slices.ContainsFunc(roots, unexplained)
}

// Interrupts names the sites whose requests pass through what the change stops or restarts. One that fails already loses nothing.
func (c Change) Interrupts(v View) []string {
	return names(pick.Where(v.dependentEndpoints(slices.Concat(c.Pauses, c.Stops)), func(f endpoint) bool {
		return f.Type == gen.SubjectTypeSite && v.state(f) != fails
	}))
}

// MayInterrupt names the other sites that lead to a listener whose owner cannot be seen, as for a user without root's rights.
func (c Change) MayInterrupt(v View) []string {
	if len(c.Pauses)+len(c.Stops) == 0 {
		return nil
	}
	var unsure []string
	known := c.Interrupts(v)
	for _, site := range v.Map.Sites {
		for _, route := range site.Routes {
			hidden := slices.ContainsFunc(route.Serving(), func(l *topology.Link) bool { return l.Reach == topology.Open && l.Owner == nil })
			if hidden && !slices.Contains(known, site.Name) {
				unsure = append(unsure, site.Name)
			}
		}
	}
	return pick.Distinct(unsure)
}

// Concerns returns the first roots in short, for a notice or a verification.
func Concerns(roots []gen.Root) []gen.Concern {
	return pick.Each(pick.AtMost(roots, limit.ActionConcerns), func(r gen.Root) gen.Concern {
		return gen.Concern{Kind: string(r.Kind), Subject: r.Subject.Name, Summary: r.Summary}
	})
}

// Diagnosis returns the chain from a root cause down to the first of the names that has one.
func Diagnosis(roots []gen.Root, names []string) []gen.Finding {
	for _, name := range names {
		for _, root := range roots {
			found := []gen.Finding{root.Finding}
			wanted := name
			for _, e := range slices.Backward(root.Effects) {
				if e.Subject.Name == wanted {
					found = slices.Insert(found, 1, e.Finding)
					wanted = e.CausedBy
				}
			}
			if root.Subject.Name == wanted {
				return found
			}
		}
	}
	return nil
}
