package store_test

import (
	"context"
	"database/sql"
	"os"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/store"
	. "guardian/internal/testkit"
)

func TestStore(t *testing.T) { Run(t, "Store") }

var _ = Describe("The store", func() {
	var path string
	key, now := store.Key{Host: "local", Source: "docker"}, time.Date(2026, 3, 9, 0, 0, 0, 0, time.UTC)
	BeforeEach(func() { path = Tree(nil) + "/odd ?#% dir/guardian.db" })
	open := func(ctx context.Context) *store.Store {
		s := Must(store.Open(ctx, path))
		DeferCleanup(s.Close)
		return s
	}
	raw := func() *sql.DB {
		link := Tree(nil) + "/plain.db"
		Expect(os.Symlink(path, link)).To(Succeed())
		return Must(sql.Open("sqlite", link))
	}

	It("is private, in WAL mode, and keeps each source's breaker", func(ctx context.Context) {
		saved := store.Breaker{OpenedAt: 5, Successes: 1, Failures: []int64{3, 5}}
		Expect(open(ctx).SaveBreaker(ctx, key, saved)).To(Succeed())
		Expect(open(ctx).Breaker(ctx, key)).To(Equal(saved))
		Expect(open(ctx).Breaker(ctx, store.Key{Host: "other", Source: "docker"})).To(BeZero())
		Expect(Must(os.Stat(path)).Mode().Perm()).To(BeEquivalentTo(0o600))
		Expect(path + "-wal").To(BeAnExistingFile())
	})

	It("loses nothing when many open and write it at once", func(ctx context.Context) {
		var writers sync.WaitGroup
		for range 8 {
			writers.Go(func() {
				defer GinkgoRecover()
				s := Must(store.Open(ctx, path))
				for range 10 {
					Expect(s.Record(ctx, key, []store.Read{{Class: "status", At: now, OK: true}}, now)).To(Succeed())
				}
				Expect(s.Close()).To(Succeed())
			})
		}
		writers.Wait()
		Expect(Must(open(ctx).Totals(ctx, key, now))["status"].Count).To(BeEquivalentTo(80))
	})

	It("keeps reads for a week and probes for a day", func(ctx context.Context) {
		s := open(ctx)
		read := func(class string, daysAgo int, took time.Duration, ok bool) store.Read {
			return store.Read{Class: class, At: now.AddDate(0, 0, -daysAgo), Took: took, OK: ok}
		}
		Expect(s.Record(ctx, key, []store.Read{
			read("status", 8, time.Hour, true), read("status", 6, 3*time.Second, true), read("status", 1, 5*time.Second, false),
			read("status", 0, time.Second, true), read(store.ProbeClass, 2, time.Second, true),
		}, now)).To(Succeed())
		Expect(s.Totals(ctx, key, time.Time{})).
			To(Equal(map[string]store.Totals{"status": {Count: 3, OK: 2, OldestMS: now.AddDate(0, 0, -6).UnixMilli(), MeanMS: 3000}}))
		Expect(s.Latencies(ctx, key, "status", 9)).To(Equal([]time.Duration{3 * time.Second, time.Second}))
		Expect(s.Latencies(ctx, key, "status", 1)).To(Equal([]time.Duration{time.Second}))
	})

	It("refuses one from a newer Guardian, or a file that is no store, and leaves it untouched", func(ctx context.Context) {
		Expect(Must(store.Open(ctx, path)).Close()).To(Succeed())
		db := raw()
		Must(db.Exec("PRAGMA user_version = 99"))
		Expect(db.Close()).To(Succeed())
		before := Read(path)
		Expect(store.Open(ctx, path)).Error().To(MatchError(store.ErrNewer))
		Expect(Read(path)).To(Equal(before))

		Write("/", Files{path: "somebody's notes, which are no database"})
		Expect(store.Open(ctx, path)).Error().To(HaveOccurred())
		Expect(Read(path)).To(HavePrefix("somebody's notes"))
	})
})
