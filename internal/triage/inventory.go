package triage

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// Inventory lists what the scene holds, with the health that its triage gave each thing.
func Inventory(s topology.Scene, r gen.HostTriageResult) (inventory gen.Inventory) {
	memory := map[gen.Subject]*int64{}
	health := map[gen.Subject]gen.Status{}
	for _, h := range rules.MemoryUses(s.Processes) {
		memory[h.Subject] = &h.Bytes
	}
	for _, f := range Flatten(r.Findings) {
		if health[f.Subject] != gen.StatusCritical {
			health[f.Subject] = StatusOf(f)
		}
	}
	add := func(of gen.Subject, state string, runs bool, since *stamp.Time) {
		health[of] = cmp.Or(health[of], gen.StatusHealthy)
		if !runs {
			since = nil
			if health[of] == gen.StatusHealthy {
				health[of] = gen.StatusUnknown
			}
		}
		inventory.Services = append(inventory.Services, gen.InventoryServices{
			Subject: of, State: state, Health: health[of], Since: since, MemoryBytes: memory[of],
		})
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
	inventory.Services = pick.AtMost(inventory.Services, limit.InventoryServices)
	for _, c := range s.Checks.Results {
		status, detail := classify.JudgeCheck(c, s.Thresholds)
		inventory.Checks = append(inventory.Checks, gen.InventoryChecks{Name: c.Name, Status: status, Detail: detail})
	}
	for _, v := range []struct {
		tool   string
		status gen.Status
	}{
		{gen.HostTriageName, r.Status},
		{gen.VPSHealthName, classify.VPSHealth(s.Host, s.Thresholds).Status},
		{gen.VPSCapacityName, classify.VPSCapacity(s.Host, s.Thresholds).Status},
		{gen.AppHealthName, classify.AppHealth(s.Release, s.Checks, s.Thresholds).Status},
		{gen.DeployStatusName, classify.DeployStatus(s.Release).Status},
	} {
		if v.status != gen.StatusUnavailable || classify.Configured(s.Release.Gap) {
			inventory.Verdicts = append(inventory.Verdicts, gen.InventoryVerdicts{Tool: v.tool, Status: string(v.status)})
		}
	}
	return inventory
}
