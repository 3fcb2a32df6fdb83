package specs

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

var (
	shellBlock      = regexp.MustCompile("(?s)```sh\n(.*?)```")
	guardianCommand = regexp.MustCompile(`(?m)^guardian .*$`)
	// needsMore matches a command that runs until it is stopped, needs a second machine or a server, or has a value for the
	// reader to fill in. Other specs run those.
	needsMore = regexp.MustCompile(`^guardian (serve|mcp)\b|--(connect|host|group)\b|\b(ID|HASH|RUN|VERSION|k3[a-z0-9]+)\b`)
)

// Every action needs approval here, so the examples change nothing.
const manualsConfig = `
permissions:
  restart: ask
  docker_restart: ask
  rollback: ask
  database_cancel: ask
  edit: [/etc/nginx/sites-available]
  clean: [/var/log/shop]
fixes:
  - {name: clear_cache, directory: /var/cache/shop, decision: ask}
  - {name: renew_certificates, description: Renews the certificates., command: [/bin/true], user: root, decision: ask}
`

// The specs of the packages follow the page on installing, and the generator's follow the one on contributing.
var _ = DescribeTable("The manual's commands answer without an error", Label("lab"), func(page string) {
	a := newAccount(root, manualsConfig)
	ran := 0
	for _, block := range shellBlock.FindAllStringSubmatch(Read(filepath.Join("/opt/guardian/manual", page)), -1) {
		for _, line := range guardianCommand.FindAllString(block[1], -1) {
			if needsMore.MatchString(line) {
				continue
			}
			By(line)
			var stdout, stderr bytes.Buffer
			command := exec.Command("bash", "-c", line)
			command.Dir = a.home
			command.Env = append(a.command().Env, "PATH=/opt/guardian:/usr/sbin:/usr/bin")
			command.Stdout = &stdout
			command.Stderr = &stderr
			_ = command.Run() // a bad verdict or a request that waits has an exit code too
			Expect(stderr.String()).NotTo(MatchRegexp(`(?m)^(guardian|bash): |panic`), line)
			Expect(stdout.String()).NotTo(ContainSubstring("bug in Guardian"), line)
			GinkgoWriter.Println(stdout.String())
			ran++
		}
	}
	Expect(ran).To(BeNumerically(">", 0))
},
	EntryDescription("in %s"),
	Entry(nil, "README.md"),
	Entry(nil, "connect.md"),
	Entry(nil, "triage.md"),
	Entry(nil, "questions.md"),
	Entry(nil, "fixes.md"),
	Entry(nil, "recipes.md"),
	Entry(nil, "watch.md"),
	Entry(nil, "servers.md"),
	Entry(nil, "supervise.md"),
)
