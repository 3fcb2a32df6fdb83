// Package database logs in to PostgreSQL, MySQL, MariaDB and Redis, and reads their statistics. Every statement that it sends is
// its own, and no literal of a client's statement leaves it.
package database

import (
	"context"
	"errors"
	"io"
	"net"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/probe"
)

// A Login is one way in to one server.
type Login struct {
	Dial     probe.Dial
	OnSocket bool // Dial leads to a Unix socket
	User     string
	Password string // empty for none
	Database string // PostgreSQL's
}

// A Conn is an open login. It ends with the context that it was opened with.
type Conn interface {
	// Read returns the connections, sessions and settings. The reply holds the refusal, if the server says that it turns clients away.
	Read(ctx context.Context) (gen.DatabaseReport, gen.Reply, error)
	// AddDetails adds what takes longer to read, and notes in the report what it could not.
	AddDetails(ctx context.Context, report *gen.DatabaseReport)
	Close()
}

// A Rejection is a login that the server itself has turned down.
type Rejection struct {
	Refusal gen.ReplyRefusal // empty if it is only this login that the server does not take
	Said    string
}

func (r *Rejection) Error() string { return "the server refused the login: " + r.Said }

// A QueryError is a server's own answer that a statement has failed.
type QueryError string

func (e QueryError) Error() string { return string(e) }

// ErrUnexpected is an answer in a form that Guardian does not know.
var ErrUnexpected = errors.New("the server's answer has an unexpected form")

// dial opens a connection that is closed when the context ends, since connections over SSH have no deadlines.
func (l Login) dial(ctx context.Context) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	conn, err := l.Dial(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return boundedConn{Conn: conn, in: io.LimitReader(conn, limit.DatabaseReplyBytes)}, nil
}

// A boundedConn ends after a number of bytes.
type boundedConn struct {
	net.Conn
	in io.Reader
}

func (c boundedConn) Read(p []byte) (int, error) { return c.in.Read(p) }

var answered = gen.Reply{Outcome: gen.ReplyOutcomeAnswered}

func noteUnseen(report *gen.DatabaseReport, part gen.DatabaseReportUnseenPart, gap gen.Gap) {
	report.Unseen = append(report.Unseen, gen.DatabaseReportUnseen{Part: part, Gap: gap})
}
