package specs

import (
	"fmt"
	"io"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
)

const (
	pgUnit, mariaUnit, redisUnit = "postgresql@15-main.service", "mariadb.service", "redis-server.service"
	pgShell, mariaShell          = "setpriv --reuid postgres --regid postgres --clear-groups env -C / psql -XqAt", "mariadb -Nn"
	// Waits count at once, and a busy machine has time to answer.
	impatientWithLocks = "thresholds: {lockWaitSeconds: 0.5, replicationLagSeconds: 0.5}\nneverhang: {query_timeout_ms: 60000}\n"
)

func runSQL(shell, statements string) string {
	GinkgoHelper()
	return sh(shell + " <<'END'\n" + statements + "\nEND")
}

// openSQLSession sends statements, and stays connected until the spec ends or hangUp is called.
func openSQLSession(shell, statements string) (hangUp func()) {
	GinkgoHelper()
	client := exec.Command("sh", "-c", "exec "+shell)
	input := Must(client.StdinPipe())
	Expect(client.Start()).To(Succeed())
	Must(io.WriteString(input, statements+"\n"))
	hangUp = func() {
		_ = client.Process.Kill()
		_ = client.Wait()
	}
	DeferCleanup(hangUp)
	return hangUp
}

func awaitSQL(shell, query, want string) {
	GinkgoHelper()
	Eventually(runSQL).WithArguments(shell, query).Should(Equal(want))
}

// queueOnPostgres has an update wait for a session that is idle in its transaction.
func queueOnPostgres() (hangUp func()) {
	GinkgoHelper()
	const shop = pgShell + " -h 127.0.0.1 'user=dbshop password=sample-pass dbname=dbshop'"
	hangUp = openSQLSession(shop, "begin; update items set name = 'hidden-one' /* hidden-two */ where id = 1;")
	awaitSQL(pgShell, "select count(*) from pg_stat_activity where state = 'idle in transaction' and backend_xid is not null", "1")
	openSQLSession(shop, "update items set name = $x$hidden-three$x$ where id = 1;")
	awaitSQL(pgShell, "select count(*) from pg_locks where not granted and waitstart < now() - interval '0.6s'", "1")
	return hangUp
}

func queueOnMariaDB(holds, waits string) {
	GinkgoHelper()
	openSQLSession(mariaShell+" dbshop", "begin; "+holds)
	awaitSQL(mariaShell, "select count(*) from information_schema.innodb_trx", "1")
	openSQLSession(mariaShell+" dbshop", waits)
	awaitSQL(mariaShell, "select count(*) from information_schema.processlist where db = 'dbshop' and command = 'Query' and time >= 2", "1")
}

// shopDatabases runs PostgreSQL and MariaDB, each with a table, until the ordered container ends.
func shopDatabases() {
	GinkgoHelper()
	Expect(login.Prepare()).To(Succeed())
	running(pgUnit + " " + mariaUnit)
	runSQL(pgShell, "create user dbshop password 'sample-pass'; create database dbshop owner dbshop;\n\\c dbshop\n"+
		"set role dbshop; create table items (id int primary key, name text); insert into items values (1, 'tea');")
	DeferCleanup(runSQL, pgShell, "drop database dbshop with (force); drop user dbshop; drop role if exists plain;")
	runSQL(mariaShell, "create database dbshop; create table dbshop.items (id int primary key, name text);"+
		"insert into dbshop.items values (1, 'tea');")
	DeferCleanup(runSQL, mariaShell, "drop database dbshop; drop user if exists plain@localhost;")
}

func databasesAccount(user, config string) *account {
	GinkgoHelper()
	a := newAccount(user, "")
	Write(a.home, Files{"config.yaml": impatientWithLocks + config})
	return a
}

// askDatabase gives one server's entry, and the text of the whole answer.
func askDatabase(a *account, name string) (gen.HostDatabasesDatabases, string) {
	GinkgoHelper()
	g := a.connect()
	defer func() { _ = g.Close() }()
	answer := g.call(gen.HostDatabasesName, `{"database": "`+name+`"}`)
	GinkgoWriter.Println(string(answer))
	result := typed[gen.HostDatabasesResult](answer)
	Expect(result.Databases).To(HaveLen(1), string(answer))
	Expect(result.Status).To(Equal(result.Databases[0].Status))
	return result.Databases[0], string(answer)
}

func databaseAsRoot(name string) gen.HostDatabasesDatabases {
	GinkgoHelper()
	server, _ := askDatabase(databasesAccount(root, ""), name)
	return server
}

// followDoctor runs the commands that doctor prints for the databases.
func followDoctor(a *account) {
	GinkgoHelper()
	report, _ := a.command("doctor").Output() // other lines may hold a problem
	followed := 0
	for line := range strings.Lines(string(report)) {
		if _, command, found := strings.Cut(line, "Run: "); found {
			sh("cd /; " + command)
			followed++
		}
	}
	Expect(followed).NotTo(BeZero(), string(report))
}

var _ = Describe("host_databases", Label("lab", "databases"), Ordered, ContinueOnFailure, func() {
	BeforeAll(shopDatabases)

	DescribeTable("reads all three with no set-up as root, in under 3 KB", func(config string) {
		answer := databasesAccount(root, config).connect().call(gen.HostDatabasesName, `{}`)
		GinkgoWriter.Println(string(answer))
		result := typed[gen.HostDatabasesResult](answer)
		Expect(result.Status).To(Equal(gen.StatusHealthy), string(answer))
		Expect(result.NotChecked).To(BeEmpty())
		shopSize := HaveField("Sizes", ContainElement(HaveField("Name", "dbshop")))
		Expect(result.Databases).To(ContainElements(
			And(HaveField("Name", pgUnit), HaveField("Login", HaveValue(Equal("postgres"))),
				HaveField("Connections.Limit", HaveValue(BeEquivalentTo(100))), shopSize),
			And(HaveField("Name", mariaUnit), HaveField("LockWaits", HaveValue(BeZero())), shopSize),
			And(HaveField("Name", redisUnit), HaveField("Memory.UsedBytes", HaveValue(BeNumerically(">", 0)))),
		))
		Expect(len(answer)).To(BeNumerically("<", 3000))
	}, Entry("locally", ""), Entry("over SSH", login.Settings("lab")))

	It("names the blocker on PostgreSQL, and shows no literal", func() {
		queueOnPostgres()
		server, text := askDatabase(databasesAccount(root, ""), pgUnit)
		Expect(server.Status).To(Equal(gen.StatusWarning))
		Expect(server.Locks).To(HaveLen(1))
		pid := runSQL(pgShell, "select pid from pg_stat_activity where state = 'idle in transaction'")
		Expect(server.Locks[0].Blocker.Session).To(HaveValue(HavePrefix(pid + "-")))
		Expect(server.Locks[0].Longest.Statement).To(HaveValue(Equal("update items set name = ? where id = ?;")))
		Expect(server.Connections.ByClient).To(ConsistOf(gen.DatabaseClient{User: new("dbshop"), From: new("127.0.0.1"), Count: 2}))
		Expect(text).NotTo(ContainSubstring("hidden-"))
	})

	DescribeTable("names the blocker on MariaDB", func(holds, waits string, guessed bool) {
		queueOnMariaDB(holds, waits)
		server, text := askDatabase(databasesAccount(root, ""), "mariadb")
		id := runSQL(mariaShell, "select id from information_schema.processlist where db = 'dbshop' and command = 'Sleep'")
		Expect(server.Locks).To(HaveLen(1))
		Expect(server.Locks[0].Blocker.Session).To(HaveValue(HavePrefix(id + "-")))
		Expect(server.Locks[0].Guessed != nil).To(Equal(guessed))
		Expect(text).NotTo(ContainSubstring("hidden-"))
	},
		Entry("of a row", "update items set name = 'a';", `update items set name = "hidden-one";`, false),
		Entry("of a table, as a guess", "select * from items;", "alter table items comment 'hidden-one';", true),
	)

	It("is unknown for a user without a login, and healthy after the grants that doctor prints", func() {
		a := databasesAccount(plain, "")
		for _, name := range []string{pgUnit, mariaUnit} {
			server, _ := askDatabase(a, name)
			Expect(server).To(And(HaveField("Status", gen.StatusUnknown), HaveField("LockWaits", BeNil()), HaveField("Connections", Not(BeNil()))))
		}
		followDoctor(a)
		for _, name := range []string{pgUnit, mariaUnit} {
			server, text := askDatabase(a, name)
			Expect(server.Status).To(Equal(gen.StatusHealthy))
			Expect(text).To(ContainSubstring(`"notChecked":[]`))
		}
	})

	It("does not take a login that sees only its own sessions for no lock waits", func() {
		runSQL(pgShell, "drop role if exists plain; create user plain;")
		runSQL(mariaShell, "create or replace user plain@localhost identified via unix_socket;")
		a := databasesAccount(plain, "")
		for _, name := range []string{pgUnit, mariaUnit} {
			server, _ := askDatabase(a, name)
			Expect(server).To(And(HaveField("Status", gen.StatusUnknown), HaveField("Login", Not(BeNil())), HaveField("LockWaits", BeNil())))
		}
		followDoctor(a)
		Expect(string(a.connect().call(gen.HostDatabasesName, `{}`))).To(ContainSubstring("3 database servers are healthy"))
	})

	It("sends a password only to the server, and on the host, that it is for", func() {
		sh("redis-cli config set requirepass sample-pass")
		DeferCleanup(sh, "REDISCLI_AUTH=sample-pass redis-cli config set requirepass ''")
		file := Tree(Files{"right": "\ufeffsample-pass \r\n", "wrong": "wrong-pass"})
		sh("chmod -R a+rX " + file)
		entry := func(more string) string { return "databases: [{name: redis-server, " + more + "}]\n" }
		right := "passwordFile: " + file + "/right"
		for _, try := range []struct {
			user, config, says string
			sent               bool
		}{
			{root, "", "ACL SETUSER", false},
			{root, entry(right), "is healthy", true},
			{root, entry("passwordFile: " + file + "/wrong"), "did not take the password", true},
			{root, entry("passwordEnv: UNSET"), "missing, empty or unreadable", false},
			{root, entry(right) + login.Settings("lab"), "ACL SETUSER", false},
			{root, entry("host: lab, "+right) + login.Settings("lab"), "is healthy", true},
			{plain, entry(right), "Add port: 6379", false},
			{plain, entry("port: 6379, " + right), "is healthy", true},
		} {
			sh("REDISCLI_AUTH=sample-pass redis-cli config resetstat")
			_, text := askDatabase(databasesAccount(try.user, try.config), redisUnit)
			Expect(text).To(And(ContainSubstring(try.says), Not(ContainSubstring("-pass\""))), try.config)
			stats := sh("REDISCLI_AUTH=sample-pass redis-cli info commandstats")
			Expect(!strings.Contains(stats, "cmdstat_auth:calls=1,")).To(Equal(try.sent), try.config)
		}
	})

	It("logs in to PostgreSQL with a password from a variable", func() {
		a := databasesAccount(root, "databases: [{name: "+pgUnit+", user: dbshop, passwordEnv: SHOP_PASSWORD}]")
		a.variables = []string{"SHOP_PASSWORD=sample-pass"}
		server, text := askDatabase(a, pgUnit)
		Expect(server.Login).To(HaveValue(Equal("dbshop")))
		Expect(text).To(And(ContainSubstring("GRANT pg_monitor TO dbshop"), Not(ContainSubstring("sample-pass"))))
	})

	It("is critical for a Redis that is full, and for one that is frozen", func() {
		sh("redis-cli config set maxmemory 1000")
		DeferCleanup(sh, "redis-cli config set maxmemory 0")
		Expect(databaseAsRoot(redisUnit)).To(And(HaveField("Status", gen.StatusCritical),
			HaveField("Problems", ConsistOf(ContainSubstring("maxmemory")))))

		sh("systemctl kill -s STOP " + redisUnit)
		DeferCleanup(sh, "systemctl kill -s CONT "+redisUnit)
		server, _ := askDatabase(newAccount(root, ""), redisUnit)
		Expect(server.Problems).To(ConsistOf("does not answer in time"))
	})

	It("follows replicas of all three", func() {
		const bin = "/usr/lib/postgresql/15/bin/"
		sh("install -d -o postgres -m 700 /srv/dbreplica; install -d -o mysql /srv/dbreplica-maria")
		DeferCleanup(sh, "rm -r /srv/dbreplica /srv/dbreplica-maria")
		sh("cd /srv/dbreplica; sudo -u postgres pg_basebackup -R -N -c fast -D .; touch postgresql.conf; echo 'local all all peer' >pg_hba.conf")
		service("dbreplica-pg", "User=postgres\nKillSignal=SIGQUIT\nKillMode=mixed\nExecStart="+bin+"postgres -D /srv/dbreplica -p 5544")
		service("dbreplica-redis", "ExecStart=/usr/bin/redis-server --port 6399 --save '' --dir /tmp --replicaof 127.0.0.1 6398")
		service("dbreplica-maria", "User=mysql\nExecStart=/usr/sbin/mariadbd --no-defaults --datadir=/srv/dbreplica-maria --port=3399 "+
			"--socket=/srv/dbreplica-maria/socket --skip-grant-tables --bind-address=127.0.0.1 --server-id=9 --innodb-log-file-size=4M")

		awaitSQL(pgShell, "select state from pg_stat_replication", "streaming")
		Expect(databaseAsRoot("dbreplica-pg")).To(And(HaveField("Status", gen.StatusHealthy), HaveField("ReadOnly", HaveValue(BeTrue()))))
		runSQL(pgShell+" -p 5544", "select pg_wal_replay_pause()")
		runSQL(pgShell+" dbshop", "update items set name = 'cup'; select pg_sleep(0.6)")
		Eventually(databaseAsRoot).WithArguments("dbreplica-pg").Should(HaveField("Problems", ConsistOf(ContainSubstring("behind"))))
		Expect(databaseAsRoot(pgUnit).Replication).To(ConsistOf(HaveField("LagBytes", HaveValue(BeNumerically(">", 0)))))

		runSQL(pgShell, "alter system set synchronous_standby_names = 'ANY 2 (*)'; select pg_reload_conf();")
		DeferCleanup(runSQL, pgShell, "alter system reset synchronous_standby_names; select pg_reload_conf();")
		Eventually(databaseAsRoot).WithArguments(pgUnit).Should(HaveField("Problems", ContainElement(ContainSubstring("no write succeeds"))))

		waitForPort(6399)
		Expect(databaseAsRoot("dbreplica-redis").Problems).To(ConsistOf(ContainSubstring("no longer follows 127.0.0.1:6398")))

		waitForPort(3399)
		runSQL(mariaShell+" -S /srv/dbreplica-maria/socket", "change master to master_host = '127.0.0.1', master_port = 3398")
		Expect(databaseAsRoot("dbreplica-maria").Problems).To(ConsistOf(ContainSubstring("no longer follows 127.0.0.1:3398")))
	})

	It("reads containers with no set-up, and sees one that is out of connections", func() {
		Write("/srv/dbcontainer", Files{"start.sh": `export PATH=/usr/lib/postgresql/15/bin:$PATH PGDATA=/var/lib/postgresql/data
			as='setpriv --reuid postgres --regid postgres --clear-groups'
			install -d -o postgres -m 700 $PGDATA /var/run/postgresql
			$as initdb -N -U "$POSTGRES_USER" -A trust --wal-segsize 1 >/dev/null
			exec $as postgres -c listen_addresses='*' -c max_connections=5`})
		DeferCleanup(sh, "docker rm -f dbnotes dbcache; docker rmi postgres:dblab redis:dblab; rm -r /srv/dbcontainer")
		sh(`docker tag debian postgres:dblab; docker tag debian redis:dblab
			docker run -d --name dbnotes -e POSTGRES_USER=notes -v /usr:/usr:ro -v /srv/dbcontainer/start.sh:/start.sh postgres:dblab sh /start.sh
			docker run -d --name dbcache -v /usr:/usr:ro redis:dblab redis-server --protected-mode no`)
		const inside = "docker exec -i dbnotes /usr/lib/postgresql/15/bin/psql -XqAt -U notes postgres"
		Eventually(sh).WithArguments("echo select 1 | " + inside + " || true").Should(Equal("1"))
		Expect(databaseAsRoot("dbcache").Status).To(Equal(gen.StatusHealthy))
		for _, config := range []string{"", login.Settings("lab")} {
			server, _ := askDatabase(databasesAccount(root, config), "dbnotes")
			Expect(server).To(And(HaveField("Status", gen.StatusHealthy), HaveField("Login", HaveValue(Equal("notes")))))
		}
		for i := range 2 {
			openSQLSession(inside, "")
			awaitSQL(inside, "select count(*) from pg_stat_activity where backend_type = 'client backend'", fmt.Sprint(i+2))
		}
		Expect(databaseAsRoot("dbnotes").Status).To(Equal(gen.StatusCritical))
	})
})
