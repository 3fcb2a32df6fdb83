package gate_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/gate/gatetest"
	"guardian/internal/store"
	. "guardian/internal/testkit"
)

func TestGate(t *testing.T) { Run(t, "Gate") }

func policy(text string, variables ...string) config.Policy {
	GinkgoHelper()
	getenv := func(name string) string {
		if i := slices.Index(variables, name); i >= 0 {
			return variables[i+1]
		}
		return ""
	}
	return Must(config.Load(config.Flags{Config: Tree(Files{"c.yaml": text}) + "/c.yaml"}, getenv)).Policy
}

// A world is gates in several processes, on one host and one store.
type world struct {
	gatetest.FakeExecutor
	path   string
	now    time.Time
	policy config.Policy
}

func newWorld(dir string, p config.Policy) *world {
	return &world{FakeExecutor: gatetest.FakeExecutor{Stopped: map[string]bool{}}, path: dir + "/guardian.db",
		now: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC), policy: p}
}

func (w *world) gate() *gate.Gate {
	g := &gate.Gate{
		Policy: w.policy, Executor: &w.FakeExecutor, Audit: &store.Audit{Path: w.path}, Now: func() time.Time { return w.now },
		PolicyOf: func(gen.Origin) config.Policy { return w.policy },
	}
	DeferCleanup(g.Audit.Close)
	return g
}

func events(g *gate.Gate) (all []gen.AuditEvent) {
	GinkgoHelper()
	Expect(g.Audit.Read(context.Background(), func(l store.Tx) error {
		records, err := l.Records(store.Selection{})
		for _, r := range records {
			all = append(all, r.Event)
		}
		return err
	})).To(Succeed())
	return all
}

func restart(units ...string) gen.Request {
	return gen.Request{Tool: gen.SystemdRestartName, Targets: units}
}

var _ = Describe("The gate", func() {
	var w *world
	begin := func(text string) *gate.Gate {
		w = newWorld(Tree(nil), policy(text))
		return w.gate()
	}
	const asking = "permissions: {restart: ask, start_stop: ask}"

	It("has the intent on record before it acts, and shows the action as running until its time is up", func(ctx context.Context) {
		g := begin("permissions: {restart: true}")
		w.During = func() {
			other := w.gate()
			Expect(events(other)).To(Equal([]gen.AuditEvent{gen.AuditEventIntent}))
			var id string
			Expect(other.Audit.Read(ctx, func(l store.Tx) error { id = Must(l.Records(store.Selection{}))[0].ID; return nil })).To(Succeed())
			Expect(other.Status(ctx, id)).To(HaveField("Status", gen.ActionStatusRunning))
			w.now = w.now.Add(2 * time.Minute)
			Expect(other.Status(ctx, id)).To(HaveField("Status", gen.ActionStatusUnknown))
		}
		Expect(g.Do(ctx, "me", restart("a.service")).Status).To(Equal(gen.ActionStatusDone))
		Expect(events(g)).To(Equal([]gen.AuditEvent{gen.AuditEventIntent, gen.AuditEventOutcome}))
	})

	It("neither acts nor makes a store in a dry run", func(ctx context.Context) {
		result := begin("permissions: {restart: true}").Try(ctx, restart("a.service")).Result(0)
		Expect(result).To(And(HaveField("Success", false), HaveField("Decision", gen.DecisionAllow), HaveField("Touches", HaveLen(1))))
		Expect(w.Acted).To(BeEmpty())
		Expect(w.path).NotTo(BeAnExistingFile())
	})

	It("checks in a dry run and at the request, but not when triage only tries the policy", func(ctx context.Context) {
		g := begin("permissions: {restart: true}")
		w.Refusing = errors.New("its config is broken")
		Expect(g.Try(ctx, restart("a.service")).Decision).To(Equal(gen.DecisionAllow))
		Expect([]gate.Action{g.DryRun(ctx, restart("a.service")), g.Do(ctx, "me", restart("a.service"))}).To(HaveEach(And(
			HaveField("Decision", gen.DecisionDeny), HaveField("Rule", "check"), HaveField("Reason", HaveValue(Equal("its config is broken"))))))
		Expect(w.Acted).To(BeEmpty())
	})

	It("puts a request into words, with each thing once and no control character", func() {
		through := gen.Touch{Verb: gen.VerbStart, Name: "c.service", Through: new("a.service")}
		step := func(name string, notice gen.Notice) gen.Step {
			touches := []gen.Touch{{Verb: gen.VerbRestart, Name: name}, {Verb: gen.VerbStart, Name: name}, through}
			notice.Undo, notice.Interrupts = new("No."), []string{"shop.example"}
			return gen.Step{Type: gen.TargetTypeUnit, Name: name, Touches: touches, Notice: notice}
		}
		a := gate.Action{AuditRecord: gen.AuditRecord{Steps: []gen.Step{
			step("a.service", gen.Notice{Why: []gen.Concern{{Summary: "It has failed."}}, Preview: new("-\tone\r\n+\ttwo\x1b[2K\n")}),
			step("b.service", gen.Notice{Warnings: []string{"Beware."}}),
		}}}
		Expect(strings.Split(a.ForApproval(), "\n")).To(HaveExactElements(
			"start a.service", "  and so start c.service (through a.service)", "start b.service", "    -\tone",
			And(HavePrefix("    +\ttwo"), Not(ContainSubstring("\x1b"))),
			"Why: It has failed.", "Interrupts: shop.example", "Warning: Beware.", "Undo: No."))
	})

	It("refuses what it cannot record", func(ctx context.Context) {
		DeferCleanup(slog.SetDefault, slog.Default())
		slog.SetDefault(slog.New(slog.DiscardHandler))
		g := begin("bypass_permissions: true")
		Write("/", Files{w.path: "somebody's notes, which are no database"})
		Expect(g.Do(ctx, "me", restart("a.service"))).To(And(HaveField("Status", gen.ActionStatusRefused), HaveField("Rule", "audit")))
		Expect(w.Acted).To(BeEmpty())
	})

	It("limits the rate across processes that ask at once, and lets it recover", func(ctx context.Context) {
		g := begin("permissions: {restart: true, rate_limit: {same: 3, total: 4, window: 1m}}")
		var storm sync.WaitGroup
		for range 8 {
			process := w.gate()
			storm.Go(func() { process.Do(ctx, "me", restart("a.service")) })
		}
		storm.Wait()
		Expect(w.Acted).To(HaveLen(3))
		Expect(g.Try(ctx, restart("a.service")).Rule).To(Equal("permissions.rate_limit.same"))
		Expect(g.Do(ctx, "me", restart("b.service", "c.service")).Rule).To(Equal("permissions.rate_limit.total"))
		w.now = w.now.Add(61 * time.Second)
		Expect(g.Do(ctx, "me", restart(slices.Repeat([]string{"a.service"}, 4)...)).Rule).To(Equal("permissions.rate_limit.same"))
		Expect(g.Do(ctx, "me", restart("a.service")).Status).To(Equal(gen.ActionStatusDone))
	})

	It("asks once for a request that is repeated, and acts once when many approve at the same moment", func(ctx context.Context) {
		g := begin(asking)
		id := g.Do(ctx, "me", restart("a.service")).ID
		Expect(g.Do(ctx, "me", restart("a.service")).ID).To(Equal(id))
		var people sync.WaitGroup
		for range 8 {
			process := w.gate()
			people.Go(func() { _, _ = process.Approve(ctx, id, "someone") })
		}
		people.Wait()
		Expect(w.Acted).To(HaveLen(1))
		Expect(events(g)).To(Equal([]gen.AuditEvent{gen.AuditEventAsked, gen.AuditEventApproved, gen.AuditEventIntent, gen.AuditEventOutcome}))
	})

	DescribeTable("does not carry out an approval",
		func(ctx context.Context, want gen.ActionStatus, meanwhile func()) {
			g := begin(asking)
			id := g.Do(ctx, "me", restart("a.service")).ID
			meanwhile()
			_, _ = g.Approve(ctx, id, "someone")
			Expect(g.Status(ctx, id)).To(HaveField("Status", want))
			Expect(w.Acted).To(BeEmpty())
		},
		Entry("that is late", gen.ActionStatusExpired, func() { w.now = w.now.Add(15 * time.Minute) }),
		Entry("that the policy has come to deny", gen.ActionStatusRefused, func() { w.policy = policy("") }),
		Entry("for a unit that has stopped since", gen.ActionStatusRefused, func() { w.Stopped["a.service"] = true }),
		Entry("that would now fail its check", gen.ActionStatusRefused, func() { w.Refusing = errors.New("its config is broken") }),
		Entry("that would now touch more", gen.ActionStatusRefused,
			func() { w.Brings = []gen.Touch{{Verb: gen.VerbRestart, Name: "b.service", Through: new("a.service")}} }),
	)
})
