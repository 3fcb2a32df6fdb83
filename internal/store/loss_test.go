package store_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/store"
	. "guardian/internal/testkit"
)

var _ = Describe("The loss of a store", func() {
	const page = 4096
	var path string
	BeforeEach(func() { path = Tree(nil) + "/guardian.db" })
	ctx := context.Background()
	add := func(audit *store.Audit) error {
		return audit.Write(ctx, store.Routine, func(l store.Tx) error { return l.Append(gen.AuditRecord{Event: gen.AuditEventRefused}) })
	}
	// addOnce and records each act as a process that opens the store, uses it and ends.
	addOnce := func() error {
		audit := &store.Audit{Path: path}
		defer audit.Close()
		return add(audit)
	}
	records := func() (count int64, _ error) {
		audit := &store.Audit{Path: path}
		defer audit.Close()
		err := audit.Read(ctx, func(l store.Tx) error {
			head, err := l.Verify("")
			count = head.Seq
			return err
		})
		return count, err
	}
	run := func(statements string) {
		db := Must(sql.Open("sqlite", path))
		Must(db.Exec(statements))
		Expect(db.Close()).To(Succeed())
	}
	cutTo := func(size int64) func() error { return func() error { return os.Truncate(path, size) } }

	DescribeTable("is said by every use, until a new store is asked for",
		func(harm func() error, want error) {
			Expect(addOnce()).To(Succeed())
			Expect(harm()).To(Succeed())
			left, _ := os.ReadFile(path)
			said := And(MatchError(want), MatchError(ContainSubstring("guardian doctor --new-store")))
			Expect(addOnce()).To(said)
			Expect(records()).Error().To(said)
			Expect(store.Open(ctx, path)).Error().To(said)

			remains := Must(store.Renew(ctx, path, time.Now()))
			kept, _ := os.ReadFile(filepath.Join(remains, "guardian.db"))
			Expect(kept).To(Equal(left))
			Expect(store.SetAsideDirectories(path)).To(ConsistOf(remains))
			Expect(addOnce()).To(Succeed())
			Expect(records()).To(BeEquivalentTo(1))
		},
		Entry("cut to 0 bytes", cutTo(0), store.ErrLost),
		Entry("deleted", func() error { return os.Remove(path) }, store.ErrLost),
		Entry("replaced by an empty database", func() error {
			err := os.Remove(path)
			run("PRAGMA journal_mode = WAL")
			return err
		}, store.ErrLost),
		Entry("cut to 1 byte, which SQLite takes for empty", cutTo(1), store.ErrDamaged),
		Entry("cut at the end of a page", cutTo(3*page), store.ErrDamaged),
		Entry("cut within its last page", func() error { return os.Truncate(path, Must(os.Stat(path)).Size()-10) }, store.ErrDamaged),
		Entry("overwritten", func() error { return os.WriteFile(path, []byte(strings.Repeat("x", 2*page)), 0o600) }, store.ErrDamaged),
	)

	DescribeTable("is noticed by a process that has it open", func(harm func() error) {
		Expect(addOnce()).To(Succeed())
		audit := &store.Audit{Path: path}
		DeferCleanup(audit.Close)
		Expect(add(audit)).To(Succeed())
		Expect(harm()).To(Succeed())
		Expect(add(audit)).To(Or(MatchError(store.ErrLost), MatchError(store.ErrDamaged)))

		Must(store.Renew(ctx, path, time.Now()))
		Expect(add(audit)).To(Succeed())
		Expect(records()).To(BeEquivalentTo(1))
	},
		Entry("cut to 0 bytes", cutTo(0)),
		Entry("cut short", cutTo(page)),
		Entry("deleted", func() error { return os.Remove(path) }),
	)

	It("ends when a backup is put back", func() {
		Expect(addOnce()).To(Succeed())
		backup := Read(path)
		Expect(os.Truncate(path, 0)).To(Succeed())
		Expect(addOnce()).To(MatchError(store.ErrLost))
		Write("/", Files{path: backup})
		Expect(addOnce()).To(Succeed())
		Expect(records()).To(BeEquivalentTo(2))
	})

	DescribeTable("is known from what an earlier release left beside it, which is kept", func(beside string) {
		Write(filepath.Dir(path), Files{"guardian.db": "", beside: "left"})
		Expect(addOnce()).To(MatchError(store.ErrLost))
		Expect(Read(filepath.Join(filepath.Dir(path), beside))).To(Equal("left"))
	}, Entry(nil, "reserve/0"), Entry(nil, "guardian.db-wal"))

	It("is noticed in an earlier release's store, once that has been opened", func() {
		run(Read(InRepository("testdata/stores/v3.sql")))
		Expect(records()).To(BeNumerically(">", 0))
		Expect(os.Truncate(path, 0)).To(Succeed())
		Expect(records()).Error().To(MatchError(store.ErrLost))
	})

	DescribeTable("is not seen in a crash while the store was first made", func(crash func()) {
		crash()
		Expect(addOnce()).To(Succeed())
		Expect(records()).To(BeEquivalentTo(1))
	},
		Entry("after serve took its lock", func() { Expect(Must(store.Lock(path)).Close()).To(Succeed()) }),
		Entry("after the file was made", func() { Write("/", Files{path: ""}) }),
		Entry("before its tables were", func() { run("PRAGMA journal_mode = WAL") }),
	)

	It("is not seen when many make a store at once", func() {
		for range 5 {
			path = Tree(nil) + "/guardian.db"
			var makers sync.WaitGroup
			for range 4 {
				makers.Go(func() {
					defer GinkgoRecover()
					Must(records())
					Expect(addOnce()).To(Succeed())
				})
			}
			makers.Wait()
			Expect(records()).To(BeEquivalentTo(4))
		}
	})

	It("is the only reason to start a new store, and not while serve runs", func() {
		Expect(addOnce()).To(Succeed())
		Expect(store.Renew(ctx, path, time.Now())).Error().To(MatchError(store.ErrNotDamaged))
		run("PRAGMA user_version = 99")
		Expect(store.Renew(ctx, path, time.Now())).Error().To(MatchError(store.ErrNewer))
		Expect(os.Truncate(path, 0)).To(Succeed())
		DeferCleanup(Must(store.Lock(path)).Close)
		Expect(store.Renew(ctx, path, time.Now())).Error().To(MatchError(store.ErrWatched))
		Expect(store.SetAsideDirectories(path)).To(BeEmpty())
	})
})
