package specs

import (
	"net/http"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/tools/lab/login"
	"guardian/tools/specgen/golden"
)

var _ = Describe("A supervisor's say", Label("lab", "supervision"), func() {
	const enforced = "permissions: {restart: ask, settle: 0.1s}\nsupervision: {enforce: true}\n"

	It("approves nothing for an agent that was killed, and the server withdraws its request", func() {
		service("orphaned", sleeper)
		a, before := newAccount(root, quickly+enforced), show("orphaned", "MainPID")
		g := a.connect()
		id := *g.act(gen.SystemdRestartName, units("orphaned")).ID
		Expect(g.command.Process.Signal(syscall.SIGKILL)).To(Succeed())
		_ = g.Close() // it tells of the kill

		approve := a.command("approve", id)
		approve.Stderr = nil
		said, err := approve.CombinedOutput()
		Expect(err).To(HaveOccurred())
		Expect(string(said)).To(ContainSubstring("the agent that asked has gone"))

		t := serve(a).dashboard()
		t.goTo("actions")
		Eventually(t.text).WithArguments("#audit").Should(ContainSubstring("The process that held it has gone"))
		Eventually(t.text).WithArguments("#approvals").Should(BeEmpty())
		Expect(a.supervise("list_agents", `{}`)).To(golden.Have(`{"agents": [{"score": 50}]}`))
		Expect(show("orphaned", "MainPID")).To(Equal(before))
	})

	It("is audited, and an overridden call is the supervisor's", func() {
		service("wanted", sleeper)
		service("chosen", sleeper)
		s := serve(newAccount(root, quickly+enforced))
		agent := s.as(gen.RoleAgent)
		agent.ask(http.StatusOK, "POST", "/api/tools/systemd_failed_units", "")
		run := typed[[]gen.RunSummary](s.ask(http.StatusOK, "GET", "/runs", ""))[0].RunID
		s.ask(http.StatusOK, "POST", "/runs/"+run+"/override", `{"tool": "systemd_restart", "args": `+units("chosen")+`}`)
		agent.ask(http.StatusOK, "POST", "/api/tools/systemd_restart", units("wanted"))

		t := s.dashboard()
		Eventually(t.text).WithArguments("#approvals").Should(ContainSubstring("asked by the token owner (by override)"))
		t.goTo("agents")
		t.click(`#runs [data-key^="approve_action"]`)
		t.goTo("actions")
		Eventually(t.text).WithArguments("#audit").Should(ContainSubstring("DONE restarted"))
		Expect(s.audit("--event", "outcome")).To(golden.Have(`[{"who": "the token owner (by override)", "targets": ["chosen"]}]`))
		Expect(s.run("audit", "--event", "control")).To(HaveSuffix("control   override_tool_call " + run +
			`: In a run of the agent agent, the token owner replaced its next call with systemd_restart: {"units":["chosen"]}.` + "\n"))
	})

	It("makes `guardian call approve_action` fail when the action is refused", func() {
		service("changed", sleeper)
		a := newAccount(root, enforced)
		a.connect().act(gen.SystemdRestartName, units("changed"))
		sh("systemctl stop changed")
		said, err := a.command("call", "approve_action", `{"run_id": "`+*a.audit()[0].Run+`"}`, "--role", "supervisor").Output()
		Expect(err).To(HaveOccurred())
		Expect(golden.Given[any](string(said))).To(golden.Have(`{"action": {"status": "REFUSED"}}`))
	})

	It("reaches the host that a query names", func() {
		Expect(login.Prepare()).To(Succeed())
		service("queried", sleeper)
		fleet := fleetOf("", "{name: local}", "{name: web1, address: lab, permissions: {restart: allow, settle: 0.1s}}")
		s := serve(newAccount(root, quickly+fleet))
		s.ask(http.StatusOK, "POST", "/api/tools/systemd_restart?host=web1", units("queried"))
		Expect(s.audit("--event", "outcome")).To(golden.Have(`[{"host": "web1", "outcomes": [{"status": "DONE"}]}]`))
	})
})
