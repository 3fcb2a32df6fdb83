package classify

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// IsCalled reports whether a name is a server's. That of a service may leave out .service.
func IsCalled(server gen.Subject, name string) bool {
	return server.Name == name || (server.Type == gen.SubjectTypeUnit && server.Name == name+".service")
}

// databaseRank returns a status's place when the worst comes first.
func databaseRank(status gen.Status) int {
	worstFirst := []gen.Status{gen.StatusCritical, gen.StatusWarning, gen.StatusUnknown, gen.StatusHealthy, gen.StatusUnavailable}
	return slices.Index(worstFirst, status)
}

// HostDatabases judges each server, and gives the verdict of the worst.
func HostDatabases(found gen.Databases, in gen.HostDatabasesInput, t gen.Thresholds) gen.HostDatabasesResult {
	r, servers := gen.NewHostDatabasesResult(t), found.Servers
	if in.Database != nil {
		servers = pick.Where(servers, func(s gen.DatabaseServer) bool { return IsCalled(s.Subject, *in.Database) })
	}
	for _, s := range servers {
		r.Databases = append(r.Databases, judgeDatabase(s, t))
		r.NotChecked = append(r.NotChecked, DatabaseGaps(s)...)
	}
	r.NotChecked = pick.AtMost(r.NotChecked, limit.DatabaseServersListed)
	if in.Database == nil || servers == nil {
		r.NotChecked = append(r.NotChecked, found.NotChecked...)
		for _, name := range found.Unmatched {
			r.NotChecked = append(r.NotChecked, gen.Unchecked{
				What: name, Why: "The config has a login for it, but no server on the map has that name.", Area: new(gen.UncheckedAreaSubject),
			})
		}
	}
	slices.SortStableFunc(r.Databases, func(a, b gen.HostDatabasesDatabases) int { return databaseRank(a.Status) - databaseRank(b.Status) })
	r.Status, r.Summary = databasesVerdict(r.Databases, r.NotChecked)
	if in.Database != nil && servers == nil {
		names := pick.Each(pick.AtMost(found.Servers, limit.DatabaseServersListed), func(s gen.DatabaseServer) string { return s.Name })
		r.Status, r.Summary = gen.StatusUnknown, "No server has that name. The map has "+cmp.Or(phrase.List(names), "none")+"."
	}
	r.Omitted = unlessZero(capList(&r.Databases, limit.DatabaseServersListed))
	for i, d := range r.Databases {
		if len(r.Databases) > limit.DatabaseServersInFull && d.Status == gen.StatusHealthy {
			d.Connections.ByClient, d.Connections.ByWorkload = nil, nil
			r.Databases[i] = gen.HostDatabasesDatabases{Name: d.Name, Server: d.Server, Status: d.Status, Connections: d.Connections}
		}
	}
	return r
}

// databasesVerdict returns the verdict on all servers, which must be sorted with the worst first.
func databasesVerdict(all []gen.HostDatabasesDatabases, gaps []gen.Unchecked) (status gen.Status, summary string) {
	with := func(statuses ...gen.Status) []string {
		return pick.Each(pick.Where(all, func(d gen.HostDatabasesDatabases) bool { return slices.Contains(statuses, d.Status) }),
			func(d gen.HostDatabasesDatabases) string { return d.Name })
	}
	troubled, healthy, stopped := with(gen.StatusCritical, gen.StatusWarning), with(gen.StatusHealthy), with(gen.StatusUnavailable)
	switch hides := slices.ContainsFunc(gaps, func(gap gen.Unchecked) bool { return gap.Area != nil }); {
	case troubled != nil:
		status, summary = all[0].Status, all[0].Name+" "+all[0].Problems[0]+"."
		if others := len(troubled) - 1; others > 0 {
			summary += " " + phrase.Count(others, "other server needs", "other servers need") + " attention too."
		}
		return status, summary
	case hides, healthy == nil && gaps != nil:
		status, summary = gen.StatusUnknown, "No problem was seen, but evidence is missing: see notChecked."
	case healthy == nil:
		status, summary = gen.StatusUnavailable, "No PostgreSQL, MySQL, MariaDB or Redis runs here."
	default:
		status, summary = gen.StatusHealthy, phrase.Count(len(healthy), "database server is", "database servers are")+" healthy."
	}
	if stopped != nil {
		summary += " Stopped, with no known client: " + phrase.List(pick.AtMost(stopped, limit.NamesInSentence)) + "."
	}
	return status, summary
}

// judgeDatabase returns one server's entry in the result.
func judgeDatabase(s gen.DatabaseServer, t gen.Thresholds) gen.HostDatabasesDatabases {
	report := pick.OrZero(s.Report)
	product := strings.TrimSpace(s.Product.Meaning() + " " + report.Version)
	d := gen.HostDatabasesDatabases{Name: s.Name, Server: product, Status: gen.StatusHealthy}
	if s.State == gen.DatabaseServerStateStopped {
		d.Status = gen.StatusUnavailable
		return d
	}
	queues := LockQueues(report.Sessions)
	if problems := problemsOf(s, queues, t); problems != nil {
		d.Status = problems[0].status
		d.Problems = pick.Each(pick.AtMost(problems, limit.DatabaseProblemsListed), func(p databaseProblem) string { return p.words })
	} else if slices.ContainsFunc(DatabaseGaps(s), func(gap gen.Unchecked) bool { return gap.Area != nil }) {
		d.Status = gen.StatusUnknown
	}
	if s.State != gen.DatabaseServerStateRunning {
		return d
	}
	used, most, _ := connectionsOf(s)
	d.Connections = &gen.HostDatabasesDatabasesConnections{
		Used: used, Limit: unlessZero(most), ByWorkload: pick.AtMost(s.Workloads, limit.DatabaseWorkloadsListed),
	}
	if s.Report == nil {
		d.LockWaits = unlessZero(s.LockWaiters)
		return d
	}
	seesAll := SeesAllSessions(report)
	if waiting := int64(len(pick.Where(report.Sessions, waits))); waiting > 0 || (seesAll && s.Product != gen.DatabaseServerProductRedis) {
		d.LockWaits = &waiting
	}
	if seesAll {
		d.Connections.ByClient = pick.AtMost(clientsOf(report.Sessions), limit.DatabaseClientsListed)
	}
	showReport(&d, report, pick.AtMost(queues, limit.DatabaseLockQueuesListed))
	return d
}

// showReport adds the parts of a report that are shown whatever the verdict.
func showReport(d *gen.HostDatabasesDatabases, r gen.DatabaseReport, queues []LockQueue) {
	d.Login, d.ReadOnly = unlessZero(r.User), unlessZero(r.ReadOnly)
	d.Memory, d.Persistence = r.Memory, r.Persistence
	for _, q := range queues {
		first := q.Waiters[0]
		lock := gen.HostDatabasesDatabasesLocks{
			Guessed: unlessZero(q.Guessed), Waiting: int64(len(q.Waiters)),
			WaitSeconds: int64(first.WaitSeconds), Lock: first.WaitsFor, Longest: shownSession(first),
		}
		if q.Blocker != nil {
			lock.Blocker = new(shownSession(*q.Blocker))
		}
		d.Locks = append(d.Locks, lock)
	}
	open := pick.Where(openTransactions(r.Sessions, queues), func(s gen.DatabaseSession) bool {
		return busyFor(&s) >= limit.DatabaseTransactionShownAfter.Seconds()
	})
	d.Transactions = pick.Each(pick.AtMost(open, limit.DatabaseTransactionsListed), shownSession)

	down := pick.Where(r.Replication, func(l gen.ReplicationLink) bool { return !l.Up })
	up := pick.Where(r.Replication, func(l gen.ReplicationLink) bool { return l.Up })
	d.Replication = pick.AtMost(slices.Concat(down, up), limit.DatabaseReplicasListed)
	for i, link := range d.Replication {
		d.Replication[i].LagSeconds = measure.OneDecimal(link.LagSeconds)
	}
	amount := func(s gen.DatabaseSize) int64 { return pick.OrZero(cmp.Or(s.Bytes, s.Keys)) }
	largestFirst := func(a, b gen.DatabaseSize) int { return cmp.Compare(amount(b), amount(a)) }
	d.Sizes = pick.AtMost(slices.SortedStableFunc(slices.Values(r.Sizes), largestFirst), limit.DatabaseSizesListed)
}

// clientsOf counts sessions by login and address, the most first.
func clientsOf(sessions []gen.DatabaseSession) (clients []gen.DatabaseClient) {
	place := map[[2]string]int{}
	for _, s := range pick.Where(sessions, func(s gen.DatabaseSession) bool { return !s.Internal }) {
		key := [2]string{s.User, s.Client}
		if _, found := place[key]; !found {
			place[key] = len(clients)
			clients = append(clients, gen.DatabaseClient{User: unlessZero(s.User), From: unlessZero(s.Client)})
		}
		clients[place[key]].Count++
	}
	slices.SortStableFunc(clients, func(a, b gen.DatabaseClient) int { return cmp.Compare(b.Count, a.Count) })
	return clients
}

func shownSession(s gen.DatabaseSession) gen.ShownSession {
	return gen.ShownSession{
		Session: unlessZero(s.Identity), ID: s.ID, User: unlessZero(s.User), Database: unlessZero(s.Database), From: unlessZero(s.Client),
		Application: unlessZero(s.Application), State: s.State, Seconds: unlessZero(int64(s.StateSeconds)),
		TransactionSeconds: unlessZero(int64(pick.OrZero(s.TransactionSeconds))), Statement: unlessZero(s.Statement),
	}
}
