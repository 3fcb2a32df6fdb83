package classify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
)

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
