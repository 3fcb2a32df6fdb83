package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

func lockWaits(g *topology.Graph) []*Finding {
	return each(g, func(g *topology.Graph, w *topology.Workload) *Finding {
		if !w.IsDatabase() {
			return nil
		}
		sessions := g.Sessions(w)
		waiting := pick.Where(sessions, func(s gen.Session) bool { return s.WaitsForLock })
		if waiting == nil {
			return nil
		}
		f := newFinding(gen.FindingKindLockWait, classify.CriticalIf(w.Failing != nil), w.Subject,
			fmt.Sprintf("%s has %s blocked by a lock.", named(w.Subject), phrase.Count(len(waiting), "session", "sessions")), showDatabase(w))
		if queues := classify.LockQueues(g.SessionsByLogin(w)); queues != nil && queues[0].Blocker != nil {
			return withQueue(f, queues[0])
		}
		if blocker, found := likelyBlocker(sessions, waiting); found {
			f.fact("The likely blocker is " + sessionInWords(blocker))
		}
		first := slices.MaxFunc(waiting, func(a, b gen.Session) int { return cmp.Compare(a.Seconds, b.Seconds) })
		return f.fact("The oldest that waits is " + sessionInWords(first))
	})
}

// withQueue adds what a login has shown: the session at the head of the longest queue, and the one that has waited longest.
func withQueue(f *Finding, q classify.LockQueue) *Finding {
	blocker := *q.Blocker
	first := q.Waiters[0]
	if blocker.Identity != "" {
		f.Blocker = &gen.LockBlocker{Session: blocker.Identity, Idle: blocker.State != gen.SessionStateActive, Proven: !q.Guessed}
	}
	if q.Guessed {
		f.fact("The likely blocker is " + classify.SessionInWords(blocker))
	} else {
		f.fact("The blocker is " + classify.SessionInWords(blocker))
	}
	if blocker.Statement != "" {
		f.Add(Fact{Text: "Its latest statement is: " + blocker.Statement, From: f.Subject})
	}
	f.fact(fmt.Sprintf("Session %d of %s has waited longest, for %s", first.ID, first.User, phrase.Uptime(first.WaitSeconds)))
	if first.Statement != "" {
		f.Add(Fact{Text: "It waits to run: " + first.Statement, From: f.Subject})
	}
	return f
}

// likelyBlocker returns the oldest session on the same database that is idle in a transaction, or else the oldest that works. Only a
// login could name it for certain.
func likelyBlocker(sessions, waiting []gen.Session) (_ gen.Session, found bool) {
	near := pick.Where(sessions, func(s gen.Session) bool {
		sharesDatabase := func(other gen.Session) bool { return s.Database == "" || other.Database == s.Database }
		return !s.WaitsForLock && slices.ContainsFunc(waiting, sharesDatabase)
	})
	for _, candidates := range [][]gen.Session{
		pick.Where(near, func(s gen.Session) bool { return s.IdleInTransaction }),
		pick.Where(near, func(s gen.Session) bool { return s.Command != "" && s.Command != "idle" }),
		near,
	} {
		if candidates != nil {
			return slices.MaxFunc(candidates, func(a, b gen.Session) int { return cmp.Compare(a.Seconds, b.Seconds) }), true
		}
	}
	return gen.Session{}, false
}

func sessionInWords(s gen.Session) string {
	doing := cmp.Or(s.Command, "idle")
	if s.IdleInTransaction {
		doing = "idle in transaction"
	}
	return fmt.Sprintf("session %d of %s, %s old: %s", s.ID, s.User, phrase.Elapsed(time.Duration(s.Seconds*float64(time.Second))), doing)
}
