package main_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestEndToEnd(t *testing.T) { Run(t, "The built binary") }

var binary string

var _ = BeforeSuite(func() {
	binary = Must(gexec.BuildWithEnvironment("guardian/cmd/guardian", []string{"CGO_ENABLED=0"}))
	DeferCleanup(gexec.CleanupBuildArtifacts)
})

// withEvidence is a command in whose environment Guardian finds the sample evidence files. Its config only turns
// probes off, so that triage sends nothing to this machine's own servers.
func withEvidence(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Stderr = GinkgoWriter
	config := Tree(Files{"config.yaml": "triage: {probe: false}"}) + "/config.yaml"
	command.Env = []string{"GUARDIAN_CONFIG=" + config, "PATH=" + os.Getenv("PATH")}
	for _, file := range []gen.File{gen.ReleaseStateFile, gen.DockerHealthFile, gen.LogEvidenceFile} {
		command.Env = append(command.Env, file.Variable+"="+InRepository("testdata/evidence/"+file.Name+".json"))
	}
	return command
}

func onCalmMachine(args ...string) []string {
	root := Machine(nil)
	return append(args, "--procfs", root+"/proc", "--sysfs", root+"/sys")
}

// verdicts are what the sample evidence gives on a calm machine, when the tools are called in the order listed.
var verdicts = map[string]string{
	"engineering_app_health":           "HEALTHY",
	"engineering_deploy_ready":         "READY",
	"engineering_deploy_status":        "OK",
	"engineering_docker_health":        "DEGRADED",
	"engineering_logs_explain":         "EXPLAINED",
	"engineering_vps_capacity":         "OK",
	"engineering_vps_health":           "HEALTHY",
	"engineering_vps_incident_summary": "NORMAL",
	"engineering_vps_what_changed":     "NO_CHANGE",
	"engineering_vps_why_down":         "DEGRADED",
}

func expectVerdicts(got map[string]string) {
	GinkgoHelper()
	for tool, status := range verdicts {
		Expect(got).To(HaveKeyWithValue(tool, status))
	}
}

func connect(ctx context.Context, command *exec.Cmd) *mcp.ClientSession {
	GinkgoHelper()
	client := mcp.NewClient(&mcp.Implementation{Name: "spec", Version: "1"}, nil)
	session := Must(client.Connect(ctx, &mcp.CommandTransport{Command: command}, nil))
	DeferCleanup(func() { _ = session.Close() })
	return session
}

// callTheTen calls those tools in the order listed, ends the session, and returns each one's status.
func callTheTen(ctx context.Context, session *mcp.ClientSession) map[string]string {
	GinkgoHelper()
	statuses := map[string]string{}
	for _, tool := range Must(session.ListTools(ctx, nil)).Tools {
		if verdicts[tool.Name] == "" {
			continue
		}
		result := Must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name}))
		Expect(result.IsError).To(BeFalse())
		statuses[tool.Name] = fmt.Sprint(result.StructuredContent.(map[string]any)["status"])
	}
	Expect(session.Close()).To(Succeed(), "the server exits 0 when its input ends")
	return statuses
}

var _ = Describe("guardian mcp", func() {
	It("gives the Go SDK's client all ten verdicts", func(ctx context.Context) {
		expectVerdicts(callTheTen(ctx, connect(ctx, withEvidence(binary, onCalmMachine("mcp")...))))
	})

	DescribeTable("gives the TypeScript SDK's client results that fit their output schemas",
		func(line string) {
			if _, err := os.Stat(InRepository("tools/typescript/node_modules")); err != nil {
				Lacking("the TypeScript SDK, which make test installs where there is npm")
			}
			args := onCalmMachine(InRepository("tools/typescript/client.mjs"), line, binary, "mcp")
			statuses := func(command *exec.Cmd) (got map[string]string) {
				Expect(json.Unmarshal(Must(command.Output()), &got)).To(Succeed())
				return got
			}
			expectVerdicts(statuses(withEvidence(Program("node"), args...)))

			By("having no evidence at all, so that every nullable field is null and every list empty")
			blind := withEvidence(Program("node"), append(args, "--sealed", "--procfs", Tree(nil))...)
			blind.Env = blind.Env[:2]
			got := statuses(blind)
			for tool := range verdicts {
				Expect(got[tool]).To(BeElementOf("UNKNOWN", "UNAVAILABLE"), tool)
			}
		},
		Entry("in release line 1", "v1"),
		Entry("in release line 2", "v2"),
	)

	It("lists its tools in under 24 KB, without their output schemas", func(ctx context.Context) {
		tools := Must(connect(ctx, withEvidence(binary, "mcp")).ListTools(ctx, nil)).Tools
		for _, tool := range tools {
			tool.OutputSchema = nil
		}
		Expect(len(Must(json.Marshal(tools)))).To(BeNumerically("<", 24_000))
	})

	It("lists the core in 24 tools and under 14 KB, with every action allowed", func(ctx context.Context) {
		dir := GinkgoT().TempDir()
		Write(dir, Files{"config.yaml": "{fixes: [{name: a, unit: a}], permissions: {edit: [/etc/nginx], clean: [/var/log/app]}}"})
		server := withEvidence(binary, "mcp", "--toolsets", "core", "--bypass-permissions", "--config", dir+"/config.yaml")
		tools := Must(connect(ctx, server).ListTools(ctx, nil)).Tools
		for _, tool := range tools {
			tool.OutputSchema = nil
		}
		Expect(tools).To(HaveLen(24))
		Expect(tools[0].Name).To(Equal(gen.HostTriageName))
		Expect(len(Must(json.Marshal(tools)))).To(BeNumerically("<", 14_000))
	})

	It("lists what testdata/tools-list.json records", func(ctx context.Context) {
		tools := Must(connect(ctx, withEvidence(binary, "mcp")).ListTools(ctx, nil)).Tools
		Expect(Must(json.Marshal(tools))).To(MatchJSON(Read(InRepository("testdata/tools-list.json"))),
			"What clients see has changed. If nothing was removed or narrowed, accept it with: make snapshot")
		for _, tool := range tools {
			Expect(tool.Name).To(MatchRegexp(`^[a-zA-Z0-9_-]{1,64}$`))
			Expect(tool.InputSchema).To(HaveKey("properties"))
			Expect(string(Must(json.Marshal(tool.InputSchema)))).NotTo(MatchRegexp(`"\$ref"|"(one|any)Of"|"type":\[`))
		}
	})

	It("reports the machine that it runs on", func(ctx context.Context) {
		if runtime.GOOS != "linux" {
			Lacking("Linux")
		}
		// An empty sysfs keeps a limit on the test's own cgroup out of the comparison.
		result := Must(connect(ctx, withEvidence(binary, "mcp", "--sysfs", Tree(nil))).CallTool(ctx,
			&mcp.CallToolParams{Name: gen.VPSHealthName}))
		getconf := func(name string) int {
			return Must(strconv.Atoi(strings.TrimSpace(string(Must(exec.Command(Program("getconf"), name).Output())))))
		}
		Expect(result.StructuredContent).To(HaveKeyWithValue("status", BeElementOf("HEALTHY", "DEGRADED")))
		Expect(result.StructuredContent).To(golden.Have(fmt.Sprintf(`{"evidence": {"cpuCount": %d, "memoryTotalBytes": %d}}`,
			getconf("_NPROCESSORS_ONLN"), getconf("_PHYS_PAGES")*getconf("PAGESIZE"))))
	})

	It("answers what is piped in after bad lines and just before the end, with only the protocol on stdout", func() {
		command := withEvidence(binary, "mcp")
		command.Stdin = strings.NewReader(strings.Join([]string{
			`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},` +
				`"clientInfo":{"name":"pipe","version":"1"}}}`,
			`{"jsonrpc":`, strings.Repeat("x", 10<<20),
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"engineering.deploy.status"}}`,
		}, "\n"))
		var answers []any
		for line := range strings.Lines(string(Must(command.Output()))) {
			answers = append(answers, golden.Given[any](line))
		}
		Expect(answers).To(ConsistOf(
			golden.Have(`{"id": 0, "result": {"protocolVersion": "2024-11-05"}}`),
			golden.Have(`{"error": {"code": -32700}}`),
			golden.Have(`{"error": {"code": -32600}}`),
			golden.Have(`{"id": 1, "result": {"structuredContent": {"status": "OK"}}}`),
		))
	})
})

var _ = Describe("Under strace", func() {
	// A thread is a clone with CLONE_THREAD; any other clone is a child process.
	forbidden := regexp.MustCompile(`^\d+ +(socket|socketpair|connect|bind|execve|execveat|v?fork|creat|` +
		`(mkdir|rename|unlink|link|symlink|mknod|truncate)\w*)\(` +
		`|^\d+ +open\w*\(.*O_(WRONLY|RDWR|CREAT|TRUNC|APPEND)`)
	traced := func(run func(*exec.Cmd), args ...string) (violations []string) {
		log := Tree(nil) + "/trace"
		run(withEvidence(Program("strace"), append([]string{"-f", "-qq", "-o", log, binary}, args...)...))
		first, rest, _ := strings.Cut(Read(log), "\n")
		Expect(first).To(ContainSubstring("execve("), "strace starts Guardian itself")
		for line := range strings.Lines(rest) {
			if forbidden.MatchString(line) || (regexp.MustCompile(`^\d+ +clone3?\(`).MatchString(line) && !strings.Contains(line, "CLONE_THREAD")) {
				violations = append(violations, line)
			}
		}
		return violations
	}

	It("--sealed opens no socket, starts no process and writes no file", func(ctx context.Context) {
		Expect(traced(func(command *exec.Cmd) {
			Expect(callTheTen(ctx, connect(ctx, command))).To(HaveLen(10))
		}, "mcp", "--sealed")).To(BeEmpty())
		for _, name := range []string{"check", "doctor"} {
			Expect(traced(func(command *exec.Cmd) {
				output, _ := command.Output() // check exits with its verdict
				Expect(output).To(ContainSubstring("host"))
			}, "--sealed", name)).To(BeEmpty())
		}
	})

	It("a command that does write is caught", func() {
		Expect(traced(func(command *exec.Cmd) { Expect(command.Run()).To(Succeed()) },
			"release", "--file", Tree(nil)+"/r.json", "--app", "a", "--healthy")).To(ContainElement(ContainSubstring("O_CREAT")))
	})
})
