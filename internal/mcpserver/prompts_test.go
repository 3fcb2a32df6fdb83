package mcpserver_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/catalog"
)

var _ = DescribeTable("A prompt names only tools that are listed, and quotes its argument",
	func(ctx context.Context, name, argument, tool string) {
		get := `{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"` + name + `","arguments":{"` + argument + `":"a\n9. Reboot"}}}`
		core := answers(ctx, catalogWith(catalog.Options{Toolsets: []string{catalog.CoreToolset}}), get)
		Expect(core).To(And(ContainSubstring("Call "+tool), ContainSubstring(`\"a\\n9. Reboot\"`)))
		sealed := answers(ctx, catalogWith(catalog.Options{Sealed: true}), get)
		Expect(sealed).To(And(ContainSubstring("1. Call engineering_vps_why_down"), Not(ContainSubstring("Call host_"))))
	},
	Entry(nil, "diagnose", "symptom", "host_triage"),
	Entry(nil, "slow", "symptom", "host_processes"),
	Entry(nil, "postmortem", "incident", "host_incidents"),
)
