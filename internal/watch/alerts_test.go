package watch

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
)

var _ = DescribeTable("An alert says that the model was skipped",
	func(modelError string, event gen.IncidentEvent, says OmegaMatcher) {
		Expect(modelSkipped(gen.Remediation{ModelError: modelError}, event, nil)).To(says)
	},
	Entry("when the agent gives up", "HTTP 401", gen.IncidentEventEscalated, ContainSubstring("could not be asked (HTTP 401)")),
	Entry("but not if it answered", "", gen.IncidentEventEscalated, BeEmpty()),
	Entry("nor in news that is not of the agent", "HTTP 401", gen.IncidentEventRecovered, BeEmpty()),
)
