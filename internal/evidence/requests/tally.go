package requests

import (
	"math"
	"net/netip"
	"strings"
	"sync"
	"time"

	"guardian/internal/phrase"
)

// Limits on memory. When a table is full, its less telling half is dropped.
const (
	mostPaths   = 2000
	mostClients = 4000
)

const (
	periods    = 60
	recentTime = 5 * time.Minute
	// Durations are counted in steps that are a tenth longer each, from a millisecond up to about an hour.
	durationSteps, stepsPerDoubling = 160, 7.25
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

// NewTally starts to count the requests between two moments.
func NewTally(from, until time.Time) *Tally {
	return &Tally{
		from: from.UnixMilli(), until: max(until.UnixMilli(), from.UnixMilli()+periods),
		sites: map[string]*group{},
		paths: newTable(mostPaths, (*group).weight), clients: newTable(mostClients, (*visits).weight),
	}
}

// add counts a request that is not older than the tally. The caller holds the lock.
func (t *Tally) add(r *request, site, path string) {
	const switchedProtocols = 101
	if r.status == switchedProtocols { // the life of a WebSocket is no wait
		r.seconds, r.upstreamSeconds = untimed, untimed
	}
	r.at = min(r.at, t.until)
	period, isRecent := min((r.at-t.from)*periods/(t.until-t.from), periods-1), t.until-r.at <= recentTime.Milliseconds()
	t.last = max(t.last, r.at)
	t.statuses[r.status]++
	if r.seconds >= 0 {
		t.durations[min(int(math.Log(max(r.seconds/millisecond, 1))*(stepsPerDoubling/math.Ln2)+0.5), durationSteps-1)]++
	}
	if t.sites[site] == nil {
		t.sites[site] = &group{}
	}
	t.sites[site].add(r, period, isRecent)
	t.pathGroup(site, r.method, path).add(r, period, isRecent)
	if v := t.visitsOf(r.visitor()); v != nil {
		v.requests++
		v.periods[period]++
		v.first, v.last = min(v.first, r.at), max(v.last, r.at)
	}
}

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

// visitsOf is nil for what is no IP address.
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

// weight is how much a path is worth keeping: a failure or a second of waiting counts for more than a request.
func (g *group) weight() float64 { return float64(g.requests+100*g.failed) + 10*g.seconds }

func (g *group) add(r *request, index int64, isRecent bool) {
	const badRequest, clientLeft, serverError, notImplemented, badVersion = 400, 499, 500, 501, 505
	p := &g.periods[index]
	g.requests++
	p.requests++
	if isRecent {
		g.recentRequests++
	}
	switch {
	case r.status >= serverError && r.status != notImplemented && r.status != badVersion:
		g.failed++
		p.failed++
		if isRecent {
			g.recentFailed++
		}
		if p.failed == 1 || r.at < p.firstFailed {
			p.firstFailed = r.at
		}
		if r.at >= g.lastFailed {
			g.lastFailed, g.failedStatus = r.at, r.status
		}
	case r.status >= badRequest && r.status < clientLeft:
		g.refused++
		g.refusedStatus = r.status
	case r.status > 0 && r.status < badRequest:
		g.lastWorked = max(g.lastWorked, r.at)
	}
	if r.seconds >= 0 {
		g.timed++
		p.timed++
		g.seconds, g.longest, p.seconds = g.seconds+r.seconds, max(g.longest, r.seconds), p.seconds+float32(r.seconds)
	}
	if r.upstreamSeconds >= 0 {
		g.upstreamTimed++
		g.upstream += r.upstreamSeconds
	}
}
