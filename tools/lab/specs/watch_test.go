package specs

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/llm"
	"guardian/internal/llm/llmtest"
	"guardian/internal/store"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

var _ = Describe("guardian serve", Label("lab", "watch"), func() {
	It("loses no incident, approval or queued alert to kill -9", func() {
		const unit = "killed.service"
		service("killed", sleeper)
		h := newHook(unit)
		s := serve(newAccount(root,
			quickly+h.setting()+"agent: {enabled: true}\npermissions: {settle: 0.2s, rules: [{units: [killed], decision: ask}]}\n"))
		sh("systemctl kill -s KILL killed")
		Eventually(s.status).Should(
			And(HaveField("Pending", HaveLen(1)), HaveField("Deliveries", golden.Have(`[{"error": "it is not accepting connections"}]`))))
		opened, asked := s.incident(unit, gen.IncidentStateOpen), s.status().Pending[0].Record.ID

		s.stop(syscall.SIGKILL)
		h.started()
		s.resume()
		Eventually(h.events).Should(Equal([]string{"opened", "approval"}))
		Expect(s.status().Pending).To(golden.Have(`[{"record": {"id": "` + asked + `"}}]`))

		By("telling of what happened while it was not running")
		Eventually(s.status).Should(HaveField("Deliveries", golden.Have(`[{"waiting": 0, "error": null}]`)))
		s.stop(syscall.SIGKILL)
		s.run("approve", asked)
		s.resume()
		Eventually(h.events).Should(Equal([]string{"opened", "approval", "remediation", "recovered"}))
		Expect(s.incident(unit, gen.IncidentStateClosed).ID).To(Equal(opened.ID))
		Expect(s.audit("--event", "asked")).To(HaveLen(1))
	})

	It("alerts when the disk that holds its store is full, and its reserve is gone too", func() {
		volume("/mnt/watched", "size=12m")
		h := newHook("/mnt/watched").started()
		a := newAccount(root, quickly+h.setting())
		a.variables = []string{"XDG_STATE_HOME=/mnt/watched"}
		s := serve(a)
		s.status()
		sh("rm -r /mnt/watched/guardian/reserve; cat /dev/zero > /mnt/watched/filler || true")
		Eventually(h.events).Should(Equal([]string{"opened"}))
		Eventually(s.status).Should(HaveField("Problems", ContainElement(ContainSubstring("kept only in memory: the disk is full"))))

		sh("rm /mnt/watched/filler")
		Eventually(h.events).Should(Equal([]string{"opened", "recovered"}))
		Expect(s.incident("/mnt/watched", gen.IncidentStateClosed).Kind).To(Equal(gen.FindingKindDiskFull))
		Eventually(s.status).Should(HaveField("Problems", BeEmpty()))
	})

	It("starts, and alerts, on a disk that is full from the first", func() {
		volume("/mnt/born-full", "size=1m")
		sh("cat /dev/zero > /mnt/born-full/filler || true")
		h := newHook("/mnt/born-full").started()
		a := newAccount(root, quickly+h.setting())
		a.variables = []string{"XDG_STATE_HOME=/mnt/born-full"}
		serve(a)
		Eventually(h.events).Should(Equal([]string{"opened"}))
	})

	It("takes up its incidents late when it starts on a full disk, and repeats no old news", func() {
		const unit = "lingering.service"
		service("lingering", "ExecStart=/bin/false")
		volume("/mnt/refilled", "size=12m")
		h := newHook(unit).started()
		a := newAccount(root, quickly+h.setting()+"permissions: {start_stop: ask}\n")
		a.variables = []string{"XDG_STATE_HOME=/mnt/refilled"}
		s := serve(a)
		s.incident(unit, gen.IncidentStateOpen)
		s.ask(http.StatusOK, "POST", "/api/tools/systemd_start", units("lingering"))
		Eventually(s.status).Should(And(HaveField("Pending", HaveLen(1)), HaveField("Deliveries", golden.Have(`[{"waiting": 0}]`))))
		s.stop(syscall.SIGTERM)
		sh("rm -r /mnt/refilled/guardian/reserve; cat /dev/zero > /mnt/refilled/filler || true")
		s.resume()
		Eventually(h.events).Should(Equal([]string{"opened", "approval", "opened"}))

		sh("rm /mnt/refilled/filler")
		Eventually(func() string { return s.run("call", gen.HostIncidentsName) }).
			Should(ContainSubstring("It goes on as the incident " + h.received()[2].Incident.ID))
		Eventually(s.status).Should(HaveField("Pending", HaveLen(1)))
		Expect(h.events()).To(HaveLen(3))
	})

	It("keeps one incident for a service that the agent's fix does not hold up, and then calls a person", func() {
		const unit = "flapper.service"
		// It is killed, since triage offers no start for a program that fails by itself so soon.
		service("flapper", "ExecStart=/bin/sh -c 'sleep 3; kill -KILL $$$$'")
		h := newHook(unit).started()
		s := serve(newAccount(root, quickly+h.setting()+"agent: {enabled: true, cooldown: 1s, attempts: 2}\npermissions: {settle: 0.2s, "+
			"rules: [{units: [flapper], decision: allow}]}\n"))
		Eventually(h.events).Should(ContainElement("escalated"))
		Expect(s.audit("--event", "outcome")).To(HaveLen(2))
		Expect(h.received()).To(HaveEach(HaveField("Incident.ID", s.incident(unit, gen.IncidentStateOpen).ID)))
		Expect(s.incident(unit, gen.IncidentStateOpen).Returns).To(BeNumerically(">=", 1))
	})

	It("has no agent unless the config says so, and does not call an outage over while systemd hangs", func() {
		const unit = "unseen.service"
		service("unseen", "ExecStart=/bin/false")
		s := serve(newAccount(root, quickly+"neverhang: {status_timeout_ms: 300, query_timeout_ms: 1500}\npermissions: {start_stop: allow}\n"))
		s.incident(unit, gen.IncidentStateOpen)
		freeze("dbus")
		s.incident("dbus.service", gen.IncidentStateOpen)
		polls := s.status().Polls
		Eventually(s.status).Should(HaveField("Polls", BeNumerically(">", polls+5)))
		Expect(s.incident(unit, gen.IncidentStateOpen).Returns).To(BeZero())
		Expect(s.audit()).To(BeEmpty())
	})

	It("starts a stopped container and clears a large cache, as the DevOps Engine does", func() {
		container("postgres-dev", "", `trap "exit 0" TERM; sleep 1000 & wait`)
		sh("mkdir -p /srv/appcache; head -c 3M /dev/urandom > /srv/appcache/blob; docker stop postgres-dev")
		DeferCleanup(func() { sh("rm -r /srv/appcache") })
		a := newAccount(root, quickly+"agent: {enabled: true, cooldown: 0.5s}\npermissions: {settle: 0.2s}\n"+
			"fixes: [{name: restart_postgres, container: postgres-dev}, {name: clear_cache, directory: /srv/appcache}]\n")
		Write(a.home, Files{"config.yaml": strings.Replace(Read(a.home+"/config.yaml"), "thresholds: {", "thresholds: {cacheMebibytes: 2, ", 1)})
		s := serve(a)
		s.incident("postgres-dev", gen.IncidentStateClosed)
		s.incident("cache", gen.IncidentStateClosed)
		Expect(sh("docker inspect -f '{{.State.Status}}' postgres-dev; ls /srv/appcache")).To(Equal("running"))
	})

	It("lets a model choose a fix and explain a failure, and sends it no secret", func() {
		service("modelled", "Environment=DB_PASSWORD=hunter2hunter2\nExecStart=/bin/sh -c 'test -e /tmp/modelled && exec sleep 1000; touch "+
			"/tmp/modelled; echo using $DB_PASSWORD; sleep 0.2; exit 1'")
		waitForFailure("modelled")
		var sent sync.Map
		model := llmtest.Server("ollama", func(r llm.Request) llm.Reply {
			if sent.Store(len(r.Tools), r.Messages[0].Text); r.Tools == nil {
				return llm.Reply{Text: `{"analysis": "It exits at once.", "suggested_fix": "Start it again.", "confidence": "medium"}`}
			}
			return llm.Reply{Text: "```json\n" + `{"name": "execute_environment_fix", "arguments": {"action": "revive"}}` + "\n```"}
		})
		DeferCleanup(model.Close)
		settings := "provider: ollama, model: small, url: '" + model.URL + "'"
		a := newAccount(root, quickly+"fallback: {enabled: true, "+settings+"}\nagent: {enabled: true, model: {"+settings+"}}\n"+
			"permissions: {settle: 0.2s}\nfixes: [{name: revive, unit: modelled}]\n")
		g := a.connect()
		Expect(g.call(gen.SystemdDiagnoseName, `{"unit": "modelled"}`)).To(And(
			golden.Have(`{"finding": {"kind": "EXITED"}, "synthesis": {"analysis": "It exits at once.", "confidence": "medium", `+
				`"model": "ollama/small"}}`),
			golden.Say("synthesis", "words of the model")))
		Expect(g.call(gen.SystemdDiagnoseName, `{"unit": "modelled", "use_ai": false}`)).To(golden.Say("synthesis", "No model was used"))

		Expect(serve(a).incident("modelled.service", gen.IncidentStateClosed)).To(golden.Say("timeline", "The model ollama/small chose revive."))
		for tools := range 2 {
			text, _ := sent.Load(tools)
			Expect(text).To(And(ContainSubstring("using [REDACTED]"), Not(ContainSubstring("hunter2"))))
		}
		model.Close()
		Expect(g.call(gen.SystemdDiagnoseName, `{"unit": "modelled"}`)).To(golden.Say("synthesis", "The model could not be used"))
	})

	It("records a history that another process reads, and that gives triage its trends", func(ctx context.Context) {
		volume("/mnt/filling", "size=100m")
		sh("head -c 82M /dev/zero > /mnt/filling/log")
		a := newAccount(root, quickly)
		g := a.connect()
		Expect(g.call(gen.HostHistoryName, `{"metric": "cpuPercent"}`)).To(golden.Have(`{"status": "UNAVAILABLE"}`))

		By("planting six hours in which the disk grew by 2% an hour")
		history, now := store.NewHistory(a.home+"/.local/state/guardian/guardian.db"), time.Now()
		DeferCleanup(history.Close)
		Expect(history.Write(ctx, func(l store.Tx) error {
			for ago := 6 * time.Hour; ago > 0; ago -= time.Minute {
				sample := gen.Sample{Measure: gen.Measure{Metric: gen.MetricDiskUsedPercent, Subject: "/mnt/filling"}, Value: 82 - 2*ago.Hours()}
				Expect(l.AddPoll("local", now.Add(-ago-time.Minute), now.Add(-ago), time.Minute, []gen.Sample{sample})).To(Succeed())
			}
			return nil
		})).To(Succeed())
		Expect(g.text(gen.HostTriageName, `{}`)).NotTo(ContainSubstring("DISK_FILLING"))

		s := serve(a)
		Expect(s.incident("/mnt/filling", gen.IncidentStateOpen).Summary).
			To(MatchRegexp(`grows by 2.0 MB an hour, and at that rate is full in (9h|8h 5\dm)`))
		Expect(g.text(gen.HostTriageName, `{}`)).To(ContainSubstring("DISK_FILLING"))
		Expect(g.call(gen.HostHistoryName, `{"metric": "diskUsedPercent", "subject": "/mnt/filling", "since": "5h", "points": 1}`)).
			To(golden.Have(`{"points": [{"min": 72, "max": 82}]}`))
		used := typed[gen.HostHistoryResult](g.call(gen.HostHistoryName, `{"metric": "memoryUsedPercent", "points": 1}`)).Points[0].Mean
		Expect(used).To(BeNumerically("~", *typed[gen.VPSHealthResult](g.call(gen.VPSHealthName, `{}`)).Evidence.MemoryUsedPercent, 5))
	})

	It("exports metrics that promtool passes", func() {
		service("exported", "ExecStart=/bin/false")
		volume(`'/mnt/a"b\c'`, "size=1m")
		s := serve(newAccount(root, newHook("").setting()+"checks: [{unit: exported}]\n"))
		text := string(s.ask(http.StatusOK, "GET", "/metrics", ""))
		check := exec.Command("promtool", "check", "metrics")
		check.Stdin = strings.NewReader(text)
		Expect(check.CombinedOutput()).To(BeEmpty())
		Expect(strings.Split(text, "\n")).To(ContainElements(
			`guardian_status{status="CRITICAL"} 1`, `guardian_status{status="HEALTHY"} 0`,
			`guardian_verdict{tool="engineering.app.health",status="DEGRADED"} 1`,
			`guardian_finding{kind="UNIT_FAILED",severity="critical",subject_type="unit",subject="exported.service",caused_by=""} 1`,
			`guardian_disk_used_ratio{mount="/mnt/a\"b\\c"} 0`))
	})

	It("is reached by an assistant through mcp --connect, and by a person through the commands", func() {
		service("relayed", sleeper)
		s := serve(newAccount(root, quickly+"permissions: {restart: ask, settle: 0.2s}\n"))
		assistant, person := newAccount(plain, ""), newAccount(plain, "")
		assistant.variables, person.variables = []string{"GUARDIAN_TOKEN=" + s.as(gen.RoleAgent).token}, []string{"GUARDIAN_TOKEN=" + s.token}
		g, pid := connect(assistant.command("mcp", "--connect", s.url)), show("relayed", "MainPID")
		g.call(gen.SystemdSampleResourcesName, `{"unit": "relayed", "samples": 2, "interval_ms": 100}`)
		Eventually(g.progress).Should(Receive())

		asked := g.act(gen.SystemdRestartName, units("relayed"))
		Expect(asked.Status).To(Equal(gen.ActionStatusPending))
		Expect(assistant.command("approve", *asked.ID, "--connect", s.url).Run()).To(MatchError("exit status 1"))
		Expect(person.run("pending", "--connect", s.url)).To(ContainSubstring(*asked.ID + "  asked by the token agent"))
		Expect(show("relayed", "MainPID")).To(Equal(pid))
		Expect(person.run("approve", *asked.ID, "--connect", s.url)).To(HavePrefix("DONE: relayed.service restarted"))
		Expect(person.run("audit", "--json", "--connect", s.url)).To(Equal(s.run("audit", "--json")))

		By("outlasting a restart of the server")
		s.stop(syscall.SIGTERM)
		Expect(g.try(context.Background(), gen.HostTriageName, `{}`)).Error().To(MatchError(ContainSubstring("guardian serve cannot be reached")))
		s.resume()
		Expect(g.call(gen.ActionStatusName, fmt.Sprintf(`{"id": %q}`, *asked.ID))).To(golden.Have(`{"status": "DONE"}`))
	})

	It("does not show an assistant the token that it printed into the journal", func() {
		service("guardian-printed", "Environment=XDG_STATE_HOME=/tmp/printed\nExecStart=/opt/guardian/guardian serve --listen 127.0.0.1:0")
		logged("#token=gdn_")
		Expect(start(root, "").text(gen.SystemdJournalTailName, `{"unit": "guardian-printed"}`)).
			To(And(ContainSubstring("#token="), Not(ContainSubstring("gdn_"))))
	})
})

var _ = Describe("An action that fails while serve polls", Label("lab", "watch"), func() {
	It("is FAILED, with a diagnosis and an audited outcome", func() {
		install("doomed.service", "[Service]\nExecStart=/bin/false\n")
		s := serve(newAccount(root, quickly+"permissions: {start_stop: allow, settle: 0.5s}\n"))
		Eventually(func() string { return s.run("call", gen.HostHistoryName, `{"metric": "memoryUsedPercent"}`) }).
			Should(ContainSubstring("RECORDED"))

		output, err := s.command("call", gen.SystemdStartName, `{"units": ["doomed"]}`).Output()
		Expect(err).To(MatchError("exit status 1"), "a panic would exit with 2")
		Expect(string(output)).To(And(ContainSubstring(`"FAILED"`), ContainSubstring("UNIT_FAILED")))
		Expect(s.run("audit", "--event", "outcome")).To(ContainSubstring("FAILED"))
	})
})
