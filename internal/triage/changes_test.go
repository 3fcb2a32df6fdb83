package triage_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/internal/topology"
	"guardian/internal/triage"
)

var _ = Describe("The change before a finding", func() {
	shop, proxy := topology.UnitSubject("shop.service"), topology.UnitSubject("nginx.service")
	change := func(kind gen.ChangeKind, of gen.Subject, at string) gen.Change {
		return gen.Change{Kind: kind, Of: of, Time: TimeAt("2026-03-01T" + at + "Z")}
	}
	named := func(of gen.Subject, changes ...gen.Change) *gen.Change {
		roots := []gen.Root{{
			Finding: gen.Finding{Subject: of, Since: new(TimeAt("2026-03-01T08:00:00Z"))},
			Effects: []gen.RootEffects{{Finding: gen.Finding{Subject: proxy}}},
		}}
		triage.NameChanges(roots, changes, time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))
		return roots[0].Change
	}
	release, edit := change(gen.ChangeKindRelease, shop, "07:59:00.000"), change(gen.ChangeKindConfig, proxy, "07:59:30.000")

	It("is the last one to its own workload", func() {
		Expect(named(shop, release, change(gen.ChangeKindUnitFile, shop, "07:50:00.000"), edit)).To(Equal(&release))
	})
	It("is not one from long before, nor an attempt to mend it", func() {
		Expect(named(shop, change(gen.ChangeKindRelease, shop, "07:00:00.000"), change(gen.ChangeKindConfig, shop, "08:02:00.000"))).To(BeNil())
	})
	It("is that of the client, for a port on which nothing listens", func() {
		Expect(named(gen.Subject{Type: gen.SubjectTypePort, Name: "3001"}, release, edit)).To(Equal(&edit))
	})
	It("is not looked for on a healthy host, nor for a full disk", func() {
		Expect(triage.ChangeSuspects(nil)).To(BeNil())
		Expect(triage.ChangeSuspects([]gen.Root{{Finding: gen.Finding{Subject: gen.Subject{Type: gen.SubjectTypeMount, Name: "/"}}}})).To(BeNil())
	})
})
