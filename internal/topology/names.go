package topology

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
)

// How a name leads to a container, or to the host.

const (
	hostGateway   = "host-gateway"
	defaultBridge = "bridge" // Docker resolves no names on it
	desktopHost   = "host.docker.internal"
)

// atName resolves a host name as the client's resolver would.
func (g *Graph) atName(from *Workload, name string, port int64) Target {
	client := g.NetworkOwner(from)
	fixed := g.Stack.HostNames
	if from.Within != nil {
		fixed = slices.Concat(from.Within.ExtraHosts, client.ExtraHosts)
	}
	if entry := pick.First(fixed, func(h gen.HostName) bool { return h.Name == name }); entry.Address != "" {
		return g.atFixedName(from, entry.Address, port)
	}
	named := pick.Where(g.Workloads, func(w *Workload) bool { return w.Container != nil && hasName(w.Container, name) })
	reached := pick.Where(named, func(w *Workload) bool {
		if from.Engine == gen.EngineTraefik && strings.EqualFold(w.Name, name) { // it asks the runtime for the address
			return from.Namespace == "" || w.Namespace == "" || sharedNetwork(client, g.NetworkOwner(w))
		}
		return answersTo(w.Container, client, name)
	})
	running := pick.Where(reached, func(w *Workload) bool { return w.Running })
	switch {
	case running != nil && running[0].Namespace == "":
		return g.atPort("", nil, port)
	case running != nil:
		return g.atOneOf(from, running, port)
	case reached != nil:
		return g.atContainer(nearest(from, reached), port)
	case named != nil:
		return Target{Reach: OtherNetwork, Owner: nearest(from, named), OwnedBy: gen.BasisObserved}
	case from.Namespace != "" && (!strings.Contains(name, ".") || name == desktopHost):
		return Target{Reach: NoSuchName}
	}
	return Target{}
}

// atFixedName resolves what /etc/hosts or a container's extra hosts give for a name.
func (g *Graph) atFixedName(from *Workload, address string, port int64) Target {
	if linked := g.workloads[ContainerSubject(address)]; linked != nil {
		return g.atContainer(linked, port)
	}
	if address == hostGateway {
		gateway := pick.First(g.NetworkOwner(from).Networks, func(n gen.ContainerNetworks) bool { return n.Gateway != "" }).Gateway
		bridges := pick.Where(g.Stack.Addresses, g.onBridge)
		return g.atPort("", append(bridges, cmp.Or(gateway, "0.0.0.0")), port)
	}
	if !IsIP(address) {
		return Target{}
	}
	return g.Resolve(from, gen.Address{Host: address, Port: port})
}

// atOneOf resolves a name that several running containers may have. The replicas of one service count as one owner.
func (g *Graph) atOneOf(from *Workload, running []*Workload, port int64) Target {
	t := g.atContainer(nearest(from, running), port)
	for _, w := range running {
		t.Addresses = append(t.Addresses, pick.Each(w.Container.Networks, func(n gen.ContainerNetworks) string { return n.Address })...)
		if w.Project() != running[0].Project() || w.Container.Service != running[0].Container.Service {
			t.Namesakes = running
		}
	}
	if t.Namesakes != nil {
		t.Node = gen.Subject{}
	}
	return t
}

// nearest picks one of several containers. It prefers one of the client's own project, and one that runs.
func nearest(from *Workload, containers []*Workload) *Workload {
	own := pick.Where(containers, func(w *Workload) bool { return w.Project() == from.Project() })
	runs := func(w *Workload) bool { return w.Running }
	return cmp.Or(pick.First(own, runs), pick.Last(own), pick.First(containers, runs), containers[0])
}

// NetworkOwner returns the container whose networks a workload is on. It is empty for a workload on the host's.
func (g *Graph) NetworkOwner(w *Workload) gen.Container {
	if owner := g.workloads[ContainerSubject(w.Namespace)]; owner != nil {
		return pick.OrZero(owner.Container)
	}
	return gen.Container{}
}

func hasName(c *gen.Container, name string) bool {
	return !c.OneOff && (strings.EqualFold(c.Name, name) || strings.EqualFold(c.Service, name) ||
		slices.ContainsFunc(c.Networks, func(n gen.ContainerNetworks) bool { return slices.Contains(n.Aliases, name) }))
}

// answersTo reports whether the resolver gives a client a container for a name.
func answersTo(c *gen.Container, client gen.Container, name string) bool {
	return slices.ContainsFunc(c.Networks, func(n gen.ContainerNetworks) bool {
		known := strings.EqualFold(c.Name, name) || slices.Contains(n.Aliases, name)
		return known && n.Name != defaultBridge && onNetwork(client, n.Name)
	})
}

func sharedNetwork(a, b gen.Container) bool {
	return slices.ContainsFunc(a.Networks, func(n gen.ContainerNetworks) bool { return onNetwork(b, n.Name) })
}

func onNetwork(c gen.Container, network string) bool {
	return slices.ContainsFunc(c.Networks, func(n gen.ContainerNetworks) bool { return n.Name == network })
}
