package supervise_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/supervise"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// page makes a call that only reads, costs a cent, and has no result yet.
func page(r *supervise.Run, n int) gen.StepDecision {
	return r.Call(context.Background(),
		gen.StepReport{Call: gen.Call{Tool: "list", Args: fmt.Appendf(nil, `{"page": %d}`, n)}, ReadOnly: true, Cost: new(0.01)})
}

func pay(r *supervise.Run) gen.StepDecision {
	return r.Call(context.Background(), gen.StepReport{Call: gen.Call{Tool: "pay", Args: []byte(`{}`)}})
}

var _ = Describe("A run that a person has resumed", func() {
	DescribeTable("is quarantined again by a call that was running",
		func(ctx context.Context, meanwhile func(*supervise.Run)) {
			s := newShop("supervision: {unlisted: allow}")
			for range 3 {
				s.cleanRun() // so that it stays off probation
			}
			r := s.open()
			slow := page(r, 1)
			readCall(r, "mail", `{}`, planted)
			Must(s.ResumeRun(ctx, gen.ResumeRunInput{RunID: r.ID}))
			meanwhile(r)
			Must(r.Result(ctx, slow.StepNo, gen.StepResult{Result: []byte(quoted(planted))}))
			Expect(pay(r)).To(And(HaveField("Decision", gen.StepDecisionDecisionWait), HaveField("Reason", ContainSubstring("planted instruction"))))
		},
		Entry("as its next event", func(*supervise.Run) {}),
		Entry("after another call", func(r *supervise.Run) { page(r, 2) }),
	)

	It("makes the call that was held when it tripped", func(ctx context.Context) {
		s := newShop("supervision: {maxSteps: 1}")
		r := s.open()
		pay(r)
		Expect(page(r, 1).Reason).To(ContainSubstring("tripped"))
		Must(s.ResumeRun(ctx, gen.ResumeRunInput{RunID: r.ID}))
		Must(s.ApproveAction(ctx, gen.ApproveActionInput{RunID: r.ID}))
		Expect(pay(r).Decision).To(Equal(gen.StepDecisionDecisionAllow))
	})
})

var _ = Describe("A standing run that falls silent", func() {
	pause := func(s *shop, r *supervise.Run) {
		Must(s.PauseRun(context.Background(), gen.PauseRunInput{RunID: r.ID}))
	}
	trip := func(_ *shop, r *supervise.Run) {
		page(r, 1)
		Expect(page(r, 2).Decision).To(Equal(gen.StepDecisionDecisionAllow), "reads go on")
	}
	kill := func(s *shop, r *supervise.Run) {
		trip(s, r)
		Must(s.KillRun(context.Background(), gen.KillRunInput{RunID: r.ID}))
	}

	DescribeTable("ends unless it waits for a person",
		func(ctx context.Context, enforce string, stop func(*shop, *supervise.Run), stays bool) {
			s := newShop("supervision: {maxSteps: 1, enforce: " + enforce + "}")
			r := Must(s.Standing("bot"))
			page(r, 0)
			stop(s, r)
			s.skip(time.Hour)
			s.TendOnce()
			if stays {
				Expect(Must(s.Standing("bot")).ID).To(Equal(r.ID))
				Must(s.ResumeRun(ctx, gen.ResumeRunInput{RunID: r.ID}))
				s.TendOnce()
			}
			Expect(Must(s.Standing("bot")).ID).NotTo(Equal(r.ID))
		},
		Entry("when paused", "false", pause, true), Entry("when tripped", "true", trip, true),
		Entry("when tripped, and only observed", "false", trip, false), Entry("when killed", "true", kill, false),
	)
})

var _ = Describe("A program that reports no results", func() {
	It("has its steps stored, and keeps its numbers, its budget and its open steps through a restart", func(ctx context.Context) {
		s := newShop("")
		r := s.open()
		for n := range 4 {
			page(r, n)
		}
		Eventually(func() (gen.GetRunResult, error) { return s.GetRun(ctx, gen.GetRunInput{RunID: r.ID, Steps: 1}) }).
			Should(golden.Have(`{"run": {"total_steps": 4, "total_cost": 0.04}, "steps": [{"status": "open"}]}`))
		s.restart()
		r = Must(s.Detached(r.ID, "bot"))
		Must(r.Result(ctx, 4, gen.StepResult{Result: []byte(`"four"`)}))
		Expect(page(r, 5)).To(golden.Have(`{"decision": "allow", "step_no": 5}`))
		Expect(page(r, 6).Reason).To(ContainSubstring("may cost $0.05"))

		s.restart()
		Must(s.ResumeRun(ctx, gen.ResumeRunInput{RunID: r.ID}))
		r = Must(s.Detached(r.ID, "bot"))
		Expect(r.Result(ctx, 4, gen.StepResult{})).Error().To(MatchError(supervise.ErrNoStep))
		Expect(page(r, 7).Decision).To(Equal(gen.StepDecisionDecisionAllow))
	})

	It("counts afresh after a silence, and a restart does not undo that", func() {
		s := newShop("supervision: {maxSteps: 2}")
		r := s.open()
		page(r, 1)
		page(r, 2)
		s.skip(time.Hour)
		Expect(page(r, 3).Decision).To(Equal(gen.StepDecisionDecisionAllow))
		s.restart()
		r = Must(s.Detached(r.ID, "bot"))
		Expect(page(r, 4).Decision).To(Equal(gen.StepDecisionDecisionAllow))
		Expect(page(r, 5).Reason).To(ContainSubstring("limit of 2 steps"))
		Expect(s.score()).To(Equal(int64(35)))
	})

	It("keeps out only itself by leaving runs open", func() {
		s := newShop("")
		for range 1000 {
			s.open()
		}
		Expect(s.Open(supervise.Opening{Agent: "bot", Detached: true})).Error().To(MatchError(supervise.ErrTooMany))
		Must(s.Open(supervise.Opening{Agent: "other", Detached: true}))
		Must(s.Standing("bot"))
	})
})
