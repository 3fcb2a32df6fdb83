package catalog_test

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/pick"
	. "guardian/internal/testkit"
)

// answering is the real catalog, in which every tool checks its arguments and then gives the same answer.
func answering(answer string, options catalog.Options) *catalog.Catalog {
	tools := slices.Clone(gen.Tools)
	for i := range tools {
		tools[i].Call = func(_ context.Context, _ *gen.Toolsets, decode func(any) error) (any, error) {
			var arguments jsontext.Value
			if err := decode(&arguments); err != nil || answer == "" {
				return arguments, err
			}
			return jsontext.Value(answer), nil
		}
	}
	options.Deadline = func(string) time.Duration { return time.Hour }
	return Must(catalog.New(tools, nil, options))
}

func names(c *catalog.Catalog) []string {
	return pick.Each(c.Tools(), func(t *catalog.Tool) string { return t.Name })
}

func allowing(tools ...string) func(string) bool {
	return func(tool string) bool { return tools == nil || slices.Contains(tools, tool) }
}

var _ = Describe("The core toolset", func() {
	core := []string{catalog.CoreToolset}
	fleet := catalog.Hosts{Names: []string{"a", "b"}}

	It("lists triage first, no tool that overlaps it, and no more than its limit", func() {
		listed := names(answering("", catalog.Options{Toolsets: core, CouldAllow: allowing(), Hosts: fleet}))
		Expect(listed[0]).To(Equal(gen.HostTriageName))
		Expect(len(listed)).To(BeNumerically("<=", limit.CoreToolsListed))
		Expect(listed).To(ContainElements(gen.SystemdReloadName, gen.ActionStatusName))
		Expect(listed).NotTo(ContainElement(BeElementOf(gen.VPSHealthName, gen.SystemdDiagnoseName, gen.DockerLogsName)))
	})

	It("gives spare places to the fleet and to starting", func() {
		options := catalog.Options{Toolsets: core, CouldAllow: allowing(gen.SystemdStartName)}
		Expect(names(answering("", options))).To(And(ContainElement(gen.SystemdStartName), Not(ContainElement(gen.FleetTriageName))))
		options.Hosts = fleet
		Expect(names(answering("", options))).To(ContainElement(gen.FleetTriageName))
	})

	It("adds another toolset, and keeps every tool callable", func() {
		c := answering("", catalog.Options{Toolsets: []string{"vps", catalog.CoreToolset}})
		Expect(names(c)).To(ContainElements(gen.HostTriageName, gen.VPSHealthName))
		Expect(c.Lists(gen.SystemdTimersName)).To(BeFalse())
		Expect(c.Find(gen.SystemdTimersName)).Error().NotTo(HaveOccurred())
	})

	It("leaves the verdicts listed where there is no triage", func() {
		for _, options := range []catalog.Options{{Sealed: true}, {VerdictsOnly: true}} {
			whole := names(answering("", options))
			options.Toolsets = core
			Expect(names(answering("", options))).To(And(Equal(whole), ContainElement(gen.VPSHealthName)))
		}
	})

	DescribeTable("names only steps that its client can take",
		func(ctx context.Context, given, wanted string) {
			for toolset, answer := range map[string]string{catalog.CoreToolset: wanted, "host": given} {
				c := answering(given, catalog.Options{Toolsets: []string{toolset}, CouldAllow: allowing(gen.SystemdRestartName)})
				Expect(c.Call(ctx, &catalog.Caller{}, Must(c.Find(gen.HostTriageName)), nil)).To(BeEquivalentTo(answer))
			}
		},
		Entry("for a unit's log, on its host",
			`{"findings":[{"next":{"tool":"systemd_unit_status","arguments":{"units":["a"],"host":"b"}}}]}`,
			`{"findings":[{"next":{"tool":"host_read","arguments":{"unit":"a","host":"b"}}}]}`),
		Entry("for a fix, whose other fields stay",
			`{"fix":{"tool":"systemd_start","arguments":{"units":["a"]},"needsApproval":true}}`,
			`{"fix":{"tool":"systemd_restart","arguments":{"units":["a"]},"needsApproval":true}}`),
		Entry("for what no core tool shows",
			`{"next":{"tool":"systemd_health"}}`, `{"next":{"command":"guardian doctor"}}`),
		Entry("and leaves the rest as it is",
			`{"a":["next",{"tool":"systemd_health"}],"next":"12:00","fix":{"tool":"host_map"},"n":9007199254740993}`,
			`{"a":["next",{"tool":"systemd_health"}],"next":"12:00","fix":{"tool":"host_map"},"n":9007199254740993}`),
	)
})

// A recorder is an overseer that keeps the arguments which it was shown.
type recorder struct{ arguments string }

func (r *recorder) Oversee(ctx context.Context, _ *catalog.Catalog, tool *catalog.Tool, arguments []byte) (jsontext.Value, error) {
	r.arguments = string(arguments)
	return tool.Run(ctx, arguments)
}

var _ = Describe("An argument with two names", func() {
	call := func(ctx context.Context, tool, arguments string) (string, error) {
		c, seen := answering("", catalog.Options{CouldAllow: allowing()}), &recorder{}
		_, err := c.Call(ctx, &catalog.Caller{Overseer: seen}, Must(c.Find(tool)), []byte(arguments))
		return seen.arguments, err
	}

	DescribeTable("reaches the supervisor and the tool under the spec's name",
		func(ctx context.Context, tool, given, wanted string) {
			Expect(call(ctx, tool, given)).To(MatchJSON(wanted))
		},
		Entry(nil, gen.SystemdRestartName, `{"unit": "a"}`, `{"units": "a"}`),
		Entry(nil, gen.SystemdJournalTailName, `{"units": ["a"], "limit": 3}`, `{"unit": "a", "lines": 3}`),
		Entry(nil, gen.SystemdJournalQueryName, `{"units": ["a", "b"], "lines": 3}`, `{"unit": ["a", "b"], "limit": 3}`),
		Entry(nil, gen.DockerLogsName, `{"containers": "a"}`, `{"container": "a"}`),
	)

	DescribeTable("is refused",
		func(ctx context.Context, tool, given, says string) {
			_, err := call(ctx, tool, given)
			Expect(err).To(And(MatchError(catalog.ErrArguments), MatchError(ContainSubstring(says))))
		},
		Entry("under both names", gen.SystemdRestartName, `{"unit": "a", "units": "b"}`, "give one of them"),
		Entry("with two values for one", gen.SystemdDiagnoseName, `{"units": ["a", "b"]}`, "unit"),
		Entry("by a tool that takes neither", gen.HostDisksName, `{"limit": 1}`, "limit"),
	)
})
