// Package cron reads cron's jobs from the crontabs and the periodic directories, and their starts from its log.
package cron

import (
	"context"
	"slices"
	"time"

	"guardian/gen"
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

	// A tree of files that stands for the host has a root, and an owner who stands for root.
	Root    string
	RootUID int64
}

// startTime is how long after its minute a job may take to show in the log. Cron takes a minute to notice a changed file, too.
const startTime = 2 * time.Minute

// A job is a line of a crontab with what is known of its runs.
type job struct {
	gen.ScheduledJob
	line
	changed time.Time // its file
}

// A survey is one reading.
type survey struct {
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

// Read gives the jobs, which are not yet redacted, and the variables that their crontabs set. It does not say whether cron runs.
func (r *Reader) Read(ctx context.Context) (found gen.Jobs, variables []string) {
	zone := r.Files.Target.Login(ctx).Zone
	if zone == nil {
		zone = time.UTC
	}
	type reading struct {
		*history
		err error
	}
	s := &survey{Reader: r, now: r.Now()} // before the log, which then has every start that was due
	log := evidence.Start(ctx, func(ctx context.Context) reading {
		h, err := r.readHistory(ctx, zone)
		return reading{h, err}
	})
	s.debian, s.systemd = r.Files.Target.Exists(ctx, r.Root+"/etc/debian_version"), r.Files.Target.Exists(ctx, r.Root+"/run/systemd/system")
	s.users, s.packaged = r.readUsers(ctx), r.readPackaged(ctx)
	s.readCrontabs(ctx)
	for _, j := range s.jobs {
		s.addTimes(j, zone)
	}
	h, err := log().history, log().err
	if err == nil && h.capped {
		err = r.lookBack(ctx, h, s.dueBefore(h))
	}
	for _, j := range s.jobs {
		j.addRun(h)
	}
	found.Jobs = append(pick.Each(s.jobs, func(j *job) gen.ScheduledJob { return j.ScheduledJob }), s.scripts(ctx)...)
	found.LogGap, found.Omissions = evidence.GapIf(err), s.omissions
	return found, s.variables
}

// omit notes what could not be read, and tells whether there was an error. What is not there has no jobs.
func (s *survey) omit(what string, err error) bool {
	if err != nil && !evidence.IsAbsent(err) {
		s.omissions = append(s.omissions, gen.Omission{What: what, Gap: evidence.GapOf(err)})
	}
	return err != nil
}

func (s *survey) addTimes(j *job, zone *time.Location) {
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
	if due := latestDue(schedule, s.now.Add(-startTime)); due.After(j.changed.Add(startTime)) {
		j.DueAt = stamp.IfSet(due)
	}
}

// dueBefore gives the moments at which jobs were due before the history starts, those of the operator's own first.
func (s *survey) dueBefore(h *history) []time.Time {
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

func (j *job) addRun(h *history) {
	j.Recorded = j.DueAt != nil && !j.quiet && h.covers(j.DueAt.Time)
	latest := h.latest[runKey(j.User, j.Command)]
	if latest == nil {
		return
	}
	j.LastRun, j.Result, j.ExitCode = stamp.IfSet(latest.at), latest.result, latest.exitCode
	// Crons differ in what they ignore, and this one has just shown that it reads the file.
	startsAnyway := latest.at.After(j.changed.Add(startTime)) && j.DueAt != nil && !j.LastRun.Before(j.DueAt.Time)
	if startsAnyway &&
		slices.Contains([]gen.JobFault{gen.JobFaultName, gen.JobFaultNoUser, gen.JobFaultOtherLine, gen.JobFaultLastLine}, j.Fault) {
		j.Fault = ""
	}
}
