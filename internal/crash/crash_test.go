package crash_test

import (
	"context"
	"io"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"guardian/internal/crash"
	. "guardian/internal/testkit"
)

func TestCrash(t *testing.T) { Run(t, "Crash") }

func faultyWork() { panic("the cause") }

var _ = Describe("Work that panics", func() {
	var logged *gbytes.Buffer
	BeforeEach(func() { logged = CaptureLog() })

	It("is logged with its stack, and gives an error without the cause", func() {
		err := crash.Run("the poll", faultyWork)
		Expect(err).To(MatchError(crash.ErrPanic))
		Expect(err.Error()).To(And(HavePrefix("the poll failed"), Not(ContainSubstring("the cause"))))
		Expect(logged).To(gbytes.Say(`the poll.*the cause.*faultyWork`))
	})

	It("ends neither a goroutine's process nor a timer's", func() {
		crash.Go("the goroutine", faultyWork)
		Eventually(logged).Should(gbytes.Say("the goroutine"))
		time.AfterFunc(0, crash.Logged("the timer", faultyWork))
		Eventually(logged).Should(gbytes.Say("the timer"))
	})

	It("is started again if it is a loop, until it returns", func(ctx context.Context) {
		starts := 0
		crash.Restarting(ctx, "the loop", func() {
			starts++
			if starts < 3 {
				faultyWork()
			}
		})
		Expect(starts).To(Equal(3))
	})

	It("is not started again once the context has ended", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		crash.Restarting(ctx, "the loop", faultyWork)
		Expect(logged).To(gbytes.Say("the loop"))
	})
})

var _ = It("Work that does not panic keeps its value and its error", func() {
	value, err := crash.Value("the read", func() (int, error) { return 7, io.EOF })
	Expect(value).To(Equal(7))
	Expect(err).To(BeIdenticalTo(io.EOF))
})
