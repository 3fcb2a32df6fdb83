package impact_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/topology"
	"guardian/internal/triage/impact"
	"guardian/tools/specgen/golden"
)

var _ = Describe("An app that no proxy reaches, and so is a site of its own", func() {
	// with gives a host whose blog is known to speak HTTP, and answers at its own port.
	with := func(alter func(*gen.Proxy)) impact.View {
		s := well.scene()
		s.Services.Units[1].Listens = []gen.Address{{Port: 8001, Wire: gen.WireHTTP}}
		s.Stack.Probes = append(s.Stack.Probes, golden.Given[gen.Probe](`{"url": "http://127.0.0.1:8001/", "wire": "http",
			"address": "127.0.0.1:8001", "startedAt": "2026-03-01T08:59:59.000Z", "endedAt": "2026-03-01T08:59:59.100Z",
			"outcome": "answered", "status": 200}`))
		alter(s.Services.Units[2].Proxy)
		return viewOf(s)
	}
	asItIs := func(*gen.Proxy) {}
	ownSite := ContainElement(WithTransform(func(s *topology.Site) string { return s.Name }, Equal("*:8001")))

	It("is not lost when a mended proxy reaches it again", func() {
		before := with(func(p *gen.Proxy) { p.Sites[1].Routes[0].Backends[0].Port = 9999 })
		Expect(before.Map.Sites).To(ownSite)
		fault, _ := impact.Change{}.Worse(before, with(asItIs))
		Expect(fault).To(BeEmpty())
	})

	It("is not the new name of a site that was deleted", func() {
		after := with(func(p *gen.Proxy) { p.Sites = p.Sites[:1] })
		Expect(after.Map.Sites).To(ownSite)
		fault, _ := impact.Change{}.Worse(with(asItIs), after)
		Expect(fault).To(Equal("blog.example no longer works"))
	})
})
