package classify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

func noHistory(gap gen.Gap) string {
	if gap == gen.GapMissing {
		return "There is no history. `guardian serve` records it: run that as this user, or reach it with `guardian mcp --connect`."
	}
	return "The history " + gap.Meaning() + ". " + SeeDoctor
}

func length(s gen.Span) time.Duration { return s.To.Time.Sub(s.From.Time) }

// unwatched gives the longest times in which nothing polled, and words for all of them. It overlooks a restart.
func unwatched(c gen.Coverage) (gaps []gen.Span, words string) {
	const most, overlooked = 5, time.Minute
	var total time.Duration
	gaps = Unwatched(c, min(overlooked, length(c.Period)/10))
	for _, gap := range gaps {
		total += length(gap)
	}
	if gaps == nil {
		return nil, ""
	}
	slices.SortStableFunc(gaps, func(a, b gen.Span) int { return cmp.Compare(length(b), length(a)) })
	return pick.AtMost(gaps, most), " Nothing was watching for " + phrase.Elapsed(total) + " of the period."
}

// HostHistory joins buckets into no more points than were asked for.
func HostHistory(c gen.Coverage, b gen.Buckets, in gen.HostHistoryInput) gen.HostHistoryResult {
	r := gen.NewHostHistoryResult()
	r.Metric, r.Subject, r.Span = in.Metric, b.Subject, c.Period
	if c.Gap != nil {
		r.Status, r.Summary = gen.StatusUnavailable, noHistory(*c.Gap)
		return r
	}
	var blind string
	r.Unwatched, blind = unwatched(c)
	r.OtherSubjects = pick.Where(b.Subjects, func(s string) bool { return s != b.Subject })
	if len(b.Buckets) == 0 {
		r.Status, r.Summary = gen.StatusUnknown, "Nothing was recorded of that in the period."+blind
		return r
	}
	start := b.Buckets[0].At
	r.StepSeconds = ((pick.Last(b.Buckets).At-start)/b.StepSeconds/in.Points + 1) * b.StepSeconds
	var joined []gen.BucketsBuckets
	whole, peakAt := gen.BucketsBuckets{Min: math.Inf(1), Max: math.Inf(-1)}, start
	for _, next := range b.Buckets {
		if next.Max > whole.Max {
			peakAt = next.At
		}
		if join(&whole, next); len(joined) > 0 && next.At < pick.Last(joined).At+r.StepSeconds {
			join(&joined[len(joined)-1], next)
		} else {
			next.At -= (next.At - start) % r.StepSeconds
			joined = append(joined, next)
		}
	}
	scale, format := 10.0, func(n float64) string { return fmt.Sprintf("%.1f%%", n) }
	switch in.Metric {
	case gen.MetricLoadPerCPU:
		scale, format = 100, func(n float64) string { return fmt.Sprintf("%.2f", n) }
	case gen.MetricServiceMemoryBytes, gen.MetricCacheBytes:
		scale, format = 1, phrase.Bytes[float64]
	case gen.MetricSiteResponseMS:
		scale, format = 1, func(n float64) string { return fmt.Sprintf("%.0f ms", n) }
	case gen.MetricCPUPercent, gen.MetricMemoryUsedPercent, gen.MetricDiskUsedPercent, gen.MetricSiteUpPercent:
	}
	round := func(n float64) float64 { return math.Round(n*scale) / scale }
	for _, p := range joined {
		r.Points = append(r.Points, gen.HostHistoryPoints{Time: unixTime(p.At), Mean: round(p.Total / float64(p.Count)), Min: round(p.Min), Max: round(p.Max)})
	}
	r.Status, r.Summary = gen.StatusRecorded, fmt.Sprintf("It went from %s to %s, with a mean of %s and a peak of %s at %s.%s",
		format(r.Points[0].Mean), format(pick.Last(r.Points).Mean), format(whole.Total/float64(whole.Count)), format(whole.Max), unixTime(peakAt), blind)
	return r
}

func join(into *gen.BucketsBuckets, b gen.BucketsBuckets) {
	into.Count, into.Total, into.Min, into.Max = into.Count+b.Count, into.Total+b.Total, min(into.Min, b.Min), max(into.Max, b.Max)
}

func unixTime(seconds int64) stamp.Time { return stamp.Exact(time.Unix(seconds, 0)) }

// HostIncidents sums up a period, and leads with its worst incident.
func HostIncidents(c gen.Coverage, all gen.Incidents, in gen.HostIncidentsInput) gen.HostIncidentsResult {
	r := gen.NewHostIncidentsResult()
	if r.Span = c.Period; c.Gap != nil {
		r.Status, r.Summary = gen.StatusUnavailable, noHistory(*c.Gap)
		return r
	}
	if in.ID != nil && len(all.Incidents) == 0 {
		r.Status, r.Summary = gen.StatusUnknown, "No incident has that id. Call without one to list them."
		return r
	}
	if r.Evidence = all.Evidence; r.Evidence != nil {
		r.Limitations = append(r.Limitations, gen.HostIncidentsCaveatHostText)
	}
	var blind string
	if r.Unwatched, blind = unwatched(c); len(all.Incidents) == 0 {
		if r.Status, r.Summary = gen.StatusQuiet, "No incident was recorded."+blind; blind != "" {
			r.Status = gen.StatusUnknown
		}
		return r
	}
	ongoing := func(i gen.Incident) bool { return i.State != gen.IncidentStateClosed }
	weight := func(i gen.Incident) int {
		return map[bool]int{true: 2}[ongoing(i)] + map[gen.Status]int{gen.StatusCritical: 1}[i.Severity]
	}
	r.Incidents = UpToDate(c, all.Incidents)
	slices.SortStableFunc(r.Incidents, func(a, b gen.Incident) int { return weight(b) - weight(a) })
	worst, open := r.Incidents[0], len(pick.Where(all.Incidents, ongoing))
	r.Omitted = leftOff(&r.Incidents, int(in.Limit))
	slices.SortStableFunc(r.Incidents, func(a, b gen.Incident) int { return stamp.Compare(b.OpenedAt, a.OpenedAt) })
	r.Status, r.Summary = gen.StatusEnded, phrase.Count(int64(len(all.Incidents)), "incident", "incidents")+", none still open."
	if open > 0 {
		r.Status, r.Summary = gen.StatusOngoing, fmt.Sprintf("%s, %d not over.", phrase.Count(int64(len(all.Incidents)), "incident", "incidents"), open)
		if !c.Watching {
			r.Limitations = append(r.Limitations, gen.HostIncidentsCaveatStopped)
		}
	}
	lasted := Lasted(worst)
	if lasted != "" {
		lasted = " for " + lasted
	}
	if ending := pick.OrZero(worst.Ending); ending != "" && ending != gen.EndingRecovered && ending != gen.EndingRestarted {
		blind = " " + ending.Meaning() + blind
	}
	r.Summary += fmt.Sprintf(" From %s%s: %s%s", unixTime(worst.OpenedAt.Time.Unix()), lasted, worst.Summary, blind)
	return r
}
