package database

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/pick"
)

var (
	mysqlProcesses = `SELECT id, user, host, db, command, time, state, LEFT(info, ` + strconv.Itoa(limit.DatabaseStatementRead) + `) AS info
		FROM information_schema.processlist
		WHERE id <> CONNECTION_ID() ORDER BY command = 'Sleep', time DESC` + sqlLimit(limit.DatabaseSessionsRead)
	// InnoDB gives its times in the system's zone.
	mysqlTransactions = `SELECT trx_mysql_thread_id AS id, trx_state AS state, UNIX_TIMESTAMP(trx_started) AS began,
		TIMESTAMPDIFF(SECOND, trx_started, NOW()) AS age, TIMESTAMPDIFF(SECOND, trx_wait_started, NOW()) AS waited
		FROM information_schema.innodb_trx ORDER BY trx_started` + sqlLimit(limit.DatabaseSessionsRead)

	// In MariaDB every transaction that has only read has the id 0, which therefore names none.
	mariadbRowBlockers = `SELECT DISTINCT r.trx_mysql_thread_id AS waiter, b.trx_mysql_thread_id AS blocker
		FROM information_schema.innodb_lock_waits w JOIN information_schema.innodb_trx r
			ON r.trx_id = w.requesting_trx_id AND r.trx_requested_lock_id = w.requested_lock_id
		JOIN information_schema.innodb_trx b ON b.trx_id = w.blocking_trx_id WHERE b.trx_id <> 0` + sqlLimit(limit.MysqlLockPairs)
	mysqlRowBlockers = `SELECT DISTINCT r.processlist_id AS waiter, b.processlist_id AS blocker
		FROM performance_schema.data_lock_waits w JOIN performance_schema.threads r ON r.thread_id = w.requesting_thread_id
		JOIN performance_schema.threads b ON b.thread_id = w.blocking_thread_id` + sqlLimit(limit.MysqlLockPairs)
	// A wait for a shared lock is behind a lock that excludes it, or else behind the wait for such a lock.
	mysqlMetadataBlockers = `SELECT DISTINCT r.processlist_id AS waiter, b.processlist_id AS blocker
		FROM performance_schema.metadata_locks w JOIN performance_schema.metadata_locks h ON h.owner_thread_id <> w.owner_thread_id
			AND h.object_type = w.object_type AND h.object_schema <=> w.object_schema AND h.object_name <=> w.object_name
		JOIN performance_schema.threads r ON r.thread_id = w.owner_thread_id JOIN performance_schema.threads b ON b.thread_id = h.owner_thread_id
		WHERE w.lock_status = 'PENDING' AND w.object_type IN ('TABLE', 'USER LEVEL LOCK') AND (
			(h.lock_status = 'GRANTED' AND (w.object_type <> 'TABLE' OR w.lock_type IN ('EXCLUSIVE', 'SHARED_NO_READ_WRITE')))
			OR (w.lock_type IN ('SHARED_READ', 'SHARED_WRITE') AND h.lock_type IN ('EXCLUSIVE', 'SHARED_NO_READ_WRITE'))
			OR (w.lock_type = 'SHARED_WRITE' AND h.lock_type IN ('SHARED_NO_WRITE', 'SHARED_READ_ONLY')))` + sqlLimit(limit.MysqlLockPairs)
)

// The kinds of lock that a session of MySQL waits for.
const (
	rowLock      = "row"
	metadataLock = "metadata"
	advisoryLock = "advisory"
	tableLock    = "table"
)

func (m *MySQL) readSessions(ctx context.Context, report *gen.DatabaseReport) error {
	started, err := m.started(ctx)
	if err != nil {
		return err
	}
	if _, err := m.query(ctx, "SET SESSION time_zone = 'SYSTEM'"); err != nil {
		return err
	}
	open, err := m.query(ctx, mysqlTransactions)
	if errors.Is(err, fs.ErrPermission) {
		noteUnseen(report, gen.DatabaseReportUnseenPartSessions, gen.GapDenied)
	} else if err != nil {
		return err
	}
	transactions := map[int64]record{}
	for _, transaction := range open {
		transactions[transaction.number("id")] = transaction
	}
	processes, err := m.query(ctx, mysqlProcesses)
	if err != nil {
		return err
	}
	for _, p := range processes {
		s := mysqlSession(p, transactions[p.number("id")], started)
		if strings.HasPrefix(p["command"], "Binlog Dump") {
			report.Replication = append(report.Replication, gen.ReplicationLink{Role: gen.ReplicationLinkRoleReplica, Peer: s.Client, Up: true})
		} else if !s.Internal || s.WaitsFor != "" || s.TransactionSeconds != nil {
			report.Sessions = append(report.Sessions, s)
		}
	}
	m.readBlockers(ctx, report)
	return nil
}

// mysqlSession describes a row of the process list. The transaction is nil if it has none.
func mysqlSession(p, transaction record, started string) gen.DatabaseSession {
	s := gen.DatabaseSession{
		ID: p.number("id"), User: p["user"], Database: p["db"], State: gen.SessionStateActive, StateSeconds: float64(max(0, p.number("time"))),
		Internal:  p["user"] == "system user" || p["user"] == "event_scheduler" || p["command"] == "Daemon",
		Statement: withoutLiterals(p["info"], mysqlSQL),
	}
	if !s.Internal {
		s.Identity = p["id"] + "-" + started
	}
	if colon := strings.LastIndexByte(p["host"], ':'); colon > 0 { // a client on the Unix socket has no port
		s.Client = strings.Trim(p["host"][:colon], "[]")
	}
	if transaction != nil {
		s.Transaction = transaction["began"]
		s.TransactionSeconds = new(float64(max(0, transaction.number("age"))))
	}
	switch state := p["state"]; {
	case p["command"] == "Sleep" && transaction != nil:
		s.State = gen.SessionStateIdleInTransaction
	case p["command"] == "Sleep":
		s.State = gen.SessionStateIdle
	case transaction["state"] == "LOCK WAIT":
		s.WaitsFor, s.WaitSeconds = rowLock, float64(max(0, transaction.number("waited")))
	case state == "User lock":
		s.WaitsFor, s.WaitSeconds = advisoryLock, s.StateSeconds
	case strings.HasSuffix(state, " metadata lock"):
		s.WaitsFor, s.WaitSeconds = metadataLock, s.StateSeconds
	case state == "Locked",
		strings.HasPrefix(state, "Waiting for ") && (strings.HasSuffix(state, " lock") || strings.HasSuffix(state, " flush")):
		s.WaitsFor, s.WaitSeconds = tableLock, s.StateSeconds
	}
	return s
}

// readBlockers asks who holds the locks, if any are waited for. Only the performance schema knows that of metadata locks, and
// MariaDB has it off by default.
func (m *MySQL) readBlockers(ctx context.Context, report *gen.DatabaseReport) {
	kinds := pick.Each(report.Sessions, func(s gen.DatabaseSession) string { return s.WaitsFor })
	var queries [][]string
	if slices.Contains(kinds, rowLock) {
		queries = append(queries, []string{mariadbRowBlockers, mysqlRowBlockers})
	}
	if slices.Contains(kinds, metadataLock) || slices.Contains(kinds, advisoryLock) {
		queries = append(queries, []string{mysqlMetadataBlockers})
	}
	blockers := map[int64][]int64{}
	for _, spellings := range queries {
		pairs, err := m.query(ctx, spellings...)
		if err != nil {
			noteUnseen(report, gen.DatabaseReportUnseenPartBlockers, evidence.GapOf(err))
		}
		for _, pair := range pairs {
			blockers[pair.number("waiter")] = append(blockers[pair.number("waiter")], pair.number("blocker"))
		}
	}
	for i, s := range report.Sessions {
		if s.WaitsFor != "" {
			report.Sessions[i].BlockedBy = blockers[s.ID]
		}
	}
}
