package topology

import (
	"cmp"
	"slices"

	"guardian/gen"
	"guardian/internal/pick"
)

// A LoginAddress is a port or a socket at which a database can be logged in to.
type LoginAddress struct {
	Request
	Port int64 // as the server has it, or 0 for a socket
	// The kernel shows that it is this server's. Otherwise only the server's settings say so, and another program could hold it.
	Proven bool
}

// DatabaseServers returns the workloads that are PostgreSQL, MySQL or Redis. Debian's postgresql.service only starts the clusters' own
// units, and is left out.
func (g *Graph) DatabaseServers() []*Workload {
	return pick.Where(g.Workloads, func(w *Workload) bool {
		startsOthers := w.Service != nil && w.Service.SubState == "exited" && w.Processes == nil
		wasRunOnce := pick.OrZero(w.Container).OneOff && !w.Running && !w.Crashed
		return w.HasLogins() && !startsOthers && !wasRunOnce
	})
}

// HasLogins reports whether a workload is a database that host_databases can log in to.
func (w *Workload) HasLogins() bool { return w.IsDatabase() && w.Engine != gen.EngineMemcached }

// LoginAddresses returns a server's first socket and then its first port, of those that the host can reach.
func (g *Graph) LoginAddresses(w *Workload) (addresses []LoginAddress) {
	for _, wantsSocket := range []bool{true, false} {
		for _, l := range w.Listeners {
			// Only root sees which process listens, and so what it speaks.
			speaks := l.Wire == gen.Wire(w.Engine) || (l.Wire == "" && l.Owner == nil)
			if request := g.requestTo(l, gen.Wire(w.Engine)); request != nil && speaks && (l.Socket != "") == wantsSocket {
				proven := l.Owner != nil || (l.Namespace != "" && l.Namespace == w.Name)
				addresses = append(addresses, LoginAddress{Request: *request, Port: l.Port, Proven: proven})
				break
			}
		}
	}
	return addresses
}

// DatabaseProbe returns the probe that asks a database whether it answers, or nil if it can be sent none.
func (g *Graph) DatabaseProbe(w *Workload) *Request {
	return cmp.Or(pick.Each(w.Listeners, g.protocolRequest)...)
}

// ClientWorkloads counts the TCP connections that each workload has to a server, the most first.
func (g *Graph) ClientWorkloads(server *Workload) (clients []gen.DatabaseClient) {
	for _, c := range g.Stack.Connections {
		client := g.Owner(c.Owner)
		if g.Resolve(client, gen.Address{Host: c.Host, Port: c.Port}).Owner != server {
			continue
		}
		if i := slices.IndexFunc(clients, func(known gen.DatabaseClient) bool { return *known.From == client.Name }); i >= 0 {
			clients[i].Count += c.Count
		} else {
			clients = append(clients, gen.DatabaseClient{From: &client.Name, Count: c.Count})
		}
	}
	slices.SortFunc(clients, func(a, b gen.DatabaseClient) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(*a.From, *b.From))
	})
	return clients
}

// OpenConnections counts the connections to a server that the host shows without a login.
func (g *Graph) OpenConnections(w *Workload) int64 {
	open := int64(len(g.Sessions(w)))
	for _, l := range w.Ports() {
		open = max(open, l.Connections+l.UnixConnections)
	}
	return open
}

// ContainerAt names the container that has an address, or else gives the address back.
func (g *Graph) ContainerAt(address string) string {
	return cmp.Or(pick.Only(g.Containers.Containers, func(c gen.Container) bool {
		return address != "" && slices.ContainsFunc(c.Networks, func(n gen.ContainerNetworks) bool { return n.Address == address })
	}).Name, address)
}
