package database

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"guardian/gen"
)

// A Stopper is a login that can stop another session. Only package action may have it do so.
type Stopper interface {
	// StopSession cancels the statement of a session that this same login has just read, or ends the session.
	StopSession(ctx context.Context, s gen.DatabaseSession, end bool) error
}

// errGone is a session that was not there to stop.
const errGone = QueryError("the session has ended by itself")

// StopSession cancels or ends a session. It checks the identity and sends the signal in one statement, since a process's id
// can be given to another.
func (p *Postgres) StopSession(ctx context.Context, s gen.DatabaseSession, end bool) error {
	_, began, _ := strings.Cut(s.Identity, "-")
	microseconds, err := strconv.ParseInt(began, 10, 64)
	if err != nil {
		return errGone
	}
	signal := "pg_cancel_backend"
	if end {
		signal = "pg_terminate_backend"
	}
	answer, err := p.value(ctx, fmt.Sprintf(`SELECT coalesce((SELECT %s(pid) FROM pg_stat_activity
		WHERE pid = %d AND (extract(epoch FROM backend_start) * 1000000)::bigint = %d), false)`, signal, s.ID, microseconds))
	if err == nil && strings.TrimSpace(string(answer)) != "t" {
		return errGone
	}
	return err
}

// StopSession cancels or ends a session by its id alone. The server gives no id twice while it runs, and a restart would have
// ended this login too.
func (m *MySQL) StopSession(ctx context.Context, s gen.DatabaseSession, end bool) error {
	what := "QUERY"
	if end {
		what = "CONNECTION"
	}
	_, err := m.session.ExecContext(ctx, fmt.Sprintf("KILL %s %d", what, s.ID))
	if said, fromServer := errors.AsType[*driver.MySQLError](err); fromServer {
		return QueryError(said.Message)
	}
	return err
}
