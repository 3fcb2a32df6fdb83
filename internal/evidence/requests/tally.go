package requests

import (
	"math"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"guardian/gen/limit"
	"guardian/internal/phrase"
)

// periods is the number of equal parts into which a tally divides its time.
const periods = limit.AccessLogPeriods

// Durations are counted in steps that are each a tenth longer than the last, from a millisecond up to about an hour.
const (
	durationSteps    = 160
	stepsPerDoubling = 7.25
)

// A Tally counts the requests of a stretch of time, in any order and in bounded memory. Several logs may be read into it at once.
type Tally struct {
	from, until int64 // in Unix milliseconds, as all times here

	mu        sync.Mutex
	last      int64
	statuses  [highestStatus + 1]int64
	durations [durationSteps]int64
	sites     map[string]*group
	paths     table[group] // by site, a NUL, method and folded path
	clients   table[visits]
	key       []byte
}

// A group is the requests for a site or a path.
type group struct {
	requests, failed, refused    int64
	recentRequests, recentFailed int64
	failedStatus, refusedStatus  int
	lastFailed, lastWorked       int64
	timed, upstreamTimed         int64
	seconds, longest, upstream   float64
	periods                      [periods]period
}

type period struct {
	requests, failed, timed uint32
	seconds                 float32
	firstFailed             int64
}

// visits are the requests of one client.
type visits struct {
	requests, first, last int64
	periods               [periods]uint32
}

// NewTally returns an empty tally for the requests between two moments.
func NewTally(from, until time.Time) *Tally {
	return &Tally{
		from: from.UnixMilli(), until: max(until.UnixMilli(), from.UnixMilli()+periods),
		sites: map[string]*group{},
		paths: newTable(limit.AccessLogPaths, (*group).weight), clients: newTable(limit.AccessLogClients, (*visits).weight),
	}
}

// add counts a request that is not older than the tally. The caller holds the lock.
func (t *Tally) add(r *request, site, path string) {
	if r.status == http.StatusSwitchingProtocols { // its duration is the life of a WebSocket, for which nobody waited
		r.seconds = untimed
		r.upstreamSeconds = untimed
	}
	r.at = min(r.at, t.until)
	period := min((r.at-t.from)*periods/(t.until-t.from), periods-1)
	isRecent := t.until-r.at <= limit.RequestsRecent.Milliseconds()
	t.last = max(t.last, r.at)
	t.statuses[r.status]++
	if r.seconds >= 0 {
		t.durations[durationStep(r.seconds)]++
	}
	if t.sites[site] == nil {
		t.sites[site] = &group{}
	}
	t.sites[site].add(r, period, isRecent)
	t.pathGroup(site, r.method, path).add(r, period, isRecent)
	if v := t.visitsOf(r.visitor()); v != nil {
		v.requests++
		v.periods[period]++
		v.first = min(v.first, r.at)
		v.last = max(v.last, r.at)
	}
}

// durationStep returns the index in Tally.durations of the step that is nearest to a duration.
func durationStep(seconds float64) int {
	milliseconds := max(seconds/millisecond, 1)
	return min(int(math.Log(milliseconds)*(stepsPerDoubling/math.Ln2)+0.5), durationSteps-1)
}

// pathGroup returns the group of a request's method and folded path, and adds it if it is new.
func (t *Tally) pathGroup(site, method, path string) *group {
	t.key = append(append(t.key[:0], site...), 0)
	switch method {
	case "GET", "POST", "HEAD", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND", "REPORT": // a stranger may have written any other
		t.key = append(append(t.key, method...), ' ')
	}
	t.key = phrase.AppendFoldedPath(t.key, path)
	if g := t.paths.items[string(t.key)]; g != nil {
		return g
	}
	return t.paths.add(string(t.key))
}

// visitsOf returns the counts of a client, and adds them if it is new. It returns nil for a text that is no IP address.
func (t *Tally) visitsOf(address string) *visits {
	v := t.clients.items[address]
	if v == nil {
		if ip, err := netip.ParseAddr(address); err != nil || ip.Zone() != "" {
			return nil
		}
		v = t.clients.add(strings.Clone(address))
		v.first = math.MaxInt64
	}
	return v
}

func (v *visits) weight() float64 { return float64(v.requests) }

// weight returns how much a path is worth keeping when the table is full. A failure or a second of waiting counts for more than a
// request.
func (g *group) weight() float64 { return float64(g.requests+100*g.failed) + 10*g.seconds }

// add counts a request in the group, and in its period at an index.
func (g *group) add(r *request, index int64, isRecent bool) {
	const clientLeft = 499 // nginx's status for a client that hung up
	p := &g.periods[index]
	g.requests++
	p.requests++
	if isRecent {
		g.recentRequests++
	}
	switch {
	case isServerFailure(r.status):
		g.failed++
		p.failed++
		if isRecent {
			g.recentFailed++
		}
		if p.failed == 1 || r.at < p.firstFailed {
			p.firstFailed = r.at
		}
		if r.at >= g.lastFailed {
			g.lastFailed = r.at
			g.failedStatus = r.status
		}
	case r.status >= http.StatusBadRequest && r.status < clientLeft:
		g.refused++
		g.refusedStatus = r.status
	case r.status > 0 && r.status < http.StatusBadRequest:
		g.lastWorked = max(g.lastWorked, r.at)
	}
	if r.seconds >= 0 {
		g.timed++
		p.timed++
		g.seconds += r.seconds
		g.longest = max(g.longest, r.seconds)
		p.seconds += float32(r.seconds)
	}
	if r.upstreamSeconds >= 0 {
		g.upstreamTimed++
		g.upstream += r.upstreamSeconds
	}
}

// isServerFailure reports whether a status is a 5xx, other than the two that answer a method or version which the server lacks.
func isServerFailure(code int) bool {
	return code >= http.StatusInternalServerError && code != http.StatusNotImplemented && code != http.StatusHTTPVersionNotSupported
}
