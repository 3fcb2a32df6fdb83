package specs

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

var _ = Describe("Units", Label("lab"), Ordered, ContinueOnFailure, func() {
	BeforeAll(func() {
		service("steady", "ExecStart=/bin/sleep infinity\nIPAccounting=yes")
		service("broken", "ExecStart=/bin/sh -c 'echo API key not found; sleep 0.2; exit 3'")
		install("nightly.service", "[Service]\nType=oneshot\nExecStart=/bin/false\n")
		install("nightly.timer", "[Timer]\nOnCalendar=*-*-* 04:00:00\nOnActiveSec=10ms\nAccuracySec=1ms\n")
		install(`mnt-my\x2ddisk.mount`, "[Mount]\nWhat=tmpfs\nWhere=/mnt/my-disk\nType=tmpfs\n")
		install("echo@.service", "[Service]\nExecStart=/bin/sleep infinity\n")
		install("php8.2-fpm.service", "[Service]\nExecStart=/bin/sleep infinity\n")
		Write("/etc/systemd/system", Files{"steady.service.d/more.conf": "[Service]\nNice=1\n"})
		sh(`systemctl daemon-reload; systemctl start nightly.timer 'mnt-my\x2ddisk.mount' echo@a.service php8.2-fpm.service`)
		DeferCleanup(sh, "systemctl stop echo@a.service")
		waitForFailure("broken")
		waitForFailure("nightly")
	})

	for _, user := range []string{root, member, plain} {
		Context("as "+user, func() {
			var g *guardian
			BeforeEach(func() { g = start(user, "") })

			DescribeTable("are listed as systemctl lists them",
				func(arguments, flags string) {
					var got []string
					for _, u := range typed[gen.SystemdListUnitsResult](g.call("systemd_list_units", arguments)).Units {
						got = append(got, strings.Join([]string{u.Unit, u.Load, u.Active, u.Sub}, " "))
					}
					Expect(got).To(And(Not(BeEmpty()),
						ConsistOf(lines(`systemctl list-units --plain --no-legend `+flags+` | awk '{print $1, $2, $3, $4}'`))))
				},
				Entry(nil, `{"type": "service"}`, "--type=service"),
				Entry(nil, `{"type": "mount", "state": "all", "limit": 500}`, "--type=mount --all"),
				Entry(nil, `{"state": "running"}`, "--state=running"),
				Entry(nil, `{"state": "failed"}`, "--state=failed"),
				Entry(nil, `{"pattern": "docker*"}`, "'docker*'"),
			)

			It("have the status that systemctl shows, whatever their names hold", func() {
				names := []string{"steady.service", "broken.service", `mnt-my\x2ddisk.mount`, "echo@a.service", "-.mount", "php8.2-fpm.service",
					"nginx.service"}
				result := g.call("systemd_unit_status",
					`{"units": ["steady", "broken", "mnt-my\\x2ddisk.mount", "echo@a", "-.mount", "php8.2-fpm", "nginx"], "logs": 0}`)
				units := typed[gen.SystemdUnitStatusResult](result).Units
				for i, name := range names {
					Expect(units[i]).To(golden.Have(fmt.Sprintf(`{"unit": %q, "status": %q, "sub_state": %q, "enabled": %t}`,
						name, show(name, "ActiveState"), show(name, "SubState"), show(name, "UnitFileState") == "enabled")))
				}
				Expect(fmt.Sprint(*units[0].PID)).To(Equal(show("steady", "MainPID")))
				Expect(*units[0].StartedAt).To(HavePrefix(sh(`date -u +%FT%T -d "$(systemctl show --value -p ActiveEnterTimestamp steady)"`)))
				Expect(units[0].Memory).To(HaveValue(MatchRegexp(`^[\d.]+[KM]$`)))
				Expect(g.text("systemd_unit_status", `{"units": "steady"}`)).To(HavePrefix(`[{"unit":"steady.service"`))
			})

			It("are told from those that do not exist, which never counts against the breaker", func() {
				for _, name := range []string{"nope", "echo@.service", "a b", "$(reboot)", "../../etc/passwd"} {
					Expect(g.call("systemd_unit_status", `{"units": "`+name+`", "logs": 0}`)).
						To(golden.Have(`{"units": [{"status": null, "error": "There is no such unit."}]}`))
				}
				for _, tool := range []string{"systemd_cat_unit", "systemd_dependencies", "systemd_unit_resources", "systemd_sample_resources"} {
					Expect(g.failure(tool, `{"unit": "nope"}`).Category).To(Equal(gen.FailureCategoryNotFound))
				}
				Expect(g.call("systemd_health", `{}`)).
					To(golden.Have(`{"status": "healthy", "circuit": "closed", "recent_failures": 0, "history": {"success_rate_24h": "100.0%"}}`))
			})

			It("that failed are those of systemctl --failed", func() {
				result := g.call("systemd_failed_units", `{}`)
				Expect(lines(`systemctl --failed --plain --no-legend | cut -d' ' -f1`)).To(Equal([]string{"broken.service", "nightly.service"}))
				Expect(result).To(golden.Have(
					`{"failed_count": 2, "units": [{"unit": "broken.service", "exit_code": 3}, {"unit": "nightly.service", "exit_code": 1}]}`))
				if user == plain {
					Expect(result).To(golden.Say("units", "systemd-journal group"))
				} else {
					Expect(result).To(golden.Have(`{"units": [{"last_log": "API key not found"}, {}]}`))
				}
			})

			It("have the timers of systemctl list-timers", func() {
				var got []string
				for _, t := range typed[gen.SystemdTimersResult](g.call("systemd_timers", `{}`)).Timers {
					got = append(got, t.Timer+" "+t.Service)
				}
				Expect(got).To(ConsistOf(lines(`systemctl list-timers --no-legend | awk '{print $(NF-1), $NF}'`)))
				nightly := typed[gen.SystemdTimersResult](g.call("systemd_timers", `{"pattern": "ight"}`)).Timers
				Expect(nightly).To(golden.Have(`[{"schedule": "*-*-* 04:00:00; OnActiveSec=10ms", "last_result": "exit-code"}]`))
				Expect(*nightly[0].NextRun).To(HavePrefix(sh(`date -u +%FT%T -d "$(systemctl show --value -p NextElapseUSecRealtime nightly.timer)"`)))
				Expect(nightly[0].LastRun).NotTo(BeNil())
			})

			It("have the dependencies of systemctl list-dependencies", func() {
				direct := func(flags string) []string {
					return lines(`LC_ALL=C systemctl list-dependencies ` + flags + ` ssh | grep -oP '^. [|\x60]-\K.*'`)
				}
				result := typed[gen.SystemdDependenciesResult](g.call("systemd_dependencies", `{"unit": "sshd"}`))
				Expect(result.Unit).To(Equal("ssh.service"))
				Expect(result.Requires).To(ConsistOf(direct("")))
				Expect(result.WantedBy).To(ConsistOf(direct("--reverse")))
				Expect(string(g.call("systemd_dependencies", `{"unit": "sysinit.target", "direction": "wanted_by"}`))).
					To(And(ContainSubstring(`"ssh.service"`), Not(ContainSubstring(`"requires"`))), "stopping it would take ssh down")
			})

			It("have the text of systemctl cat", func() {
				want := sh("systemctl cat steady")
				Expect(typed[gen.SystemdCatUnitResult](g.call("systemd_cat_unit", `{"unit": "steady"}`))).
					To(And(HaveField("Content", want), HaveField("Lines", BeEquivalentTo(strings.Count(want, "\n")+1))))
			})

			It("have systemctl's counters, and null for one that is not tracked", func() {
				Expect(show("steady", "IOReadBytes")).To(BeElementOf("18446744073709551615", "[not set]"))
				result := typed[gen.SystemdUnitResourcesResult](g.call("systemd_unit_resources", `{"unit": "steady"}`))
				Expect(result).To(golden.Have(`{"tasks": ` + show("steady", "TasksCurrent") +
					`, "io": {"read": null, "read_human": null}, "network": {"ingress": 0}}`))
				Expect(result.Memory.Current).To(HaveValue(BeNumerically("~", Must(strconv.Atoi(show("steady", "MemoryCurrent"))), 512<<10)))
				Expect(result.CPU.TotalNS == nil).To(Equal(show("steady", "CPUUsageNSec") == "[not set]"))
			})

			It("are sampled, with progress", func() {
				result := typed[gen.SystemdSampleResourcesResult](
					g.call("systemd_sample_resources", `{"unit": "steady", "samples": 3, "interval_ms": 100}`))
				Expect(result).To(golden.Have(`{"sampling": {"samples": 3}, "network": {"ingress_rate": 0}, "io": {"read_rate": null}}`))
				Expect(result.Memory.Avg).To(HaveValue(BeNumerically("~", Must(strconv.Atoi(show("steady", "MemoryCurrent"))), 512<<10)))
				Eventually(g.progress).Should(HaveLen(3))
			})

			It("booted as systemd-analyze says", func() {
				result := typed[gen.SystemdAnalyzeBootResult](g.call("systemd_analyze_boot", `{"blame": true, "critical_chain": true}`))
				Expect(sh("systemd-analyze time")).
					To(MatchRegexp(`^` + strings.NewReplacer("(", `\(`, "s (", `0*s \(`, ")", `\)`).Replace(result.BootTime)))
				Expect(result.Blame[:3]).To(HaveEach(WithTransform(func(line string) string { return strings.Fields(line)[1] },
					BeElementOf(lines(`systemd-analyze blame | head -3 | awk '{print $2}'`)))))
				var chain []string
				for _, link := range result.CriticalChain[:4] {
					chain = append(chain, strings.Fields(link)[0])
				}
				Expect(chain).To(Equal(lines(`systemd-analyze critical-chain | grep -oP '[\w.@-]+\.\w+(?= @)' | head -4`)))
			})

			It("are diagnosed with systemctl's result and status", func() {
				Expect(g.call("systemd_diagnose", `{"unit": "broken"}`)).To(golden.Have(fmt.Sprintf(
					`{"status": "failed", "result": %q, "exit_code": %q, "finding": {"kind": "EXITED"}}`, show("broken", "Result"),
					show("broken", "ExecMainStatus"))))
			})
		})
	}

	It("stop being sampled when the call is cancelled", func(ctx context.Context) {
		g := start(root, "")
		cancelled, cancel := context.WithCancel(ctx)
		go func() {
			<-g.progress
			cancel()
		}()
		Expect(g.try(cancelled, "systemd_sample_resources", `{"unit": "steady", "samples": 10, "interval_ms": 1000}`)).Error().
			To(MatchError(context.Canceled))
		Consistently(g.progress).WithTimeout(1500 * time.Millisecond).ShouldNot(Receive())
	})

	It("are read without polkit, which a restart needs a rule of", func() {
		const restart = `runuser -u plain -- systemctl --no-ask-password restart steady 2>&1 || true`
		g := start(plain, "")
		pid := func() int64 {
			return *typed[gen.SystemdUnitStatusResult](g.call("systemd_unit_status", `{"units": "steady"}`)).Units[0].PID
		}
		before := pid()
		Expect(sh(restart)).To(ContainSubstring("Interactive authentication required"))
		Expect(pid()).To(Equal(before))

		Write("/etc/polkit-1/rules.d", Files{"steady.rules": `polkit.addRule(function(action, subject) {
			if (subject.user == "plain" && action.lookup("unit") == "steady.service") return polkit.Result.YES; });`})
		DeferCleanup(sh, "rm /etc/polkit-1/rules.d/steady.rules")
		Eventually(func() string { return sh(restart) }).Should(BeEmpty())
		Expect(pid()).NotTo(Equal(before))
	})

	It("that require a unit are named beforehand as those that its stop takes down", func() {
		service("base", "ExecStart=/bin/sleep 600")
		service("leaning", "ExecStart=/bin/sleep 600\n[Unit]\nRequires=base.service\nAfter=base.service")
		g := start(root, "")
		Expect(g.call("systemd_dependencies", `{"unit": "base"}`)).To(golden.Have(`{"wanted_by": ["leaning.service"]}`))
		sh("systemctl stop base")
		Expect(g.call("systemd_unit_status", `{"units": "leaning"}`)).To(golden.Have(`{"units": [{"status": "inactive"}]}`))
	})

	It("of a user's own manager are read too", func() {
		g := start(plain, "")
		Expect(g.failure("systemd_list_units", `{"scope": "user"}`).Hint).To(ContainSubstring("enable-linger"))
		sh(`loginctl enable-linger plain`)
		DeferCleanup(sh, `loginctl disable-linger plain; systemctl stop user@$(id -u plain)`)
		const asUser = `runuser -u plain -- env XDG_RUNTIME_DIR=/run/user/$(id -u plain) `
		Eventually(func() string { return sh(asUser + `systemctl --user is-system-running || true`) }).Should(Equal("running"))
		sh(asUser + `systemd-run --user --unit=mine sh -c 'echo connection refused; sleep 0.2; exit 4'`)
		logged("mine.service: Failed with result")

		Expect(g.call("systemd_failed_units", `{"scope": "user"}`)).
			To(golden.Have(`{"units": [{"unit": "mine.service", "exit_code": 4, "last_log": "connection refused"}]}`))
		Expect(g.call("systemd_diagnose", `{"unit": "mine", "scope": "user"}`)).
			To(golden.Have(`{"finding": {"log_category": "CONNECTION_REFUSED"}}`))
		Expect(g.call("systemd_journal_tail", `{"unit": "mine", "scope": "user"}`)).To(golden.Say("lines", "connection refused"))
		Expect(g.call("systemd_unit_status", `{"units": "mine"}`)).To(golden.Say("units", "no such unit"))

		By("now having entries of their own, for which journalctl exits 0")
		Expect(sh(`runuser -u plain -- journalctl -q -n1 -o cat`)).NotTo(BeEmpty())
		Expect(g.failure("systemd_journal_query", `{}`).Category).To(Equal(gen.FailureCategoryAuthFailed))
	})
})

var _ = Describe("A diagnosis", Label("lab"), func() {
	finding := func(unit string) func() gen.UnitFinding {
		g := start(root, "")
		return func() gen.UnitFinding {
			return typed[gen.SystemdDiagnoseResult](g.call("systemd_diagnose", `{"unit": "`+unit+`"}`)).Finding
		}
	}
	patients := 0

	DescribeTable("names what is wrong with a real service",
		func(settings, want string) {
			patients++
			name := fmt.Sprint("patient", patients)
			service(name, settings)
			Eventually(finding(name)).Should(golden.Have(want))
		},
		Entry("a missing program, though its start job succeeded", "ExecStart=/opt/absent",
			`{"kind": "EXEC_FAILED", "log_category": "FILE_NOT_FOUND"}`),
		Entry("a missing user", "User=nobody-here\nExecStart=/bin/true", `{"kind": "USER_MISSING"}`),
		Entry("a missing directory", "WorkingDirectory=/absent\nExecStart=/bin/true", `{"kind": "DIRECTORY_MISSING"}`),
		Entry("a missing environment file", "EnvironmentFile=/absent\nExecStart=/bin/true",
			`{"kind": "SETUP_FAILED", "log_category": "FILE_NOT_FOUND", "confidence": "high"}`),
		Entry("a bad unit file", "ExecStart=/bin/true\nExecStart=/bin/true", `{"kind": "BAD_UNIT_FILE"}`),
		Entry("a process that exits too fast for journald to see its unit", "ExecStart=/bin/cat /absent",
			`{"kind": "EXITED", "log_category": "FILE_NOT_FOUND"}`),
		Entry("a check before the start", "ExecStartPre=/bin/sh -c 'echo unknown directive foo; sleep 0.1; exit 5'\nExecStart=/bin/true",
			`{"kind": "EXITED", "log_category": "CONFIG_ERROR"}`),
		Entry("a program that keeps its error in a file that its command names",
			"ExecStart=/bin/sh -c 'echo out of memory >/tmp/own.log; exit 1'",
			`{"kind": "EXITED", "log_category": "OUT_OF_MEMORY", "confidence": "high"}`),
		Entry("a program that keeps its error in a file that nothing names", "ExecStart=/bin/sh -c 'echo out of memory >$$(mktemp); exit 1'",
			`{"kind": "EXITED", "log_category": null, "confidence": "low"}`),
		Entry("a crash", "ExecStart=/bin/sh -c 'kill -SEGV $$$$'", `{"kind": "KILLED"}`),
		Entry("an OOM kill", "MemoryMax=32M\nMemorySwapMax=0\nExecStart=/usr/bin/tail /dev/zero", `{"kind": "OUT_OF_MEMORY"}`),
		Entry("a start that times out", "Type=notify\nTimeoutStartSec=200ms\nExecStart=/bin/sleep 60", `{"kind": "TIMEOUT"}`),
		Entry("a watchdog", "WatchdogSec=200ms\nExecStart=/bin/sleep 60", `{"kind": "WATCHDOG"}`),
		Entry("the start limit", "Restart=always\nRestartSec=10ms\nExecStart=/bin/false", `{"kind": "EXITED", "start_limit_hit": true}`),
		Entry("a loop that never fails, between its runs", "Restart=always\nRestartSec=3\nExecStart=/bin/false",
			`{"kind": "EXITED", "crash_loop": true}`),
		Entry("a loop that never fails, during a run",
			"Restart=always\nRestartSec=10ms\nExecStart=/bin/sh -c 'sleep 2.5; echo too many open files; sleep 0.1; exit 1'",
			`{"kind": "CRASH_LOOP", "log_category": "FD_EXHAUSTION"}`),
		Entry("nothing, for a finished oneshot", "Type=oneshot\nExecStart=/bin/true", `{"kind": "IDLE", "problem": false}`),
	)

	It("names the required unit that failed", func() {
		install("db.service", "[Service]\nType=oneshot\nExecStart=/bin/false\n")
		service("api", "ExecStart=/bin/sleep 60\n[Unit]\nRequires=db.service\nAfter=db.service")
		Expect(finding("api")()).To(And(golden.Have(`{"kind": "DEPENDENCY_FAILED"}`), golden.Say("summary", "db.service")))
	})

	It("finds nothing wrong with an idle socket-activated service, or one whose condition is false", func() {
		install("lazy.service", "[Service]\nExecStart=/bin/sleep 60\n")
		install("lazy.socket", "[Socket]\nListenStream=/run/lazy.sock\n")
		install("picky.service", "[Unit]\nConditionPathExists=/absent\n[Service]\nExecStart=/bin/true\n")
		install("picky.target", "[Unit]\nWants=picky.service\n")
		sh("systemctl start lazy.socket picky.target")
		Expect(finding("lazy")()).To(And(golden.Have(`{"kind": "IDLE"}`), golden.Say("summary", "lazy.socket")))
		Expect(finding("picky")()).To(And(golden.Have(`{"kind": "IDLE"}`), golden.Say("summary", "condition")))
	})

	It("names the port that keeps the real nginx from starting", func() {
		sh("systemctl stop nginx")
		DeferCleanup(sh, "systemctl reset-failed nginx; systemctl start nginx")
		service("squatter", "ExecStart=/bin/busybox httpd -f -p 80")
		Eventually(func() string { return sh("ss -ltnp") }).Should(ContainSubstring("busybox"))
		sh("systemctl start nginx || true")
		Eventually(finding("nginx")).Should(golden.Have(`{"kind": "EXITED", "log_category": "PORT_BIND_FAILURE", "confidence": "high"}`))
	})
})
