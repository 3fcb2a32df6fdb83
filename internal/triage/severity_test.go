package triage_test

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/topology"
	"guardian/internal/triage"
	"guardian/internal/triage/rules"
	"guardian/tools/specgen/golden"
	"guardian/tools/specgen/spec"
)

// sceneOf returns the typical evidence, with the differences that an example gives.
func sceneOf(catalog *spec.Catalog, example *spec.Example) topology.Scene {
	var layers []string
	add := func(evidence string, value []byte) {
		layers = append(layers, fmt.Sprintf(`{"%s%s": %s}`, strings.ToUpper(evidence[:1]), evidence[1:], value))
	}
	for _, name := range strings.Fields(`clock host services containers disks processes ports stack certificates upkeep checks release
		trends environment quiet kernel firewall`) {
		evidence, _ := catalog.Evidence.Get(name)
		add(name, evidence.Typical)
	}
	for _, given := range example.Given {
		add(given.Name, given.Value)
	}
	scene := golden.Given[topology.Scene](layers...)
	scene.Thresholds = gen.DefaultThresholds()
	return scene
}

var _ = Describe("The severities of a kind of finding", func() {
	It("are in its spec", func() {
		for _, rule := range gen.FindingRules {
			Expect(rule.Severities).NotTo(BeEmpty(), "%s lists no severities", rule.Kind)
		}
	})

	It("are the only ones that a rule gives it, in the examples of every kind", func() {
		catalog, err := spec.Load(os.DirFS("../.."))
		Expect(err).NotTo(HaveOccurred())
		judged := 0
		for _, kind := range catalog.Kinds {
			for _, example := range kind.Examples {
				g := topology.Build(sceneOf(catalog, example))
				for _, rule := range rules.All {
					for _, f := range rule(g) {
						judged++
						Expect(classify.RuleOf(f.Kind).Severities).To(ContainElement(triage.StatusOf(gen.Finding{Severity: f.Severity})),
							"%s, in the example of %s that %s", f.Kind, kind.Name, example.It)
					}
				}
			}
		}
		Expect(judged).To(BeNumerically(">", len(catalog.Kinds)))
	})
})
