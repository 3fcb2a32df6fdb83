// Package memcached asks memcached for its statistics.
package memcached

import (
	"bufio"
	"context"
	"io"
	"net"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/probe"
)

// Ask sends "stats" and returns the numbers of clients. A demand for a password counts as an answer too.
func Ask(ctx context.Context, dial probe.Dial) gen.Reply {
	return probe.Exchange(ctx, dial, func(conn net.Conn) (gen.Reply, error) {
		_, _ = io.WriteString(conn, "stats\r\n") // a full server may have answered and hung up already
		in := bufio.NewReader(io.LimitReader(conn, limit.MemcachedProbeReplyBytes))
		line, err := in.ReadString('\n')
		if line == "" {
			return gen.Reply{}, err
		}
		reply := gen.Reply{Outcome: gen.ReplyOutcomeAnswered}
		switch word, _, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case "STAT", "END":
			readStats(line, in, &reply)
		case "ERROR", "CLIENT_ERROR", "SERVER_ERROR":
			reply.Said = probe.OneLine(line)
			if strings.Contains(line, "Too many open connections") {
				reply.Refusal = gen.ReplyRefusalFull
			}
		default:
			reply.Outcome = gen.ReplyOutcomeGarbled
		}
		return reply, nil
	})
}

// readStats reads lines such as "STAT curr_connections 2", from the one that is given to the last.
func readStats(line string, in *bufio.Reader, reply *gen.Reply) {
	for strings.HasPrefix(line, "STAT ") {
		name, text, _ := strings.Cut(strings.TrimSpace(line[len("STAT "):]), " ")
		value, _ := strconv.ParseUint(text, 10, 63)
		switch name {
		case "curr_connections":
			reply.Clients = int64(value)
		case "max_connections":
			reply.MaxClients = int64(value)
		}
		line, _ = in.ReadString('\n')
	}
}
