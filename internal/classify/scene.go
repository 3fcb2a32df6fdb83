package classify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
)

// A Scene is the evidence of one triage. One that is only partly filled in gives the findings that its parts show.
type Scene struct {
	Clock        gen.Clock
	Host         gen.Host
	Services     gen.Services
	Containers   gen.Containers
	Disks        gen.Disks
	Processes    gen.Processes
	Ports        gen.Ports
	Certificates gen.Certificates
	Upkeep       gen.Upkeep
	Checks       gen.Checks
	Release      gen.ReleaseReading
	Trends       gen.Trends
	Environment  gen.Environment
	Quiet        gen.Quiet
	Thresholds   gen.Thresholds
}

// Samples are the scene's measures. A figure that is not known has none.
func (s Scene) Samples() (samples []gen.Sample) {
	const mostMounts, mostHoldings, leastBytes = 32, 20, 16 << 20
	add := func(metric gen.Metric, subject string, value *float64) {
		if value != nil {
			samples = append(samples, gen.Sample{Measure: gen.Measure{Metric: metric, Subject: subject}, Value: *value})
		}
	}
	add(gen.MetricCPUPercent, "", s.Environment.CPUPercent)
	add(gen.MetricMemoryUsedPercent, "", machineMemory(s.Host).usedPercent())
	add(gen.MetricLoadPerCPU, "", loadPerCPU(s.Host))
	for _, m := range capped(filter(s.Disks.Mounts, worthCharting), mostMounts) {
		add(gen.MetricDiskUsedPercent, m.Path, spaceUsed(m))
	}
	if bytes := s.Environment.CacheBytes; bytes != nil {
		add(gen.MetricCacheBytes, "", new(float64(*bytes)))
	}
	for _, h := range capped(holdings(s.Processes), mostHoldings) {
		if h.bytes >= leastBytes {
			add(gen.MetricServiceMemoryBytes, h.Name, new(float64(h.bytes)))
		}
	}
	return samples
}

// worthCharting leaves out the small tmpfs mounts that every host and every login has.
func worthCharting(m gen.Mount) bool {
	return measurable(m) && (m.Type != "tmpfs" || (m.Path != "/dev" && m.Path != "/run/lock" && !strings.HasPrefix(m.Path, "/run/user/")))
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
	if f.Severity == critical {
		return gen.StatusCritical
	}
	return gen.StatusWarning
}

// Inventory lists what the scene holds, with the health that its triage gave each thing.
func (s Scene) Inventory(r gen.HostTriageResult) (inventory gen.Inventory) {
	const most = 300
	memory, health := map[gen.Subject]*int64{}, map[gen.Subject]gen.Status{}
	for _, h := range holdings(s.Processes) {
		memory[h.Subject] = &h.bytes
	}
	for _, f := range Flatten(r.Findings) {
		if health[f.Subject] != gen.StatusCritical {
			health[f.Subject] = StatusOf(f)
		}
	}
	add := func(of gen.Subject, state string, runs bool, since *string) {
		if health[of] = cmp.Or(health[of], gen.StatusHealthy); !runs {
			if since = nil; health[of] == gen.StatusHealthy {
				health[of] = gen.StatusUnknown
			}
		}
		inventory.Services = append(inventory.Services, gen.InventoryServices{Subject: of, State: state, Health: health[of], Since: since, MemoryBytes: memory[of]})
	}
	for _, c := range s.Containers.Containers {
		add(subject(gen.SubjectTypeContainer, c.Name), strings.TrimSuffix(c.State+", "+c.Health, ", "), c.State == "running", c.StartedAt)
	}
	for _, u := range s.Services.Units {
		add(unitSubject(u.Name), u.SubState, u.ActiveState == "active", u.StartedAt)
	}
	order := []gen.Status{gen.StatusCritical, gen.StatusWarning, gen.StatusHealthy, gen.StatusUnknown}
	slices.SortStableFunc(inventory.Services, func(a, b gen.InventoryServices) int {
		return slices.Index(order, a.Health) - slices.Index(order, b.Health)
	})
	inventory.Services = capped(inventory.Services, most)
	for _, c := range s.Checks.Results {
		status, detail := judgeCheck(c, s.Thresholds)
		inventory.Checks = append(inventory.Checks, gen.InventoryChecks{Name: c.Name, Status: status, Detail: detail})
	}
	for _, v := range []struct {
		tool   string
		status gen.Status
	}{
		{gen.HostTriageName, r.Status}, {gen.VPSHealthName, VPSHealth(s.Host, s.Thresholds).Status}, {gen.VPSCapacityName, VPSCapacity(s.Host, s.Thresholds).Status},
		{gen.AppHealthName, AppHealth(s.Release, s.Checks, s.Thresholds).Status}, {gen.DeployStatusName, DeployStatus(s.Release).Status},
	} {
		if v.status != gen.StatusUnavailable || configured(s.Release.Gap) {
			inventory.Verdicts = append(inventory.Verdicts, gen.InventoryVerdicts{Tool: v.tool, Status: string(v.status)})
		}
	}
	return inventory
}

// Hidden tells whether something that was not checked could be why a finding is not seen.
func Hidden(f gen.Finding, what string) bool {
	switch {
	case what == Everything, strings.HasSuffix(what, " "+f.Subject.Name), what == string(f.Subject.Type):
		return true
	case what == "history":
		return f.Kind == gen.FindingKindDiskFilling || f.Kind == gen.FindingKindMemoryLeak
	case what == "logs":
		return f.Log != nil && f.Severity != critical || f.Kind == gen.FindingKindServiceErrors
	case what == "processes", what == "open files":
		return f.Subject.Type != gen.SubjectTypeMount && f.Subject.Type != gen.SubjectTypeCheck
	case f.Subject.Type == gen.SubjectTypeUnit:
		return what == "units" || what == "ports" || strings.Contains(what, " more unit")
	}
	return what == map[gen.SubjectType]string{
		gen.SubjectTypeContainer: "containers", gen.SubjectTypeMount: "disks", gen.SubjectTypePort: "ports", gen.SubjectTypeCheck: "application",
	}[f.Subject.Type]
}

// Dismissed tells that a finding could not be seen now even if it were there: the config leaves it out, or no longer names its subject.
func (s Scene) Dismissed(f gen.Finding) bool {
	if shown, _, _ := (&triage{now: parseTime(&s.Clock.Now), found: []*finding{{Finding: f}}}).hush(s.Quiet); shown == nil {
		return true
	}
	switch name := f.Subject.Name; {
	case f.Subject.Type == gen.SubjectTypeCheck:
		return !configured(s.Release.Gap) && !slices.ContainsFunc(s.checks(func(gen.Subject) bool { return false }), func(c gen.Check) bool { return c.Name == name })
	case f.Subject.Type == gen.SubjectTypeCertificate:
		return !slices.ContainsFunc(s.Certificates.Certificates, func(c gen.Certificate) bool { return c.Source == name })
	case f.Kind == gen.FindingKindBackupStale:
		return !slices.ContainsFunc(s.Upkeep.Backups, func(b gen.UpkeepBackups) bool { return b.Path == name })
	}
	return false
}
