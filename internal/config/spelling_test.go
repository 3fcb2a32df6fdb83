package config_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
)

var _ = Describe("A config as people write it", func() {
	It("means what its short form means", func() {
		s := Must(loadText("c.yaml", `
thresholds: {memoryUsedPercent: 80%, loadPerCpu: "1.5"}
neverhang: {status_timeout_ms: 7s, adaptive_timeout: off}
fallback: {provider: OpenAI}
permissions:
  restart: Allow
  start_stop: off
  elicitation: No
  approval_expiry: 20min
  settle: 0
  rules: [{units: [nginx], actions: [Stop], decision: DENY}]
triage: {silences: [{subject: a, until: 2027-01-31 09:30 +0100}]}
fixes: [{name: vacuum, journal: 200MB}]
ssh: {hosts: [{name: local}, {name: web1, permissions: {restart: Ask, settle: 2 seconds}}]}`))
		Expect(s.Thresholds).To(And(HaveField("MemoryUsedPercent", 80.0), HaveField("LoadPerCPU", 1.5)))
		Expect(s.Neverhang).To(And(HaveField("StatusTimeoutMS", int64(7000)), HaveField("AdaptiveTimeout", false)))
		Expect(s.Triage.Quiet.Silences[0].Until.String()).To(Equal("2027-01-31T09:30:00+01:00"))
		Expect(s.Fallback.Provider).To(Equal("openai"))
		Expect(s.Policy).To(And(HaveField("Restart", gen.DecisionAllow), HaveField("StartStop", gen.DecisionDeny)))
		Expect(s.Policy.Elicitation).To(BeFalse())
		Expect(s.Policy).To(And(HaveField("Expiry", 20*time.Minute), HaveField("Settle", time.Duration(0))))
		Expect(s.Policy.Rules).
			To(ConsistOf(gen.Rule{Units: []string{"nginx"}, Actions: []gen.Verb{gen.VerbStop}, Decision: gen.DecisionDeny}))
		Expect(s.Policy.Fixes[0].Journal).To(HaveValue(Equal("200M")))
		Expect(Must(s.For("web1")).Policy).To(And(HaveField("Restart", gen.DecisionAsk), HaveField("Settle", 2*time.Second)))
	})

	It("keeps text that only looks like something else", func() {
		s := Must(loadText("c.yaml", `{application: 15min, permissions: {blacklist: [Allow, "no", "80"]}}`))
		Expect(s.Application).To(HaveValue(Equal("15min")))
		Expect(s.Policy.Blacklist).To(Equal([]string{"Allow", "no", "80"}))
	})

	DescribeTable("is refused where it could mean two things, with the line and the cause",
		func(name, text, want string) {
			Expect(loadText(name, text)).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry(nil, "c.yaml", "permissions:\n  settle: 15M", "line 2, column 3: permissions.settle: must be a duration such as"),
		Entry(nil, "c.yaml", "fixes: [{name: a, journal: 200}]", "fixes[0].journal: must be a size such as 200M"),
		Entry(nil, "c.yaml", "permissions: {restart: on}", "must be one of allow, ask, deny"),
		Entry(nil, "c.yaml", "thresholds: {loadPerCpu: 80%}", "must be a number"),
		Entry(nil, "c.yaml", "thresholds:\n  loadPerCpu: 1,500", "must be a number"),
		Entry(nil, "c.yaml", "neverhang: {status_timeout_ms: 2h}", "must be an integer (10 to 3600000)"),
		Entry(nil, "c.yaml", "permissions:\n\trestart: ask", "line 2, column 1: a tab indents this line"),
		Entry(nil, "c.yaml", "permissions: {}\n# Gr\xf6\xdfe", "line 2, column 5: the byte 0xF6 is not UTF-8"),
		Entry(nil, "c.json", "{\n\"procfs\": \"/gr\xf6\xdfe\"}", "line 2, column 15: the byte 0xF6 is not UTF-8"),
	)
})
