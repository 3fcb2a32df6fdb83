package classify

import (
	"slices"

	"guardian/gen"
)

// TriagedHost is a host's own triage, as a fleet holds it.
func TriagedHost(identity gen.FleetIdentity, r gen.HostTriageResult) gen.FleetHost {
	h := gen.FleetHost{FleetIdentity: identity, Status: r.Status, Findings: r.Findings, NotChecked: r.NotChecked}
	if r.Omitted != nil {
		h.NotChecked = append(slices.Clip(h.NotChecked), gen.Unchecked{What: "more findings", Why: "It has more than one triage lists."})
	}
	return h
}

// ScrapedHost takes a Guardian's verdict as it is. Failing that, it judges node_exporter's figures as part of a scene,
// which lends its clock, thresholds and ignore list.
func (s Scene) ScrapedHost(scraped gen.ScrapedHost) gen.FleetHost {
	h := gen.FleetHost{FleetIdentity: scraped.FleetIdentity, Status: gen.StatusUnknown}
	if scraped.Guardian != nil {
		h = reportedHost(h, *scraped.Guardian)
	} else if scraped.Node != nil {
		h = s.measuredHost(h, *scraped.Node)
	}
	if scraped.ExporterLost {
		h.NotChecked = append(h.NotChecked, gen.Unchecked{What: "node_exporter", Why: "It is down or stale. The host's Guardian gave the verdict."})
	}
	return h
}

func (s Scene) measuredHost(h gen.FleetHost, node gen.ScrapedHostNode) gen.FleetHost {
	s.Host, s.Release.Gap = node.Host, new(gen.GapNotConfigured)
	s.Disks.Mounts = filter(node.Mounts, func(m gen.Mount) bool { return m.Gap == nil })
	r := s.Triage(MostRoots, MostEffects)
	r.NotChecked = []gen.Unchecked{{What: "services", Why: "Only node_exporter was read, for memory, load and disks. Run guardian serve there for the rest."}}
	if missing := missingFigures(node.Host); len(missing) > 0 {
		r.NotChecked = append(r.NotChecked, gen.Unchecked{What: "host", Why: "node_exporter gave no valid figure for " + inWords(missing) + "."})
	}
	if s.Disks.Mounts == nil {
		r.NotChecked = append(r.NotChecked, gen.Unchecked{What: "disks", Why: "node_exporter measured no file system."})
		if r.Status == gen.StatusHealthy {
			r.Status = gen.StatusUnknown
		}
	}
	for _, m := range filter(node.Mounts, func(m gen.Mount) bool { return m.Gap != nil }) {
		r.NotChecked = append(r.NotChecked, gen.Unchecked{What: "mount " + m.Path, Why: "node_exporter could not measure it: it hangs, or may not be read."})
	}
	h.Via = gen.FleetViaNodeExporter
	return TriagedHost(h.FleetIdentity, r)
}

// reportedHost rebuilds findings from labels, which carry no summary, facts or dates.
func reportedHost(h gen.FleetHost, g gen.ScrapedHostGuardian) gen.FleetHost {
	h.Status = gen.Status(g.Status)
	if !slices.Contains([]gen.Status{gen.StatusCritical, gen.StatusWarning, gen.StatusHealthy}, h.Status) {
		h.Status = gen.StatusUnknown
	}
	for _, what := range g.Unchecked {
		h.NotChecked = append(h.NotChecked, gen.Unchecked{What: what, Why: "guardian doctor on the host says why."})
	}
	effects, foreign := map[string][]gen.Finding{}, false
	for _, labels := range g.Findings {
		kind, severity, of := gen.FindingKind(labels.Kind), gen.FindingSeverity(labels.Severity), gen.SubjectType(labels.SubjectType)
		if rank(kind) < 0 || !slices.Contains(gen.FindingSeverityValues, severity) || !slices.Contains(gen.SubjectTypeValues, of) {
			foreign = true
			continue
		}
		f := gen.Finding{Kind: kind, Severity: severity, Subject: subject(of, labels.Subject), Summary: kind.Meaning(), Next: callPlain(gen.HostTriageName)}
		if of != gen.SubjectTypeHost {
			f.Summary = named(f.Subject) + ": " + f.Summary
		}
		switch {
		case labels.CausedBy != "":
			effects[labels.CausedBy] = append(effects[labels.CausedBy], f)
		case kind != gen.FindingKindEvidenceMissing: // serve adds that for its alerts: it is no warning, and unchecked has it
			h.Findings = append(h.Findings, gen.Root{Finding: f})
		}
	}
	for i := range h.Findings {
		root := &h.Findings[i]
		for causes := []string{root.Subject.Name}; len(causes) > 0; causes = causes[1:] {
			for _, effect := range effects[causes[0]] {
				root.Effects, causes = append(root.Effects, gen.RootEffects{Finding: effect, CausedBy: causes[0]}), append(causes, effect.Subject.Name)
			}
			delete(effects, causes[0])
		}
	}
	if foreign {
		h.NotChecked = append(h.NotChecked, gen.Unchecked{What: "some findings", Why: "This version of Guardian does not know their kind."})
		if h.Status == gen.StatusHealthy {
			h.Status = gen.StatusUnknown
		}
	}
	return h
}

// Everything is what is not checked on a host that gave no verdict.
const Everything = "everything"

// Unreached is what a poll makes of a host that it cannot log in to. The finding is critical, since the host may be down.
func Unreached(why gen.FleetUnreachable, identity gen.FleetIdentity) gen.HostTriageResult {
	r := gen.NewHostTriageResult()
	r.Status, r.Summary = gen.StatusUnknown, "It cannot be reached over SSH. "+why.Meaning()
	r.NotChecked = []gen.Unchecked{{What: Everything, Why: r.Summary}}
	r.Findings = []gen.Root{{Finding: gen.Finding{
		Kind: gen.FindingKindEvidenceMissing, Severity: critical, Subject: subject(gen.SubjectTypeSource, "ssh"), Summary: r.Summary,
		Next: nextOn(&gen.FleetHost{FleetIdentity: identity}, gen.FleetTriageFindings{Unreachable: &why}),
	}}}
	return r
}
