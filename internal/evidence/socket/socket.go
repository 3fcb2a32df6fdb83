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
	"time"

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

// NewSource opens nothing.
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

// A Table is one look at the sockets.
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

// traffic is the connections to one TCP port. Each is named by its client and by how much of its data is unread.
type traffic struct {
	established, all              int64
	unaccepted, unread, abandoned []string
}

// Read takes one look.
func (s *Source) Read(ctx context.Context) *Table {
	table, err := target.Within(ctx, &s.lane, func() (*Table, error) {
		return evidence.FromProcfs(ctx, s.target, []string{"net/tcp", "net/tcp6", "net/udp", "net/udp6", "net/unix"}, func(proc procfs.FS) (*Table, error) {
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
			port.add(line.St == closeWait, line.Inode != 0, line.RxQueue, func() string { return fmt.Sprint(line.RemAddr, line.RemPort, line.RxQueue) })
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

func (t *traffic) add(closed, accepted bool, queued uint64, name func() string) {
	if t.all++; !closed {
		t.established++
	} else if queued > 0 {
		queued-- // the FIN counts as a byte
	}
	switch {
	case !accepted:
		t.unaccepted = append(t.unaccepted, name())
	case queued > 0:
		t.unread = append(t.unread, name())
	case closed:
		t.abandoned = append(t.abandoned, name())
	}
}

// stuck does not count a few idle connections among many, which any busy server has.
func (t *traffic) stuck() bool {
	const fewestAbandoned = 3
	most := func(n int) bool { return n > 0 && int64(2*n) >= t.all }
	return len(t.unaccepted) > 0 || most(len(t.unread)) || (len(t.abandoned) >= fewestAbandoned && most(len(t.abandoned)))
}

// Busiest is the address to which the host has the most connections. Each takes one of its ports, also while it is closing.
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
	index, accepted := map[string]int{}, map[string]int64{}
	group := func(o gen.Owner) string { return *cmp.Or(o.Unit, o.Container, &o.Process) }
	for _, end := range t.unix {
		if holder, known := processes.Sockets[end.inode]; known {
			accepted[group(processes.Processes.Processes[holder].Owner)]++
		}
	}
	for _, b := range t.bound {
		l, key := gen.Listener{Protocol: b.protocol, Port: b.port, Loopback: true}, fmt.Sprint(b.protocol, b.port)
		if holder, known := processes.Sockets[b.inode]; known {
			l.Owner = new(processes.Processes.Processes[holder].Owner)
			key, l.UnixConnections = key+"/"+l.Owner.Process+"/"+group(*l.Owner), accepted[group(*l.Owner)]
		}
		if port := t.ports[b.port]; b.protocol == gen.ProtocolTCP {
			l.Connections, l.Waiting, l.Abandoned = port.established, int64(len(port.unaccepted)+len(port.unread)), int64(len(port.abandoned))
		}
		if _, seen := index[key]; !seen {
			index[key], ports.Listeners = len(ports.Listeners), append(ports.Listeners, l)
		}
		if joined := &ports.Listeners[index[key]]; !slices.Contains(joined.Addresses, b.address.String()) {
			joined.Addresses, joined.Loopback = append(joined.Addresses, b.address.String()), joined.Loopback && b.address.IsLoopback()
		}
	}
	slices.SortStableFunc(ports.Listeners, func(a, b gen.Listener) int { return cmp.Compare(a.Port, b.Port) })
	return ports
}

// Stalled looks again, for up to a second, at the ports that seemed stuck. It gives those whose connections have not moved.
func (s *Source) Stalled(ctx context.Context, first *Table) map[int64]bool {
	suspects, stalled := map[int64]*traffic{}, map[int64]bool{}
	for port, t := range first.ports {
		if t.stuck() {
			suspects[port] = t
		}
	}
	for pause := 10 * time.Millisecond; len(suspects) > 0 && pause < time.Second; pause *= 3 {
		if evidence.Sleep(ctx, pause) != nil {
			return nil
		}
		now := s.Read(target.Unbatched(ctx))
		for port, before := range suspects {
			after := cmp.Or(now.ports[port], &traffic{})
			suspects[port] = &traffic{
				all: after.all, unaccepted: both(before.unaccepted, after.unaccepted),
				unread: both(before.unread, after.unread), abandoned: both(before.abandoned, after.abandoned),
			}
			if stalled[port] = suspects[port].stuck(); !stalled[port] {
				delete(suspects, port)
			}
		}
	}
	return stalled
}

func both(a, b []string) (common []string) {
	slices.Sort(b)
	for _, name := range a {
		if _, found := slices.BinarySearch(b, name); found {
			common = append(common, name)
		}
	}
	return common
}
