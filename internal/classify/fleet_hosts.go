package classify

import (
	"slices"

	"guardian/gen"
	"guardian/internal/next"
)

// TriagedHost returns a host's own triage as an entry of a fleet.
func TriagedHost(identity gen.FleetIdentity, r gen.HostTriageResult) gen.FleetHost {
	h := gen.FleetHost{FleetIdentity: identity, Status: r.Status, Findings: r.Findings, NotChecked: r.NotChecked}
	if r.Omitted != nil {
		h.NotChecked = append(slices.Clip(h.NotChecked), gen.Unchecked{What: "more findings", Why: "It has more than one triage lists."})
	}
	return h
}

// ReportedHost adds to a host the verdict and findings that its Guardian exports to Prometheus. They are rebuilt from labels,
// which carry no summary, facts or dates.
func ReportedHost(h gen.FleetHost, g gen.ScrapedHostGuardian) gen.FleetHost {
	h.Status = gen.Status(g.Status)
	if g.Conflicting || !slices.Contains([]gen.Status{gen.StatusCritical, gen.StatusWarning, gen.StatusHealthy}, h.Status) {
		h.Status = gen.StatusUnknown
	}
	for _, what := range g.Unchecked {
		h.NotChecked = append(h.NotChecked, gen.Unchecked{What: what, Why: "guardian doctor on the host says why."})
	}
	effects := map[string][]gen.Finding{} // by the subject of their cause
	allKnown := true
	for _, labels := range g.Findings {
		f, known := findingOfLabels(labels)
		switch {
		case !known:
			allKnown = false
		case labels.CausedBy != "":
			effects[labels.CausedBy] = append(effects[labels.CausedBy], f)
		case f.Kind != gen.FindingKindEvidenceMissing: // serve adds that for its alerts: it is no warning, and unchecked has it
			h.Findings = append(h.Findings, gen.Root{Finding: f})
		}
	}
	for i := range h.Findings {
		takeEffects(&h.Findings[i], effects)
	}
	if !allKnown {
		h.NotChecked = append(h.NotChecked, gen.Unchecked{What: "some findings", Why: "This version of Guardian does not know their kind."})
		if h.Status == gen.StatusHealthy {
			h.Status = gen.StatusUnknown
		}
	}
	return h
}

// EverythingUnchecked is what is not checked on a host that gave no verdict.
const EverythingUnchecked = "everything"

// UnreachableTriage returns the triage of a host that a poll cannot log in to. The finding is critical, since the host may be down.
func UnreachableTriage(why gen.FleetUnreachable, identity gen.FleetIdentity) gen.HostTriageResult {
	r := gen.NewHostTriageResult()
	r.Status, r.Summary = gen.StatusUnknown, "It cannot be reached over SSH. "+why.Meaning()
	r.NotChecked = []gen.Unchecked{{What: EverythingUnchecked, Why: r.Summary, Area: new(gen.UncheckedAreaEverything)}}
	r.Findings = []gen.Root{{Finding: gen.Finding{
		Kind:     gen.FindingKindEvidenceMissing,
		Severity: gen.FindingSeverityCritical,
		Subject:  gen.Subject{Type: gen.SubjectTypeSource, Name: "ssh"},
		Summary:  r.Summary,
		Next:     nextOn(&gen.FleetHost{FleetIdentity: identity}, gen.FleetTriageFindings{Unreachable: &why}),
	}}}
	return r
}

// findingOfLabels rebuilds a finding, unless this version does not know its kind, its severity or its type of subject.
func findingOfLabels(labels gen.ScrapedHostGuardianFindings) (f gen.Finding, known bool) {
	f = gen.Finding{
		Kind:     gen.FindingKind(labels.Kind),
		Severity: gen.FindingSeverity(labels.Severity),
		Subject:  gen.Subject{Type: gen.SubjectType(labels.SubjectType), Name: labels.Subject},
		Next:     next.Tool(gen.HostTriageName),
	}
	if Rank(f.Kind) < 0 || !slices.Contains(gen.FindingSeverityValues, f.Severity) || !slices.Contains(gen.SubjectTypeValues, f.Subject.Type) {
		return gen.Finding{}, false
	}
	f.Summary = f.Kind.Meaning()
	if f.Subject.Type != gen.SubjectTypeHost {
		f.Summary = SubjectInWords(f.Subject) + ": " + f.Summary
	}
	return f, true
}

// takeEffects moves to a root the effects that it causes, directly or through others.
func takeEffects(root *gen.Root, effects map[string][]gen.Finding) {
	for causes := []string{root.Subject.Name}; len(causes) > 0; causes = causes[1:] {
		for _, effect := range effects[causes[0]] {
			root.Effects = append(root.Effects, gen.RootEffects{Finding: effect, CausedBy: causes[0]})
			causes = append(causes, effect.Subject.Name)
		}
		delete(effects, causes[0])
	}
}

// UnjudgedHost returns the entry of a host whose triage did not run, with the reason.
func UnjudgedHost(why string) gen.FleetHost {
	return gen.FleetHost{Status: gen.StatusUnknown, NotChecked: []gen.Unchecked{{What: EverythingUnchecked, Why: why}}}
}

// UnreachableHost returns the entry of a host that could not be reached.
func UnreachableHost(identity gen.FleetIdentity, why gen.FleetUnreachable) gen.FleetHost {
	identity.Unreachable = &why
	return gen.FleetHost{FleetIdentity: identity, Status: gen.StatusUnknown}
}

// VerdictOnly returns a triage without its findings, for a host whose names and text may not be shown.
func VerdictOnly(r gen.HostTriageResult) gen.HostTriageResult {
	withheld := gen.Unchecked{What: "findings", Why: "permissions.read is off for it, so only its verdict is given."}
	return gen.HostTriageResult{Status: r.Status, NotChecked: []gen.Unchecked{withheld}}
}

// JoinHosts returns the hosts that Guardian has triaged together with those from Prometheus. One that is in both counts once:
// its own verdict wins, and if it could not be reached it keeps Prometheus's findings.
func JoinHosts(members, scraped []gen.FleetHost) []gen.FleetHost {
	places := map[string]int{}
	for i, m := range members {
		places[m.Name] = i
	}
	for _, h := range scraped {
		i, isMember := places[h.Name]
		if !isMember {
			members = append(members, h)
			continue
		}
		m := &members[i]
		m.Groups = slices.Concat(m.Groups, h.Groups)
		if m.Unreachable != nil {
			m.Findings = slices.Concat(m.Findings, h.Findings)
		}
	}
	return members
}
