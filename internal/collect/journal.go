package collect

import (
	"context"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/logs"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/target"
	"guardian/internal/unitname"
)

// How much of the journal is read: for all units, for one in trouble, and for one behind a request that failed.
const (
	recentTime   = 15 * time.Minute
	recentLines  = 200
	unitLines    = 150
	suspectLines = 400
)

// A recentLog is the end of the journal. It has every entry after from.
type recentLog struct {
	entries []gen.JournalEntry
	from    stamp.Time
	err     error
}

// readJournal leaves most of the call's time to what comes after it, so that a journal that hangs costs only the logs.
func (c *Collector) readJournal(ctx context.Context, q journal.Query) ([]gen.JournalEntry, error) {
	ctx, cancel := context.WithTimeout(ctx, c.LogPatience())
	defer cancel()
	return c.Journal.Raw(ctx, q)
}

func (l *look) readRecent(ctx context.Context) (r recentLog) {
	r.from = stamp.At(l.Now().Add(-recentTime))
	if r.entries, r.err = l.readJournal(ctx, journal.Query{Since: r.from.String(), Limit: recentLines}); len(r.entries) == recentLines {
		r.from = r.entries[0].Time
	}
	return r
}

// complainedOf names the units whose trouble their state does not show, or that systemd has forgotten since.
func complainedOf(entries []gen.JournalEntry) (units []string) {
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
func (l *look) readJournals(ctx context.Context) {
	if l.scene.Services.JournalGap = evidence.GapIf(l.recent.err); l.recent.err != nil {
		return
	}
	units := pick.Where(l.members, func(m *member) bool { return m.unit != nil })
	l.addCrowdedOut(ctx, units)
	eachMember(ctx, units, gen.StackOmissionsKindLog, func(ctx context.Context, m *member) { m.setStream(logs.Fold(l.linesOf(ctx, m))) })
}

func (m *member) setStream(records []gen.JournalEntry) { m.stream, m.Log = records, records }

// addCrowdedOut reads again without the unit that wrote most of the recent lines, if it has crowded out the last minutes.
func (l *look) addCrowdedOut(ctx context.Context, units []*member) {
	const mostUnits, shortestSpan = 200, 5 * time.Minute
	lines := map[string]int{}
	for _, e := range l.recent.entries {
		lines[e.Unit]++
	}
	quiet := pick.Where(units, func(m *member) bool { return lines[m.Name] <= recentLines/2 || m.unit.ActiveState != "active" })
	if len(quiet) == len(units) || quiet == nil || len(l.recent.entries) < recentLines || !l.recent.from.After(stamp.At(l.Now().Add(-shortestSpan)).Time) {
		return
	}
	earlier, _ := l.readJournal(ctx, journal.Query{ // the recent lines stand if this fails
		Units: pick.Each(pick.AtMost(quiet, mostUnits), func(m *member) string { return m.Name }),
		Since: stamp.At(l.Now().Add(-recentTime)).String(), Until: l.recent.from.String(), Limit: 5 * recentLines,
	})
	l.recent.entries = append(earlier, l.recent.entries...)
}

// linesOf asks the journal again only for a unit in trouble whose latest run began before the recent lines.
func (l *look) linesOf(ctx context.Context, m *member) []gen.JournalEntry {
	u := m.unit
	if u.Examined && (u.HasRun && !u.AttemptedAt.After(l.recent.from.Time) || !u.HasRun && u.LoadState != "loaded") {
		q := journal.LatestRun(u.Unit, unitLines)
		q.Units, q.Boot = []string{u.Name}, true
		lines, err := l.readJournal(ctx, q)
		if err == nil {
			return lines
		}
		m.omit(gen.StackOmissionsKindLog, gen.Omission{What: "its journal", Gap: evidence.GapOf(err)})
	}
	lines := pick.Where(l.recent.entries, func(e gen.JournalEntry) bool {
		return e.Unit == u.Name || (u.LastPID != nil && pick.OrZero(e.PID) == *u.LastPID && !e.Time.Before(stamp.OrZero(u.AttemptedAt)))
	})
	return lines[max(0, len(lines)-unitLines):]
}

// readJournalAgain gets what a running unit logged while it was probed.
func (l *look) readJournalAgain(ctx context.Context, m *member) {
	isUserUnit := m.program != nil && m.program.Manager == gen.ManagedProgramManagerUser
	if l.recent.err != nil || len(m.processes) == 0 || (m.unit == nil && !isUserUnit) {
		return
	}
	q := journal.Query{Units: []string{m.Name}, Boot: true, Limit: suspectLines}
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
