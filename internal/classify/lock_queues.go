package classify

import (
	"cmp"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// A LockQueue is the sessions that wait, directly or behind others, for one session that does not.
type LockQueue struct {
	Blocker *gen.DatabaseSession  // nil if it is not known
	Guessed bool                  // the server named it for none of the waiters
	Waiters []gen.DatabaseSession // the longest wait first
}

// LockQueues groups the sessions that wait by the session at the head of their queue, the longest queue first. A session that
// waits for two is in both queues.
func LockQueues(sessions []gen.DatabaseSession) (queues []LockQueue) {
	byID := map[int64]*gen.DatabaseSession{}
	for i, s := range slices.Backward(sessions) {
		byID[s.ID] = &sessions[i]
	}
	waiters := pick.Where(sessions, waits)
	slices.SortStableFunc(waiters, func(a, b gen.DatabaseSession) int { return cmp.Compare(b.WaitSeconds, a.WaitSeconds) })
	known, place := map[int64][]*gen.DatabaseSession{}, map[*gen.DatabaseSession]int{}
	for _, waiter := range waiters {
		heads := headsOf(waiter, byID, known)
		guessed := heads == nil
		if guessed {
			heads = []*gen.DatabaseSession{likeliestBlocker(waiter, sessions)}
		}
		for _, head := range heads {
			if _, found := place[head]; !found {
				place[head] = len(queues)
				queues = append(queues, LockQueue{Blocker: head, Guessed: head != nil})
			}
			q := &queues[place[head]]
			q.Waiters = append(q.Waiters, waiter)
			q.Guessed = q.Guessed && guessed
		}
	}
	slices.SortStableFunc(queues, func(a, b LockQueue) int {
		return cmp.Or(len(b.Waiters)-len(a.Waiters), cmp.Compare(busyFor(b.Blocker), busyFor(a.Blocker)))
	})
	return queues
}

// HeldUpBy returns the sessions that wait for one, directly or behind others. One that waits itself can hold up those that came
// after it, as an ALTER TABLE does. guessed is set where the server does not say.
func HeldUpBy(sessions []gen.DatabaseSession, blocker gen.DatabaseSession) (waiters []gen.DatabaseSession, guessed bool) {
	asIfRunning := slices.Clone(sessions)
	for i, s := range asIfRunning {
		if s.ID == blocker.ID {
			asIfRunning[i].WaitsFor = ""
		}
	}
	isHeadedByIt := func(q LockQueue) bool { return q.Blocker != nil && q.Blocker.ID == blocker.ID }
	if q := pick.First(LockQueues(asIfRunning), isHeadedByIt); q.Waiters != nil || len(blocker.BlockedBy) > 0 {
		return q.Waiters, q.Guessed
	}
	q := pick.First(LockQueues(sessions), func(q LockQueue) bool { return q.Waiters[0].ID == blocker.ID && len(q.Waiters) > 1 })
	if q.Waiters == nil {
		return nil, false
	}
	return q.Waiters[1:], true
}

// WaitsForAdvisoryLock reports whether a session waits for a lock that may outlast the transaction which took it.
func WaitsForAdvisoryLock(s gen.DatabaseSession) bool { return s.WaitsFor == advisoryLock }

func waits(s gen.DatabaseSession) bool { return s.WaitsFor != "" }

// headsOf follows a wait to the sessions that wait for nothing. What it has followed is kept in known, which also ends a deadlock's
// circle.
func headsOf(waiter gen.DatabaseSession, byID map[int64]*gen.DatabaseSession, known map[int64][]*gen.DatabaseSession,
) (heads []*gen.DatabaseSession) {
	if heads, followed := known[waiter.ID]; followed {
		return heads
	}
	known[waiter.ID] = nil
	for _, id := range waiter.BlockedBy {
		switch blocker := byID[id]; {
		case blocker == nil: // it has ended since
		case waits(*blocker):
			heads = append(heads, headsOf(*blocker, byID, known)...)
		default:
			heads = append(heads, blocker)
		}
	}
	known[waiter.ID] = pick.Distinct(heads)
	return known[waiter.ID]
}

// likeliestBlocker guesses the blocker of a wait of which the server says no more. It is the oldest transaction or statement that
// began before the wait did, and one on the same database comes first.
func likeliestBlocker(waiter gen.DatabaseSession, sessions []gen.DatabaseSession) (likeliest *gen.DatabaseSession) {
	if len(waiter.BlockedBy) > 0 || waiter.WaitsFor == advisoryLock {
		return nil
	}
	isNear := func(s *gen.DatabaseSession) bool { return s.Database == waiter.Database }
	for i := range sessions {
		s := &sessions[i]
		if waits(*s) || s.State == gen.SessionStateIdle || s.State == gen.SessionStateHidden || busyFor(s) < waiter.WaitSeconds-1 {
			continue // times are in whole seconds
		}
		if likeliest == nil || (isNear(s) && !isNear(likeliest)) || (isNear(s) == isNear(likeliest) && busyFor(s) > busyFor(likeliest)) {
			likeliest = s
		}
	}
	return likeliest
}

// advisoryLock is one that an application takes for its own purposes. A standby worker may wait for it for days.
const advisoryLock = "advisory"

// busyFor returns the age in seconds of a session's transaction, or else of the statement that it runs.
func busyFor(s *gen.DatabaseSession) float64 {
	switch {
	case s == nil:
		return 0
	case s.TransactionSeconds != nil:
		return *s.TransactionSeconds
	case s.State == gen.SessionStateActive:
		return s.StateSeconds
	}
	return 0
}

// SessionInWords names a session and says what it does, such as "session 8 of alice, idle in a transaction for 10m".
func SessionInWords(s gen.DatabaseSession) string {
	name := fmt.Sprint("session ", s.ID)
	if who := cmp.Or(s.User, s.Application); who != "" {
		name += " of " + who
	}
	switch s.State {
	case gen.SessionStatePrepared:
		return "a prepared transaction of " + s.User + ", " + phrase.Uptime(s.StateSeconds) + " old"
	case gen.SessionStateIdleInTransaction:
		return name + ", idle in a transaction for " + phrase.Uptime(s.StateSeconds)
	case gen.SessionStateIdle:
		return name + ", idle for " + phrase.Uptime(s.StateSeconds)
	case gen.SessionStateActive:
		return name + ", at work for " + phrase.Uptime(busyFor(&s))
	default:
		return name
	}
}
