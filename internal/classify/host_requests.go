package classify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// HostRequests judges what the access logs say. Trouble that shows outranks a gap, and a gap outranks any good news.
func HostRequests(clock gen.Clock, counted gen.Requests, in gen.HostRequestsInput, t gen.Thresholds) gen.HostRequestsResult {
	r := gen.NewHostRequestsResult(t)
	j := requestJudge{Requests: counted, now: clock.Now.Time, thresholds: t}
	r.From, r.MedianSeconds, r.P95Seconds = counted.From, counted.MedianSeconds, counted.P95Seconds
	r.Requests, r.Failed = j.count(func(int64) bool { return true }), j.count(isServerFailure)
	r.ByStatus = j.commonStatuses()
	r.Failing = j.failing()
	r.Slowest = j.slowest()
	r.Refused = j.refused()
	r.Flood = j.flood()
	if counted.Approximate {
		r.Limitations = append(r.Limitations, gen.HostRequestsCaveatApproximate)
	}
	logs := pick.Where(counted.Logs, func(l gen.RequestLogReading) bool { return l.Requests > 0 || l.Gap == nil && l.Problem == nil })
	slices.SortStableFunc(logs, func(a, b gen.RequestLogReading) int { return cmp.Compare(b.Requests, a.Requests) })
	r.Logs = pick.Each(pick.AtMost(logs, limit.RequestLogsListed), func(l gen.RequestLogReading) string { return l.Name })
	gaps := requestGaps(counted, in.Site != nil)
	r.NotChecked = shortList(slices.Concat(gaps, requestNotes(counted, in.Site != nil)))

	troubles := j.troubles()
	worst := pick.First(troubles, func(requestTrouble) bool { return true })
	said := pick.Each(pick.AtMost(troubles, 2), func(t requestTrouble) string { return t.words })
	r.Status, r.Began = cmp.Or(worst.status, gen.StatusHealthy), worst.began
	if r.Requests == 0 {
		r.Status, r.Summary = j.whyNoRequests(in, gaps)
		return r
	}
	if worst.status == gen.StatusCritical || worst.status == gen.StatusWarning {
		r.Next = new(next.Tool(gen.HostTriageName))
	} else if gaps != nil {
		r.Status = gen.StatusUnknown
		said = append([]string{"Not all is known: see notChecked."}, said...)
	}
	if in.Site != nil && slices.ContainsFunc(counted.Logs, func(l gen.RequestLogReading) bool { return l.Unattributed > 0 }) {
		said = append(said, "The counts include other sites that share its log.")
	}
	r.Summary = strings.Join(append(said, j.totals(r)), " ")
	return r
}

// isServerFailure reports whether a status is a 5xx other than 501 and 505, which only refuse the kind of request.
func isServerFailure(status int64) bool { return status >= 500 && status != 501 && status != 505 }

// A requestJudge holds what every part of the verdict needs.
type requestJudge struct {
	gen.Requests
	now        time.Time
	thresholds gen.Thresholds
}

// count returns how many requests have a status that fits.
func (j requestJudge) count(fits func(status int64) bool) (sum int64) {
	for _, s := range j.Statuses {
		if fits(s.Status) {
			sum += s.Count
		}
	}
	return sum
}

// ago returns how long ago a time was, in words.
func (j requestJudge) ago(at *stamp.Time) string {
	return phrase.Elapsed(max(j.now.Sub(stamp.OrZero(at)), time.Second))
}

// totals returns the sentence about all requests that ends a summary.
func (j requestJudge) totals(r gen.HostRequestsResult) string {
	words := fmt.Sprintf("In the last %s, %d of %s failed", j.ago(&j.From), r.Failed, phrase.Count(r.Requests, "request", "requests"))
	if refused := j.count(func(status int64) bool { return status >= 400 && status < 499 }); refused > 0 {
		words += fmt.Sprintf(" and %d got a 4xx", refused)
	}
	if j.P95Seconds != nil {
		words += fmt.Sprintf("; 95%% took at most %g s.", *j.P95Seconds)
	} else {
		words += "; the log has no timing."
	}
	if !j.isRecent(j.LastAt) {
		words += " The latest was " + j.ago(j.LastAt) + " ago."
	}
	return words
}

func (j requestJudge) whyNoRequests(in gen.HostRequestsInput, gaps []gen.Unchecked) (gen.Status, string) {
	isLogged := func(l gen.RequestLogReading) bool {
		return pick.OrZero(l.Problem) != gen.RequestLogReadingProblemUnlogged
	}
	switch {
	case len(j.Omissions) == 0 && len(j.KnownSites) == 0:
		return gen.StatusUnavailable, "No site of nginx, Apache, Caddy, HAProxy or Traefik was found, so there is no access log to read."
	case len(j.Omissions) == 0 && len(j.Logs) == 0 && in.Site != nil && !slices.Contains(j.KnownSites, strings.ToLower(*in.Site)):
		known := phrase.List(pick.AtMost(j.KnownSites, limit.NamesInLongList))
		return gen.StatusUnknown, "No proxy has a site of that name. The sites include " + known + "."
	case len(j.Omissions) == 0 && !slices.ContainsFunc(j.Logs, isLogged):
		return gen.StatusUnavailable, "No access log is kept, so nothing is known of the requests."
	case gaps != nil:
		return gen.StatusUnknown, "No request could be counted. " + gaps[0].What + ": " + gaps[0].Why
	}
	return gen.StatusUnknown, "No request was logged in the last " + j.ago(&j.From) + ". host_triage tells whether any can get through."
}

func (j requestJudge) commonStatuses() []gen.RequestStatus {
	statuses := slices.SortedStableFunc(slices.Values(j.Statuses), func(a, b gen.RequestStatus) int {
		return cmp.Or(trueFirst(isServerFailure(a.Status), isServerFailure(b.Status)), cmp.Compare(b.Count, a.Count))
	})
	return pick.AtMost(statuses, limit.RequestStatusesListed)
}

// topPaths returns the first of the paths that fit, in an order.
func (j requestJudge) topPaths(most int, fits func(gen.RequestGroup) bool, order func(a, b gen.RequestGroup) int) []gen.RequestGroup {
	return pick.AtMost(slices.SortedStableFunc(slices.Values(pick.Where(j.Paths, fits)), order), most)
}

func (j requestJudge) byFailures(a, b gen.RequestGroup) int {
	return cmp.Or(trueFirst(j.stillFails(a), j.stillFails(b)), cmp.Compare(b.Failed, a.Failed))
}

func (j requestJudge) failing() []gen.HostRequestsFailing {
	paths := j.topPaths(limit.RequestPathsListed, func(g gen.RequestGroup) bool { return g.Failed > 0 }, j.byFailures)
	return pick.Each(paths, func(g gen.RequestGroup) gen.HostRequestsFailing {
		return gen.HostRequestsFailing{
			Site: unlessZero(g.Site), Request: g.Request, Requests: g.Requests, Failed: g.Failed, Status: g.FailedStatus,
			Began: j.failingRun(g).began, Last: g.LastFailedAt,
		}
	})
}

// bySlowness puts a path that is slow by the threshold first, and one with too few requests to judge last.
func (j requestJudge) bySlowness(a, b gen.RequestGroup) int {
	weight := func(g gen.RequestGroup) float64 {
		return g.MeanSeconds * float64(min(g.Timed, limit.RequestRunToJudge))
	}
	return cmp.Or(trueFirst(j.isSlow(a), j.isSlow(b)), cmp.Compare(weight(b), weight(a)))
}

func (j requestJudge) slowest() []gen.HostRequestsSlowest {
	paths := j.topPaths(limit.RequestPathsListed, func(g gen.RequestGroup) bool { return g.MeanSeconds > 0 }, j.bySlowness)
	return pick.Each(paths, func(g gen.RequestGroup) gen.HostRequestsSlowest {
		return gen.HostRequestsSlowest{
			Site: unlessZero(g.Site), Request: g.Request, Requests: g.Requests,
			MeanSeconds: g.MeanSeconds, LongestSeconds: g.LongestSeconds, UpstreamSeconds: g.UpstreamSeconds,
		}
	})
}

func (j requestJudge) refused() []gen.HostRequestsRefused {
	mostFirst := func(a, b gen.RequestGroup) int { return cmp.Compare(b.Refused, a.Refused) }
	paths := j.topPaths(limit.RefusedPathsListed, func(g gen.RequestGroup) bool { return g.Refused > 0 }, mostFirst)
	return pick.Each(paths, func(g gen.RequestGroup) gen.HostRequestsRefused {
		return gen.HostRequestsRefused{Site: unlessZero(g.Site), Request: g.Request, Refused: g.Refused, Status: g.RefusedStatus}
	})
}
