package golden_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/next"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestGolden(t *testing.T) { Run(t, "Matchers of the golden specs") }

var _ = DescribeTable("A step",
	func(step gen.NextStep, callable bool) {
		finding := gen.Finding{Next: step}
		for _, root := range []gen.Root{
			{Finding: finding},
			{Effects: []gen.RootEffects{{Finding: finding}}},
			{Fix: &gen.RootFix{NextStep: step}},
		} {
			Expect(golden.HaveCallableSteps().Match(gen.HostTriageResult{Findings: []gen.Root{root}})).To(Equal(callable))
		}
	},
	Entry("may be a command alone", next.Command("df"), true),
	Entry("may call a tool with its arguments", next.Call(gen.SystemdDiagnoseName, gen.NextStepArguments{Unit: new("web")}), true),
	Entry("may name a host", next.Call(gen.HostTriageName, gen.NextStepArguments{Host: new("web1")}), true),
	Entry("may not name an unknown tool", next.Tool("host_triag"), false),
	Entry("may not leave out a required argument", next.Tool(gen.SystemdDiagnoseName), false),
	Entry("may not give another tool's argument", next.Call(gen.HostTriageName, gen.NextStepArguments{Unit: new("web")}), false),
	Entry("may not give a value that is refused", next.Call(gen.SystemdDiagnoseName, gen.NextStepArguments{Unit: new("a b")}), false),
	Entry("may not have arguments without a tool", gen.NextStep{Arguments: &gen.NextStepArguments{}}, false),
)
