package cli_test

import (
	"bytes"
	"context"
	"database/sql"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/cli"
	"guardian/internal/store"
	. "guardian/internal/testkit"
)

var _ = Describe("guardian, with a store", func() {
	var (
		root, path string
		env        map[string]string
	)
	run := func(args ...string) outcome {
		var stdout, stderr bytes.Buffer
		code := cli.Run(context.Background(), args, cli.Process{
			Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr,
			Getenv: func(name string) string { return env[name] }, Now: time.Now,
		})
		return outcome{code, stdout.String(), stderr.String()}
	}
	configure := func(more string) {
		Write(root, Files{"config.yaml": "procfs: proc\nsysfs: sys\n" + more})
	}
	BeforeEach(func() {
		root = Machine(nil)
		path = root + "/guardian/guardian.db"
		env = map[string]string{"GUARDIAN_CONFIG": root + "/config.yaml", "XDG_STATE_HOME": root}
		env["DOCKER_HOST"] = "unix://" + root + "/docker.sock"
		configure("")
		Expect(run("token", "create", "bot", "--role", "Agent").code).To(BeZero())
	})
	change := func(statement string) {
		db := Must(sql.Open("sqlite", path))
		Must(db.Exec(statement))
		Expect(db.Close()).To(Succeed())
	}

	DescribeTable("gives each fault its own advice, though no action is allowed",
		func(fault, advice string, harm func()) {
			harm()
			o := run("doctor")
			Expect(o.code).To(Equal(1))
			Expect(o.stdout).To(MatchRegexp(`PROBLEM +store .*` + fault + `.*\n +fix: .*` + advice))
			Expect(o.stdout).NotTo(ContainSubstring("XDG_STATE_HOME"))
		},
		Entry(nil, "cut to 0 bytes", "--new-store", func() { Expect(os.Truncate(path, 0)).To(Succeed()) }),
		Entry(nil, "deleted", "--new-store", func() { Expect(os.Remove(path)).To(Succeed()) }),
		Entry(nil, "newer Guardian", "upgrade Guardian", func() { change("PRAGMA user_version = 99") }),
		Entry(nil, "damaged", "from a backup", func() { // in a table that doctor does not query
			content := []byte(Read(path))
			clear(content[len(content)-4096:])
			Write("/", Files{path: string(content)})
		}),
	)

	It("advises a writable directory only when that is the cause", func() {
		env["XDG_STATE_HOME"] = root + "/config.yaml"
		configure("permissions: {daemon_reload: ask}")
		Expect(run("doctor").stdout).To(MatchRegexp(`PROBLEM +audit .*not a directory\n +fix: .*XDG_STATE_HOME`))
	})

	It("starts a new store only for a lost one, and goes on saying that it did", func() {
		Expect(run("doctor", "--new-store")).
			To(Equal(outcome{1, "", "guardian: the store is neither lost nor damaged, so it is left as it is\n"}))
		Expect(run("token", "list").stdout).To(MatchRegexp(`bot +agent`))
		Expect(os.Truncate(path, 0)).To(Succeed())
		refused := run("audit", "--verify")
		Expect(refused.code).To(Equal(1))
		Expect(refused.stderr).To(And(ContainSubstring("cut to 0 bytes"), ContainSubstring("doctor --new-store")))

		Expect(run("doctor", "--new-store").code).To(BeZero())
		Expect(run("audit", "--verify").stdout).To(HavePrefix("There are no records"))
		Expect(run("doctor").stdout).To(MatchRegexp(`ok +store .*\n.*remains are in .*/lost-`))
	})

	DescribeTable("names what set a value", func(config, variable, value, want string) {
		configure(config)
		env[variable] = value
		Expect(run("doctor").stdout).To(MatchRegexp(want))
	},
		Entry(nil, "bypass_permissions: true", "", "", `fix: remove bypass_permissions in \S+/config.yaml\n`),
		Entry(nil, "", "SYSTEMD_MCP_BYPASS", "1", `fix: remove the variable SYSTEMD_MCP_BYPASS\n`),
		Entry(nil, "permissions: {restart: ask}", "SYSTEMD_MCP_ALLOW_RESTART", "Off",
			`permissions.restart is deny, set by the variable SYSTEMD_MCP_ALLOW_RESTART`),
		Entry(nil, "evidence: {logEvidence: {file: absent}}", "", "", `the path is set by evidence.logEvidence.file in \S+/config.yaml\n`),
		Entry(nil, "docker: {socket: /other}", "", "", `docker.sock is set by the variable DOCKER_HOST, which wins over docker.socket`),
		Entry(nil, "ssh: {hosts: [{name: local, permissions: {}}]}", "", "", `add to the config: ssh.hosts\[local\].permissions`),
	)

	It("warns that the agent had to choose without its model", func(ctx context.Context) {
		configure("agent: {enabled: true, model: {provider: ollama, model: m}}")
		Expect(run("doctor").stdout).To(MatchRegexp(`ok +model +m has not been skipped`))
		audit := &store.Audit{Path: path}
		defer audit.Close()
		skipped := gen.Tracked{Remediation: gen.Remediation{ModelError: "HTTP 401"}}
		skipped.ID, skipped.OpenedAt, skipped.Severity = "a", TimeAt("2020-01-01T00:00:00.000Z"), gen.StatusCritical
		Expect(audit.Write(ctx, store.Routine, func(l store.Tx) error { return l.SaveIncident("local", skipped) })).To(Succeed())
		Expect(run("doctor").stdout).To(MatchRegexp(`WARNING +model +the agent chose without it.*HTTP 401`))
	})

	It("takes a tool's arguments as people write them", func() {
		Expect(run("call", "host_history", `{"metric": "CPUPercent", "since": "2 hours ago", "until": "15min"}`).stderr).To(BeEmpty())
		Expect(run("call", "host_history", `{"metric": "cpuPercent", "since": "15min", "until": "2 hours"}`).stderr).
			To(ContainSubstring("before until"))
		Expect(run("call", "host_history", `{"metric": "cpuPercent", "since": "15M"}`).stderr).To(ContainSubstring("must be a duration"))
	})

	It("does not call a restart of containers ok where there is no runtime", func() {
		configure("permissions: {docker_restart: allow}")
		Expect(run("doctor").stdout).To(And(MatchRegexp(`PROBLEM +actions +no container can be restarted`), Not(MatchRegexp(`ok +actions`))))
	})
})
