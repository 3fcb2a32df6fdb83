package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net"
	"slices"
	"strconv"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"guardian/gen"
)

// MySQL is a login to MySQL or MariaDB.
type MySQL struct {
	db      *sql.DB
	session *sql.Conn
}

// OpenMySQL logs in. A login without a password works where the socket's own authentication is on.
func OpenMySQL(ctx context.Context, login Login) (Conn, error) {
	config := driver.NewConfig()
	config.User, config.Passwd = login.User, login.Password
	config.Logger = &driver.NopLogger{}
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return login.dial(ctx) }
	if login.OnSocket {
		config.Net = "unix" // on which caching_sha2_password takes no RSA key
	} else {
		config.TLSConfig = "preferred"
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, err
	}
	m := &MySQL{db: sql.OpenDB(connector)}
	m.session, err = m.db.Conn(ctx)
	if err != nil {
		_ = m.db.Close()
		return nil, mysqlLoginError(err)
	}
	return m, nil
}

func mysqlLoginError(err error) error {
	const tooManyConnections = 1040
	said, fromServer := errors.AsType[*driver.MySQLError](err)
	switch {
	case fromServer && said.Number == tooManyConnections:
		return &Rejection{Refusal: gen.ReplyRefusalFull, Said: said.Message}
	case fromServer:
		return &Rejection{Said: said.Message}
	case errors.Is(err, driver.ErrUnknownPlugin), errors.Is(err, driver.ErrCleartextPassword), errors.Is(err, driver.ErrOldPassword):
		return &Rejection{Said: "it asks for a kind of password that Guardian does not send"}
	}
	return err
}

// Close logs out properly, so that the server logs no aborted connection.
func (m *MySQL) Close() {
	_ = m.session.Close()
	_ = m.db.Close()
}

// A record is values by their names in lower case. A NULL is empty.
type record map[string]string

func (r record) number(name string) int64 {
	n, _ := strconv.ParseInt(r[name], 10, 64) // one that is absent counts as 0
	return n
}

// query gives the rows of the first statement that this server knows, since MySQL and MariaDB name many things differently.
// A missing privilege is fs.ErrPermission.
func (m *MySQL) query(ctx context.Context, spellings ...string) (records []record, err error) {
	denied := []uint16{1044, 1142, 1143, 1227}        // no access to the database, table, column or feature
	unknown := []uint16{1054, 1064, 1109, 1146, 1193} // no such column, syntax, table or variable
	for _, statement := range spellings {
		records, err = m.rows(ctx, statement)
		said, fromServer := errors.AsType[*driver.MySQLError](err)
		switch {
		case err == nil:
			return records, nil
		case fromServer && slices.Contains(denied, said.Number):
			return nil, fs.ErrPermission
		case !fromServer || !slices.Contains(unknown, said.Number):
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	return nil, err
}

func (m *MySQL) rows(ctx context.Context, statement string) (records []record, _ error) {
	rows, err := m.session.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values := make([]sql.NullString, len(names))
	places := make([]any, len(names))
	for i := range values {
		places[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(places...); err != nil {
			return nil, err
		}
		r := record{}
		for i, name := range names {
			r[strings.ToLower(name)] = values[i].String
		}
		records = append(records, r)
	}
	return records, rows.Err()
}
