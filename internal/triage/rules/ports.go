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

// takenPorts finds the holder of each port that a workload could not have. A workload that runs may have taken another port since.
func takenPorts(g *topology.Graph) (found []*Finding) {
	for _, w := range g.Workloads {
		for _, c := range w.Complaints {
			l := g.Holder(w, c)
			if l == nil || (!c.Current() && ((!c.Recurs && !c.Latest) || relaysPortError(w, c))) {
				continue
			}
			holder := "a process that only root can see"
			if l.Owner != nil {
				holder = ownerInWords(*l.Owner)
			}
			summary := fmt.Sprintf("%s cannot have port %d: %s holds it.", named(w.Subject), l.Port, holder)
			step := next.Call(gen.HostPortsName, gen.NextStepArguments{Port: &l.Port})
			f := newFinding(gen.FindingKindPortTaken, warning, topology.PortSubject(l.Namespace, l.Port), summary, step)
			f.Role = IfCause
			if !c.Fatal {
				f.Role = Always
			} else if l.Owner != nil && g.Owner(*l.Owner).Type == gen.SubjectTypeProcess && l.Owner.PID > 1 { // it was started by hand
				f.Next.Command = new(fmt.Sprint("sudo kill ", l.Owner.PID))
			}
			found = append(found, f.since(g.Started(g.Process(pick.OrZero(l.Owner).PID))))
		}
	}
	return found
}

// relaysPortError reports whether a complaint is Docker's own line about a port that a container could not have. The container has a
// finding for that.
func relaysPortError(w *topology.Workload, c *topology.Complaint) bool {
	return w.Name == dockerUnit && c.Kind == gen.FindingKindPortTaken
}

// notListening finds the workloads that run and do not listen where they are meant to, or whose program loops inside them.
func notListening(g *topology.Graph) []*Finding {
	return each(g, func(g *topology.Graph, w *topology.Workload) *Finding {
		l := w.NotListening()
		c := w.CurrentComplaint()
		loop := w.InnerLoop(g)
		if (l == nil && loop == nil) || w.StaleNetwork {
			return nil
		}
		f := newFinding(gen.FindingKindNotListening, warning, w.Subject, "", showState(w.Subject))
		if l != nil {
			f.Summary = named(w.Subject) + " runs, but nothing in it listens on " + topology.Place(l) + "."
			f.Role = IfCause
			// A database that has no known client is linked to its own port.
			failsAlone := l.From == w && c != nil && c.Weight == classify.Certain && c.Category != gen.LogCategoryAuthFailure
			if failsAlone || slices.ContainsFunc(w.Incoming, func(l *topology.Link) bool { return l.From == nil }) {
				f.Role = Always
			}
		}
		if loop != nil {
			f.Kind, f.Severity, f.Role = gen.FindingKindProgramFailed, critical, Always
			f.Summary = named(w.Subject) + " stays up, but the program in it keeps failing and being started again."
			if c == nil {
				c = loop
			}
		}
		if c != nil {
			f.quote(w.Subject, c.Entry).Add(errorFacts(g, w, c)...)
			f.Via = g.Edges(w, c)
			f.Next = showLog(w, c.Entry)
		}
		f.Unexplained = c == nil
		return f.Add(hardeningFact(g, w)).quote(w.Subject, lastOwnRecord(w.Log)).since(w.StartedAt)
	})
}
