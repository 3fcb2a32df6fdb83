package topology

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/packet"
	"guardian/internal/pick"
)

// What the host's firewall does to a visitor, and to one workload's connections to another.

const everywhere = "0.0.0.0/0"

// IsPublic reports whether a port is published on more than the loopback.
func IsPublic(b gen.ContainerBindings) bool { return b.Host == "" || !isLoopback(b.Host) }

// A WebPort is port 80 or 443 of the host, with the sites behind it.
type WebPort struct {
	Port   int64
	Sites  []*Site
	behind *Workload // the container that it is published for, or nil
	inside int64

	ipv6Only bool
}

// WebPorts returns the host's ports 80 and 443, if sites are behind them. It leaves out a proxy's stock page, and what listens only on the
// loopback.
func (g *Graph) WebPorts() (webPorts []*WebPort) {
	for _, site := range pick.Where(g.Sites, func(s *Site) bool { return s.Host != "" || s.HasBackends() }) {
		for _, e := range site.Entrances {
			if e.Listener == nil || e.Listener.Loopback || (e.Public != httpPort && e.Public != httpsPort) {
				continue
			}
			namespace := e.Listener.Namespace
			if binding := g.binding(namespace, e.Listener.Port); namespace != "" && (binding.Port == 0 || !IsPublic(binding)) {
				continue
			}
			webPort := pick.First(webPorts, func(d *WebPort) bool { return d.Port == e.Public })
			if webPort == nil {
				webPort = &WebPort{Port: e.Public, behind: g.workloads[ContainerSubject(namespace)], inside: e.Listener.Port}
				webPort.ipv6Only = true
				webPorts = append(webPorts, webPort)
			}
			webPort.ipv6Only = webPort.ipv6Only && namespace == "" && !e.Listener.takesIPv4()
			if pick.Last(webPort.Sites) != site {
				webPort.Sites = append(webPort.Sites, site)
			}
		}
	}
	return webPorts
}

// A Visitor is whom a web port is tried for.
type Visitor int

// The visitors.
const (
	Stranger Visitor = iota // from the internet, and named in no rule
	Invited                 // anyone whom a rule lets in to that very port
	Anyone                  // also one whom a rule trusts with every port
)

// These stand for the internet. Nothing is sent to them. They are in no reserved range, since some firewalls drop those.
var (
	strangersAddress  = netip.AddrFrom4([4]byte{44, 55, 66, 77})
	strangersAddress6 = netip.AddrFrom16([16]byte{0x2a, 0x0f, 0x44, 0x55, 15: 0x77})
)

// FollowVisitor follows a visitor's packet through the firewall to a web port.
func (g *Graph) FollowVisitor(webPort *WebPort, who Visitor) packet.Fate {
	p := g.visitorsPacket(who, webPort.ipv6Only)
	p.Port = webPort.Port
	if g.isForwardedTo(webPort.behind) {
		return packet.Through(g.Firewall.Chains, gen.FirewallChainHookForward, g.forward(p, webPort.behind, webPort.inside))
	}
	if own := g.outerAddresses(webPort.ipv6Only); own != nil {
		p.Destination = own[0]
	}
	return packet.Through(g.chainsOf(webPort.ipv6Only), gen.FirewallChainHookInput, p)
}

func (g *Graph) chainsOf(ipv6 bool) []gen.FirewallChain {
	if ipv6 {
		return g.Firewall.Chains6
	}
	return g.Firewall.Chains
}

// visitorsPacket returns a visitor's first packet, with no destination yet.
func (g *Graph) visitorsPacket(who Visitor, ipv6 bool) packet.Packet {
	p := packet.Packet{AnyIn: who != Stranger, Untrusted: who == Invited, InnerInterfaces: []string{"lo"}}
	p.InnerSubnets = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")}
	for _, route := range g.Stack.Interfaces {
		if subnet, err := netip.ParsePrefix(route.Subnet); err == nil && slices.Contains(g.Stack.Bridges, route.Subnet) {
			p.InnerInterfaces = append(p.InnerInterfaces, route.Name)
			p.InnerSubnets = append(p.InnerSubnets, subnet)
		}
	}
	if who == Stranger {
		p.Source = strangersAddress
		p.In = cmp.Or(g.outerInterface(), "eth0")
		if ipv6 {
			p.Source = strangersAddress6
		}
	}
	return p
}

// outerInterface returns the interface of the default route, or else the first that is no bridge of containers.
func (g *Graph) outerInterface() (outer string) {
	for _, route := range g.Stack.Interfaces {
		if !slices.Contains(g.Stack.Bridges, route.Subnet) && (outer == "" || route.Subnet == everywhere) {
			outer = route.Name
		}
	}
	return outer
}

// outerAddresses returns the host's own addresses that the internet may be able to reach.
func (g *Graph) outerAddresses(ipv6 bool) []netip.Addr {
	return pick.Where(parseAddresses(g.Stack.Addresses), func(a netip.Addr) bool { return a.Is6() == ipv6 && g.facesOut(a) })
}

// facesOut reports whether the internet may be able to reach an address. A private IPv4 address on the outer interface counts, since a
// cloud maps a public one to it.
func (g *Graph) facesOut(address netip.Addr) bool {
	if address.Is6() {
		return !address.IsPrivate()
	}
	isPrivate := address.IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(address) // the range of Tailscale and the like
	return !isPrivate || (g.interfaceTo(address) == g.outerInterface() && !g.isTailscaleAddress(address))
}

// isTailscaleAddress reports whether an address is of the shared range, and only the default route covers it. Tailscale keeps its routes
// in a table of its own.
func (g *Graph) isTailscaleAddress(address netip.Addr) bool {
	return !address.IsPrivate() && !slices.ContainsFunc(g.Stack.Interfaces, func(route gen.StackInterfaces) bool {
		subnet, err := netip.ParsePrefix(route.Subnet)
		return err == nil && subnet.Bits() > 0 && subnet.Contains(address)
	})
}

// isForwardedTo reports whether the kernel passes a container's visitors on, with no process of the host between. w may be nil.
func (g *Graph) isForwardedTo(w *Workload) bool {
	return w != nil && g.Bridged(w) && (g.HasDockerRules() || !IsDockers(w.Container))
}

// forward readdresses a packet to a container's port.
func (g *Graph) forward(p packet.Packet, to *Workload, inside int64) packet.Packet {
	p.Destination = g.addressOf(to)
	p.OriginalPort = p.Port
	p.Port = inside
	p.Translated = true
	p.Out = g.interfaceTo(p.Destination)
	return p
}

// MayBeIPv6WebPort reports whether a listener is on port 80 or 443 and has no IPv4 address.
func MayBeIPv6WebPort(l gen.Listener) bool {
	return (l.Port == httpPort || l.Port == httpsPort) && len(l.Addresses) > 0 && !firstIPv4(l.Addresses).IsValid()
}

// takesIPv4 reports whether a listener takes connections over IPv4. The kernel does not show that of one on ::, which is taken to unless
// it is nginx's.
func (l *Listener) takesIPv4() bool {
	isNginx := l.Workload != nil && l.Workload.Engine == gen.EngineNginx
	return len(l.Addresses) == 0 || firstIPv4(l.Addresses).IsValid() || (slices.Contains(l.Addresses, "::") && !isNginx)
}

// IsDockers reports whether a container belongs to the system's own Docker.
func IsDockers(c *gen.Container) bool { return c.Runtime == "" || c.Runtime == "docker" }

// HasDockerRules reports whether the chains are there with which Docker leads packets to its containers and away from them.
func (g *Graph) HasDockerRules() bool {
	return slices.ContainsFunc(g.Firewall.Chains, func(c gen.FirewallChain) bool {
		return (c.Name == "DOCKER" && strings.HasSuffix(c.Table, " nat")) || c.Table == "ip docker-bridges"
	})
}

// FollowLink follows a link's first packet through the firewall. A packet that never meets the host's firewall, or whose way is not known,
// passes.
func (g *Graph) FollowLink(l *Link) packet.Fate {
	passes := packet.Fate{MayPass: true}
	if l.From == nil || l.Reach != Open || l.Socket != "" {
		return passes
	}
	through := func(hook gen.FirewallChainHook, p packet.Packet) packet.Fate {
		return packet.Through(g.Firewall.Chains, hook, p)
	}
	p := packet.Packet{Port: l.Inside, Destination: firstIPv4(l.Addresses)}
	p.Out = g.interfaceTo(p.Destination)
	switch from, to := l.From.Namespace, l.Namespace; {
	case !p.Destination.IsValid():
	case from == "" && to == "":
		p.Source, p.Out = p.Destination, "lo"
		leaves := through(gen.FirewallChainHookOutput, p)
		p.In, p.Out = "lo", ""
		return leaves.Then(through(gen.FirewallChainHookInput, p))
	case from == "" && g.onBridge(p.Destination.String()):
		return through(gen.FirewallChainHookOutput, p)
	case from == to || !g.Bridged(l.From):
	case to == "":
		p.Source = g.addressOf(l.From)
		p.In = g.interfaceTo(p.Source)
		p.Out = ""
		return through(gen.FirewallChainHookInput, p)
	case g.Kernel.FiltersBridges && l.Through == 0:
		return g.followOverBridge(l)
	}
	return passes
}

// followOverBridge follows a packet between two containers, on a network that both are on.
func (g *Graph) followOverBridge(l *Link) packet.Fate {
	server := g.NetworkOwner(&Workload{Namespace: l.Namespace})
	for _, own := range g.NetworkOwner(l.From).Networks {
		theirs := pick.First(server.Networks, func(n gen.ContainerNetworks) bool { return n.Name == own.Name })
		p := packet.Packet{Port: l.Inside, Source: firstIPv4([]string{own.Address}), Destination: firstIPv4([]string{theirs.Address})}
		if p.Source.IsValid() && p.Destination.IsValid() {
			p.In = g.interfaceTo(p.Source)
			p.Out = g.interfaceTo(p.Destination)
			return packet.Through(g.Firewall.Chains, gen.FirewallChainHookForward, p)
		}
	}
	return packet.Fate{MayPass: true}
}

func (g *Graph) addressOf(w *Workload) netip.Addr {
	return firstIPv4(pick.Each(g.NetworkOwner(w).Networks, func(n gen.ContainerNetworks) string { return n.Address }))
}

func firstIPv4(addresses []string) netip.Addr {
	return pick.First(parseAddresses(addresses), netip.Addr.Is4)
}

func parseAddresses(texts []string) (addresses []netip.Addr) {
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// interfaceTo names the interface of the narrowest route to an address.
func (g *Graph) interfaceTo(address netip.Addr) (name string) {
	narrowest := -1
	for _, route := range g.Stack.Interfaces {
		if subnet, err := netip.ParsePrefix(route.Subnet); err == nil && subnet.Contains(address) && subnet.Bits() > narrowest {
			name = route.Name
			narrowest = subnet.Bits()
		}
	}
	return name
}
