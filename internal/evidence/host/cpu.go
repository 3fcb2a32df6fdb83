package host

import (
	"context"

	"github.com/prometheus/procfs"

	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// CPUPercent measures how busy all CPUs are over a short sample. It returns nil if that fails.
func (s *Source) CPUPercent(ctx context.Context) *float64 {
	var meter CPUMeter
	s.CPUSince(ctx, &meter)
	if meter.last == nil {
		return nil
	}
	if err := evidence.Sleep(ctx, limit.CPUSampleTime); err != nil {
		return nil
	}
	return s.CPUSince(ctx, &meter)
}

// A CPUMeter remembers one reading.
type CPUMeter struct{ last *procfs.CPUStat }

// CPUSince returns how busy all CPUs have been since the meter's last reading, or nil. The kernel counts in hundredths of a
// second, so a meter that is read again too soon gives nil and keeps its last reading.
func (s *Source) CPUSince(ctx context.Context, meter *CPUMeter) *float64 {
	after, err := s.cpuTimes(ctx)
	if err != nil {
		return nil
	}
	before := meter.last
	meter.last = &after
	if before == nil {
		return nil
	}
	busy := func(c *procfs.CPUStat) float64 { return c.User + c.Nice + c.System + c.IRQ + c.SoftIRQ + c.Steal }
	used := busy(&after) - busy(before)
	idle := after.Idle + after.Iowait - before.Idle - before.Iowait
	if used < 0 { // a reboot
		return nil
	}
	if used+idle < limit.CPUSampleLeast.Seconds() {
		meter.last = before
		return nil
	}
	return new(min(100, used*100/(used+idle)))
}

func (s *Source) cpuTimes(ctx context.Context) (procfs.CPUStat, error) {
	stat, err := target.Within(ctx, &s.lane, func() (procfs.Stat, error) {
		return evidence.FromProcfs(target.Unbatched(ctx), s.target, []string{"stat"}, procfs.FS.Stat)
	})
	return stat.CPUTotal, err
}
