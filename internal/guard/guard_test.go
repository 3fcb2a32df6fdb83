package guard_test

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/crash"
	"guardian/internal/guard"
	"guardian/internal/store"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestGuard(t *testing.T) { Run(t, "Guard") }

var _ = Describe("A guard", func() {
	var (
		settings gen.Neverhang
		path     string
		clock    atomic.Int64 // seconds
		guards   *guard.Set
		g        *guard.Guard
		broken   = errors.New("broken")
	)
	now := func() time.Time { return time.Unix(1_800_000_000+clock.Load(), 0) }
	present := func(context.Context) bool { return true }
	restart := func() {
		guards = guard.NewSet("local", settings, path, now)
		DeferCleanup(guards.Close)
		g = guards.Guard(gen.SourceDocker, present, func(context.Context) error { return nil })
	}
	read := func(times int, outcome error) (err error) {
		for range times {
			err = g.Read(context.Background(), guard.Status, func(context.Context) error { return outcome })
		}
		return err
	}
	BeforeEach(func() {
		settings, path = golden.Given[gen.Config](gen.ConfigDefaults).Neverhang, Tree(nil)+"/guardian.db"
		settings.HealthDegradedIntervalMS = settings.HealthCheckIntervalMS // so that no probe comes between the steps
		clock.Store(0)
		restart()
	})

	It("opens at 5 failures in 60 seconds, for 30, and closes after 2 successes", func() {
		Expect(read(4, broken)).To(MatchError(broken))
		clock.Add(60)
		Expect(read(4, broken)).To(MatchError(broken))
		Expect(read(1, nil)).To(Succeed())
		Expect(read(1, broken)).To(MatchError(broken))
		clock.Add(29)
		Expect(read(1, nil)).To(MatchError(guard.ErrOpen))
		clock.Add(1)
		Expect(read(1, nil)).To(Succeed())
		Expect(g.State().Circuit).To(Equal(gen.CircuitHalfOpen))
		Expect(read(1, nil)).To(Succeed())
		Expect(g.State()).To(And(HaveField("Circuit", gen.CircuitClosed), HaveField("Degraded", false)))
	})

	It("opens again at one failure of a trial", func() {
		Expect(read(6, broken)).To(MatchError(guard.ErrOpen))
		clock.Add(100)
		Expect(read(1, broken)).To(MatchError(broken))
		Expect(read(1, nil)).To(MatchError(guard.ErrOpen))
	})

	It("is not held open by a clock that was set back", func() {
		Expect(read(6, broken)).To(MatchError(guard.ErrOpen))
		clock.Add(-86400)
		Expect(read(1, nil)).To(Succeed())
	})

	It("does not count what says nothing of the source's health", func() {
		for _, neutral := range []error{fs.ErrNotExist, fs.ErrPermission, context.Canceled, guard.ErrArguments} {
			Expect(read(9, neutral)).To(MatchError(neutral))
		}
	})

	It("counts failures across restarts, for its own source only", func() {
		for range 5 {
			Expect(read(1, broken)).To(MatchError(broken))
			restart()
		}
		Expect(read(1, nil)).To(MatchError(guard.ErrOpen))
		g = guards.Guard(gen.SourceJournal, present, nil)
		Expect(read(1, nil)).To(Succeed())
	})

	It("works in memory when its store cannot be opened", func() {
		path = "/dev/null/guardian.db"
		restart()
		Expect(read(6, broken)).To(MatchError(guard.ErrOpen))
		Expect(guards.StorePath()).Error().To(HaveOccurred())
	})

	It("turns a read's panic into an error that does not count", func(ctx context.Context) {
		log := CaptureLog()
		for range 9 {
			Expect(g.Read(ctx, guard.Status, func(context.Context) error { panic("a bug") })).To(MatchError(crash.ErrPanic))
		}
		Expect(string(log.Contents())).To(ContainSubstring("a bug"))
	})

	It("goes on probing after a probe has panicked", func() {
		CaptureLog()
		var probes atomic.Int64
		settings.HealthCheckIntervalMS, settings.HealthDegradedIntervalMS = 1, 1
		restart()
		g = guards.Guard(gen.SourceJournal, present, func(context.Context) error {
			if probes.Add(1) == 1 {
				panic("a bug")
			}
			return nil
		})
		Expect(read(1, nil)).To(Succeed())
		Eventually(probes.Load).Should(BeNumerically(">", 1))
	})

	It("has reads wait for the trials of a source that is back, and refuses none", func(ctx context.Context) {
		Expect(read(6, broken)).To(MatchError(guard.ErrOpen))
		clock.Add(100)
		var trials atomic.Int64
		answer, outcomes := make(chan struct{}), make(chan error, 10)
		for range cap(outcomes) {
			go func() {
				outcomes <- g.Read(ctx, guard.Status, func(context.Context) error {
					trials.Add(1)
					<-answer
					return nil
				})
			}()
		}
		Eventually(trials.Load).Should(BeEquivalentTo(2))
		Consistently(outcomes).ShouldNot(Receive())
		Expect(trials.Load()).To(BeEquivalentTo(2))
		close(answer)
		for range cap(outcomes) {
			Eventually(outcomes).Should(Receive(Succeed()))
		}
	})

	// readSoon makes a read that never ends by itself, for a call that has little time.
	readSoon := func(ctx context.Context) error {
		soon, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
		defer cancel()
		return g.Read(soon, guard.Status, func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		})
	}

	It("does not blame the source for a read that its call left no fair time", func(ctx context.Context) {
		for range 6 {
			Expect(readSoon(ctx)).To(MatchError(guard.ErrBusy))
		}
		Expect(g.State().Recent).To(BeEmpty())
	})

	DescribeTable("counts a read's timeout unless the source was answering a crowd",
		func(ctx context.Context, others int, wantCounted int) {
			settings.StatusTimeoutMS = 600_000 // so that the answer stays recent
			restart()
			var reading sync.WaitGroup
			begun, answer := make(chan struct{}), make(chan struct{})
			for range others {
				reading.Go(func() {
					_ = g.Read(ctx, guard.Status, func(context.Context) error {
						begun <- struct{}{}
						<-answer
						return nil
					})
				})
				<-begun
			}
			Expect(g.Read(ctx, guard.Status, func(context.Context) error {
				close(answer)
				reading.Wait()
				return context.DeadlineExceeded
			})).To(MatchError(context.DeadlineExceeded))
			Expect(g.State().Recent).To(HaveLen(wantCounted))
		},
		Entry("beside one other read", 1, 1),
		Entry("in a crowd", 5, 0),
	)

	When("all its turns are taken", func() {
		var probeHangs atomic.Bool
		BeforeEach(func() {
			probeHangs.Store(false)
			settings.QueryTimeoutMS, settings.HealthCheckTimeoutMS, settings.CircuitFailureThreshold = 10, 10, 1000
			restart()
			g = guards.Guard(gen.SourceJournal, present, func(ctx context.Context) error {
				if probeHangs.Load() {
					<-ctx.Done()
					return ctx.Err()
				}
				return nil
			})
			var (
				reading sync.WaitGroup
				begun   atomic.Int64
				answer  = make(chan struct{})
			)
			for range 7 {
				reading.Go(func() {
					_ = g.Read(context.Background(), guard.Heavy, func(context.Context) error {
						begun.Add(1)
						<-answer
						return nil
					})
				})
			}
			DeferCleanup(func() {
				close(answer)
				reading.Wait()
			})
			Eventually(begun.Load).Should(BeEquivalentTo(7))
		})

		It("does not count the wait against a source that answers its probe", func(ctx context.Context) {
			for range 6 {
				Expect(readSoon(ctx)).To(MatchError(guard.ErrBusy))
			}
			Expect(g.State().Recent).To(BeEmpty())
		})

		It("still tells those who wait that the source hangs", func(ctx context.Context) {
			probeHangs.Store(true)
			Eventually(func() error { return readSoon(ctx) }).Should(BeIdenticalTo(context.DeadlineExceeded))
		})
	})

	DescribeTable("stretches a deadline to twice the 95th percentile",
		func(ctx context.Context, adaptive bool, slowReads int, took, want time.Duration) {
			reads := make([]store.Read, 100)
			for i := range reads {
				reads[i] = store.Read{Class: guard.Status, At: now(), Took: time.Millisecond, OK: true}
				if i < slowReads {
					reads[i].Took = took
				}
			}
			s := Must(store.Open(ctx, path))
			Expect(s.Record(ctx, store.Key{Host: "local", Source: "docker"}, reads, now())).To(Succeed())
			Expect(s.Close()).To(Succeed())
			settings.AdaptiveTimeout = adaptive
			restart()
			Expect(read(1, fs.ErrNotExist)).To(HaveOccurred())
			Expect(guards.Deadline(guard.Status)).To(Equal(want))
			Expect(guards.Deadline(guard.Query)).To(Equal(10 * time.Second))
		},
		Entry("when enough reads are slow", true, 6, 4*time.Second, 8*time.Second),
		Entry("not for a few", true, 5, 4*time.Second, 5*time.Second),
		Entry("to 4 times at most", true, 100, 19*time.Second, 20*time.Second),
		Entry("not when told not to", false, 100, 4*time.Second, 5*time.Second),
	)
})
