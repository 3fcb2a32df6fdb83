package collect

import (
	"context"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/logs"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/target"
	"guardian/internal/unitname"
)

// A recentLog is the end of the journal. It has every entry after from.
type recentLog struct {
	entries []gen.JournalEntry
	from    stamp.Time
	err     error
}

// readJournal reads the journal, and leaves most of the call's time to what comes after it, so that a journal that hangs costs
// only the logs.
func (c *Collector) readJournal(ctx context.Context, q journal.Query) ([]gen.JournalEntry, error) {
	ctx, cancel := context.WithTimeout(ctx, c.LogTimeout())
	defer cancel()
	return c.Journal.Raw(ctx, q)
}

func (l *loader) readRecent(ctx context.Context) (r recentLog) {
	r.from = stamp.At(l.Now().Add(-limit.RecentLogTime))
	r.entries, r.err = l.readJournal(ctx, journal.Query{Since: r.from.String(), Limit: limit.RecentJournalLines})
	if len(r.entries) == limit.RecentJournalLines {
		r.from = r.entries[0].Time
	}
	return r
}

// unitsInErrors names the units whose trouble their state does not show, or that systemd has forgotten since.
func unitsInErrors(entries []gen.JournalEntry) (units []string) {
	for _, e := range entries {
		says := func(words string) bool { return strings.Contains(e.Message, words) }
		if pick.OrZero(e.PID) == 1 && unitname.Type(e.Unit) == "service" &&
			slices.ContainsFunc([]string{"Dependency failed", "Reload failed", "Refusing", "fatal error"}, says) {
			units = append(units, e.Unit)
		}
	}
	return units
}

// readJournals gives each unit its lines.
func (l *loader) readJournals(ctx context.Context) {
	l.scene.Services.JournalGap = evidence.GapIf(l.recent.err)
	if l.recent.err != nil {
		return
	}
	units := pick.Where(l.workloads, func(m *mappedWorkload) bool { return m.unit != nil })
	l.addCrowdedOut(ctx, units)
	eachWorkload(ctx, units, gen.StackOmissionsKindLog, func(ctx context.Context, m *mappedWorkload) {
		m.setStream(logs.Fold(l.linesOf(ctx, m)))
	})
}

func (m *mappedWorkload) setStream(records []gen.JournalEntry) { m.stream, m.Log = records, records }

// addCrowdedOut reads again without the unit that wrote most of the recent lines, if it has crowded out the last minutes.
func (l *loader) addCrowdedOut(ctx context.Context, units []*mappedWorkload) {
	lines := map[string]int{}
	for _, e := range l.recent.entries {
		lines[e.Unit]++
	}
	quiet := pick.Where(units, func(m *mappedWorkload) bool {
		return lines[m.Name] <= limit.RecentJournalLines/2 || m.unit.ActiveState != "active"
	})
	if len(quiet) == len(units) || quiet == nil || len(l.recent.entries) < limit.RecentJournalLines {
		return
	}
	if !l.recent.from.After(stamp.At(l.Now().Add(-limit.CrowdedOutSpan)).Time) {
		return
	}
	earlier, _ := l.readJournal(ctx, journal.Query{ // the recent lines stand if this fails
		Units: pick.Each(pick.AtMost(quiet, limit.CrowdedOutUnits), func(m *mappedWorkload) string { return m.Name }),
		Since: stamp.At(l.Now().Add(-limit.RecentLogTime)).String(), Until: l.recent.from.String(), Limit: limit.CrowdedOutLines,
	})
	l.recent.entries = append(earlier, l.recent.entries...)
}

// linesOf returns a unit's journal lines. It asks the journal again only for a unit in trouble whose latest run began before
// the recent lines.
func (l *loader) linesOf(ctx context.Context, m *mappedWorkload) []gen.JournalEntry {
	u := m.unit
	if u.Examined && (u.HasRun && !u.AttemptedAt.After(l.recent.from.Time) || !u.HasRun && u.LoadState != "loaded") {
		q := journal.LatestRun(u.Unit, limit.TroubledUnitLines)
		q.Units = []string{u.Name}
		q.Boot = true
		lines, err := l.readJournal(ctx, q)
		if err == nil {
			return lines
		}
		m.omit(gen.StackOmissionsKindLog, gen.Omission{What: "its journal", Gap: evidence.GapOf(err)})
	}
	lines := pick.Where(l.recent.entries, func(e gen.JournalEntry) bool {
		return e.Unit == u.Name || (u.LastPID != nil && pick.OrZero(e.PID) == *u.LastPID && !e.Time.Before(stamp.OrZero(u.AttemptedAt)))
	})
	return lines[max(0, len(lines)-limit.TroubledUnitLines):]
}

// readJournalAgain gets what a running unit logged while it was probed.
func (l *loader) readJournalAgain(ctx context.Context, m *mappedWorkload) {
	isUserUnit := m.program != nil && m.program.Manager == gen.ManagedProgramManagerUser
	if l.recent.err != nil || len(m.processes) == 0 || (m.unit == nil && !isUserUnit) {
		return
	}
	q := journal.Query{Units: []string{m.Name}, Boot: true, Limit: limit.SuspectLogLines}
	if isUserUnit {
		q.Units = []string{allUsers}
	}
	lines, err := l.readJournal(target.Unbatched(ctx), q)
	if err != nil {
		m.omit(gen.StackOmissionsKindLog, gen.Omission{What: "its journal", Gap: evidence.GapOf(err)})
		return
	}
	if isUserUnit {
		lines = linesOfUserUnit(lines, m.Name)
	}
	m.setStream(logs.Fold(lines))
}
