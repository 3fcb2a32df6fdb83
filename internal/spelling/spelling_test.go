package spelling_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen/limit"
	"guardian/internal/spelling"
	. "guardian/internal/testkit"
)

func TestSpelling(t *testing.T) { Run(t, "Spelling") }

// spells checks each text against its spelling, and that the others are refused.
func spells(read func(string) (string, bool), spellings map[string]string, refused ...string) {
	for text, want := range spellings {
		It("reads "+text+" as "+want, func() {
			got, ok := read(text)
			Expect(ok).To(BeTrue())
			Expect(got).To(Equal(want))
		})
	}
	for _, text := range refused {
		It(`refuses "`+text+`"`, func() {
			_, ok := read(text)
			Expect(ok).To(BeFalse())
		})
	}
}

var _ = Describe("A duration", func() {
	spells(spelling.Duration, map[string]string{
		"90s": "90s", "24h": "24h", "1.5d": "1.5d", "15min": "15m", "15 MIN": "15m", "1h 30min": "1h30m", "2H": "2h", "90 seconds": "1m30s",
		"1 hour, 30 minutes": "1h30m", "1 day and 2 hours": "1d2h", "2w": "14d", "500ms": "0.5s", ".5h": "30m", "0": "0s", "604800s": "7d",
		"1y": "365d6h", "1 month": "30d10h30m", "PT15M": "15m", "P1DT12H": "1d12h", " 5m ": "5m",
	}, "", "600", "15M", "1h30", "1,5h", "1:30", "-5m", "5m ago", "h", "P", "P1M", "5 parsecs", "1.2.3s", "9999999999999 years")
})

var _ = Describe("A time in the past", func() {
	spells(spelling.Ago, map[string]string{"-1h": "-1h", "-15min": "-15m", "2 hours ago": "2h", "7 days": "7d"},
		"ago", "-", "-2h ago", "+2h")
})

var _ = Describe("A time", func() {
	spells(spelling.Time, map[string]string{
		"2026-01-31T09:30:00.5Z": "2026-01-31T09:30:00.5Z", "2026-01-31 09:30:00 UTC": "2026-01-31T09:30:00Z",
		"2026-01-31 09:30 +0530": "2026-01-31T09:30:00+05:30", "2026-01-31t09:30:10-05": "2026-01-31T09:30:10-05:00",
	}, "2026-01-31", "2026-01-31 09:30", "2026-01-31 09:30 IST", "01/02/2026 09:30Z")
})

var _ = Describe("A size", func() {
	spells(spelling.Size, map[string]string{
		"200M": "200M", "200MB": "200M", "200 MiB": "200M", "200m": "200M", "512kB": "512K", "1Gi": "1G", "1.5G": "1536M", "2TB": "2048G",
		"0.1M": "103K",
	}, "", "200", "1,5G", "M", "-1M", "200 MX", "10%")
})

var _ = Describe("A value of an enum", func() {
	spells(func(text string) (string, bool) { return spelling.OneOf(text, []string{"allow", "ok", "OK"}) },
		map[string]string{"Allow": "allow", "ALLOW": "allow", "ok": "ok", "OK": "OK"}, "Ok", "allowed", "")
})

var _ = It("takes no duration beyond the spec's limit", func() {
	longest := limit.LongestDuration.Hours()
	_, fits := spelling.Length(fmt.Sprintf("%.0fh", longest))
	Expect(fits).To(BeTrue())
	_, fits = spelling.Length(fmt.Sprintf("%.0fh", longest+1))
	Expect(fits).To(BeFalse())
})
