package classify

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// The lengths of incidents, and the search among them.

// Tally gives an incident with the length of its last episode, and so its downtime, worked out anew. An episode that has not
// ended is measured up to a time. The incident that it is given is not changed.
func Tally(i gen.Incident, until time.Time) gen.Incident {
	if len(i.Episodes) == 0 {
		return i
	}
	i.Episodes = slices.Clone(i.Episodes)
	last := &i.Episodes[len(i.Episodes)-1]
	if last.To != nil {
		until = stamp.OrZero(last.To)
	}
	seconds := toMilliseconds(max(0, until.Sub(last.From.Time).Seconds()-pick.OrZero(last.UnwatchedSeconds)))
	if last.Severity == i.Severity {
		i.DowntimeSeconds = new(toMilliseconds(pick.OrZero(i.DowntimeSeconds) + seconds - last.Seconds))
	}
	last.Seconds = seconds
	return i
}

func toMilliseconds(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }

// UpToDate measures the stored incidents that are still open as far as they have been watched.
func UpToDate(c gen.Coverage, incidents []gen.Incident) []gen.Incident {
	watchedUntil := stamp.OrZero(new(pick.Last(c.Watched).To))
	return pick.Each(incidents, func(i gen.Incident) gen.Incident {
		if later := Tally(i, watchedUntil); pick.Last(later.Episodes).Seconds > pick.Last(i.Episodes).Seconds {
			return later
		}
		return i
	})
}

// Seconds puts the length of an episode or an incident into words.
func Seconds(seconds float64) string {
	if seconds < 1 {
		return "under 1s"
	}
	return phrase.Elapsed(time.Duration(math.Round(seconds)) * time.Second)
}

// Lasted is how long an incident's trouble was there, such as "40s in 2 episodes". It is empty if that is not known.
func Lasted(i gen.Incident) string {
	switch episodes := pick.Last(i.Episodes).Number; {
	case episodes > 1:
		return Seconds(pick.OrZero(i.DowntimeSeconds)) + " in " + phrase.Count(episodes, "episode", "episodes")
	case episodes == 1:
		return Seconds(pick.OrZero(i.DowntimeSeconds))
	case i.EndedAt != nil && i.Returns == 0:
		return phrase.Elapsed(length(gen.Span{From: i.OpenedAt, To: *i.EndedAt}))
	}
	return ""
}

// Unwatched gives the times of a period, longer than some length, in which nothing polled. They are oldest first.
func Unwatched(c gen.Coverage, overlooked time.Duration) (gaps []gen.Span) {
	from := c.Period.From
	for _, s := range append(slices.Clip(c.Watched), gen.Span{From: c.Period.To}) {
		if gap := (gen.Span{From: from, To: stamp.Earlier(s.From, c.Period.To)}); length(gap) > overlooked {
			gaps = append(gaps, gap)
		}
		from = stamp.Later(from, s.To)
	}
	return gaps
}

// HoldsWords tells whether each word of a search is in one of some texts, in any case.
func HoldsWords(search string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(search)), func(word string) bool { return !strings.Contains(all, word) })
}

// IncidentPage gives one page of the incidents that fit a search. A page starts after a place in their order, and not after a
// number of them, so that a new incident does not shift it.
func IncidentPage(c gen.Coverage, all []gen.Incident, q gen.IncidentQuery) (page gen.IncidentPage) {
	const mostGaps = 200
	place := func(i gen.Incident) string { return i.OpenedAt.String() + "_" + i.ID }
	all = pick.Where(all, func(i gen.Incident) bool {
		texts := slices.Concat([]string{i.ID, string(i.Kind), string(i.Severity), i.Subject.Name, i.Summary}, i.Sites,
			pick.Each(i.Episodes, func(e gen.Episode) string { return string(e.Kind) }),
			pick.Each(i.Timeline, func(t gen.IncidentTimeline) string { return t.Text }))
		return HoldsWords(q.Search, texts...)
	})
	slices.SortFunc(all, func(a, b gen.Incident) int { return strings.Compare(place(b), place(a)) })
	rest := pick.Where(all, func(i gen.Incident) bool { return q.Page == "" || place(i) < q.Page })
	page.Total, page.Incidents = int64(len(all)), UpToDate(c, pick.AtMost(rest, int(q.Limit)))
	if len(rest) > len(page.Incidents) {
		page.NextPage = new(place(pick.Last(page.Incidents)))
	}
	if len(c.Watched) > 0 {
		page.WatchedSince = new(stamp.Later(c.Watched[0].From, c.Period.From))
	}
	if q.Since == nil { // the time before the first poll is no gap in "all that is kept"
		c.Period.From = *cmp.Or(page.WatchedSince, &c.Period.To)
	}
	gaps := Unwatched(c, time.Second)
	page.Unwatched = gaps[max(0, len(gaps)-mostGaps):]
	return page
}
