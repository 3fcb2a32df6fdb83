package classify

import (
	"math"
	"slices"
	"time"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// WithDowntime returns an incident with the length of its last episode, and so its downtime, worked out anew. An episode that has not ended
// is measured up to until. The incident that it is given is not changed.
func WithDowntime(i gen.Incident, until time.Time) gen.Incident {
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

// MeasureOpenIncidents returns stored incidents with those that are still open measured as far as they have been watched.
func MeasureOpenIncidents(c gen.Coverage, incidents []gen.Incident) []gen.Incident {
	watchedUntil := pick.Last(c.Watched).To.Time
	return pick.Each(incidents, func(i gen.Incident) gen.Incident {
		if later := WithDowntime(i, watchedUntil); pick.Last(later.Episodes).Seconds > pick.Last(i.Episodes).Seconds {
			return later
		}
		return i
	})
}

// IncidentRecord joins one stored incident to its evidence. It returns nil if none was found.
func IncidentRecord(host string, c gen.Coverage, found gen.Incidents) *gen.IncidentRecord {
	if found.Evidence == nil {
		return nil
	}
	return &gen.IncidentRecord{Host: host, Incident: MeasureOpenIncidents(c, found.Incidents)[0], Evidence: *found.Evidence}
}

// SecondsInWords puts the length of an episode or an incident into words.
func SecondsInWords(seconds float64) string {
	if seconds < 1 {
		return "under 1s"
	}
	return phrase.Elapsed(time.Duration(math.Round(seconds)) * time.Second)
}

// DowntimeInWords returns how long an incident's trouble was there, such as "40s in 2 episodes", or "" if that is not known.
func DowntimeInWords(i gen.Incident) string {
	switch episodes := pick.Last(i.Episodes).Number; {
	case episodes > 1:
		return SecondsInWords(pick.OrZero(i.DowntimeSeconds)) + " in " + phrase.Count(episodes, "episode", "episodes")
	case episodes == 1:
		return SecondsInWords(pick.OrZero(i.DowntimeSeconds))
	case i.EndedAt != nil && i.Returns == 0:
		return phrase.Elapsed(spanLength(gen.Span{From: i.OpenedAt, To: *i.EndedAt}))
	}
	return ""
}

// Unwatched returns the times of a period in which nothing polled and that are longer than overlooked, oldest first.
func Unwatched(c gen.Coverage, overlooked time.Duration) (gaps []gen.Span) {
	from := c.Period.From
	for _, s := range append(slices.Clip(c.Watched), gen.Span{From: c.Period.To}) {
		if gap := (gen.Span{From: from, To: stamp.Earlier(s.From, c.Period.To)}); spanLength(gap) > overlooked {
			gaps = append(gaps, gap)
		}
		from = stamp.Later(from, s.To)
	}
	return gaps
}
