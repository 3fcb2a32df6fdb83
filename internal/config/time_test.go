package config_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen/limit"
	"guardian/internal/config"
)

var _ = DescribeTable("A moment that is given as a duration",
	func(text string, ago time.Duration) {
		now := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
		Expect(config.ParseDuration(text)).To(Equal(ago))
		Expect(config.ParseMoment(text, now)).To(Equal(now.Add(-ago)))
	},
	Entry(nil, "0.5s", 500*time.Millisecond), Entry(nil, "1d2h30m", 26*time.Hour+30*time.Minute), Entry(nil, "-1h30m", 90*time.Minute),
	Entry(nil, "99999d", limit.LongestDuration),
)
