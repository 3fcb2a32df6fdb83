package cron

import (
	"cmp"
	"context"
	"path"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
	"guardian/internal/stamp"
)

var runsParts = lazy.Regexp(`run-parts\s.*?/etc/cron\.(hourly|daily|weekly|monthly|yearly)\b`)

// periods are those of the directories, with the days that anacron leaves between two runs. It does not run those that have none.
var periods = []struct {
	name string
	days int
}{{"hourly", 0}, {"daily", 1}, {"weekly", 7}, {"monthly", 31}, {"yearly", 0}}

// scripts lists those in /etc/cron.daily and its siblings. Each has the record of whatever runs its directory.
func (s *scan) scripts(ctx context.Context) (scripts []gen.ScheduledJob) {
	hasAnacron := s.Files.Target.Exists(ctx, s.Root+"/usr/sbin/anacron")
	for _, period := range periods {
		runner := s.runnerOf(period.name)
		if hasAnacron && period.days > 0 {
			runner = s.anacron(ctx, period.name, period.days)
		}
		for _, file := range s.list(ctx, "/etc/cron."+period.name) {
			j := runner
			j.Name = strings.TrimPrefix(file.Path, s.Root)
			j.Command = j.Name
			j.Packaged = s.packaged(j.Name)
			j.Result, j.ExitCode = "", 0 // run-parts does not say which script failed
			if s.debian && !debianName().MatchString(path.Base(j.Name)) {
				j.Fault = gen.JobFaultName
			} else if file.Permissions&0o111 == 0 {
				j.Fault = gen.JobFaultNotExecutable
			}
			// The directory's run says nothing of a script that was passed over, or was not there yet.
			if changed := stamp.At(file.Modified); j.Fault != "" || stamp.OrZero(cmp.Or(j.DueAt, j.LastRun)).Before(changed.Time) {
				j.DueAt = nil
				if j.Fault != "" || stamp.OrZero(j.LastRun).Before(changed.Time) {
					j.LastRun = nil
				}
			}
			scripts = append(scripts, j)
		}
	}
	return scripts
}

// runnerOf returns the job that runs a period's directory, or a placeholder with the fault that there is none.
func (s *scan) runnerOf(period string) gen.ScheduledJob {
	for _, j := range s.jobs {
		if runs := runsParts().FindStringSubmatch(j.Command); runs != nil && runs[1] == period && j.Fault == "" {
			return j.ScheduledJob
		}
	}
	return gen.ScheduledJob{Schedule: period, Fault: gen.JobFaultNoRunner}
}

// anacron returns the job that stands for anacron's runs of a period. anacron touches a file after each run. It picks its own
// hour, so a run is due only some time after its period.
func (s *scan) anacron(ctx context.Context, period string, days int) gen.ScheduledJob {
	j := gen.ScheduledJob{User: "root", Schedule: period + ", by anacron", ByAnacron: true}
	j.DueAt = new(stamp.At(s.now.Add(-time.Duration(days)*24*time.Hour - limit.AnacronGrace)))
	mark, err := s.Files.Stat(ctx, s.Root+"/var/spool/anacron/cron."+period)
	j.Recorded = err == nil
	if j.Recorded && mark.Size > 0 {
		j.LastRun = stamp.IfSet(mark.Modified)
	}
	return j
}
