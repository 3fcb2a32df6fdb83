// Package socket reads the kernel's socket tables: what listens, and whether it keeps up.
package socket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"slices"

	"github.com/prometheus/procfs"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/process"
	"guardian/internal/target"
)

// A Source is one machine's sockets.
type Source struct {
	target target.Target
	lane   target.Lane
}

// NewSource returns a Source for a target. It opens nothing until it is read.
func NewSource(t target.Target) *Source { return &Source{target: t} }

// The states of include/net/tcp_states.h.
const (
	established = 1
	unconnected = 7
	closeWait   = 8
	listening   = 10
)

const (
	unixConnected = 3       // SS_CONNECTED
	unixListening = 1 << 16 // __SO_ACCEPTCON
)

// dockerResolver is the address at which Docker answers for names inside each container.
const dockerResolver = "127.0.0.11"

// A Table is the sockets at one moment.
type Table struct {
	bound    []bound
	ports    map[int64]*traffic
	unix     []unixEnd                // the accepted ends of Unix connections
	sockets  []unixEnd                // the Unix sockets that are listened on
	outgoing []bound                  // the connections that were made from here, each with the address that it goes to
	dialled  map[netip.AddrPort]int64 // how many of the host's ports each address takes, in any state
	err      error
}

type unixEnd struct {
	path  string
	inode uint64
}

type bound struct {
	protocol gen.Protocol
	address  net.IP
	port     int64
	inode    uint64
}

// Read returns the host's sockets. If they cannot be read, the table's Ports have a gap.
func (s *Source) Read(ctx context.Context) *Table {
	table, err := target.Within(ctx, &s.lane, func() (*Table, error) {
		files := []string{"net/tcp", "net/tcp6", "net/udp", "net/udp6", "net/unix"}
		return evidence.FromProcfs(ctx, s.target, files, func(proc procfs.FS) (*Table, error) {
			return readTable(proc, true)
		})
	})
	if err != nil {
		return &Table{err: err}
	}
	return table
}

func readTable(proc procfs.FS, withUDP bool) (*Table, error) {
	tcp, err := proc.NetTCP()             //nolint:staticcheck // netlink is faster, but reaches no target other than this machine
	tcp6, err6 := proc.NetTCP6()          //nolint:staticcheck // the same
	if !errors.Is(err6, fs.ErrNotExist) { // IPv6 may be off
		err = errors.Join(err, err6)
	}
	var udp, udp6 procfs.NetUDP
	if withUDP {
		udp, _ = proc.NetUDP()
		udp6, _ = proc.NetUDP6()
	}

	t := &Table{ports: map[int64]*traffic{}, dialled: map[netip.AddrPort]int64{}}
	tcp = append(tcp, tcp6...)
	for _, line := range tcp {
		if line.St == listening && line.LocalAddr.String() != dockerResolver {
			t.bound = append(t.bound, bound{gen.ProtocolTCP, line.LocalAddr, int64(line.LocalPort), line.Inode})
			t.ports[int64(line.LocalPort)] = &traffic{}
		}
	}
	for _, line := range tcp {
		if remote, isValid := netip.AddrFromSlice(line.RemAddr); isValid && t.ports[int64(line.LocalPort)] == nil {
			t.dialled[netip.AddrPortFrom(remote.Unmap(), uint16(line.RemPort))]++
		}
		if port := t.ports[int64(line.LocalPort)]; port != nil && (line.St == established || line.St == closeWait) {
			name := func() string { return fmt.Sprint(line.RemAddr, line.RemPort, line.RxQueue) }
			port.add(line.St == closeWait, line.Inode != 0, line.RxQueue, name)
		} else if line.St == established && (line.RemAddr.IsLoopback() || line.RemAddr.IsPrivate() || line.RemAddr.Equal(line.LocalAddr)) {
			t.outgoing = append(t.outgoing, bound{gen.ProtocolTCP, line.RemAddr, int64(line.RemPort), line.Inode})
		}
	}
	for _, line := range append(udp, udp6...) {
		if line.St == unconnected {
			t.bound = append(t.bound, bound{gen.ProtocolUDP, line.LocalAddr, int64(line.LocalPort), line.Inode})
		}
	}
	if unix, err := proc.NetUNIX(); err == nil {
		t.addUnix(unix.Rows)
	}
	return t, err
}

func (t *Table) addUnix(rows []*procfs.NetUNIXLine) {
	for _, line := range rows {
		switch {
		case line.State == unixConnected && line.Path != "":
			t.unix = append(t.unix, unixEnd{line.Path, line.Inode})
		case line.Flags == unixListening && line.Path != "" && line.Path[0] != '@': // an abstract socket has no file
			t.sockets = append(t.sockets, unixEnd{line.Path, line.Inode})
		}
	}
}

// Busiest returns the address to which the host has the most connections. Each takes one of its ports, also while it is closing.
func (t *Table) Busiest() (address string, connections int64) {
	for to, count := range t.dialled {
		if count > connections || (count == connections && to.String() < address) {
			address, connections = to.String(), count
		}
	}
	return address, connections
}

// Ports joins the listeners to their processes. One process's addresses for a port make one listener.
func (t *Table) Ports(processes *process.Table) gen.Ports {
	ports := gen.Ports{Gap: evidence.GapIf(t.err)}
	index := map[string]int{}      // into ports.Listeners
	accepted := map[string]int64{} // Unix connections, by group
	group := func(o gen.Owner) string { return *cmp.Or(o.Unit, o.Container, &o.Process) }
	for _, end := range t.unix {
		if holder, known := processes.Sockets[end.inode]; known {
			accepted[group(processes.Processes.Processes[holder].Owner)]++
		}
	}
	for _, b := range t.bound {
		l := gen.Listener{Protocol: b.protocol, Port: b.port, Loopback: true}
		key := fmt.Sprint(b.protocol, b.port)
		if holder, known := processes.Sockets[b.inode]; known {
			l.Owner = new(processes.Processes.Processes[holder].Owner)
			l.UnixConnections = accepted[group(*l.Owner)]
			key += "/" + l.Owner.Process + "/" + group(*l.Owner)
		}
		if b.protocol == gen.ProtocolTCP {
			port := t.ports[b.port]
			l.Connections = port.established
			l.Waiting = int64(len(port.unaccepted) + len(port.unread))
			l.Abandoned = int64(len(port.abandoned))
		}
		if _, seen := index[key]; !seen {
			index[key] = len(ports.Listeners)
			ports.Listeners = append(ports.Listeners, l)
		}
		if joined := &ports.Listeners[index[key]]; !slices.Contains(joined.Addresses, b.address.String()) {
			joined.Addresses = append(joined.Addresses, b.address.String())
			joined.Loopback = joined.Loopback && b.address.IsLoopback()
		}
	}
	slices.SortStableFunc(ports.Listeners, func(a, b gen.Listener) int { return cmp.Compare(a.Port, b.Port) })
	return ports
}
