package requests

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// Result returns what has been counted. Of the paths it includes only the first few by each measure.
func (t *Tally) Result() gen.Requests {
	t.mu.Lock()
	defer t.mu.Unlock()
	result := gen.Requests{From: timestamp(t.from), LastAt: timestampIf(t.last), Approximate: t.paths.dropped || t.clients.dropped}
	result.MedianSeconds = t.quantile(0.5)
	result.P95Seconds = t.quantile(0.95)
	for status, count := range t.statuses {
		if count > 0 {
			result.Statuses = append(result.Statuses, gen.RequestStatus{Status: int64(status), Count: count})
		}
	}
	for _, site := range slices.Sorted(maps.Keys(t.sites)) {
		result.Sites = append(result.Sites, t.describe(site, t.sites[site]))
	}
	var keys []string
	for _, measure := range []func(*group) float64{
		func(g *group) float64 { return float64(g.failed) },
		func(g *group) float64 { return float64(g.recentFailed) },
		func(g *group) float64 { return float64(g.failed*g.failed) / float64(g.requests) }, // finds a quiet path that always fails
		func(g *group) float64 { return float64(g.refused) },
		func(g *group) float64 { return g.seconds },
		func(g *group) float64 { return g.seconds / float64(max(g.timed, limit.AccessLogFewestTimed)) },
	} {
		keys = append(keys, t.paths.heaviest(limit.AccessLogPathsPerMeasure, measure)...)
	}
	result.Paths = pick.Each(pick.Distinct(keys), func(key string) gen.RequestGroup { return t.describe(key, t.paths.items[key]) })
	for _, address := range t.clients.heaviest(limit.AccessLogBusiestClients, (*visits).weight) {
		v := t.clients.items[address]
		result.Clients = append(result.Clients, gen.RequestClient{
			Address: address, Requests: v.requests, PerMinute: t.perMinute(v), LastAt: timestamp(v.last),
		})
	}
	return result
}

// perMinute returns a client's rate in its busiest period, or from its first request to its last if that is higher. Neither rate is
// taken over less than a minute.
func (t *Tally) perMinute(v *visits) int64 {
	minute := time.Minute.Milliseconds()
	length := max((t.until-t.from)/periods, 1)
	periodsPerMinute := int(min(max(minute/length, 1), periods))
	var busiest int64
	for start := range periods - periodsPerMinute + 1 {
		var sum int64
		for _, count := range v.periods[start : start+periodsPerMinute] {
			sum += int64(count)
		}
		busiest = max(busiest, sum)
	}
	return max(busiest*minute/max(length, minute), v.requests*minute/max(v.last-v.first, minute))
}

// describe returns the counts of a group. The key is a site, or a site and a request as in Tally.paths.
func (t *Tally) describe(key string, g *group) gen.RequestGroup {
	d := gen.RequestGroup{
		Requests: g.requests, Failed: g.failed, Refused: g.refused, RecentRequests: g.recentRequests, RecentFailed: g.recentFailed,
		FailedStatus: int64(g.failedStatus), RefusedStatus: int64(g.refusedStatus),
		LastFailedAt: timestampIf(g.lastFailed), LastWorkedAt: timestampIf(g.lastWorked),
		Timed: g.timed, MeanSeconds: pick.OrZero(mean(g.seconds, g.timed)), LongestSeconds: rounded(g.longest),
		UpstreamSeconds: mean(g.upstream, g.upstreamTimed),
	}
	d.Site, d.Request, _ = strings.Cut(key, "\x00")
	for i, p := range g.periods {
		if p.requests > 0 {
			d.Periods = append(d.Periods, gen.RequestPeriod{
				From: timestamp(t.from + int64(i)*(t.until-t.from)/periods), Requests: int64(p.requests), Failed: int64(p.failed),
				FirstFailedAt: timestampIf(p.firstFailed), MeanSeconds: mean(float64(p.seconds), int64(p.timed)),
			})
		}
	}
	return d
}

// quantile returns the duration in seconds that a share of the requests stayed within, or nil if none was timed.
func (t *Tally) quantile(share float64) *float64 {
	var all, seen int64
	for _, count := range t.durations {
		all += count
	}
	for step, count := range t.durations {
		seen += count
		if count > 0 && float64(seen) >= share*float64(all) {
			return new(rounded(millisecond * math.Exp2(float64(step)/stepsPerDoubling)))
		}
	}
	return nil
}

func mean(seconds float64, count int64) *float64 {
	if count == 0 {
		return nil
	}
	return new(rounded(seconds / float64(count)))
}

func rounded(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }

func timestamp(milliseconds int64) stamp.Time { return stamp.At(time.UnixMilli(milliseconds)) }

// timestampIf returns nil for 0, which stands for never.
func timestampIf(milliseconds int64) *stamp.Time {
	if milliseconds == 0 {
		return nil
	}
	return new(timestamp(milliseconds))
}
