package action

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	. "guardian/internal/testkit"
	"guardian/internal/topology"
	"guardian/tools/specgen/golden"
)

var _ = Describe("A plan", func() {
	site := gen.Finding{Severity: gen.FindingSeverityCritical, Subject: gen.Subject{Type: gen.SubjectTypeSite, Name: "a.test"}, Summary: "It is down."}
	works := func(context.Context) (Verify, error) {
		return func(context.Context) (string, error) { return "changed", nil }, nil
	}
	// run takes the findings of each look in turn, and repeats the last.
	run := func(ctx context.Context, looks [][]gen.Root, changes ...Change) []gen.Outcome {
		p := &Plan{changes: changes, actor: Actor{Files: &evidence.Files{}, Deadline: time.Hour}}
		if looks != nil {
			p.actor.Look = func(context.Context) Sight {
				seen := Sight{Map: topology.Build(topology.Scene{}), Findings: looks[0]}
				looks = looks[min(1, len(looks)-1):]
				return seen
			}
		}
		for range changes {
			p.tasks = append(p.tasks, &Task{plan: p})
		}
		return p.Run(ctx)
	}

	It("gives a step that panics an unknown outcome, and goes on to the next", func(ctx context.Context) {
		CaptureLog()
		outcomes := run(ctx, nil, Change{Apply: func(context.Context) (Verify, error) { panic("a bug") }}, Change{}, Change{Apply: works})
		Expect(outcomes).To(golden.Have(`[{"status": "UNKNOWN"}, {"status": "FAILED"}, {"status": "DONE"}]`))
		Expect(outcomes[0]).To(golden.Say("error", "bug in Guardian"))
		Expect(outcomes[1]).To(golden.Say("error", "not tried"))
	})

	DescribeTable("takes a change back",
		func(ctx context.Context, before, after []gen.Root, want bool) {
			reverted := false
			revert := func(context.Context) error { reverted = true; return nil }
			run(ctx, [][]gen.Root{before, after}, Change{Apply: works, Revert: revert})
			Expect(reverted).To(Equal(want))
		},
		Entry("if a site has gone down", nil, []gen.Root{{Finding: site}}, true),
		Entry("but not for one that was down before", []gen.Root{{Finding: site}}, []gen.Root{{Finding: site}}, false),
		Entry("and not if all is well", nil, nil, false),
	)
})

var _ = DescribeTable("A request says the same as its call's arguments",
	func(tool, arguments, stored string) {
		request := Must(RequestOf(tool, jsontext.Value(arguments)))
		Expect(string(encode(request))).To(MatchJSON(stored))
		Expect(RequestOf(tool, Must(ArgumentsOf(request, new("far"))))).To(Equal(request))
	},
	Entry(nil, "systemd_enable", `{"units": ["a"], "now": false, "dry_run": true}`, `{"tool": "systemd_enable", "targets": ["a"]}`),
	Entry(nil, "systemd_enable", `{"units": ["a", "b"], "now": true}`, `{"tool": "systemd_enable", "targets": ["a", "b"], "now": true}`),
	Entry(nil, "systemd_daemon_reload", `{}`, `{"tool": "systemd_daemon_reload", "targets": ["systemd"]}`),
	Entry(nil, "docker_restart", `{"container": "a", "more": 1}`, `{"tool": "docker_restart", "targets": ["a"], "arguments": {"more": 1}}`),
)
