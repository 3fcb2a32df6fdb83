package proxy

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/testkit"
)

// A faultyRun panics when it is asked about the tool pay, and at every result.
type faultyRun struct{ Run }

func (r faultyRun) Call(ctx context.Context, report gen.StepReport) gen.StepDecision {
	if report.Tool == "pay" {
		panic("a bug")
	}
	return r.Run.Call(ctx, report)
}

func (faultyRun) Result(context.Context, int64, gen.StepResult) (gen.StepOutcome, error) {
	panic("a bug")
}

var _ = Describe("Supervision that panics", func() {
	var w *wire
	BeforeEach(func() {
		testkit.CaptureLog()
		w = newWire()
		w.Run = faultyRun{w.Run}
		w.tools.learn([]byte(tools))
	})

	It("fails the call, which the server never gets", func() {
		w.ask(1, "pay", `{}`)
		Expect(w.toClient.next()).To(MatchRegexp(`"id":1,"error".*bug in Guardian`))
		Expect(w.toServer).NotTo(Receive())
		Expect(w.running()).To(BeFalse())
	})

	It("fails a call that waited in the queue, and lets the next one go", func() {
		_, leave := w.queue.join()
		w.ask(1, "pay", `{}`)
		w.ask(2, "read", `{}`)
		leave()
		Expect(w.toClient.next()).To(MatchRegexp(`"id":1,"error".*bug in Guardian`))
		Expect(w.toServer.next()).To(ContainSubstring(`"id":2`))
	})

	It("withholds the result that it could not screen", func() {
		w.ask(1, "read", `{}`)
		w.toServer.next()
		Expect(w.answer(1, `"result":{"text":"`+planted+`"}`)).To(And(ContainSubstring("bug in Guardian"), Not(ContainSubstring(planted))))
	})
})
