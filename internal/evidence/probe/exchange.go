package probe

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"strings"
	"syscall"
	"unicode"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
)

// A Dial connects to one server. The caller decides where, and a probe dials nothing else.
type Dial func(ctx context.Context) (net.Conn, error)

// Exchange connects, lets talk speak to the server, and hangs up. An error from talk means that no answer came, and becomes the
// reply's outcome.
//
// Connections over SSH have no deadlines, so the end of the context closes the connection instead.
func Exchange(ctx context.Context, dial Dial, talk func(net.Conn) (gen.Reply, error)) gen.Reply {
	if err := ctx.Err(); err != nil {
		return Untried(evidence.GapOf(err))
	}
	conn, err := dial(ctx)
	if err != nil {
		return notConnected(ctx, err)
	}
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	stop := context.AfterFunc(ctx, hangUp)
	defer stop()

	reply, err := talk(conn)
	if err != nil {
		return notAnswered(ctx, err)
	}
	return reply
}

// Untried returns the reply for a probe that Guardian could not send.
func Untried(gap gen.Gap) gen.Reply {
	return gen.Reply{Outcome: gen.ReplyOutcomeUntried, Gap: &gap}
}

// notConnected returns the reply for a dial that failed.
func notConnected(ctx context.Context, err error) gen.Reply {
	gap := evidence.GapOf(err)
	switch {
	case gap == gen.GapUnreachable, gap == gen.GapNotForwarded:
		return Untried(gap)
	case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, fs.ErrNotExist): // nothing listens on a socket that is gone
		return gen.Reply{Outcome: gen.ReplyOutcomeRefused}
	case errors.Is(err, syscall.EAGAIN): // a Unix socket whose queue is full
		return gen.Reply{Outcome: gen.ReplyOutcomeSilent}
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return Untried(gen.GapUnreachable)
	case ctx.Err() != nil, isTimeout(err), errors.Is(err, syscall.ECONNRESET):
		return notAnswered(ctx, err)
	}
	return Untried(gap)
}

// notAnswered returns the reply for a connection that ended before the answer came.
func notAnswered(ctx context.Context, err error) gen.Reply {
	switch {
	case evidence.GapOf(err) == gen.GapUnreachable:
		return Untried(gen.GapUnreachable)
	case errors.Is(ctx.Err(), context.Canceled):
		return Untried(gen.GapCancelled)
	case ctx.Err() != nil, isTimeout(err):
		return gen.Reply{Outcome: gen.ReplyOutcomeSilent}
	}
	return gen.Reply{Outcome: gen.ReplyOutcomeClosed}
}

func isTimeout(err error) bool {
	netErr, is := errors.AsType[net.Error](err)
	return is && netErr.Timeout()
}

// OneLine makes a server's words fit for Reply.Said: printable, on one line, and no longer than [limit.ProbeQuoteBytes].
func OneLine(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := strings.Join(words, " ")
	if len(line) <= limit.ProbeQuoteBytes {
		return line
	}
	return strings.ToValidUTF8(line[:limit.ProbeQuoteBytes-len("…")], "") + "…"
}
