package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// What guardian serve takes from a triage besides its findings.

// Samples are the scene's measures. A figure that is not known has none.
func Samples(s topology.Scene) (samples []gen.Sample) {
	const mostMounts, mostHoldings, leastBytes = 32, 20, 16 << 20
	add := func(metric gen.Metric, subject string, value *float64) {
		if value != nil {
			samples = append(samples, gen.Sample{Measure: gen.Measure{Metric: metric, Subject: subject}, Value: *value})
		}
	}
	add(gen.MetricCPUPercent, "", s.Environment.CPUPercent)
	add(gen.MetricMemoryUsedPercent, "", classify.MemoryUsedPercent(s.Host))
	add(gen.MetricLoadPerCPU, "", classify.LoadPerCPU(s.Host))
	for _, m := range pick.AtMost(pick.Where(s.Disks.Mounts, worthCharting), mostMounts) {
		add(gen.MetricDiskUsedPercent, m.Path, classify.SpaceUsed(m))
	}
	if bytes := s.Environment.CacheBytes; bytes != nil {
		add(gen.MetricCacheBytes, "", new(float64(*bytes)))
	}
	for _, h := range pick.AtMost(rules.Holdings(s.Processes), mostHoldings) {
		if h.Bytes >= leastBytes {
			add(gen.MetricServiceMemoryBytes, h.Name, new(float64(h.Bytes)))
		}
	}
	return samples
}

// worthCharting leaves out the small tmpfs mounts that every host and every login has.
func worthCharting(m gen.Mount) bool {
	return rules.Measurable(m) && (m.Type != "tmpfs" || (m.Path != "/dev" && m.Path != "/run/lock" && !strings.HasPrefix(m.Path, "/run/user/")))
}

// Outline is the same for two results unless their findings differ in more than figures.
func Outline(r gen.HostTriageResult) string {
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

// StatusOf is the verdict that a finding alone would give.
func StatusOf(f gen.Finding) gen.Status {
	if f.Severity == gen.FindingSeverityCritical {
		return gen.StatusCritical
	}
	return gen.StatusWarning
}

// Inventory lists what the scene holds, with the health that its triage gave each thing.
func Inventory(s topology.Scene, r gen.HostTriageResult) (inventory gen.Inventory) {
	const most = 300
	memory, health := map[gen.Subject]*int64{}, map[gen.Subject]gen.Status{}
	for _, h := range rules.Holdings(s.Processes) {
		memory[h.Subject] = &h.Bytes
	}
	for _, f := range Flatten(r.Findings) {
		if health[f.Subject] != gen.StatusCritical {
			health[f.Subject] = StatusOf(f)
		}
	}
	add := func(of gen.Subject, state string, runs bool, since *stamp.Time) {
		if health[of] = cmp.Or(health[of], gen.StatusHealthy); !runs {
			if since = nil; health[of] == gen.StatusHealthy {
				health[of] = gen.StatusUnknown
			}
		}
		inventory.Services = append(inventory.Services, gen.InventoryServices{Subject: of, State: state, Health: health[of], Since: since, MemoryBytes: memory[of]})
	}
	for _, c := range s.Containers.Containers {
		add(topology.ContainerSubject(c.Name), strings.TrimSuffix(c.State+", "+c.Health, ", "), c.State == "running", c.StartedAt)
	}
	for _, u := range s.Services.Units {
		if u.FileState == "disabled" && !u.HasRun && health[topology.UnitSubject(u.Name)] == "" { // only looked at for its addresses
			continue
		}
		add(topology.UnitSubject(u.Name), u.SubState, u.ActiveState == "active", u.StartedAt)
	}
	order := []gen.Status{gen.StatusCritical, gen.StatusWarning, gen.StatusHealthy, gen.StatusUnknown}
	slices.SortStableFunc(inventory.Services, func(a, b gen.InventoryServices) int {
		return slices.Index(order, a.Health) - slices.Index(order, b.Health)
	})
	inventory.Services = pick.AtMost(inventory.Services, most)
	for _, c := range s.Checks.Results {
		status, detail := classify.JudgeCheck(c, s.Thresholds)
		inventory.Checks = append(inventory.Checks, gen.InventoryChecks{Name: c.Name, Status: status, Detail: detail})
	}
	for _, v := range []struct {
		tool   string
		status gen.Status
	}{
		{gen.HostTriageName, r.Status}, {gen.VPSHealthName, classify.VPSHealth(s.Host, s.Thresholds).Status}, {gen.VPSCapacityName, classify.VPSCapacity(s.Host, s.Thresholds).Status},
		{gen.AppHealthName, classify.AppHealth(s.Release, s.Checks, s.Thresholds).Status}, {gen.DeployStatusName, classify.DeployStatus(s.Release).Status},
	} {
		if v.status != gen.StatusUnavailable || classify.Configured(s.Release.Gap) {
			inventory.Verdicts = append(inventory.Verdicts, gen.InventoryVerdicts{Tool: v.tool, Status: string(v.status)})
		}
	}
	return inventory
}

// Hidden tells whether something that was not checked could be why a finding is not seen.
func Hidden(f gen.Finding, gap gen.Unchecked) bool {
	is := func(types ...gen.SubjectType) bool { return slices.Contains(types, f.Subject.Type) }
	switch pick.OrZero(gap.Area) {
	case gen.UncheckedAreaEverything:
		return true
	case gen.UncheckedAreaSubject:
		return pick.OrZero(gap.Subject) == f.Subject.Name
	case gen.UncheckedAreaHistory:
		return f.Kind == gen.FindingKindDiskFilling || f.Kind == gen.FindingKindMemoryLeak
	case gen.UncheckedAreaLogs:
		return (f.Log != nil && f.Severity != gen.FindingSeverityCritical) || f.Kind == gen.FindingKindDiskErrors || f.Kind == gen.FindingKindServiceErrors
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

// Dismissed tells that a finding could not be seen now even if it were there: the config leaves it out, or no longer names its subject.
func Dismissed(s topology.Scene, f gen.Finding) bool {
	alone := &finding{Finding: &rules.Finding{Kind: f.Kind, Subject: f.Subject}}
	if shown, _, _ := applyQuiet(s.Quiet, s.Clock.Now.Time, []*finding{alone}); shown == nil {
		return true
	}
	switch name := f.Subject.Name; {
	case f.Subject.Type == gen.SubjectTypeCheck:
		return !classify.Configured(s.Release.Gap) && !slices.ContainsFunc(rules.AllChecks(s), func(c gen.Check) bool { return c.Name == name })
	case f.Subject.Type == gen.SubjectTypeCertificate && strings.HasPrefix(name, "/"), f.Subject.Type == gen.SubjectTypeCertificate && len(s.Stack.Probes) == 0:
		return !slices.ContainsFunc(s.Certificates.Certificates, func(c gen.Certificate) bool { return c.Source == name })
	case f.Kind == gen.FindingKindBackupStale, f.Kind == gen.FindingKindBackupTooSmall:
		return !slices.ContainsFunc(s.Upkeep.Backups, func(b gen.Backup) bool { return b.Path == name })
	}
	return false
}
