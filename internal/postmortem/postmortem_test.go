package postmortem_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/postmortem"
	. "guardian/internal/testkit"
)

func TestPostMortem(t *testing.T) { Run(t, "Post-mortems") }

var _ = DescribeTable("Text from the host stays text",
	func(root gen.Finding, want string) {
		record := gen.IncidentRecord{
			Incident: gen.Incident{Subject: gen.Subject{Type: gen.SubjectTypeUnit, Name: "api.service"}},
			Evidence: gen.IncidentEvidence{Findings: []gen.IncidentEvidenceFindings{{Root: gen.Root{Finding: root}}}},
		}
		Expect(postmortem.Markdown(record)).To(ContainSubstring(want))
	},
	Entry("markup", gen.Finding{Summary: "<b>a</b> *b* [c](d)"}, `\<b\>a\</b\> \*b\* \[c\](d)`),
	Entry("a line break before a heading", gen.Finding{Facts: []string{"a\n# b"}}, `- Fact: a\\n\# b`),
	Entry("an address and a mention", gen.Finding{Summary: "see https://shop.example/a_b @all"}, "see `https://shop.example/a_b` `@all`"),
	Entry("a backtick in an address", gen.Finding{Summary: "http://a`<b>"}, "`` http://a`<b> ``"),
	Entry("a fence in a log line", gen.Finding{Log: new("a\n```\n# b")}, "````text\na\n```\n# b\n````\n"),
)
