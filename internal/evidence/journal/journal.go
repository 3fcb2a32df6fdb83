// Package journal reads the systemd journal through journalctl's JSON output. It streams, and stops journalctl once it
// has enough, so its memory does not grow with the journal.
package journal

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/guard"
	"guardian/internal/redact"
	"guardian/internal/target"
)

// A Source is a host's journal.
type Source struct {
	Guard    *guard.Guard
	target   target.Target
	readable atomic.Bool // the system's journal is; a process's groups never change
}

// NewSource returns the journal of a target, and adds its guard to the set. It starts nothing.
func NewSource(t target.Target, guards *guard.Set) *Source {
	s := &Source{target: t}
	s.Guard = guards.Guard(gen.SourceJournal, s.present, func(ctx context.Context) error {
		return s.scan(ctx, Query{probe: true}, func(record) bool { return false })
	})
	return s
}

// present tells whether journald runs on the host.
func (s *Source) present(ctx context.Context) bool {
	return s.target.Exists(ctx, "/run/systemd/journal")
}

// A Screen decides what of the journal may be shown.
type Screen struct {
	Denied func(unit string) bool
	// Secrets gives the values to hide in a unit's line, and tells whether some could not be read in time.
	Secrets func(unit string, logged time.Time) (secrets []string, partial bool)
}

// withholds reports whether a record belongs to a denied unit. It goes by the program's name as well, since sshd logs from
// each session's own scope. A program that has already ended is known only by the name that it gave itself.
func (s Screen) withholds(r record) bool {
	units := []string{string(r.From), string(r.FromUserUnit), serviceOf(string(r.Command)), serviceOf(string(r.Identifier))}
	return slices.ContainsFunc(units, s.Denied)
}

// serviceOf gives the service that a program is named after, or nothing.
func serviceOf(program string) string {
	switch {
	case program == "", strings.HasPrefix(program, "systemd-"): // helpers such as systemd-cat write on behalf of others
		return ""
	case strings.HasPrefix(program, "sshd-"): // OpenSSH has sshd-session since 9.8, and sshd-auth since 10.0
		return "sshd.service"
	}
	return program + ".service"
}

// Read returns entries that are safe to show.
func (s *Source) Read(ctx context.Context, q Query, screen Screen) (gen.Journal, error) {
	grep, err := newSearch(q.Grep)
	if err != nil {
		return gen.Journal{}, fmt.Errorf("%w: grep: %w", guard.ErrArguments, err)
	}
	if q.Before != "" && cursorTime(q.Before) == 0 {
		return gen.Journal{}, fmt.Errorf("%w: before: give the value of older from the last call", guard.ErrArguments)
	}
	var (
		j      gen.Journal
		size   int
		oldest string
	)
	skipping := q.Before != "" // entries that have the time of an earlier page's last one were on that page, up to its cursor
	if q.After != "" {
		j.Cursor = &q.After
	}
	// A search must not reveal what is hidden by what it finds or counts. So it is made again on the redacted text, and a
	// search says that entries are withheld whether or not any matched.
	j.Withheld = q.Grep != ""
	err = s.each(ctx, q, func(r record) bool {
		skipping = skipping && cursorTime(r.Cursor) >= cursorTime(q.Before)
		if skipping {
			skipping = r.Cursor != q.Before
			return true
		}
		e := r.entry()
		if (q.After != "" && r.Cursor == q.After) || q.isStray(e) {
			return true
		}
		if screen.withholds(r) {
			j.Withheld = true
			return true
		}
		owner := e.Unit
		if q.Process != nil {
			owner = q.Units[0]
		}
		secrets, partial := screen.Secrets(owner, e.Time.Time)
		j.SecretsUnread = j.SecretsUnread || partial
		redacted := redact.Text(redact.Shorten(e.Message, limit.JournalRedactedBytes), secrets...)
		e.Message = redact.Shorten(redacted, limit.JournalMessageBytes)
		if !grep.finds(e.Message) {
			return true
		}
		e.Identifier, e.Unit = oneWord(e.Identifier), oneWord(e.Unit)
		j.Full = len(j.Entries) < q.Limit && !q.Page.add(e, &size)
		if j.Full || len(j.Entries) == q.Limit {
			j.More = true
			return false
		}
		oldest = cmp.Or(r.Cursor, oldest)
		j.Entries = append(j.Entries, e)
		if r.Cursor != "" && (q.After != "" || j.Cursor == nil) {
			j.Cursor = &r.Cursor
		}
		return true
	})
	if q.After == "" {
		slices.Reverse(j.Entries)
		if j.More && oldest != "" {
			j.Older = &oldest
		}
	}
	return j, err
}

// Raw gives the newest entries as they are, oldest first, for a caller that classifies them and screens any that it shows.
func (s *Source) Raw(ctx context.Context, q Query) (entries []gen.JournalEntry, err error) {
	err = s.each(ctx, q, func(r record) bool {
		if e := r.entry(); !q.isStray(e) {
			e.Message = redact.Shorten(e.Message, limit.JournalMessageBytes)
			entries = append(entries, e)
		}
		return len(entries) < q.Limit
	})
	slices.Reverse(entries)
	return entries, err
}

// oneWord redacts a name and joins its words, so that a name that any program may choose cannot pass for a line of its own.
func oneWord(name string) string {
	return redact.Shorten(strings.Join(strings.Fields(redact.Text(name)), "_"), limit.JournalNameBytes)
}

// each is scan under the journal's guard.
func (s *Source) each(ctx context.Context, q Query, more func(record) bool) error {
	return s.Guard.Read(ctx, guard.Query, func(ctx context.Context) error { return s.scan(ctx, q, more) })
}

// scan runs journalctl, and calls more for each record until it returns false.
func (s *Source) scan(ctx context.Context, q Query, more func(record) bool) error {
	// With JSON output, journalctl keeps quiet about what it cannot open: a user who may read only their own entries gets
	// those and exit code 0. Asked for the system's journal alone, it says so.
	uid := s.target.Login(ctx).UID
	if !q.User && uid != 0 && !s.readable.Load() {
		if err := s.run(ctx, []string{"journalctl", "--system", "--lines=0", "--no-pager"}, target.Discard); err != nil {
			return err
		}
		s.readable.Store(true)
	}
	return s.run(ctx, q.command(uid), func(out io.Reader) error {
		for in := bufio.NewReaderSize(out, limit.JournalEntryBytes); ; {
			if r, err := readRecord(in); err != nil || !more(r) {
				return err
			}
		}
	})
}

func (s *Source) run(ctx context.Context, command []string, read func(io.Reader) error) error {
	exit, err := s.target.Run(ctx, command, read)
	says := func(words string) bool { return strings.Contains(exit.Stderr, words) }
	complaint := redact.Shorten(strings.TrimSpace(redact.Text(exit.Stderr)), limit.ProgramComplaintBytes)
	switch {
	case err != nil:
		return err
	case says("insufficient permissions"):
		return fs.ErrPermission
	case says("No journal files were found"):
		return fs.ErrNotExist
	case exit.Code == 0, exit.Code == 1 && complaint == "": // a search that finds nothing exits 1
		return nil
	case says("Failed to add filter for units: No data"): // a pattern that no unit matches
		return nil
	case says("Failed to parse"), says("Failed to seek to cursor"), says("Bad pattern"), says("must be before"), says("Failed to add filter"):
		return fmt.Errorf("%w: %s", guard.ErrArguments, complaint)
	}
	return fmt.Errorf("journalctl exited with %d: %s", exit.Code, complaint)
}
