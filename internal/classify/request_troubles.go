package classify

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/measure"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// A requestTrouble is one thing that is wrong, or was.
type requestTrouble struct {
	status gen.Status
	words  string
	began  *stamp.Time
}

// troubles returns all that is wrong, or was, the worst first.
func (j requestJudge) troubles() (all []requestTrouble) {
	for _, site := range pick.Where(j.Sites, isMostlyFailing) {
		all = append(all, j.failureTrouble(site))
		all[len(all)-1].status = gen.StatusCritical
	}
	// Failures that no one path has enough of show in their site's count.
	failing := j.topPaths(len(j.Paths), j.fails, j.byFailures)
	for _, site := range pick.Where(j.Sites, func(g gen.RequestGroup) bool { return j.fails(g) && !isMostlyFailing(g) }) {
		if !slices.ContainsFunc(failing, func(g gen.RequestGroup) bool { return g.Site == site.Site && j.stillFails(g) == j.stillFails(site) }) {
			failing = append(failing, site)
		}
	}
	all = append(all, pick.Each(failing, j.failureTrouble)...)
	all = append(all, pick.Each(j.topPaths(len(j.Paths), j.isSlow, j.bySlowness), j.slowTrouble)...)
	all = append(all, j.wholeLogTroubles()...)
	order := []gen.Status{gen.StatusCritical, gen.StatusWarning, gen.StatusUnknown, gen.StatusRecovered}
	slices.SortStableFunc(all, func(a, b requestTrouble) int { return slices.Index(order, a.status) - slices.Index(order, b.status) })
	return all
}

func (j requestJudge) isSlow(g gen.RequestGroup) bool {
	return j.slowRun(g).requests >= limit.RequestRunToJudge
}

func (j requestJudge) isRecent(at *stamp.Time) bool {
	return j.now.Sub(stamp.OrZero(at)) <= limit.RequestsRecent
}

// isMostlyFailing reports whether so many of a site's recent requests failed that the site is down.
func isMostlyFailing(site gen.RequestGroup) bool {
	return site.RecentFailed >= limit.RequestFailuresToJudge && 100*site.RecentFailed >= limit.SiteFailingPercent*site.RecentRequests
}

func (j requestJudge) tooMany(failed, requests int64) bool {
	return measure.Decimal(pick.OrZero(measure.Percent(failed, requests))) > j.thresholds.FailedRequestPercent
}

// fails reports whether a path or a site has too many failures in all the time, in the last minutes, or in one run. A site with
// hardly any requests fails if half of them do.
func (j requestJudge) fails(g gen.RequestGroup) bool {
	run := j.failingRun(g)
	return g.Failed >= limit.RequestFailuresToJudge && j.tooMany(g.Failed, g.Requests) ||
		g.RecentFailed >= limit.RequestFailuresToJudge && j.tooMany(g.RecentFailed, g.RecentRequests) ||
		run.failed >= limit.RequestRunToJudge && j.tooMany(run.failed, run.requests) ||
		g.Request == "" && g.Failed > 0 && 100*g.Failed >= limit.SiteFailingPercent*g.Requests
}

// stillFails reports whether a path or a site fails now. It does if nothing has worked since its last failure, however long ago that
// was.
func (j requestJudge) stillFails(g gen.RequestGroup) bool {
	hasWorked := g.LastWorkedAt != nil && !stamp.OrZero(g.LastWorkedAt).Before(stamp.OrZero(g.LastFailedAt))
	return j.fails(g) && (!hasWorked || j.tooMany(g.RecentFailed, g.RecentRequests))
}

// A requestRun is the latest stretch of bad periods.
type requestRun struct {
	began, lastPeriod *stamp.Time
	requests, failed  int64
	seconds           float64 // of all its requests
	isFirst           bool    // no period comes before it
	goodSince         int64   // requests after it
}

// latestRun returns the latest stretch of bad periods. It goes back from the last one, until so many requests in a row were fine
// that what came before is another matter.
func latestRun(periods []gen.RequestPeriod, isBad func(gen.RequestPeriod) bool) (run requestRun) {
	var good int64
	for i, p := range slices.Backward(periods) {
		switch {
		case isBad(p):
			run.isFirst = i == 0
			run.began, run.lastPeriod = cmp.Or(p.FirstFailedAt, &p.From), cmp.Or(run.lastPeriod, &p.From)
			good = 0
			run.requests += p.Requests
			run.failed += p.Failed
			run.seconds += pick.OrZero(p.MeanSeconds) * float64(p.Requests)
		case run.began == nil:
			run.goodSince += p.Requests
		default:
			good += p.Requests
			if good >= limit.RequestsThatEndRun {
				return run
			}
		}
	}
	return run
}

func (j requestJudge) failingRun(g gen.RequestGroup) requestRun {
	return latestRun(g.Periods, func(p gen.RequestPeriod) bool { return j.tooMany(p.Failed, p.Requests) })
}

// slowRun returns a path's latest run of slow requests. That is all of its requests if they are slow on the whole and the latest run
// is too short to count.
func (j requestJudge) slowRun(g gen.RequestGroup) requestRun {
	run := latestRun(g.Periods, func(p gen.RequestPeriod) bool { return measure.Over(p.MeanSeconds, j.thresholds.SlowRequestSeconds) })
	if run.requests < limit.RequestRunToJudge && g.MeanSeconds > j.thresholds.SlowRequestSeconds {
		run.requests, run.seconds, run.began = g.Timed, g.MeanSeconds*float64(g.Timed), nil
	}
	return run
}

// start says when a run began. It may be older than the time that was asked for, if nothing good came before it.
func (j requestJudge) start(run requestRun) string {
	if run.isFirst {
		return "at least " + j.ago(run.began) + " ago"
	}
	return j.ago(run.began) + " ago"
}

func groupInWords(g gen.RequestGroup) string {
	switch {
	case g.Request == "":
		return cmp.Or(g.Site, "The proxy")
	case g.Site == "":
		return g.Request
	}
	return g.Request + " on " + g.Site
}

func (j requestJudge) failureTrouble(g gen.RequestGroup) requestTrouble {
	run := j.failingRun(g)
	words := fmt.Sprintf("%s failed %d of %d requests, lately with %d", groupInWords(g), g.Failed, g.Requests, g.FailedStatus)
	if run.failed >= limit.RequestFailuresToJudge {
		words = fmt.Sprintf("%s began to fail %s: %d of %d requests, lately with %d",
			groupInWords(g), j.start(run), run.failed, run.requests, g.FailedStatus)
	}
	switch {
	case !j.stillFails(g) && !isMostlyFailing(g):
		return requestTrouble{gen.StatusRecovered, words + ". It last failed " + j.ago(g.LastFailedAt) + " ago, and works again.", run.began}
	case !j.isRecent(g.LastFailedAt):
		words += ". It last failed " + j.ago(g.LastFailedAt) + " ago, and has not worked since"
	}
	return requestTrouble{gen.StatusWarning, words + ".", run.began}
}

func (j requestJudge) slowTrouble(g gen.RequestGroup) requestTrouble {
	run := j.slowRun(g)
	words := fmt.Sprintf("%s took %.1f s on average for %d requests", groupInWords(g), run.seconds/float64(run.requests), run.requests)
	if run.began != nil {
		words += ", starting " + j.start(run)
	}
	if g.UpstreamSeconds != nil && *g.UpstreamSeconds >= g.MeanSeconds/2 {
		words += ", mostly waiting for its backend"
	} else if g.UpstreamSeconds != nil {
		words += ", mostly not in its backend but in sending or receiving"
	}
	if run.goodSince >= limit.RequestRunToJudge && !j.isRecent(run.lastPeriod) {
		return requestTrouble{gen.StatusRecovered, words + ". It is quick again.", run.began}
	}
	return requestTrouble{gen.StatusWarning, words + ".", run.began}
}

// wholeLogTroubles returns the troubles that belong to no path.
func (j requestJudge) wholeLogTroubles() (all []requestTrouble) {
	const clientLeft = 499
	requests := j.count(func(int64) bool { return true })
	left := j.count(func(status int64) bool { return status == clientLeft || status == 0 })
	if left >= limit.AbandonedRequestsToJudge && 100*left >= limit.AbandonedRequestsPercent*requests {
		words := fmt.Sprintf("Clients gave up on %d requests before an answer came.", left)
		all = append(all, requestTrouble{status: gen.StatusWarning, words: words})
	}
	if j.count(func(status int64) bool { return status > 0 && status < 400 }) == 0 {
		trouble := requestTrouble{status: gen.StatusWarning, words: "No request got a page or a redirect."}
		if requests < limit.UnservedRequestsToWarn { // they may be one scanner's, on a site that nobody has visited
			trouble.status = gen.StatusUnknown
		}
		all = append(all, trouble)
	}
	if c := j.flood(); c != nil {
		words := fmt.Sprintf("%s sent %d of the requests, up to %d a minute", c.Address, c.Requests, c.PerMinute)
		if j.isRecent(&c.LastAt) {
			all = append(all, requestTrouble{status: gen.StatusWarning, words: words + "."})
		} else {
			all = append(all, requestTrouble{status: gen.StatusRecovered, words: words + ", and stopped " + j.ago(&c.LastAt) + " ago."})
		}
	}
	return all
}

// flood returns the client that floods the server, or nil. It passes over a private address that every request comes from, which is
// a proxy in front or Docker's own.
func (j requestJudge) flood() *gen.RequestClient {
	requests := j.count(func(int64) bool { return true })
	for _, c := range j.Clients {
		ip, _ := netip.ParseAddr(c.Address) // only addresses were counted
		isRelay := c.Requests == requests && (ip.Unmap().IsPrivate() || ip.Unmap().IsLoopback())
		if float64(c.PerMinute) > j.thresholds.FloodRequestsPerMinute && 100*c.Requests >= limit.FloodSharePercent*requests && !isRelay {
			return &c
		}
	}
	return nil
}
