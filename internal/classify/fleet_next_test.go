package classify_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/classify"
)

var _ = Describe("A finding's next step", func() {
	tool, command := gen.NextStep{Tool: new("host_disks")}, func(line string) gen.NextStep { return gen.NextStep{Command: &line} }
	DescribeTable("leads to the finding's own host",
		func(step gen.NextStep, name *string, address string, want gen.NextStep) {
			f := gen.Finding{Next: step}
			placed := classify.WithStepsOnHost(gen.Root{Finding: f, Effects: []gen.RootEffects{{Finding: f}}}, name,
				gen.FleetIdentity{Address: address})
			Expect([]gen.NextStep{placed.Next, placed.Effects[0].Next}).To(HaveEach(want))
		},
		Entry("a tool of the only host", tool, nil, "web1", tool),
		Entry("a tool among several", tool, new("db"), "", gen.NextStep{Tool: tool.Tool, Arguments: &gen.NextStepArguments{Host: new("db")}}),
		Entry("a command on this machine", command("df -i /"), new("local"), "", command("df -i /")),
		Entry("a command elsewhere", command("ps aux | head"), nil, "web1", command("ssh web1 'ps aux | head'")),
		Entry("one that needs a terminal", command("sudo true"), nil, "web1", command("ssh -t web1 'sudo true'")),
		Entry("a command of Guardian's, which is not installed there",
			command("guardian doctor"), new("db"), "db1", command("guardian doctor --host db")),
	)
})

var _ = Describe("A host that a poll cannot reach", func() {
	It("is unknown, with a critical finding whose next step uses the configured ssh_config", func() {
		r := classify.UnreachableTriage(gen.FleetUnreachableLogin, gen.FleetIdentity{Address: "db", SSHConfig: "/my hosts"})
		Expect(r.Status).To(Equal(gen.StatusUnknown))
		Expect(r.Findings).To(HaveExactElements(And(
			HaveField("Severity", gen.FindingSeverityCritical), HaveField("Next.Command", HaveValue(Equal("ssh -v -F '/my hosts' db true"))))))
	})
})
