package systemd

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/guard"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// TimerJobs reads the timers that systemd has loaded and those that the operator wrote, with their services. The commands are
// not yet redacted. It also reports whether there were too many to read.
func (s *Source) TimerJobs(ctx context.Context, now time.Time) (jobs []gen.ScheduledJob, capped bool, err error) {
	jobs, err = read(ctx, s, guard.Query, func(ctx context.Context, b *bus) ([]gen.ScheduledJob, error) {
		listed, err := b.list(ctx, "ListUnitsByPatterns", []string{}, []string{"*.timer"})
		if err != nil {
			return nil, err
		}
		// systemd does not load a timer that was never enabled or started.
		files, err := s.target.Glob(ctx, "/etc/systemd/system/*.timer")
		if err != nil {
			return nil, err
		}
		names := append(pick.Each(listed, func(l gen.ListedUnit) string { return l.Unit }), pick.Each(files, path.Base)...)
		names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
			return strings.HasSuffix(name, "@.timer")
		})
		capped = len(names) > limit.TimersRead
		boot := now.Add(-s.target.Monotonic(ctx))
		names = pick.AtMost(names, limit.TimersRead)
		return evidence.Each(ctx, names, limit.TimerJobsAtOnce, func(ctx context.Context, name string) (gen.ScheduledJob, error) {
			return b.timerJob(ctx, name, boot)
		})
	})
	return slices.DeleteFunc(jobs, func(job gen.ScheduledJob) bool { return job.Name == "" }), capped, err
}

// timerJob reads one timer with its service. It returns an empty job for a timer that is masked or gone.
func (b *bus) timerJob(ctx context.Context, name string, boot time.Time) (gen.ScheduledJob, error) {
	var (
		file, active, enabled string
		conditionMet          bool
		checked, accuracy     uint64
	)
	_, load, err := b.getUnit(ctx, name, property{"Unit", "FragmentPath", &file}, property{"Unit", "ActiveState", &active},
		property{"Unit", "UnitFileState", &enabled}, property{"Unit", "ConditionResult", &conditionMet},
		property{"Unit", "ConditionTimestamp", &checked}, property{"Timer", "AccuracyUSec", &accuracy})
	if err != nil || load == "masked" || load == "not-found" {
		return gen.ScheduledJob{}, err
	}
	timer, err := b.timer(ctx, name, boot)
	if err != nil {
		return gen.ScheduledJob{}, err
	}
	job := gen.ScheduledJob{
		Name: name, Service: timer.Service, Schedule: timer.Schedule, Packaged: !slices.Contains(ownDirectories, path.Dir(file)),
		LastRun: timer.LastRun, NextRun: timer.NextRun, Result: pick.OrZero(timer.LastResult), Recorded: true,
	}
	job.Timer = &gen.TimerState{
		LoadState:       load,
		ActiveState:     active,
		Enabled:         strings.HasPrefix(enabled, "enabled"),
		ConditionFailed: checked > 0 && !conditionMet,
		AccuracySeconds: float64(accuracy) / 1e6,
	}
	err = b.addServiceRun(ctx, &job)
	return job, err
}

// addServiceRun adds the latest run of a timer's service. A start by hand counts too, since the result is that of the latest.
func (b *bus) addServiceRun(ctx context.Context, job *gen.ScheduledJob) error {
	var (
		active, sub, kind string
		started, checked  uint64
		conditionMet      bool
		status            int32
		commands          []command
	)
	_, _, err := b.getUnit(ctx, job.Service, property{"Unit", "ActiveState", &active}, property{"Unit", "SubState", &sub},
		property{"Unit", "InactiveExitTimestamp", &started}, property{"Unit", "ConditionTimestamp", &checked},
		property{"Unit", "ConditionResult", &conditionMet}, property{"Service", "Type", &kind}, property{"Service", "User", &job.User},
		property{"Service", "ExecMainStatus", &status}, property{"Service", "ExecStart", &commands})
	if at := timestamp(started); stamp.OrZero(at).After(stamp.OrZero(job.LastRun)) {
		job.LastRun = at
	}
	job.Command = strings.Join(pick.Each(commands, func(c command) string { return strings.Join(c.Arguments, " ") }), "; ")
	job.ExitCode = int64(status)
	job.Oneshot = kind == "oneshot"
	job.Skipped = (checked > 0 && !conditionMet) || job.Result == "exec-condition"
	job.Running = (active == "activating" && sub != "auto-restart") || sub == "running"
	if job.Running || job.Skipped {
		job.Result = ""
	}
	job.Timer.ServiceExited = sub == "exited"
	return err
}
