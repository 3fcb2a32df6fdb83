package classify

import (
	"fmt"
	"slices"
	"strconv"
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
		call(gen.HostPortsName, gen.NextStepArguments{Port: &l.Port})).fact(fmt.Sprintf("Port %d has %s", l.Port, counted(l.Connections, "connection", "connections")))
}

// crowdBehind finds the server that turned a client away. A client logs the same words as its server does, so a line in a
// service's own log file is taken to be the server's.
func (t *triage) crowdBehind(c clue, client gen.Subject) *finding {
	for _, port := range localPorts(c.entry.Message, gen.Workload{}) {
		if l := t.listener(port); l != nil && listenerSubject(*l) != client && l.Connections > 0 && orZero(l.Ping) != gen.ListenerPingAnswered && !t.old(c) {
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

func (t *triage) upstreamDown(address gen.Subject, severity gen.FindingSeverity) *finding {
	return t.add(gen.FindingKindUpstreamDown, severity, address, "Nothing listens on "+addressInWords(address)+".", callPlain(gen.HostChangesName))
}

func addressInWords(address gen.Subject) string {
	if strings.HasPrefix(address.Name, "/") {
		return address.Name
	}
	return "port " + address.Name
}

func (t *triage) upstreamBehind(c clue, w gen.Workload) *finding {
	if match := unixAddress().FindStringSubmatch(c.entry.Message); match != nil {
		for _, s := range t.services.Units {
			// The socket is gone, or is the one that refused: not made since.
			u := firstOf(s.Upstreams, func(u gen.Upstream) bool { return orZero(u.Socket) == match[1] })
			if u.Socket != nil && (u.SocketMadeAt == nil || *u.SocketMadeAt < c.entry.Time && !t.old(c)) {
				return t.upstreamDown(subject(gen.SubjectTypePort, match[1]), critical)
			}
		}
		return nil
	}
	for _, port := range localPorts(c.entry.Message, w) {
		if t.dead(port) {
			return t.upstreamDown(portSubject(port), critical)
		}
		// A server that was told "localhost" may have taken ::1 alone.
		var bound []string
		for _, l := range filter(t.ports.Listeners, func(l gen.Listener) bool { return l.Port == port && l.Protocol == gen.ProtocolTCP }) {
			bound = append(bound, l.Addresses...)
		}
		if bound != nil && !t.old(c) && strings.Contains(c.entry.Message, fmt.Sprint("127.0.0.1:", port)) &&
			!slices.ContainsFunc(bound, func(address string) bool { return address == "127.0.0.1" || address == "0.0.0.0" || address == "::" }) {
			f := t.add(gen.FindingKindUpstreamDown, critical, portSubject(port), fmt.Sprintf("Nothing listens on 127.0.0.1:%d.", port), call(gen.HostPortsName, gen.NextStepArguments{Port: &port}))
			return f.fact("The port is bound only to " + inWords(bound))
		}
	}
	return nil
}

// old is for a clue that the host's state cannot confirm.
func (t *triage) old(c clue) bool {
	return decimal(t.now.Sub(parseTime(&c.entry.Time)).Seconds()) >= t.RecentErrorSeconds
}

// silenceBehind takes a proxy's word that its upstream does not answer, unless that has been restarted since.
func (t *triage) silenceBehind(c clue) *finding {
	for _, port := range localPorts(c.entry.Message, gen.Workload{}) {
		l := t.listener(port)
		if l == nil {
			continue
		}
		if known := t.find(listenerSubject(*l), gen.FindingKindNotAnswering); known != nil {
			return known
		} else if !t.old(c) && t.started(t.process(orZero(l.Owner).PID)).Before(parseTime(&c.entry.Time)) {
			return t.notAnswering(*l, warning).fact("A proxy timed out on it")
		}
	}
	return nil
}

// judgeUpstreams finds those that no request has met yet, and then looks for the owner of every dead port.
func (t *triage) judgeUpstreams() {
	for _, s := range t.services.Units {
		for _, u := range s.Upstreams {
			address := subject(gen.SubjectTypePort, orZero(u.Socket))
			if u.Port != nil {
				address = portSubject(*u.Port)
			}
			if s.ActiveState != "active" || (u.Port != nil && !t.dead(*u.Port)) || u.SocketMadeAt != nil {
				continue
			}
			t.suffers(s.Name, t.upstreamDown(address, warning).fact("The config of "+s.Name+" passes requests to it"))
		}
	}
	for _, f := range t.found {
		if f.Kind == gen.FindingKindUpstreamDown && f.causedBy(t.ownerOf(f.Subject, f)) {
			f.fact("The settings or the log of " + f.cause.Subject.Name + " name it")
		}
	}
}

// ownerOf finds the one service or container that is down and names an address. A client that the address refused
// names it too, and is no candidate.
func (t *triage) ownerOf(address gen.Subject, refusal *finding) *finding {
	port, _ := strconv.ParseInt(address.Name, 10, 64)
	return t.only(func(f *finding) bool {
		if f.down == nil || (refusal != nil && f.cause == refusal) {
			return false
		}
		return slices.Contains(f.down.Ports, port) || slices.Contains(f.down.Paths, address.Name) || slices.ContainsFunc(f.down.Log, func(e gen.JournalEntry) bool {
			return strings.Contains(strings.ToLower(e.Message), "listen") && slices.Contains(portsIn(anyPort(), e.Message), port)
		})
	})
}

func (t *triage) judgeCertificates(certificates gen.Certificates) {
	for _, c := range certificates.Certificates {
		if c.Gap != nil {
			t.missed("certificate "+c.Source, unread(*c.Gap), c.Origin == gen.CertificateOriginConfig)
		} else if fault := certificateFault(c, t.now, t.Thresholds); fault.Kind != "" {
			next := callPlain(gen.HostCertificatesName)
			if strings.HasPrefix(c.Source, "/etc/letsencrypt/") {
				next = command("sudo certbot renew --dry-run")
			}
			f := t.add(fault.Kind, fault.Severity, subject(gen.SubjectTypeCertificate, c.Source), "The certificate "+c.Source+" "+fault.Summary+".", next)
			if f.since(parseTime(fault.Since)); len(c.Names) > 0 {
				f.fact("For " + inWords(c.Names))
			}
			if c.UsedBy != nil {
				f.fact(usedBy(*c.UsedBy))
			}
		}
	}
}

func usedBy(unit string) string { return "Used by " + unit }
