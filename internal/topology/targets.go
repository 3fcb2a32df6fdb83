package topology

import (
	"cmp"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
)

// A Reach is what a client meets at an address.
type Reach int

// What a client can meet.
const (
	Unknown        Reach = iota // it is on another machine, or the tables that would tell were not read
	Open                        // something listens there
	Closed                      // nothing does
	BoundElsewhere              // the port is listened on, but only at other addresses
	NoSuchName                  // no container has the name or the address
	OtherNetwork                // one has it, on a network that the client is not on
)

// A Target is where an address leads, for one client.
type Target struct {
	Node      gen.Subject
	Reach     Reach
	Listener  *Listener
	Owner     *Workload   // who listens there, or is meant to
	OwnedBy   gen.Basis   // how that is known
	Namesakes []*Workload // the containers of different services that the name leads to, if there are several
	Namespace string
	Inside    int64    // the port in that network
	Addresses []string // that the host or name stands for
	Through   int64    // the host's port, if it is a published one
}

// Broken reports whether no connection can reach a target.
func (t Target) Broken() bool { return t.Reach != Unknown && t.Reach != Open }

// FormatAddress spells an address as a setting would have it.
func FormatAddress(a gen.Address) string {
	switch {
	case a.Socket != "":
		return a.Socket
	case a.Port == 0:
		return a.Host
	}
	return net.JoinHostPort(cmp.Or(a.Host, "*"), strconv.FormatInt(a.Port, 10))
}

// Resolve follows an address from a client, as the kernel and the runtime's resolver would.
func (g *Graph) Resolve(from *Workload, a gen.Address) Target {
	from = cmp.Or(from, g.outside)
	host := strings.ToLower(a.Host)
	var t Target
	switch {
	case a.Socket != "":
		t = g.atSocket(from, a.Socket)
	case isLoopback(host):
		t = g.atPort(from.Namespace, loopbackAddresses(host), a.Port)
	case IsIP(host):
		t = g.atAddress(host, a.Port)
	default:
		t = g.atName(from, host, a.Port)
	}
	if t.Node.Name == "" { // what a name means depends on who asks
		t.Node = gen.Subject{Type: gen.SubjectTypePort, Name: FormatAddress(a) + " from " + from.Name}
	}
	if t.Reach == Closed && t.Owner == nil {
		t.Owner, t.OwnedBy = g.meantOwner(from, t, a)
	}
	return t
}

func loopbackAddresses(host string) []string {
	switch {
	case host == "0.0.0.0":
		return []string{"127.0.0.1"}
	case host == "::":
		return []string{"::1"}
	case IsIP(host):
		return []string{host}
	}
	return []string{"127.0.0.1", "::1"}
}

func (g *Graph) atSocket(from *Workload, socket string) Target {
	onHost := from.HostPath(socket)
	t := Target{Node: gen.Subject{Type: gen.SubjectTypePort, Name: cmp.Or(onHost, from.Name+":"+socket)}, Namespace: from.Namespace}
	file := pick.OrZero(g.Inspection(from, socket))
	final := cmp.Or(file.LeadsTo, socket)
	t.Listener = pick.First(g.Listeners, func(l *Listener) bool { return l.Socket != "" && sameFile(from, final, l) })
	if t.Listener == nil && file.Path != "" && file.Gap == nil { // a server may have bound it under a relative or a linked path
		t.Listener = pick.Only(g.Listeners, func(l *Listener) bool {
			return path.Base(l.Socket) == path.Base(final) && pick.OrZero(l.Workload).Within == from.Within
		})
	}
	gone := pick.OrZero(file.Gap) == gen.GapMissing
	switch {
	case t.Listener != nil && !gone:
		t.Reach = Open
	case gone, g.Ports.Gap == nil && file.Gap == nil && !slices.Contains(g.Stack.UnreadNetworks, from.Namespace):
		t.Reach = Closed
	}
	if t.Listener != nil {
		t.Owner, t.OwnedBy = t.Listener.Workload, gen.BasisObserved
	}
	return t
}

// sameFile reports whether a client's path is a listener's socket, which two containers can share through a volume.
func sameFile(from *Workload, socket string, l *Listener) bool {
	owner := cmp.Or(l.Workload, &Workload{})
	if owner.Within == from.Within {
		return SocketPath(socket) == SocketPath(l.Socket)
	}
	onHost := SocketPath(cmp.Or(from.HostPath(socket), from.HostPath(SocketPath(socket))))
	return onHost != "" && onHost == SocketPath(cmp.Or(owner.HostPath(l.Socket), owner.HostPath(SocketPath(l.Socket))))
}

func (g *Graph) atPort(namespace string, addresses []string, port int64) Target {
	t := Target{Node: PortSubject(namespace, port), Namespace: namespace, Inside: port, Addresses: addresses}
	if w, binding := g.publisher(namespace, port); w != nil {
		if binding.Host != "" && !slices.Contains(addresses, binding.Host) {
			t.Reach, t.Owner, t.OwnedBy = BoundElsewhere, w, gen.BasisObserved
			t.Listener = &Listener{Listener: gen.Listener{Port: port, Addresses: []string{binding.Host}}, Workload: w, Forwarded: true}
			return t
		}
		t = g.atContainer(w, binding.Inside)
		t.Through = port
		return t
	}
	listeners := g.ListenersOn(namespace, port)
	t.Listener = pick.First(listeners, func(l *Listener) bool { return l.accepts(addresses) })
	switch {
	case port == 0:
	case t.Listener != nil:
		t.Reach = Open
	case listeners != nil:
		t.Reach = BoundElsewhere
		t.Listener = listeners[0]
	case (namespace != "" || g.Ports.Gap == nil) && !slices.Contains(g.Stack.UnreadNetworks, namespace):
		t.Reach = Closed
	}
	if t.Listener != nil {
		t.Owner, t.OwnedBy = t.Listener.Workload, gen.BasisObserved
	}
	return t
}

// publisher finds the running container that a port of the host leads to.
func (g *Graph) publisher(namespace string, port int64) (*Workload, gen.ContainerBindings) {
	for _, c := range g.Containers.Containers {
		w := g.workloads[ContainerSubject(c.Name)]
		for _, binding := range c.Bindings {
			if namespace == "" && binding.Port == port && w.Running && !c.HostNetwork {
				return w, binding
			}
		}
	}
	return nil, gen.ContainerBindings{}
}

// atContainer resolves a port of a container, as it is met from outside it.
func (g *Graph) atContainer(w *Workload, port int64) Target {
	t := Target{Node: PortSubject(w.Name, port), Reach: Closed, Namespace: w.Namespace, Inside: port}
	if w.Running && w.Namespace != "" {
		addresses := pick.Each(w.Container.Networks, func(n gen.ContainerNetworks) string { return n.Address })
		t = g.atPort(w.Namespace, pick.Where(addresses, IsIP), port)
	}
	if t.Owner == nil {
		t.Owner = g.meantInside(w, port)
		t.OwnedBy = gen.BasisObserved
	}
	return t
}

// meantInside returns who should listen on a container's port: a program in it, a container that borrows its network, or itself.
func (g *Graph) meantInside(container *Workload, port int64) *Workload {
	guests := pick.Where(g.Workloads, func(w *Workload) bool {
		return w != container && w.Within != nil && (w.Within == container.Container || w.Within.Borrows == container.Name)
	})
	named := pick.First(guests, func(w *Workload) bool { return slices.ContainsFunc(w.Listens, atSamePlace(gen.Address{Port: port})) })
	if !container.Running {
		return container
	}
	return cmp.Or(named, pick.Only(guests, func(w *Workload) bool { return w.StaleNetwork || w.Crashed }), container)
}

func (g *Graph) atAddress(ip string, port int64) Target {
	if slices.Contains(g.Stack.Addresses, ip) {
		return g.atPort("", []string{ip}, port)
	}
	for _, c := range g.Containers.Containers {
		if slices.ContainsFunc(c.Networks, func(n gen.ContainerNetworks) bool { return n.Address == ip }) {
			return g.atContainer(g.workloads[ContainerSubject(c.Name)], port)
		}
	}
	if g.onBridge(ip) && g.Containers.Gap == nil {
		return Target{Reach: NoSuchName}
	}
	return Target{}
}
