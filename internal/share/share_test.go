package share_test

import (
	"context"
	"io/fs"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"guardian/internal/crash"
	"guardian/internal/share"
	. "guardian/internal/testkit"
)

func TestShare(t *testing.T) { Run(t, "Share") }

// An outcome is what one caller got. The value holds the number of the collection.
type outcome struct {
	value []int64
	err   error
}

var _ = Describe("While a collection runs", func() {
	var (
		queue   *share.Queue
		begun   *atomic.Int64
		proceed chan error // ends one collection
		first   <-chan outcome
	)
	callWith := func(ctx context.Context, collect func(context.Context) ([]int64, error)) <-chan outcome {
		got, queue := make(chan outcome, 1), queue
		go func() {
			value, err := crash.Value("the call", func() ([]int64, error) { return share.Do(ctx, queue, "triage", collect) })
			got <- outcome{value, err}
		}()
		return got
	}
	call := func(ctx context.Context) <-chan outcome {
		begun, proceed := begun, proceed
		return callWith(ctx, func(ctx context.Context) ([]int64, error) {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			number := begun.Add(1)
			select {
			case err := <-proceed:
				return []int64{number}, err
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		})
	}
	result := func(from <-chan outcome) (got outcome) {
		GinkgoHelper()
		Eventually(from).Should(Receive(&got))
		return got
	}
	endFirst := func() {
		proceed <- nil
		Expect(result(first).value).To(Equal([]int64{1}))
	}
	BeforeEach(func() {
		queue, begun, proceed = &share.Queue{}, &atomic.Int64{}, make(chan error)
		first = call(context.Background())
		Eventually(begun.Load).Should(BeEquivalentTo(1))
		DeferCleanup(func() { close(proceed) })
	})

	It("calls that arrive share the next one, and each gets a copy of its own", func(ctx context.Context) {
		var calls []<-chan outcome
		for range 63 {
			calls = append(calls, call(ctx))
		}
		Eventually(queue.Waiting).Should(Equal(63))
		endFirst()
		proceed <- nil
		for _, c := range calls {
			got := result(c)
			Expect(got).To(Equal(outcome{value: []int64{2}}))
			got.value[0] = -1
		}
	})

	It("a call does not join a shared one that has begun", func(ctx context.Context) {
		second := call(ctx)
		Eventually(queue.Waiting).Should(Equal(1))
		endFirst()
		Eventually(begun.Load).Should(BeEquivalentTo(2))
		third := call(ctx)
		Eventually(queue.Waiting).Should(Equal(1))
		proceed <- fs.ErrPermission
		Expect(result(second).err).To(BeIdenticalTo(fs.ErrPermission))
		proceed <- nil
		Expect(result(third)).To(Equal(outcome{value: []int64{3}}))
	})

	It("a collection of another name does not wait", func(ctx context.Context) {
		Expect(share.Value(ctx, queue, "map", func(context.Context) int { return 7 })).To(Equal(7))
	})

	It("a caller that cancels leaves at once, and the others get their result", func(ctx context.Context) {
		cancellable, cancel := context.WithCancel(ctx)
		leader := call(cancellable)
		Eventually(queue.Waiting).Should(Equal(1))
		follower := call(ctx)
		Eventually(queue.Waiting).Should(Equal(2))
		endFirst()
		Eventually(begun.Load).Should(BeEquivalentTo(2))
		cancel()
		Expect(result(leader).err).To(MatchError(context.Canceled))
		proceed <- nil
		Expect(result(follower)).To(Equal(outcome{value: []int64{2}}))
	})

	It("the next one stops when its last caller cancels", func(ctx context.Context) {
		cancellable, cancel := context.WithCancel(ctx)
		only := call(cancellable)
		Eventually(queue.Waiting).Should(Equal(1))
		endFirst()
		Eventually(begun.Load).Should(BeEquivalentTo(2))
		cancel()
		Expect(result(only).err).To(MatchError(context.Canceled))
	})

	It("a caller's short deadline does not end the collection of the others", func(ctx context.Context) {
		patient := call(ctx)
		Eventually(queue.Waiting).Should(Equal(1))
		soon, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		Expect(result(call(soon)).err).To(MatchError(context.DeadlineExceeded))
		endFirst()
		proceed <- nil
		Expect(result(patient).err).To(Succeed())
	})

	It("a call does not wait for it to the end, and has all its time after the wait", func(ctx context.Context) {
		bounded, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		var given time.Time
		result(callWith(bounded, func(ctx context.Context) ([]int64, error) {
			given, _ = ctx.Deadline()
			return nil, nil
		}))
		asked, _ := bounded.Deadline()
		Expect(given).To(BeTemporally(">", asked))
	})

	It("a panic in the next one is logged, reaches every caller, and blocks no later call", func(ctx context.Context) {
		log := CaptureLog()
		buggy := func(context.Context) ([]int64, error) { panic("a bug") }
		one, other := callWith(ctx, buggy), callWith(ctx, buggy)
		Eventually(queue.Waiting).Should(Equal(2))
		endFirst()
		Expect([]error{result(one).err, result(other).err}).To(HaveEach(MatchError(crash.ErrPanic)))
		Expect(log).To(gbytes.Say("a bug"))
		Expect(share.Value(ctx, queue, "triage", func(context.Context) int { return 7 })).To(Equal(7))
	})
})
