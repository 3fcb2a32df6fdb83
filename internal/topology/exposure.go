package topology

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/packet"
	"guardian/internal/pick"
)

// Who gets through the firewall to each of the host's ports.

// An Opening is a port that is bound to more than the loopback.
type Opening struct {
	gen.ExposedPort
	Wire gen.Wire
	Dial string // where it takes Guardian for a client from another host, or empty

	addresses []netip.Addr
	takesIPv4 bool
	behind    *Workload // the container that it is published for, or nil
	inside    int64     // that container's port, or 0 if it is not known
	unsure    bool      // it may be published for a container that was not seen
}

// Openings returns the ports that are bound to more than the loopback, each with who gets through the firewall to it. The scene's chains
// come from the given source.
func (g *Graph) Openings(rules gen.RuleSource) []*Opening {
	openings := g.publishedOpenings()
	published := slices.Clone(openings)
	for _, l := range g.Ports.Listeners {
		const dhcpClient, dhcpClient6 = 68, 546
		isPublished := func(o *Opening) bool { return o.Port == l.Port && o.Protocol == l.Protocol }
		if !slices.ContainsFunc(published, isPublished) && (l.Protocol == gen.ProtocolTCP || (l.Port != dhcpClient && l.Port != dhcpClient6)) {
			openings = append(openings, g.hostOpening(l))
		}
	}
	for _, o := range openings {
		o.addresses = pick.Where(o.addresses, func(a netip.Addr) bool {
			return a.IsUnspecified() || (a.IsGlobalUnicast() && !g.onBridge(a.String()))
		})
		o.Ipv4 = g.reach(o, false, rules)
		o.Ipv6 = g.reach(o, true, rules)
	}
	slices.SortStableFunc(openings, func(a, b *Opening) int { return cmp.Compare(a.Port, b.Port) })
	return pick.Where(openings, func(o *Opening) bool { return o.Ipv4 != nil || o.Ipv6 != nil })
}

// publishedOpenings returns the ports that containers publish. They come from the runtime, since a published port needs no listener on
// the host.
func (g *Graph) publishedOpenings() (openings []*Opening) {
	for _, w := range pick.Where(g.Workloads, func(w *Workload) bool { return w.Container != nil && w.Running }) {
		for _, b := range pick.Where(w.Container.Bindings, IsPublic) {
			o := &Opening{ExposedPort: gen.ExposedPort{Port: b.Port, Protocol: gen.ProtocolTCP, Owner: &w.Name}, behind: w, inside: b.Inside}
			o.addresses = parseAddresses([]string{cmp.Or(b.Host, "0.0.0.0")})
			if b.Host == "" && slices.ContainsFunc(g.ListenersOn("", b.Port), func(l *Listener) bool { return slices.Contains(l.Addresses, "::") }) {
				o.addresses = append(o.addresses, netip.IPv6Unspecified())
			}
			for _, l := range g.ListenersOn(w.Namespace, b.Inside) {
				o.Wire = l.Wire
			}
			o.Wire = cmp.Or(o.Wire, pick.First(w.Listens, atSamePlace(gen.Address{Port: b.Inside})).Wire)
			o.Service = privateService(o.Wire, b.Inside)
			if g.Bridged(w) {
				o.Dial = dialAddress(g.addressOf(w), b.Inside)
			} else {
				o.Dial = g.dialFromOutside(o)
			}
			openings = append(openings, o)
		}
	}
	return openings
}

func (g *Graph) hostOpening(seen gen.Listener) *Opening {
	l := pick.First(g.ListenersOn("", seen.Port), func(l *Listener) bool {
		return seen.Protocol == gen.ProtocolTCP && slices.Equal(l.Addresses, seen.Addresses)
	})
	if l == nil {
		l = &Listener{Listener: seen}
	}
	o := &Opening{ExposedPort: gen.ExposedPort{Port: l.Port, Protocol: l.Protocol}, Wire: l.Wire, addresses: parseAddresses(l.Addresses)}
	o.takesIPv4 = l.takesIPv4()
	o.Service = privateService(l.Wire, l.Port)
	if l.Workload != nil {
		o.Owner = &l.Workload.Name
	} else if l.Owner != nil {
		o.Owner = new(OwnerSubject(*l.Owner).Name)
	}
	if l.Protocol == gen.ProtocolTCP {
		o.Dial = g.dialFromOutside(o)
	} else {
		o.behind = pick.First(g.Workloads, func(w *Workload) bool {
			return w.Container != nil && w.Running && slices.Contains(w.Container.Published, l.Port)
		})
	}
	o.unsure = g.ContainersUnread() && (l.Owner == nil || slices.Contains([]string{"docker-proxy", "dockerd", "conmon"}, l.Owner.Process))
	return o
}

// ContainersUnread reports whether a runtime is there, and did not list its containers.
func (g *Graph) ContainersUnread() bool {
	return len(g.Containers.Unread) > 0 || (g.Containers.Gap != nil && *g.Containers.Gap != gen.GapMissing)
}

// dialFromOutside picks an address of the host that is not the loopback, which Redis trusts even in protected mode.
func (g *Graph) dialFromOutside(o *Opening) string {
	for _, own := range parseAddresses(g.Stack.Addresses) {
		if slices.ContainsFunc(o.addresses, func(a netip.Addr) bool { return a == own || (a.IsUnspecified() && a.Is6() == own.Is6()) }) {
			return dialAddress(own, o.Port)
		}
	}
	return ""
}

func dialAddress(address netip.Addr, port int64) string {
	return net.JoinHostPort(address.String(), strconv.FormatInt(port, 10))
}

// The servers that are seldom meant for the internet. One that Guardian has not recognised goes by its usual port.
var (
	privateWires = map[gen.Wire]string{
		gen.WireRedis: "Redis", gen.WireMemcached: "memcached", gen.WirePostgres: "PostgreSQL",
		gen.WireMysql: "MySQL", gen.WireFastcgi: "FastCGI",
	}
	privatePorts = map[int64]string{
		2375: "Docker's API", 2379: "etcd", 3306: "MySQL", 5432: "PostgreSQL", 6379: "Redis",
		9200: "Elasticsearch", 11211: "memcached", 27017: "MongoDB",
	}
)

func privateService(wire gen.Wire, port int64) *string {
	if name := cmp.Or(privateWires[wire], privatePorts[port]); name != "" {
		return &name
	}
	return nil
}

// reach returns who can reach the most open of a port's addresses of one family, or nil if it has none.
func (g *Graph) reach(o *Opening, ipv6 bool, rules gen.RuleSource) *gen.Reach {
	var destinations []netip.Addr
	for _, a := range o.addresses {
		switch {
		case a.IsUnspecified() && (a.Is6() == ipv6 || (a.Is6() && o.takesIPv4)):
			own := g.outerAddresses(ipv6)
			if own == nil && (!ipv6 || len(g.Stack.Addresses) == 0) {
				own = []netip.Addr{{}} // which may be any
			}
			destinations = append(destinations, own...)
		case a.Is6() == ipv6:
			destinations = append(destinations, a)
		}
	}
	if destinations == nil {
		return nil
	}
	return new(classify.MostOpen(pick.Each(destinations, func(to netip.Addr) gen.Reach { return g.reachAt(o, to, ipv6, rules) })...))
}

func (g *Graph) reachAt(o *Opening, to netip.Addr, ipv6 bool, rules gen.RuleSource) gen.Reach {
	if to.IsValid() && !g.facesOut(to) {
		return gen.ReachRestricted
	}
	if rules == gen.RuleSourceUnread || (ipv6 && pick.OrZero(g.Firewall.Gap6) != "" && *g.Firewall.Gap6 != gen.GapMissing) {
		return gen.ReachUnknown
	}
	send := func(hook gen.FirewallChainHook, readdress func(packet.Packet) packet.Packet) gen.Reach {
		return reachOf(func(who Visitor) packet.Fate {
			p := g.visitorsPacket(who, ipv6)
			p.Destination = to
			p.Port = o.Port
			p.UDP = o.Protocol == gen.ProtocolUDP
			return packet.Through(g.chainsOf(ipv6), hook, readdress(p))
		})
	}
	reach := send(gen.FirewallChainHookInput, func(p packet.Packet) packet.Packet { return p })
	if readdress := g.forwarding(o, ipv6); readdress != nil {
		forHost := reach
		reach = send(gen.FirewallChainHookForward, readdress)
		if reach == gen.ReachOpen && (forHost == gen.ReachClosed || forHost == gen.ReachRestricted) {
			o.BypassesFirewall = new(true)
		}
	}
	// Saved rules lack those that a runtime writes. Only Docker's for IPv4 are known well enough to be filled in.
	isBridged := o.behind != nil && g.Bridged(o.behind)
	lacksRules := isBridged && rules == gen.RuleSourceSaved && (ipv6 || !IsDockers(o.behind.Container))
	switch {
	case reach != gen.ReachOpen && (o.unsure || lacksRules || (isBridged && o.inside == 0)):
		return gen.ReachUnknown
	case reach == gen.ReachClosed && rules == gen.RuleSourceSaved:
		return gen.ReachProbablyClosed
	}
	return reach
}

func reachOf(fateOf func(Visitor) packet.Fate) gen.Reach {
	switch strangers := fateOf(Stranger); {
	case strangers.Undecided():
		return gen.ReachUnknown
	case strangers.MayPass:
		return gen.ReachOpen
	case fateOf(Anyone).MayPass:
		return gen.ReachRestricted
	}
	return gen.ReachClosed
}

// forwarding says how the kernel readdresses a packet for a published port. It is nil where a process of the host takes it.
func (g *Graph) forwarding(o *Opening, ipv6 bool) func(packet.Packet) packet.Packet {
	if !g.isForwardedTo(o.behind) {
		return nil
	}
	inside := cmp.Or(o.inside, o.Port)
	if !ipv6 {
		return func(p packet.Packet) packet.Packet { return g.forward(p, o.behind, inside) }
	}
	// Only a container with an IPv6 address is forwarded to. The runtime's rule that accepts its port names that address.
	bridge := g.interfaceTo(g.addressOf(o.behind))
	for _, chain := range pick.Where(g.Firewall.Chains6, func(c gen.FirewallChain) bool { return c.Name == "DOCKER" }) {
		for _, rule := range chain.Rules {
			value := func(field gen.PacketField) string {
				return pick.Last(pick.First(rule.Conditions, func(c gen.FirewallCondition) bool { return c.Field == field }).Values)
			}
			to, err := netip.ParsePrefix(value(gen.PacketFieldDestination))
			if err == nil && value(gen.PacketFieldOut) == bridge && value(gen.PacketFieldPort) == strconv.FormatInt(inside, 10) {
				return func(p packet.Packet) packet.Packet {
					p = g.forward(p, o.behind, inside)
					p.Destination = to.Addr()
					return p
				}
			}
		}
	}
	return nil
}
