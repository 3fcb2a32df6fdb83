package host

import (
	"context"
	"time"

	"github.com/prometheus/procfs"

	"guardian/internal/evidence"
	"guardian/internal/target"
)

// CPUPercent is how busy all CPUs are over a fifth of a second, or nil.
func (s *Source) CPUPercent(ctx context.Context) *float64 {
	before, err := s.cpuTimes(ctx)
	if err != nil || evidence.Sleep(ctx, 200*time.Millisecond) != nil {
		return nil
	}
	after, err := s.cpuTimes(ctx)
	busy := func(c procfs.CPUStat) float64 { return c.User + c.Nice + c.System + c.IRQ + c.SoftIRQ + c.Steal }
	used, idle := busy(after)-busy(before), after.Idle+after.Iowait-before.Idle-before.Iowait
	if err != nil || used+idle <= 0 {
		return nil
	}
	return new(min(100, used*100/(used+idle)))
}

func (s *Source) cpuTimes(ctx context.Context) (procfs.CPUStat, error) {
	stat, err := target.Within(ctx, &s.lane, func() (procfs.Stat, error) {
		return evidence.FromProcfs(ctx, s.target, []string{"stat"}, procfs.FS.Stat)
	})
	return stat.CPUTotal, err
}
