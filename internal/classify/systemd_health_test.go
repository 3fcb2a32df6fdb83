package classify_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/classify"
)

var _ = DescribeTable("The trend of probes, against a day at 80%",
	func(answeredOf1000 int, want string) {
		probes := gen.SourceProbes{
			HourProbes: gen.ReadTotals{Count: 1000, Answered: int64(answeredOf1000)}, DayProbes: gen.ReadTotals{Count: 10, Answered: 8},
		}
		Expect(classify.SystemdHealth(probes).History.HealthTrend).To(Equal(want))
	},
	Entry(nil, 901, "improving"), Entry(nil, 900, "stable"), Entry(nil, 700, "stable"), Entry(nil, 699, "degrading"),
)
