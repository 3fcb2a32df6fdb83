package collect

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
)

var _ = DescribeTable("A listening port that a restarting container publishes",
	func(process string, others []gen.Container, kept int) {
		all := append([]gen.Container{{Name: "app", State: "restarting", Published: []int64{8000}}}, others...)
		ports := gen.Ports{Listeners: []gen.Listener{
			{Port: 8000, Owner: &gen.Owner{Process: process}},
			{Port: 2376, Owner: &gen.Owner{Process: "dockerd"}},
		}}
		NameForwarders(all, ports)
		Expect(withoutRestarting(all, ports.Listeners)).To(HaveLen(kept))
	},
	Entry("is left out if the runtime held it between two crashes", "docker-proxy", nil, 1),
	Entry("stays if another program has taken it", "nginx", nil, 2),
	Entry("stays if a running container has taken it", "docker-proxy",
		[]gen.Container{{Name: "other", State: "running", Published: []int64{8000}}}, 2),
)
