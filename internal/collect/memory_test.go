package collect

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/stamp"
	"guardian/internal/testkit"
)

func TestCollect(t *testing.T) { testkit.Run(t, "Collect") }

var _ = DescribeTable("The reply to a request", func(later time.Duration, isReused bool) {
	var m memory
	sent := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	m.noteProbe("shop", gen.Probe{StartedAt: stamp.At(sent)})
	m.recall(sent.Add(later))
	_, found := m.recentProbe("shop", sent.Add(later))
	Expect(found).To(Equal(isReused))
},
	Entry("is reused for 30 seconds", 30*time.Second-time.Millisecond, true),
	Entry("is then asked for again", 30*time.Second, false),
	Entry("is asked for again when the clock has been set back", -time.Hour, false),
)
