package collect

import (
	"cmp"
	"context"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/target"
	"guardian/internal/topology"
)

// readLockedDatabases finds the sessions of databases that wait for a lock. A request that hangs may have made the first of them.
//
// It logs in only where locks are suspected: the titles of PostgreSQL show a wait, or a request fails that has MySQL behind it.
func (l *loader) readLockedDatabases(ctx context.Context, g *topology.Graph) {
	l.findLockWaiters(ctx, g)
	suspects := pick.Where(g.DatabaseServers(), func(w *topology.Workload) bool {
		answers := w.Probed() == nil || w.Reply().Outcome == gen.ReplyOutcomeAnswered
		suspected := l.lockWaitersOf(w) > 0 || (w.Engine == gen.EngineMysql && w.Failing != nil)
		return suspected && w.Up() && answers && l.Settings.Triage.Probe && !l.memory.wasRefused(w.Subject, l.Now())
	})
	settleClients(g, suspects)
	servers, _ := evidence.Each(ctx, suspects, limit.TriageLoginsAtOnce,
		func(ctx context.Context, w *topology.Workload) (gen.DatabaseServer, error) {
			ctx, cancel := context.WithTimeout(ctx, l.LogTimeout()/limit.TriageLoginDivisor)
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
func (l *loader) noteLogin(w *topology.Workload, server gen.DatabaseServer) {
	report := server.Report
	if report == nil {
		gap := map[gen.DatabaseServerObstacle]gen.Gap{
			gen.DatabaseServerObstacleRefused: gen.GapDenied, gen.DatabaseServerObstacleTimedOut: gen.GapTimedOut,
			gen.DatabaseServerObstacleFailed: gen.GapUnreadable, gen.DatabaseServerObstacleNoPassword: gen.GapUnreadable,
		}[server.Obstacle]
		if m := l.workload(w.Subject); m != nil && gap != "" && server.Reply.Refusal == "" {
			m.omit(gen.StackOmissionsKindConfig, gen.Omission{What: "its list of sessions", Gap: gap})
		}
	} else {
		l.scene.Stack.Databases = append(l.scene.Stack.Databases, server)
	}
	if probed := w.Probed(); probed != nil && w.Engine == gen.EngineMysql {
		reply := &probed.Probe.Reply // which is the scene's own
		reply.Refusal = cmp.Or(reply.Refusal, server.Reply.Refusal)
		if report == nil {
			return
		}
		reply.Clients = report.Connections + 1
		reply.MaxClients = report.MaxConnections
		if report.ReadOnly {
			reply.Refusal = gen.ReplyRefusalReplica
		}
	}
}

// lockWaitersOf counts the processes of a server that findLockWaiters has found.
func (l *loader) lockWaitersOf(w *topology.Workload) int64 {
	owns := func(pid int64) bool {
		known := slices.ContainsFunc(w.Processes, func(p gen.Process) bool { return p.PID == pid })
		return known || slices.ContainsFunc(l.table.Processes.Processes, func(p gen.Process) bool {
			return p.PID == pid && topology.OwnerSubject(p.Owner) == w.Subject // it has begun since the map was made
		})
	}
	return int64(len(pick.Where(l.scene.Stack.LockWaiters, owns)))
}

// findLockWaiters reads the titles of PostgreSQL's processes again, if one of them waits for a lock or a request hangs.
func (l *loader) findLockWaiters(ctx context.Context, g *topology.Graph) {
	waiters := func(processes []gen.Process) []int64 {
		return pick.Each(pick.Where(processes, topology.WaitsForLock), func(p gen.Process) int64 { return p.PID })
	}
	earlier := waiters(l.table.Processes.Processes)
	hung := slices.ContainsFunc(l.scene.Stack.Probes, func(p gen.Probe) bool { return p.Outcome == gen.ReplyOutcomeSilent })
	hasPostgres := slices.ContainsFunc(g.Workloads, func(w *topology.Workload) bool { return w.Engine == gen.EnginePostgres && w.Running })
	if earlier == nil && (!hung || !hasPostgres) {
		return
	}
	if !hung {
		if err := evidence.Sleep(ctx, limit.LockWaitConfirmTime); err != nil {
			return
		}
	}
	again := l.Processes.Read(target.Unbatched(ctx))
	if again.Gap != nil {
		return
	}
	NameContainers(l.scene.Containers.Containers, ProcessOwners(again))
	for pid, details := range l.table.Details { // workloads keep the processes of the first read
		again.Details[pid] = cmp.Or(again.Details[pid], details)
	}
	l.table = again
	stillWaits := func(pid int64) bool { return hung || slices.Contains(earlier, pid) }
	l.scene.Stack.LockWaiters = pick.Where(waiters(again.Processes.Processes), stillWaits)
}
