package toolset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/guard"
	"guardian/internal/pick"
	"guardian/internal/unitname"
)

// readJournal reads log lines that will be shown, so it applies the deny list and the redactor. It resolves aliases, which
// journalctl does not.
func (u *systemdTools) readJournal(ctx context.Context, s *screen, q journal.Query, units ...string) (gen.Journal, error) {
	for _, unit := range units {
		if !unitname.Valid(unit, true) {
			return gen.Journal{}, fmt.Errorf("%w: unit: %.64q cannot be the name of a unit", guard.ErrArguments, unit)
		}
		unit = s.aliases.Resolve(unitname.Full(unit))
		if err := s.allow(unit); err != nil && !unitname.IsPattern(unit) { // what a pattern finds is screened line by line
			return gen.Journal{}, err
		}
		q.Units = append(q.Units, unit)
	}
	q.User = s.user
	if s.err != nil {
		return gen.Journal{}, s.err
	}
	return u.Live.Journal.Read(ctx, q, s.forJournal())
}

// unitLog reads a unit's latest run as a part of a larger answer, so its result carries its own failure. The logs of all units in
// that answer share one page.
func (u *systemdTools) unitLog(ctx context.Context, s *screen, unit gen.Unit, lines, units int) gen.Journal {
	if !unitname.Valid(unit.Name, false) {
		return gen.Journal{}
	}
	q := journal.LatestRun(unit, lines)
	q.Page = pageOf(gen.SystemdJournalQueryInputOutputShort)
	q.Page.Bytes /= units
	j, err := u.readJournal(ctx, s, q, unit.Name)
	if errors.Is(err, errDenied) {
		return gen.Journal{Denied: true}
	} else if err != nil {
		return gen.Journal{Gap: new(evidence.GapOf(err))}
	}
	return j
}

// pageOf returns the bound of one result's worth of lines in a format.
func pageOf(format gen.SystemdJournalQueryInputOutput) journal.Page {
	return journal.Page{Bytes: limit.LogPageBytes, Line: func(e gen.JournalEntry) string { return classify.JournalLine(e, format) }}
}

func (u *systemdTools) SystemdJournalQuery(ctx context.Context, in gen.SystemdJournalQueryInput) (gen.SystemdJournalQueryResult, error) {
	j, err := u.readJournal(ctx, u.screen(ctx, u.manager(in.Scope)), journal.Query{
		Limit: int(in.Limit), Since: pick.OrZero(in.Since), Until: pick.OrZero(in.Until), Priority: pick.OrZero(in.Priority),
		Grep: pick.OrZero(in.Grep), Before: pick.OrZero(in.Before), Page: pageOf(in.Output),
	}, in.Unit...)
	return classify.SystemdJournalQuery(j, in), toolError(gen.SourceJournal, err)
}

func (u *systemdTools) SystemdBootLog(ctx context.Context, in gen.SystemdBootLogInput) (gen.SystemdBootLogResult, error) {
	j, err := u.readJournal(ctx, u.screen(ctx, u.Live.System), journal.Query{
		Limit: int(in.Limit), Priority: gen.Priority(in.Priority), Boot: true,
		Before: pick.OrZero(in.Before), Page: pageOf(gen.SystemdJournalQueryInputOutputShort),
	})
	return classify.SystemdBootLog(j, in), toolError(gen.SourceJournal, err)
}

// SystemdJournalTail returns a unit's newest lines, or those after a cursor.
func (u *systemdTools) SystemdJournalTail(ctx context.Context, in gen.SystemdJournalTailInput) (gen.SystemdJournalTailResult, error) {
	s := u.screen(ctx, u.manager(in.Scope))
	q := journal.Query{Limit: int(in.Lines), After: pick.OrZero(in.Cursor), Page: pageOf(gen.SystemdJournalQueryInputOutputShort)}
	j, err := u.readJournal(ctx, s, q, in.Unit)
	if err == nil && in.Follow && (in.Cursor == nil || len(j.Entries) == 0) {
		var newer gen.Journal
		q.After = pick.OrZero(j.Cursor)
		newer, err = u.awaitLines(ctx, s, q, in)
		j.Entries = append(j.Entries, newer.Entries...)
		j.Cursor = cmp.Or(newer.Cursor, j.Cursor)
		j.More = newer.More // there may be older lines, but only newer ones are waiting
		j.SecretsUnread = j.SecretsUnread || newer.SecretsUnread
	}
	return classify.SystemdJournalTail(j, in), toolError(gen.SourceJournal, err)
}

// awaitLines repeats a query until it has lines or the wait is over. It follows by asking again, so that no process is left
// waiting on the journal.
func (u *systemdTools) awaitLines(
	ctx context.Context, s *screen, q journal.Query, in gen.SystemdJournalTailInput,
) (j gen.Journal, err error) {
	wait := min(time.Duration(in.WaitSeconds)*time.Second, percentOf(u.Guards.Deadline(guard.Heavy), limit.JournalFollowPercent))
	end := time.Now().Add(wait)
	for round := 1; err == nil && len(j.Entries) == 0 && time.Now().Before(end); round++ {
		catalog.Progress(ctx, round, int(wait/limit.JournalFollowPause)+1)
		if err := evidence.Sleep(ctx, limit.JournalFollowPause); err != nil {
			return j, err
		}
		s.began = u.Now() // a workload may have started since
		j, err = u.readJournal(ctx, s, q, in.Unit)
	}
	return j, err
}
