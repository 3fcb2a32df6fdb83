// Package mysql asks MySQL or MariaDB whether it answers, without a login.
package mysql

import (
	"context"
	"encoding/binary"
	"io"
	"net"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/probe"
)

// The first byte of the server's first packet.
const (
	greetingPacket = 10
	errorPacket    = 0xff
)

// tooManyConnections is the number of the error ER_CON_COUNT_ERROR.
const tooManyConnections = 1040

// Greet reads the server's greeting and sends nothing.
//
// The server adds one to Aborted_connects, and MariaDB logs a warning that the connection "closed normally without
// authentication". Unless skip_name_resolve is on, a connection from an address other than loopback also counts towards
// max_connect_errors. So give Greet a Unix socket or a loopback address that the server itself listens on.
func Greet(ctx context.Context, dial probe.Dial) gen.Reply {
	return probe.Exchange(ctx, dial, func(conn net.Conn) (gen.Reply, error) {
		header := make([]byte, 4)
		if _, err := io.ReadFull(conn, header); err != nil {
			return gen.Reply{}, err
		}
		// Three bytes of length are followed by the packet's number, which is 0 for the first.
		size := binary.LittleEndian.Uint32(header) & 0xffffff
		if size < 3 || size > limit.MysqlProbeGreetingBytes || header[3] > 1 {
			return gen.Reply{Outcome: gen.ReplyOutcomeGarbled}, nil
		}
		packet := make([]byte, size)
		if _, err := io.ReadFull(conn, packet); err != nil {
			return gen.Reply{}, err
		}
		switch packet[0] {
		case greetingPacket:
			return gen.Reply{Outcome: gen.ReplyOutcomeAnswered}, nil
		case errorPacket:
			return errorReply(binary.LittleEndian.Uint16(packet[1:]), withoutState(string(packet[3:]))), nil
		}
		return gen.Reply{Outcome: gen.ReplyOutcomeGarbled}, nil
	})
}

// withoutState removes the SQL state that may come before an error's text.
func withoutState(message string) string {
	const stateBytes = len("#08004")
	if len(message) >= stateBytes && message[0] == '#' {
		return message[stateBytes:]
	}
	return message
}

func errorReply(number uint16, message string) gen.Reply {
	reply := gen.Reply{Outcome: gen.ReplyOutcomeAnswered, Said: probe.OneLine(message)}
	if number == tooManyConnections {
		reply.Refusal = gen.ReplyRefusalFull
	}
	return reply
}
