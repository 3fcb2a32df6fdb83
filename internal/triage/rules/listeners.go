package rules

import (
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// notAnswering returns the finding of a listener that takes connections and leaves them waiting. What it waits for may be anything that
// it depends on.
func notAnswering(g *topology.Graph, l *topology.Listener, severity gen.FindingSeverity) *Finding {
	of := l.Subject()
	f := newFinding(gen.FindingKindNotAnswering, severity, of, named(of)+" takes connections and does not answer.", showState(of))
	if w := l.Workload; w != nil {
		f.Summary = named(of) + " listens on " + l.Place() + " and does not answer."
		f.Via = g.Edges(w, w.CurrentComplaint())
		f.Unexplained = true
		if w.Container != nil && w.Container.State == "paused" {
			f.Summary = named(of) + " is paused."
			f.Next = onContainer(w.Container, "unpause")
			f.Unexplained = false
		}
	}
	return f
}

// stalledListeners finds the listeners that do not answer, by the socket table and by the probes in a database's or FastCGI's own
// protocol.
func stalledListeners(g *topology.Graph) (found []*Finding) {
	for _, l := range g.Listeners {
		w := pick.OrZero(l.Workload)
		switch outcome := pick.OrZero(l.Probe).Outcome; {
		case outcome == gen.ReplyOutcomeSilent && l.Wire == gen.WireRedis:
			found = append(found, notAnswering(g, l, critical).fact("It did not answer a PING"))
		case outcome == gen.ReplyOutcomeSilent && l.Wire == gen.WireFastcgi:
			found = append(found, notAnswering(g, l, critical).fact(busyPool(l)))
		case outcome == gen.ReplyOutcomeSilent:
			found = append(found, notAnswering(g, l, critical).fact("It did not answer a greeting in its own protocol"))
		case l.Stalled && outcome != gen.ReplyOutcomeAnswered && (!w.Answering || w.Failing != nil):
			f := notAnswering(g, l, classify.CriticalIf(l.Waiting > 0))
			found = append(found, f.fact(fmt.Sprintf("Connections: %d waiting, %d given up on by their clients", l.Waiting, l.Abandoned)))
		}
	}
	return found
}

// busyPool returns the fact that a pool of PHP-FPM has no free worker.
func busyPool(l *topology.Listener) string {
	pool := pick.First(l.Workload.Pools, func(p gen.Pool) bool {
		return p.Listen.Port == l.Port && topology.SocketPath(p.Listen.Socket) == topology.SocketPath(l.Socket)
	})
	if pool.MaxChildren == 0 {
		return "No worker is free"
	}
	return fmt.Sprintf("No worker of the pool %s is free: pm.max_children is %d", pool.Name, pool.MaxChildren)
}

// silentBackends finds the backends that a request or a proxy timed out on.
func silentBackends(g *topology.Graph) (found []*Finding) {
	for _, site := range g.Sites {
		for _, route := range site.Routes {
			for _, l := range pick.Where(route.Serving(), func(l *topology.Link) bool { return l.Reach == topology.Open && timedOut(l) }) {
				found = append(found, notAnswering(g, l.Listener, warning))
			}
		}
	}
	for _, w := range g.Workloads {
		for _, c := range w.Complaints {
			if c.Kind != gen.FindingKindNotAnswering || c.Visits != nil || !g.Recent(c.Time()) {
				continue
			}
			for _, l := range c.Links { // a proxy's word holds unless the backend has been restarted since
				if l.Reach == topology.Open && g.Started(g.Process(pick.OrZero(l.Listener.Owner).PID)).Before(c.Time()) {
					found = append(found, notAnswering(g, l.Listener, warning).fact("A proxy timed out on it").since(c.First))
				}
			}
		}
	}
	return found
}

// timedOut reports whether a backend gave no answer in time. It goes by its own probe or, where there can be none, by the requests for
// its route.
func timedOut(l *topology.Link) bool {
	const gatewayTimeout = 504
	if l.Probe != nil && l.Probe.Outcome != gen.ReplyOutcomeUntried {
		return l.Probe.Outcome == gen.ReplyOutcomeSilent
	}
	return len(l.Route.Serving()) == 1 && slices.ContainsFunc(l.Route.Visits, func(v *topology.Visit) bool {
		return v.Fails && (v.Probe.Outcome == gen.ReplyOutcomeSilent || v.Probe.Status == gatewayTimeout)
	})
}

// frozenProcesses finds the workloads with a process that a signal has stopped. It passes over one that serves nothing, such as an
// editor in a terminal.
func frozenProcesses(g *topology.Graph) []*Finding {
	return each(g, func(g *topology.Graph, w *topology.Workload) *Finding {
		for _, p := range pick.Where(w.Processes, func(p gen.Process) bool { return p.State == "T" }) {
			l := pick.First(w.Ports(), func(l *topology.Listener) bool {
				return l.Owner != nil && (l.Owner.PID == p.PID || (l.Owner.PID == p.Parent && l.Owner.Process == p.Process))
			})
			f := newFinding(gen.FindingKindNotAnswering, critical, w.Subject, named(w.Subject)+" is frozen.", gen.NextStep{})
			switch {
			case w.Name == dockerUnit && hangs(pick.OrZero(g.Containers.Gap)):
				f.Kind, f.Summary = gen.FindingKindDockerHung, "Docker does not answer."
			case l != nil:
				f.Summary = notAnswering(g, l, critical).Summary
			case w.Type != gen.SubjectTypeUnit || p.Parent != 1:
				continue
			}
			f.Next = next.Command(fmt.Sprint("sudo kill -CONT ", p.PID))
			return f.fact(fmt.Sprintf("%s (pid %d) has been stopped by a signal", p.Process, p.PID))
		}
		return nil
	})
}
