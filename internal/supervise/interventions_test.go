package supervise_test

import (
	"context"
	"database/sql"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/gate"
	"guardian/internal/store"
	"guardian/internal/supervise"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func errorOf[T any](_ T, err error) error { return err }

func asAda() context.Context {
	return catalog.WithCaller(context.Background(), &catalog.Caller{Who: "ada"})
}

func (s *shop) records(event gen.AuditEvent) (records []gen.AuditRecord) {
	for _, line := range Must(s.Gate.SearchAudit(context.Background(), gen.AuditQuery{Event: &event})).Lines {
		records = append(records, line.Record)
	}
	return records
}

func (s *shop) run(id string) gen.GetRunResult {
	return Must(s.GetRun(context.Background(), gen.GetRunInput{RunID: id, Steps: 10}))
}

// refuseWrites makes the store fail a kind of statement, such as "INSERT ON audit".
func (s *shop) refuseWrites(kind string) {
	db := Must(sql.Open("sqlite", s.Gate.Audit.Path+"?_pragma=busy_timeout(8000)"))
	DeferCleanup(db.Close)
	Must(db.Exec("CREATE TRIGGER broken BEFORE " + kind + " BEGIN SELECT raise(ABORT, 'broken'); END"))
}

func askRestart(s *shop, r *supervise.Run) string {
	a, _ := r.Do(context.Background(), s.Gate, "bot", gen.Request{Tool: gen.SystemdRestartName, Targets: []string{"a.service"}})
	Expect(a.Status).To(Equal(gen.ActionStatusPending))
	return a.ID
}

const enforced = "permissions: {restart: ask}\nsupervision: {enforce: true}"

var _ = Describe("A person's control of a run", func() {
	It("is in the audit log, with who did what and no secret", func() {
		s, ctx := newShop(""), asAda()
		id := s.open().ID
		Must(s.PauseRun(ctx, gen.PauseRunInput{RunID: id}))
		Must(s.ResumeRun(ctx, gen.ResumeRunInput{RunID: id}))
		Must(s.EditRunMemory(ctx, gen.EditRunMemoryInput{RunID: id, Memory: []byte(`{"tone": "kind", "password": "hunter2hunter2"}`)}))
		other := gen.Call{Tool: "pay", Args: []byte(`{"api_key": "hunter2"}`)}
		Must(s.OverrideToolCall(ctx, gen.OverrideToolCallInput{RunID: id, Call: other}))
		Must(s.KillRun(ctx, gen.KillRunInput{RunID: id}))
		Expect(errorOf(s.ResumeRun(ctx, gen.ResumeRunInput{RunID: id}))).To(MatchError(ContainSubstring("has ended")))
		Expect(errorOf(s.PauseRun(ctx, gen.PauseRunInput{RunID: "none"}))).To(MatchError(ContainSubstring("no such run")))

		records := s.records(gen.AuditEventControl)
		Expect(records).To(HaveEach(golden.Have(`{"who": "ada", "run": "` + id + `"}`)))
		Expect(records).To(golden.Have(`[
			{"tool": "pause_run", "reason": "In a run of the agent bot, ada paused it."},
			{"tool": "resume_run", "reason": "In a run of the agent bot, ada resumed it."},
			{"tool": "edit_run_memory",
				"reason": "In a run of the agent bot, ada edited its memory: {\"tone\":\"kind\",\"password\":\"[REDACTED]\"}."},
			{"tool": "override_tool_call",
				"reason": "In a run of the agent bot, ada replaced its next call with pay: {\"api_key\":\"[REDACTED]\"}."},
			{"tool": "kill_run", "reason": "In a run of the agent bot, ada killed it."}]`))
		Expect(s.Gate.Verify(ctx, "")).To(HaveField("Records", int64(5)))
		Expect(errorOf(s.Gate.ActionsAfter(ctx, 0))).To(Succeed(), "the watcher reads past them")
	})

	It("cannot drive the terminal of whoever reads the log", func() {
		s := newShop("")
		Must(s.EditRunMemory(asAda(), gen.EditRunMemoryInput{RunID: s.open().ID, Memory: []byte(`{"a": "\u001b[2J\u009b\u202e\n"}`)}))
		Expect(*s.records(gen.AuditEventControl)[0].Reason).To(MatchRegexp(`^[ -~]+$`))
	})

	It("only stops a run, and warns, while the audit log cannot be written", func() {
		s, ctx, logged := newShop(""), asAda(), CaptureLog()
		id := s.open().ID
		s.refuseWrites("INSERT ON audit")
		unrecorded := HaveField("Warning", HaveValue(ContainSubstring("could not be written to the audit log")))
		Expect(s.PauseRun(ctx, gen.PauseRunInput{RunID: id})).To(unrecorded)
		Expect(logged).To(gbytes.Say("stopped without an audit record.*pause_run.*ada"))
		Expect(errorOf(s.ResumeRun(ctx, gen.ResumeRunInput{RunID: id}))).To(HaveOccurred())
		Expect(errorOf(s.EditRunMemory(ctx, gen.EditRunMemoryInput{RunID: id, Memory: []byte(`{"a": 1}`)}))).To(HaveOccurred())
		other := gen.Call{Tool: "pay", Args: []byte(`{}`)}
		Expect(errorOf(s.OverrideToolCall(ctx, gen.OverrideToolCallInput{RunID: id, Call: other}))).To(HaveOccurred())
		Expect(s.run(id).Run).To(golden.Have(`{"status": "paused", "override": null, "interventions": [{"what": "paused it"}]}`))
		Expect(s.run(id).Run.Memory).To(BeEquivalentTo("{}"))
		Expect(s.KillRun(ctx, gen.KillRunInput{RunID: id})).To(unrecorded)
		Expect(s.run(id).Run.Status).To(Equal(gen.RunStatusKilled))
	})

	It("says that a run goes on, and records nothing, if the run cannot be saved", func() {
		s := newShop("")
		id := s.open().ID
		s.refuseWrites("UPDATE ON runs")
		Expect(errorOf(s.KillRun(asAda(), gen.KillRunInput{RunID: id}))).To(MatchError(ContainSubstring("has not been stopped")))
		Expect(s.records(gen.AuditEventControl)).To(BeEmpty())
	})

	It("makes an overridden call the person's, which earns the agent nothing", func() {
		s, ctx := newShop(enforced), asAda()
		r := Must(s.Standing("bot"))
		readCall(r, "status", `{}`, "up")
		other := gen.Call{Tool: gen.SystemdRestartName, Args: []byte(`{"units": ["b.service"]}`)}
		Must(s.OverrideToolCall(ctx, gen.OverrideToolCallInput{RunID: r.ID, Call: other}))
		Must(s.Gate.Approve(ctx, askRestart(s, r), "bob"))
		r.Close("")
		Expect(s.records(gen.AuditEventOutcome)).
			To(golden.Have(`[{"who": "ada (by override)", "approver": "bob", "targets": ["b.service"]}]`))
		Expect(s.run(r.ID).Steps[1]).To(golden.Have(`{"overridden": true, "overridden_by": "ada", "in_place_of": "systemd_restart"}`))
		Expect(s.score()).To(Equal(int64(50)))
	})
})

var _ = Describe("A request that waits", func() {
	write := func(s *shop, work func(store.Tx) error) {
		Expect(s.Gate.Write(context.Background(), work)).To(Succeed())
	}
	// die gives a run to a process that has ended.
	die := func(s *shop, r *supervise.Run) {
		process := exec.Command(Program("true"))
		Expect(process.Run()).To(Succeed())
		write(s, func(l store.Tx) error {
			stored, err := l.Run(r.ID)
			stored.PID = int64(process.Process.Pid)
			if err != nil {
				return err
			}
			return l.SaveRun(stored.RunState, stored.Updated)
		})
	}
	revoke := func(s *shop, _ *supervise.Run) {
		write(s, func(l store.Tx) error {
			Must(l.AddToken("bot", gen.RoleAgent, TimeAt("2026-03-01T09:00:00Z")))
			return l.RevokeToken("bot", TimeAt("2026-03-01T10:00:00Z"))
		})
	}
	leave := func(_ *shop, r *supervise.Run) { r.Close("") }
	const observed = "permissions: {restart: ask}"
	var (
		proxied   = func(s *shop) *supervise.Run { return Must(s.Open(supervise.Opening{Agent: "bot"})) }
		connected = func(s *shop) *supervise.Run { return Must(s.Open(supervise.Opening{Agent: "bot", Own: true})) }
		standing  = func(s *shop) *supervise.Run { return Must(s.Standing("bot")) }
	)

	DescribeTable("is not approved once its agent has gone, earns nothing, and is withdrawn",
		func(ctx context.Context, text string, open func(*shop) *supervise.Run, gone func(*shop, *supervise.Run)) {
			s := newShop(text)
			r := open(s)
			if text == "" {
				pay(r)
			} else {
				askRestart(s, r)
			}
			id := Must(s.Gate.Pending(ctx))[0].Record.ID
			gone(s, r)
			Expect(errorOf(s.Gate.Approve(ctx, id, "ada"))).To(Or(MatchError(supervise.ErrOrphan), MatchError(gate.ErrNotPending)))
			Expect(errorOf(s.ApproveAction(ctx, gen.ApproveActionInput{RunID: r.ID}))).To(MatchError(ContainSubstring(`"error":409`)))
			Expect(s.Gate.Pending(ctx)).To(BeEmpty())
			Expect(s.records(gen.AuditEventExpired)).To(HaveLen(1))
			Expect(s.records(gen.AuditEventApproved)).To(BeEmpty())
			Expect(s.host.Acted).To(BeEmpty())
			Expect(s.score()).To(Equal(int64(50)))
		},
		Entry("a proxy that has died", "", proxied, die),
		Entry("a program whose token is revoked", "", (*shop).open, revoke),
		Entry("a program that closes its run after a restart of the server", "", (*shop).open, func(s *shop, r *supervise.Run) {
			s.restart()
			Must(s.Detached(r.ID, "bot")).Close("")
		}),
		Entry("an MCP server that has died", enforced, connected, die),
		Entry("one that was only observed", observed, connected, die),
		Entry("an MCP client that has left", enforced, connected, leave),
		Entry("a token that is revoked", enforced, standing, revoke),
	)

	DescribeTable("is still approved",
		func(ctx context.Context, text string, open func(*shop) *supervise.Run, end func(*shop, *supervise.Run)) {
			s := newShop(text)
			r := open(s)
			id := askRestart(s, r)
			end(s, r)
			s.WithdrawOrphans(ctx)
			Expect(s.Gate.Approve(ctx, id, "ada")).To(HaveField("Status", gen.ActionStatusDone))
		},
		Entry("after a client that is only observed has left", observed, connected, leave),
		Entry("after a token's silence", enforced, standing, leave),
		Entry("after a crash of the token's server", enforced, standing, die),
	)
})

var _ = Describe("A panic in supervision", func() {
	// breakClock has the supervisor's clock panic until it is mended.
	breakClock := func(s *shop) (mend func()) {
		s.Gate.Now = func() time.Time { panic("a bug") }
		return func() { s.Gate.Now = time.Now }
	}

	It("leaves neither a run nor the store locked, and keeps no other run from its care", func(ctx context.Context) {
		s, logged := newShop(""), CaptureLog()
		first, second := s.open(), s.open()
		mend := breakClock(s)
		s.TendOnce()
		Expect(logged).To(gbytes.Say(`(?s)the care of a run.*the care of a run`))
		Expect(errorOf(s.PauseRun(ctx, gen.PauseRunInput{RunID: second.ID}))).To(HaveOccurred())
		Expect(func() { first.Close("") }).To(Panic())
		mend()
		Expect(first.Summary().RunID).To(Equal(first.ID))
		Must(s.PauseRun(ctx, gen.PauseRunInput{RunID: second.ID}))
	}, SpecTimeout(time.Minute))

	It("is the error of a supervised call", func(ctx context.Context) {
		s := newShop("")
		CaptureLog()
		r := Must(s.Standing("bot"))
		mend := breakClock(s)
		Expect(errorOf(r.Oversee(ctx, nil, &catalog.Tool{Tool: &gen.Tools[0]}, nil))).To(MatchError(ContainSubstring("a bug in Guardian")))
		mend()
		Expect(page(r, 1).Decision).To(Equal(gen.StepDecisionDecisionAllow))
	})
})
