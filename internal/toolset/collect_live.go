package toolset

import (
	"context"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

func liveReading(source gen.Source, err error) gen.Reading {
	if err != nil {
		return gen.Reading{Live: &source, Gap: new(evidence.GapOf(err))}
	}
	return gen.Reading{Live: &source, Age: gen.Age{EvidenceAgeSeconds: new(int64(0))}}
}

func (s Sources) liveDocker(ctx context.Context) gen.DockerReading {
	containers, err := s.Live.Runtime.Containers(ctx)
	r := gen.DockerReading{Reading: liveReading(gen.SourceDocker, err), Discovered: !s.settings.DockerNamed}
	if err == nil {
		r.Containers = containers
		r.State = &gen.DockerState{Source: classify.LiveDocker, ObservedAt: stamp.At(s.Now()), RuntimeAvailable: new(true)}
	}
	return r
}

// liveLogs reads the newest entries of any priority, since services log their errors at info. It reads the errors on
// their own as well, so that a chatty service cannot crowd them out.
func (s Sources) liveLogs(ctx context.Context) gen.LogReading {
	const errorPriority = 3
	reads, err := evidence.Each(ctx, []journal.Query{
		{Since: recentJournal(), Limit: limit.ExplainedErrorLines, Priority: gen.PriorityErr},
		{Since: recentJournal(), Limit: limit.ExplainedLogLines},
	}, 2, s.Live.Journal.Raw)
	r := gen.LogReading{Reading: liveReading(gen.SourceJournal, err)}
	if err != nil {
		return r
	}
	entries := slices.Concat(reads[0], pick.Where(reads[1], func(e gen.JournalEntry) bool { return e.Priority > errorPriority }))
	slices.SortStableFunc(entries, func(a, b gen.JournalEntry) int { return stamp.Compare(a.Time, b.Time) })
	r.State = &gen.LogState{Source: classify.LiveJournal, ObservedAt: stamp.At(s.Now())}
	r.State.Entries = pick.Each(entries, func(e gen.JournalEntry) gen.LogEntry {
		return gen.LogEntry{Timestamp: &e.Time, Severity: classify.SeverityOfPriority(e.Priority), Message: &e.Message}
	})
	return r
}

// recentJournal returns the start of the recent journal, as a query takes it.
func recentJournal() string { return fmt.Sprintf("-%dh", limit.RecentJournalHours) }
