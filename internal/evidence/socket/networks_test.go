package socket

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/procfs"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/process"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

func TestSockets(t *testing.T) { Run(t, "Sockets") }

const (
	fibTrie = `Main:
  +-- 0.0.0.0/0 3 0 5
     |-- 0.0.0.0
        /0 universe UNICAST
     |-- 127.0.0.1
        /32 host LOCAL
     |-- 192.0.2.0
        /24 link UNICAST
     |-- 192.0.2.7
        /32 host LOCAL
     |-- 192.0.2.255
        /32 link BROADCAST
Local:
     |-- 192.0.2.7
        /32 host LOCAL
`
	ifInet6 = `00000000000000000000000000000001 01 80 10 80       lo
fe800000000000000000000000000007 02 40 20 80     eth0
20010db8000000000000000000000007 02 40 00 80     eth0
`
	routeTable = `Iface Destination Gateway Flags RefCnt Use Metric Mask MTU Window IRTT
eth0 000200C0 00000000 0001 0 0 0 00FFFFFF 0 0 0
docker0 000011AC 00000000 0001 0 0 0 0000FFFF 0 0 0
docker0 0000000A 020011AC 0003 0 0 0 000000FF 0 0 0
br-0123456789ab 001012AC 00000000 0001 0 0 0 00F0FFFF 0 0 0
br-lan 0001A8C0 00000000 0001 0 0 0 00FFFFFF 0 0 0
podman0 0000580A 00000000 0001 0 0 0 0000FFFF 0 0 0
`
)

func sourceOf(files Files) *Source { return NewSource(target.Local{Procfs: Machine(files) + "/proc"}) }

// tcpLine returns a row of net/tcp, or of net/udp, for a socket with no unread data.
func tcpLine(local, remote string, state, inode int) string {
	return queuedLine(local, remote, state, inode, 0)
}

// queuedLine is tcpLine with some bytes in the receive queue. The kernel writes each 32-bit word of an address backwards.
func queuedLine(local, remote string, state, inode, unread int) string {
	inHex := func(text string) string {
		address := netip.MustParseAddrPort(text)
		octets := address.Addr().AsSlice()
		for word := range slices.Chunk(octets, 4) {
			slices.Reverse(word)
		}
		return fmt.Sprintf("%X:%04X", octets, address.Port())
	}
	return fmt.Sprintf("0: %s %s %02X 00000000:%08X 00:00000000 00000000 0 0 %d 1 0 100 0 0 10 0\n",
		inHex(local), inHex(remote), state, unread, inode)
}

var _ = Describe("The host's network", func() {
	It("has its own addresses once each, and the subnets of its containers", func(ctx context.Context) {
		source := sourceOf(Files{"proc/net/fib_trie": fibTrie, "proc/net/if_inet6": ifInet6, "proc/net/route": routeTable})
		network := source.Network(ctx)
		Expect(network.Addresses).To(Equal([]string{"192.0.2.7", "2001:db8::7"}))
		Expect(network.Bridges).To(Equal([]string{"172.17.0.0/16", "172.18.16.0/20", "10.88.0.0/16"}))
		Expect(network.Interfaces).To(ContainElement(And(HaveField("Name", "br-lan"), HaveField("Subnet", "192.168.1.0/24"))))
	})

	It("keeps what it can read when a table is absent or damaged", func(ctx context.Context) {
		source := sourceOf(Files{"proc/net/fib_trie": fibTrie + "|-- nonsense\n/32 host LOCAL\n", "proc/net/route": "heading\ndocker0 zz\n"})
		Expect(source.Network(ctx)).To(Equal(Network{Addresses: []string{"192.0.2.7"}}))
	})
})

var _ = Describe("The network inside a container", func() {
	app := gen.Owner{PID: 7, Process: "app"}
	processes := &process.Table{
		Processes: gen.Processes{Processes: []gen.Process{{Owner: app}}},
		Sockets:   map[uint64]int{1: 0, 2: 0, 3: 0, 4: 0, 5: 0, 6: 0, 11: 0},
	}
	var tables map[int64]*Table
	BeforeEach(func(ctx context.Context) {
		tables = sourceOf(Files{
			"proc/7/net/tcp": "heading\n" +
				tcpLine("0.0.0.0:8000", "0.0.0.0:0", listening, 1) +
				tcpLine(dockerResolver+":40000", "0.0.0.0:0", listening, 2) +
				tcpLine("172.18.0.2:8000", "172.18.0.1:50000", established, 3) + // a visitor
				tcpLine("172.18.0.2:50001", "172.18.0.3:5432", established, 4) +
				tcpLine("172.18.0.2:50002", "172.18.0.3:5432", established, 5) +
				tcpLine("172.18.0.2:50003", "203.0.113.9:443", established, 6) + // to the internet
				tcpLine("172.18.0.2:50004", "172.18.0.4:6379", established, 99), // of no known process
			"proc/7/net/unix": "Num RefCount Protocol Flags Type St Inode Path\n" +
				"0: 00000002 00000000 00010000 0001 01 11 /run/app.sock\n" +
				"0: 00000003 00000000 00000000 0001 03 12 /run/app.sock\n" +
				"0: 00000002 00000000 00010000 0001 01 13 @abstract\n",
			"proc/8/net/tcp": "heading\ndamaged\n",
		}).ReadInside(ctx, []int64{7, 8, 9})
	})

	It("has no table if it is damaged, or its process has ended", func() {
		Expect(tables).To(And(HaveLen(1), HaveKey(int64(7))))
	})

	It("has its listeners, without Docker's resolver and abstract sockets", func() {
		Expect(tables[7].Ports(processes).Listeners).To(ConsistOf(HaveField("Port", int64(8000))))
		Expect(tables[7].UnixListeners(processes)).To(Equal([]gen.Listener{
			{Protocol: gen.ProtocolTCP, Socket: "/run/app.sock", Loopback: true, Owner: &app, Connections: 1},
		}))
	})

	It("counts a process's connections to each private address", func() {
		Expect(tables[7].Connections(processes)).To(Equal([]gen.Connection{{Owner: app, Host: "172.18.0.3", Port: 5432, Count: 2}}))
	})
})

// FuzzNetwork checks that no routing table gives an address or a subnet that cannot be parsed again.
func FuzzNetwork(f *testing.F) {
	f.Add(fibTrie, "docker0", uint32(0x11AC), uint32(0xFFFF))
	f.Add(ifInet6, "br-0123456789ab", uint32(1), uint32(0xFF00FF))
	f.Fuzz(func(t *testing.T, table, device string, destination, mask uint32) {
		addresses := slices.Concat(localAddresses(table), localAddresses6(table))
		if lines := strings.Count(table, "\n") + 1; len(addresses) > lines {
			t.Fatalf("%d addresses in %d lines", len(addresses), lines)
		}
		for _, address := range addresses {
			if _, err := netip.ParseAddr(address.String()); err != nil {
				t.Fatal(err)
			}
		}
		for _, subnet := range bridges([]procfs.NetRouteLine{{Iface: device, Destination: destination, Mask: mask}}) {
			if _, err := netip.ParsePrefix(subnet); err != nil {
				t.Fatal(err)
			}
		}
	})
}
