package classify

import (
	"cmp"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// A databaseProblem is a fault of one server. Its words follow the server's name.
type databaseProblem struct {
	status gen.Status
	words  string
}

type databaseProblems []databaseProblem

func (p *databaseProblems) add(status gen.Status, format string, values ...any) {
	*p = append(*p, databaseProblem{status, fmt.Sprintf(format, values...)})
}

// problemsOf lists what is wrong with a server, the worst first.
func problemsOf(s gen.DatabaseServer, queues []LockQueue, t gen.Thresholds) (p databaseProblems) {
	downInWords := map[gen.DatabaseServerState]string{
		gen.DatabaseServerStateFailed: "has failed",
		gen.DatabaseServerStatePaused: "is paused",
		gen.DatabaseServerStateMissed: "is stopped, though it is set to run or has clients",
	}
	if words, isDown := downInWords[s.State]; isDown {
		return databaseProblems{{gen.StatusCritical, words}}
	}
	p.ofReply(s.Reply)
	p.ofConnections(s, t)
	if r := s.Report; r != nil {
		p.ofLocks(queues, t)
		p.ofTransactions(openTransactions(r.Sessions, nil), t)
		p.ofReplication(*r, t)
		p.ofStorage(*r, t)
	} else {
		if s.LockWaiters > 0 {
			p.add(gen.StatusWarning, "has %s blocked by a lock", phrase.Count(s.LockWaiters, "session", "sessions"))
		}
		if s.ArchiverFails {
			p.add(gen.StatusWarning, "%s", persistenceFaults[gen.DatabasePersistenceFailingArchive])
		}
	}
	slices.SortStableFunc(p, func(a, b databaseProblem) int { return databaseRank(a.status) - databaseRank(b.status) })
	return p
}

func (p *databaseProblems) ofReply(r gen.Reply) {
	words := cmp.Or(map[gen.ReplyOutcome]string{
		gen.ReplyOutcomeRefused: "refuses connections",
		gen.ReplyOutcomeSilent:  "does not answer in time",
		gen.ReplyOutcomeClosed:  "hangs up without an answer",
		gen.ReplyOutcomeGarbled: "answers in another protocol",
	}[r.Outcome], map[gen.ReplyRefusal]string{
		gen.ReplyRefusalFull:    "is at its limit of clients, and turns new ones away",
		gen.ReplyRefusalUnsaved: "cannot save, and refuses writes",
		gen.ReplyRefusalLoading: "is starting, stopping or recovering, and takes no clients",
		gen.ReplyRefusalBusy:    "is blocked by a script that has not ended",
		gen.ReplyRefusalReplica: "is a replica that has lost its primary, and refuses reads",
	}[r.Refusal])
	if words != "" {
		p.add(gen.StatusCritical, "%s", words)
	}
}

// connectionsOf returns the connections in use, their limit, and the part of that which ordinary clients may have.
func connectionsOf(s gen.DatabaseServer) (used, most, usable int64) {
	if r := s.Report; r != nil {
		most = cmp.Or(r.MaxConnections, s.MaxConnections)
		return r.Connections, most, most - r.ReservedConnections
	}
	if s.Product == gen.DatabaseServerProductPostgresql {
		return s.Connections, s.MaxConnections, s.MaxConnections - limit.PostgresReservedConnections
	}
	return s.Connections, s.MaxConnections, s.MaxConnections
}

func (p *databaseProblems) ofConnections(s gen.DatabaseServer, t gen.Thresholds) {
	switch used, _, usable := connectionsOf(s); {
	case usable <= 0, s.Reply.Refusal == gen.ReplyRefusalFull:
	case used >= usable:
		p.add(gen.StatusCritical, "has %d connections of the %d that clients may have, and turns new ones away", used, usable)
	case measure.Over(measure.Percent(used, usable), t.DatabaseConnectionsPercent):
		p.add(gen.StatusWarning, "has %d connections of the %d that clients may have", used, usable)
	}
}

func (p *databaseProblems) ofLocks(queues []LockQueue, t gen.Thresholds) {
	for _, q := range queues {
		longest, blocker := q.Waiters[0].WaitSeconds, pick.OrZero(q.Blocker)
		// Clients with a short timeout never wait long, however long the lock is held.
		isLeftOpen := blocker.State != gen.SessionStateActive && blocker.TransactionSeconds != nil && blocker.StateSeconds > t.LockWaitSeconds
		if longest <= t.LockWaitSeconds && !isLeftOpen && busyFor(q.Blocker) <= t.LockOutageSeconds {
			continue
		}
		status := gen.StatusWarning
		if slices.ContainsFunc(q.Waiters, func(s gen.DatabaseSession) bool {
			return s.WaitsFor != advisoryLock && s.WaitSeconds > t.LockOutageSeconds
		}) {
			status = gen.StatusCritical
		}
		behind := "a lock"
		if q.Guessed {
			behind = "a lock, most likely that of " + SessionInWords(blocker)
		} else if q.Blocker != nil {
			behind = SessionInWords(blocker)
		}
		waiting := phrase.Count(len(q.Waiters), "session", "sessions")
		p.add(status, "has %s waiting for up to %s behind %s", waiting, phrase.Uptime(longest), behind)
	}
}

// openTransactions returns the clients' transactions and statements that wait for no lock and head no queue, the oldest first.
func openTransactions(sessions []gen.DatabaseSession, queues []LockQueue) []gen.DatabaseSession {
	open := pick.Where(sessions, func(s gen.DatabaseSession) bool {
		heads := slices.ContainsFunc(queues, func(q LockQueue) bool { return q.Blocker != nil && q.Blocker.ID == s.ID })
		return busyFor(&s) > 0 && !waits(s) && !heads && (!s.Internal || s.State == gen.SessionStatePrepared)
	})
	slices.SortStableFunc(open, func(a, b gen.DatabaseSession) int { return cmp.Compare(busyFor(&b), busyFor(&a)) })
	return open
}

func (p *databaseProblems) ofTransactions(open []gen.DatabaseSession, t gen.Thresholds) {
	old := pick.Where(open, func(s gen.DatabaseSession) bool {
		return busyFor(&s) > t.LongTransactionSeconds || (s.State != gen.SessionStateActive && s.StateSeconds > t.IdleTransactionSeconds)
	})
	if old != nil {
		count := phrase.Count(len(old), "long or idle transaction", "long or idle transactions")
		p.add(gen.StatusWarning, "has %s, the oldest from %s ago: %s", count, phrase.Uptime(busyFor(&old[0])), SessionInWords(old[0]))
	}
}

func (p *databaseProblems) ofReplication(r gen.DatabaseReport, t gen.Thresholds) {
	follows := false
	for _, link := range r.Replication {
		follows = follows || link.Role == gen.ReplicationLinkRolePrimary
		switch lag := pick.OrZero(link.LagSeconds); {
		case link.Role == gen.ReplicationLinkRoleSlot:
			p.add(gen.StatusWarning, "keeps %s of WAL for the slot %s, which nothing reads", phrase.Bytes(pick.OrZero(link.LagBytes)), link.Peer)
		case link.Role == gen.ReplicationLinkRoleRequired:
			p.add(gen.StatusCritical, "lacks a replica that %s asks for, so no write succeeds", link.Peer)
		case !link.Up && link.Role == gen.ReplicationLinkRolePrimary:
			p.add(gen.StatusWarning, "no longer follows %s, so its data grows old", link.Peer)
		case !link.Up:
			p.add(gen.StatusWarning, "is not streaming to the replica %s", link.Peer)
		case lag > t.ReplicationLagSeconds && link.Role == gen.ReplicationLinkRolePrimary:
			p.add(gen.StatusWarning, "is %s behind %s", phrase.Uptime(lag), link.Peer)
		case lag > t.ReplicationLagSeconds:
			p.add(gen.StatusWarning, "has a replica, %s, that is %s behind", link.Peer, phrase.Uptime(lag))
		}
	}
	if r.ReadOnly && !follows && !isUnseen(r, gen.DatabaseReportUnseenPartReplication) {
		p.add(gen.StatusWarning, "is read-only, and streams from no primary")
	}
}

var persistenceFaults = map[gen.DatabasePersistenceFailing]string{
	gen.DatabasePersistenceFailingSnapshot: "failed to save its latest snapshot",
	gen.DatabasePersistenceFailingAppend:   "cannot write its append-only file",
	gen.DatabasePersistenceFailingArchive:  "cannot archive its WAL, which piles up until the disk is full",
}

func (p *databaseProblems) ofStorage(r gen.DatabaseReport, t gen.Thresholds) {
	const transactionIDs = 2_000_000_000
	if m := pick.OrZero(r.Memory); m.LimitBytes != nil && !pick.OrZero(m.CanEvict) {
		switch used, most := pick.OrZero(m.UsedBytes), *m.LimitBytes; {
		case used >= most:
			p.add(gen.StatusCritical, "is at its maxmemory of %s and can evict nothing, so it refuses writes", phrase.Bytes(most))
		case measure.Over(measure.Percent(used, most), t.RedisMemoryPercent):
			p.add(gen.StatusWarning, "uses %s of its maxmemory of %s and can evict nothing", phrase.Bytes(used), phrase.Bytes(most))
		}
	}
	if failing := pick.OrZero(r.Persistence).Failing; failing != nil {
		p.add(gen.StatusWarning, "%s", persistenceFaults[*failing])
	}
	if used := measure.Percent(r.TransactionIDAge, transactionIDs); measure.Over(used, t.WraparoundPercent) {
		p.add(gen.StatusWarning, "has used %.0f%% of its transaction IDs, and stops taking writes unless VACUUM frees them", *used)
	}
}

func isUnseen(r gen.DatabaseReport, part gen.DatabaseReportUnseenPart) bool {
	return slices.ContainsFunc(r.Unseen, func(u gen.DatabaseReportUnseen) bool { return u.Part == part })
}

// SeesAllSessions reports whether a report's login may see the sessions of other users.
func SeesAllSessions(r gen.DatabaseReport) bool {
	return !isUnseen(r, gen.DatabaseReportUnseenPartSessions)
}
