// Package specs tests what make dist builds, with the commands of docs/install.md. make package-test runs it.
package specs

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

// built holds install.md, and the two versions under packages/.
var built = os.Getenv("GUARDIAN_BUILT")

const older, newer = "1.0.0", "1.0.1"

func TestPackages(t *testing.T) {
	if built == "" {
		t.Skip("these specs need the packages: make package-test")
	}
	SetDefaultEventuallyTimeout(45 * time.Second)
	SetDefaultEventuallyPollingInterval(300 * time.Millisecond)
	Run(t, "Packages")
}

func packages(version string) string { return built + "/packages/" + version }

// try gives a script's standard output, and the exit code of its last command.
func try(dir, script string) (string, int) {
	command := exec.Command("bash", "-o", "pipefail", "-c", script)
	command.Dir, command.Stderr = dir, GinkgoWriter
	output, _ := command.Output()
	GinkgoWriter.Printf("$ %s\n%s", script, output)
	return strings.TrimSpace(string(output)), command.ProcessState.ExitCode()
}

// in runs a script in which every command has to succeed.
func in(dir, script string) string {
	GinkgoHelper()
	output, code := try(dir, "set -e\n"+script)
	Expect(code).To(BeZero(), script)
	return output
}

func sh(script string) string {
	GinkgoHelper()
	return in("/", script)
}

// manual gives the shell blocks under one heading of docs/install.md.
func manual(heading string) (blocks []string) {
	GinkgoHelper()
	_, section, _ := strings.Cut(Read(built+"/install.md"), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, block[1])
	}
	Expect(blocks).NotTo(BeEmpty(), "no commands under "+heading)
	return blocks
}

// callTool starts an MCP server, and gives the text of one call.
func callTool(server *exec.Cmd, tool string) string {
	GinkgoHelper()
	ctx, client := context.Background(), mcp.NewClient(&mcp.Implementation{Name: "packages", Version: "1"}, nil)
	session := Must(client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil))
	defer func() { Expect(session.Close()).To(Succeed()) }()
	Expect(Must(session.ListTools(ctx, nil)).Tools[0].Name).To(Equal("host_triage"))
	result := Must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool}))
	text := result.Content[0].(*mcp.TextContent).Text
	Expect(result.IsError).To(BeFalse(), text)
	return text
}
