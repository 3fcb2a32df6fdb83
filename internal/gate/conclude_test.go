package gate_test

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/stamp"
	"guardian/internal/store"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// plant writes a record as another process, or another version, would have.
func plant(g *gate.Gate, r gen.AuditRecord) {
	GinkgoHelper()
	r.Time = stamp.At(g.Now())
	Expect(g.Write(context.Background(), func(l store.Tx) error { return l.Append(r) })).To(Succeed())
}

func intentOf(g *gate.Gate, pid int) gen.AuditRecord {
	request := restart("a.service")
	return gen.AuditRecord{
		ID: "planted", Event: gen.AuditEventIntent, Request: request,
		Steps: g.Executor.Resolve(context.Background(), request, g.Policy, gate.Asked{}).Steps(),
		PID:   new(int64(pid)), Until: new(stamp.At(g.Now().Add(time.Minute))),
	}
}

func deadProcess() int {
	command := exec.Command(Program("true"))
	Expect(command.Run()).To(Succeed())
	return command.Process.Pid
}

// A faultyHost panics when it is asked what a request comes to.
type faultyHost struct{ gate.Executor }

func (faultyHost) Resolve(context.Context, gen.Request, config.Policy, gate.Asked) gate.Plan {
	panic("a bug")
}

var _ = Describe("The gate's records", func() {
	var (
		w *world
		g *gate.Gate
	)
	BeforeEach(func() {
		w = newWorld(Tree(nil), policy("permissions: {restart: allow, start_stop: ask, daemon_reload: allow}"))
		g = w.gate()
	})
	stop := gen.Request{Tool: gen.SystemdStopName, Targets: []string{"a.service"}}

	It("show once that a request expired, though nobody answered it and many look", func(ctx context.Context) {
		id := g.Do(ctx, "me", stop).ID
		Expect(g.Conclude(ctx)).To(BeFalse())
		w.now = w.now.Add(30 * 24 * time.Hour)
		var lookers sync.WaitGroup
		for range 4 {
			process := w.gate()
			lookers.Go(func() { _, _ = process.Conclude(ctx) })
		}
		lookers.Wait()
		Expect(events(g)).To(Equal([]gen.AuditEvent{gen.AuditEventAsked, gen.AuditEventExpired}))
		_, err := g.Approve(ctx, id, "someone")
		Expect(err).To(MatchError(gate.ErrNotPending))
		Expect(g.Report(ctx, id)).To(HaveField("Status", gen.ActionStatusExpired))
		Expect(events(g)).To(HaveLen(2))
	})

	It("show that an approved call was never made", func(ctx context.Context) {
		id := g.Hold(ctx, "me", gate.Supervision{Run: "r"}, "pay", []byte("{}"), "{}").ID
		Must(g.Approve(ctx, id, "someone"))
		Expect(g.Conclude(ctx)).To(BeFalse())
		w.now = w.now.Add(time.Hour)
		Expect(g.Report(ctx, id)).To(HaveField("Event", gen.AuditEventExpired))
	})

	It("get an outcome for the intent of a process that has died", func(ctx context.Context) {
		plant(g, intentOf(g, deadProcess()))
		Expect(g.Conclude(ctx)).To(BeTrue())
		Expect(g.Conclude(ctx)).To(BeFalse())
		Expect(events(g)).To(Equal([]gen.AuditEvent{gen.AuditEventIntent, gen.AuditEventOutcome}))
		Expect(Must(g.Status(ctx, "planted")).Result(0)).To(And(golden.Have(`{"status": "UNKNOWN"}`), golden.Say("error", "interrupted")))
		Expect(w.Acted).To(BeEmpty())
	})

	It("leave the intent of a process that lives until its time is well over", func(ctx context.Context) {
		plant(g, intentOf(g, os.Getpid()))
		w.now = w.now.Add(61 * time.Second)
		Expect(g.Conclude(ctx)).To(BeFalse())
		w.now = w.now.Add(time.Minute)
		Expect(g.Conclude(ctx)).To(BeTrue())
	})

	DescribeTable("get a second outcome when a job that outlasted its action ends",
		func(ctx context.Context, fails bool, want gen.ActionStatus) {
			w.Slow, w.Failing = map[string]bool{"a.service": true}, map[string]bool{"a.service": fails}
			id := g.Do(ctx, "me", restart("a.service")).ID
			Expect(g.Report(ctx, id)).To(HaveField("Status", gen.ActionStatusUnknown))
			w.Slow = nil
			Expect(g.Report(ctx, id)).To(HaveField("Status", want))
			Expect(g.Conclude(ctx)).To(BeFalse())
			Expect(events(g)).To(Equal([]gen.AuditEvent{gen.AuditEventIntent, gen.AuditEventOutcome, gen.AuditEventOutcome}))
			Expect(w.Acted).To(HaveLen(1))
		},
		Entry("well", false, gen.ActionStatusDone),
		Entry("badly", true, gen.ActionStatusFailed),
	)

	It("have an outcome for an action that panics", func(ctx context.Context) {
		logged := CaptureLog()
		w.During = func() { panic("a bug") }
		a := g.Do(ctx, "me", restart("a.service"))
		Expect(a.Result(0)).To(And(golden.Have(`{"status": "UNKNOWN"}`), golden.Say("error", "bug in Guardian")))
		Expect(events(g)).To(Equal([]gen.AuditEvent{gen.AuditEventIntent, gen.AuditEventOutcome}))
		Expect(string(logged.Contents())).To(ContainSubstring("a bug"))
	})

	It("have a refusal for a request whose look-up panics", func(ctx context.Context) {
		CaptureLog()
		g.Executor = faultyHost{g.Executor}
		Expect(g.Do(ctx, "me", restart("a.service")).Result(0)).To(golden.Say("error", "bug in Guardian"))
		Expect(events(g)).To(Equal([]gen.AuditEvent{gen.AuditEventRefused}))
	})

	It("pass over a person's control of a run", func(ctx context.Context) {
		id := g.Do(ctx, "me", stop).ID
		for _, id := range []string{"", "own", id} {
			plant(g, gen.AuditRecord{ID: id, Event: gen.AuditEventControl, Who: "someone"})
		}
		Expect(g.Status(ctx, "own")).Error().To(MatchError(gate.ErrNoAction))
		Expect(g.Pending(ctx)).To(HaveLen(1))
		Expect(g.ActionsAfter(ctx, 0)).To(HaveLen(4))
		Expect(g.SearchAudit(ctx, gen.AuditQuery{})).To(HaveField("Lines", HaveLen(4)))
		w.now = w.now.Add(time.Hour)
		Expect(g.Conclude(ctx)).To(BeTrue())
	})

	It("name the packaged service's command in a request that waits", func(ctx context.Context) {
		a := g.Do(ctx, "me", stop)
		Expect(a.Result(0)).To(golden.Say("error", "`guardian approve "+a.ID+"`"))
		GinkgoT().Setenv(hint.Variable, "sudo guardianctl")
		Expect(a.Result(0)).To(golden.Say("error", "`sudo guardianctl approve "+a.ID+"`"))
	})

	Describe("refuse what the gate does not know", func() {
		It("in a tool's name, whatever start_stop says", func(ctx context.Context) {
			g.Policy = policy("permissions: {start_stop: allow}")
			Expect(g.Do(ctx, "me", gen.Request{Tool: "systemd_mask", Targets: []string{"a.service"}}).Rule).To(Equal("unknown"))
			Expect(w.Acted).To(BeEmpty())
		})

		DescribeTable("in a verb",
			func(ctx context.Context, config string) {
				g.Policy, w.Brings = policy(config), []gen.Touch{{Verb: "mask", Name: "b.service", Through: new("a.service")}}
				Expect(g.Do(ctx, "me", restart("a.service")).Rule).To(Equal("unknown"))
				Expect(w.Acted).To(BeEmpty())
			},
			Entry("under every level", "permissions: {restart: allow, start_stop: allow}"),
			Entry("under a bypass", "bypass_permissions: true"),
		)

		DescribeTable("in a stored request",
			func(ctx context.Context, alter func(*gen.AuditRecord)) {
				r := g.Do(ctx, "me", stop).AuditRecord
				r.ID = "planted"
				alter(&r)
				plant(g, r)
				Expect(g.Approve(ctx, r.ID, "someone")).To(And(HaveField("Status", gen.ActionStatusRefused), HaveField("Rule", "unknown")))
				Expect(w.Acted).To(BeEmpty())
			},
			Entry("a tool", func(r *gen.AuditRecord) { r.Tool = "systemd_mask" }),
			Entry("a type", func(r *gen.AuditRecord) { r.Steps[0].Type = "volume" }),
			Entry("a verb", func(r *gen.AuditRecord) { r.Steps[0].Verbs = []gen.Verb{"mask"} }),
			Entry("no verb", func(r *gen.AuditRecord) { r.Steps[0].Verbs = nil }),
		)
	})
})
