package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// wrongPlace returns the finding of a client that must have meant another server: the only one of its protocol that nothing else leads
// to. It is nil if there is no such server.
func wrongPlace(g *topology.Graph, l *topology.Link) *Finding {
	client := l.From
	if client.Namespace != "" && l.Namespace == client.Namespace && l.Socket == "" {
		server := pick.First(g.Listeners, func(other *topology.Listener) bool {
			w := other.Workload
			return other.Port == l.Port && w != nil && w != client && !other.Forwarded && (w.Within == nil || w.Project() == client.Project())
		})
		if published := pick.First(g.Published, func(p *topology.Link) bool { return p.Port == l.Port && p.Owner != client }); published != nil {
			server = cmp.Or(server, published.Listener)
		}
		if server != nil && server.Workload != nil {
			return misdirected(l, gen.FindingKindWrongAddress,
				fmt.Sprintf("in its own container that address is its own loopback: port %d is %s's", l.Port, server.Workload.Name))
		}
	}
	spare := pick.Where(g.Listeners, func(other *topology.Listener) bool { return couldBeMeant(l, other) })
	sameKind := pick.Where(spare, func(other *topology.Listener) bool { return (other.Socket == "") == (l.Socket == "") })
	if sameKind != nil {
		spare = sameKind
	}
	servers := pick.Distinct(pick.Each(spare, func(other *topology.Listener) *topology.Workload { return other.Workload }))
	if len(servers) != 1 || slices.ContainsFunc(g.Workloads, func(w *topology.Workload) bool { return mayBeMissing(l, w) }) {
		return nil
	}
	return wrongPort(l, servers[0], spare)
}

// couldBeMeant reports whether a listener is of the kind that a link's client looks for, and no proxy uses it.
func couldBeMeant(l *topology.Link, other *topology.Listener) bool {
	w := other.Workload
	if w == nil || w == l.From || other.Idle || other.Namespace != l.Namespace || w.Proxy != nil || managerAdvice[w.Engine] != "" {
		return false
	}
	if topology.IsDatabase(l.Wire) || l.Wire == gen.WireFastcgi {
		return other.Wire == l.Wire && !other.Routed()
	}
	used := slices.ContainsFunc(w.Incoming, func(in *topology.Link) bool { return in.From != nil && in.Reach == topology.Open })
	internal := other.Socket != "" && other.Wire == "" && !strings.HasSuffix(other.Socket, ".sock")
	return l.Route != nil && w.Own() && !w.IsDatabase() && w.Engine != gen.EnginePHPFPM && !used && !internal
}

// mayBeMissing reports whether a workload has crashed and names no address, which makes it the likelier owner of a closed one.
func mayBeMissing(l *topology.Link, w *topology.Workload) bool {
	isJob := pick.OrZero(w.Service).Type == "oneshot" || pick.OrZero(w.Container).OneOff
	return w != l.From && w.Crashed && w.Own() && !isJob && len(w.Listens) == 0 && w.Namespace == l.Namespace && !topology.IsDatabase(l.Wire)
}

// managerAdvice says why a manager of programs can come up with none.
var managerAdvice = map[gen.Engine]string{
	gen.EnginePm2:        "PM2 with no apps: after a restart it has only those that pm2 save wrote to dump.pm2",
	gen.EngineSupervisor: "supervisord with no programs: it has only those that its config includes",
}

// idleManager names a manager that has no program at all, beside an address that nothing is known to own.
func idleManager(g *topology.Graph, l *topology.Link) string {
	manager := pick.Only(g.Workloads, func(w *topology.Workload) bool {
		manages := func(p gen.Program) bool { return pick.OrZero(p.Under) == w.Subject }
		return managerAdvice[w.Engine] != "" && w.Up() && w.Namespace == l.Namespace && !slices.ContainsFunc(g.Stack.Programs, manages)
	})
	if manager == nil {
		return ""
	}
	return manager.Name + " runs " + managerAdvice[manager.Engine]
}
