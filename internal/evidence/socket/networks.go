package socket

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/process"
	"guardian/internal/target"
)

// This file has what the map needs beyond the host's ports: Unix sockets, clients' connections, and the networks of containers.

// ReadInside reads the sockets in the network namespace of each process. One that cannot be read has no table.
func (s *Source) ReadInside(ctx context.Context, pids []int64) map[int64]*Table {
	tables := map[int64]*Table{}
	if len(pids) == 0 {
		return tables
	}
	names := []string{"uptime"} // so that the batch is not empty when every process has ended
	for _, pid := range pids {
		dir := strconv.FormatInt(pid, 10)
		names = append(names, dir+"/net/tcp", dir+"/net/tcp6", dir+"/net/unix")
	}
	snapshot, err := s.target.Snapshot(ctx, target.Batch{Proc: names})
	if err != nil {
		return tables
	}
	defer snapshot.Release()
	read, _ := evidence.Each(ctx, pids, limit.NetworksAtOnce, func(_ context.Context, pid int64) (*Table, error) {
		proc, err := procfs.NewFS(snapshot.Procfs + "/" + strconv.FormatInt(pid, 10))
		if err != nil {
			return &Table{err: err}, nil //nolint:nilerr // the other networks are still read
		}
		table, err := readTable(proc, false)
		table.err = err
		return table, nil
	})
	for i, table := range read {
		if table != nil && table.err == nil {
			tables[pids[i]] = table
		}
	}
	return tables
}

func ownerOf(processes *process.Table, inode uint64) *gen.Owner {
	if holder, known := processes.Sockets[inode]; known {
		return new(processes.Processes.Processes[holder].Owner)
	}
	return nil
}

// UnixListeners joins the Unix sockets to their processes.
func (t *Table) UnixListeners(processes *process.Table) (listeners []gen.Listener) {
	accepted := map[string]int64{}
	for _, end := range t.unix {
		accepted[end.path]++
	}
	for _, s := range t.sockets {
		listeners = append(listeners, gen.Listener{
			Protocol: gen.ProtocolTCP, Socket: s.path, Loopback: true, Owner: ownerOf(processes, s.inode), Connections: accepted[s.path],
		})
	}
	return listeners
}

// Connections counts each process's connections to each address of this machine or of a private network.
func (t *Table) Connections(processes *process.Table) (connections []gen.Connection) {
	type route struct {
		pid, port int64
		host      string
	}
	index := map[route]int{}
	for _, b := range t.outgoing {
		owner := ownerOf(processes, b.inode)
		if owner == nil {
			continue
		}
		key := route{owner.PID, b.port, b.address.String()}
		if _, seen := index[key]; !seen {
			index[key] = len(connections)
			connections = append(connections, gen.Connection{Owner: *owner, Host: key.host, Port: key.port})
		}
		connections[index[key]].Count++
	}
	return connections
}

// A Network is the host's addresses and routes.
type Network struct {
	Addresses  []string // its own, but for loopback
	Bridges    []string // the subnets of its containers
	Interfaces []gen.StackInterfaces
}

// Network reads the routing tables. What it cannot read stays empty, and such an address is then taken for another machine's.
func (s *Source) Network(ctx context.Context) (n Network) {
	snapshot, err := s.target.Snapshot(ctx, target.Batch{Proc: []string{"uptime", "net/fib_trie", "net/if_inet6", "net/route"}})
	if err != nil {
		return n
	}
	defer snapshot.Release()
	trie, _ := evidence.KernelText(snapshot.Procfs, "net/fib_trie")
	version6, _ := evidence.KernelText(snapshot.Procfs, "net/if_inet6")
	for _, address := range append(localAddresses(trie), localAddresses6(version6)...) {
		if !address.IsLoopback() && !address.IsLinkLocalUnicast() && !slices.Contains(n.Addresses, address.String()) {
			n.Addresses = append(n.Addresses, address.String())
		}
	}
	if proc, err := procfs.NewFS(snapshot.Procfs); err == nil {
		routes, _ := proc.NetRoute()
		n.Bridges = bridges(routes)
		for _, r := range routes {
			n.Interfaces = append(n.Interfaces, gen.StackInterfaces{Name: r.Iface, Subnet: subnetOf(r)})
		}
	}
	return n
}

// localAddresses reads fib_trie, in which the line after an address says whether it is the host's own.
func localAddresses(trie string) (addresses []netip.Addr) {
	var last netip.Addr
	for line := range strings.Lines(trie) {
		line = strings.TrimSpace(line)
		if text, isLeaf := strings.CutPrefix(line, "|-- "); isLeaf {
			last, _ = netip.ParseAddr(text)
		} else if line == "/32 host LOCAL" && last.IsValid() {
			addresses = append(addresses, last)
		}
	}
	return addresses
}

func localAddresses6(table string) (addresses []netip.Addr) {
	for line := range strings.Lines(table) {
		digits, _, _ := strings.Cut(line, " ")
		raw, _ := hex.DecodeString(digits)
		if address, isValid := netip.AddrFromSlice(raw); isValid {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// bridges returns the subnets of containers. It goes by the names that Docker and Podman give their interfaces.
func bridges(routes []procfs.NetRouteLine) (subnets []string) {
	const composeName = len("br-0123456789ab")
	for _, r := range routes {
		isBridge := r.Iface == "docker0" || strings.HasPrefix(r.Iface, "podman") || strings.HasPrefix(r.Iface, "cni-podman") ||
			(strings.HasPrefix(r.Iface, "br-") && len(r.Iface) == composeName)
		if isBridge && r.Gateway == 0 && r.Mask != 0 {
			subnets = append(subnets, subnetOf(r))
		}
	}
	return subnets
}

func subnetOf(r procfs.NetRouteLine) string {
	address, _ := netip.AddrFromSlice(binary.LittleEndian.AppendUint32(nil, r.Destination))
	return netip.PrefixFrom(address, bits.OnesCount32(r.Mask)).String()
}
