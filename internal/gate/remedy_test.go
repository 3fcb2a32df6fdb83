package gate_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/gate/gatetest"
	"guardian/internal/store"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// A countingHost takes each request for what was typed, and counts how often it is asked.
type countingHost struct {
	gatetest.FakeExecutor
	resolved  int
	onResolve func()
}

type typedPlan struct {
	gate.Plan
	steps []gen.Step
}

func (p typedPlan) Steps() []gen.Step { return p.steps }

func (h *countingHost) Resolve(ctx context.Context, r gen.Request, p config.Policy, asked gate.Asked) gate.Plan {
	h.resolved++
	if h.onResolve != nil {
		h.onResolve()
	}
	steps := gate.Unresolved(r)
	steps[0].Running, steps[0].Touches = true, []gen.Touch{{Verb: steps[0].Verbs[0], Name: steps[0].Name}}
	return typedPlan{h.FakeExecutor.Resolve(ctx, r, p, asked), steps}
}

var _ = Describe("A finding's remedy", func() {
	var (
		host *countingHost
		now  time.Time
	)
	ctx := context.Background()
	gateWith := func(permissions string) *gate.Gate {
		dir := Tree(Files{"c.yaml": "permissions: " + permissions})
		settings := Must(config.Load(config.Flags{Config: dir + "/c.yaml"}, func(string) string { return "" }))
		host, now = &countingHost{}, time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
		g := &gate.Gate{Policy: settings.Policy, Executor: host, Audit: &store.Audit{Path: dir + "/store"}, Now: func() time.Time { return now }}
		DeferCleanup(g.Audit.Close)
		return g
	}
	released := func() gen.Root {
		return golden.Given[gen.Root](`{"kind": "NOT_ANSWERING", "severity": "critical", "subject": {"type": "unit", "name": "shop.service"},
			"change": {"kind": "release", "of": {"type": "unit", "name": "shop.service"}, "time": "2026-03-01T08:59:00.000Z"},
			"fix": {"tool": "systemd_restart", "arguments": {"units": ["shop.service"]}}}`)
	}

	It("is a rollback that asks, before a restart that would not", func() {
		Expect(gateWith("{rollback: ask, restart: allow}").Remedy(ctx, host, released())).
			To(golden.Have(`{"tool": "release_rollback", "arguments": {"target": "shop.service"}, "needsApproval": true}`))
		Expect(gateWith("{restart: allow}").Remedy(ctx, host, released())).To(golden.Have(`{"tool": "systemd_restart"}`))
	})

	It("is no second rollback", func() {
		g := gateWith("{rollback: allow}")
		Expect(g.Do(ctx, "a test", gate.RequestOf(g.Remedy(ctx, host, released()).NextStep)).Status).To(Equal(gen.ActionStatusDone))
		Expect(g.Remedy(ctx, host, released())).To(BeNil())
	})

	It("stops a blocker that is a guess only if a person is asked", func() {
		locked := golden.Given[gen.Root](`{"kind": "LOCK_WAIT", "blocker": {"session": "7-1", "proven": false},
			"fix": {"tool": "database_cancel", "arguments": {"database": "db", "session": "7-1"}}}`)
		Expect(gateWith("{database_cancel: allow}").Remedy(ctx, host, locked)).To(BeNil())
		Expect(gateWith("{database_cancel: ask}").Remedy(ctx, host, locked)).NotTo(BeNil())
	})

	It("is looked up once in five minutes of polls, and never if the policy has it off", func() {
		g, tried := gateWith("{rollback: ask}"), &gate.DecisionCache{}
		for range 11 {
			Expect(g.RemedyWith(ctx, host, released(), tried)).NotTo(BeNil())
			now = now.Add(30 * time.Second)
		}
		Expect(host.resolved).To(Equal(2))
		Expect(gateWith("{}").Remedy(ctx, host, released())).To(BeNil())
		Expect(host.resolved).To(BeZero())
	})

	It("is looked up again after a try that was cut short", func() {
		g, tried := gateWith("{rollback: ask}"), &gate.DecisionCache{}
		short, cut := context.WithCancel(ctx)
		defer cut()
		host.onResolve = cut
		g.RemedyWith(short, host, released(), tried)
		Expect(g.RemedyWith(ctx, host, released(), tried)).NotTo(BeNil())
		Expect(host.resolved).To(Equal(2))
	})

	It("keeps its arguments on the way through a supervisor", func() {
		request := gate.RequestOf(golden.Given[gen.NextStep](`{"tool": "config_edit", "arguments": {"path": "/a:7", "old": ":1", "new": ""}}`))
		parsed, known := gateWith("{}").ParseRequest(gen.Call{Tool: request.Tool, Args: gate.Arguments(request, nil)})
		Expect(known).To(BeTrue())
		Expect(parsed).To(Equal(request))
		Expect(string(*parsed.Arguments)).To(Equal(`{"new":"","old":":1"}`))
	})
})
