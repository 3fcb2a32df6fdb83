package journal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/stamp"
	"guardian/internal/unitname"
)

// A Query picks entries. Its zero values pick all.
type Query struct {
	Limit        int
	Units        []string // own names, or patterns
	User         bool     // they are the user's units
	Process      *Process // also take this one's entries that name no unit
	Since, Until string
	Priority     gen.Priority
	Grep         string
	Boot         bool
	FromInit     []string // take only the messages of systemd's that have these ids
	FromRoot     []string // take only what root has logged under these names
	After        string   // take the oldest entries after this cursor, and not the newest of all
	Before       string   // take only entries older than this cursor
	Kernel       bool     // take only the kernel's lines and its audit records
	Cron         bool     // take only the lines of syslog's cron facility
	Page         Page
	probe        bool // one entry is enough, which spares a remote host sending more
}

// A Page bounds the entries by the size of the lines that they will be shown as. The zero Page bounds only their messages.
type Page struct {
	Bytes int
	Line  func(gen.JournalEntry) string
}

// add counts an entry, and tells whether it still fits.
func (p Page) add(e gen.JournalEntry, size *int) bool {
	if p.Line == nil {
		*size += len(e.Message)
		return *size <= limit.JournalReadBytes
	}
	isFirst := *size == 0
	*size += evidence.ShownBytes(p.Line(e))
	return isFirst || *size <= p.Bytes
}

// cursorTime returns when a cursor's entry was logged, in microseconds, or 0 if it is no cursor.
func cursorTime(cursor string) int64 {
	_, rest, _ := strings.Cut(cursor, ";t=")
	digits, _, _ := strings.Cut(rest, ";")
	microseconds, _ := strconv.ParseInt(digits, 16, 64)
	return max(0, microseconds)
}

// A Process is one run of a unit. When it exits fast, journald is too late to see which unit its last lines are from.
type Process struct {
	PID   int64
	Since stamp.Time
}

// command returns the journalctl command for a query. Every value is joined to its flag or field, so that none can be read as
// a flag itself.
func (q Query) command(uid int) []string {
	command := []string{"journalctl", "--output=json", "--all", "--no-pager", "--output-fields=" + fields}
	flag := func(name, value string) {
		if value != "" {
			command = append(command, "--"+name+"="+value)
		}
	}
	flag("since", moment(q.Since))
	if q.Before != "" { // journalctl takes no cursor beside --since
		q.Until = time.UnixMicro(cursorTime(q.Before) + 1).Format(time.RFC3339Nano)
	}
	flag("until", moment(q.Until))
	flag("priority", string(q.Priority))
	// Not --after-cursor, which before systemd 254 also skips an entry if the one at the cursor is gone.
	flag("cursor", q.After)
	if q.After == "" {
		command = append(command, "--reverse")
	}
	if words := neededWords(q.Grep); words != "" {
		flag("grep", words)
		flag("case-sensitive", "false")
	}
	if q.probe {
		flag("lines", "1")
	}
	if q.Boot {
		flag("boot", "0")
	}

	if q.Kernel {
		command = append(command, "_TRANSPORT=kernel", "_TRANSPORT=audit")
	}
	if q.Cron {
		command = append(command, "SYSLOG_FACILITY=9")
	}
	for _, name := range q.FromRoot {
		command = append(command, "_UID=0", "SYSLOG_IDENTIFIER="+name)
	}
	for _, id := range q.FromInit {
		command = append(command, "_PID=1", "MESSAGE_ID="+id)
	}

	unitFlag, from, about, owner := "unit", "_SYSTEMD_UNIT=", "UNIT=", "_UID=0"
	if q.User {
		unitFlag, from, about, owner = "user-unit", "_SYSTEMD_USER_UNIT=", "USER_UNIT=", "_UID="+strconv.Itoa(uid)
	}
	if q.Process != nil && len(q.Units) == 1 { // --unit cannot be joined with another match by "or"
		own := []string{from + q.Units[0]}
		if q.User {
			own = append(own, owner)
		}
		return slices.Concat(command, own, []string{"+", about + q.Units[0], owner, "+", fmt.Sprint("_PID=", q.Process.PID)})
	}
	for _, unit := range q.Units {
		flag(unitFlag, unit)
	}
	if q.User && len(q.Units) == 0 {
		command = append(command, owner)
	}
	return command
}

// moment translates an ISO time, which journalctl reads only from systemd 255 on.
func moment(text string) string {
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return fmt.Sprintf("@%d.%06d", t.Unix(), t.Nanosecond()/1000)
	}
	if t, err := time.Parse("2006-01-02T15:04:05", text); err == nil {
		return t.Format(time.DateTime)
	}
	return text
}

// isStray reports whether an entry matched only because its process had the same id at another time.
func (q Query) isStray(e gen.JournalEntry) bool {
	return q.Process != nil && !slices.ContainsFunc(q.Units, func(unit string) bool { return unitname.Match(unit, e.Unit) }) &&
		(e.Time.Before(q.Process.Since.Time) || unitname.Type(e.Unit) == "service" && !q.User)
}

// LatestRun returns the query for a unit's last lines, with those of its latest process that name no unit. The caller names
// the unit.
func LatestRun(unit gen.Unit, lines int) Query {
	q := Query{Limit: lines}
	if unit.LastPID != nil && unit.AttemptedAt != nil {
		q.Process = &Process{PID: *unit.LastPID, Since: *unit.AttemptedAt}
		q.Boot = true
	}
	return q
}
