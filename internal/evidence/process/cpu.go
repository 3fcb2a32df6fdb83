package process

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

const sampleTime = 250 * time.Millisecond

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
	if err != nil || evidence.Sleep(ctx, sampleTime) != nil {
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
		if p.State == "R" && p.CPUSeconds >= 0.3 {
			running = append(running, int(p.PID))
		}
	}
	if (t.Pressure.CPU != nil && *t.Pressure.CPU > 60) ||
		slices.ContainsFunc(t.Processes.Processes, func(p gen.Process) bool { return p.CPUSeconds >= 1 && p.CPUSeconds > p.AgeSeconds/2 }) {
		return true
	}
	if running == nil {
		return false
	}
	stats, _ := s.stats(ctx, running)
	return slices.ContainsFunc(stats, func(s procfs.ProcStat) bool { return s.State == "R" })
}
