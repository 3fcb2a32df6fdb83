package socket

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/process"
	. "guardian/internal/testkit"
)

func rows(lines ...string) string { return "heading\n" + strings.Join(lines, "") }

// webServer returns a machine that listens on port 80 and has these connections.
func webServer(connections ...string) *Source {
	return sourceOf(Files{"proc/net/tcp": rows(tcpLine("0.0.0.0:80", "0.0.0.0:0", listening, 1)) + strings.Join(connections, "")})
}

// visitor returns the row of a connection to port 80. One that has not been accepted has the inode 0.
func visitor(number, state, inode, unread int) string {
	return queuedLine("192.0.2.7:80", fmt.Sprint("203.0.113.9:", 50000+number), state, inode, unread)
}

func idle(number int) string       { return visitor(number, established, 100+number, 0) }
func unaccepted(number int) string { return visitor(number, established, 0, 78) }
func unread(number int) string     { return visitor(number, established, 100+number, 78) }
func abandoned(number int) string  { return visitor(number, closeWait, 100+number, 1) } // only its FIN is queued

var _ = Describe("The host's ports", func() {
	nginx := gen.Owner{PID: 7, Process: "nginx", Unit: new("nginx.service")}
	redis := gen.Owner{PID: 8, Process: "redis-server", Unit: new("redis.service")}
	processes := &process.Table{
		Processes: gen.Processes{Processes: []gen.Process{{Owner: nginx}, {Owner: redis}}},
		Sockets:   map[uint64]int{1: 0, 2: 0, 3: 1, 4: 1, 12: 1},
	}

	It("joins a process's addresses for a port, and sorts the ports", func(ctx context.Context) {
		ports := sourceOf(Files{
			"proc/net/tcp":  rows(tcpLine("127.0.0.1:6379", "0.0.0.0:0", listening, 3), tcpLine("127.0.0.1:80", "0.0.0.0:0", listening, 1)),
			"proc/net/tcp6": rows(tcpLine("[::]:80", "[::]:0", listening, 2), tcpLine("[::1]:6379", "[::]:0", listening, 4)),
			"proc/net/unix": "Num RefCount Protocol Flags Type St Inode Path\n0: 00000003 00000000 00000000 0001 03 12 /run/redis.sock\n",
		}).Read(ctx).Ports(processes)
		Expect(ports).To(Equal(gen.Ports{Listeners: []gen.Listener{
			{Protocol: gen.ProtocolTCP, Port: 80, Addresses: []string{"127.0.0.1", "::"}, Owner: &nginx},
			{Protocol: gen.ProtocolTCP, Port: 6379, Addresses: []string{"127.0.0.1", "::1"}, Owner: &redis, Loopback: true, UnixConnections: 1},
		}}))
	})

	It("has the UDP sockets that are not connected, even of an unknown process", func(ctx context.Context) {
		ports := sourceOf(Files{
			"proc/net/tcp": rows(),
			"proc/net/udp": rows(tcpLine("0.0.0.0:53", "0.0.0.0:0", unconnected, 99), tcpLine("192.0.2.7:40000", "192.0.2.1:53", established, 98)),
		}).Read(ctx).Ports(processes)
		Expect(ports).To(Equal(gen.Ports{Listeners: []gen.Listener{{Protocol: gen.ProtocolUDP, Port: 53, Addresses: []string{"0.0.0.0"}}}}))
	})

	It("counts the connections that are open, waiting and abandoned", func(ctx context.Context) {
		ports := webServer(idle(1), unaccepted(2), unread(3), abandoned(4)).Read(ctx).Ports(processes)
		Expect(ports.Listeners).To(ConsistOf(And(
			HaveField("Connections", int64(3)), HaveField("Waiting", int64(2)), HaveField("Abandoned", int64(1)))))
	})

	DescribeTable("has a gap, and not an empty list that looks sound", func(ctx context.Context, files Files, want gen.Gap) {
		Expect(sourceOf(files).Read(ctx).Ports(processes)).To(Equal(gen.Ports{Gap: &want}))
	},
		Entry("without the table of TCP", Files{}, gen.GapMissing),
		Entry("with a damaged table", Files{"proc/net/tcp": rows("damaged\n")}, gen.GapUnreadable),
		Entry("with a damaged table for IPv6", Files{"proc/net/tcp": rows(), "proc/net/tcp6": rows("damaged\n")}, gen.GapUnreadable),
	)

	It("names the address that takes most of the host's ports, closing connections included", func(ctx context.Context) {
		const timeWait = 6
		address, count := webServer(
			idle(1), idle(2), idle(3),
			tcpLine("192.0.2.7:40001", "192.0.2.20:5432", established, 5), tcpLine("192.0.2.7:40002", "192.0.2.20:5432", timeWait, 0),
			tcpLine("192.0.2.7:40003", "192.0.2.10:6379", established, 6),
		).Read(ctx).Busiest()
		Expect(address).To(Equal("192.0.2.20:5432"))
		Expect(count).To(BeEquivalentTo(2))
	})
})

var _ = Describe("A port", func() {
	DescribeTable("is backed up", func(ctx context.Context, want bool, connections ...string) {
		Expect(webServer(connections...).Read(ctx).ports[80].backedUp()).To(Equal(want))
	},
		Entry("not without connections", false),
		Entry("with one that was not accepted", true, idle(1), idle(2), unaccepted(3)),
		Entry("with half of them unread", true, idle(1), unread(2)),
		Entry("not with fewer unread", false, idle(1), idle(2), unread(3)),
		Entry("with three abandoned", true, abandoned(1), abandoned(2), abandoned(3)),
		Entry("not with two abandoned", false, abandoned(1), abandoned(2)),
		Entry("not with three abandoned among seven", false, abandoned(1), abandoned(2), abandoned(3), idle(4), idle(5), idle(6), idle(7)),
	)

	DescribeTable("that was backed up is stalled", func(ctx context.Context, later string, want bool) {
		first := webServer(unread(1)).Read(ctx)
		Expect(webServer(later).Stalled(ctx, first)).To(Equal(map[int64]bool{80: want}))
	},
		Entry("if the connection has not moved", unread(1), true),
		Entry("not once the data is read", idle(1), false),
		Entry("not if some of the data is read", visitor(1, established, 101, 20), false),
		Entry("not if another connection waits instead", unread(2), false),
	)

	It("is not called stalled when there is no time to read it again", func(ctx context.Context) {
		source := webServer(unaccepted(1))
		first := source.Read(ctx)
		ended, cancel := context.WithCancel(ctx)
		cancel()
		Expect(source.Stalled(ended, first)).To(BeEmpty())
	})
})
