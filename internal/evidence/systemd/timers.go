package systemd

import (
	"context"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/guard"
)

// Timers reads the named timers.
func (s *Source) Timers(ctx context.Context, timers []gen.ListedUnit, now time.Time) ([]gen.SystemdTimersTimers, error) {
	return read(ctx, s, guard.Query, func(ctx context.Context, b *bus) ([]gen.SystemdTimersTimers, error) {
		boot := now.Add(-s.target.Monotonic(ctx))
		return evidence.Each(ctx, timers, limit.UnitsAtOnce, func(ctx context.Context, listed gen.ListedUnit) (gen.SystemdTimersTimers, error) {
			return b.timer(ctx, listed.Unit, boot)
		})
	})
}

func (b *bus) timer(ctx context.Context, name string, boot time.Time) (gen.SystemdTimersTimers, error) {
	var (
		last, next, nextSinceBoot uint64
		calendars                 []struct {
			Base, Expression string
			Next             uint64
		}
		intervals []struct {
			Base         string
			Length, Next uint64
		}
	)
	t := gen.SystemdTimersTimers{Timer: name}
	if err := b.get(ctx, unitPath(name), property{"Timer", "Unit", &t.Service}, property{"Timer", "LastTriggerUSec", &last},
		property{"Timer", "NextElapseUSecRealtime", &next}, property{"Timer", "NextElapseUSecMonotonic", &nextSinceBoot},
		property{"Timer", "TimersCalendar", &calendars}, property{"Timer", "TimersMonotonic", &intervals}); err != nil {
		return t, err
	}
	if nextSinceBoot > 0 && nextSinceBoot != untracked {
		if at := uint64(boot.UnixMicro()) + nextSinceBoot; next == 0 || at < next {
			next = at
		}
	}
	var schedule []string
	for _, c := range calendars {
		schedule = append(schedule, c.Expression)
	}
	for _, i := range intervals {
		schedule = append(schedule, strings.Replace(i.Base, "USec", "Sec", 1)+"="+(time.Duration(i.Length)*time.Microsecond).String())
	}
	t.LastRun = timestamp(last)
	t.NextRun = timestamp(next)
	t.Schedule = strings.Join(schedule, "; ")

	// A unit that has not run since the boot has the result "success", which would be a claim about an earlier boot.
	var result string
	var ran uint64
	_, _, err := b.getUnit(ctx, t.Service, property{typeInterface(t.Service), "Result", &result}, property{"Unit", "ConditionTimestamp", &ran})
	if result != "" && (ran > 0 || result != "success") {
		t.LastResult = &result
	}
	return t, err
}
