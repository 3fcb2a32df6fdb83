package topology

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
)

// entranceAddress returns the host and port to dial for a site's address. For a container it takes the published port, as visitors do.
func (g *Graph) entranceAddress(e *Entrance) string {
	l := e.Listener
	isOneAddress := IsIP(e.Host) && e.Host != "0.0.0.0" && e.Host != "::"
	switch {
	case l.Namespace != "":
		return cmp.Or(g.publishedAddress(l), g.bridgeAddress(l))
	case e.Host == "::" && !slices.Contains(l.Addresses, "0.0.0.0"):
		return hostPort("::1", l.Port)
	case isOneAddress && (slices.Contains(l.Addresses, e.Host) || slices.Contains(g.Stack.Addresses, e.Host)):
		return g.ownAddress(e.Host, l.Port)
	}
	return g.listenerAddress(l)
}

// EntranceAddress returns where a request for a name and a port goes, if they are those of one of the host's own sites.
func (g *Graph) EntranceAddress(wire gen.Wire, host string, port int64) (address string, _ *Site) {
	for _, site := range g.Sites {
		if !slices.Contains(site.Config.Names, strings.ToLower(host)) {
			continue
		}
		for _, e := range site.Entrances {
			if e.Wire == wire && e.Public == port && e.Listener != nil && !e.Listener.Idle && e.Socket == "" {
				return g.entranceAddress(e), site
			}
		}
	}
	return "", nil
}

func hostPort(host string, port int64) string {
	return net.JoinHostPort(host, strconv.FormatInt(port, 10))
}

// ownAddress joins a host and a port, or returns "" for an address that this host does not hold. A server can listen on one that another
// machine holds, as the standby of a pair does on their floating address.
func (g *Graph) ownAddress(host string, port int64) string {
	if !g.hasAddress(host) {
		return ""
	}
	return hostPort(host, port)
}

func (g *Graph) hasAddress(host string) bool {
	return isLoopback(host) || slices.Contains(g.Stack.Addresses, host)
}

// listenerAddress returns where to dial a listener in the host's network, or "" if it has none of the host's addresses.
func (g *Graph) listenerAddress(l *Listener) string {
	if host := pick.First(append([]string{localAddress(l)}, l.Addresses...), g.hasAddress); host != "" {
		return hostPort(host, l.Port)
	}
	return ""
}

// localAddress returns an address at which a listener in the host's network is reached.
func localAddress(l *Listener) string {
	if len(l.Addresses) == 0 || l.accepts([]string{"127.0.0.1"}) {
		return "127.0.0.1"
	}
	return l.Addresses[0]
}

func (g *Graph) publishedAddress(l *Listener) string {
	if binding := g.binding(l.Namespace, l.Port); binding.Port != 0 && !l.Loopback {
		return g.ownAddress(cmp.Or(binding.Host, "127.0.0.1"), binding.Port)
	}
	return ""
}

// bridgeAddress returns where to dial a container's listener directly. It is "" if the host has no bridge to the container, whose
// address could then be another machine's.
func (g *Graph) bridgeAddress(l *Listener) string {
	for _, network := range g.NetworkOwner(&Workload{Namespace: l.Namespace}).Networks {
		if g.onBridge(network.Address) && l.accepts([]string{network.Address}) {
			return hostPort(network.Address, l.Port)
		}
	}
	return ""
}
