package specs

import (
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

// failing gives the output of a command that has to exit with 1.
func (a *account) failing(args ...string) string {
	GinkgoHelper()
	output, err := a.command(args...).Output()
	Expect(err).To(MatchError("exit status 1"), string(output))
	return string(output)
}

// request gives the result of a `guardian call` on one unit that does not end in DONE.
func (a *account) request(tool, unit string) gen.UnitActionResult {
	GinkgoHelper()
	return typed[gen.SystemdStartResult]([]byte(a.failing("call", tool, units(unit)))).Results[0]
}

func (a *account) actionStatus(id string) gen.ActionStatusResult {
	GinkgoHelper()
	return typed[gen.ActionStatusResult]([]byte(a.run("call", gen.ActionStatusName, `{"id": "`+id+`"}`)))
}

func (h *hook) titles() (titles []string) {
	for _, a := range h.received() {
		headline, _, _ := strings.Cut(a.Title, " on ")
		titles = append(titles, headline)
	}
	return titles
}

var _ = Describe("An action's outcome", Label("lab"), func() {
	Describe("is FAILED, diagnosed, audited and announced while serve polls", func() {
		const (
			unit     = "doomed.service"
			allow    = "permissions: {start_stop: allow, restart: allow, settle: 1s}\n"
			ask      = "permissions: {start_stop: ask, settle: 1s}\n"
			lastWord = "doomed cannot go on"
		)
		waiting := func(s *served) string { return *s.request(gen.SystemdStartName, unit).ID }
		connected := func(s *served, role gen.Role) *account {
			return &account{user: s.user, home: s.home, variables: []string{"GUARDIAN_TOKEN=" + s.as(role).token}}
		}

		// Each way in gives what its caller is shown.
		DescribeTable("by way of",
			func(user, config, why string, act func(*served) string) {
				service("doomed", "Type=oneshot\nExecStart=/bin/sh -c 'echo error: "+lastWord+"; sleep 0.1; kill -KILL 0'") // so a start is its fix
				h := newHook(unit).started()
				s := serve(newAccount(user, quickly+h.setting()+config))
				s.incident(unit, gen.IncidentStateOpen)

				Expect(act(s)).To(And(ContainSubstring("FAILED"), ContainSubstring(why), ContainSubstring(lastWord)))
				Expect(s.audit("--event", "intent")).To(HaveLen(1))
				Expect(s.audit("--event", "outcome")).To(golden.Have(
					`[{"outcomes": [{"status": "FAILED", "diagnosis": [{"subject": {"name": "` + unit + `"}}]}]}]`))
				Eventually(h.received).Should(ContainElement(And(
					HaveField("Title", HavePrefix("Fix failed")),
					HaveField("Text", ContainSubstring(s.audit("--event", "outcome")[0].Outcomes[0].Diagnosis[0].Summary)))))
				Eventually(s.status).Should(And(HaveField("Polls", BeNumerically(">", s.status().Polls)), HaveField("Problems", BeEmpty())))
			},
			Entry("the agent", root, allow+"agent: {enabled: true, attempts: 1}\n", "did not stay up", func(s *served) string {
				Eventually(s.audit).WithArguments("--event", "outcome").ShouldNot(BeEmpty())
				return s.run("audit", "--json", "--event", "outcome")
			}),
			Entry("the route for tools", root, allow, "did not stay up", func(s *served) string {
				return string(s.ask(http.StatusOK, "POST", "/api/tools/systemd_start", units(unit)))
			}),
			Entry("the dashboard's route for approval", root, ask, "did not stay up", func(s *served) string {
				return string(s.ask(http.StatusOK, "POST", "/api/actions/"+waiting(s)+"/approve", ""))
			}),
			Entry("call", root, allow, "did not stay up", func(s *served) string {
				return s.failing("call", gen.SystemdStartName, units(unit))
			}),
			Entry("call --connect", root, allow, "did not stay up", func(s *served) string {
				return connected(s, gen.RoleSupervisor).failing("call", gen.SystemdStartName, units(unit), "--connect", s.url)
			}),
			Entry("MCP on stdio", root, allow, "did not stay up", func(s *served) string {
				return s.connect().text(gen.SystemdStartName, units(unit))
			}),
			Entry("MCP over HTTP", root, allow, "did not stay up", func(s *served) string {
				return connect(connected(s, gen.RoleAgent).command("mcp", "--connect", s.url)).text(gen.SystemdStartName, units(unit))
			}),
			Entry("approve", root, ask, "did not stay up", func(s *served) string { return s.failing("approve", waiting(s)) }),
			Entry("approve --connect", root, ask, "did not stay up", func(s *served) string {
				id, person := waiting(s), connected(s, gen.RoleSupervisor)
				Expect(person.run("pending", "--connect", s.url)).To(ContainSubstring("guardian approve ID --connect " + s.url))
				return person.failing("approve", id, "--connect", s.url)
			}),
		)
	})

	It("is a refusal, before anyone is asked, on the server of a user who has no polkit rule", func() {
		service("doomed", sleeper)
		s := serve(newAccount(member, quickly+"permissions: {start_stop: ask}\n"))
		Expect(string(s.ask(http.StatusOK, "POST", "/api/tools/systemd_stop", units("doomed")))).
			To(ContainSubstring("does not let this user stop it"))
		Expect(s.audit()).To(golden.Have(`[{"event": "refused", "rule": "check"}]`))
	})

	// held is a command that runs until release is called.
	const held = "/bin/sh -c 'until test -e /tmp/released; do sleep 0.1; done'"
	release := func() { Write("/tmp", Files{"released": ""}) }
	AfterEach(func() {
		release()
		DeferCleanup(Write, "/tmp", Files{"released": Absent})
	})

	It("is on record and announced after serve is killed in the middle of it", func() {
		install("cut.service", "[Service]\nExecStartPre="+held+"\n"+sleeper)
		h := newHook("cut.service").started()
		s := serve(newAccount(root, quickly+h.setting()+"permissions: {start_stop: ask}\n"))
		id := *s.request(gen.SystemdStartName, "cut").ID
		s.variables = []string{"GUARDIAN_TOKEN=" + s.token}
		approval := s.command("approve", id, "--connect", s.url)
		Expect(approval.Start()).To(Succeed())
		Eventually(show).WithArguments("cut", "ActiveState").Should(Equal("activating"))
		s.stop(syscall.SIGKILL)
		Expect(approval.Wait()).NotTo(Succeed())

		s.resume()
		Eventually(h.titles).Should(ContainElement("Fix unknown"))
		Expect(s.audit("--event", "outcome")).To(golden.Have(`[{"id": "` + id + `", "outcomes": [{"status": "UNKNOWN"}]}]`))
	})

	Describe("of a job that outlasts the deadline", func() {
		const impatient = "permissions: {start_stop: true, restart: true, enable_disable: true, settle: 0.5s}\n" +
			"neverhang: {action_timeout_ms: 1000}\n"
		const free = "touch /tmp/released"
		ended := func() {
			Eventually(sh).WithArguments("systemctl list-jobs --no-legend late.service").ShouldNot(ContainSubstring("late.service"))
		}

		DescribeTable("is what became of the job",
			func(user, tool, settings, afterwards, want, why string) {
				install("late.service", "[Service]\n"+settings)
				if tool != gen.SystemdStartName {
					sh("systemctl start late")
				}
				a := newAccount(user, impatient)
				if user != root {
					trust(a)
				}
				first := a.request(tool, "late")
				Expect(first).To(golden.Have(`{"status": "UNKNOWN", "unfinished": {"unit": "late.service"}}`))
				Expect(a.actionStatus(*first.ID).Status).To(Equal(gen.ActionStatusUnknown))
				sh(afterwards)
				ended()
				result := a.actionStatus(*first.ID).Results[0]
				Expect(result).To(And(golden.Have(want), HaveField("Unfinished", BeNil())))
				if why != "" {
					Expect(result).To(golden.Say("error", why))
				}
				Expect(a.audit()).To(golden.Have(`[{"event": "intent"}, {"event": "outcome"}, {"event": "outcome"}]`))
			},
			Entry("a service that starts", root, gen.SystemdStartName, "ExecStartPre="+held+"\n"+sleeper, free,
				`{"status": "DONE", "success": true, "action": "started", "state": "active (running)"}`, ""),
			Entry("a oneshot that systemd then forgets", root, gen.SystemdStartName, "Type=oneshot\nExecStart="+held, free,
				`{"status": "DONE"}`, ""),
			Entry("a restart that is slow to stop", root, gen.SystemdRestartName, sleeper+"\nExecStop="+held, free,
				`{"status": "DONE", "action": "restarted"}`, ""),
			Entry("a stop", root, gen.SystemdStopName, sleeper+"\nExecStop="+held, free,
				`{"status": "DONE", "state": "inactive (dead)"}`, ""),
			Entry("a job that fails", root, gen.SystemdStartName, "Type=oneshot\nExecStart="+held+"\nExecStart=/bin/false", free,
				`{"status": "FAILED", "diagnosis": [{"subject": {"name": "late.service"}}]}`, `the result "failed"`),
			Entry("a service that dies once it has started", root, gen.SystemdStartName, "ExecStartPre="+held+"\nExecStart=/bin/false",
				free, `{"status": "FAILED"}`, "did not stay up"),
			Entry("a job that failed before someone else started the unit", root, gen.SystemdStartName, "ExecStartPre="+held+"\n"+sleeper,
				"systemctl kill -s KILL late; until systemctl -q is-failed late; do sleep 0.1; done; "+free+"; systemctl start late",
				`{"status": "FAILED", "state": "active (running)"}`, `the result "failed"`),
			Entry("a job that someone cancels", root, gen.SystemdStartName, "ExecStartPre="+held+"\n"+sleeper, "systemctl stop late",
				`{"status": "UNKNOWN"}`, "replaced by another"),
			Entry("for a user who may not read the journal", plain, gen.SystemdStartName, "ExecStartPre="+held+"\n"+sleeper, free,
				`{"status": "UNKNOWN", "state": "active (running)"}`, "has ended"),
		)

		It("is found over SSH too", func() {
			Expect(login.Prepare()).To(Succeed())
			install("late.service", "[Service]\nExecStartPre="+held+"\n"+sleeper)
			a := newAccount(root, "permissions: {start_stop: true, settle: 0.5s}\nneverhang: {action_timeout_ms: 3000}\n"+through(""))
			first := a.request(gen.SystemdStartName, "late")
			Expect(first.Unfinished).NotTo(BeNil())
			release()
			ended()
			Expect(a.actionStatus(*first.ID).Status).To(Equal(gen.ActionStatusDone))
		})

		It("is announced by serve, though nobody asks", func() {
			install("late.service", "[Service]\nExecStartPre="+held+"\n"+sleeper)
			h := newHook("late.service").started()
			s := serve(newAccount(root, quickly+h.setting()+impatient))
			s.status()
			s.request(gen.SystemdStartName, "late")
			release()
			Eventually(h.titles).Should(ContainElements("Fix unknown", "Fix done"))
		})
	})

	It("is on record for a request that nobody answers, with no server running", func() {
		a := newAccount(root, "permissions: {restart: ask, approval_expiry: 1s}")
		a.request(gen.SystemdRestartName, "nginx")
		Eventually(func() []gen.AuditRecord { return a.audit() }).Should(golden.Have(`[{"event": "asked"}, {"event": "expired"}]`))
	})
})
