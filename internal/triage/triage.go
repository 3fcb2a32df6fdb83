// Package triage judges a map. It runs the rules, links causes to effects, ranks the roots and puts them into words. It does
// no I/O and reads no clock, so the same evidence always gives the same verdict.
package triage

import (
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// Options shape a result.
type Options struct {
	MostRoots, MostEffects int
	Screen                 Screen // nil shows all text as it is
}

// A Screen decides what may be shown of text from the host.
type Screen interface {
	// Withholds reports whether a workload's log and settings must not be shown.
	Withholds(of gen.Subject) bool
	// Clean takes the secrets out of text that came from a workload, or from none.
	Clean(from gen.Subject, text string) string
}

// HostTriage returns the result of host_triage for some evidence. The golden specs call it.
func HostTriage(clock gen.Clock, host gen.HostSample, services gen.Services, containers gen.Containers, disks gen.Disks,
	processes gen.Processes, ports gen.Ports, stack gen.Stack, certificates gen.Certificates, upkeep gen.Upkeep, checks gen.Checks,
	release gen.ReleaseReading, trends gen.Trends, environment gen.Environment, quiet gen.Quiet, muting gen.Muting, kernel gen.Kernel,
	firewall gen.Firewall, thresholds gen.Thresholds,
) gen.HostTriageResult {
	return Muted(JudgeScene(topology.Scene{
		Clock: clock, Host: host, Services: services, Containers: containers, Disks: disks, Processes: processes, Ports: ports, Stack: stack,
		Certificates: certificates, Upkeep: upkeep, Checks: checks, Release: release, Trends: trends, Environment: environment,
		Quiet: quiet, Kernel: kernel, Firewall: firewall, Thresholds: thresholds,
	}), muting)
}

// JudgeScene judges a scene whose text needs no redaction, and keeps as many findings as a result of host_triage holds.
func JudgeScene(scene topology.Scene) gen.HostTriageResult {
	return Judge(topology.Build(scene), Options{MostRoots: limit.TriageRoots, MostEffects: limit.TriageEffects})
}

// Judge finds what is wrong, links causes to effects where the evidence does, and ranks the roots.
func Judge(g *topology.Graph, options Options) gen.HostTriageResult {
	var found []*rules.Finding
	for _, rule := range rules.All {
		found = append(found, rule(g)...)
	}
	shown, ignored, silenced := dropIgnored(g.Quiet, g.Now, link(g, found))
	roots := rankRoots(shown)
	gaps := rules.Gaps(g)

	r := gen.NewHostTriageResult()
	words := presenter{options.Screen}
	omitted := len(shown)
	for _, root := range pick.AtMost(roots, options.MostRoots) {
		entry := words.root(g, root)
		for _, effect := range pick.AtMost(root.allEffects(), options.MostEffects) {
			entry.Effects = append(entry.Effects, gen.RootEffects{Finding: words.finding(effect), CausedBy: words.name(effect.cause.Subject)})
		}
		r.Findings = append(r.Findings, entry)
		omitted -= 1 + len(entry.Effects)
	}
	r.NotChecked = words.gaps(gaps)
	r.Omitted = optionalCount(omitted)
	r.Ignored = optionalCount(ignored)
	r.Silenced = optionalCount(silenced)
	if slices.ContainsFunc(Flatten(r.Findings), func(f gen.Finding) bool { return f.Log != nil }) {
		r.Limitations = append(r.Limitations, gen.HostTriageCaveatLogText)
	}
	r.Status, r.Summary = verdict(g, r.Findings, len(roots), gaps)
	if leftOut := ignored + silenced; leftOut > 0 {
		r.Summary += " " + phrase.Count(leftOut, "finding is", "findings are") + " left out by the config."
	}
	if g.Trends.Own {
		r.Findings = append(r.Findings, missingEvidence(g, gaps, shown, words)...)
	}
	return r
}

// optionalCount returns a count for a field that is left out when it is 0.
func optionalCount(n int) *int64 {
	if n == 0 {
		return nil
	}
	return new(int64(n))
}

// missingEvidence returns a finding for each gap that makes a verdict UNKNOWN, but for a source that has one already.
func missingEvidence(g *topology.Graph, gaps []rules.Gap, shown []*finding, words presenter) (roots []gen.Root) {
	var own []*finding
	for _, gap := range gaps {
		hung := gen.Subject{Type: gen.SubjectTypeSource, Name: string(gap.Source)}
		if gap.Needed && (gap.Source == gen.SourceDocker || !slices.ContainsFunc(shown, func(f *finding) bool { return f.Subject == hung })) {
			own = append(own, &finding{Finding: &rules.Finding{
				Kind:     gen.FindingKindEvidenceMissing,
				Severity: gen.FindingSeverityWarning,
				Subject:  gen.Subject{Type: gen.SubjectTypeSource, Name: gap.What},
				Summary:  "Not checked: " + gap.What + ". " + gap.Why,
				Next:     next.Command("guardian doctor"),
			}})
		}
	}
	own, _, _ = dropIgnored(g.Quiet, g.Now, own)
	return pick.Each(own, func(f *finding) gen.Root { return gen.Root{Finding: words.finding(f)} })
}
