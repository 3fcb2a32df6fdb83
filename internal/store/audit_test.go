package store_test

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/store"
	. "guardian/internal/testkit"
)

var _ = Describe("The audit log", func() {
	var audit *store.Audit
	add := func(id string, event gen.AuditEvent) error {
		return audit.Write(context.Background(), store.Intent,
			func(l store.Tx) error { return l.Append(gen.AuditRecord{ID: id, Event: event, Who: "me"}) })
	}
	verify := func(anchor string) (head store.Entry, err error) {
		err = audit.Read(context.Background(), func(l store.Tx) (err error) {
			head, err = l.Verify(anchor)
			return err
		})
		return head, err
	}
	run := func(statements string) error {
		db := Must(sql.Open("sqlite", audit.Path))
		defer func() { Expect(db.Close()).To(Succeed()) }()
		_, err := db.Exec(statements)
		return err
	}
	const unguarded = "DROP TRIGGER audit_is_not_changed; DROP TRIGGER audit_is_not_cut; "
	BeforeEach(func() {
		audit = &store.Audit{Path: Tree(nil) + "/guardian.db"}
		DeferCleanup(audit.Close)
	})

	When("it has records", func() {
		BeforeEach(func() {
			for i := range 3 {
				Expect(add(fmt.Sprint(i), gen.AuditEventIntent)).To(Succeed())
			}
		})

		It("verifies, and takes no change, no deletion and no second intent", func() {
			Expect(run("UPDATE audit SET hash = ''")).To(MatchError(ContainSubstring("append-only")))
			Expect(run("DELETE FROM audit")).To(MatchError(ContainSubstring("append-only")))
			Expect(add("1", gen.AuditEventIntent)).To(MatchError(ContainSubstring("UNIQUE")))
			Expect(verify("")).To(HaveField("Seq", int64(3)))
		})

		DescribeTable("shows what was done past those guards, even after more is written",
			func(statements, want string) {
				Expect(run(unguarded + statements)).To(Succeed())
				Expect(verify("")).Error().To(MatchError(store.ErrBroken))
				Expect(add("later", gen.AuditEventRefused)).To(Succeed())
				Expect(verify("")).Error().To(MatchError(HaveSuffix(want)))
			},
			Entry("an edit", `UPDATE audit SET record = replace(record, '"me"', '"you"') WHERE seq = 2`, "record 2 has been altered"),
			Entry("a record taken out", "DELETE FROM audit WHERE seq = 2", "record 2 is missing"),
			Entry("its end cut off", "DELETE FROM audit WHERE seq = 3", "record 3 is missing"),
		)

		It("needs a hash that was noted elsewhere to show a cut that was covered up", func() {
			noted := Must(verify("")).Hash
			Expect(verify(noted)).Error().NotTo(HaveOccurred())
			Expect(run(unguarded + "DELETE FROM audit WHERE seq = 3; UPDATE sqlite_sequence SET seq = 2")).To(Succeed())
			Expect(verify("")).Error().NotTo(HaveOccurred())
			Expect(verify(noted)).Error().To(MatchError(store.ErrBroken))
		})
	})

	It("is added to a store of version 1, which keeps all that it had", func(ctx context.Context) {
		Expect(run(Read(InRepository("testdata/stores/v1.sql")))).To(Succeed())
		Expect(add("first", gen.AuditEventRefused)).To(Succeed())
		s, key := Must(store.Open(ctx, audit.Path)), store.Key{Host: "local", Source: "docker"}
		DeferCleanup(s.Close)
		Expect(s.Breaker(ctx, key)).To(Equal(store.Breaker{OpenedAt: 1772355600000, Successes: 1,
			Failures: []int64{1772355590000, 1772355600000}}))
		Expect(s.Latencies(ctx, key, "status", 9)).To(HaveLen(2))
		Expect(verify("")).To(HaveField("Seq", int64(1)))
	})

	It("is whole after a store of version 2 has gained a history", func(ctx context.Context) {
		Expect(run(Read(InRepository("testdata/stores/v2.sql")))).To(Succeed())
		Expect(verify("")).To(And(HaveField("Seq", int64(5)), HaveField("Event", gen.AuditEventOutcome)))
		Expect(audit.Write(ctx, store.Routine, func(l store.Tx) error {
			Expect(l.LastAlertedRecord("local")).To(Equal(int64(5)), "old actions are no news")
			return l.AddPoll("local", time.Time{}, time.Now(), time.Second, []gen.Sample{{Value: 1}})
		})).To(Succeed())
		Expect(add("later", gen.AuditEventRefused)).To(Succeed())
		Expect(verify("")).To(HaveField("Seq", int64(6)))
	})
})
