package topology

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

// Sessions returns the clients of a database: PostgreSQL's from the titles of its processes, and MySQL's from a login.
func (g *Graph) Sessions(w *Workload) (sessions []gen.Session) {
	for _, p := range w.Processes {
		if session, is := postgresSession(p); is {
			session.WaitsForLock = slices.Contains(g.Stack.LockWaiters, p.PID)
			sessions = append(sessions, session)
		}
	}
	if w.Engine != gen.EngineMysql {
		return sessions
	}
	return pick.Each(g.SessionsByLogin(w), func(s gen.DatabaseSession) gen.Session {
		return gen.Session{
			ID: s.ID, User: s.User, Database: s.Database, Client: s.Client, WaitsForLock: s.WaitsFor != "",
			IdleInTransaction: s.State == gen.SessionStateIdleInTransaction, Seconds: s.StateSeconds,
		}
	})
}

// SessionsByLogin returns the sessions that a login has read. Triage logs in only where it suspects a lock.
func (g *Graph) SessionsByLogin(w *Workload) []gen.DatabaseSession {
	return pick.OrZero(pick.First(g.Stack.Databases, func(s gen.DatabaseServer) bool { return s.Subject == w.Subject }).Report).Sessions
}

// Reply returns what a database answered its probe. It is empty if there was none.
func (w *Workload) Reply() gen.Reply {
	if l := w.Probed(); l != nil {
		return l.Probe.Reply
	}
	return gen.Reply{}
}

// Probed returns the listener of a database that was probed, or nil.
func (w *Workload) Probed() *Listener {
	return pick.First(w.Listeners, func(l *Listener) bool { return l.Probe != nil && IsDatabase(l.Wire) })
}

// postgresTitle is "postgres: [cluster: ]user database client activity".
var postgresTitle = lazy.Regexp(`^postgres: (?:\S+: )?(\S+) (\S+) (?:\[local\]|(\S+)\(\d+\)) ?(.*)$`)

func postgresSession(p gen.Process) (_ gen.Session, is bool) {
	if !strings.HasPrefix(p.Title, "postgres: ") {
		return gen.Session{}, false
	}
	match := postgresTitle().FindStringSubmatch(p.Title)
	if match == nil || match[1] == "walsender" {
		return gen.Session{}, false
	}
	return gen.Session{
		ID: p.PID, User: match[1], Database: match[2], Client: match[3], Command: strings.TrimSuffix(match[4], " waiting"),
		IdleInTransaction: strings.HasPrefix(match[4], "idle in transaction"), Seconds: p.AgeSeconds,
	}, true
}

// WaitsForLock reports whether the title of a process of PostgreSQL says that it waits for a lock.
func WaitsForLock(p gen.Process) bool {
	_, is := postgresSession(p)
	return is && strings.HasSuffix(p.Title, " waiting")
}

// ArchiverFails reports whether PostgreSQL's archiver says in its title that its last try failed.
func (w *Workload) ArchiverFails() bool {
	return slices.ContainsFunc(w.Processes, func(p gen.Process) bool {
		return strings.HasPrefix(p.Title, "postgres: ") && strings.Contains(p.Title, "archiver ") && strings.Contains(p.Title, "failed on ")
	})
}
