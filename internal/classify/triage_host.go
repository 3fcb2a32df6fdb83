package classify

import (
	"cmp"
	"fmt"
	"slices"

	"guardian/gen"
)

func (t *triage) judgeHost() {
	if missing := missingFigures(t.host); len(missing) > 0 {
		t.missed("host", hostUnknown(t.host, missing), true)
	}
	r, hog := judgeResources(t.host, t.Thresholds), t.judgeCPU()
	if r.memoryPressure == gen.PressureHigh {
		f := t.add(gen.FindingKindMemoryLow, warning, hostSubject,
			fmt.Sprintf("Memory is %.1f%% used, with %s left.", *r.usedPercent, humanBytes(*r.memory.free)), processesBy(gen.HostProcessesInputSortMemory))
		if all := t.processes.Processes; len(all) > 0 {
			largest := slices.MaxFunc(all, func(a, b gen.Process) int { return cmp.Compare(a.MemoryBytes, b.MemoryBytes) })
			f.fact("The largest is " + ownerInWords(largest.Owner) + ", with " + humanBytes(largest.MemoryBytes))
		}
	}
	const waitingPercent = 20
	stalls := t.processes.Pressure
	if r.cpuPressure == gen.PressureHigh && (stalls.CPU == nil || max(*stalls.CPU, orZero(stalls.Memory), orZero(stalls.IO)) > waitingPercent) {
		f := t.add(gen.FindingKindHighLoad, warning, hostSubject, fmt.Sprintf("Load is %.1f per CPU.", *r.loadPerCPU), processesBy(gen.HostProcessesInputSortCPU))
		if f.causedBy(hog); stalls.CPU != nil {
			f.fact(fmt.Sprintf("Time spent waiting: for a CPU %.0f%%, for memory %.0f%%, for a disk %.0f%%", *stalls.CPU, orZero(stalls.Memory), orZero(stalls.IO)))
		}
	}
}

// judgeCPU gives the worst hog, or nil.
func (t *triage) judgeCPU() (worst *finding) {
	type use struct {
		subject      gen.Subject
		now, average float64 // in percent of one CPU
		top          gen.Process
	}
	var uses []*use
	for _, p := range t.processes.Processes {
		if p.CPUPercent == nil || *p.CPUPercent == 0 {
			continue
		}
		of := ownerSubject(p.Owner)
		u := firstOf(uses, func(u *use) bool { return u.subject == of })
		if u == nil {
			u = &use{subject: of, top: p}
			uses = append(uses, u)
		} else if *p.CPUPercent > *u.top.CPUPercent {
			u.top = p
		}
		if u.now += *p.CPUPercent; p.AgeSeconds >= 1 {
			u.average += p.CPUSeconds * 100 / p.AgeSeconds
		}
	}
	slices.SortStableFunc(uses, func(a, b *use) int { return cmp.Compare(b.now, a.now) })
	const mostOfOne = 80
	for _, u := range uses {
		share := decimal(u.now / float64(max(1, orZero(t.host.CPUCount))))
		if lasting := max(u.average, orZero(t.host.LoadAverage1m)*100) >= u.now*0.7; share > t.CPUHogPercent && u.now >= mostOfOne && lasting {
			f := t.add(gen.FindingKindCPUHog, warning, u.subject, fmt.Sprintf("%s uses %.0f%% of the CPUs.", named(u.subject), min(share, 100)), processesBy(gen.HostProcessesInputSortCPU))
			worst = cmp.Or(worst, f.fact(fmt.Sprintf("%s (pid %d) uses %.0f%% of one", u.top.Process, u.top.PID, *u.top.CPUPercent)))
		}
	}
	return worst
}

// judgeLimits covers descriptors and tasks.
func (t *triage) judgeLimits() {
	const sandboxed = 8 // a process that lowers its limit below this means to open nothing more
	for _, p := range t.processes.Processes {
		used, limit, of := orZero(p.Descriptors), orZero(p.DescriptorLimit), ownerSubject(p.Owner)
		if limit >= sandboxed && over(percent(used, limit), t.LimitUsedPercent) {
			t.add(gen.FindingKindDescriptorLimit, criticalIf(used >= limit), of,
				fmt.Sprintf("%s has %d of its %d file descriptors open, in %s (pid %d).", named(of), used, limit, p.Process, p.PID),
				processesBy(gen.HostProcessesInputSortDescriptors))
		}
	}
	const byDesign = 50
	for _, tasks := range t.processes.Tasks {
		of, refusing := ownerSubject(tasks.Owner), tasks.Refused > 0 && tasks.Current+1 >= tasks.Limit // the fork that failed may have ended its parent
		if of.Type == gen.SubjectTypeProcess || !(refusing || tasks.Limit >= byDesign && over(percent(tasks.Current, tasks.Limit), t.LimitUsedPercent)) {
			continue
		}
		f := t.add(gen.FindingKindTaskLimit, criticalIf(refusing), of,
			fmt.Sprintf("%s runs %d of the %d processes and threads that it may.", named(of), tasks.Current, tasks.Limit), inspect(of))
		if refusing {
			f.fact("The limit has refused " + counted(tasks.Refused, "fork", "forks"))
		}
	}
}

func criticalIf(down bool) gen.FindingSeverity {
	if down {
		return critical
	}
	return warning
}
