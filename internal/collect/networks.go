package collect

import (
	"context"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/socket"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// readNetworks finds the listeners and connections of the host, and of each network that a running container has.
func (l *loader) readNetworks(ctx context.Context) {
	all := l.scene.Containers.Containers
	s := &l.scene.Stack
	l.scene.Ports = l.sockets.Ports(l.table)
	NameForwarders(all, l.scene.Ports)
	l.scene.Ports.Listeners = withoutRestarting(all, l.scene.Ports.Listeners)
	s.Listeners = l.sockets.UnixListeners(l.table)
	s.Connections = l.sockets.Connections(l.table)
	s.UnreadNetworks = nil

	var names []string
	pids := map[string]int64{} // a process in each network
	for _, c := range all {
		if name, _ := topology.Namespace(c, all); name == c.Name && (c.State == "running" || c.State == "paused") {
			names = append(names, name)
			isInside := func(p gen.Process) bool { return pick.OrZero(p.Container) == name && p.State != "Z" }
			pids[name] = pick.First(l.table.Processes.Processes, isInside).PID
		}
	}
	inside := pick.Each(names, func(name string) int64 { return pids[name] })
	tables := l.Sockets.ReadInside(ctx, pick.Where(inside, func(pid int64) bool { return pid != 0 }))
	for _, name := range names {
		if table := tables[pids[name]]; table != nil {
			l.addNetwork(name, table)
		} else {
			s.UnreadNetworks = append(s.UnreadNetworks, name)
		}
	}
}

func (l *loader) addNetwork(name string, table *socket.Table) {
	s := &l.scene.Stack
	for _, listener := range slices.Concat(table.Ports(l.table).Listeners, table.UnixListeners(l.table)) {
		listener.Namespace = name
		s.Listeners = append(s.Listeners, listener)
	}
	for _, connection := range table.Connections(l.table) {
		connection.Namespace = name
		s.Connections = append(s.Connections, connection)
	}
}

// listeners returns those of the host and of every container's network.
func (l *loader) listeners() []gen.Listener {
	return slices.Concat(l.scene.Ports.Listeners, l.scene.Stack.Listeners)
}

// nameWires sets the protocol that is spoken at each listener whose process is a known server.
func (l *loader) nameWires() {
	owners := map[int64]*mappedWorkload{} // a program comes after its manager, and so wins
	for _, m := range l.workloads {
		for _, p := range m.processes {
			owners[p.PID] = m
		}
	}
	ports := map[int64]int{}
	for _, listener := range l.listeners() {
		if listener.Socket == "" && listener.Protocol == gen.ProtocolTCP {
			ports[pick.OrZero(listener.Owner).PID]++
		}
	}
	for _, listeners := range [][]gen.Listener{l.scene.Ports.Listeners, l.scene.Stack.Listeners} {
		for i, listener := range listeners {
			if pid := pick.OrZero(listener.Owner).PID; owners[pid] != nil && owners[pid].described {
				listeners[i].Wire = owners[pid].wireAt(listener, ports[pid] == 1)
			}
		}
	}
}

// wireAt returns the protocol of a listener. It prefers what the settings say of that very address, but a server may listen
// elsewhere than they say.
func (m *mappedWorkload) wireAt(listener gen.Listener, isOnlyPort bool) gen.Wire {
	isIt := func(a gen.Address) bool {
		return a.Port == listener.Port && topology.SocketPath(a.Socket) == topology.SocketPath(listener.Socket)
	}
	if wire := pick.First(m.Listens, isIt).Wire; wire != "" {
		return wire
	}
	holder := pick.First(m.processes, func(p gen.Process) bool { return p.PID == listener.Owner.PID })
	switch engine := engineOf(holder); {
	case isSecondaryPort(engine, listener, holder):
		return gen.WireOther
	case topology.IsDatabase(gen.Wire(engine)):
		return gen.Wire(engine)
	case engine == gen.EnginePHPFPM:
		return gen.WireFastcgi
	case engine == gen.EngineWeb && m.Engine == engine && len(m.Listens) == 1 && listener.Socket == "" && isOnlyPort:
		return m.Listens[0].Wire
	}
	return ""
}

// isSecondaryPort reports whether a database speaks another protocol than its own at a listener: to the rest of a cluster, or
// MySQL's X protocol.
func isSecondaryPort(engine gen.Engine, listener gen.Listener, holder gen.Process) bool {
	const clusterBus = 10000 // Redis adds this to its port
	switch engine {
	case gen.EngineRedis:
		return listener.Port > clusterBus && strings.Contains(holder.Title, "[cluster]")
	case gen.EngineMysql:
		return slices.Contains([]int64{33060, 33061, 4444, 4567, 4568}, listener.Port) || strings.Contains(listener.Socket, "mysqlx")
	default:
		return false
	}
}

// readHostNames gives the names in /etc/hosts, which a host may lack.
func (l *loader) readHostNames(ctx context.Context) (names []gen.HostName) {
	text, _ := l.Files.Text(ctx, "/etc/hosts")
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(strings.ToLower(line))
		for i := 1; i < len(fields) && len(names) < limit.HostsFileNames; i++ {
			names = append(names, gen.HostName{Name: fields[i], Address: fields[0]})
		}
	}
	return names
}
