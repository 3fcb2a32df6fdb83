package probe

import (
	"bufio"
	"context"
	"io"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// Redis sends one PING. A demand for a password is an answer too. It gives nil if it cannot tell.
func Redis(ctx context.Context, t target.Target, address string) *gen.ListenerPing {
	soon, cancel := context.WithTimeout(ctx, evidence.Patience)
	defer cancel()
	var reply string
	conn, err := t.Dial(soon, "tcp", address)
	if err == nil {
		context.AfterFunc(soon, func() { _ = conn.Close() })
		_, _ = io.WriteString(conn, "PING\r\n") // a full server may have answered and hung up already
		reply, _ = bufio.NewReader(io.LimitReader(conn, 512)).ReadString('\n')
	}
	switch {
	case strings.HasPrefix(reply, "-ERR max number of clients"):
		return new(gen.ListenerPingFull)
	case strings.HasPrefix(reply, "-MISCONF"):
		return new(gen.ListenerPingUnsaved)
	case reply != "":
		return new(gen.ListenerPingAnswered)
	case soon.Err() != nil && ctx.Err() == nil:
		return new(gen.ListenerPingSilent)
	}
	return nil
}
