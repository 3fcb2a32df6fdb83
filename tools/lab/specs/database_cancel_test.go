package specs

import (
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
)

func databaseJSON(value any) string { return string(Must(json.Marshal(value))) }

var _ = Describe("database_cancel", Label("lab", "databases"), Ordered, ContinueOnFailure, func() {
	const (
		allowed, asking = "permissions: {database_cancel: allow}\n", "permissions: {database_cancel: ask}\n"
		pgWaiters       = "select count(*) from pg_locks where not granted"
		mariaWaiters    = "select count(*) from information_schema.processlist where db = 'dbshop' and command = 'Query'"
	)
	BeforeAll(shopDatabases)
	AfterEach(func() {
		runSQL(pgShell, "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = 'dbshop'")
	})
	blockerOf := func(server string) string {
		GinkgoHelper()
		return *databaseAsRoot(server).Locks[0].Blocker.Session
	}
	stop := func(a *account, server, session string, end bool) gen.ActionResult {
		GinkgoHelper()
		return a.connect().act(gen.DatabaseCancelName, fmt.Sprintf(`{"database": %q, "session": %q, "end": %t}`, server, session, end))
	}
	ended := func(status gen.ActionStatus, words string) OmegaMatcher {
		return And(HaveField("Status", status), WithTransform(databaseJSON, ContainSubstring(words)))
	}
	approval := func(a *account, id string) string {
		command := a.command("approve", id)
		command.Stderr = nil
		said, _ := command.CombinedOutput() // the caller looks at the words
		return string(said)
	}

	It("is off by default, and refuses what would not help or is not allowed", func() {
		queueOnPostgres()
		server := databaseAsRoot(pgUnit)
		blocker, waiter := *server.Locks[0].Blocker.Session, *server.Locks[0].Longest.Session
		Expect(databasesAccount(root, "permissions: {restart: allow}").connect().listed()).NotTo(ContainElement(gen.DatabaseCancelName))
		a := databasesAccount(root, allowed)
		Expect(stop(a, pgUnit, blocker, false)).To(ended(gen.ActionStatusRefused, "end: true"))
		Expect(stop(a, pgUnit, waiter, true)).To(ended(gen.ActionStatusRefused, "holds up no other"))
		Expect(stop(a, pgUnit, fmt.Sprint(server.Locks[0].Blocker.ID, "-1"), true)).To(ended(gen.ActionStatusRefused, "no such session"))
		Expect(stop(a, redisUnit, "1-1", true)).To(ended(gen.ActionStatusRefused, "PostgreSQL, MySQL and MariaDB"))
		denying := databasesAccount(root, `permissions: {database_cancel: allow, blacklist: ["postgresql*"]}`)
		Expect(stop(denying, pgUnit, blocker, true)).To(ended(gen.ActionStatusRefused, "deny list"))
		Expect(runSQL(pgShell, pgWaiters)).To(Equal("1"))
	})

	DescribeTable("ends the blocker that triage names, after an approval", func(config string) {
		queueOnPostgres()
		a := databasesAccount(root, asking+config)
		g := a.connect()
		found := typed[gen.HostTriageResult](g.call(gen.HostTriageName, `{}`)).Findings
		var lock gen.Root
		Expect(found).To(ContainElement(HaveField("Kind", gen.FindingKindLockWait), &lock))
		Expect(lock.Blocker).To(HaveValue(And(HaveField("Idle", true), HaveField("Proven", true))))
		Expect(lock.Next.Tool).To(HaveValue(Equal(gen.HostDatabasesName)))

		pending := stop(a, lock.Subject.Name, lock.Blocker.Session, true)
		Expect(pending.Status).To(Equal(gen.ActionStatusPending))
		Expect(approval(a, *pending.ID)).To(ContainSubstring("1 session that waited has gone on"))
		Expect(runSQL(pgShell+" dbshop", "select name from items")).To(Equal("hidden-three"))
		Expect(databaseJSON(found) + databaseJSON(a.audit())).NotTo(ContainSubstring("hidden-"))
	}, Entry("locally", ""), Entry("over SSH", login.Settings("lab")))

	It("leaves alone the session that has taken the blocker's place since the request", func() {
		hangUp := queueOnPostgres()
		a := databasesAccount(root, asking)
		pending := stop(a, pgUnit, blockerOf(pgUnit), true)
		hangUp()
		awaitSQL(pgShell, pgWaiters, "0")
		queueOnPostgres()
		Expect(approval(a, *pending.ID)).To(ContainSubstring("no such session"))
		Expect(runSQL(pgShell, pgWaiters)).To(Equal("1"))
	})

	It("leaves alone a session that has gone on to another transaction", func() {
		const holder, holds = pgShell + " dbshop", "begin; lock items;"
		next := Tree(Files{}) + "/next"
		sh("chmod a+rx $(dirname " + next + ")")
		openSQLSession(holder, holds+"\n\\! until [ -e "+next+" ]; do sleep 0.1; done\ncommit; "+holds+" select 'second';")
		awaitSQL(pgShell, "select count(*) from pg_locks where mode = 'AccessExclusiveLock'", "1")
		openSQLSession(holder, "select * from items;")
		awaitSQL(pgShell, pgWaiters, "1")
		a := databasesAccount(root, asking)
		session := blockerOf(pgUnit)
		pending := stop(a, pgUnit, session, true)

		sh("touch " + next)
		awaitSQL(pgShell, "select count(*) from pg_stat_activity where query = 'select ''second'';'", "1")
		openSQLSession(holder, "select * from items;")
		awaitSQL(pgShell, pgWaiters, "1")
		Expect(blockerOf(pgUnit)).To(Equal(session))
		Expect(approval(a, *pending.ID)).To(ContainSubstring("changed"))
		Expect(runSQL(pgShell, pgWaiters)).To(Equal("1"))
	})

	It("cancels an ALTER TABLE in the middle of a queue, and fails where another holds the lock too", func() {
		for _, step := range []struct{ statements, locks string }{
			{"begin; select * from items;", "1"}, {"begin; select * from items;", "2"},
			{"alter table items add price int;", "3"}, {"select * from items;", "4"},
		} {
			openSQLSession(pgShell+" dbshop", step.statements)
			awaitSQL(pgShell+" dbshop", "select count(*) from pg_locks where relation = 'items'::regclass", step.locks)
		}
		a, queue := databasesAccount(root, allowed), databaseAsRoot(pgUnit).Locks[0]
		Expect(stop(a, pgUnit, *queue.Blocker.Session, true)).To(ended(gen.ActionStatusFailed, "now wait behind session"))
		Expect(stop(a, pgUnit, *queue.Longest.Session, false)).To(ended(gen.ActionStatusDone, "gone on"))
		Expect(runSQL(pgShell, pgWaiters)).To(Equal("0"))
	})

	It("works for another user after the grants that doctor prints", func() {
		queueOnPostgres()
		queueOnMariaDB("update items set name = 'a';", "update items set name = 'b';")
		a := databasesAccount(plain, allowed)
		followDoctor(a)
		Expect(stop(a, pgUnit, blockerOf(pgUnit), true)).To(ended(gen.ActionStatusRefused, "prints the grant"))
		followDoctor(a)
		for _, server := range []string{pgUnit, mariaUnit} {
			Expect(stop(a, server, blockerOf(server), true)).To(ended(gen.ActionStatusDone, "gone on"))
		}
		awaitSQL(mariaShell, "select name from dbshop.items", "b")
	})

	It("takes a person's approval for a guess on MariaDB, whose identity is in triage's finding", func() {
		sites(site("shop", pass("/", newBackend(http.StatusInternalServerError).URL)))
		queueOnMariaDB("select * from items;", "alter table items comment 'new';")
		a := databasesAccount(root, asking)
		var lock gen.Root
		found := typed[gen.HostTriageResult](a.connect().call(gen.HostTriageName, `{}`)).Findings
		Expect(found).To(ContainElement(HaveField("Kind", gen.FindingKindLockWait), &lock))
		Expect(lock.Blocker.Proven).To(BeFalse())

		Expect(stop(databasesAccount(root, allowed), mariaUnit, lock.Blocker.Session, true)).To(ended(gen.ActionStatusRefused, "only a guess"))
		pending := stop(a, mariaUnit, lock.Blocker.Session, true)
		Expect(databaseJSON(pending)).To(ContainSubstring("only the likeliest"))
		Expect(approval(a, *pending.ID)).To(ContainSubstring("gone on"))
		awaitSQL(mariaShell, mariaWaiters, "0")
	})
})
