package collect

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/probe/mysql"
	"guardian/internal/pick"
	"guardian/internal/target"
	"guardian/internal/topology"
)

// lookAgain finds the sessions of databases that wait for a lock. A request that hangs may have made the first of them.
func (l *look) lookAgain(ctx context.Context, g *topology.Graph) {
	for _, w := range g.Workloads {
		if w.Engine == gen.EngineMysql && w.Failing != nil {
			l.readMySQLSessions(ctx, w)
		}
	}
	l.findLockWaiters(ctx, g)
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
	again := l.Processes.Read(target.Afresh(ctx))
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

// readMySQLSessions logs in as root on the server's own socket, which needs no password where unix_socket authentication is
// on. It is tried only by root, not where fail2ban may count a refusal, and not again once it has been refused.
func (l *look) readMySQLSessions(ctx context.Context, w *topology.Workload) {
	const patience = 400 * time.Millisecond
	probed := w.Probed()
	if probed == nil || probed.Socket == "" || w.Within != nil || probed.Probe.Outcome != gen.ReplyOutcomeAnswered ||
		l.Files.Target.Login(ctx).UID != 0 || l.memory.loginRefused.Load() || l.fail2banWatchesMySQL(ctx) {
		return
	}
	ctx, cancel := context.WithTimeout(target.ForwardOnly(ctx), patience)
	defer cancel()
	reply, err := mysql.Sessions(ctx, l.dialer(topology.Request{Socket: probed.Socket}), "root")
	if errors.Is(err, fs.ErrPermission) {
		l.memory.loginRefused.Store(true)
	}
	if err == nil {
		probed.Probe.Reply = reply // which is the scene's own
	} else if m := l.member(w.Subject); m != nil {
		m.omit(gen.StackOmissionsKindConfig, gen.Omission{What: "its list of sessions", Gap: evidence.GapOf(err)})
	}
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

// dropOwnTraces takes out of MySQL's log what Guardian's greeting and its refused login leave there, in this call or an earlier
// one. A client that is turned away in the same words says so in its own log.
func (m *member) dropOwnTraces() {
	if m.Workload == nil || m.Engine != gen.EngineMysql {
		return
	}
	m.Log = pick.Where(m.Log, func(e gen.JournalEntry) bool {
		greeted := strings.Contains(e.Message, "closed normally without authentication")
		refused := strings.Contains(e.Message, "Access denied for user 'root'@'localhost'") && !strings.Contains(e.Message, "password: YES")
		return !greeted && !refused
	})
}
