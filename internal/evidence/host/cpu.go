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
	var meter CPUMeter
	if s.CPUSince(ctx, &meter); meter.last == nil || evidence.Sleep(ctx, 200*time.Millisecond) != nil {
		return nil
	}
	return s.CPUSince(ctx, &meter)
}

// A CPUMeter remembers one reading.
type CPUMeter struct{ last *procfs.CPUStat }

// CPUSince is how busy all CPUs have been since the meter's last reading, or nil. The kernel counts in hundredths of a
// second, so a meter that is read again too soon gives nothing and goes on.
func (s *Source) CPUSince(ctx context.Context, meter *CPUMeter) *float64 {
	const leastSeconds = 0.1
	after, err := s.cpuTimes(ctx)
	if err != nil {
		return nil
	}
	before := meter.last
	if meter.last = &after; before == nil {
		return nil
	}
	busy := func(c *procfs.CPUStat) float64 { return c.User + c.Nice + c.System + c.IRQ + c.SoftIRQ + c.Steal }
	used, idle := busy(&after)-busy(before), after.Idle+after.Iowait-before.Idle-before.Iowait
	if used < 0 { // a reboot
		return nil
	} else if used+idle < leastSeconds {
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
