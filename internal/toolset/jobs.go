package toolset

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"guardian/gen"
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

func (m machine) HostJobs(ctx context.Context, in gen.HostJobsInput) (gen.HostJobsResult, error) {
	return sharedCall(ctx, m.Sources, gen.HostJobsName, in, m.listJobs)
}

func (m machine) listJobs(ctx context.Context, in gen.HostJobsInput) (gen.HostJobsResult, error) {
	backups := evidence.Start(ctx, func(ctx context.Context) []gen.Backup {
		return upkeep.Backups(ctx, m.Live.files, m.settings.Triage.Backups)
	})
	jobs := m.screenJobs(ctx, m.readJobs(ctx))
	return classify.HostJobs(m.clock(), jobs, gen.Upkeep{Backups: backups()}, in, m.thresholds), nil
}

// rawJobs are not yet redacted.
type rawJobs struct {
	gen.Jobs
	variables []string // that the crontabs set
}

func (m machine) readJobs(ctx context.Context) (all rawJobs) {
	now := m.ago(ctx, 0)
	cronRuns := evidence.Start(ctx, m.cronRuns)
	timers := evidence.Start(ctx, func(ctx context.Context) (found gen.Jobs) {
		jobs, capped, err := m.Live.System.TimerJobs(ctx, now)
		if found.Jobs = jobs; capped {
			found.Omissions = []gen.Omission{{What: "The list of timers", Gap: gen.GapTooLarge}}
		} else if err != nil && !evidence.IsAbsent(err) {
			found.Omissions = []gen.Omission{{What: "systemd", Gap: evidence.GapOf(err)}}
		}
		return found
	})
	all.Jobs, all.variables = (&cron.Reader{Files: m.Live.files, Journal: m.Live.Journal, Now: m.Now}).Read(ctx)
	all.Jobs.Jobs, all.Omissions = append(all.Jobs.Jobs, timers().Jobs...), append(all.Omissions, timers().Omissions...)
	all.CronRuns = cronRuns()
	return all
}

// cronUnits are cron's names on Debian, RHEL and Arch.
var cronUnits = []string{"cron.service", "crond.service", "cronie.service"}

// cronRuns is nil for a user who sees neither the units nor other users' processes.
func (m machine) cronRuns(ctx context.Context) *bool {
	running, err := m.Live.System.List(ctx, []string{"running"}, cronUnits)
	if len(running) > 0 {
		return new(true)
	}
	processes := m.Live.processes.Read(ctx).Processes.Processes
	// With KillMode=process, the children of a stopped cron stay in its unit under its name.
	runs := slices.ContainsFunc(processes, func(p gen.Process) bool {
		inStoppedUnit := err == nil && slices.Contains(cronUnits, pick.OrZero(p.Unit))
		return (p.Process == "cron" || p.Process == "crond") && p.Container == nil && p.State != "Z" && !inStoppedUnit
	})
	seesAll := slices.ContainsFunc(processes, func(p gen.Process) bool { return p.PID == 1 })
	if !runs && !seesAll && err != nil {
		return nil
	}
	return &runs
}

// pingToken is the part of a monitor's URL that lets anyone report a run.
var pingToken = lazy.Regexp(`(https?://[^\s/]+/(?:[^\s/]+/)*?)[\w-]{20,}`)

// screenJobs redacts the jobs, hides the commands of units on the deny list, and adds the last words of the timers that failed.
func (m machine) screenJobs(ctx context.Context, raw rawJobs) gen.Jobs {
	const longestCommand, mostQuoted = 140, 5
	s, quoted := m.screen(ctx, m.Live.System), 0
	for i := range raw.Jobs.Jobs {
		job := &raw.Jobs.Jobs[i]
		job.Name, job.User = redact.Line(job.Name), redact.Line(job.User)
		names := cronUnits
		if job.Service != "" {
			names = []string{job.Service, job.Name}
		}
		if slices.ContainsFunc(names, func(name string) bool { return s.allow(name) != nil }) {
			job.Command = ""
			continue
		}
		secrets := redact.Secrets(raw.variables, strings.Fields(job.Command))
		if !job.Packaged {
			secrets = append(secrets, s.hostSecrets(s.began).In(topology.UnitSubject(cmp.Or(job.Service, cronUnits[0])))...)
			secrets = append(secrets, s.ownSecrets(job.Service)...)
		}
		command := pingToken().ReplaceAllString(redact.Text(job.Command, secrets...), "${1}"+redact.Mark)
		job.Command = redact.Shorten(command, longestCommand)
		if job.Service != "" && classify.IsFailure(job.Result) && quoted < mostQuoted {
			quoted++
			job.Said = m.lastLineOf(ctx, job.Service, s)
		}
	}
	return raw.Jobs
}

// lastLineOf is the last thing that a service's latest run said. A log that cannot be read leaves the failure without a quote.
func (m machine) lastLineOf(ctx context.Context, service string, s *screen) string {
	const lines, longest = 20, 200
	unit, err := m.Live.System.Unit(ctx, service, true)
	if err != nil {
		return ""
	}
	query := journal.LatestRun(unit, lines)
	query.Units, query.Since = []string{service}, pick.OrZero(unit.AttemptedAt).String()
	log, _ := m.Live.Journal.Read(ctx, query, s.forJournal())
	own := pick.Where(log.Entries, func(e gen.JournalEntry) bool { return !classify.BySystemd(e) })
	return redact.Shorten(pick.Last(own).Message, longest)
}
