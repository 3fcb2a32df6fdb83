package rules

import (
	"cmp"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// hostResources finds CPU hogs, low memory and high load.
func hostResources(g *topology.Graph) []*Finding {
	hogs := cpuHogs(g)
	found := slices.Clone(hogs)
	if used, free, low := classify.MemoryLow(g.Host, g.Thresholds); low {
		f := newFinding(gen.FindingKindMemoryLow, warning, classify.HostSubject,
			fmt.Sprintf("Memory is %.1f%% used, with %s left.", used, phrase.Bytes(free)), processesBy(gen.HostProcessesInputSortMemory))
		f.fact(largestProcess(g))
		f.Via = pick.Each(MemoryUses(g.Processes), func(h MemoryUse) topology.Edge { return hostEdge(h.Subject) })
		found = append(found, f)
	}
	stalls := g.Processes.Pressure
	cpu := pick.OrZero(stalls.CPU)
	memory := pick.OrZero(stalls.Memory)
	disk := pick.OrZero(stalls.IO)
	if classify.LoadHigh(g.Host, g.Thresholds) && (stalls.CPU == nil || max(cpu, memory, disk) > limit.HighLoadWaitingPercent) {
		f := newFinding(gen.FindingKindHighLoad, warning, classify.HostSubject,
			fmt.Sprintf("Load is %.1f per CPU.", *classify.LoadPerCPU(g.Host)), processesBy(gen.HostProcessesInputSortCPU))
		if stalls.CPU != nil {
			f.fact(fmt.Sprintf("Time spent waiting: for a CPU %.0f%%, for memory %.0f%%, for a disk %.0f%%", cpu, memory, disk))
		}
		f.Via = pick.Each(hogs, func(hog *Finding) topology.Edge { return hostEdge(hog.Subject) })
		found = append(found, f)
	}
	return found
}

// hostEdge returns the edge from the host to a workload on it.
func hostEdge(workload gen.Subject) topology.Edge {
	return topology.Edge{To: workload, Kind: gen.EdgeKindHosts, Basis: gen.BasisObserved}
}

// cpuHogs finds the workloads that keep the CPUs busy, the worst first.
func cpuHogs(g *topology.Graph) (hogs []*Finding) {
	type use struct {
		subject      gen.Subject
		now, average float64 // in percent of one CPU
		top          gen.Process
	}
	var uses []*use
	for _, p := range g.Processes.Processes {
		if pick.OrZero(p.CPUPercent) == 0 {
			continue
		}
		of := topology.OwnerSubject(p.Owner)
		u := pick.First(uses, func(u *use) bool { return u.subject == of })
		if u == nil {
			u = &use{subject: of, top: p}
			uses = append(uses, u)
		} else if *p.CPUPercent > *u.top.CPUPercent {
			u.top = p
		}
		u.now += *p.CPUPercent
		if p.AgeSeconds >= 1 {
			u.average += p.CPUSeconds * 100 / p.AgeSeconds
		}
	}
	slices.SortStableFunc(uses, func(a, b *use) int { return cmp.Compare(b.now, a.now) })
	for _, u := range uses {
		share := measure.Decimal(u.now / float64(max(1, pick.OrZero(g.Host.CPUCount))))
		lasting := max(u.average, pick.OrZero(g.Host.LoadAverage1m)*100) >= u.now*(limit.CPUHogLastingPercent/100.0)
		if share > g.Thresholds.CPUHogPercent && u.now >= limit.CPUHogLeastPercent && lasting {
			f := newFinding(gen.FindingKindCPUHog, warning, u.subject,
				fmt.Sprintf("%s uses %.0f%% of the CPUs.", named(u.subject), min(share, 100)), processesBy(gen.HostProcessesInputSortCPU))
			hogs = append(hogs, f.fact(fmt.Sprintf("%s (pid %d) uses %.0f%% of one", u.top.Process, u.top.PID, *u.top.CPUPercent)))
		}
	}
	return hogs
}
