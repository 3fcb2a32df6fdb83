package toolset_test

import (
	"context"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/evidence/host"
	"guardian/internal/target"
	. "guardian/internal/testkit"
	"guardian/internal/toolset"
	"guardian/tools/specgen/golden"
)

func TestToolset(t *testing.T) { Run(t, "Toolsets") }

// hung is a machine whose kernel files never arrive.
type hung struct{ target.Local }

func (hung) Snapshot(ctx context.Context, _ target.Batch) (target.Snapshot, error) {
	<-ctx.Done()
	return target.Snapshot{}, ctx.Err()
}

var _ = Describe("The VPS toolset", func() {
	var (
		root    string
		sources toolset.Sources
		vps     gen.VPSToolset
	)
	BeforeEach(func() {
		root = Machine(nil)
		sources = toolset.NewSources(config.Settings{
			Procfs: root + "/proc", Sysfs: root + "/sys",
			Release:    config.Evidence{Path: InRepository("testdata/evidence/release-state.json")},
			Thresholds: gen.DefaultThresholds(),
		}, true, time.Now)
		vps = toolset.New(sources).VPS
	})
	changed := func(ctx context.Context) gen.VPSWhatChangedResult {
		return Must(vps.VPSWhatChanged(ctx, gen.VPSWhatChangedInput{}))
	}

	It("compares each sample with the previous good one, whichever tool took it", func(ctx context.Context) {
		first := changed(ctx)
		Write(root, Files{"proc/loadavg": "40 0 0"})
		Expect(vps.VPSIncidentSummary(ctx, gen.VPSIncidentSummaryInput{})).To(golden.Have(`{"observations": [{}, {}, {"status": "CHANGED"}]}`))
		Expect(changed(ctx)).To(golden.Have(`{"status": "NO_CHANGE", "observationsSinceBaseline": 3}`))

		Write(root, Files{"proc/loadavg": "0 0 0", "proc/uptime": Absent})
		Expect(changed(ctx)).To(golden.Have(`{"status": "UNKNOWN", "observationsSinceBaseline": 3}`))
		Write(root, Files{"proc/uptime": "9000 0"})
		Expect(vps.VPSHealth(ctx, gen.VPSHealthInput{})).To(golden.Have(`{"status": "HEALTHY"}`))
		last := changed(ctx)
		Expect(last).To(golden.Have(`{"observationsSinceBaseline": 4, "changes": [{"category": "cpu", "before": 20, "after": 0}]}`))
		Expect(last.BaselineCapturedAt).To(Equal(first.BaselineCapturedAt))
	})

	It("counts every one of many calls at once", func(ctx context.Context) {
		var calls sync.WaitGroup
		for range 50 {
			calls.Go(func() { _, _ = vps.VPSWhatChanged(ctx, gen.VPSWhatChangedInput{}) })
		}
		calls.Wait()
		Expect(changed(ctx).ObservationsSinceBaseline).To(BeEquivalentTo(51))
	})

	It("loses only the signals of a source that hangs", func(ctx context.Context) {
		sources.Host = host.NewSource(hung{})
		soon, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		result := Must(toolset.New(sources).VPS.VPSWhyDown(soon, gen.VPSWhyDownInput{}))
		Expect(result).To(golden.Have(`{"signals": [{"status": "UNKNOWN"}, {"status": "UNKNOWN"}, {"status": "HEALTHY"}, {"status": "OK"}]}`))
		Expect(result).To(golden.Say("signals", "did not answer in time"))
	})
})
