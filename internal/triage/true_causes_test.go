package triage_test

import (
	"fmt"

	"pgregory.net/rapid"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/testkit"
	"guardian/internal/topology"
	"guardian/internal/triage"
)

// A simulatedOutage is a host on which some units were broken, and the units that need them went down too. What caused what is
// known from the simulation, so links can be checked without the table in spec/findings that makes them.
type simulatedOutage struct {
	units  []gen.Service
	broken []string            // the units that failed by themselves
	causes map[string][]string // for each other unit that is down, the units that it requires and that are down
}

// simulateOutage draws units that require earlier ones, and breaks some of those that could have started.
func simulateOutage(t *rapid.T) simulatedOutage {
	outage := simulatedOutage{causes: map[string][]string{}}
	for i := range rapid.IntRange(2, 7).Draw(t, "units") {
		name := fmt.Sprint("u", i, ".service")
		unit := gen.Service{Wanted: true, Unit: gen.Unit{Name: name, LoadState: "loaded", HasRun: true, ActiveState: "active"}}
		for _, earlier := range outage.units {
			if rapid.IntRange(0, 2).Draw(t, "requires") > 0 {
				continue
			}
			unit.Dependencies = append(unit.Dependencies, gen.ListedUnit{Unit: earlier.Name, Load: "loaded", Active: earlier.ActiveState})
			if earlier.ActiveState != "active" {
				outage.causes[name] = append(outage.causes[name], earlier.Name)
			}
		}
		switch {
		case outage.causes[name] != nil:
			unit.ActiveState = "inactive"
		case rapid.Bool().Draw(t, "broken"):
			unit.ActiveState = "failed"
			outage.broken = append(outage.broken, name)
		}
		outage.units = append(outage.units, unit)
	}
	return outage
}

var _ = Describe("Triage of a simulated outage", func() {
	It("names the units that were broken as the roots, and blames each other unit on one that really kept it down", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g := NewWithT(t)
			outage := simulateOutage(t)
			scene := topology.Scene{Services: gen.Services{Units: outage.units}, Thresholds: gen.DefaultThresholds()}
			scene.Clock.Now = testkit.TimeAt("2026-03-01T09:00:00.000Z")
			scene.Release.Gap = new(gen.GapNotConfigured)

			var roots []string
			effects := 0
			for _, root := range triage.JudgeScene(scene).Findings {
				roots = append(roots, root.Subject.Name)
				for _, effect := range root.Effects {
					g.Expect(outage.causes[effect.Subject.Name]).To(ContainElement(effect.CausedBy))
					effects++
				}
			}
			g.Expect(roots).To(ConsistOf(outage.broken))
			g.Expect(effects).To(Equal(len(outage.causes)))
		})
	})
})
