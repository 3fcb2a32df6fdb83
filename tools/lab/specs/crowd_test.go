package specs

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// together makes many calls of a tool at once, and gives the text of each result.
func (g *guardian) together(ctx context.Context, calls int, tool string, arguments func(i int) string) []string {
	texts := make([]string, calls)
	var all sync.WaitGroup
	for i := range texts {
		all.Go(func() {
			defer GinkgoRecover()
			texts[i] = Must(g.try(ctx, tool, arguments(i))).Content[0].(*mcp.TextContent).Text
		})
	}
	all.Wait()
	return texts
}

func noArguments(int) string { return `{}` }

var _ = Describe("A crowd of calls", Label("lab"), func() {
	It("is not taken for a journal that hangs when it waits in Guardian's queue", func(ctx context.Context) {
		Write("/tmp/slow", Files{"journalctl": "#!/bin/sh\n/bin/sleep 0.5\nexec /bin/journalctl \"$@\"\n"})
		sh("chmod +x /tmp/slow/journalctl")
		command := as(root, "neverhang: {query_timeout_ms: 4000, health_check_timeout_ms: 20000}", "mcp")
		command.Env = append(command.Env, "PATH=/tmp/slow")
		g := connect(command)
		texts := g.together(ctx, 100, gen.SystemdJournalQueryName, func(i int) string { return fmt.Sprintf(`{"limit": %d}`, i+1) })
		Expect(texts).To(ContainElement(ContainSubstring(`"category":"cancelled"`)), "there is no time for them all")
		Expect(texts).NotTo(ContainElement(MatchRegexp(`"category":"(timeout|circuit_open)"`)))
		Expect(g.circuit(gen.SourceJournal)()).To(Equal(gen.CircuitClosed))
	}, SpecTimeout(time.Minute))

	DescribeTable("shares one map, and each call reads on from it", func(ctx context.Context, tool, arguments, answer string) {
		texts := start(root, "").together(ctx, 16, tool, func(int) string { return arguments })
		Expect(texts).To(HaveEach(ContainSubstring(answer)))
	},
		Entry(nil, gen.HostMapName, `{}`, "nginx.service", SpecTimeout(time.Minute)),
		Entry(nil, gen.HostReadName, `{"path": "/etc/nginx/nginx.conf"}`, "worker_processes", SpecTimeout(time.Minute)),
	)

	It("is told in every triage that dockerd is frozen, and in none after SIGCONT", func(ctx context.Context) {
		g := start(root, "neverhang: {status_timeout_ms: 3000}\nthresholds: {loadPerCpu: 1000}")
		thaw := freeze("docker")
		Expect(g.together(ctx, 32, gen.HostTriageName, noArguments)).To(HaveEach(ContainSubstring("DOCKER_HUNG")))
		thaw()
		Expect(g.together(ctx, 32, gen.HostTriageName, noArguments)).NotTo(ContainElement(ContainSubstring("_HUNG")))
		Expect(g.call(gen.VPSWhyDownName, `{}`)).To(golden.Have(`{"status": "HEALTHY"}`))
	}, SpecTimeout(time.Minute))
})
