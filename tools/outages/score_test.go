package main

import (
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestOutages(t *testing.T) { Run(t, "Outage benchmark") }

var _ = Describe("The outage benchmark", func() {
	const (
		disk    = `{"kind": "DISK_FULL", "subject": {"name": "/srv"}, "effects": [{"subject": {"name": "db.service"}}]}`
		other   = `{"kind": "UNIT_FAILED", "subject": {"name": "db.service"}}`
		healthy = `{"status": "HEALTHY"}`
	)
	outage := func(result string) outcome {
		return outcome{
			scenario: scenario{Expect: []expected{{gen.FindingKindDiskFull, "/srv", []string{"db.service"}}}},
			answer:   answer{result: golden.Given[gen.HostTriageResult](result)},
		}
	}
	hit, miss := outage(`{"findings": [`+disk+`]}`), outage(`{"findings": [`+other+`,`+disk+`]}`)

	It("counts only the first finding as right, and only the whole answer as exact", func() {
		extra := outage(`{"findings": [` + disk + `,` + other + `]}`)
		Expect([]bool{hit.right(), hit.exact(), extra.right(), extra.exact(), miss.right()}).To(Equal([]bool{true, true, true, false, false}))
	})

	It("passes at 95% and fails under it", func() {
		Expect(total(append(slices.Repeat([]outcome{hit}, 19), miss)).verdict(500)).To(Succeed())
		Expect(total(append(slices.Repeat([]outcome{hit}, 18), miss)).verdict(500)).To(MatchError(ContainSubstring("under 95%")))
	})

	It("fails on one outage that is called healthy, one false alarm, or one warning that outlasts its repair", func() {
		good := slices.Repeat([]outcome{hit}, 40)
		alarm, lingering := outcome{answer: answer{result: gen.HostTriageResult{Status: gen.StatusWarning}}}, hit
		lingering.afterRepair = "WARNING"
		Expect(total(append(good, outage(healthy))).verdict(500)).To(MatchError("1 outages got no finding"))
		Expect(total(append(good, alarm)).verdict(500)).To(MatchError("1 healthy hosts were not called healthy"))
		Expect(total(append(good, lingering)).verdict(500)).To(MatchError("1 repaired hosts were not called healthy"))
	})

	It("has at least 40 outages and 12 healthy hosts, and expects only kinds that exist", func() {
		outages := slices.DeleteFunc(Must(load(InRepository("testdata/outages"))), func(s scenario) bool { return s.Expect == nil })
		Expect(len(outages)).To(BeNumerically(">=", 40))
		Expect(len(Must(load(InRepository("testdata/outages")))) - len(outages)).To(BeNumerically(">=", 12))
		Expect(outages).To(HaveEach(HaveField("Expect", HaveEach(HaveField("Kind", BeElementOf(gen.FindingKindValues))))))
	})
})
