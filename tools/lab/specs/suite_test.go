// Package specs holds the specs that run inside the lab host.
package specs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestLab(t *testing.T) {
	// The specs break things on purpose, so they run nowhere but in the host that tools/lab has booted.
	if _, err := os.Stat("/run/guardian-lab"); err != nil {
		if os.Getenv("GUARDIAN_LAB_REQUIRED") != "" {
			t.Fatal("this is not the lab host")
		}
		t.Skip("these specs run in the lab host, which needs Linux and root: make lab-test")
	}
	SetDefaultEventuallyTimeout(30 * time.Second)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	Run(t, "Lab")
}

// The users that Guardian runs as. member is in the systemd-journal and docker groups, and plain in none.
const root, member, plain = "root", "member", "plain"

var _ = BeforeSuite(func() {
	sh(`useradd -m plain; useradd -m -G systemd-journal,docker member`)
})

// sh runs a script that has to succeed, and returns its output without the last line break.
func sh(script string) string {
	GinkgoHelper()
	command := exec.Command("bash", "-ec", script)
	command.Stderr = GinkgoWriter
	output, err := command.Output()
	Expect(err).NotTo(HaveOccurred(), script+"\n"+string(output))
	return strings.TrimSuffix(string(output), "\n")
}

func lines(script string) []string {
	GinkgoHelper()
	return strings.FieldsFunc(sh(script), func(r rune) bool { return r == '\n' })
}

func show(unit, property string) string {
	GinkgoHelper()
	return sh(fmt.Sprintf(`systemctl show --value -p %s -- '%s'`, property, unit))
}

// install writes a unit file that is removed when the spec, or its ordered container, ends.
func install(name, text string) {
	GinkgoHelper()
	Write("/etc/systemd/system", Files{name: text})
	sh("systemctl daemon-reload")
	DeferCleanup(func() {
		sh(fmt.Sprintf(`systemctl stop '%s' || true; systemctl reset-failed '%[1]s' || true; rm -rf '/etc/systemd/system/%[1]s'{,.d}; `+
			`systemctl daemon-reload`, name))
	})
}

// service installs a service and starts it, whether or not that works.
func service(name, settings string) {
	GinkgoHelper()
	install(name+".service", "[Service]\n"+settings+"\n")
	sh("systemctl start " + name + " || true")
}

func waitForFailure(unit string) {
	GinkgoHelper()
	Eventually(func() string { return show(unit, "SubState") }).Should(Equal("failed"))
}

// logged waits until the journal has a line.
func logged(text string) {
	GinkgoHelper()
	Eventually(func() string { return sh(`journalctl --all -o cat -n 3000`) }).Should(ContainSubstring(text))
}

// A guardian is the built binary, behind a real MCP client.
type guardian struct {
	*mcp.ClientSession
	command  *exec.Cmd
	progress chan float64
}

// as is a command that runs as a user, with a store of its own and a config.
func as(user, config string, args ...string) *exec.Cmd {
	GinkgoHelper()
	a := newAccount(user, "")
	Write(a.home, Files{"config.yaml": config})
	return a.command(args...)
}

func start(user, config string, args ...string) *guardian {
	GinkgoHelper()
	return connect(as(user, config, append(args, "mcp")...))
}

func connect(command *exec.Cmd) *guardian {
	GinkgoHelper()
	g := &guardian{command: command, progress: make(chan float64, 1000)}
	client := mcp.NewClient(&mcp.Implementation{Name: "lab", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { g.progress <- r.Params.Progress },
	})
	g.ClientSession = Must(client.Connect(context.Background(), &mcp.CommandTransport{Command: command}, nil))
	DeferCleanup(func() { _ = g.Close() })
	return g
}

func (g *guardian) try(ctx context.Context, tool, arguments string) (*mcp.CallToolResult, error) {
	params := &mcp.CallToolParams{Name: tool, Arguments: jsontext.Value(arguments)}
	params.SetProgressToken("spec")
	return g.CallTool(ctx, params)
}

// text is the text block of any result.
func (g *guardian) text(tool, arguments string) string {
	GinkgoHelper()
	return Must(g.try(context.Background(), tool, arguments)).Content[0].(*mcp.TextContent).Text
}

// call gives a result that is no error and fits its schema.
func (g *guardian) call(tool, arguments string) jsontext.Value {
	GinkgoHelper()
	result := Must(g.try(context.Background(), tool, arguments))
	Expect(result.IsError).To(BeFalse(), result.Content[0].(*mcp.TextContent).Text)
	Expect(result.StructuredContent).To(golden.FitSchemaOf(tool))
	return Must(json.Marshal(result.StructuredContent))
}

func typed[T any](result jsontext.Value) T {
	GinkgoHelper()
	return golden.Given[T](string(result))
}

// failure gives the whole-call error that a call has to end in.
func (g *guardian) failure(tool, arguments string) gen.Failure {
	GinkgoHelper()
	result := Must(g.try(context.Background(), tool, arguments))
	text := result.Content[0].(*mcp.TextContent).Text
	Expect(result.IsError).To(BeTrue(), text)
	return golden.Given[gen.Failure](text)
}

// messages strips each line of its time and writer.
func messages(lines []string) (bare []string) {
	for _, line := range lines {
		_, message, _ := strings.Cut(line, ": ")
		bare = append(bare, message)
	}
	return bare
}

// everyTool is a valid call of each tool that reads a live source, about one unit.
func everyTool(unit string) map[string]string {
	one := `{"unit": "` + unit + `"}`
	return map[string]string{
		"systemd_list_units": `{}`, "systemd_unit_status": `{"units": "` + unit + `", "logs": 50}`, "systemd_failed_units": `{}`,
		"systemd_timers": `{}`, "systemd_dependencies": one, "systemd_cat_unit": one, "systemd_unit_resources": one,
		"systemd_sample_resources": `{"unit": "` + unit + `", "samples": 2, "interval_ms": 100}`,
		"systemd_journal_query":    `{"limit": 1000}`, "systemd_journal_tail": one, "systemd_boot_log": `{"priority": "notice"}`,
		"systemd_analyze_boot": `{"blame": true}`, "systemd_diagnose": one, "systemd_health": `{}`,
		gen.DockerHealthName: `{}`, gen.LogsExplainName: `{}`,
	}
}
