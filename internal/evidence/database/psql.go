package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/target"
)

// A Peer is the account that a PostgreSQL server runs as, which peer authentication lets in on the server's socket.
type Peer struct {
	UID, GID int64
	Socket   string // such as /run/postgresql/.s.PGSQL.5432
}

// PostgresAsPeer returns a Conn that runs each query through psql, as the server's account. That takes root. The kernel tells
// the server who has connected, so a connection of Guardian's own, or one that sshd forwards, would be root's.
func PostgresAsPeer(machine target.Target, peer Peer) Conn {
	command := []string{
		"setpriv", fmt.Sprint("--reuid=", peer.UID), fmt.Sprint("--regid=", peer.GID), "--clear-groups", "--no-new-privs",
		"env", "-i", "-C", "/", "PATH=/usr/local/bin:/usr/bin:/bin", "LC_ALL=C",
		fmt.Sprintf("PGCONNECT_TIMEOUT=%d", limit.DatabaseStatementTimeout/time.Second), "PGPASSFILE=/nonexistent",
		"PGAPPNAME=" + applicationName, "PGOPTIONS=" + postgresOptions,
		"PGHOST=" + path.Dir(peer.Socket), "PGPORT=" + strings.TrimPrefix(path.Ext(peer.Socket), "."),
		"psql", "--no-psqlrc", "--no-password", "--quiet", "--no-align", "--tuples-only", "--dbname=postgres",
	}
	return &Postgres{end: func() {}, value: func(ctx context.Context, sql string) (output []byte, _ error) {
		exit, err := machine.Run(ctx, append(slices.Clip(command), "--command="+sql), func(out io.Reader) (err error) {
			output, err = io.ReadAll(io.LimitReader(out, limit.DatabaseReplyBytes))
			if len(output) == limit.DatabaseReplyBytes {
				return ErrUnexpected
			}
			return cmp.Or(err, io.EOF)
		})
		if err != nil {
			return nil, err
		}
		return output, psqlError(exit)
	}}
}

func psqlError(exit target.Exit) error {
	const queryFailed, notConnected = 1, 2
	_, said, fromServer := strings.Cut(exit.Stderr, "FATAL:")
	said, _, _ = strings.Cut(strings.TrimSpace(said), "\n")
	switch {
	case exit.Code == 0:
		return nil
	case exit.Code == notConnected && strings.Contains(exit.Stderr, "no password supplied"):
		return &Rejection{Said: "it asks for a password"}
	case exit.Code == queryFailed && strings.HasPrefix(exit.Stderr, "ERROR:"):
		return QueryError(strings.TrimSpace(strings.TrimPrefix(exit.Stderr, "ERROR:")))
	case exit.Code != notConnected || !fromServer:
		return errors.New(strings.TrimSpace(exit.Stderr))
	case strings.Contains(said, "too many clients"), strings.Contains(said, "connection slots"):
		return &Rejection{Refusal: gen.ReplyRefusalFull, Said: said}
	case strings.HasPrefix(said, "the database system is"):
		return &Rejection{Refusal: gen.ReplyRefusalLoading, Said: said}
	}
	return &Rejection{Said: said}
}
