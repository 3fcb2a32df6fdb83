package stamp_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/stamp"
	. "guardian/internal/testkit"
)

func TestStamp(t *testing.T) { Run(t, "Times") }

var _ = Describe("A time", func() {
	inIndia := time.Date(2026, time.March, 1, 14, 30, 0, 123_456_789, time.FixedZone("IST", 5*3600+1800))

	It("is written in UTC to the millisecond, and reads back equal", func() {
		at := stamp.At(inIndia)
		Expect(at.String()).To(Equal("2026-03-01T09:00:00.123Z"))
		Expect(stamp.Parse(at.String())).To(BeIdenticalTo(at))
	})

	DescribeTable("keeps its spelling through JSON", func(text string) {
		var at stamp.Time
		Expect(json.Unmarshal([]byte(text), &at)).To(Succeed())
		Expect(json.Marshal(at)).To(BeEquivalentTo(text))
	},
		Entry(nil, `"2026-03-01T09:00:00Z"`),
		Entry(nil, `"2026-03-01T09:00:00.000Z"`),
		Entry(nil, `"2026-03-01T14:30:00.5+05:30"`),
		Entry(nil, `""`),
	)

	It("may have escapes in JSON", func() {
		var at stamp.Time
		Expect(json.Unmarshal([]byte(`"2026-03-01T14:30:00\u002b05:30"`), &at)).To(Succeed())
		Expect(at.Hour()).To(Equal(9))
	})

	DescribeTable("is refused", func(text string) {
		Expect(stamp.Parse(text)).Error().To(MatchError(stamp.ErrNoSuchTime))
	},
		Entry("on a day that does not exist", "2026-02-30T00:00:00Z"),
		Entry("beyond the year 9999 in UTC", "9999-12-31T23:00:00-05:00"),
		Entry("without a zone", "2026-03-01T09:00:00"),
	)

	It("is ordered by its moment, not by its spelling", func() {
		first, second := TimeAt("2026-03-01T09:00:00Z"), TimeAt("2026-03-01T09:00:00.500Z")
		Expect(stamp.Compare(first, second)).To(Equal(-1))
		Expect(stamp.Later(first, second)).To(Equal(second))
		Expect(stamp.Earlier(second, first)).To(Equal(first))
	})

	It("is absent if it was never set", func() {
		Expect(stamp.IfSet(time.Time{})).To(BeNil())
		Expect(stamp.IfSet(time.Unix(0, 0))).To(BeNil())
		Expect(stamp.OrZero(nil)).To(BeZero())
	})
})
