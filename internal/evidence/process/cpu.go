package process

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// stats reads the current stat of the given processes, or with none of all.
func (s *Source) stats(ctx context.Context, pids []int) ([]procfs.ProcStat, error) {
	return target.Within(ctx, &s.lane, func() ([]procfs.ProcStat, error) {
		snapshot, err := s.target.Snapshot(target.Unbatched(ctx), target.Batch{Proc: []string{"uptime", "[0-9]*/stat"}})
		if err != nil {
			return nil, err
		}
		defer snapshot.Release()
		stats, _, err := readStats(snapshot, pids)
		return stats, err
	})
}

// SampleCPU fills in each process's CPU use. It stays null for one that has ended, or if there is no time.
func (s *Source) SampleCPU(ctx context.Context, t *Table) {
	began := time.Now()
	before, err := s.stats(ctx, nil)
	if err != nil {
		return
	}
	if err := evidence.Sleep(ctx, limit.ProcessSampleTime); err != nil {
		return
	}
	took := time.Since(began).Seconds()
	after, _ := s.stats(ctx, nil)
	for i, p := range t.Processes.Processes {
		first, last := find(before, p.PID), find(after, p.PID)
		if first != nil && last != nil && first.Starttime == last.Starttime {
			t.Processes.Processes[i].CPUPercent = new((last.CPUTime() - first.CPUTime()) * 100 / took)
		}
	}
}

func find(stats []procfs.ProcStat, pid int64) *procfs.ProcStat {
	if i, found := slices.BinarySearchFunc(stats, int(pid), func(s procfs.ProcStat, pid int) int { return s.PID - pid }); found {
		return &stats[i]
	}
	return nil
}

// LooksBusy tells whether a sample is worth its time: some process has been busy all its life, or ran when the table was
// read and still does, or tasks wait for a CPU most of the time.
func (s *Source) LooksBusy(ctx context.Context, t *Table) bool {
	var running []int
	for _, p := range t.Processes.Processes {
		if p.State == "R" && p.CPUSeconds >= limit.SampledRunningCPU.Seconds() {
			running = append(running, int(p.PID))
		}
	}
	busyAllItsLife := func(p gen.Process) bool {
		return p.CPUSeconds >= limit.SampledLifetimeCPU.Seconds() && p.CPUSeconds > p.AgeSeconds*(limit.SampledLifetimeShare/100.0)
	}
	tasksWait := t.Pressure.CPU != nil && *t.Pressure.CPU > limit.SampledCPUPressure
	if tasksWait || slices.ContainsFunc(t.Processes.Processes, busyAllItsLife) {
		return true
	}
	if running == nil {
		return false
	}
	stats, _ := s.stats(ctx, running)
	return slices.ContainsFunc(stats, func(s procfs.ProcStat) bool { return s.State == "R" })
}
