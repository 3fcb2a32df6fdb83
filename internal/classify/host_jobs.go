package classify

import (
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// HostJobs judges every job and backup. The filter narrows the list, and not the verdict.
func HostJobs(clock gen.Clock, jobs gen.Jobs, upkeep gen.Upkeep, in gen.HostJobsInput, t gen.Thresholds) gen.HostJobsResult {
	r := gen.NewHostJobsResult(t)
	now := clock.Now.Time
	found := concerns{}
	for _, b := range upkeep.Backups {
		verdict := JudgeBackup(b, now, t)
		if verdict.Kind != "" {
			found.add(gen.StatusWarning, "The backup "+b.Path, *verdict.Problem)
		} else if verdict.Problem != nil {
			found.add(gen.StatusUnknown, "The backup "+b.Path, *verdict.Problem)
		}
		r.Backups = append(r.Backups, verdict.BackupReport)
	}
	var own []gen.HostJobsJobs
	byStatus := map[gen.Status][]gen.HostJobsJobs{}
	for _, job := range jobs.Jobs {
		entry := jobEntry(job, jobs, now, t)
		status := statusOfJob(job, entry.State)
		if status != gen.StatusHealthy {
			found.add(status, job.Name, *entry.Problem)
		}
		if !job.Packaged {
			own = append(own, entry)
		}
		if isListed(job, status, in) {
			byStatus[status] = append(byStatus[status], entry)
		} else if job.Packaged {
			r.Packaged++
		}
	}
	r.Jobs = slices.Concat(byStatus[gen.StatusWarning], byStatus[gen.StatusUnknown], byStatus[gen.StatusHealthy])
	r.Omitted = unlessZero(capList(&r.Jobs, limit.JobsListed))
	for _, o := range jobOmissions(jobs) {
		r.NotChecked = append(r.NotChecked, uncheckedIf(o.What, &o.Gap)...)
		found.add(gen.StatusUnknown, o.What, o.Gap.Meaning())
	}
	r.Status, r.Summary = found.worst()
	if r.Status == gen.StatusHealthy {
		r.Summary = healthyJobsSummary(own, r.Backups)
	}
	if len(r.Backups) == 0 {
		r.Summary += " No backup is checked: list them under triage.backups in the config."
	}
	return r
}

// isListed reports whether a job is shown. Without a filter, a package's job is shown only if it has a problem.
func isListed(job gen.ScheduledJob, status gen.Status, in gen.HostJobsInput) bool {
	if in.Filter == nil {
		return !job.Packaged || status != gen.StatusHealthy
	}
	return strings.Contains(strings.ToLower(job.Name+"\n"+job.Command+"\n"+job.User), strings.ToLower(*in.Filter))
}

// jobOmissions returns what could not be read. Cron's log counts only if the operator has a cron job.
func jobOmissions(jobs gen.Jobs) []gen.Omission {
	hasCronJob := slices.ContainsFunc(jobs.Jobs, func(job gen.ScheduledJob) bool { return job.Service == "" && !job.Packaged })
	if jobs.LogGap == nil || !hasCronJob {
		return jobs.Omissions
	}
	return append(slices.Clip(jobs.Omissions), gen.Omission{What: "cron's log", Gap: *jobs.LogGap})
}

func jobEntry(job gen.ScheduledJob, jobs gen.Jobs, now time.Time, t gen.Thresholds) gen.HostJobsJobs {
	state, problem := judgeJob(job, jobs, now, t)
	entry := gen.HostJobsJobs{
		Name: job.Name, State: state, Problem: unlessZero(problem), Said: unlessZero(job.Said),
		Schedule: job.Schedule, Command: unlessZero(job.Command), LastRun: job.LastRun,
	}
	if job.User != "root" {
		entry.User = unlessZero(job.User)
	}
	if state != gen.JobStateBroken && state != gen.JobStateDisabled {
		entry.NextRun = job.NextRun
	}
	return entry
}

// statusOfJob returns the status that a job's state gives. For a package's cron job only a failure counts, since packages leave such
// jobs on hosts that have no cron.
func statusOfJob(job gen.ScheduledJob, state gen.JobState) gen.Status {
	switch {
	case state == gen.JobStateFailed:
		return gen.StatusWarning
	case job.Packaged && job.Service == "":
		return gen.StatusHealthy
	case state == gen.JobStateBroken, state == gen.JobStateMissed, state == gen.JobStateStuck:
		return gen.StatusWarning
	case state == gen.JobStateUnknown:
		return gen.StatusUnknown
	}
	return gen.StatusHealthy
}

// judgeJob returns a job's state, and a problem that is worded to follow its name.
func judgeJob(job gen.ScheduledJob, jobs gen.Jobs, now time.Time, t gen.Thresholds) (_ gen.JobState, problem string) {
	if job.Timer != nil {
		job = withTimerState(job, now)
	}
	last, due := stamp.OrZero(job.LastRun), stamp.OrZero(job.DueAt)
	needsCron, late := job.Service == "" && !job.ByAnacron, last.Before(due)
	switch {
	case job.Disabled:
		return gen.JobStateDisabled, ""
	case job.Fault != "":
		return gen.JobStateBroken, "cannot run as it is set up: " + job.Fault.Meaning()
	case needsCron && jobs.CronRuns != nil && !*jobs.CronRuns:
		return gen.JobStateBroken, "will not start: cron is not running"
	case job.Running && job.Oneshot && job.LastRun != nil && now.Sub(last).Hours() > t.JobRunningHours:
		return gen.JobStateStuck, "has been running for " + phrase.Elapsed(now.Sub(last)) + ", and does not start again until it ends"
	case job.Running:
		return gen.JobStateRunning, ""
	case late && job.Recorded:
		return gen.JobStateMissed, "did not start when it was due, " + phrase.Elapsed(now.Sub(due)) + " ago"
	case late:
		return gen.JobStateUnknown, "was due " + phrase.Elapsed(now.Sub(due)) + " ago, and no log shows whether it started"
	case IsFailure(job.Result):
		return gen.JobStateFailed, howJobFailed(job)
	case needsCron && jobs.CronRuns == nil:
		return gen.JobStateUnknown, "needs cron, and this user cannot see whether that is running"
	case job.Skipped:
		return gen.JobStateSkipped, ""
	case job.Result != "":
		return gen.JobStateSucceeded, ""
	case job.LastRun != nil:
		return gen.JobStateStarted, ""
	}
	return gen.JobStateWaiting, ""
}

// withTimerState works out whether a timer is broken, turned off or overdue.
func withTimerState(job gen.ScheduledJob, now time.Time) gen.ScheduledJob {
	timer := job.Timer
	repeats := strings.Contains(job.Schedule, "*") || strings.Contains(job.Schedule, "OnUnit")
	if timer.ServiceExited && repeats {
		job.Fault = gen.JobFaultStaysActive
	}
	isInactive := timer.ActiveState == "inactive"
	switch {
	case isInactive && timer.ConditionFailed:
		job.Skipped = true
	case timer.ActiveState == "failed", timer.LoadState != "loaded", isInactive && timer.Enabled:
		job.Fault = gen.JobFaultTimerStopped
	case isInactive:
		job.Disabled = true
	case job.NextRun != nil && (now.Sub(job.NextRun.Time)-limit.TimerStartGrace).Seconds() > timer.AccuracySeconds:
		job.DueAt = job.NextRun
	}
	return job
}

// healthyJobsSummary returns the summary of a result that has raised no concern.
func healthyJobsSummary(own []gen.HostJobsJobs, backups []gen.BackupReport) string {
	summary := "No job is known to have failed or been missed. You have " + phrase.Count(len(own), "job", "jobs") + " of your own."
	if len(backups) > 0 {
		summary += " " + phrase.Count(len(backups), "backup is", "backups are") + " fresh, and of a likely size."
	}
	named := func(state gen.JobState) []string {
		inState := pick.Where(own, func(job gen.HostJobsJobs) bool { return job.State == state })
		return pick.Each(inState, func(job gen.HostJobsJobs) string { return job.Name })
	}
	if started := named(gen.JobStateStarted); len(started) > 0 {
		summary += " The host does not record how " + phrase.FirstFew(started) + " ended."
	}
	if off := named(gen.JobStateDisabled); len(off) == 1 {
		summary += " " + off[0] + " is turned off."
	} else if len(off) > 1 {
		summary += " " + phrase.FirstFew(off) + " are turned off."
	}
	return summary
}

// CronUnits are the names of cron's unit on Debian, RHEL and Arch.
var CronUnits = []string{"cron.service", "crond.service", "cronie.service"}

// CronRuns tells from the processes whether cron runs, on a host where none of its units was seen running. unitsRead says that
// systemd could be asked. It returns nil for a user who sees neither the units nor other users' processes.
func CronRuns(processes []gen.Process, unitsRead bool) *bool {
	// With KillMode=process, the children of a stopped cron stay in its unit under its name.
	runs := slices.ContainsFunc(processes, func(p gen.Process) bool {
		inStoppedUnit := unitsRead && slices.Contains(CronUnits, pick.OrZero(p.Unit))
		return (p.Process == "cron" || p.Process == "crond") && p.Container == nil && p.State != "Z" && !inStoppedUnit
	})
	seesAll := slices.ContainsFunc(processes, func(p gen.Process) bool { return p.PID == 1 })
	if !runs && !seesAll && !unitsRead {
		return nil
	}
	return &runs
}
