package specs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

var _ = Describe("The audit log", Label("lab"), func() {
	It("has the intent of every action, and verifies, after over 200 kills of several processes at random moments", func(context.Context) {
		Write("/etc/systemd/system",
			Files{"mark@.service": "[Service]\nType=oneshot\nExecStart=/bin/sh -c 'echo mark@%i.service >>/tmp/marks'\n"})
		DeferCleanup(sh, "rm /etc/systemd/system/mark@.service /tmp/marks; systemctl daemon-reload")
		// The first instance starts the slice. A request made before that and approved after it would rightly be refused as changed.
		sh("systemctl start system-mark.slice")
		a := newAccount(root, "permissions: {start_stop: true, rules: [{units: ['mark@asked*'], decision: ask}], rate_limit: {total: 100000}}")
		began := time.Now()
		a.run("call", gen.SystemdStartName, units("mark@whole"))
		whole := time.Since(began)
		var kills, serial atomic.Int32
		var workers sync.WaitGroup
		for worker := range uint64(4) {
			workers.Go(func() {
				defer GinkgoRecover()
				random, usual := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), worker)), whole
				for kills.Load() <= 200 {
					command := a.command("call", gen.SystemdStartName, units(fmt.Sprint("mark@", serial.Add(1))))
					if worker == 0 {
						pending, _ := a.command("call", gen.SystemdStartName, units(fmt.Sprint("mark@asked", serial.Add(1)))).Output()
						command = a.command("approve", *typed[gen.SystemdStartResult](pending).Results[0].ID)
					}
					// The moments span a whole run on this machine, however fast it is.
					if killedWithin(command, time.Duration(random.Int64N(int64(usual)))) {
						kills.Add(1)
						usual += usual / 20
					} else {
						usual -= usual / 6
					}
				}
			})
		}
		workers.Wait()
		Eventually(func() string { return sh("systemctl list-jobs --no-legend") }).ShouldNot(ContainSubstring("mark@"))

		intents, last := map[string]int{}, map[string]gen.AuditRecord{}
		for _, r := range a.audit() {
			if last[r.ID] = r; r.Event == gen.AuditEventIntent {
				intents[r.Steps[0].Name]++
			}
		}
		marks := strings.Fields(Read("/tmp/marks"))
		for _, unit := range marks {
			Expect(intents[unit]).To(Equal(1), unit+" ran without an intent, or twice")
			intents[unit]--
		}
		g, interrupted := a.connect(), 0
		for id, r := range last {
			Expect(r.Event).NotTo(Equal(gen.AuditEventIntent), "an intent has no outcome")
			if r.Event == gen.AuditEventOutcome && r.Outcomes[0].Status == gen.ActionStatusUnknown {
				interrupted++
				Expect(g.call(gen.ActionStatusName, `{"id": "`+id+`"}`)).To(golden.Have(`{"status": "UNKNOWN"}`))
				Expect(a.command("approve", id).Run()).To(MatchError("exit status 1"))
			}
		}
		AddReportEntry("kills", fmt.Sprintf("%d kills, %d actions ran, %d were interrupted", kills.Load(), len(marks), interrupted))
		Expect(interrupted).To(BeNumerically(">", 10))
		Expect(strings.Count(a.run("audit"), "was interrupted")).To(Equal(interrupted))
		Expect(strings.Fields(Read("/tmp/marks"))).To(Equal(marks), "none was tried again")
	}, SpecTimeout(5*time.Minute))

	When("it is on a disk that has filled", func() {
		var a *account
		BeforeEach(func() {
			volume("/srv/disk", "size=12m,nr_inodes=200")
			sh("mkdir /srv/disk/cache")
			a = newAccount(root, "permissions: {daemon_reload: true, rate_limit: {same: 1}}\nfixes: [{name: clear_cache, directory: "+
				"/srv/disk/cache}]")
			a.variables = []string{"XDG_STATE_HOME=/srv/disk/state"}
			Expect(a.connect().Close()).To(Succeed()) // Guardian has run once, while there was room
		})
		const cleanUp = `{"action": "clear_cache"}`

		DescribeTable("lets the clean-up that triage names run and be audited, after any number of refusals",
			func(fill string) {
				sh("cd /srv/disk/cache; " + fill + " 2>/dev/null || true")
				g := a.connect()
				Expect(g.act(gen.SystemdDaemonReloadName, `{}`).Success).To(BeTrue())
				for range 100 {
					Expect(g.act(gen.SystemdDaemonReloadName, `{}`).Status).To(Equal(gen.ActionStatusRefused))
					Expect(g.act(gen.SystemdStopName, units("nginx")).Status).To(Equal(gen.ActionStatusRefused))
				}
				sh("cd /srv/disk/cache; " + strings.ReplaceAll(fill, "junk", "more") + " 2>/dev/null || true")
				Expect(g.call(gen.HostTriageName, `{}`)).
					To(golden.Have(`{"findings": [{"subject": {"name": "/srv/disk"}, "fix": {"arguments": ` + cleanUp + `}}]}`))
				result := a.connect().act(gen.ExecuteEnvironmentFixName, cleanUp)
				Expect(result).To(And(golden.Have(`{"status": "DONE"}`), HaveField("Warning", BeNil())))
				Expect(a.audit("--id", *result.ID)).To(golden.Have(`[{"event": "intent"}, {"event": "outcome"}]`))
				Expect(sh("ls /srv/disk/cache; du -sm /srv/disk/state/guardian/reserve")).To(HavePrefix("4\t"), "the reserve is whole again")
			},
			Entry("with data", "cat /dev/zero >junk"),
			Entry("with files", "touch junk{1..200}"),
		)

		It("refuses actions once the reserve is gone too, and still reads", func() {
			sh("rm -r /srv/disk/state/guardian/reserve; cat /dev/zero >/srv/disk/cache/junk 2>/dev/null || true")
			g := a.connect()
			Expect(g.act(gen.ExecuteEnvironmentFixName, cleanUp)).To(golden.Have(`{"status": "REFUSED", "rule": "audit"}`))
			Expect("/srv/disk/cache/junk").To(BeAnExistingFile())
			Expect(g.call(gen.HostTriageName, `{}`)).To(golden.Have(`{"findings": [{"kind": "DISK_FULL"}]}`))
			Expect(g.call(gen.SystemdUnitStatusName, units("nginx"))).To(golden.Have(`{"units": [{"status": "active"}]}`))
			report, _ := a.command("doctor").Output()
			Expect(string(report)).To(MatchRegexp(`PROBLEM +audit +it cannot be written`))
		})
	})

	It("exports lines from which anyone can work out the chain", func() {
		a := newAccount(root, "")
		for range 2 {
			Expect(a.command("call", gen.SystemdStopName, units("café \x1b[2J")).Run()).To(MatchError("exit status 1"))
		}
		Write(a.home, Files{"export": a.run("audit", "--json", "--since", "1h", "--tool", gen.SystemdStopName)})
		head := sh(`hash=; while read -r line; do record=${line#*\"record\":}; hash=$(printf '%s\n` +
			`%s' "$hash" "${record%\}}" | sha256sum | cut -c-64); done <` + a.home + `/export; echo $hash`)
		Expect(a.run("audit", "--anchor", head)).To(Equal("The chain verifies: 2 records, ending in " + head + "\n"))
		Expect(a.run("audit")).To(And(ContainSubstring("refused"), Not(ContainSubstring("\x1b"))))
	})
})

// killedWithin tells whether the command was still running when it was sent SIGKILL.
func killedWithin(command *exec.Cmd, delay time.Duration) bool {
	var output strings.Builder
	command.Stdout = &output
	Expect(command.Start()).To(Succeed())
	defer time.AfterFunc(delay, func() { _ = command.Process.Kill() }).Stop()
	if err := command.Wait(); command.ProcessState.Exited() {
		Expect(err).NotTo(HaveOccurred(), output.String())
		return false
	}
	return true
}
