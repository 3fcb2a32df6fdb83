package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/stamp"
)

// An Audit is the store's append-only, hash-chained log. Unlike the rest of the store it is never kept in memory, and a
// write is on the disk when it returns. It is opened when it is first used.
type Audit struct {
	Path string

	noSync   bool // a write does not wait for the disk, as for a History
	inMemory bool
	mu       sync.Mutex
	store    *Store
	seen     fs.FileInfo // the store's file, at its last use
}

// A Tx is the store within one transaction, which no other process can interleave with.
type Tx struct {
	ctx  context.Context
	tx   *sql.Tx
	need *Need // of the write
}

// ErrNoHome is the error for a store that has no path, since the user has no home.
var ErrNoHome = errors.New("neither HOME nor XDG_STATE_HOME is set")

// open opens the store if it is not open, and again if its file has been replaced.
func (a *Audit) open(ctx context.Context) (err error) {
	if a.inMemory {
		if a.store == nil {
			a.store, err = Open(ctx, "")
		}
		return err
	}
	if a.Path == "" {
		return ErrNoHome
	}
	if a.store != nil && !a.fileIsIntact() {
		slog.Warn("the store's file was deleted, replaced or cut short while it was in use", "path", a.Path)
		a.close()
	}
	if a.store != nil {
		return nil
	}
	if a.noSync {
		a.store, err = Open(ctx, a.Path)
	} else {
		a.store, err = open(ctx, a.Path, limit.AuditLockWait, "FULL")
	}
	if err == nil {
		a.seen, err = os.Stat(a.Path)
	}
	return err
}

// fileIsIntact reports whether the open store is still the file at the path; otherwise what is written to it is lost. Guardian
// never shrinks the file.
func (a *Audit) fileIsIntact() bool {
	last := a.seen
	a.seen, _ = os.Stat(a.Path) // nil if it is gone
	return last != nil && a.seen != nil && os.SameFile(last, a.seen) && a.seen.Size() >= last.Size()
}

func (a *Audit) close() {
	if a.store != nil {
		_ = a.store.Close() // all that was written is on the disk already
		a.store = nil
	}
}

// Close lets go of the file, unless a use of it is stuck.
func (a *Audit) Close() {
	if a.mu.TryLock() {
		defer a.mu.Unlock()
		a.close()
	}
}

// Write runs work in a transaction, perhaps more than once: on a full disk it gives up the reserve piece by piece, down to
// what the need allows, or the records that work turns out to append.
func (a *Audit) Write(ctx context.Context, need Need, work func(Tx) error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for {
		err := a.open(ctx)
		if err == nil {
			err = a.store.transaction(ctx, func(tx *sql.Tx) error { return work(Tx{ctx, tx, &need}) })
		}
		if !NoSpace(err) {
			return asDamage(err)
		}
		if freed := a.freePiece(need); !freed {
			return asDamage(err)
		}
	}
}

// Read runs work in a read-only transaction. Where there has been no store, it makes none and does not call work.
func (a *Audit) Read(ctx context.Context, work func(Tx) error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.neverMade() {
		return nil
	}
	err := a.open(ctx)
	for NoSpace(err) && a.freePiece(Routine) { // even a reader has to make the shared-memory file
		err = a.open(ctx)
	}
	if err != nil {
		return err
	}
	tx, err := a.store.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return asDamage(err)
	}
	return asDamage(errors.Join(work(Tx{ctx, tx, new(Need)}), tx.Rollback()))
}

func (a *Audit) neverMade() bool {
	if a.inMemory || a.Path == "" {
		return a.store == nil
	}
	_, err := os.Stat(a.Path)
	return errors.Is(err, fs.ErrNotExist) && checkFile(a.Path) == nil
}

// chainHash returns a record's hash in the chain, given the hash of the record before it.
func chainHash(previous string, record []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(previous+"\n"), record...)))
}

// Append adds a record to the log. It takes the next number that has never been used, so that a log whose end was cut off stays
// broken.
func (l Tx) Append(r gen.AuditRecord) error {
	*l.need = max(*l.need, needs[r.Event])
	var previous string
	err := l.tx.QueryRowContext(l.ctx, `SELECT coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'audit'), 0) + 1,
		coalesce((SELECT hash FROM audit ORDER BY seq DESC LIMIT 1), '')`).Scan(&r.Seq, &previous)
	if err != nil {
		return err
	}
	text, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = l.tx.ExecContext(l.ctx, "INSERT INTO audit (seq, record, hash) VALUES (?, ?, ?)", r.Seq, string(text), chainHash(previous, text))
	}
	return err
}

// An Entry is a record as it is stored. Its hash is the SHA-256 of the hash before it, a line feed, and Text.
type Entry struct {
	gen.AuditRecord
	Text jsontext.Value
	Hash string
}

// A Selection picks records. Its zero values pick all.
type Selection struct {
	Action string
	Tool   string
	Event  gen.AuditEvent
	Since  stamp.Time
	After  int64
	Before int64
	Newest bool // they come newest first
}

// Each visits records in their order.
func (l Tx) Each(s Selection, visit func(Entry) error) error {
	query := "SELECT seq, record, hash FROM audit WHERE true"
	var arguments []any
	where := func(applies bool, condition string, value any) {
		if applies {
			query += " AND " + condition
			arguments = append(arguments, value)
		}
	}
	where(s.After > 0, "seq > ?", s.After)
	where(s.Before > 0, "seq < ?", s.Before)
	where(s.Tool != "", "record ->> 'tool' = ?", s.Tool)
	where(s.Action != "", "action = ?", s.Action)
	where(s.Event != "", "event = ?", string(s.Event))
	where(s.Since.String() != "", "time >= ?", s.Since.String())
	order := " ORDER BY seq"
	if s.Newest {
		order += " DESC"
	}
	return l.each(func(rows *sql.Rows) error {
		var (
			e   Entry
			seq int64
		)
		if err := rows.Scan(&seq, (*[]byte)(&e.Text), &e.Hash); err != nil {
			return err
		}
		if err := json.Unmarshal(e.Text, &e.AuditRecord); err != nil || e.Seq != seq {
			return fmt.Errorf("%w: record %d has been altered", ErrBroken, seq)
		}
		return visit(e)
	}, query+order, arguments...)
}

// Records returns the records of a selection that is known to be small.
func (l Tx) Records(s Selection) (records []gen.AuditRecord, _ error) {
	err := l.Each(s, func(e Entry) error {
		records = append(records, e.AuditRecord)
		return nil
	})
	return records, err
}

// ErrBroken is the error for a log that is not as it was written.
var ErrBroken = errors.New("the audit log's chain is broken")

// Verify checks the whole chain and returns its last entry. If anchor is a hash that was noted earlier, the chain must hold it.
func (l Tx) Verify(anchor string) (head Entry, _ error) {
	anchored := anchor == ""
	err := l.Each(Selection{}, func(e Entry) error {
		if e.Seq != head.Seq+1 {
			return fmt.Errorf("%w: record %d is missing", ErrBroken, head.Seq+1)
		}
		if e.Hash != chainHash(head.Hash, e.Text) {
			return fmt.Errorf("%w: record %d has been altered", ErrBroken, e.Seq)
		}
		head = e
		anchored = anchored || e.Hash == anchor
		return nil
	})
	if err != nil {
		return Entry{}, err
	}
	var written int64
	err = l.tx.QueryRowContext(l.ctx, "SELECT coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'audit'), 0)").Scan(&written)
	switch {
	case err != nil:
		return Entry{}, err
	case written != head.Seq:
		return Entry{}, fmt.Errorf("%w: the records after %d are missing", ErrBroken, head.Seq)
	case !anchored:
		return Entry{}, fmt.Errorf("%w: no record has the hash %.64s", ErrBroken, anchor)
	}
	return head, nil
}
