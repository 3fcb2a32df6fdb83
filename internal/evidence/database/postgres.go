package database

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgconn"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
)

// Each query gives one JSON value in the shape of its result, so that psql can carry it as well as a connection can.
var (
	//go:embed postgres_report.sql
	postgresReportTemplate string

	// postgresReport is that query with the limits filled in.
	postgresReport = strings.NewReplacer(
		"{statementLength}", strconv.Itoa(limit.DatabaseStatementRead), "{sessions}", strconv.Itoa(limit.DatabaseSessionsRead),
	).Replace(postgresReportTemplate)

	postgresSizes = `SELECT coalesce(json_agg(json_build_object('name', datname, 'bytes', pg_database_size(oid))), '[]') FROM pg_database
		WHERE NOT datistemplate AND (has_database_privilege(oid, 'connect') OR pg_has_role('pg_read_all_stats', 'usage'))`
)

// postgresOptions keep a query short, and keep a function that a user has made from standing in for one of the catalog's.
var postgresOptions = fmt.Sprintf("-c statement_timeout=%d -c lock_timeout=%d -c search_path=pg_catalog,pg_temp",
	limit.DatabaseStatementTimeout/time.Millisecond, limit.DatabaseLockTimeout/time.Millisecond)

const applicationName = "guardian"

// Postgres is a login to PostgreSQL.
type Postgres struct {
	value func(ctx context.Context, sql string) ([]byte, error) // runs statements, and returns the single value that the last gives
	end   func()
}

// OpenPostgres logs in. It takes no password or server from PostgreSQL's own variables and files.
func OpenPostgres(ctx context.Context, login Login) (Conn, error) {
	tls := "prefer"
	if login.OnSocket {
		tls = "disable"
	}
	config, err := pgconn.ParseConfig("host=localhost port=5432 user=none password=none passfile='' target_session_attrs=any " +
		"sslrootcert='' sslcert='' sslkey='' sslnegotiation=postgres sslmode=" + tls)
	if err != nil {
		return nil, err
	}
	config.User, config.Password, config.Database = login.User, login.Password, login.Database
	config.RuntimeParams = map[string]string{"application_name": applicationName, "options": postgresOptions}
	config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{"localhost"}, nil }
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return login.dial(ctx) }
	config.MaxProtocolMessageBodyLen = limit.DatabaseReplyBytes
	// A password is never sent as it is. Without one, a demand for it ends the try before the server counts a failure.
	config.RequireAuth = "none,md5,scram-sha-256"
	if login.Password == "" {
		config.RequireAuth = "none"
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, postgresLoginError(err)
	}
	value := func(ctx context.Context, sql string) ([]byte, error) {
		results, err := conn.Exec(ctx, sql).ReadAll()
		if said, fromServer := errors.AsType[*pgconn.PgError](err); fromServer {
			return nil, QueryError(said.Message)
		} else if err != nil {
			return nil, err
		}
		if len(results) == 0 || len(results[len(results)-1].Rows) != 1 || len(results[len(results)-1].Rows[0]) != 1 {
			return nil, ErrUnexpected
		}
		return results[len(results)-1].Rows[0][0], nil
	}
	return &Postgres{value: value, end: func() { _ = conn.Close(ctx) }}, nil
}

func postgresLoginError(err error) error {
	const tooManyConnections, cannotConnectNow = "53300", "57P03"
	said, fromServer := errors.AsType[*pgconn.PgError](err)
	switch {
	case fromServer && said.Code == tooManyConnections && !strings.Contains(said.Message, `"`): // a role's own limit names the role
		return &Rejection{Refusal: gen.ReplyRefusalFull, Said: said.Message}
	case fromServer && said.Code == cannotConnectNow:
		return &Rejection{Refusal: gen.ReplyRefusalLoading, Said: said.Message}
	case fromServer:
		return &Rejection{Said: said.Message}
	case strings.Contains(err.Error(), "require_auth"): // pgconn has no type for it
		return &Rejection{Said: "it asks for a password, or for one in clear text"}
	}
	return err
}

// read runs a query in a transaction that cannot write.
func (p *Postgres) read(ctx context.Context, query string, into any) error {
	text, err := p.value(ctx, "SET TRANSACTION READ ONLY; "+query)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if err := json.Unmarshal(text, into, jsontext.AllowInvalidUTF8(true)); err != nil {
		return fmt.Errorf("reading PostgreSQL's statistics: %w", ErrUnexpected) // the error itself may quote a statement
	}
	return nil
}

// Read returns the server's figures and sessions, with one query.
func (p *Postgres) Read(ctx context.Context) (report gen.DatabaseReport, _ gen.Reply, _ error) {
	if err := p.read(ctx, postgresReport, &report); err != nil {
		return gen.DatabaseReport{}, gen.Reply{}, err
	}
	for i, s := range report.Sessions {
		report.Sessions[i].Statement = withoutLiterals(s.Statement, postgresSQL)
	}
	return report, answered, nil
}

// AddDetails adds the sizes, for which the server looks at every file.
func (p *Postgres) AddDetails(ctx context.Context, report *gen.DatabaseReport) {
	ctx, cancel := context.WithTimeout(ctx, limit.DatabaseSizesTimeout)
	defer cancel()
	if err := p.read(ctx, postgresSizes, &report.Sizes); err != nil {
		noteUnseen(report, gen.DatabaseReportUnseenPartSizes, evidence.GapOf(err))
	}
}

// Close logs out properly, so that the server logs no lost client.
func (p *Postgres) Close() { p.end() }
