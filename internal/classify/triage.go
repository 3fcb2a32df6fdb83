package classify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/unitname"
)

const (
	critical = gen.FindingSeverityCritical
	warning  = gen.FindingSeverityWarning
)

// A triage is the evidence of one call, and what has been found in it so far.
type triage struct {
	gen.Thresholds
	now        time.Time
	host       gen.Host
	services   gen.Services
	containers gen.Containers
	disks      gen.Disks
	processes  gen.Processes
	ports      gen.Ports

	found     []*finding
	unchecked []gen.Unchecked
	needed    []gen.Unchecked // those of them that have to be there
}

// How many findings a result of host_triage holds.
const (
	MostRoots   = 10
	MostEffects = 8
)

// HostTriage is the triage of a scene, at the size of a result.
func HostTriage(clock gen.Clock, host gen.Host, services gen.Services, containers gen.Containers, disks gen.Disks, processes gen.Processes,
	ports gen.Ports, certificates gen.Certificates, upkeep gen.Upkeep, checks gen.Checks, release gen.ReleaseReading,
	trends gen.Trends, environment gen.Environment, quiet gen.Quiet, thresholds gen.Thresholds,
) gen.HostTriageResult {
	return Scene{clock, host, services, containers, disks, processes, ports, certificates, upkeep, checks, release, trends, environment, quiet, thresholds}.
		Triage(MostRoots, MostEffects)
}

// Triage finds what is wrong, links causes to effects where the evidence does, and ranks the roots.
func (s Scene) Triage(mostRoots, mostEffects int) gen.HostTriageResult {
	t := &triage{
		Thresholds: s.Thresholds, now: parseTime(&s.Clock.Now), host: s.Host, services: s.Services, containers: s.Containers,
		disks: s.Disks, processes: s.Processes, ports: s.Ports,
	}
	// The host's state comes first, so that a log line can be held against it.
	t.judgeHost()
	t.judgeSources()
	t.judgeDisks()
	t.judgeCertificates(s.Certificates)
	t.judgeLimits()
	t.judgeListeners()
	t.judgeUpkeep(s.Upkeep)

	t.judgeRunningServices()
	t.judgeUnits()
	t.judgeContainers()
	t.judgeKills()
	t.judgeUpstreams()
	t.judgeChecks(s.checks(func(of gen.Subject) bool { return t.find(of) != nil }))
	t.judgeRelease(s.Release)
	t.judgeTrends(s.Trends, s.Environment)
	r := t.conclude(s.Quiet, mostRoots, mostEffects)
	if s.Trends.Own {
		r.Findings = append(r.Findings, t.missingEvidence(s.Quiet)...)
	}
	return r
}

// A finding knows its cause, and what its subject is tied to.
type finding struct {
	gen.Finding
	cause   *finding
	down    *gen.Workload // set if the subject is not running
	culprit gen.Subject   // what to restart, if not the subject
	effects []*finding
}

// add gives the finding of this kind and subject, and makes it if it is the first.
func (t *triage) add(kind gen.FindingKind, severity gen.FindingSeverity, subject gen.Subject, summary string, next gen.NextStep) *finding {
	f := t.find(subject, kind)
	if f == nil {
		f = &finding{Finding: gen.Finding{Kind: kind, Severity: severity, Subject: subject, Summary: summary, Next: next}}
		t.found = append(t.found, f)
	}
	if severity == critical {
		f.Severity = critical
	}
	return f
}

// find gives the first finding about a subject that is of one of the kinds, or with none of any.
func (t *triage) find(subject gen.Subject, kinds ...gen.FindingKind) *finding {
	return firstOf(t.found, func(f *finding) bool { return f.Subject == subject && (kinds == nil || slices.Contains(kinds, f.Kind)) })
}

// only gives the finding that fits, unless there are several: to pick one of those would be a guess.
func (t *triage) only(fits func(*finding) bool) *finding {
	if all := filter(t.found, fits); len(all) == 1 {
		return all[0]
	}
	return nil
}

func (f *finding) fact(fact string) *finding {
	if !slices.Contains(f.Facts, fact) {
		f.Facts = append(f.Facts, fact)
	}
	return f
}

func (f *finding) since(at time.Time) *finding {
	if f.Since == nil && !at.IsZero() {
		f.Since = new(at.UTC().Format(time.RFC3339))
	}
	return f
}

// causedBy links a finding to a cause, which may be nil, if the specs allow it and it makes no circle.
func (f *finding) causedBy(cause *finding) bool {
	if cause == nil || f.cause != nil || !slices.Contains(findingRule(cause.Kind).Causes, f.Kind) {
		return false
	}
	for above := cause; above != nil; above = above.cause {
		if above == f {
			return false
		}
	}
	f.cause = cause
	return true
}

func rank(kind gen.FindingKind) int { return slices.Index(gen.FindingKindValues, kind) }

func findingRule(kind gen.FindingKind) gen.FindingRule { return gen.FindingRules[rank(kind)] }

// missed notes evidence that is not there. If it had to be, the verdict cannot be HEALTHY.
func (t *triage) missed(what, why string, needed bool) {
	if t.unchecked = append(t.unchecked, gen.Unchecked{What: what, Why: why}); needed {
		t.needed = append(t.needed, last(t.unchecked))
	}
}

func (t *triage) conclude(quiet gen.Quiet, mostRoots, mostEffects int) gen.HostTriageResult {
	r := gen.NewHostTriageResult()
	shown, ignored, silenced := t.hush(quiet)
	roots, omitted := ranked(shown), 0
	for i, root := range roots {
		if i >= mostRoots {
			omitted += 1 + len(root.effects)
			continue
		}
		entry := gen.Root{Finding: root.Finding, Fix: remedy(root)}
		for _, e := range capped(root.effects, mostEffects) {
			entry.Effects = append(entry.Effects, gen.RootEffects{Finding: e.Finding, CausedBy: e.cause.Subject.Name})
		}
		r.Findings, omitted = append(r.Findings, entry), omitted+len(root.effects)-len(entry.Effects)
	}
	r.NotChecked, r.Omitted, r.Ignored, r.Silenced = t.unchecked, ifAny(omitted), ifAny(ignored), ifAny(silenced)
	if slices.ContainsFunc(shown, func(f *finding) bool { return f.Log != nil }) {
		r.Limitations = append(r.Limitations, gen.HostTriageCaveatLogText)
	}

	r.Status, r.Summary = gen.StatusHealthy, "No problem was found."
	switch {
	case len(roots) > 0:
		r.Status, r.Summary = gen.StatusWarning, roots[0].Summary
		if roots[0].Severity == critical {
			r.Status = gen.StatusCritical
		}
		if len(roots) > 1 {
			r.Summary += " No evidence links it to " + counted(int64(len(roots)-1), "other finding", "other findings") + "."
		}
	case t.needed != nil:
		r.Status, r.Summary = gen.StatusUnknown, "No problem was found, but evidence is missing: see notChecked."
	case len(t.unchecked) > 0:
		r.Summary = "No problem was found, but " + counted(int64(len(t.unchecked)), "thing was", "things were") + " not checked."
	}
	if hushed := int64(ignored + silenced); hushed > 0 {
		r.Summary += " " + counted(hushed, "finding is", "findings are") + " left out by the config."
	}
	return r
}

// hush leaves out what the config says to. The effects of such a finding still show, but for a proxy's, which only
// repeats that its upstream is down.
func (t *triage) hush(quiet gen.Quiet) (shown []*finding, ignored, silenced int) {
	for _, f := range t.found {
		picks := func(filter gen.FindingFilter) bool {
			return f.matches(filter) || (f.Kind == gen.FindingKindServiceErrors && f.cause != nil && f.cause.Kind == gen.FindingKindUpstreamDown && f.cause.matches(filter))
		}
		switch {
		case slices.ContainsFunc(quiet.Ignore, picks):
			ignored++
		case slices.ContainsFunc(quiet.Silences, func(s gen.QuietSilences) bool { return t.now.Before(parseTime(&s.Until)) && picks(s.FindingFilter) }):
			silenced++
		default:
			shown = append(shown, f)
		}
	}
	for _, f := range shown {
		if !slices.Contains(shown, f.cause) {
			f.cause = nil
		}
	}
	return shown, ignored, silenced
}

func (f *finding) matches(filter gen.FindingFilter) bool {
	if filter.Kind != nil && *filter.Kind != f.Kind {
		return false
	}
	anyText := strings.NewReplacer("/", "\x00").Replace // so that * crosses directories
	return filter.Subject == nil || *filter.Subject == f.Subject.Name || unitname.Match(anyText(*filter.Subject), anyText(f.Subject.Name)) ||
		(f.Subject.Type == gen.SubjectTypeUnit && unitname.Match(unitname.Full(*filter.Subject), f.Subject.Name))
}

// ranked gives the roots, worst first, each with all its effects. A root is as severe as the worst of them, and one
// that nothing dates is at least as old as they are.
func ranked(all []*finding) []*finding {
	var below func(cause *finding) []*finding
	below = func(cause *finding) (effects []*finding) {
		for _, f := range filter(all, func(f *finding) bool { return f.cause == cause }) {
			effects = append(append(effects, f), below(f)...)
		}
		return effects
	}
	roots := filter(all, func(f *finding) bool { return f.cause == nil })
	for _, root := range roots {
		root.effects = below(root)
		for _, effect := range root.effects {
			if root.Since = cmp.Or(root.Since, effect.Since); effect.Severity == critical {
				root.Severity = critical
			}
		}
	}
	severity := func(f *finding) int { return slices.Index(gen.FindingSeverityValues, f.Severity) }
	slices.SortStableFunc(roots, func(a, b *finding) int {
		return cmp.Or(severity(a)-severity(b), len(b.effects)-len(a.effects), rank(a.Kind)-rank(b.Kind))
	})
	return roots
}
