package classify

import (
	"cmp"
	"fmt"
	"slices"
	"time"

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

func (t *triage) judgeUpkeep(u gen.Upkeep) {
	const settlingSeconds = 600
	if u.ClockInSync != nil && !*u.ClockInSync && orZero(t.host.UptimeSeconds) > settlingSeconds {
		t.add(gen.FindingKindClockUnsynced, warning, hostSubject, "No time service keeps the clock in sync.", command("sudo timedatectl set-ntp true"))
	}
	if u.RebootAskedAt != nil {
		f := t.add(gen.FindingKindRebootPending, warning, hostSubject, "An upgrade is waiting for a reboot.", callPlain(gen.HostChangesName))
		if f.since(parseTime(u.RebootAskedAt)); len(u.RebootFor) > 0 {
			f.fact("Asked for by " + inWords(capped(u.RebootFor, 5)))
		}
	}
	for _, b := range u.Backups {
		written, allowed := parseTime(b.WrittenAt), time.Duration(b.MaxAgeSeconds*float64(time.Second))
		stale := func(what string) *finding {
			return t.add(gen.FindingKindBackupStale, warning, subject(gen.SubjectTypeFile, b.Path), "The backup "+b.Path+" "+what+".", callPlain(gen.SystemdTimersName))
		}
		switch {
		case orZero(b.Gap) == gen.GapMissing:
			stale("is missing or empty")
		case b.Gap != nil:
			t.missed("backup "+b.Path, unread(*b.Gap), true)
		case t.now.Sub(written) > allowed:
			stale("is " + Elapsed(t.now.Sub(written)) + " old, and may be " + Elapsed(allowed)).since(written.Add(allowed))
		}
	}
}

// judgeSources lists each source that gave nothing. One that hangs is a finding as well.
func (t *triage) judgeSources() {
	hangs := func(gap gen.Gap) bool { return gap == gen.GapTimedOut || gap == gen.GapCircuitOpen }
	for _, s := range []struct {
		what   string
		source gen.Source
		gap    *gen.Gap
	}{{"units", gen.SourceSystemd, t.services.Gap}, {"logs", gen.SourceJournal, t.services.JournalGap}} {
		if s.gap == nil {
			continue
		}
		t.missed(s.what, sourceGap(s.source, *s.gap), *s.gap != gen.GapMissing && *s.gap != gen.GapDenied)
		if hangs(*s.gap) || *s.gap == gen.GapRefused {
			t.add(gen.FindingKindSourceHung, criticalIf(s.source == gen.SourceSystemd), subject(gen.SubjectTypeSource, string(s.source)),
				SourceFailure(s.source, *s.gap).Error, callPlain(gen.SystemdHealthName))
		}
	}
	if gap := t.containers.Gap; gap != nil {
		t.missed("containers", sourceGap(gen.SourceDocker, *gap), t.containers.Named)
		t.judgeRuntime(*gap, hangs(*gap))
	}
	t.unchecked = slices.Concat(t.unchecked, uncheckedIf("disks", t.disks.Gap), processGaps(t.processes), uncheckedIf("ports", t.ports.Gap))
	for _, unit := range t.services.UnreadLogs {
		t.missed("log file of "+unit, "It could not be read. On Debian, the adm group may.", false)
	}
	if n := t.services.Omitted; n > 0 {
		t.missed(counted(n, "more unit", "more units"), "Too many are in trouble. systemd_list_units shows them all.", true)
	}
}

// sourceGap gives no advice about a source that the host simply does not have.
func sourceGap(source gen.Source, gap gen.Gap) string {
	if gap == gen.GapMissing {
		return SourceFailure(source, gap).Error
	}
	return SourceProblem(source, gap)
}

func processGaps(p gen.Processes) []gen.Unchecked {
	if p.Partial {
		return []gen.Unchecked{{What: "open files", Why: "Only root sees the ports and files of other users' processes."}}
	}
	return uncheckedIf("processes", p.Gap)
}
