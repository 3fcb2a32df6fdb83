// Package store is Guardian's memory between runs: one SQLite file that several processes may share.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"guardian/gen/limit"
)

// migrations[n] takes a store from version n to n+1. One that has been released is never edited.
//
//nolint:lll // a released migration keeps its text, long lines included
var migrations = []string{`
	CREATE TABLE breakers (
		host TEXT NOT NULL, source TEXT NOT NULL,
		opened_at_ms INTEGER NOT NULL, successes INTEGER NOT NULL, failures_ms TEXT NOT NULL,
		PRIMARY KEY (host, source)
	) STRICT;
	CREATE TABLE reads (
		host TEXT NOT NULL, source TEXT NOT NULL, class TEXT NOT NULL,
		at_ms INTEGER NOT NULL, took_us INTEGER NOT NULL, ok INTEGER NOT NULL
	) STRICT;
	CREATE INDEX reads_by_source ON reads (host, source, class, at_ms);
	CREATE INDEX reads_by_time ON reads (at_ms);`, `
	CREATE TABLE audit (
		seq INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL, hash TEXT NOT NULL,
		action TEXT AS (record ->> 'id'), event TEXT AS (record ->> 'event'), time TEXT AS (record ->> 'time')
	) STRICT;
	CREATE INDEX audit_by_action ON audit (action);
	CREATE INDEX audit_by_event ON audit (event, time);
	CREATE UNIQUE INDEX audit_acts_once ON audit (action) WHERE event = 'intent';
	CREATE TRIGGER audit_is_not_changed BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
	CREATE TRIGGER audit_is_not_cut BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;`, `
	CREATE TABLE watches (
		id INTEGER PRIMARY KEY, host TEXT NOT NULL, from_ms INTEGER NOT NULL, to_ms INTEGER NOT NULL, interval_ms INTEGER NOT NULL
	) STRICT;
	CREATE TABLE series (
		id INTEGER PRIMARY KEY AUTOINCREMENT, host TEXT NOT NULL, metric TEXT NOT NULL, subject TEXT NOT NULL,
		first_s INTEGER NOT NULL, last_s INTEGER NOT NULL, UNIQUE (host, metric, subject)
	) STRICT;
	CREATE INDEX series_by_time ON series (host, last_s);
	CREATE TABLE points (
		host TEXT NOT NULL, step INTEGER NOT NULL, at INTEGER NOT NULL, series INTEGER NOT NULL,
		count INTEGER NOT NULL, total REAL NOT NULL, least REAL NOT NULL, most REAL NOT NULL,
		PRIMARY KEY (host, step, at, series)
	) STRICT, WITHOUT ROWID;
	CREATE TABLE incidents (
		id TEXT PRIMARY KEY, host TEXT NOT NULL, opened TEXT NOT NULL, closed TEXT, severity TEXT NOT NULL, record TEXT NOT NULL
	) STRICT;
	CREATE INDEX incidents_by_end ON incidents (host, closed, opened, severity);
	CREATE TABLE outbox (
		seq INTEGER PRIMARY KEY AUTOINCREMENT, host TEXT NOT NULL, endpoint TEXT NOT NULL, id TEXT NOT NULL, alert TEXT NOT NULL, UNIQUE (endpoint, id)
	) STRICT;
	CREATE TABLE announced (host TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT;
	CREATE TABLE tokens (hash TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, created TEXT NOT NULL, revoked TEXT) STRICT;
	CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE revoked IS NULL;
	CREATE TABLE runs (
		id TEXT PRIMARY KEY, version INTEGER NOT NULL DEFAULT 1, updated TEXT NOT NULL, ended INTEGER NOT NULL,
		steps INTEGER NOT NULL DEFAULT 0, tokens INTEGER NOT NULL DEFAULT 0, cost REAL NOT NULL DEFAULT 0, state TEXT NOT NULL
	) STRICT;
	CREATE TABLE steps (run TEXT NOT NULL, number INTEGER NOT NULL, step TEXT NOT NULL, PRIMARY KEY (run, number)) STRICT;
	CREATE TABLE trust (
		seq INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT NOT NULL, run TEXT NOT NULL,
		event TEXT NOT NULL, delta INTEGER NOT NULL, reason TEXT NOT NULL, time TEXT NOT NULL
	) STRICT;
	CREATE INDEX trust_by_agent ON trust (agent);
	CREATE TRIGGER trust_is_not_changed BEFORE UPDATE ON trust BEGIN SELECT RAISE(ABORT, 'the trust ledger is insert-only'); END;
	CREATE TRIGGER trust_is_not_cut BEFORE DELETE ON trust BEGIN SELECT RAISE(ABORT, 'the trust ledger is insert-only'); END;`, `
	CREATE TABLE copies (
		id INTEGER PRIMARY KEY, host TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, owner_type TEXT NOT NULL, owner TEXT NOT NULL,
		changed_ms INTEGER NOT NULL, seen_ms INTEGER NOT NULL, absent INTEGER NOT NULL, text TEXT NOT NULL
	) STRICT;
	CREATE INDEX copies_by_name ON copies (host, kind, name);`,
}

// ErrNewer is the error for a store that a later Guardian wrote. The store is left untouched.
var ErrNewer = errors.New("the store was written by a newer Guardian")

// A Store is an open database.
type Store struct {
	db   *sql.DB
	Path string // empty for one in memory
}

// Open opens or creates the store at path, and brings it up to date. An empty path gives one in memory.
func Open(ctx context.Context, path string) (*Store, error) {
	return open(ctx, path, limit.StoreLockWait, "NORMAL")
}

// open is Open with a time to wait for another process's lock, and a value for SQLite's pragma synchronous.
func open(ctx context.Context, path string, lockWait time.Duration, synchronous string) (*Store, error) {
	pragmas := fmt.Sprintf("_pragma=busy_timeout(%d)&_pragma=synchronous(%s)", lockWait.Milliseconds(), synchronous)
	name := ":memory:"
	made := false
	if path != "" {
		made = wasMade(path)
		if err := checkFile(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if err := create(path); err != nil {
			return nil, err
		}
		name = "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
	}
	// The kernel caches the file too, so SQLite's own cache can be small.
	db, err := sql.Open("sqlite", name+"?_txlock=immediate&_pragma=cache_size(-256)&"+pragmas)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db: db, Path: path}
	// SQLite does not wait for a lock when it changes to WAL, so processes that start together must try again.
	for range limit.StoreOpenTries {
		err = s.migrate(ctx, made)
		if !Busy(err) || ctx.Err() != nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, asDamage(err)), db.Close())
	}
	if path != "" {
		markMade(path)
	}
	return s, nil
}

// openedPaths holds the stores that this process has opened. To close any descriptor of a file drops all the process's locks
// on it, so one that SQLite may have open is never opened beside it.
var openedPaths = struct {
	sync.Mutex
	paths map[string]bool
}{paths: map[string]bool{}}

// create makes the file private, and finds out at once if it cannot be written.
func create(path string) error {
	openedPaths.Lock()
	defer openedPaths.Unlock()
	if _, err := os.Stat(path); err == nil && openedPaths.paths[path] {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	openedPaths.paths[path] = true
	return file.Close()
}

// migrate makes the tables, or brings them up to date. If a store was made here before, one without tables is a loss.
func (s *Store) migrate(ctx context.Context, made bool) (err error) {
	version, err := readVersion(s.db.QueryRowContext(ctx, "PRAGMA user_version"))
	if err != nil || version == len(migrations) {
		return err
	}
	if version == 0 && made {
		return &Loss{ErrLost, "an empty database is in its place"}
	}
	// The tables must be on the disk before the mark that says so, even for an opener that otherwise does not wait for it.
	var usual int
	if err := s.db.QueryRowContext(ctx, "PRAGMA synchronous").Scan(&usual); err != nil {
		return err
	}
	defer func() {
		_, restoreErr := s.db.ExecContext(ctx, fmt.Sprint("PRAGMA synchronous = ", usual))
		err = cmp.Or(err, restoreErr)
	}()
	if _, err := s.db.ExecContext(ctx, "PRAGMA synchronous = FULL; PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return s.transaction(ctx, func(tx *sql.Tx) error {
		// Another process may have got here first.
		version, err := readVersion(tx.QueryRowContext(ctx, "PRAGMA user_version"))
		for ; err == nil && version < len(migrations); version++ {
			_, err = tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[version], version+1))
		}
		return err
	})
}

// readVersion reads the store's version, and returns ErrNewer for one that this Guardian does not know.
func readVersion(row *sql.Row) (version int, err error) {
	err = row.Scan(&version)
	if version > len(migrations) {
		err = ErrNewer
	}
	return version, err
}

func (s *Store) transaction(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // so that a panic does not keep the store locked
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }
