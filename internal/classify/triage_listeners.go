package classify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"guardian/gen"
)

// listener gives the one on a TCP port, or nil.
func (t *triage) listener(port int64) *gen.Listener {
	if i := slices.IndexFunc(t.ports.Listeners, func(l gen.Listener) bool { return l.Port == port && l.Protocol == gen.ProtocolTCP }); i >= 0 {
		return &t.ports.Listeners[i]
	}
	return nil
}

// dead is false for a port that the runtime forwards, which needs no listener.
func (t *triage) dead(port int64) bool {
	return t.ports.Gap == nil && t.listener(port) == nil &&
		!slices.ContainsFunc(t.containers.Containers, func(c gen.Container) bool { return c.State == "running" && slices.Contains(c.Published, port) })
}

func (t *triage) process(pid int64) gen.Process {
	return firstOf(t.processes.Processes, func(p gen.Process) bool { return p.PID == pid })
}

func (t *triage) notAnswering(l gen.Listener, severity gen.FindingSeverity) *finding {
	of := listenerSubject(l)
	summary := fmt.Sprintf("%s listens on port %d and does not answer.", named(of), l.Port)
	if l.Owner == nil {
		summary = named(of) + " takes connections and does not answer."
	}
	f := t.add(gen.FindingKindNotAnswering, severity, of, summary, inspect(of))
	f.causedBy(t.find(of, gen.FindingKindDescriptorLimit, gen.FindingKindTaskLimit))
	return f
}

const refusesWrites = " cannot save, and refuses writes."

func (t *triage) judgeListeners() {
	for _, l := range t.ports.Listeners {
		of := listenerSubject(l)
		switch orZero(l.Ping) {
		case gen.ListenerPingSilent:
			t.notAnswering(l, critical).fact("It did not answer a PING")
		case gen.ListenerPingFull:
			t.crowded(l)
		case gen.ListenerPingUnsaved:
			f := t.add(gen.FindingKindServiceErrors, critical, of, named(of)+refusesWrites, inspect(of))
			for _, kind := range []gen.FindingKind{gen.FindingKindMountReadOnly, gen.FindingKindDiskFull} {
				f.causedBy(t.diskBehind(clue{kind: kind, entry: gen.JournalEntry{Message: t.process(orZero(l.Owner).PID).Directory}}, of, gen.Workload{}))
			}
		case gen.ListenerPingAnswered:
		default:
			if l.Stalled {
				t.notAnswering(l, criticalIf(l.Waiting > 0)).fact(fmt.Sprintf("Connections: %d waiting, %d given up on by their clients", l.Waiting, l.Abandoned))
			}
		}
	}
	for _, p := range t.processes.Processes {
		if p.State == "T" {
			t.judgeFrozen(p)
		}
	}
}

func (t *triage) crowded(l gen.Listener) *finding {
	of := listenerSubject(l)
	return t.add(gen.FindingKindConnectionLimit, critical, of, named(of)+" is at its limit of clients, and turns new ones away.",
		call(gen.HostPortsName, gen.NextStepArguments{Port: &l.Port})).fact("It has " + counted(l.Connections+l.UnixConnections, "connection", "connections"))
}

func hasClients(l gen.Listener) bool { return l.Connections+l.UnixConnections > 0 }

// crowdBehind finds the server that turned a client away. A client logs the same words as its server does, so a line in a
// service's own log file is taken to be the server's.
func (t *triage) crowdBehind(c clue, client gen.Subject) *finding {
	for _, port := range localPorts(c.entry.Message, gen.Workload{}) {
		if l := t.listener(port); l != nil && listenerSubject(*l) != client && hasClients(*l) && orZero(l.Ping) != gen.ListenerPingAnswered && !t.old(c) {
			return t.crowded(*l)
		}
	}
	return t.only(func(f *finding) bool {
		return f.Kind == c.kind && f.Subject != client && !c.entry.OwnFile && slices.ContainsFunc(t.ports.Listeners, func(l gen.Listener) bool { return listenerSubject(l) == f.Subject })
	})
}

// judgeFrozen passes over a stopped process that serves nothing, such as an editor in a terminal.
func (t *triage) judgeFrozen(p gen.Process) {
	of := ownerSubject(p.Owner)
	l := firstOf(t.ports.Listeners, func(l gen.Listener) bool {
		return l.Owner != nil && ownerSubject(*l.Owner) == of && (l.Owner.PID == p.PID || l.Owner.PID == p.Parent && l.Owner.Process == p.Process)
	})
	f := t.find(of, gen.FindingKindDockerHung)
	switch {
	case f != nil:
	case l.Owner != nil:
		f = t.notAnswering(l, critical)
	case of.Type == gen.SubjectTypeUnit && p.Parent == 1:
		f = t.add(gen.FindingKindNotAnswering, critical, of, named(of)+" is frozen.", inspect(of))
	default:
		return
	}
	if !slices.ContainsFunc(f.Facts, func(fact string) bool { return strings.HasSuffix(fact, "by a signal") }) {
		f.fact(fmt.Sprintf("%s (pid %d) has been stopped by a signal", p.Process, p.PID)).Next = command(fmt.Sprint("sudo kill -CONT ", p.PID))
	}
	if of.Type == gen.SubjectTypeUnit && strings.HasPrefix(of.Name, "dbus") {
		if bus := t.find(subject(gen.SubjectTypeSource, string(gen.SourceSystemd))); bus != nil {
			bus.causedBy(f)
		}
	}
}

func (t *triage) holderBehind(c clue, victim gen.Subject, w gen.Workload) *finding {
	ports := portsIn(anyPort(), c.entry.Message)
	if ports == nil {
		ports = w.Ports
	}
	holders := filter(t.ports.Listeners, func(l gen.Listener) bool { return slices.Contains(ports, l.Port) && listenerSubject(l) != victim })
	if len(holders) == 0 {
		return nil
	}
	l, holder := holders[0], "a process that only root can see"
	if l.Owner != nil {
		holder = ownerInWords(*l.Owner)
	}
	f := t.add(gen.FindingKindPortTaken, warning, portSubject(l.Port), fmt.Sprintf("%s cannot have port %d: %s holds it.", named(victim), l.Port, holder),
		call(gen.HostPortsName, gen.NextStepArguments{Port: &l.Port}))
	if l.Owner != nil {
		f.since(t.started(t.process(l.Owner.PID)))
	}
	return f
}

// started is the zero time for a process that is not known.
func (t *triage) started(p gen.Process) (at time.Time) {
	if p.PID == 0 {
		return at
	}
	return t.now.Add(-time.Duration(p.AgeSeconds * float64(time.Second)))
}
