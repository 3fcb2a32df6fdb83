package triage_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/testkit"
	"guardian/internal/topology"
	"guardian/internal/triage"
	"guardian/tools/specgen/golden"
)

func TestTriage(t *testing.T) { testkit.Run(t, "Triage") }

func judge(services gen.Services, disks gen.Disks) gen.HostTriageResult {
	scene := topology.Scene{Services: services, Disks: disks, Thresholds: gen.DefaultThresholds()}
	scene.Clock.Now = testkit.TimeAt("2026-03-01T09:00:00.000Z")
	scene.Release.Gap = new(gen.GapNotConfigured)
	return triage.JudgeScene(scene)
}

// tangle draws units that are in any state, require each other in any way, and name the same port.
func tangle(t *rapid.T) (units []gen.Service) {
	for i := range rapid.IntRange(1, 6).Draw(t, "units") {
		s := gen.Service{Wanted: rapid.Bool().Draw(t, "wanted")}
		s.Listens = []gen.Address{{Port: int64(3000 + i%2)}}
		s.Unit = gen.Unit{Name: fmt.Sprint("u", i, ".service"), LoadState: "loaded", HasRun: true}
		s.ActiveState = rapid.SampledFrom([]string{"active", "inactive", "failed"}).Draw(t, "state")
		s.Log = []gen.JournalEntry{{Time: testkit.TimeAt("2026-03-01T08:59:59.000Z"), Message: rapid.SampledFrom([]string{
			"ready", "No space left on device", "127.0.0.1:3000: connection refused", "127.0.0.1:3001: connection refused",
			"too many connections", "upstream timed out",
		}).Draw(t, "line")}}
		units = append(units, s)
	}
	for i := range units {
		for _, j := range rapid.SliceOfN(rapid.IntRange(0, len(units)-1), 0, 2).Draw(t, "requires") {
			units[i].Dependencies = append(units[i].Dependencies, gen.ListedUnit{Unit: units[j].Name, Load: "loaded", Active: units[j].ActiveState})
		}
	}
	return units
}

var _ = Describe("Triage", func() {
	It("shows every unit that is down once, and each effect after its cause", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g, units := NewWithT(t), tangle(t)
			disk := gen.Mount{Path: "/", UsedBytes: 9, FreeBytes: rapid.Int64Range(0, 1).Draw(t, "free")}
			result := judge(gen.Services{Units: units}, gen.Disks{Mounts: []gen.Mount{disk}})
			shown := map[string]int{}
			for _, root := range result.Findings {
				kinds := map[string]gen.FindingKind{root.Subject.Name: root.Kind}
				g.Expect(classify.RuleOf(root.Kind).Subjects).To(ContainElement(root.Subject.Type))
				shown[root.Subject.Name]++
				for _, e := range root.Effects {
					g.Expect(kinds).To(HaveKey(e.CausedBy))
					kinds[e.Subject.Name] = e.Kind
					shown[e.Subject.Name]++
				}
			}
			for _, u := range units {
				if u.ActiveState == "failed" || (u.ActiveState == "inactive" && u.Wanted) {
					g.Expect(shown[u.Name]).To(Equal(1), u.Name)
				}
			}
		})
	})

	It("stays small when hundreds of units have failed, and counts the rest", func() {
		var services gen.Services
		for i := range 300 {
			failed := gen.Unit{Name: fmt.Sprint(i, ".service"), LoadState: "loaded", ActiveState: "failed"}
			services.Units = append(services.Units, gen.Service{Unit: failed})
		}
		Expect(judge(services, gen.Disks{})).To(And(
			HaveField("Findings", HaveLen(10)), golden.Have(`{"omitted": 290}`), golden.FitSchemaOf(gen.HostTriageName),
		))
	})

	It("keeps a name from the host one word in the command that it suggests", func() {
		result := judge(gen.Services{}, gen.Disks{Mounts: []gen.Mount{{Path: "/mnt/it's $(a)", Gap: new(gen.GapTimedOut)}}})
		Expect(result.Findings[0].Next.Command).To(HaveValue(HaveSuffix(` '/mnt/it'\''s $(a)'`)))
	})
})
