// Package postgres asks whether PostgreSQL or PgBouncer answers, without a login.
package postgres

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"io"
	"net"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/probe"
)

// sslRequest asks whether the server speaks TLS: its own length, 8, and the code 1234.5679.
// Every version knows it. One before 12 would log a GSSENCRequest as an error.
const sslRequest = "\x00\x00\x00\x08\x04\xd2\x16\x2f"

// Ask sends an SSLRequest and leaves before the login. The server logs nothing for that, unless log_connections is on.
// It checks for a free connection only at a login, so a server that has none answers too.
func Ask(ctx context.Context, dial probe.Dial) gen.Reply {
	return probe.Exchange(ctx, dial, func(conn net.Conn) (gen.Reply, error) {
		_, _ = io.WriteString(conn, sslRequest) // a server that cannot fork may have answered and hung up already
		answer := make([]byte, limit.PostgresProbeErrorBytes)
		n, err := io.ReadAtLeast(conn, answer, 1)
		if err != nil {
			return gen.Reply{}, err
		}
		answer = answer[:n]
		switch {
		case string(answer) == "N":
			return gen.Reply{Outcome: gen.ReplyOutcomeAnswered}, nil
		case string(answer) == "S":
			finishTLS(ctx, conn)
			return gen.Reply{Outcome: gen.ReplyOutcomeAnswered}, nil
		case answer[0] == 'E':
			rest, _ := io.ReadAll(io.LimitReader(conn, limit.PostgresProbeErrorBytes)) // the server hangs up after an error
			return errorReply(append(answer[1:], rest...)), nil
		}
		return gen.Reply{Outcome: gen.ReplyOutcomeGarbled}, nil
	})
}

// finishTLS completes the handshake and ends it in good order, since PostgreSQL logs one that is broken off.
func finishTLS(ctx context.Context, conn net.Conn) {
	secure := tls.Client(conn, &tls.Config{InsecureSkipVerify: true, MinVersion: tls.VersionTLS10})
	if secure.HandshakeContext(ctx) != nil {
		return
	}
	_ = secure.CloseWrite()
	// To hang up with bytes unread would reset the connection, which is logged as well.
	_, _ = io.CopyN(io.Discard, secure, limit.PostgresProbeErrorBytes)
}

// errorReply returns the reply for an ErrorResponse. The body is what follows its leading E.
func errorReply(body []byte) gen.Reply {
	reply := gen.Reply{Outcome: gen.ReplyOutcomeAnswered}
	if len(body) < 4 || binary.BigEndian.Uint32(body) > 1<<16 {
		// A failed fork is reported in the old protocol, as text that ends in a zero.
		text, _, ended := bytes.Cut(body, []byte{0})
		if !ended {
			return gen.Reply{Outcome: gen.ReplyOutcomeGarbled}
		}
		reply.Said = probe.OneLine(string(text))
		return reply
	}
	const tooManyConnections = "C53300"
	for field := range strings.SplitSeq(string(body[4:]), "\x00") {
		if message, found := strings.CutPrefix(field, "M"); found {
			reply.Said = probe.OneLine(message)
		}
		if field == tooManyConnections || strings.Contains(field, "no more connections allowed") { // the latter is PgBouncer's
			reply.Refusal = gen.ReplyRefusalFull
		}
	}
	return reply
}
