// Package triage judges a map. It runs the rules, links causes to effects, ranks the roots and puts them into words. It does
// no I/O and reads no clock, so the same evidence always gives the same verdict.
package triage

import (
	"cmp"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// How many findings a result of host_triage holds.
const (
	MostRoots   = 10
	MostEffects = 8
)

// Options shape a result.
type Options struct {
	MostRoots, MostEffects int
	Screen                 Screen // nil shows all text as it is
}

// A Screen decides what may be shown of text from the host.
type Screen interface {
	// Withholds tells a workload whose log and settings must not be shown.
	Withholds(of gen.Subject) bool
	// Clean takes the secrets out of text that came from a workload, or from none.
	Clean(from gen.Subject, text string) string
}

// HostTriage is the triage of a scene, at the size of a result.
func HostTriage(clock gen.Clock, host gen.HostSample, services gen.Services, containers gen.Containers, disks gen.Disks, processes gen.Processes,
	ports gen.Ports, stack gen.Stack, certificates gen.Certificates, upkeep gen.Upkeep, checks gen.Checks, release gen.ReleaseReading,
	trends gen.Trends, environment gen.Environment, quiet gen.Quiet, muting gen.Muting, kernel gen.Kernel, firewall gen.Firewall,
	thresholds gen.Thresholds,
) gen.HostTriageResult {
	return Muted(Of(topology.Scene{
		Clock: clock, Host: host, Services: services, Containers: containers, Disks: disks, Processes: processes, Ports: ports, Stack: stack,
		Certificates: certificates, Upkeep: upkeep, Checks: checks, Release: release, Trends: trends, Environment: environment,
		Quiet: quiet, Kernel: kernel, Firewall: firewall, Thresholds: thresholds,
	}), muting)
}

// Of judges a scene whose text needs no screen, at the size of a result.
func Of(scene topology.Scene) gen.HostTriageResult {
	return Judge(topology.Build(scene), Options{MostRoots: MostRoots, MostEffects: MostEffects})
}

// Judge finds what is wrong, links causes to effects where the evidence does, and ranks the roots.
func Judge(g *topology.Graph, options Options) gen.HostTriageResult {
	var found []*rules.Finding
	for _, rule := range rules.All {
		found = append(found, rule(g)...)
	}
	shown, ignored, silenced := applyQuiet(g.Quiet, g.Now, link(g, found))
	roots, gaps := ranked(shown), rules.Gaps(g)

	r, words := gen.NewHostTriageResult(), writer{options.Screen}
	omitted := len(shown)
	for _, root := range pick.AtMost(roots, options.MostRoots) {
		entry := words.root(g, root)
		for _, effect := range pick.AtMost(root.allEffects(), options.MostEffects) {
			entry.Effects = append(entry.Effects, gen.RootEffects{Finding: words.finding(effect), CausedBy: words.name(effect.cause.Subject)})
		}
		r.Findings = append(r.Findings, entry)
		omitted -= 1 + len(entry.Effects)
	}
	r.NotChecked, r.Omitted, r.Ignored, r.Silenced = words.gaps(gaps), ifAny(omitted), ifAny(ignored), ifAny(silenced)
	if slices.ContainsFunc(Flatten(r.Findings), func(f gen.Finding) bool { return f.Log != nil }) {
		r.Limitations = append(r.Limitations, gen.HostTriageCaveatLogText)
	}
	r.Status, r.Summary = verdict(g, r.Findings, len(roots), gaps)
	if hushed := ignored + silenced; hushed > 0 {
		r.Summary += " " + phrase.Count(hushed, "finding is", "findings are") + " left out by the config."
	}
	if g.Trends.Own {
		r.Findings = append(r.Findings, missingEvidence(g, gaps, shown, words)...)
	}
	return r
}

func ifAny(n int) *int64 {
	if n == 0 {
		return nil
	}
	return new(int64(n))
}

func verdict(g *topology.Graph, findings []gen.Root, roots int, gaps []rules.Gap) (gen.Status, string) {
	switch {
	case roots > 1:
		return StatusOf(findings[0].Finding), headline(findings[0]) + " No evidence links it to " + phrase.Count(roots-1, "other finding", "other findings") + "."
	case roots == 1:
		return StatusOf(findings[0].Finding), headline(findings[0])
	case slices.ContainsFunc(gaps, func(gap rules.Gap) bool { return gap.Needed }):
		return gen.StatusUnknown, "No problem was found, but evidence is missing: see notChecked."
	case len(gaps) > 0:
		return gen.StatusHealthy, "No problem was found, but " + phrase.Count(len(gaps), "thing was", "things were") + " not checked." + answering(g)
	}
	return gen.StatusHealthy, "No problem was found." + answering(g)
}

// headline is a root's summary, with the first site that it takes down.
func headline(root gen.Root) string {
	site := pick.First(root.Effects, func(e gen.RootEffects) bool { return e.Kind == gen.FindingKindSiteDown })
	if site.Summary == "" {
		return root.Summary
	}
	return root.Summary + " " + site.Summary
}

// answering says what the probes found to work.
func answering(g *topology.Graph) string {
	var sites []gen.Subject
	for _, site := range g.Sites {
		for _, route := range site.Routes {
			if slices.ContainsFunc(route.Visits, func(v *topology.Visit) bool { return v.Tried() && !v.Fails }) {
				sites = append(sites, site.Subject)
			}
		}
	}
	var parts []string
	siteCount := len(pick.Distinct(sites))
	databases := len(pick.Where(g.Workloads, func(w *topology.Workload) bool { return w.Reply().Outcome == gen.ReplyOutcomeAnswered }))
	if siteCount > 0 {
		parts = append(parts, phrase.Count(siteCount, "site", "sites"))
	}
	if databases > 0 {
		parts = append(parts, phrase.Count(databases, "database", "databases"))
	}
	switch siteCount + databases {
	case 0:
		return ""
	case 1:
		return " " + parts[0] + " answers."
	}
	return " " + phrase.List(parts) + " answer."
}

// ranked gives the roots, worst first, and gives each finding its effects. A root is as severe as the worst of them, and one
// that nothing dates is as old as they are. No effect is older than its cause.
func ranked(all []*finding) (roots []*finding) {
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
			if effect.suffers() && effect.cause.Severity == gen.FindingSeverityCritical {
				effect.Severity = gen.FindingSeverityCritical
			}
			if effect.Severity == gen.FindingSeverityCritical {
				root.Severity = gen.FindingSeverityCritical
			}
			root.Since = cmp.Or(root.Since, effect.Since)
		}
	}
	symptom := func(f *finding) int { return map[bool]int{true: 1}[f.Symptom] }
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

// missingEvidence has a finding for each thing that makes a verdict UNKNOWN, but for a source that has one already.
func missingEvidence(g *topology.Graph, gaps []rules.Gap, shown []*finding, words writer) (roots []gen.Root) {
	var own []*finding
	for _, gap := range gaps {
		hung := gen.Subject{Type: gen.SubjectTypeSource, Name: string(gap.Source)}
		if gap.Needed && (gap.Source == gen.SourceDocker || !slices.ContainsFunc(shown, func(f *finding) bool { return f.Subject == hung })) {
			own = append(own, &finding{Finding: &rules.Finding{
				Kind: gen.FindingKindEvidenceMissing, Severity: gen.FindingSeverityWarning, Subject: gen.Subject{Type: gen.SubjectTypeSource, Name: gap.What},
				Summary: "Not checked: " + gap.What + ". " + gap.Why, Next: next.Command("guardian doctor"),
			}})
		}
	}
	own, _, _ = applyQuiet(g.Quiet, g.Now, own)
	return pick.Each(own, func(f *finding) gen.Root { return gen.Root{Finding: words.finding(f)} })
}
