// Package cron reads cron's jobs from the crontabs and the periodic directories, and their starts from its log.
package cron

import (
	"context"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// A Reader reads one host's cron jobs.
type Reader struct {
	Files   *evidence.Files
	Journal interface {
		Raw(context.Context, journal.Query) ([]gen.JournalEntry, error)
	}
	Now func() time.Time // by the host's clock

	// Root and RootUID let a tree of files stand for the host, and its owner for root. They are zero for a real host.
	Root    string
	RootUID int64
}

// A job is a line of a crontab with what is known of its runs.
type job struct {
	gen.ScheduledJob
	line
	changed time.Time // when its file was last written
}

// A scan holds the state of one Read.
type scan struct {
	*Reader
	now      time.Time
	debian   bool // whose cron is stricter than cronie
	systemd  bool
	users    []string // nil if they are not all known
	packaged func(file string) bool

	jobs      []*job
	variables []string
	omissions []gen.Omission
}

// Read returns the jobs, which are not yet redacted, and the variables that their crontabs set. It does not say whether cron runs.
func (r *Reader) Read(ctx context.Context) (found gen.Jobs, variables []string) {
	zone := r.Files.Target.Login(ctx).Zone
	if zone == nil {
		zone = time.UTC
	}
	type reading struct {
		*history
		err error
	}
	s := &scan{Reader: r, now: r.Now()} // before the log, which then has every start that was due
	log := evidence.Start(ctx, func(ctx context.Context) reading {
		h, err := r.readHistory(ctx, zone)
		return reading{h, err}
	})
	s.debian = r.Files.Target.Exists(ctx, r.Root+"/etc/debian_version")
	s.systemd = r.Files.Target.Exists(ctx, r.Root+"/run/systemd/system")
	s.users = r.readUsers(ctx)
	s.packaged = r.readPackaged(ctx)
	s.readCrontabs(ctx)
	for _, j := range s.jobs {
		s.addTimes(j, zone)
	}
	logged := log()
	h, err := logged.history, logged.err
	if err == nil && h.capped {
		err = r.lookBack(ctx, h, s.dueBefore(h))
	}
	for _, j := range s.jobs {
		j.addRun(h)
	}
	found.Jobs = append(pick.Each(s.jobs, func(j *job) gen.ScheduledJob { return j.ScheduledJob }), s.scripts(ctx)...)
	found.LogGap = evidence.GapIf(err)
	found.Omissions = s.omissions
	return found, s.variables
}

// omit notes what could not be read, and tells whether there was an error. What is not there has no jobs.
func (s *scan) omit(what string, err error) bool {
	if err != nil && !evidence.IsAbsent(err) {
		s.omissions = append(s.omissions, gen.Omission{What: what, Gap: evidence.GapOf(err)})
	}
	return err != nil
}

// addTimes sets when a job runs next, and when it was last due since its file changed.
func (s *scan) addTimes(j *job, zone *time.Location) {
	if j.zone != "" && !s.debian { // Debian's cron does not know CRON_TZ
		named, err := time.LoadLocation(j.zone)
		if err != nil {
			return
		}
		zone = named
	}
	schedule := parseSchedule(j.schedule, zone)
	if schedule == nil {
		return
	}
	j.NextRun = stamp.IfSet(schedule.Next(s.now))
	due := latestDue(schedule, s.now.Add(-limit.CronStartGrace))
	if due.After(j.changed.Add(limit.CronStartGrace)) {
		j.DueAt = stamp.IfSet(due)
	}
}

// dueBefore gives the moments at which jobs were due before the history starts, those of the operator's own first.
func (s *scan) dueBefore(h *history) []time.Time {
	var own, packaged []time.Time
	for _, j := range s.jobs {
		switch due := pick.OrZero(j.DueAt).Time; {
		case j.DueAt == nil || !due.Before(h.from):
		case !j.Packaged:
			own = append(own, due)
		case runsParts().MatchString(j.Command):
			packaged = append(packaged, due)
		}
	}
	return pick.Distinct(slices.Concat(own, packaged))
}

// addRun sets a job's latest run from cron's log.
func (j *job) addRun(h *history) {
	j.Recorded = j.DueAt != nil && !j.quiet && h.covers(j.DueAt.Time)
	latest := h.latest[runKey(j.User, j.Command)]
	if latest == nil {
		return
	}
	j.LastRun = stamp.IfSet(latest.at)
	j.Result = latest.result
	j.ExitCode = latest.exitCode
	// Crons differ in what they ignore, and this one has just shown that it reads the file.
	startsAnyway := latest.at.After(j.changed.Add(limit.CronStartGrace)) && j.DueAt != nil && !j.LastRun.Before(j.DueAt.Time)
	if startsAnyway &&
		slices.Contains([]gen.JobFault{gen.JobFaultName, gen.JobFaultNoUser, gen.JobFaultOtherLine, gen.JobFaultLastLine}, j.Fault) {
		j.Fault = ""
	}
}
