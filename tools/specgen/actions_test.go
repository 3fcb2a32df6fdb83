package main

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
	"guardian/tools/specgen/emit"
)

var _ = Describe("The spec of an action", func() {
	const shared = `types:
  TargetType: {type: enum, doc: What., values: {unit: A unit.}}
  Verb: {type: enum, doc: How., values: {start: started}}
  Glob: {type: string, doc: A path.}
  Permissions: {type: object, doc: Rights., fields: {read: {type: boolean, default: true, doc: Reading.}}}
  NextStep: {type: object, doc: A step., fields: {arguments: {type: object, doc: Its own., fields: {unit: {type: string, doc: A unit.}}}}}
  ActionResult: {type: object, doc: How it went., fields: {success: {type: boolean, doc: Well.}}}
`
	const touch = `name: file_touch
title: Touch
description: Touch a file.
effect: change
deadline: action
action:
  targets: path
  does: {file: [touch]}
  adds: {types: {file: A file.}, verbs: {touch: touched}}
  permission: {key: touch, globs: true, doc: What may be touched.}
  keeps: {time: {type: string, doc: Before.}}
  decisions: [{it: is denied, input: {path: /a}, decision: deny, rule: permissions.touch}]
input:
  path: {type: string, doc: The file.}
  dry_run: {type: boolean, default: false, doc: Only show it.}
output:
  result: {type: ActionResult, inline: true}
`
	generateAction := func(old, replacement string) (emit.Files, error) {
		Expect(touch).To(ContainSubstring(old))
		edited := strings.Replace(touch, old, replacement, 1)
		return generateWith("", "", Files{"spec/shared/actions.yaml": shared, "spec/demo/touch.yaml": edited})
	}

	It("gives the row, the tool, the permission, the fix's argument, and the methods that must exist", func() {
		files := Must(generateAction("", ""))
		Expect(string(files["gen/actions.go"])).To(And(
			ContainSubstring("{{TargetTypeFile, VerbTouch}}"), ContainSubstring(`"touch": p.Touch`),
			ContainSubstring("FileTouch(ctx context.Context, input FileTouchInput, task Task)"),
			ContainSubstring("UndoFileTouch(ctx context.Context, kept FileTouchKept, task Task)")))
		Expect(string(files["gen/catalog.go"])).To(ContainSubstring("toolsets.Act(ctx, FileTouchName, input, input.DryRun)"))
		Expect(string(files["gen/shared_actions.go"])).To(And(ContainSubstring("Touch []string"), ContainSubstring("Path *string")))
	})

	DescribeTable("is refused",
		func(old, replacement, want string) {
			Expect(generateAction(old, replacement)).Error().To(MatchError(And(HavePrefix("spec/demo/touch.yaml:"), ContainSubstring(want))))
		},
		Entry("with an unknown verb", "[touch]", "[tuch]", `unknown verb "tuch"`),
		Entry("with targets that no argument names", "targets: path", "targets: file", `unknown argument "file"`),
		Entry("with a permission that no spec defines", ", doc: What may be touched.", "", `unknown permission "touch"`),
		Entry("without a dry run", "dry_run:", "quiet:", "an action takes dry_run"),
		Entry("without a decision", "  decisions:", "  # decisions:", "needs decisions"),
		Entry("if it claims only to relay", "deadline: action", "deadline: action\nrelays: Nothing.", "relays: is for a tool without"),
		Entry("with a result that the tool cannot fill",
			"{type: ActionResult, inline: true}", "{type: integer, doc: A count.}", "inline ActionResult"),
	)
})
