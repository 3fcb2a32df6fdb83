// Package packet follows the first packet of a connection through a firewall's chains. It does no I/O.
package packet

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
)

// A Packet opens a connection, over the IP version of the chains that it is sent through.
// A Source or an In that is not set stands for any from outside the host.
type Packet struct {
	Source, Destination netip.Addr
	Port                int64
	OriginalPort        int64  // the published port that it was sent to, if Translated
	UDP                 bool   // and not TCP
	In, Out             string // interfaces; empty where there is none
	AnyIn               bool
	Translated          bool // it was sent to a published port

	// The interfaces and subnets that a packet from outside cannot have.
	InnerInterfaces []string
	InnerSubnets    []netip.Prefix
	// It has no use of a rule that trusts a source or an interface with every port.
	Untrusted bool
}

// An answer is whether a condition holds. Of several, the least counts.
type answer int

const (
	no answer = iota
	maybe
	yes
)

func answerOf(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

// meets says whether a packet matches all of a rule's conditions.
func (p Packet) meets(rule gen.FirewallRule) answer {
	all, namesPort, namesSender := yes, false, false
	for _, c := range rule.Conditions {
		a := p.has(c)
		if c.Negated {
			a = yes - a
		}
		all = min(all, a)
		namesPort = namesPort || c.Field == gen.PacketFieldPort || c.Field == gen.PacketFieldOriginalPort
		namesSender = namesSender || (a == maybe && c.Field != gen.PacketFieldUnknown)
	}
	if p.Untrusted && namesSender && !namesPort && rule.Verdict == gen.FirewallRuleVerdictAccept {
		return no
	}
	return all
}

// has says whether a packet matches any value of a condition, before any negation.
func (p Packet) has(c gen.FirewallCondition) answer {
	best := no
	for _, value := range c.Values {
		best = max(best, p.hasValue(c.Field, value))
		if best == yes {
			break
		}
	}
	if c.Field == gen.PacketFieldUnknown {
		return maybe
	}
	return best
}

func (p Packet) hasValue(field gen.PacketField, value string) answer {
	switch field {
	case gen.PacketFieldProtocol:
		if p.UDP {
			return answerOf(value == "udp" || value == "17" || value == "all")
		}
		return answerOf(value == "tcp" || value == "6" || value == "all")
	case gen.PacketFieldSource:
		if !p.Source.IsValid() && p.isInner(value) {
			return no
		}
		return inRange(p.Source, value)
	case gen.PacketFieldDestination:
		return inRange(p.Destination, value)
	case gen.PacketFieldPort:
		return inPorts(p.Port, value)
	case gen.PacketFieldOriginalPort:
		return inPorts(cmp.Or(p.OriginalPort, p.Port), value)
	case gen.PacketFieldIn:
		if p.AnyIn && !slices.ContainsFunc(p.InnerInterfaces, func(name string) bool { return isNamed(name, value) }) {
			return maybe
		}
		return answerOf(isNamed(p.In, value))
	case gen.PacketFieldOut:
		return answerOf(isNamed(p.Out, value))
	case gen.PacketFieldState:
		return answerOf(value == "new" || (value == "dnat" && p.Translated))
	case gen.PacketFieldDestinationType:
		isLocal := p.Out == "" || p.Out == "lo"
		return answerOf((value == "local" && isLocal) || (value == "unicast" && !isLocal))
	case gen.PacketFieldNever:
		return no
	default:
		return maybe
	}
}

// isInner reports whether a subnet is there for the host's own containers or loopback.
func (p Packet) isInner(value string) bool {
	subnet, err := netip.ParsePrefix(value)
	return err == nil && subnet.Bits() > 0 && slices.ContainsFunc(p.InnerSubnets, subnet.Overlaps)
}

// isNamed reports whether an interface's name matches a pattern, which may end in *.
func isNamed(name, pattern string) bool {
	if start, isWild := strings.CutSuffix(pattern, "*"); isWild {
		return name != "" && strings.HasPrefix(name, start)
	}
	return name == pattern
}

// inRange says whether an address is in a value that is an address, a subnet, or two addresses with a dash.
func inRange(address netip.Addr, value string) answer {
	if subnet, err := netip.ParsePrefix(value); err == nil && (address.IsValid() || subnet.Bits() == 0) {
		return answerOf(subnet.Bits() == 0 || subnet.Contains(address))
	}
	from, to := ends(value)
	lowest, lowErr := netip.ParseAddr(from)
	highest, highErr := netip.ParseAddr(to)
	if !address.IsValid() || lowErr != nil || highErr != nil {
		return maybe
	}
	return answerOf(lowest.Compare(address) <= 0 && address.Compare(highest) <= 0)
}

func inPorts(port int64, value string) answer {
	from, to := ends(value)
	lowest, lowErr := strconv.ParseInt(from, 10, 64)
	highest, highErr := strconv.ParseInt(to, 10, 64)
	if lowErr != nil || highErr != nil {
		return maybe
	}
	return answerOf(lowest <= port && port <= highest)
}

// ends splits a range at its dash. A single value is both of its ends.
func ends(value string) (from, to string) {
	if from, to, isRange := strings.Cut(value, "-"); isRange {
		return from, to
	}
	return value, value
}
