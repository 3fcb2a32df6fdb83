package cli_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/cli"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestCLI(t *testing.T) { Run(t, "Command line") }

type outcome struct {
	code           int
	stdout, stderr string
}

func (o outcome) json() jsontext.Value { return jsontext.Value(o.stdout) }

var _ = Describe("guardian", func() {
	var (
		root string
		env  map[string]string
	)
	BeforeEach(func() {
		root = Machine(Files{"config.yaml": "procfs: proc\nsysfs: sys\n"})
		env = map[string]string{"GUARDIAN_CONFIG": root + "/config.yaml"}
	})
	run := func(args ...string) outcome {
		var stdout, stderr bytes.Buffer
		// Sealed, so that this machine's own Docker and journal stay out of it. The lab's specs cover those.
		if !slices.Contains([]string{"release", "setup", "__complete"}, args[0]) {
			args = append(args, "--sealed")
		}
		code := cli.Run(context.Background(), args, cli.Process{
			Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr,
			Getenv: func(name string) string { return env[name] },
			Now:    func() time.Time { return time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC) },
		})
		return outcome{code, stdout.String(), stderr.String()}
	}
	configure := func(more string) { Write(root, Files{"config.yaml": Read(root+"/config.yaml") + more}) }
	// give sets an evidence file to its sample, with each pair of edits applied.
	give := func(file gen.File, edits ...string) {
		env[file.Variable] = root + "/private-" + file.Name
		Write(root, Files{"private-" + file.Name: strings.NewReplacer(edits...).
			Replace(Read(InRepository("testdata/evidence/" + file.Name + ".json")))})
	}
	outOfMemory := Files{"proc/meminfo": "MemTotal: 1000 kB\nMemAvailable: 1 kB\n"}

	DescribeTable("explains a command line that it cannot use",
		func(code int, why string, args ...string) {
			o := run(args...)
			Expect(o.code).To(Equal(code))
			Expect(o.stderr).To(ContainSubstring(why))
			Expect(o.stdout).To(BeEmpty())
		},
		Entry(nil, 2, "unknown command", "chek"),
		Entry(nil, 2, "unknown flag", "mcp", "--seal"),
		Entry(nil, 2, "no such file", "mcp", "--config", "absent.yaml"),
		Entry(nil, 3, "unknown flag", "check", "--seal"),
		Entry(nil, 3, "no such file", "check", "--config", "absent.yaml"),
		Entry(nil, 2, `the nearest known one is "engineering_vps_health"`, "call", "engineering_vps_helth"),
		Entry(nil, 2, "host: unknown key", "call", "engineering_vps_health", `{"host": "a"}`),
		Entry(nil, 2, "not valid JSON", "call", "engineering_vps_health", `host=a`),
		Entry(nil, 2, `unknown toolset "vsp"`, "tools", "--toolsets", "vsp"),
		Entry(nil, 2, "claude-code, claude-desktop, codex, cursor, vscode", "setup"),
		Entry(nil, 2, `the nearest known one is "vscode"`, "setup", "vs-code"),
		Entry(nil, 2, "give --file", "release", "--app", "a", "--healthy"),
		Entry(nil, 2, "--healthy=false", "release", "--healthy", "false"),
		Entry(nil, 2, "--release is empty", "release", "--file", "/dev/null", "--release", ""),
		Entry(nil, 2, "--status is one of", "release", "--file", "/dev/null", "--status", "done"),
		Entry(nil, 2, "nothing to record", "release", "--file", "/dev/null", "--app", "a"),
		Entry(nil, 2, "--sealed forbids", "release", "--sealed", "--file", "/dev/null", "--healthy"),
	)

	It("prints its version, its tools in either spelling, and completions", func() {
		Expect(run("--version").stdout).To(MatchRegexp(`^guardian v\d`))
		Expect(run("tools").stdout).To(ContainSubstring("engineering_vps_what_changed  "))
		Expect(run("--dotted-names", "tools").stdout).To(ContainSubstring("engineering.vps.what_changed  "))
		Expect(run("__complete", "call", "").stdout).To(ContainSubstring("engineering_vps_health\tVPS health"))
		Expect(run("__complete", "release", "--status", "").stdout).To(ContainSubstring("in-progress\n"))
		Expect(exec.Command(Program("bash"), "-c", run("completion", "bash").stdout+"complete -p guardian").Output()).
			To(ContainSubstring("guardian"))
	})

	Describe("call", func() {
		It("exits 0 for any verdict, and names the thresholds that the config set", func() {
			configure("thresholds: {memoryUsedPercent: 39.5}")
			o := run("call", "engineering.vps.health", "{}")
			Expect(o.code).To(BeZero())
			Expect(o.json()).To(golden.Have(`{"status": "DEGRADED", "thresholds": {"memoryUsedPercent": 39.5}}`))
		})

		It("judges age only once a maximum is set", func() {
			give(gen.ReleaseStateFile)
			Expect(run("call", "engineering_app_health").json()).To(golden.Have(`{"status": "HEALTHY", "evidenceAgeSeconds": 60}`))
			configure("evidence: {releaseState: {maxAge: 59s}}")
			Expect(run("call", "engineering_app_health").json()).To(golden.Have(`{"status": "UNKNOWN", "maxEvidenceAgeSeconds": 59}`))
		})

		DescribeTable("shows no path, no faulty content and no log text in any result",
			func(spoil func(gen.File)) {
				for _, file := range []gen.File{gen.ReleaseStateFile, gen.DockerHealthFile, gen.LogEvidenceFile} {
					spoil(file)
				}
				Write(root, Files{"proc/meminfo": "private\n"})
				for _, tool := range slices.DeleteFunc(slices.Clone(gen.Tools), func(t gen.Tool) bool { return !t.Sealed }) {
					o := run("call", tool.Name)
					Expect(o.json()).To(golden.FitSchemaOf(tool.Name))
					Expect(o.stdout + o.stderr).NotTo(Or(ContainSubstring(root), ContainSubstring("private")))
				}
			},
			Entry("of valid files", func(file gen.File) { give(file, "café", "private") }),
			Entry("of invalid files", func(file gen.File) { give(file, "source", "private") }),
			Entry("of missing files", func(file gen.File) { env[file.Variable] = root + "/private" }),
		)
	})

	Describe("check", func() {
		It("says what it checked and what it did not", func() {
			give(gen.DockerHealthFile)
			Expect(run("check").stdout).To(Equal(`CRITICAL: containers DEGRADED.

  host        HEALTHY   The server is healthy: memory is 40.0% used and load is 0.3 per CPU.
  containers  DEGRADED  1 container is restarting.

Not checked: application, deployment, logs. ` + "`guardian doctor`" + " shows how to add them.\n"))
		})

		DescribeTable("exits as a monitoring plugin does",
			func(code int, status string, arrange func()) {
				arrange()
				Expect(run("check").code).To(Equal(code))
				o := run("check", "--json")
				Expect(o.code).To(Equal(code))
				Expect(o.json()).To(golden.Have(`{"status": "` + status + `"}`))
			},
			Entry("when all is well", 0, "OK", func() { give(gen.ReleaseStateFile) }),
			Entry("for logs with nothing to explain", 0, "OK", func() { give(gen.LogEvidenceFile, "ECONNREFUSED", "X", "no space", "space") }),
			Entry("for a host under pressure", 1, "WARNING", func() { Write(root, outOfMemory) }),
			Entry("for a failed deployment", 1, "WARNING", func() { give(gen.ReleaseStateFile, "SUCCEEDED", "FAILED") }),
			Entry("for an unhealthy application", 2, "CRITICAL", func() { give(gen.ReleaseStateFile, "true", "false") }),
			Entry("for a host that cannot be read", 3, "UNKNOWN", func() { Write(root, Files{"proc/loadavg": Absent}) }),
			Entry("for a file that is configured and invalid", 3, "UNKNOWN", func() { give(gen.LogEvidenceFile, "{", "[") }),
			Entry("for logs that are too old", 3, "UNKNOWN", func() {
				give(gen.LogEvidenceFile)
				configure("evidence: {logEvidence: {maxAge: 1s}}")
			}),
			Entry("for a problem beside missing evidence", 1, "WARNING", func() {
				Write(root, outOfMemory)
				give(gen.DockerHealthFile, "{", "[")
			}),
		)
	})

	Describe("doctor", func() {
		It("passes when all that is configured can be read, and says how to add the rest", func() {
			give(gen.ReleaseStateFile)
			Write(root, Files{"sys/fs/cgroup/memory.max": "104857600", "sys/fs/cgroup/memory.current": "1"})
			o := run("doctor")
			Expect(o.code).To(BeZero())
			Expect(o.stdout).To(And(
				ContainSubstring("2 CPUs, 976 MiB of memory, cgroup memory limit 100 MiB"),
				ContainSubstring("observed 60 seconds ago"),
				ContainSubstring("fix: set evidence.dockerHealth.file in the config"),
			))
		})

		DescribeTable("names the fault",
			func(want string, arrange func()) {
				arrange()
				o := run("doctor")
				Expect(o.code).To(Equal(1))
				Expect(o.stdout).To(MatchRegexp(`PROBLEM +` + want))
			},
			Entry("in a field", `docker-health .*: line 5, column 30: containers.running: must be an integer`,
				func() { give(gen.DockerHealthFile, `: 2,`, `: "2",`) }),
			Entry("of a half-written file", `release-state .*: line \d+.*half-written`, func() { give(gen.ReleaseStateFile, "}", "") }),
			Entry("of a directory", `log-evidence .*it is a directory`, func() { env[gen.LogEvidenceFile.Variable] = root }),
			Entry("of a missing file",
				`release-state .*no such file.*\n.*the variable \w+, which wins over evidence.releaseState.file\n.*guardian release`,
				func() { env[gen.ReleaseStateFile.Variable] = root + "/absent" }),
			Entry("of old evidence", `release-state .*60 seconds old`, func() {
				give(gen.ReleaseStateFile)
				configure("evidence: {releaseState: {maxAge: 5s}}")
			}),
			Entry("in the host", `host .*uptime`, func() { Write(root, Files{"proc/uptime": Absent}) }),
			Entry("in the config", `config .*line 3, column 1: treshold: unknown key`, func() { configure("treshold: 1") }),
		)
	})

	It("records a release in one line, which the tools then read", func() {
		env[gen.ReleaseStateFile.Variable] = root + "/release.json"
		Expect(run("release", "--app", "shop", "--release", "v7", "--status", "IN_PROGRESS", "--healthy")).To(BeZero())
		Expect(run("call", "engineering_deploy_ready").json()).To(golden.Have(`{"status": "NOT_READY", "applicationId": "shop"}`))
		Expect(run("release", "--status", "succeeded", "--healthy=false")).To(BeZero())
		Expect(run("call", "engineering_deploy_status").json()).To(golden.Have(`{"status": "OK", "currentReleaseId": "v7"}`))
		Expect(run("call", "engineering_app_health").json()).To(golden.Have(`{"status": "DEGRADED"}`))
	})

	Describe("setup", func() {
		const awkward = `/srv/it's "a" $(file) \.json`
		var self string
		BeforeEach(func() {
			self, env = Must(os.Executable()), map[string]string{gen.LogEvidenceFile.Variable: awkward}
		})
		setup := func(client string) outcome { return run("setup", client, "--sealed", "--config", "/dev/null") }

		DescribeTable("prints JSON with the flags and variables it was given",
			func(client, section, more string) {
				Expect(setup(client).stdout).To(MatchJSON(`{"` + section + `": {"guardian": {` + more + `"command": ` +
					string(Must(json.Marshal(self))) + `,
					"args": ["mcp", "--config", "/dev/null", "--sealed"],
					"env": {"MEMORYOS_VPS_GUARDIAN_LOG_EVIDENCE_FILE": "/srv/it's \"a\" $(file) \\.json"}}}}`))
			},
			Entry(nil, "claude-desktop", "mcpServers", ""),
			Entry(nil, "cursor", "mcpServers", ""),
			Entry(nil, "vscode", "servers", `"type": "stdio",`),
		)

		DescribeTable("never writes down today's SSH agent", func(client, instead string) {
			env["SSH_AUTH_SOCK"], env["SYSTEMD_MCP_SSH_HOST"] = "/tmp/ssh-today/agent.1", "web1"
			o := run("setup", client, "--config", "/dev/null")
			Expect(o.stdout + o.stderr).To(And(ContainSubstring(instead), Not(ContainSubstring("ssh-today"))))
		},
			Entry(nil, "claude-code", "claude mcp add"),
			Entry(nil, "claude-desktop", "IdentityAgent"),
			Entry(nil, "cursor", "${env:SSH_AUTH_SOCK}"),
			Entry(nil, "vscode", "${env:SSH_AUTH_SOCK}"),
			Entry(nil, "codex", `env_vars = ["SSH_AUTH_SOCK"]`),
		)

		It("asks for the core tools, unless the flags choose others", func() {
			Expect(run("setup", "codex", "--config", "/dev/null").stdout).To(ContainSubstring(`"--toolsets", "core"]`))
			Expect(run("setup", "codex", "--config", "/dev/null", "--toolsets", "vps").stdout).NotTo(ContainSubstring(`"core"`))
		})

		It("prints TOML for Codex", func() {
			Expect(setup("codex").stdout).To(Equal(`[mcp_servers.guardian]
command = "` + self + `"
args = ["mcp", "--config", "/dev/null", "--sealed"]
env = { MEMORYOS_VPS_GUARDIAN_LOG_EVIDENCE_FILE = "/srv/it's \"a\" $(file) \\.json" }
`))
		})

		It("prints a command for Claude Code in which a path stays one word", func() {
			words := Must(exec.Command(Program("sh"), "-c", `claude() { printf '%s\n' "$@"; }; `+setup("claude-code").stdout).Output())
			Expect(string(words)).To(HaveSuffix("guardian\n--env\n" + gen.LogEvidenceFile.Variable + "=" + awkward + "\n--\n" + self +
				"\nmcp\n--config\n/dev/null\n--sealed\n"))
		})
	})
})
