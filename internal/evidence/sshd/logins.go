package sshd

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
)

// The bounds of what is read.
const (
	mostLines     = 100_000 // of the journal
	mostFileBytes = 8 << 20 // of each file
)

// ReadLogins counts in the journal for as long as patience allows. It turns to syslog's files if the journal has no line of sshd's.
func ReadLogins(
	ctx context.Context, j *journal.Source, files *evidence.Files, since, now time.Time, patience time.Duration,
) (*gen.Logins, error) {
	t, lines, began := newTally(), 0, time.Now()
	query := journal.Query{Since: stamp.At(since).String(), FromRoot: []string{"sshd", "sshd-session", "sshd-auth"}}
	err := j.Stream(ctx, query, func(e gen.JournalEntry) bool {
		t.add(e.Time, strconv.FormatInt(pick.OrZero(e.PID), 10), e.Message)
		if lines++; lines == mostLines || time.Since(began) > patience {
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
	t, oldest := newTally(), now
	for _, file := range append([]string{name}, pick.AtMost(rotated, 1)...) {
		text, err := files.Tail(ctx, file, mostFileBytes)
		if err != nil {
			return nil, err
		}
		if oldest = t.addSyslog(text, since, oldest); oldest.Before(since) {
			return t.logins(name), nil
		} else if len(text) > mostFileBytes*9/10 { // the file may go on further back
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
			if at, err = time.ParseInLocation("2006 "+time.Stamp, strconv.Itoa(end.Year())+" "+parts[1], end.Location()); err != nil {
				continue
			} else if at.After(end.AddDate(0, 0, 1)) { // the old format has no year
				at = at.AddDate(-1, 0, 0)
			}
		}
		if oldest = at.In(end.Location()); at.Before(since) {
			break
		}
		t.add(stamp.At(at), parts[2], parts[3])
	}
	return oldest
}

// A client chooses its user name, which may look like the rest of a line. So the address is the last one in the line.
var (
	attemptLine = lazy.Regexp(`^(Accepted|Failed) (\S+) for (.*) from (\S+) port (\d+) ssh2(?:: .*)?$`)
	invalidLine = lazy.Regexp(`^Invalid user .* from (\S+) port (\d+)$`)
	givenUpLine = lazy.Regexp(`^(?:Connection (?:closed|reset) by|Disconnected from|Disconnecting) ` +
		`(authenticating|invalid) user (.*) (\S+) port (\d+)(?:: [^:]*)? \[preauth\]$`)
	repeatedLine = lazy.Regexp(`^message repeated (\d{1,6}) times: \[ (.*)\]$`)
)

type connection struct{ pid, address, port string }

// An outcome is what became of a connection.
type outcome struct {
	user     string // empty if the host has no such account
	accepted bool
}

type loginKey struct{ user, address, method string }

// A tally takes lines from the newest to the oldest.
type tally struct {
	connections    map[connection]outcome
	accepted       map[loginKey]*gen.AcceptedLogin
	withPassword   map[string][]*gen.AcceptedLogin // by address
	wrongPasswords int64
	cutAt          *stamp.Time
}

func newTally() *tally {
	return &tally{
		connections:  map[connection]outcome{},
		accepted:     map[loginKey]*gen.AcceptedLogin{},
		withPassword: map[string][]*gen.AcceptedLogin{},
	}
}

func (t *tally) add(at stamp.Time, pid, message string) {
	times := int64(1)
	if parts := repeatedLine().FindStringSubmatch(message); parts != nil {
		times, _ = strconv.ParseInt(parts[1], 10, 64)
		message = parts[2]
	}
	if parts := attemptLine().FindStringSubmatch(message); parts != nil {
		t.addAttempt(at, parts[1] == "Accepted", parts[2], parts[3], connection{pid, parts[4], parts[5]}, times)
	} else if parts := invalidLine().FindStringSubmatch(message); parts != nil {
		t.note(connection{pid, parts[1], parts[2]}, outcome{})
	} else if parts := givenUpLine().FindStringSubmatch(message); parts != nil {
		if parts[1] == "invalid" {
			parts[2] = ""
		}
		t.note(connection{pid, parts[3], parts[4]}, outcome{user: parts[2]})
	}
}

// note keeps a connection's last outcome. It is false for a line that has no address where one belongs.
func (t *tally) note(c connection, o outcome) bool {
	address, err := netip.ParseAddr(c.address)
	if err != nil || len(address.Zone()) > len("br-0123456789ab") {
		return false
	}
	if _, isKnown := t.connections[c]; !isKnown {
		t.connections[c] = o
	}
	return true
}

func (t *tally) addAttempt(at stamp.Time, accepted bool, method, user string, c connection, times int64) {
	if strings.HasPrefix(user, "invalid user ") {
		user = ""
	}
	if !t.note(c, outcome{user, accepted}) {
		return
	}
	isPassword := method == "password" || strings.HasPrefix(method, "keyboard-interactive")
	if !accepted {
		if isPassword {
			t.wrongPasswords += times
			for _, later := range t.withPassword[c.address] {
				later.WrongPasswordsBefore = new(pick.OrZero(later.WrongPasswordsBefore) + times)
			}
		}
		return
	}
	key := loginKey{user, c.address, method}
	if t.accepted[key] == nil {
		t.accepted[key] = &gen.AcceptedLogin{User: shown(user), Address: c.address, Method: shown(method), LastAt: at}
		if isPassword {
			t.withPassword[c.address] = append(t.withPassword[c.address], t.accepted[key])
		}
	}
	t.accepted[key].Count += times
	if isPassword { // only what came before the first login can be a search for the password
		t.accepted[key].WrongPasswordsBefore = nil
	}
}

func shown(name string) string { return redact.Shorten(redact.Line(name), 40) }

func (t *tally) logins(source string) *gen.Logins {
	const mostFailing, mostLatest = 3, 5
	l := &gen.Logins{Source: source, WrongPasswords: t.wrongPasswords, CountedFrom: t.cutAt}
	byAddress, byUser := map[string]int64{}, map[string]int64{}
	for c, o := range t.connections {
		if !o.accepted {
			l.Failed++
			byAddress[c.address]++
			byUser[o.user]++
		}
	}
	l.Addresses, l.UnknownUsers = int64(len(byAddress)), byUser[""]
	delete(byUser, "")
	l.FailedUsers = pick.Each(pick.AtMost(mostFirst(byUser), mostFailing), shown)
	for _, address := range pick.AtMost(mostFirst(byAddress), mostFailing) {
		l.TopFailing = append(l.TopFailing, gen.FailingAddress{Address: address, Failed: byAddress[address]})
	}
	for _, login := range t.accepted {
		l.Accepted += login.Count
		l.Latest = append(l.Latest, *login)
	}
	slices.SortFunc(l.Latest, func(a, b gen.AcceptedLogin) int {
		byGuesses := cmp.Compare(pick.OrZero(b.WrongPasswordsBefore), pick.OrZero(a.WrongPasswordsBefore))
		return cmp.Or(byGuesses, stamp.Compare(b.LastAt, a.LastAt), cmp.Compare(a.User+a.Address+a.Method, b.User+b.Address+b.Method))
	})
	l.Latest = pick.AtMost(l.Latest, mostLatest)
	return l
}

func mostFirst(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
}
