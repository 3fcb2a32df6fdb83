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
	// checked is a host with one check, whose address gives a status.
	checked := func(status int64) Observation {
		results := []gen.Check{{Name: "shop", Kind: gen.CheckKindHTTP, HTTPStatus: &status}}
		return Observation{Map: topology.Build(topology.Scene{Checks: gen.Checks{Results: results}})}
	}
	works := func(context.Context) (Verify, error) {
		return func(context.Context) (string, error) { return "changed", nil }, nil
	}
	// run takes each look in turn, and repeats the last.
	run := func(ctx context.Context, looks []func() Observation, changes ...Change) []gen.Outcome {
		p := &Plan{changes: changes, actor: Actor{Files: &evidence.Files{}, Deadline: time.Second}}
		if looks != nil {
			p.actor.ReadHost = func(context.Context) Observation {
				look := looks[0]
				looks = looks[min(1, len(looks)-1):]
				return look()
			}
		}
		for range changes {
			p.tasks = append(p.tasks, &Task{plan: p, Step: gen.Step{Verbs: []gen.Verb{gen.VerbRestart}}, Mends: []gen.Subject{{Name: "shop"}}})
		}
		outcomes := p.Run(ctx)
		p.Confirm(ctx, outcomes)
		return outcomes
	}

	It("gives a step that panics an unknown outcome, and goes on to the next", func(ctx context.Context) {
		CaptureLog()
		outcomes := run(ctx, nil, Change{Apply: func(context.Context) (Verify, error) { panic("a bug") }}, Change{}, Change{Apply: works})
		Expect(outcomes).To(golden.Have(`[{"status": "UNKNOWN"}, {"status": "FAILED"}, {"status": "DONE"}]`))
		Expect(outcomes[0]).To(golden.Say("error", "bug in Guardian"))
		Expect(outcomes[1]).To(golden.Say("error", "not tried"))
	})

	DescribeTable("takes a change back",
		func(ctx context.Context, before, after int64, want bool) {
			reverted := false
			revert := func(context.Context) error { reverted = true; return nil }
			looks := []func() Observation{func() Observation { return checked(before) }, func() Observation { return checked(after) }}
			run(ctx, looks, Change{Apply: works, Revert: revert})
			Expect(reverted).To(Equal(want))
		},
		Entry("if a check has begun to fail", int64(200), int64(500), true),
		Entry("but not for one that failed before", int64(500), int64(500), false),
		Entry("and not if all is well", int64(200), int64(200), false),
	)

	It("calls nothing done if the look afterwards panics, and keeps a failure as a failure", func(ctx context.Context) {
		CaptureLog()
		outcomes := run(ctx, []func() Observation{func() Observation { panic("a bug") }}, Change{Apply: works}, Change{})
		Expect(outcomes).To(golden.Have(`[{"status": "UNKNOWN", "success": false}, {"status": "FAILED"}]`))
		Expect(outcomes).To(HaveEach(And(golden.Have(`{"verified": {"finding": "unknown"}}`), golden.Say("error", "bug in Guardian"))))
	})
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
