package collect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/target"
	"guardian/internal/topology"
)

// lookAgain finds the sessions of databases that wait for a lock. A request that hangs may have made the first of them.
//
// It logs in only where locks are suspected: the titles of PostgreSQL show a wait, or a request fails that has MySQL behind it.
func (l *look) lookAgain(ctx context.Context, g *topology.Graph) {
	const atOnce = 8
	l.findLockWaiters(ctx, g)
	suspects := pick.Where(g.DatabaseServers(), func(w *topology.Workload) bool {
		answers := w.Probed() == nil || w.Reply().Outcome == gen.ReplyOutcomeAnswered
		suspected := l.lockWaitersOf(w) > 0 || (w.Engine == gen.EngineMysql && w.Failing != nil)
		return suspected && w.Up() && answers && l.Settings.Triage.Probe && !l.memory.wasRefused(w.Subject, l.Now())
	})
	settleClients(g, suspects)
	servers, _ := evidence.Each(ctx, suspects, atOnce, func(ctx context.Context, w *topology.Workload) (gen.DatabaseServer, error) {
		ctx, cancel := context.WithTimeout(ctx, l.LogPatience()/3) // about a second
		defer cancel()
		server := l.describeServer(g, w)
		if conn := l.logIn(ctx, g, w, &server); conn != nil {
			conn.Close()
		}
		return server, nil
	})
	for i, server := range servers {
		l.noteLogin(suspects[i], server)
	}
}

// noteLogin adds what a login has shown to the scene. MySQL's greeting says nothing of its clients, so its probe gets their figures.
func (l *look) noteLogin(w *topology.Workload, server gen.DatabaseServer) {
	report := server.Report
	if report == nil {
		gap := map[gen.DatabaseServerObstacle]gen.Gap{
			gen.DatabaseServerObstacleRefused: gen.GapDenied, gen.DatabaseServerObstacleTimedOut: gen.GapTimedOut,
			gen.DatabaseServerObstacleFailed: gen.GapUnreadable, gen.DatabaseServerObstacleNoPassword: gen.GapUnreadable,
		}[server.Obstacle]
		if m := l.member(w.Subject); m != nil && gap != "" && server.Reply.Refusal == "" {
			m.omit(gen.StackOmissionsKindConfig, gen.Omission{What: "its list of sessions", Gap: gap})
		}
	} else {
		l.scene.Stack.Databases = append(l.scene.Stack.Databases, server)
	}
	if probed := w.Probed(); probed != nil && w.Engine == gen.EngineMysql {
		reply := &probed.Probe.Reply // which is the scene's own
		if reply.Refusal = cmp.Or(reply.Refusal, server.Reply.Refusal); report == nil {
			return
		}
		if reply.Clients, reply.MaxClients = report.Connections+1, report.MaxConnections; report.ReadOnly {
			reply.Refusal = gen.ReplyRefusalReplica
		}
	}
}

// lockWaitersOf counts the processes of a server that findLockWaiters has found.
func (l *look) lockWaitersOf(w *topology.Workload) int64 {
	owns := func(pid int64) bool {
		known := slices.ContainsFunc(w.Processes, func(p gen.Process) bool { return p.PID == pid })
		return known || slices.ContainsFunc(l.table.Processes.Processes, func(p gen.Process) bool {
			return p.PID == pid && topology.OwnerSubject(p.Owner) == w.Subject // it has begun since the map was made
		})
	}
	return int64(len(pick.Where(l.scene.Stack.LockWaiters, owns)))
}

// findLockWaiters takes a second look at the titles of PostgreSQL's processes, if one of them waits or a request hangs.
func (l *look) findLockWaiters(ctx context.Context, g *topology.Graph) {
	const longWait = time.Second
	waiters := func(processes []gen.Process) []int64 {
		return pick.Each(pick.Where(processes, topology.WaitsForLock), func(p gen.Process) int64 { return p.PID })
	}
	earlier := waiters(l.table.Processes.Processes)
	hung := slices.ContainsFunc(l.scene.Stack.Probes, func(p gen.Probe) bool { return p.Outcome == gen.ReplyOutcomeSilent })
	hasPostgres := slices.ContainsFunc(g.Workloads, func(w *topology.Workload) bool { return w.Engine == gen.EnginePostgres && w.Running })
	if earlier == nil && (!hung || !hasPostgres) {
		return
	}
	if !hung && evidence.Sleep(ctx, longWait) != nil {
		return
	}
	again := l.Processes.Read(target.Unbatched(ctx))
	if again.Gap != nil {
		return
	}
	NameContainers(l.scene.Containers.Containers, ProcessOwners(again))
	for pid, details := range l.table.Details { // members keep the processes of the first look
		again.Details[pid] = cmp.Or(again.Details[pid], details)
	}
	l.table = again
	l.scene.Stack.LockWaiters = pick.Where(waiters(again.Processes.Processes), func(pid int64) bool { return hung || slices.Contains(earlier, pid) })
}

// fail2banWatchesMySQL tells whether fail2ban runs, and the operator's own jails name its filter for MySQL.
func (l *look) fail2banWatchesMySQL(ctx context.Context) bool {
	if !slices.ContainsFunc(l.table.Processes.Processes, func(p gen.Process) bool { return strings.HasPrefix(p.Process, "fail2ban") }) {
		return false
	}
	jails, _ := l.Files.Glob(ctx, "/etc/fail2ban/jail.local", "/etc/fail2ban/jail.d/*") // both are optional
	return slices.ContainsFunc(jails, func(file string) bool {
		text, err := l.Files.Text(ctx, file)
		return err != nil || strings.Contains(text, "mysqld-auth")
	})
}

// dropOwnTraces takes out of a database's log what Guardian's greeting and its refused logins leave there, in this call or an
// earlier one. A client that is turned away in the same words says so in its own log.
func (l *look) dropOwnTraces(ctx context.Context, m *member) {
	if m.Workload == nil || (m.Engine != gen.EngineMysql && m.Engine != gen.EnginePostgres) {
		return
	}
	traces := []string{"closed normally without authentication"}
	for _, user := range []string{"root", serviceUser, l.userName(ctx)} {
		traces = append(traces, "Access denied for user '"+user+"'@'localhost'")
		if user != "root" { // which on PostgreSQL logs in as the server's account
			traces = append(traces, `role "`+user+`" does not exist`)
		}
	}
	m.Log = pick.Where(m.Log, func(e gen.JournalEntry) bool {
		isTrace := slices.ContainsFunc(traces, func(trace string) bool { return strings.Contains(e.Message, trace) })
		return !isTrace || strings.Contains(e.Message, "password: YES")
	})
}
