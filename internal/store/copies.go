package store

import (
	"database/sql"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
)

// A CopyKind is what a copy is of.
type CopyKind string

// The kinds, and what each has as its text.
const (
	CopyConfig CopyKind = "config" // the redacted file
	CopyLink   CopyKind = "link"   // where it leads
	CopyImage  CopyKind = "image"  // a container's image as it was asked for, a space and its id
)

// A Copy records a config, a link or an image name as it was from one change to the next.
type Copy struct {
	Kind    CopyKind
	Name    string
	Of      gen.Subject
	Changed time.Time
	Absent  bool
	Text    string
}

// Copies returns the copies of one name, newest first.
func (l Tx) Copies(host string, kind CopyKind, name string) ([]Copy, error) {
	return l.copies("kind = ? AND name = ? ORDER BY id DESC", host, kind, name)
}

// CopiesSince returns, newest first, the copies from a moment on and the last one of each name before that.
func (l Tx) CopiesSince(host string, since time.Time) ([]Copy, error) {
	return l.copies(`(changed_ms >= ?2 OR id IN (SELECT max(id) FROM copies WHERE host = ?1 AND changed_ms < ?2 GROUP BY kind, name))
		ORDER BY id DESC`, host, since.UnixMilli())
}

func (l Tx) copies(where string, args ...any) (all []Copy, _ error) {
	err := l.each(func(rows *sql.Rows) error {
		var (
			c       Copy
			changed int64
		)
		err := rows.Scan(&c.Kind, &c.Name, &c.Of.Type, &c.Of.Name, &changed, &c.Absent, &c.Text)
		c.Changed = time.UnixMilli(changed)
		all = append(all, c)
		return err
	}, "SELECT kind, name, owner_type, owner, changed_ms, absent, text FROM copies WHERE host = ?1 AND "+where, args...)
	return all, err
}

// AddCopy makes a copy the newest of its name.
func (l Tx) AddCopy(host string, c Copy, now time.Time) error {
	if err := l.MarkCopyCurrent(host, c.Kind, c.Name, now); err != nil {
		return err
	}
	if err := l.exec("INSERT INTO copies VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		host, c.Kind, c.Name, c.Of.Type, c.Of.Name, c.Changed.UnixMilli(), now.UnixMilli(), c.Absent, c.Text); err != nil {
		return err
	}
	return l.exec(`DELETE FROM copies WHERE id IN (
		SELECT id FROM copies WHERE host = ? AND kind = ? AND name = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`,
		host, c.Kind, c.Name, limit.StoredCopiesPerName)
}

// MarkCopyCurrent notes that the newest copy of a name still holds.
func (l Tx) MarkCopyCurrent(host string, kind CopyKind, name string, now time.Time) error {
	return l.exec("UPDATE copies SET seen_ms = ? WHERE id = (SELECT max(id) FROM copies WHERE host = ? AND kind = ? AND name = ?)",
		now.UnixMilli(), host, kind, name)
}

// TidyCopies forgets the copies that are too old, and then the longest unseen until the rest fit.
func (l Tx) TidyCopies(host string, now time.Time, keep time.Duration) error {
	const rowBytes = 200 // so that empty copies count too
	return l.exec(`DELETE FROM copies WHERE id IN (SELECT id FROM (
		SELECT id, seen_ms, sum(octet_length(text) + ?) OVER (ORDER BY seen_ms DESC, id DESC) AS bytes FROM copies WHERE host = ?
	) WHERE seen_ms < ? OR bytes > ?)`, rowBytes, host, now.Add(-min(keep, limit.StoredCopiesKept)).UnixMilli(), limit.StoredCopiesBytes)
}
