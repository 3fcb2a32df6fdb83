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
	"guardian/gen/limit"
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

// A probeRound sends the probes of one triage.
type probeRound struct {
	*loader
	graph   *topology.Graph
	began   time.Time
	slots   chan struct{}
	pending map[string]*pendingProbe
}

// A pendingProbe is one planned request, and its outcome once that is known.
type pendingProbe struct {
	topology.Request
	probe    *gen.Probe    // nil if it was not needed
	decided  chan struct{} // closed once wentWell is known
	wentWell bool          // it was answered well, and soon
}

// probe sends what the map plans, and gives the map with the replies.
func (l *loader) probe(ctx context.Context) *topology.Graph {
	g := l.graph()
	return l.sendProbes(ctx, g, topology.Plan(g))
}

func (l *loader) sendProbes(ctx context.Context, g *topology.Graph, plan []topology.Request) *topology.Graph {
	r := &probeRound{
		loader: l, graph: g, began: time.Now(),
		slots: make(chan struct{}, limit.ProbesAtOnce), pending: map[string]*pendingProbe{},
	}
	pending := pick.Each(plan, func(request topology.Request) *pendingProbe {
		r.pending[request.Key()] = &pendingProbe{Request: request, decided: make(chan struct{})}
		return r.pending[request.Key()]
	})
	if pending == nil {
		return r.graph
	}
	var all sync.WaitGroup
	for i, p := range pending {
		// After a panic the probe stays untried, which notChecked reports.
		all.Go(crash.Logged("a probe", func() { r.run(ctx, p, i < limit.ProbesPerTriage) }))
	}
	all.Wait()
	for _, p := range pending {
		if p.probe != nil {
			l.scene.Stack.Probes = append(l.scene.Stack.Probes, *p.probe)
		}
	}
	return l.graph()
}

// run sends one probe, reuses an earlier reply, or notes why it is not sent.
func (r *probeRound) run(ctx context.Context, p *pendingProbe, allowed bool) {
	decide := sync.OnceFunc(func() { close(p.decided) })
	defer decide()
	p.probe = &gen.Probe{URL: p.URL, Wire: p.Wire, Address: p.Address, Reply: probe.Untried(gen.GapUnreadable)}
	switch {
	case !r.Settings.Triage.Probe || r.isSkipped(p.Site):
		p.probe.Reply = probe.Untried(gen.GapNotConfigured)
	case p.StandsBy != nil && !r.isNeeded(p):
		p.probe = nil
	case !allowed:
		p.probe.Reply = probe.Untried(gen.GapTooLarge)
	case r.polling && r.reuse(p):
		p.wentWell = !topology.NeedsBackend(p.probe.Reply)
	default:
		r.send(ctx, p, decide)
	}
}

// isNeeded reports whether a standby probe has to be sent. It waits for the probes that it stands by for, until one of them
// goes wrong or is slow.
func (r *probeRound) isNeeded(p *pendingProbe) bool {
	return slices.ContainsFunc(p.StandsBy, func(key string) bool {
		<-r.pending[key].decided
		return !r.pending[key].wentWell
	})
}

func (r *probeRound) isSkipped(site *topology.Site) bool {
	return site != nil && slices.ContainsFunc(r.Settings.Triage.SkipSites, func(pattern string) bool {
		return slices.ContainsFunc(append([]string{site.Name}, site.Config.Names...), func(name string) bool {
			matches, _ := path.Match(strings.ToLower(pattern), name) // a malformed pattern matches nothing
			return matches
		})
	})
}

// reuse takes the reply to the same request, if that was sent a short while ago. A failure says nothing once something has
// been started since, and a good reply is not used once something behind it has gone down.
func (r *probeRound) reuse(p *pendingProbe) bool {
	earlier, found := r.memory.recentProbe(p.Key(), r.Now())
	if !found {
		return false
	}
	sentAt := earlier.StartedAt.Time
	failed := topology.Failed(earlier.Reply)
	behind := func(fits func(*topology.Workload) bool) bool {
		return slices.ContainsFunc(p.Site.Routes, func(route *topology.Route) bool {
			return slices.ContainsFunc(r.graph.Path(&topology.Visit{Route: route}), fits)
		})
	}
	if !failed && behind(func(w *topology.Workload) bool { return !w.Running && w.StoppedAt.After(sentAt) }) {
		return false
	}
	p.probe = &earlier
	if failed && behind(func(w *topology.Workload) bool { return w.Up() && w.StartedAt.After(sentAt) }) {
		p.probe.Reply = probe.Untried(gen.GapCircuitOpen)
	}
	return true
}

// send waits for a slot and sends a probe. It calls decide early if the answer is slow, so that the standby probes start.
func (r *probeRound) send(ctx context.Context, p *pendingProbe, decide func()) {
	waiting, stop := context.WithDeadline(ctx, r.began.Add(limit.ProbeLastStart))
	defer stop()
	select {
	case r.slots <- struct{}{}:
	case <-waiting.Done():
		p.probe.Reply = probe.Untried(gen.GapTimedOut)
		return
	}
	makeRoom := sync.OnceFunc(func() { <-r.slots })
	defer makeRoom()
	defer time.AfterFunc(limit.ProbeSlotTime, makeRoom).Stop()

	timeout := limit.ProbeGreetingTimeout
	if p.URL != "" {
		timeout = limit.ProbePageTimeout
	}
	ctx, cancel := context.WithTimeout(target.ForwardOnly(ctx), min(timeout, time.Until(r.began.Add(limit.ProbeLastEnd))))
	defer cancel()
	slow := time.AfterFunc(limit.ProbeBackendAfter, decide)
	p.probe.StartedAt = stamp.At(r.Now())
	p.probe.Reply = r.ask(ctx, p.Request)
	p.probe.EndedAt = stamp.At(r.Now())
	if slow.Stop() {
		p.wentWell = !topology.NeedsBackend(p.probe.Reply)
	}
	if p.URL != "" {
		r.memory.noteProbe(p.Key(), *p.probe)
	}
}

// greetings are the probes that are not HTTP.
var greetings = map[gen.Wire]func(context.Context, probe.Dial) gen.Reply{
	gen.WirePostgres: postgres.Ask, gen.WireMysql: mysql.Greet, gen.WireRedis: redis.Ask,
	gen.WireMemcached: memcached.Ask, gen.WireFastcgi: fastcgi.Ask,
}

// ask sends a request. It follows a redirect only to a page of this host that may be probed.
func (r *probeRound) ask(ctx context.Context, request topology.Request) gen.Reply {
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
			if page != first.Path && !request.Site.MayFollowRedirect(page) {
				return nil
			}
			return dial
		}
		address, site := r.graph.EntranceAddress(gen.Wire(u.Scheme), u.Hostname(), portOf(u))
		isBackend := request.Owner != nil // whose own answer is all that is wanted of it
		if address == "" || isBackend || r.isSkipped(site) || !site.MayFollowRedirect(page) {
			return nil
		}
		return r.dialer(topology.Request{Address: address})
	}})
}

func portOf(u *url.URL) int64 {
	port, _ := strconv.ParseInt(cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]), 10, 64)
	return port
}

// dialer returns the function that connects for a request. It reaches a Unix socket by the path that the host has for it.
func (l *loader) dialer(request topology.Request) probe.Dial {
	return func(ctx context.Context) (net.Conn, error) {
		if request.Socket == "" {
			return l.Files.Target.Dial(ctx, "tcp", request.Address)
		}
		view := l.hostView()
		if owner := l.workload(pick.OrZero(request.Owner).Subject); owner != nil {
			view = owner.view
		}
		socket, err := view.OnHost(ctx, request.Socket)
		if err != nil {
			return nil, err
		}
		return l.Files.Target.Dial(ctx, "unix", socket)
	}
}
