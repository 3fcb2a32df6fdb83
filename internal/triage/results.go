package triage

import (
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// Fingerprint returns a text that is the same for two results unless their findings differ in more than figures.
func Fingerprint(r gen.HostTriageResult) string {
	var outline strings.Builder
	for _, f := range Flatten(r.Findings) {
		fmt.Fprintln(&outline, f.Kind, f.Severity, f.Subject)
	}
	for _, u := range r.NotChecked {
		fmt.Fprintln(&outline, u.What)
	}
	return outline.String()
}

// Flatten lists roots and their effects.
func Flatten(roots []gen.Root) (all []gen.Finding) {
	for _, root := range roots {
		all = append(all, root.Finding)
		for _, e := range root.Effects {
			all = append(all, e.Finding)
		}
	}
	return all
}

// StatusOf returns the verdict that a finding alone would give.
func StatusOf(f gen.Finding) gen.Status {
	if f.Severity == gen.FindingSeverityCritical {
		return gen.StatusCritical
	}
	return gen.StatusWarning
}

// MayBeHiddenBy reports whether something that was not checked could be why a finding is not seen.
func MayBeHiddenBy(f gen.Finding, gap gen.Unchecked) bool {
	is := func(types ...gen.SubjectType) bool { return slices.Contains(types, f.Subject.Type) }
	switch pick.OrZero(gap.Area) {
	case gen.UncheckedAreaEverything:
		return true
	case gen.UncheckedAreaSubject:
		return pick.OrZero(gap.Subject) == f.Subject.Name
	case gen.UncheckedAreaHistory:
		return f.Kind == gen.FindingKindDiskFilling || f.Kind == gen.FindingKindMemoryLeak
	case gen.UncheckedAreaLogs:
		restsOnLog := f.Log != nil && f.Severity != gen.FindingSeverityCritical
		return restsOnLog || f.Kind == gen.FindingKindDiskErrors || f.Kind == gen.FindingKindServiceErrors
	case gen.UncheckedAreaProcesses:
		return !is(gen.SubjectTypeMount, gen.SubjectTypeCheck)
	case gen.UncheckedAreaUnits:
		return is(gen.SubjectTypeUnit, gen.SubjectTypeSite)
	case gen.UncheckedAreaContainers:
		return is(gen.SubjectTypeContainer, gen.SubjectTypeSite)
	case gen.UncheckedAreaPorts:
		return is(gen.SubjectTypeUnit, gen.SubjectTypePort, gen.SubjectTypeSite)
	case gen.UncheckedAreaSites:
		return is(gen.SubjectTypeSite) || f.Kind == gen.FindingKindServiceErrors
	case gen.UncheckedAreaFirewall:
		return f.Kind == gen.FindingKindFirewallBlocks || f.Kind == gen.FindingKindDockerRulesGone
	case gen.UncheckedAreaDisks:
		return is(gen.SubjectTypeMount)
	case gen.UncheckedAreaApplication:
		return is(gen.SubjectTypeCheck)
	case gen.UncheckedAreaHost:
		return is(gen.SubjectTypeHost, gen.SubjectTypeKernel)
	}
	return false
}

// Dismissed reports whether a finding could not be seen now even if it were there: the config leaves it out, or no longer names its
// subject.
func Dismissed(s topology.Scene, f gen.Finding) bool {
	alone := &finding{Finding: &rules.Finding{Kind: f.Kind, Subject: f.Subject}}
	if shown, _, _ := dropIgnored(s.Quiet, s.Clock.Now.Time, []*finding{alone}); shown == nil {
		return true
	}
	switch name := f.Subject.Name; {
	case f.Subject.Type == gen.SubjectTypeCheck:
		return !classify.Configured(s.Release.Gap) && !slices.ContainsFunc(rules.AllChecks(s), func(c gen.Check) bool { return c.Name == name })
	case f.Subject.Type == gen.SubjectTypeCertificate && (strings.HasPrefix(name, "/") || len(s.Stack.Probes) == 0):
		return !slices.ContainsFunc(s.Certificates.Certificates, func(c gen.Certificate) bool { return c.Source == name })
	case f.Kind == gen.FindingKindBackupStale, f.Kind == gen.FindingKindBackupTooSmall:
		return !slices.ContainsFunc(s.Upkeep.Backups, func(b gen.Backup) bool { return b.Path == name })
	}
	return false
}
