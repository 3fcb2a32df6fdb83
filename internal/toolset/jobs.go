package toolset

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/cron"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/upkeep"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/topology"
)

func (m hostTools) HostJobs(ctx context.Context, in gen.HostJobsInput) (gen.HostJobsResult, error) {
	return sharedCall(ctx, m.Sources, gen.HostJobsName, in, m.listJobs)
}

func (m hostTools) listJobs(ctx context.Context, in gen.HostJobsInput) (gen.HostJobsResult, error) {
	backups := evidence.Start(ctx, func(ctx context.Context) []gen.Backup {
		return upkeep.Backups(ctx, m.Live.files, m.settings.Triage.Backups)
	})
	jobs := m.screenJobs(ctx, m.readJobs(ctx))
	return classify.HostJobs(m.clock(), jobs, gen.Upkeep{Backups: backups()}, in, m.thresholds), nil
}

// rawJobs holds jobs that are not yet redacted.
type rawJobs struct {
	gen.Jobs
	variables []string // that the crontabs set
}

func (m hostTools) readJobs(ctx context.Context) (all rawJobs) {
	now := m.ago(ctx, 0)
	cronRuns := evidence.Start(ctx, m.cronRuns)
	timers := evidence.Start(ctx, func(ctx context.Context) (found gen.Jobs) {
		jobs, capped, err := m.Live.System.TimerJobs(ctx, now)
		found.Jobs = jobs
		if capped {
			found.Omissions = []gen.Omission{{What: "The list of timers", Gap: gen.GapTooLarge}}
		} else if err != nil && !evidence.IsAbsent(err) {
			found.Omissions = []gen.Omission{{What: "systemd", Gap: evidence.GapOf(err)}}
		}
		return found
	})
	all.Jobs, all.variables = (&cron.Reader{Files: m.Live.files, Journal: m.Live.Journal, Now: m.Now}).Read(ctx)
	all.Jobs.Jobs = append(all.Jobs.Jobs, timers().Jobs...)
	all.Omissions = append(all.Omissions, timers().Omissions...)
	all.CronRuns = cronRuns()
	return all
}

// cronRuns reports whether cron is running. It returns nil if this user cannot tell.
func (m hostTools) cronRuns(ctx context.Context) *bool {
	running, err := m.Live.System.List(ctx, []string{"running"}, classify.CronUnits)
	if len(running) > 0 {
		return new(true)
	}
	return classify.CronRuns(m.Live.processes.Read(ctx).Processes.Processes, err == nil)
}

// pingToken is the part of a monitor's URL that lets anyone report a run.
var pingToken = lazy.Regexp(`(https?://[^\s/]+/(?:[^\s/]+/)*?)[\w-]{20,}`)

// screenJobs redacts the jobs, hides the commands of units on the deny list, and adds the last words of the timers that failed.
func (m hostTools) screenJobs(ctx context.Context, raw rawJobs) gen.Jobs {
	s := m.screen(ctx, m.Live.System)
	quoted := 0
	for i := range raw.Jobs.Jobs {
		job := &raw.Jobs.Jobs[i]
		job.Name, job.User = redact.Line(job.Name), redact.Line(job.User)
		names := classify.CronUnits
		if job.Service != "" {
			names = []string{job.Service, job.Name}
		}
		if slices.ContainsFunc(names, func(name string) bool { return s.allow(name) != nil }) {
			job.Command = ""
			continue
		}
		secrets := redact.Secrets(raw.variables, strings.Fields(job.Command))
		if !job.Packaged {
			secrets = append(secrets, s.hostSecrets(s.began).In(topology.UnitSubject(cmp.Or(job.Service, classify.CronUnits[0])))...)
			secrets = append(secrets, s.ownSecrets(job.Service)...)
		}
		command := pingToken().ReplaceAllString(redact.Text(job.Command, secrets...), "${1}"+redact.Mark)
		job.Command = redact.Shorten(command, limit.JobCommandLength)
		if job.Service != "" && classify.IsFailure(job.Result) && quoted < limit.FailedJobsQuoted {
			quoted++
			job.Said = m.lastLineOf(ctx, job.Service, s)
		}
	}
	return raw.Jobs
}

// lastLineOf returns the last line that a service's latest run logged, or "" if its log cannot be read.
func (m hostTools) lastLineOf(ctx context.Context, service string, s *screen) string {
	unit, err := m.Live.System.Unit(ctx, service, true)
	if err != nil {
		return ""
	}
	query := journal.LatestRun(unit, limit.FailedJobLogLines)
	query.Units, query.Since = []string{service}, pick.OrZero(unit.AttemptedAt).String()
	log, _ := m.Live.Journal.Read(ctx, query, s.forJournal())
	own := pick.Where(log.Entries, func(e gen.JournalEntry) bool { return !classify.BySystemd(e) })
	return redact.Shorten(pick.Last(own).Message, limit.FailedJobQuoteLength)
}
