package classify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// troubledFleet has a finding and a gap of its own on every host, but for the last few, which each are unreachable in another way.
func troubledFleet(size int, padding string) (fleet gen.Fleet) {
	for i := range size {
		name := fmt.Sprint("host", i, padding)
		h := gen.FleetHost{FleetIdentity: gen.FleetIdentity{Name: name, Via: gen.FleetViaSSH}, Status: gen.StatusCritical}
		if left := size - 1 - i; left < len(gen.FleetUnreachableValues) {
			h.Status, h.Unreachable = gen.StatusUnknown, &gen.FleetUnreachableValues[left]
		} else {
			h.NotChecked = []gen.Unchecked{{What: "log file of " + name, Why: "It could not be read."}}
			h.Findings = []gen.Root{{Finding: gen.Finding{
				Kind: gen.FindingKindUnitFailed, Severity: gen.FindingSeverityCritical,
				Subject: gen.Subject{Type: gen.SubjectTypeUnit, Name: name}, Summary: name + " has failed.",
			}}}
		}
		fleet.Hosts = append(fleet.Hosts, h)
	}
	return fleet
}

var _ = Describe("The triage of 10,000 troubled hosts", func() {
	DescribeTable("stays small, and counts all that it leaves off",
		func(padding string) {
			r := classify.FleetTriage(troubledFleet(10_000, padding), gen.FleetTriageInput{})
			Expect(len(Must(json.Marshal(r)))).To(BeNumerically("<=", limit.FleetAnswerBytes))
			Expect(r).To(And(golden.FitSchemaOf(gen.FleetTriageName), golden.Say("summary", "left off")))
			Expect(r.Findings[0].Kind).To(BeEquivalentTo(gen.FindingKindUnitFailed))
			Expect(len(r.Findings) + int(*r.Omitted)).To(Equal(10_000))
			Expect(len(r.NotChecked) + int(*r.OmittedNotChecked)).To(Equal(10_000 - len(gen.FleetUnreachableValues)))
		},
		Entry("with short names", ""),
		Entry("with long names", strings.Repeat("é", 115)),
		Entry("with names that must be escaped", strings.Repeat(`"`, 200)),
	)

	It("still names every way in which a host was not reached", func() {
		r := classify.FleetTriage(troubledFleet(10_000, ""), gen.FleetTriageInput{})
		for _, why := range gen.FleetUnreachableValues {
			Expect(r.Findings).To(ContainElement(HaveField("Unreachable", Equal(&why))))
		}
	})

	It("still has the first warning, after all that is critical", func() {
		fleet := troubledFleet(10_000, "")
		fleet.Hosts[5000].Findings[0].Severity = gen.FindingSeverityWarning
		Expect(classify.FleetTriage(fleet, gen.FleetTriageInput{}).Findings).
			To(ContainElement(golden.Have(`{"severity": "warning", "hosts": ["host5000"]}`)))
	})

	It("does not depend on their order", func() {
		fleet := troubledFleet(10_000, "")
		before := classify.FleetTriage(fleet, gen.FleetTriageInput{})
		slices.Reverse(fleet.Hosts)
		Expect(classify.FleetTriage(fleet, gen.FleetTriageInput{})).To(Equal(before))
	})
})

func BenchmarkFleetTriage(b *testing.B) {
	for _, size := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			fleet := troubledFleet(size, "")
			for b.Loop() {
				classify.FleetTriage(fleet, gen.FleetTriageInput{})
			}
		})
	}
}

var _ = DescribeTable("A Guardian that Prometheus reports as healthy", func(conflicting bool, want gen.Status) {
	reported := gen.ScrapedHostGuardian{Status: string(gen.StatusHealthy), Conflicting: conflicting}
	Expect(classify.ReportedHost(gen.FleetHost{}, reported).Status).To(Equal(want))
},
	Entry("is healthy", false, gen.StatusHealthy),
	Entry("is unknown if Prometheus has another verdict of it too", true, gen.StatusUnknown),
)
