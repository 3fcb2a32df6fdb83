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

// built is the directory that holds install.md, and the two versions of the packages under packages/.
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

// packages returns the directory of one version's packages and archives.
func packages(version string) string { return built + "/packages/" + version }

// try runs a script in a directory, and returns its standard output and the exit code of its last command.
func try(dir, script string) (string, int) {
	command := exec.Command("bash", "-o", "pipefail", "-c", script)
	command.Dir = dir
	command.Stderr = GinkgoWriter
	output, _ := command.Output()
	GinkgoWriter.Printf("$ %s\n%s", script, output)
	return strings.TrimSpace(string(output)), command.ProcessState.ExitCode()
}

// shIn runs a script in a directory and returns its standard output. Every command in it has to succeed.
func shIn(dir, script string) string {
	GinkgoHelper()
	output, code := try(dir, "set -e\n"+script)
	Expect(code).To(BeZero(), script)
	return output
}

// sh is like shIn, in the root directory.
func sh(script string) string {
	GinkgoHelper()
	return shIn("/", script)
}

// manual returns the code blocks under one heading of docs/install.md, which are shell commands or a unit's drop-in.
func manual(heading string) (blocks []string) {
	GinkgoHelper()
	_, section, _ := strings.Cut(Read(built+"/install.md"), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	for _, block := range regexp.MustCompile("(?s)```(?:sh|ini)\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, block[1])
	}
	Expect(blocks).NotTo(BeEmpty(), "no commands under "+heading)
	return blocks
}

// callTool starts an MCP server, calls one tool without arguments, and returns the result's text.
func callTool(server *exec.Cmd, tool string) string {
	GinkgoHelper()
	ctx := context.Background()
	client := mcp.NewClient(&mcp.Implementation{Name: "packages", Version: "1"}, nil)
	session := Must(client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil))
	defer func() { Expect(session.Close()).To(Succeed()) }()
	Expect(Must(session.ListTools(ctx, nil)).Tools).To(ContainElement(HaveField("Name", "host_triage")))
	result := Must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool}))
	text := result.Content[0].(*mcp.TextContent).Text
	Expect(result.IsError).To(BeFalse(), text)
	return text
}
