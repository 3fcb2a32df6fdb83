package specs

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
)

var _ = Describe("Silences", Label("lab"), func() {
	const patient = "neverhang: {status_timeout_ms: 20000, query_timeout_ms: 40000}\n"

	It("mute a real outage's alerts and the agent from another process, hide nothing, and alert it when they end", func() {
		const unit = "hushed.service"
		service("hushed", "ExecStart=/bin/sleep 1000")
		h := newHook(unit).started()
		s := serve(newAccount(root, quickly+patient+h.setting()+"agent: {enabled: true}\npermissions: {restart: ask, start_stop: ask}\n"))
		made := typed[gen.Silence]([]byte(s.run("silence", "hushed", "--for", "1h", "--reason", "moving it", "--json")))
		sh("systemctl kill -s KILL hushed")

		Expect(s.incident(unit, gen.IncidentStateOpen).Muted).To(HaveValue(Equal(made)))
		overview := typed[gen.Overview](s.ask(http.StatusOK, "POST", "/api/poll", ""))
		Expect(overview).To(And(HaveField("Status", gen.StatusCritical), HaveField("Muted", ConsistOf(made))))
		check := s.command("check")
		report, _ := check.Output() // its exit code is the verdict
		Expect(check.ProcessState.ExitCode()).To(Equal(2))
		Expect(string(report)).To(And(ContainSubstring("muted: until "+made.Until.String()), ContainSubstring("(moving it)")))
		Expect(h.events()).To(BeEmpty())
		Expect(s.audit("--tool", gen.SystemdRestartName)).To(BeEmpty())

		agent := s.as(gen.RoleAgent)
		agent.ask(http.StatusForbidden, "POST", "/api/silences", `{"subject": "*", "for": "1h", "reason": "quiet"}`)
		agent.ask(http.StatusForbidden, "POST", "/api/silences/"+made.ID+"/end", "")
		s.ask(http.StatusBadRequest, "POST", "/api/silences", `{"subject": "*", "for": "8d", "reason": "quiet"}`)
		s.ask(http.StatusNotFound, "POST", "/api/silences/nothing/end", "")

		s.variables = append(s.variables, "GUARDIAN_TOKEN="+s.token)
		Expect(s.run("silence", "--connect", s.url)).To(And(ContainSubstring(made.ID), ContainSubstring("moving it")))
		s.run("silence", "--connect", s.url, "--end", made.ID)
		Eventually(h.events).Should(Equal([]string{"opened", "approval"}))
		Expect(s.audit("--tool", gen.FindingSilenceName)).To(HaveLen(4))
	})

	It("work for a host that cannot be reached, when an assistant asks and when they run out", func() {
		a, h, whole := newAccount(root, ""), newHook("ssh").started(), `{"subject": "*", "for": "1h", "reason": "it is being moved"}`
		Write(a.home, Files{"ssh": "Host far\n  ProxyCommand false\n"})
		a.configure(quickly + h.setting() + "permissions: {silence: allow}\nssh: {config: " + a.home + "/ssh, hosts: [{name: far}]}\n")
		asked := a.connect().act(gen.FindingSilenceName, whole)
		Expect(asked.Status).To(Equal(gen.ActionStatusPending))
		Expect(a.run("silence")).To(HavePrefix("No silence"))
		Expect(a.run("approve", *asked.ID)).To(HavePrefix("DONE: "))

		s := serve(a)
		Expect(s.incident("ssh", gen.IncidentStateOpen).Muted).To(HaveField("ID", *asked.ID))
		Expect(s.status()).To(And(HaveField("Status", gen.StatusUnknown), HaveField("Summary", ContainSubstring("it is being moved"))))
		Expect(a.run("call", gen.HostTriageName)).To(ContainSubstring("it is being moved"))
		Expect(h.events()).To(BeEmpty())

		s.variables = append(s.variables, "GUARDIAN_TOKEN="+s.token)
		s.run("silence", "*", "--for", "1s", "--reason", "nearly there", "--host", "far", "--connect", s.url)
		Eventually(h.events).Should(Equal([]string{"opened"}))
	})
})
