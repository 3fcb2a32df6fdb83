package classify

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/next"
	"guardian/internal/pick"
)

// fleetFindings returns one host's findings as entries of the answer that name no host yet.
func fleetFindings(h *gen.FleetHost) (all []gen.FleetTriageFindings) {
	for _, root := range h.Findings {
		f := gen.FleetTriageFindings{
			Kind: string(root.Kind), Severity: gen.FleetTriageFindingsSeverityWarning, Subject: root.Subject, Summary: root.Summary, Next: root.Next,
		}
		if root.Severity == gen.FindingSeverityCritical {
			f.Severity = gen.FleetTriageFindingsSeverityCritical
		}
		for _, effect := range pick.AtMost(root.Effects, limit.FleetEffectsNamed) {
			f.Affects = append(f.Affects, shortName(effect.Subject.Name))
		}
		all = append(all, f)
	}
	if why := h.Unreachable; why != nil {
		return append(all, gen.FleetTriageFindings{
			Kind: HostUnreachable, Severity: unknownSeverity, Subject: HostSubject, Unreachable: why, Summary: why.Meaning(),
		})
	}
	if verdict := hostVerdict(h); all == nil && verdict != gen.StatusHealthy {
		severity := strings.ToLower(string(verdict))
		summary := "Its verdict is " + string(verdict) + ", and no finding says why: see notChecked."
		if verdict == gen.StatusUnknown {
			summary = "No problem was found, but evidence is missing: see notChecked."
		}
		return []gen.FleetTriageFindings{{
			Kind: string(gen.FindingKindEvidenceMissing), Severity: gen.FleetTriageFindingsSeverity(severity),
			Subject: gen.Subject{Type: gen.SubjectTypeHost, Name: severity + " verdict"}, Summary: summary, Next: next.Tool(gen.HostTriageName),
		}}
	}
	return all
}

// groupFindings joins the findings that hosts have in common, worst first. The hosts must be in order of name.
func groupFindings(hosts []*gen.FleetHost) (groups []gen.FleetTriageFindings) {
	type key struct {
		kind    string
		subject gen.Subject
		why     gen.FleetUnreachable
	}
	type keyOnHost struct {
		key
		host *gen.FleetHost
	}
	each := make([][]gen.FleetTriageFindings, len(hosts))
	for i, h := range hosts {
		each[i] = fleetFindings(h)
	}
	places, seen := map[key]int{}, map[keyOnHost]bool{}
	for _, severity := range gen.FleetTriageFindingsSeverityValues { // so that a group starts with its worst host
		for i, h := range hosts {
			for _, f := range each[i] {
				k := key{f.Kind, f.Subject, pick.OrZero(f.Unreachable)}
				if f.Severity != severity || seen[keyOnHost{k, h}] {
					continue
				}
				seen[keyOnHost{k, h}] = true
				if _, known := places[k]; !known {
					f.Next = nextOn(h, f)
					places[k] = len(groups)
					groups = append(groups, f)
				}
				g := &groups[places[k]]
				g.Count++
				g.Hosts = withName(g.Hosts, h.Name, limit.FleetHostsOfFinding)
			}
		}
	}
	severity := func(f gen.FleetTriageFindings) int {
		return slices.Index(gen.FleetTriageFindingsSeverityValues, f.Severity)
	}
	slices.SortFunc(groups, func(a, b gen.FleetTriageFindings) int {
		if order := cmp.Or(severity(a)-severity(b), cmp.Compare(b.Count, a.Count)); order != 0 {
			return order
		}
		return cmp.Or(Rank(gen.FindingKind(a.Kind))-Rank(gen.FindingKind(b.Kind)), cmp.Compare(a.Hosts[0], b.Hosts[0]),
			cmp.Compare(a.Subject.Name, b.Subject.Name), cmp.Compare(a.Subject.Type, b.Subject.Type))
	})
	return groups
}

// groupUnchecked joins what was not checked on several hosts for the same reason, the commonest first.
func groupUnchecked(hosts []*gen.FleetHost) (groups []gen.FleetTriageNotChecked) {
	places := map[gen.Unchecked]int{}
	for _, h := range hosts {
		for _, u := range h.NotChecked {
			u = gen.Unchecked{What: u.What, Why: u.Why} // the same words make one group
			if _, known := places[u]; !known {
				places[u] = len(groups)
				groups = append(groups, gen.FleetTriageNotChecked{Unchecked: u, Count: new(int64)})
			}
			g := &groups[places[u]]
			*g.Count++
			g.Hosts = withName(g.Hosts, h.Name, limit.FleetHostsOfGap)
		}
	}
	slices.SortStableFunc(groups, func(a, b gen.FleetTriageNotChecked) int { return cmp.Compare(*b.Count, *a.Count) })
	return groups
}
