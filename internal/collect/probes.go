package collect

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"guardian/gen"
	"guardian/internal/crash"
	"guardian/internal/evidence/probe"
	"guardian/internal/evidence/probe/fastcgi"
	"guardian/internal/evidence/probe/memcached"
	"guardian/internal/evidence/probe/mysql"
	"guardian/internal/evidence/probe/postgres"
	"guardian/internal/evidence/probe/redis"
	"guardian/internal/evidence/probe/web"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/target"
	"guardian/internal/topology"
)

// The bounds of the probes. docs/triage.md states them.
const (
	mostProbes    = 2000
	probesAtOnce  = 32
	probeIsSlow   = 200 * time.Millisecond  // after this it no longer holds up the next
	backendAfter  = 400 * time.Millisecond  // a request for a site is slow, and its backend is asked too
	lastStart     = 1800 * time.Millisecond // no probe starts later than this after the first
	lastEnd       = 3400 * time.Millisecond
	pagePatience  = 3 * time.Second
	greetPatience = 1500 * time.Millisecond
)

// A round is the probes of one look.
type round struct {
	*look
	graph   *topology.Graph
	began   time.Time
	slots   chan struct{}
	flights map[string]*flight
}

// A flight is one request on its way.
type flight struct {
	topology.Request
	probe   *gen.Probe    // nil if it was not needed
	verdict chan struct{} // closed once it is known whether it went well
	wentOn  bool          // it went well, and soon
}

// probe sends what the map plans, and gives the map with the replies.
func (l *look) probe(ctx context.Context) *topology.Graph {
	g := l.graph()
	return l.sendProbes(ctx, g, topology.Plan(g))
}

func (l *look) sendProbes(ctx context.Context, g *topology.Graph, plan []topology.Request) *topology.Graph {
	r := &round{look: l, graph: g, began: time.Now(), slots: make(chan struct{}, probesAtOnce), flights: map[string]*flight{}}
	flights := pick.Each(plan, func(request topology.Request) *flight {
		r.flights[request.Key()] = &flight{Request: request, verdict: make(chan struct{})}
		return r.flights[request.Key()]
	})
	if flights == nil {
		return r.graph
	}
	var all sync.WaitGroup
	for i, f := range flights {
		// After a panic the probe stays untried, which notChecked reports.
		all.Go(crash.Logged("a probe", func() { r.fly(ctx, f, i < mostProbes) }))
	}
	all.Wait()
	for _, f := range flights {
		if f.probe != nil {
			l.scene.Stack.Probes = append(l.scene.Stack.Probes, *f.probe)
		}
	}
	return l.graph()
}

func (r *round) fly(ctx context.Context, f *flight, allowed bool) {
	decide := sync.OnceFunc(func() { close(f.verdict) })
	defer decide()
	f.probe = &gen.Probe{URL: f.URL, Wire: f.Wire, Address: f.Address, Reply: probe.Untried(gen.GapUnreadable)}
	switch {
	case !r.Settings.Triage.Probe || r.isSkipped(f.Site):
		f.probe.Reply = probe.Untried(gen.GapNotConfigured)
	case f.StandsBy != nil && !r.isNeeded(f):
		f.probe = nil
	case !allowed:
		f.probe.Reply = probe.Untried(gen.GapTooLarge)
	case r.polling && r.reuse(f):
		f.wentOn = !topology.NeedsBackend(f.probe.Reply)
	default:
		r.send(ctx, f, decide)
	}
}

// isNeeded waits for the requests that one stands by for, until one of them goes wrong or is slow.
func (r *round) isNeeded(f *flight) bool {
	return slices.ContainsFunc(f.StandsBy, func(key string) bool {
		<-r.flights[key].verdict
		return !r.flights[key].wentOn
	})
}

func (r *round) isSkipped(site *topology.Site) bool {
	return site != nil && slices.ContainsFunc(r.Settings.Triage.SkipSites, func(pattern string) bool {
		return slices.ContainsFunc(append([]string{site.Name}, site.Config.Names...), func(name string) bool {
			matches, _ := path.Match(strings.ToLower(pattern), name) // a malformed pattern matches nothing
			return matches
		})
	})
}

// reuse takes the reply to the same request, if that was sent a short while ago. A failure says nothing once something has
// been started since, and a good reply is not used once something behind it has gone down.
func (r *round) reuse(f *flight) bool {
	earlier, found := r.memory.recentProbe(f.Key(), r.Now())
	if !found {
		return false
	}
	sentAt, failed := earlier.StartedAt.Time, topology.Failed(earlier.Reply)
	behind := func(fits func(*topology.Workload) bool) bool {
		return slices.ContainsFunc(f.Site.Routes, func(route *topology.Route) bool {
			return slices.ContainsFunc(r.graph.Path(&topology.Visit{Route: route}), fits)
		})
	}
	if !failed && behind(func(w *topology.Workload) bool { return !w.Running && w.StoppedAt.After(sentAt) }) {
		return false
	}
	f.probe = &earlier
	if failed && behind(func(w *topology.Workload) bool { return w.Up() && w.StartedAt.After(sentAt) }) {
		f.probe.Reply = probe.Untried(gen.GapCircuitOpen)
	}
	return true
}

func (r *round) send(ctx context.Context, f *flight, decide func()) {
	waiting, stop := context.WithDeadline(ctx, r.began.Add(lastStart))
	defer stop()
	select {
	case r.slots <- struct{}{}:
	case <-waiting.Done():
		f.probe.Reply = probe.Untried(gen.GapTimedOut)
		return
	}
	makeRoom := sync.OnceFunc(func() { <-r.slots })
	defer makeRoom()
	defer time.AfterFunc(probeIsSlow, makeRoom).Stop()

	patience := greetPatience
	if f.URL != "" {
		patience = pagePatience
	}
	ctx, cancel := context.WithTimeout(target.ForwardOnly(ctx), min(patience, time.Until(r.began.Add(lastEnd))))
	defer cancel()
	slow := time.AfterFunc(backendAfter, decide)
	f.probe.StartedAt = stamp.At(r.Now())
	f.probe.Reply = r.ask(ctx, f.Request)
	f.probe.EndedAt = stamp.At(r.Now())
	if slow.Stop() {
		f.wentOn = !topology.NeedsBackend(f.probe.Reply)
	}
	if f.URL != "" {
		r.memory.noteProbe(f.Key(), *f.probe)
	}
}

// greetings are the probes that are not HTTP.
var greetings = map[gen.Wire]func(context.Context, probe.Dial) gen.Reply{
	gen.WirePostgres: postgres.Ask, gen.WireMysql: mysql.Greet, gen.WireRedis: redis.Ask, gen.WireMemcached: memcached.Ask, gen.WireFastcgi: fastcgi.Ask,
}

func (r *round) ask(ctx context.Context, request topology.Request) gen.Reply {
	dial := r.dialer(request)
	if request.URL == "" {
		return greetings[request.Wire](ctx, dial)
	}
	first, err := url.Parse(request.URL)
	if err != nil {
		return probe.Untried(gen.GapInvalid)
	}
	return web.Get(ctx, web.Request{URL: first, Find: func(u *url.URL) probe.Dial {
		page := cmp.Or(u.Path, "/")
		if u.Scheme == first.Scheme && strings.EqualFold(u.Hostname(), first.Hostname()) && portOf(u) == portOf(first) {
			if page != first.Path && !request.Site.Welcomes(page) {
				return nil
			}
			return dial
		}
		address, site := r.graph.EntranceAddress(gen.Wire(u.Scheme), u.Hostname(), portOf(u))
		isBackend := request.Owner != nil // whose own answer is all that is wanted of it
		if address == "" || isBackend || r.isSkipped(site) || !site.Welcomes(page) {
			return nil
		}
		return r.dialer(topology.Request{Address: address})
	}})
}

func portOf(u *url.URL) int64 {
	port, _ := strconv.ParseInt(cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]), 10, 64)
	return port
}

// dialer reaches a socket by the path that the host has for it.
func (l *look) dialer(request topology.Request) probe.Dial {
	return func(ctx context.Context) (net.Conn, error) {
		if request.Socket == "" {
			return l.Files.Target.Dial(ctx, "tcp", request.Address)
		}
		view := l.hostView()
		if owner := l.member(pick.OrZero(request.Owner).Subject); owner != nil {
			view = owner.view
		}
		socket, err := view.OnHost(ctx, request.Socket)
		if err != nil {
			return nil, err
		}
		return l.Files.Target.Dial(ctx, "unix", socket)
	}
}
