package rules

import (
	"cmp"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/measure"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// What slows a workload down without stopping it: its own limits, swap, and the hypervisor's other guests.

func throttles(g *topology.Graph) (found []*Finding) {
	for _, t := range g.Processes.Throttles {
		of := topology.OwnerSubject(t.Owner)
		if of.Type == gen.SubjectTypeProcess {
			continue
		}
		if f := cmp.Or(overMemoryHigh(g, of, t), overQuota(g, of, t)); f != nil {
			found = append(found, f)
		}
	}
	return found
}

// overMemoryHigh returns the finding of a workload at its MemoryHigh, or nil. It needs a stall too, since the page cache of a healthy
// workload fills it to its limit.
func overMemoryHigh(g *topology.Graph, of gen.Subject, t gen.ProcessesThrottles) *Finding {
	used := measure.Percent(t.MemoryBytes, t.MemoryHighBytes)
	stalled := measure.Over(used, limit.MemoryHighNearPercent) && measure.Over(t.Pressure.Memory, g.Thresholds.StalledPercent)
	if !stalled && (t.Pressure.Memory != nil || !measure.Over(used, limit.MemoryHighOverPercent)) {
		return nil
	}
	f := newFinding(gen.FindingKindThrottled, warning, of,
		named(of)+" is at its MemoryHigh of "+phrase.Bytes(t.MemoryHighBytes)+", so the kernel throttles it.", showState(of))
	f.fact("It has " + phrase.Bytes(t.MemoryBytes))
	if stalled {
		f.fact(fmt.Sprintf("It waits for memory %.0f%% of the time", *t.Pressure.Memory))
	}
	return f
}

// overQuota returns the finding of a workload that uses up its CPU quota, or nil.
func overQuota(g *topology.Graph, of gen.Subject, t gen.ProcessesThrottles) *Finding {
	w := g.Owner(t.Owner)
	percentUsed := 0.0
	for _, p := range w.Processes {
		percentUsed += pick.OrZero(p.CPUPercent)
	}
	// Its share of throttled periods is that of its whole life, so the sample speaks for one that has been calm for long.
	atQuota := t.Cpus > 0 && (t.ThrottledPercent > limit.ThrottledPeriodsPercent || percentUsed > t.Cpus*limit.CPUQuotaUsedPercent)
	if !atQuota || (t.Pressure.CPU != nil && *t.Pressure.CPU <= g.Thresholds.StalledPercent) {
		return nil
	}
	f := newFinding(gen.FindingKindThrottled, warning, of,
		fmt.Sprintf("%s uses up its CPU quota of %.0f%%, so the kernel throttles it.", named(of), 100*t.Cpus), showState(of))
	if t.Pressure.CPU != nil {
		f.fact(fmt.Sprintf("It waits for a CPU %.0f%% of the time", *t.Pressure.CPU))
	}
	if len(w.Ports()) == 0 || t.Pressure.CPU == nil {
		f.Role = IfCause
	}
	return f
}

// contention finds a machine that waits for its swap or for its hypervisor.
func contention(g *topology.Graph) (found []*Finding) {
	activity := pick.OrZero(g.Kernel.Activity)
	stall := g.Processes.Pressure.Memory
	slowOnes := append(timedOutSubjects(g), topology.UnitSubject(dockerUnit),
		sourceSubject(gen.SourceDocker), sourceSubject(gen.SourceSystemd), sourceSubject(gen.SourceJournal))
	if activity.SwapInPerSecond > limit.SwapInPages && (stall == nil || *stall > g.Thresholds.StalledPercent) {
		f := newFinding(gen.FindingKindSwapThrashing, warning, classify.HostSubject,
			"The machine is short of memory, and thrashes its swap.", processesBy(gen.HostProcessesInputSortMemory))
		f.fact(fmt.Sprintf("It reads %.0f pages a second back from swap", activity.SwapInPerSecond)).fact(largestProcess(g))
		f.Users = slowOnes
		if stall == nil { // nothing else shows that it does harm
			f.Role = IfCause
		}
		found = append(found, f)
	}
	if activity.StealPercent > limit.CPUStolenPercent {
		f := newFinding(gen.FindingKindCPUStolen, warning, classify.HostSubject,
			fmt.Sprintf("The hypervisor takes %.0f%% of the CPU time away (steal).", activity.StealPercent), next.Command("vmstat 1 10"))
		f.Role, f.Users = IfCause, slowOnes
		found = append(found, f)
	}
	return found
}

// largestProcess returns a fact that names the process with the most memory, or "".
func largestProcess(g *topology.Graph) string {
	all := g.Processes.Processes
	if len(all) == 0 {
		return ""
	}
	largest := slices.MaxFunc(all, func(a, b gen.Process) int { return cmp.Compare(a.MemoryBytes, b.MemoryBytes) })
	return "The largest is " + ownerInWords(largest.Owner) + ", with " + phrase.Bytes(largest.MemoryBytes)
}
