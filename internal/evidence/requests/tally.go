package requests

import (
	"cmp"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"guardian/internal/phrase"
)

// Limits on memory. When a table is full, its less telling half is dropped.
const (
	mostPaths   = 3000
	mostClients = 10_000
)

const (
	periods    = 60
	recentTime = 5 * time.Minute
	// Durations are counted in steps that are a tenth longer each, from a millisecond up to about an hour.
	durationSteps, stepGrowth = 160, 1.1
)

// A Tally counts the requests of a stretch of time, in any order and in bounded memory. Several logs may be read into it at once.
type Tally struct {
	from, until int64 // in Unix milliseconds, as all times here

	mu        sync.Mutex
	last      int64
	statuses  [highestStatus + 1]int64
	durations [durationSteps]int64
	sites     map[string]*group
	paths     map[string]*group // by site, a NUL, method and folded path
	clients   map[string]*visits
	pruned    bool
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
		sites: map[string]*group{}, paths: map[string]*group{}, clients: map[string]*visits{},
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
		t.durations[min(int(math.Log(max(r.seconds/millisecond, 1))/math.Log(stepGrowth)+0.5), durationSteps-1)]++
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
	g := t.paths[string(t.key)]
	if g == nil {
		t.pruned = makeRoom(t.paths, mostPaths, (*group).weight) || t.pruned
		g = &group{}
		t.paths[string(t.key)] = g
	}
	return g
}

// visitsOf is nil for what is no IP address.
func (t *Tally) visitsOf(address string) *visits {
	v := t.clients[address]
	if v == nil {
		if ip, err := netip.ParseAddr(address); err != nil || ip.Zone() != "" {
			return nil
		}
		t.pruned = makeRoom(t.clients, mostClients, func(v *visits) float64 { return float64(v.requests) }) || t.pruned
		v = &visits{first: math.MaxInt64}
		t.clients[strings.Clone(address)] = v
	}
	return v
}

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

// makeRoom drops the lighter half of a table if it is full, and tells whether it was.
func makeRoom[T any](table map[string]T, most int, weight func(T) float64) bool {
	if len(table) < most {
		return false
	}
	weights := make([]float64, 0, len(table))
	for _, item := range table {
		weights = append(weights, weight(item))
	}
	slices.Sort(weights)
	maps.DeleteFunc(table, func(_ string, item T) bool { return weight(item) <= weights[len(weights)/2] })
	return true
}

// heaviest gives the keys of a table that weigh most, heaviest first, without those that weigh nothing.
func heaviest[T any](table map[string]T, most int, weight func(T) float64) []string {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(table)), func(key string) bool { return weight(table[key]) <= 0 })
	slices.SortFunc(keys, func(a, b string) int {
		return cmp.Or(cmp.Compare(weight(table[b]), weight(table[a])), cmp.Compare(a, b))
	})
	return keys[:min(len(keys), most)]
}
