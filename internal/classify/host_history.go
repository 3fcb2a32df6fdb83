package classify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// noHistory returns the summary for a history that cannot be read.
func noHistory(gap gen.Gap) string {
	if gap == gen.GapMissing {
		return "There is no history. `guardian serve` records it: run that as this user, or reach it with `guardian mcp --connect`."
	}
	return "The history " + gap.Meaning() + ". " + SeeDoctor
}

func spanLength(s gen.Span) time.Duration { return s.To.Sub(s.From.Time) }

// longestUnwatched returns the longest times in which nothing polled, and a sentence about all of them. It overlooks a restart.
func longestUnwatched(c gen.Coverage) (gaps []gen.Span, words string) {
	var total time.Duration
	gaps = Unwatched(c, min(limit.UnwatchedSpanIgnored, spanLength(c.Period)/10))
	for _, gap := range gaps {
		total += spanLength(gap)
	}
	if gaps == nil {
		return nil, ""
	}
	slices.SortStableFunc(gaps, func(a, b gen.Span) int { return cmp.Compare(spanLength(b), spanLength(a)) })
	return pick.AtMost(gaps, limit.UnwatchedSpansListed), " Nothing was watching for " + phrase.Elapsed(total) + " of the period."
}

// HostHistory joins buckets into no more points than were asked for.
func HostHistory(c gen.Coverage, b gen.Buckets, in gen.HostHistoryInput) gen.HostHistoryResult {
	r := gen.NewHostHistoryResult()
	r.Metric, r.Subject, r.Span = in.Metric, b.Subject, c.Period
	if c.Gap != nil {
		r.Status, r.Summary = gen.StatusUnavailable, noHistory(*c.Gap)
		return r
	}
	var gapsInWords string
	r.Unwatched, gapsInWords = longestUnwatched(c)
	r.OtherSubjects = pick.Where(b.Subjects, func(s string) bool { return s != b.Subject })
	if len(b.Buckets) == 0 {
		r.Status, r.Summary = gen.StatusUnknown, "Nothing was recorded of that in the period."+gapsInWords
		return r
	}
	start := b.Buckets[0].At
	r.StepSeconds = ((pick.Last(b.Buckets).At-start)/b.StepSeconds/in.Points + 1) * b.StepSeconds
	round, format := metricFormat(in.Metric)
	for _, p := range joinBuckets(b.Buckets, r.StepSeconds) {
		r.Points = append(r.Points, gen.HostHistoryPoints{Time: unixTime(p.At), Mean: round(meanOf(p)), Min: round(p.Min), Max: round(p.Max)})
	}
	whole, peakAt := gen.BucketsBuckets{Min: math.Inf(1), Max: math.Inf(-1)}, start
	for _, bucket := range b.Buckets {
		if bucket.Max > whole.Max {
			peakAt = bucket.At
		}
		addBucket(&whole, bucket)
	}
	r.Status = gen.StatusRecorded
	r.Summary = fmt.Sprintf("It went from %s to %s, with a mean of %s and a peak of %s at %s.%s",
		format(r.Points[0].Mean), format(pick.Last(r.Points).Mean), format(meanOf(whole)), format(whole.Max), unixTime(peakAt), gapsInWords)
	return r
}

func addBucket(into *gen.BucketsBuckets, b gen.BucketsBuckets) {
	into.Count += b.Count
	into.Total += b.Total
	into.Min, into.Max = min(into.Min, b.Min), max(into.Max, b.Max)
}

func unixTime(seconds int64) stamp.Time { return stamp.Exact(time.Unix(seconds, 0)) }

func meanOf(b gen.BucketsBuckets) float64 { return b.Total / float64(b.Count) }

// joinBuckets joins one or more buckets into longer ones, which start at whole steps after the first.
func joinBuckets(buckets []gen.BucketsBuckets, stepSeconds int64) (joined []gen.BucketsBuckets) {
	start := buckets[0].At
	for _, bucket := range buckets {
		if len(joined) > 0 && bucket.At < pick.Last(joined).At+stepSeconds {
			addBucket(&joined[len(joined)-1], bucket)
			continue
		}
		bucket.At -= (bucket.At - start) % stepSeconds
		joined = append(joined, bucket)
	}
	return joined
}

// metricFormat returns how a metric's values are rounded for the points, and written in the summary.
func metricFormat(metric gen.Metric) (round func(float64) float64, format func(float64) string) {
	scale, format := 10.0, func(n float64) string { return fmt.Sprintf("%.1f%%", n) }
	switch metric {
	case gen.MetricLoadPerCPU:
		scale, format = 100, func(n float64) string { return fmt.Sprintf("%.2f", n) }
	case gen.MetricServiceMemoryBytes, gen.MetricCacheBytes:
		scale, format = 1, phrase.Bytes[float64]
	case gen.MetricSiteResponseMS:
		scale, format = 1, func(n float64) string { return fmt.Sprintf("%.0f ms", n) }
	case gen.MetricCPUPercent, gen.MetricMemoryUsedPercent, gen.MetricDiskUsedPercent, gen.MetricSiteUpPercent:
	}
	return func(n float64) float64 { return math.Round(n*scale) / scale }, format
}
