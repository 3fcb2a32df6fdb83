package classify_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/classify"
)

var _ = Describe("A calm host", func() {
	host := gen.HostSample{
		UptimeSeconds: new(1000.0), LoadAverage1m: new(0.1), CPUCount: new(int64(2)),
		MemoryTotalBytes: new(int64(100)), MemoryFreeBytes: new(int64(50)),
	}
	noFile := gen.Reading{Gap: new(gen.GapNotConfigured)}
	verdicts := func(docker gen.DockerReading) []gen.Status {
		return []gen.Status{
			classify.VPSWhyDown(host, gen.ReleaseReading{Reading: noFile}, docker, gen.Checks{}, gen.DefaultThresholds()).Status,
			classify.GetSystemStatus(host, gen.Checks{}, docker, gen.Environment{}, gen.DefaultThresholds()).Status,
		}
	}

	It("is healthy without its containers only if it has no runtime", func() {
		for _, gap := range gen.GapValues {
			want := gen.StatusUnknown
			if gap == gen.GapNotConfigured || gap == gen.GapMissing || gap == gen.GapUnsupported {
				want = gen.StatusHealthy
			}
			found := gen.DockerReading{Reading: gen.Reading{Live: new(gen.SourceDocker), Gap: &gap}, Discovered: true}
			Expect(verdicts(found)).To(HaveEach(want), string(gap))
		}
	})

	It("is unknown whatever keeps a docker-health file from being read", func() {
		for _, gap := range gen.GapValues {
			if gap != gen.GapNotConfigured {
				Expect(verdicts(gen.DockerReading{Reading: gen.Reading{Gap: &gap}})).To(HaveEach(gen.StatusUnknown), string(gap))
			}
		}
	})

	DescribeTable("has a system status that follows its cache",
		func(gap gen.Gap, want gen.Status) {
			docker, cache := gen.DockerReading{Reading: noFile}, gen.Environment{CacheGap: &gap}
			Expect(classify.GetSystemStatus(host, gen.Checks{}, docker, cache, gen.DefaultThresholds()).Status).To(Equal(want))
		},
		Entry("which does not exist yet", gen.GapMissing, gen.StatusHealthy),
		Entry("which is on a mount that hangs", gen.GapTimedOut, gen.StatusUnknown),
		Entry("which may not be read", gen.GapDenied, gen.StatusUnknown),
	)
})

var _ = DescribeTable("The diagnosis of a unit that runs says when triage lacked evidence",
	func(status gen.Status, findings []gen.Finding, says bool) {
		result := classify.WithTriage(gen.SystemdDiagnoseResult{Unit: "api.service"}, status, findings)
		Expect(ContainElement(gen.SystemdDiagnoseCaveatTriageIncomplete).Match(result.Limitations)).To(Equal(says))
	},
	Entry("not when triage is healthy", gen.StatusHealthy, nil, false),
	Entry("when it is unknown", gen.StatusUnknown, nil, true),
	Entry("when a source hangs", gen.StatusWarning, []gen.Finding{{Kind: gen.FindingKindSourceHung}}, true),
)
