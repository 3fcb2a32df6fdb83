package sshd

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
)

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

// A tally counts sshd's log lines, which must come from the newest to the oldest.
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

// note keeps a connection's last outcome. It returns false for a line that has no address where one belongs.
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
		t.accepted[key] = &gen.AcceptedLogin{User: redactName(user), Address: c.address, Method: redactName(method), LastAt: at}
		if isPassword {
			t.withPassword[c.address] = append(t.withPassword[c.address], t.accepted[key])
		}
	}
	t.accepted[key].Count += times
	if isPassword { // only what came before the first login can be a search for the password
		t.accepted[key].WrongPasswordsBefore = nil
	}
}

func redactName(name string) string { return redact.Shorten(redact.Line(name), limit.LoginNameBytes) }

func (t *tally) logins(source string) *gen.Logins {
	l := &gen.Logins{Source: source, WrongPasswords: t.wrongPasswords, CountedFrom: t.cutAt}
	byAddress, byUser := map[string]int64{}, map[string]int64{}
	for c, o := range t.connections {
		if !o.accepted {
			l.Failed++
			byAddress[c.address]++
			byUser[o.user]++
		}
	}
	l.Addresses = int64(len(byAddress))
	l.UnknownUsers = byUser[""]
	delete(byUser, "")
	l.FailedUsers = pick.Each(pick.AtMost(mostFirst(byUser), limit.LoginFailersShown), redactName)
	for _, address := range pick.AtMost(mostFirst(byAddress), limit.LoginFailersShown) {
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
	l.Latest = pick.AtMost(l.Latest, limit.LoginsShown)
	return l
}

func mostFirst(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
}
