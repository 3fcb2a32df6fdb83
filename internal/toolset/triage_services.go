package toolset

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/certificate"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/process"
	"guardian/internal/evidence/program"
	"guardian/internal/evidence/systemd"
	"guardian/internal/guard"
	"guardian/internal/redact"
	"guardian/internal/unitname"
)

// How much of the journal triage reads for all units, and for one in trouble.
const (
	recentTime  = 15 * time.Minute
	recentLines = 200
	unitLines   = 60
)

// A recentLog is the end of the journal. It has every entry after from.
type recentLog struct {
	entries []gen.JournalEntry
	from    string
	err     error
}

// rawLog leaves most of the call's time to what comes after it, so that a journal that hangs costs only the logs.
func (m machine) rawLog(ctx context.Context, q journal.Query) ([]gen.JournalEntry, error) {
	ctx, cancel := context.WithTimeout(ctx, m.Guards.Deadline(guard.Query)/3)
	defer cancel()
	return m.Live.Journal.Raw(ctx, q)
}

func (m machine) recentLog(ctx context.Context) (r recentLog) {
	r.from = evidence.Timestamp(m.Now().Add(-recentTime))
	if r.entries, r.err = m.rawLog(ctx, journal.Query{Since: r.from, Limit: recentLines}); len(r.entries) == recentLines {
		r.from = r.entries[0].Time
	}
	return r
}

// A survey is the services, and what was learned of them that no classifier takes.
type survey struct {
	gen.Services
	certificates []certificate.Wanted
	secrets      map[string][]string
}

func (m machine) survey(ctx context.Context, processes func() *process.Table, recent func() recentLog) survey {
	units, omitted, err := m.Live.System.Survey(ctx)
	log := recent()
	if err == nil {
		units, err = m.Live.System.Examine(ctx, units, complainedOf(log.entries))
	}
	s := survey{Services: gen.Services{Gap: evidence.GapIf(err), JournalGap: evidence.GapIf(log.err), Omitted: int64(omitted)}, secrets: map[string][]string{}}
	if log.err == nil {
		log = m.withQuietUnits(ctx, log, units)
	}
	described, _ := evidence.Each(ctx, units, 8, func(ctx context.Context, u systemd.Surveyed) (described, error) {
		if log.err == nil {
			u.Log = m.linesOf(ctx, u, log)
		}
		return m.describe(ctx, u, processes().Leaders[u.Name]), nil
	})
	for _, d := range described {
		s.Units, s.certificates = append(s.Units, d.Service), append(s.certificates, d.certificates...)
		if d.Examined {
			s.secrets[d.Name] = d.Secrets
		}
		if d.logUnread {
			s.UnreadLogs = append(s.UnreadLogs, d.Name)
		}
	}
	for _, e := range log.entries {
		if e.Identifier == "kernel" && e.PID == nil { // any program can take the name, and none can hide its process
			s.KernelLog = append(s.KernelLog, e)
		}
	}
	return s
}

// complainedOf names the units whose trouble their state does not show, or that systemd has forgotten since.
func complainedOf(entries []gen.JournalEntry) (units []string) {
	for _, e := range entries {
		if given(e.PID) == 1 && unitname.Type(e.Unit) == "service" && slices.ContainsFunc([]string{"Dependency failed", "Reload failed", "Refusing", "fatal error"},
			func(words string) bool { return strings.Contains(e.Message, words) }) {
			units = append(units, e.Unit)
		}
	}
	return units
}

// withQuietUnits reads again without the unit that wrote most of the recent lines, if it has crowded out the last minutes.
func (m machine) withQuietUnits(ctx context.Context, log recentLog, units []systemd.Surveyed) recentLog {
	lines := map[string]int{}
	for _, e := range log.entries {
		lines[e.Unit]++
	}
	q := journal.Query{Since: evidence.Timestamp(m.Now().Add(-recentTime)), Until: log.from, Limit: 5 * recentLines}
	crowded := false
	for _, u := range units {
		if lines[u.Name] > recentLines/2 && u.ActiveState == "active" {
			crowded = true
		} else {
			q.Units = append(q.Units, u.Name)
		}
	}
	if crowded && q.Units != nil && len(log.entries) == recentLines && log.from > evidence.Timestamp(m.Now().Add(-5*time.Minute)) {
		earlier, _ := m.rawLog(ctx, q)
		log.entries = append(earlier, log.entries...)
	}
	return log
}

// linesOf asks the journal again only for a unit in trouble whose latest run began before the recent lines.
func (m machine) linesOf(ctx context.Context, u systemd.Surveyed, log recentLog) (lines []gen.JournalEntry) {
	if u.Examined && (u.HasRun && *u.AttemptedAt <= log.from || !u.HasRun && u.LoadState != "loaded") {
		q := latestLines(u.Unit, unitLines)
		q.Units, q.Boot = []string{u.Name}, true
		if lines, err := m.rawLog(ctx, q); err == nil {
			return lines
		}
	}
	for _, e := range log.entries {
		if e.Unit == u.Name || (u.LastPID != nil && given(e.PID) == *u.LastPID && e.Time >= given(u.AttemptedAt)) {
			lines = append(lines, e)
		}
	}
	return lines[max(0, len(lines)-unitLines):]
}

type described struct {
	systemd.Surveyed
	certificates []certificate.Wanted
	logUnread    bool
}

// describe adds what a service's program keeps outside systemd: its config, and its own log files.
func (m machine) describe(ctx context.Context, u systemd.Surveyed, leader *process.Details) described {
	since, logs := m.Now().Add(-recentTime), m.settings.Triage.Logs[u.Name]
	if attempt, err := time.Parse(time.RFC3339, given(u.AttemptedAt)); err == nil && u.ActiveState != "active" {
		since = attempt.Add(-time.Minute) // one that has hit its start limit did not run the last time
	}
	if leader != nil && !u.Examined {
		u.Command = leader.Command
		evidence.Mention(&u.Workload, u.Command, nil)
	}
	setup := program.Identify(ctx, m.Live.files, u.Name, u.Command)
	u.Upstreams, u.Paths, u.Ports = setup.Upstreams, append(u.Paths, setup.Paths...), append(u.Ports, setup.Ports...)
	if logs = slices.Concat(logs, setup.Logs); leader != nil && leader.Stderr != "" {
		logs = append(logs, leader.Stderr)
	}
	d := described{Surveyed: u, certificates: usedBy(u.Name, setup)}
	slices.Sort(logs)
	for _, pattern := range slices.Compact(logs) {
		entries, err := program.Log(ctx, m.Live.files, pattern, since)
		d.Log, d.logUnread = append(d.Log, entries...), d.logUnread || (err != nil && !errors.Is(err, fs.ErrNotExist))
	}
	slices.SortStableFunc(d.Log, func(a, b gen.JournalEntry) int { return cmp.Compare(a.Time, b.Time) })
	return d
}

func usedBy(unit string, setup program.Setup) (wanted []certificate.Wanted) {
	for _, pair := range setup.Certificates {
		wanted = append(wanted, certificate.Wanted{File: pair.Certificate, Key: pair.Key, Origin: gen.CertificateOriginService, UsedBy: &unit})
	}
	return wanted
}

// withOwnLog adds the redacted lines of a unit's own log files to those of its journal.
func (m machine) withOwnLog(ctx context.Context, unit string, journal []gen.JournalEntry) []gen.JournalEntry {
	examined, err := m.Live.System.ExamineOne(ctx, unit)
	if err != nil || m.screen(ctx, m.Live.System).allow(unit) != nil {
		return journal
	}
	examined.Log = journal
	all := m.describe(ctx, examined, nil).Log
	for j, e := range all {
		if e.OwnFile {
			all[j].Message = redact.Shorten(redact.Text(e.Message, examined.Secrets...), 2000)
		}
	}
	return all[max(0, len(all)-diagnosisLines):]
}
