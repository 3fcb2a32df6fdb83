package specs

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
	"guardian/tools/specgen/golden"
)

// Every host of these fleets is the lab host, under another name.
func fleetOf(sshOptions string, hosts ...string) string {
	return fmt.Sprintf("ssh: {config: %s, hosts: [%s]}\n", sshConfig(sshOptions), strings.Join(hosts, ", "))
}

var _ = Describe("A fleet over SSH", Label("lab", "fleet"), func() {
	BeforeEach(func() { Expect(login.Prepare()).To(Succeed()) })

	It("is triaged with one entry for a shared fault, and the reason for each host that was not reached", func() {
		service("everywhere", "ExecStart=/bin/false")
		waitForFailure("everywhere")
		config := calm + fleetOf(
			"Host closed\n Port 1\nHost stranger\n HostKeyAlias other\nHost locked\n User nobody\nHost nameless\n HostName no..name\nHost *",
			"{name: web1, address: lab, groups: [web]}", "{name: web2, address: lab, groups: [web]}", "{name: local}",
			"{name: private, address: lab, permissions: {read: false}}",
			"{name: closed}", "{name: stranger}", "{name: locked}", "{name: nameless}")
		g := start(root, config)
		fleet := typed[gen.FleetTriageResult](g.call(gen.FleetTriageName, `{}`))
		Expect(fleet.Hosts).To(Equal(gen.FleetTriageHosts{Total: 8, Critical: 4, Unknown: 4}))
		Expect(fleet.Findings).To(ContainElement(golden.Have(
			`{"subject": {"name": "everywhere.service"}, "hosts": ["local", "web1", "web2"], "next": {"arguments": {"host": "local"}}}`)))
		for host, why := range map[string]string{"closed": "route", "stranger": "host_key", "locked": "login", "nameless": "name"} {
			Expect(fleet.Findings).To(ContainElement(golden.Have(`{"hosts": ["` + host + `"], "unreachable": "` + why + `"}`)))
		}
		Expect(g.call(gen.FleetTriageName, `{"group": "web"}`)).To(golden.Have(`{"hosts": {"total": 2}}`))
		Expect(sshOf(g)).To(HaveLen(3), "each host keeps its one connection")
		Expect(g.failure("systemd_failed_units", `{"host": "private"}`).Category).To(Equal(gen.FailureCategoryPermissionDenied))

		printed := func(args ...string) string {
			command := as(root, config, args...)
			command.Stderr = nil
			output, _ := command.CombinedOutput() // each exits with a verdict
			return string(output)
		}
		Expect(printed("doctor")).To(And(ContainSubstring("stranger: the host's key"), ContainSubstring("web2 (lab), as uid 0"),
			ContainSubstring("the rest is about web1")))
		Expect(printed("check", "--host", "private")).To(And(MatchRegexp(`host +HEALTHY`), Not(ContainSubstring("everywhere"))))
		Expect(printed("release", "--healthy")).To(ContainSubstring("run it there"))
	})

	It("has each host's baseline, policy, fixes and audit records", func() {
		service("placed", "ExecStart=/bin/sh -c 'kill -KILL 0'") // a start is no fix for one that exits by itself
		waitForFailure("placed")
		a := newAccount(root, fleetOf("", "{name: strict, address: lab}",
			"{name: open, address: lab, permissions: {start_stop: allow, restart: allow, settle: 0.2s}}"))
		g := connect(a.command("mcp"))
		placed := func(host string) (found gen.Root) {
			Expect(typed[gen.HostTriageResult](g.call(gen.HostTriageName, `{"host": "`+host+`"}`)).Findings).
				To(ContainElement(HaveField("Subject.Name", "placed.service"), &found))
			return found
		}
		for _, host := range []string{"strict", "open"} {
			changes := func() string { return g.text(gen.VPSWhatChangedName, `{"host": "`+host+`"}`) }
			Expect(changes()).To(ContainSubstring("BASELINE_CREATED"), host)
			Expect(changes()).NotTo(ContainSubstring("BASELINE_CREATED"), host)
		}
		Expect(placed("strict").Fix).To(BeNil())
		Expect(placed("open")).To(golden.Have(`{"next": {"arguments": {"host": "open"}}, "fix": {"arguments": {"host": "open"}}}`))

		install("placed.service", "[Service]\n"+sleeper+"\n")
		Expect(Must(g.try(GinkgoT().Context(), gen.SystemdStartName, `{"units": "placed"}`)).IsError).To(BeTrue())
		Expect(g.call(gen.SystemdStartName, `{"units": "placed", "host": "open"}`)).To(golden.Have(`{"results": [{"status": "DONE"}]}`))
		Expect(a.audit()).To(golden.Have(`[{"event": "refused", "host": "strict"}, {"host": "open"}, {"event": "outcome", "host": "open"}]`))
	})

	It("is watched host by host, and shown in the dashboard", func() {
		const unit = "faraway.service"
		service("faraway", sleeper)
		h := newHook(unit).started()
		s := serve(newAccount(root, quickly+h.setting()+"agent: {enabled: true}\n"+fleetOf("Host closed\n Port 1\nHost *",
			"{name: local, triage: {ignore: [{subject: faraway.service}]}}", "{name: closed}",
			"{name: web1, address: lab, groups: [web], permissions: {settle: 0.2s, rules: [{units: [faraway], decision: ask}]}}")))
		t := s.dashboard()
		t.goTo("fleet")
		sh("systemctl kill -s KILL faraway")
		Eventually(h.events).Should(Equal([]string{"opened", "approval"}))
		Expect(h.received()).To(HaveEach(HaveField("Host", "web1")))
		Expect(s.status().Pending).To(BeEmpty())
		Eventually(t.text).WithArguments(`.host[href="?host=web1#/"]`).
			Should(And(ContainSubstring("CRITICAL"), ContainSubstring("APPROVAL NEEDED")))
		Expect(t.text(`.host[href="?host=closed#/"]`)).To(And(ContainSubstring("UNREACHABLE"), ContainSubstring("no route")))
		Expect(string(s.ask(http.StatusOK, "GET", "/metrics?host=closed", ""))).To(ContainSubstring(`guardian_status{status="UNKNOWN"} 1`))
		s.ask(http.StatusNotFound, "GET", "/api/status?host=root@elsewhere", "")

		t.click(`.host[href="?host=web1#/"]`)
		Eventually(t.text).WithArguments("#host").Should(Equal("web1"))
		Eventually(t.text).WithArguments("#recent").Should(ContainSubstring(unit))
		t.click("button.approve")
		Eventually(h.events).Should(Equal([]string{"opened", "approval", "remediation", "recovered"}))
		Expect(s.audit("--event", "outcome")).To(golden.Have(`[{"who": "the remediation agent", "host": "web1"}]`))
	})

	It("opens one incident for a host that is lost, and calls nothing on it recovered meanwhile", func() {
		const unit = "stranded.service"
		service("stranded", "ExecStart=/bin/false")
		lost, stranded := newHook("ssh").started(), newHook(unit).started()
		endpoints := fmt.Sprintf("alerts: {endpoints: [{name: a, url: '%s'}, {name: b, url: '%s'}]}\n", lost.URL, stranded.URL)
		s := serve(newAccount(root, quickly+endpoints+login.Settings("lab")))
		Eventually(stranded.events).Should(Equal([]string{"opened"}))

		DeferCleanup(func() { sh("systemctl start ssh") })
		sh(fmt.Sprintf("systemctl stop ssh; pkill -x -P %d ssh", s.process.Process.Pid))
		Eventually(lost.events).Should(Equal([]string{"opened"}))
		Expect(lost.received()[0].Severity).To(Equal(gen.StatusCritical))
		s.stop(syscall.SIGKILL)
		s.resume()
		Eventually(s.status).Should(And(HaveField("Status", gen.StatusUnknown), HaveField("Polls", BeNumerically(">", 5))))

		sh("systemctl start ssh")
		Eventually(lost.events).Should(HaveExactElements("opened", "recovered"))
		Expect(stranded.events()).To(Equal([]string{"opened"}))
	})
})
