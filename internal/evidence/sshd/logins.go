package sshd

import (
	"context"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// ReadLogins counts the logins since a moment, and reads the journal for no longer than timeout. It turns to syslog's files if
// the journal has no line of sshd's.
func ReadLogins(
	ctx context.Context, j *journal.Source, files *evidence.Files, since, now time.Time, timeout time.Duration,
) (*gen.Logins, error) {
	t := newTally()
	lines := 0
	began := time.Now()
	query := journal.Query{Since: stamp.At(since).String(), FromRoot: []string{"sshd", "sshd-session", "sshd-auth"}}
	err := j.Stream(ctx, query, func(e gen.JournalEntry) bool {
		t.add(e.Time, strconv.FormatInt(pick.OrZero(e.PID), 10), e.Message)
		lines++
		if lines == limit.LoginJournalLines || time.Since(began) > timeout {
			t.cutAt = &e.Time
		}
		return t.cutAt == nil
	})
	if err == nil && lines > 0 {
		return t.logins("journal"), nil
	}
	logins, fileErr := readSyslog(ctx, files, since, now.In(files.Target.Login(ctx).Zone))
	switch {
	case fileErr == nil:
		return logins, nil
	case err == nil:
		return t.logins("journal"), nil
	case evidence.IsAbsent(fileErr):
		return nil, err
	}
	return nil, fileErr
}

// readSyslog reads Debian's file or RHEL's, and the one before it if that is not compressed.
func readSyslog(ctx context.Context, files *evidence.Files, since, now time.Time) (*gen.Logins, error) {
	name := pick.First([]string{"/var/log/auth.log", "/var/log/secure"}, func(name string) bool { return files.Target.Exists(ctx, name) })
	if name == "" {
		return nil, fs.ErrNotExist
	}
	rotated, err := files.Glob(ctx, name+".1", name+"-*[0-9]")
	if err != nil {
		return nil, err
	}
	slices.Reverse(rotated)
	t := newTally()
	oldest := now
	for _, file := range append([]string{name}, pick.AtMost(rotated, 1)...) {
		text, err := files.Tail(ctx, file, limit.LoginFileBytes)
		if err != nil {
			return nil, err
		}
		oldest = t.addSyslog(text, since, oldest)
		if oldest.Before(since) {
			return t.logins(name), nil
		}
		if len(text) > limit.LoginFileBytes*9/10 { // nearly all that was asked for, so the file may go on further back
			break
		}
	}
	t.cutAt = new(stamp.At(oldest))
	return t.logins(name), nil
}

var syslogLine = lazy.Regexp(`^(\d{4}-\S+|\w{3} [ \d]\d [\d:]{8}) \S+ (?:sshd(?:-session|-auth)?\[(\d+)\]: (.*))?`)

// addSyslog counts a file's lines from its end, which is no later than a given time. It gives the time of the oldest that it met.
func (t *tally) addSyslog(text string, since, end time.Time) time.Time {
	oldest := end
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		parts := syslogLine().FindStringSubmatch(strings.TrimSuffix(line, "\r"))
		if parts == nil {
			continue
		}
		at, err := time.Parse(time.RFC3339, parts[1])
		if err != nil {
			at, err = time.ParseInLocation("2006 "+time.Stamp, strconv.Itoa(end.Year())+" "+parts[1], end.Location())
			if err != nil {
				continue
			}
			if at.After(end.AddDate(0, 0, 1)) { // the old format has no year
				at = at.AddDate(-1, 0, 0)
			}
		}
		oldest = at.In(end.Location())
		if at.Before(since) {
			break
		}
		t.add(stamp.At(at), parts[2], parts[3])
	}
	return oldest
}
