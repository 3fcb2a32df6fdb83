package guard_test

import (
	"context"
	"errors"
	"io/fs"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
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
		host     *guard.Host
		g        *guard.Guard
		broken   = errors.New("broken")
	)
	now := func() time.Time { return time.Unix(1_800_000_000+clock.Load(), 0) }
	present := func(context.Context) bool { return true }
	restart := func() {
		host = guard.NewHost("local", settings, path, now)
		DeferCleanup(host.Close)
		g = host.Guard(gen.SourceDocker, present, func(context.Context) error { return nil })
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
		g = host.Guard(gen.SourceJournal, present, nil)
		Expect(read(1, nil)).To(Succeed())
	})

	It("works in memory when its store cannot be opened", func() {
		path = "/dev/null/guardian.db"
		restart()
		Expect(read(6, broken)).To(MatchError(guard.ErrOpen))
		Expect(host.StorePath()).Error().To(HaveOccurred())
	})

	DescribeTable("stretches a deadline to twice the 95th percentile",
		func(ctx context.Context, adaptive bool, slowReads int, took, want time.Duration) {
			reads := make([]store.Read, 100)
			for i := range reads {
				if reads[i] = (store.Read{Class: guard.Status, At: now(), Took: time.Millisecond, OK: true}); i < slowReads {
					reads[i].Took = took
				}
			}
			s := Must(store.Open(ctx, path))
			Expect(s.Record(ctx, store.Key{Host: "local", Source: "docker"}, reads, now())).To(Succeed())
			Expect(s.Close()).To(Succeed())
			settings.AdaptiveTimeout = adaptive
			restart()
			Expect(read(1, fs.ErrNotExist)).To(HaveOccurred())
			Expect(host.Deadline(guard.Status)).To(Equal(want))
			Expect(host.Deadline(guard.Query)).To(Equal(10 * time.Second))
		},
		Entry("when enough reads are slow", true, 6, 4*time.Second, 8*time.Second),
		Entry("not for a few", true, 5, 4*time.Second, 5*time.Second),
		Entry("to 4 times at most", true, 100, 19*time.Second, 20*time.Second),
		Entry("not when told not to", false, 100, 4*time.Second, 5*time.Second),
	)
})
