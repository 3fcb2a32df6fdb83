package web

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
)

var _ = Describe("The metrics", func() {
	It("have each series once, escaped, and no metric without a series", func() {
		odd := gen.Sample{Measure: gen.Measure{Metric: gen.MetricDiskUsedPercent, Subject: "/a\"b\\c\n\xff"}, Value: 25}
		text, err := metricsOf(&gen.Overview{Status: gen.StatusCritical, Host: "web1", Polls: 3, Samples: []gen.Sample{odd, odd}}, "1.2.3").text()
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.Split(string(text), "\n")).To(ContainElements(
			`guardian_status{status="CRITICAL"} 1`,
			`guardian_status{status="HEALTHY"} 0`,
			`guardian_disk_used_ratio{mount="/a\"b\\c\n`+"\ufffd"+`"} 0.25`,
			`guardian_build_info{version="1.2.3",host="web1"} 1`,
			`# TYPE guardian_polls_total counter`,
			`guardian_polls_total 3`,
		))
		Expect(strings.Count(string(text), "guardian_disk_used_ratio{")).To(Equal(1))
		Expect(string(text)).NotTo(ContainSubstring("guardian_site_up"))
	})
})
