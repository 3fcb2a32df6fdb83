package topology

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
)

// A Listener is a TCP port or a Unix socket that something listens on, in any network.
type Listener struct {
	gen.Listener
	Workload  *Workload  // nil if only root could see it
	Idle      bool       // systemd holds it for a service that it would start
	Forwarded bool       // the container runtime holds it for a published port
	Probe     *gen.Probe // in its own protocol, unless that is HTTP
}

type portKey struct {
	namespace string
	port      int64
}

func (g *Graph) addListeners() {
	for _, seen := range slices.Concat(g.Ports.Listeners, g.Stack.Listeners) {
		if seen.Protocol == gen.ProtocolUDP {
			continue
		}
		l := &Listener{Listener: seen}
		g.Listeners = append(g.Listeners, l)
		if l.Socket == "" {
			key := portKey{l.Namespace, l.Port}
			g.ports[key] = append(g.ports[key], l)
		}
		g.findOwner(l)
	}
	for _, l := range g.Listeners {
		if request := g.protocolRequest(l); request != nil {
			l.Probe = g.probes[request.Key()]
		}
	}
}

// findOwner sets a listener's workload. It goes by the settings where the kernel names no process, or only systemd.
func (g *Graph) findOwner(l *Listener) {
	l.Idle = l.Owner != nil && l.Owner.Process == "systemd"
	switch {
	case l.Owner != nil && !l.Idle:
		l.Workload = g.Owner(*l.Owner)
		l.Forwarded = l.Socket == "" && l.Namespace != l.Workload.Namespace && l.Workload.Container != nil
	case l.Namespace != "" && !l.Idle:
		l.Workload = g.workloads[ContainerSubject(l.Namespace)]
	default:
		wanted := gen.Address{Port: l.Port, Socket: l.Socket}
		l.Workload = pick.First(g.Workloads, func(w *Workload) bool {
			return (w.Running || l.Idle) && w.Namespace == l.Namespace && slices.ContainsFunc(w.Listens, atSamePlace(wanted))
		})
	}
	if l.Workload == nil || l.Forwarded {
		return
	}
	l.Workload.Listeners = append(l.Workload.Listeners, l)
	l.Wire = cmp.Or(l.Wire, pick.First(l.Workload.Listens, atSamePlace(gen.Address{Port: l.Port, Socket: l.Socket})).Wire)
}

// atSamePlace returns a test for the addresses that have the wanted port or socket, whatever their host.
func atSamePlace(wanted gen.Address) func(gen.Address) bool {
	return func(a gen.Address) bool {
		return a.Port == wanted.Port && SocketPath(a.Socket) == SocketPath(wanted.Socket)
	}
}

// SocketPath spells a socket's path in one way, since /var/run is a link to /run.
func SocketPath(path string) string {
	if rest, found := strings.CutPrefix(path, "/var/run/"); found {
		return "/run/" + rest
	}
	return path
}

// ListenersOn returns the listeners on a TCP port of a network.
func (g *Graph) ListenersOn(namespace string, port int64) []*Listener {
	return g.ports[portKey{namespace, port}]
}

// Subject returns a listener's workload, or else its port.
func (l *Listener) Subject() gen.Subject {
	if l.Workload == nil {
		return PortSubject(l.Namespace, l.Port)
	}
	return l.Workload.Subject
}

// Place names a listener's socket or port, for a sentence.
func (l *Listener) Place() string { return cmp.Or(l.Socket, "port "+strconv.FormatInt(l.Port, 10)) }

// PortSubject returns the subject of a port. That of a port of the host has only its number.
func PortSubject(namespace string, port int64) gen.Subject {
	name := strconv.FormatInt(port, 10)
	if namespace != "" {
		name = namespace + ":" + name
	}
	return gen.Subject{Type: gen.SubjectTypePort, Name: name}
}

// accepts reports whether a connection to any of some addresses would reach it. A listener on :: is taken to accept IPv4 too.
func (l *Listener) accepts(addresses []string) bool {
	if len(l.Addresses) == 0 || len(addresses) == 0 || slices.Contains(l.Addresses, "::") {
		return true
	}
	return slices.ContainsFunc(addresses, func(address string) bool {
		return slices.Contains(l.Addresses, address) || (slices.Contains(l.Addresses, "0.0.0.0") && !strings.Contains(address, ":"))
	})
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "" || host == "localhost" || host == "ip6-localhost" || (err == nil && (ip.IsLoopback() || ip.IsUnspecified()))
}

// IsIP reports whether a host is an IP address, and not a name.
func IsIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// onBridge reports whether the host reaches an address on a bridge of its own containers.
func (g *Graph) onBridge(address string) bool {
	ip, err := netip.ParseAddr(address)
	return err == nil && slices.ContainsFunc(g.Stack.Bridges, func(subnet string) bool {
		prefix, err := netip.ParsePrefix(subnet)
		return err == nil && prefix.Contains(ip)
	})
}
