package classify_test

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"guardian/gen"
	"guardian/internal/classify"
	. "guardian/internal/testkit"
)

// The examples and boundaries of each classifier are generated from its spec, into gen/.
func TestClassify(t *testing.T) { Run(t, "Classify") }

var _ = Describe("Host verdicts", func() {
	It("are never good news when a figure is missing or impossible", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			whole := rapid.Ptr(rapid.Int64Range(-1, 100), true)
			figure := rapid.Ptr(rapid.Float64Range(-1, 100), true)
			host := gen.HostSample{
				UptimeSeconds: figure.Draw(t, "uptime"), LoadAverage1m: figure.Draw(t, "load"), CPUCount: whole.Draw(t, "cpus"),
				MemoryTotalBytes: whole.Draw(t, "total"), MemoryFreeBytes: whole.Draw(t, "free"),
			}
			if rapid.Bool().Draw(t, "limited") {
				host.CgroupMemory = &gen.HostSampleCgroupMemory{LimitBytes: whole.Draw(t, "limit"), FreeBytes: whole.Draw(t, "room")}
			}
			sound := host.UptimeSeconds != nil && *host.UptimeSeconds >= 0 &&
				host.LoadAverage1m != nil && *host.LoadAverage1m >= 0 && host.CPUCount != nil && *host.CPUCount > 0 &&
				host.MemoryTotalBytes != nil && host.MemoryFreeBytes != nil && *host.MemoryTotalBytes > 0 &&
				*host.MemoryFreeBytes >= 0 && *host.MemoryFreeBytes <= *host.MemoryTotalBytes

			limits, none := gen.DefaultThresholds(), gen.Reading{Gap: new(gen.GapNotConfigured)}
			statuses := []gen.Status{
				classify.VPSHealth(host, limits).Status,
				classify.VPSIncidentSummary(host, gen.History{}, gen.Clock{}, limits).Status,
				classify.VPSWhyDown(host, gen.ReleaseReading{Reading: none}, gen.DockerReading{Reading: none}, gen.Checks{}, limits).Status,
			}
			if !sound {
				NewWithT(t).Expect(statuses).To(HaveEach(gen.StatusUnknown))
			} else if host.CgroupMemory == nil {
				NewWithT(t).Expect(statuses).NotTo(ContainElement(gen.StatusUnknown))
			}
		})
	})
})

var _ = Describe("A log line", func() {
	DescribeTable("keeps its category however it is dressed",
		func(line string) { Expect(classify.LogLine(line)).To(Equal(gen.LogCategoryDiskFull)) },
		Entry("in capitals", "NO SPACE LEFT ON DEVICE"),
		Entry("with no-break spaces", "no\u00a0space\u00a0left"),
		Entry("in colour", "\x1b[1;31mENOSPC\x1b[0m"),
		Entry("on the last of several lines", "Traceback:\r\n\tFile \"a.py\"\nOSError: No space left on device"),
		Entry("escaped inside JSON", `{"msg":"write \"\/var\/timeout\" failed:\nno space left on device"}`),
	)

	It("gets the category that the outside cases give it", func() {
		cases, err := os.ReadFile(InRepository("../shared/cases/log-lines.jsonl"))
		if err != nil {
			Skip("../shared/cases/log-lines.jsonl, which is kept outside the repository, is not here")
		}
		var wrong []string
		for line := range strings.Lines(string(cases)) {
			var c struct {
				Message  string `json:"message"`
				Category string `json:"category"`
			}
			Expect(json.Unmarshal([]byte(line), &c)).To(Succeed())
			if got := string(classify.LogLine(c.Message)); got != strings.Replace(c.Category, "NONE", "UNKNOWN", 1) {
				wrong = append(wrong, got+" for "+line)
			}
		}
		Expect(cases).NotTo(BeEmpty())
		Expect(wrong).To(BeEmpty())
	})
})

func BenchmarkLogLine(b *testing.B) {
	for _, c := range []struct{ name, line string }{
		{"ordinary", `time="2026-03-01T09:00:00Z" level=info msg="request completed" path=/cart status=200 duration=12ms`},
		{"fault", `2026/03/01 09:00:00 [error] 7#7: *3 upstream timed out (110: Connection timed out) while reading response header`},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				classify.LogLine(c.line)
			}
		})
	}
}
