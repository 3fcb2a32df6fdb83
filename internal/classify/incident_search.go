package classify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// HoldsWords reports whether each word of a search is in one of some texts, in any case.
func HoldsWords(search string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(search)), func(word string) bool { return !strings.Contains(all, word) })
}

// IncidentPage gives one page of the incidents that fit a search. A page starts after a place in their order, and not after a
// number of them, so that a new incident does not shift it.
func IncidentPage(c gen.Coverage, all []gen.Incident, q gen.IncidentQuery) (page gen.IncidentPage) {
	place := func(i gen.Incident) string { return i.OpenedAt.String() + "_" + i.ID }
	all = pick.Where(all, func(i gen.Incident) bool {
		texts := slices.Concat([]string{i.ID, string(i.Kind), string(i.Severity), i.Subject.Name, i.Summary}, i.Sites,
			pick.Each(i.Episodes, func(e gen.Episode) string { return string(e.Kind) }),
			pick.Each(i.Timeline, func(t gen.IncidentTimeline) string { return t.Text }))
		return HoldsWords(q.Search, texts...)
	})
	slices.SortFunc(all, func(a, b gen.Incident) int { return strings.Compare(place(b), place(a)) })
	rest := pick.Where(all, func(i gen.Incident) bool { return q.Page == "" || place(i) < q.Page })
	page.Total = int64(len(all))
	page.Incidents = MeasureOpenIncidents(c, pick.AtMost(rest, int(q.Limit)))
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
	page.Unwatched = gaps[max(0, len(gaps)-limit.UnwatchedSpansOnPage):]
	return page
}
