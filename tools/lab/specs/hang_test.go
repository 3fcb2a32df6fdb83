package specs

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// The deadlines are short, so that a spec whose calls did not keep to them would run into its own.
const impatient = `neverhang: {status_timeout_ms: 400, query_timeout_ms: 1000, heavy_timeout_ms: 1000, health_check_timeout_ms: 200,
  health_degraded_interval_ms: 200, circuit_open_duration_ms: 600000, circuit_failure_threshold: %d}
thresholds: {loadPerCpu: 1000}`

// freeze stops a unit's main process until the function it returns is called.
func freeze(unit string) (thaw func()) {
	pid := show(unit, "MainPID")
	sh("kill -STOP " + pid)
	thaw = func() { sh("kill -CONT " + pid) }
	DeferCleanup(thaw)
	return thaw
}

func (g *guardian) circuit(source gen.Source) func() gen.Circuit {
	return func() gen.Circuit {
		for _, s := range typed[gen.SystemdHealthResult](g.call("systemd_health", `{}`)).Sources {
			if s.Source == source {
				return s.Circuit
			}
		}
		return ""
	}
}

// footprint ends the process, and counts its sockets, children and goroutines. Those that wait for work are left out.
func footprint(g *guardian, stderr *gbytes.Buffer) (sockets, children, goroutines int) {
	pid := g.command.Process.Pid
	sockets = strings.Count(sh(fmt.Sprintf("ls -l /proc/%d/fd", pid)), "socket:")
	children = len(lines(fmt.Sprintf("pgrep -P %d || true", pid)))
	Expect(g.command.Process.Signal(syscall.SIGQUIT)).To(Succeed())
	Eventually(stderr).Should(gbytes.Say(`\n(rax|r0) +0x`), "the dump ends with the registers")
	for stack := range strings.SplitSeq(string(stderr.Contents()), "\n\ngoroutine ") {
		if strings.Contains(stack, "created by") && !strings.Contains(stack, "created by runtime.") {
			goroutines++
		}
	}
	return sockets, children, goroutines
}

var _ = Describe("A source that hangs", Label("lab"), func() {
	It("costs only its own answers when it is dockerd, and is back after SIGCONT", func(context.Context) {
		g := start(root, fmt.Sprintf(impatient, 5))
		thaw := freeze("docker")
		Expect(g.call(gen.DockerHealthName, `{}`)).
			To(And(golden.Have(`{"status": "UNAVAILABLE"}`), golden.Say("summary", "did not answer in time")))
		Expect(g.call(gen.VPSWhyDownName, `{}`)).To(And(golden.Have(`{"status": "UNKNOWN"}`), golden.Say("summary", "DOCKER is UNAVAILABLE")))
		Expect(g.call(gen.GetSystemStatusName, `{}`)).To(golden.Have(`{"status": "UNKNOWN"}`))
		Expect(g.call(gen.SystemdHealthName, `{}`)).To(golden.Have(`{"status": "degraded"}`))
		Eventually(func() string { return g.text(gen.DockerHealthName, `{}`) }).Should(ContainSubstring("CIRCUIT_OPEN"))
		Expect(g.circuit(gen.SourceDocker)()).To(Equal(gen.CircuitOpen))
		Expect(g.call("systemd_unit_status", `{"units": "nginx", "logs": 0}`)).To(golden.Have(`{"units": [{"status": "active"}]}`))

		thaw()
		Eventually(func() any { return g.call(gen.DockerHealthName, `{}`) }).
			Should(golden.Have(`{"status": "HEALTHY"}`), "the probe alone reopens the way")
		Eventually(g.circuit(gen.SourceDocker)).Should(Equal(gen.CircuitClosed))
	}, SpecTimeout(time.Minute))

	DescribeTable("ends every call when it is D-Bus, leaves the journal and Docker working, and is back after SIGCONT",
		func(_ context.Context, connected bool) {
			g := start(root, fmt.Sprintf(impatient, 1000))
			if connected {
				g.call("systemd_list_units", `{}`)
			}
			thaw := freeze("dbus")
			for tool, arguments := range everyTool("nginx") {
				if strings.Contains(tool, "journal") || strings.Contains(tool, "log") || strings.Contains(tool, "health") {
					g.call(tool, arguments)
				} else {
					Expect(g.failure(tool, arguments).Category).To(Equal(gen.FailureCategoryTimeout), tool)
				}
			}
			thaw()
			Eventually(func() string { return g.text("systemd_unit_status", `{"units": "nginx"}`) }).Should(ContainSubstring(`"status":"active"`))
		},
		Entry("before Guardian has connected", false, SpecTimeout(time.Minute)),
		Entry("after it has", true, SpecTimeout(time.Minute)),
	)

	It("opens the breaker for D-Bus, which stays open across a restart and closes after SIGCONT", func(context.Context) {
		g := start(root, fmt.Sprintf(impatient, 5))
		thaw := freeze("dbus")
		Eventually(func() gen.FailureCategory { return g.failure("systemd_timers", `{}`).Category }).Should(Equal(gen.FailureCategoryCircuitOpen))
		Expect(g.call("systemd_health", `{}`)).To(golden.Have(`{"status": "unhealthy", "circuit": "open", "health_monitor": {"degraded": true}}`))
		Expect(g.command.Process.Kill()).To(Succeed())

		again := exec.Command(g.command.Path, g.command.Args[1:]...)
		again.Env = g.command.Env
		g = connect(again)
		Expect(g.failure("systemd_timers", `{}`).Category).To(Equal(gen.FailureCategoryCircuitOpen))
		thaw()
		Eventually(func() string { return g.text("systemd_timers", `{}`) }).Should(HavePrefix(`{"timers"`))
		Eventually(g.circuit(gen.SourceSystemd)).Should(Equal(gen.CircuitClosed))
	}, SpecTimeout(time.Minute))

	It("leaks no socket, process or goroutine, however often it is asked", func(ctx context.Context) {
		Write("/tmp/stuck", Files{"journalctl": "#!/bin/sh\nexec /bin/sleep 600\n"}) // reading the real journal cannot be made to hang
		sh("chmod +x /tmp/stuck/journalctl")
		measure := func(rounds int) (sockets, children, goroutines int) {
			command, stderr := as(root, strings.Replace(fmt.Sprintf(impatient, 1000), "interval_ms: 200", "interval_ms: 600000", 1), "mcp"),
				gbytes.NewBuffer()
			command.Env, command.Stderr = append(command.Env, "PATH=/tmp/stuck"), stderr
			g := connect(command)
			g.call("systemd_list_units", `{}`)
			thawDocker, thawBus := freeze("docker"), freeze("dbus")
			var calls sync.WaitGroup
			for range rounds {
				for _, tool := range []string{gen.DockerHealthName, "systemd_list_units", "systemd_boot_log"} {
					calls.Go(func() { _, _ = g.try(ctx, tool, `{}`) })
				}
			}
			calls.Wait()
			Expect(g.failure("systemd_boot_log", `{}`).Category).To(Equal(gen.FailureCategoryTimeout))
			Eventually(func() string { return sh(fmt.Sprintf("pgrep -P %d || true", command.Process.Pid)) }).Should(BeEmpty())
			sockets, children, goroutines = footprint(g, stderr)
			thawBus()
			thawDocker()
			return sockets, children, goroutines
		}
		_, _, few := measure(1)
		sockets, children, goroutines := measure(20)
		Expect([]int{sockets, children}).To(HaveEach(0))
		Expect(goroutines).To(BeNumerically("<=", few+1), "the reaper of the last child may not have ended")
	}, SpecTimeout(time.Minute))

	It("does not block the journal once the bus's socket is full", func(context.Context) {
		g := start(root, `neverhang: {status_timeout_ms: 100, health_check_interval_ms: 600000}`)
		Eventually(func() string { return g.text("systemd_timers", `{}`) }).Should(HavePrefix(`{"timers"`))
		freeze("dbus")
		for range 100 {
			Expect(g.call("systemd_journal_tail", `{"unit": "redis"}`)).To(golden.Say("lines", "Started"))
		}
	}, SpecTimeout(time.Minute))

	It("does not hold up a stop by SIGTERM", func(ctx context.Context) {
		g := start(root, "")
		ended := make(chan struct{})
		go func() {
			_, _ = g.try(ctx, "systemd_journal_tail", `{"unit": "redis", "follow": true, "wait_seconds": 50}`)
			close(ended)
		}()
		Eventually(g.progress).Should(Receive())
		Expect(g.command.Process.Signal(syscall.SIGTERM)).To(Succeed())
		Eventually(ended).Should(BeClosed())
		Expect(g.Close()).To(Succeed())
	}, SpecTimeout(40*time.Second))

	It("is still guarded when the home cannot be written", func() {
		command := as(plain, fmt.Sprintf(impatient, 1), "mcp")
		command.Env[0] = "HOME=/usr"
		g := connect(command)
		Expect(g.call("systemd_health", `{}`)).To(golden.Have(`{"status": "healthy", "database": {"path": null}}`))
		freeze("dbus")
		Expect(g.failure("systemd_timers", `{}`).Category).To(Equal(gen.FailureCategoryTimeout))
		Expect(g.failure("systemd_timers", `{}`).Category).To(Equal(gen.FailureCategoryCircuitOpen))
	})
})
