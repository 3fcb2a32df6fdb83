package main

import (
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

var _ = Describe("The shipped alert rules", func() {
	const rules, tests = "guardian.rules.yml", "guardian.rules.test.yml"
	promtool := func(dir string, args ...string) (string, error) {
		command := exec.Command(Program("promtool"), args...)
		command.Dir = dir
		output, err := command.CombinedOutput()
		return string(output), err
	}

	It("pass promtool's check, and their tests", func() {
		for _, args := range [][]string{{"check", "rules", rules}, {"test", "rules", tests}} {
			output, err := promtool(InRepository("gen/prometheus"), args...)
			Expect(err).NotTo(HaveOccurred(), output)
		}
	})

	It("fail their tests at each threshold once > is changed to >=", func() {
		files := readTree(InRepository("gen/prometheus"), rules, tests)
		files[rules] = strings.ReplaceAll(files[rules], " > ", " >= ")
		output, err := promtool(Tree(files), "test", "rules", tests)
		Expect(err).To(HaveOccurred())
		for _, rule := range []string{"MemoryLow", "HighLoad", "DiskNearlyFull", "DiskFull", "InodesLow"} {
			Expect(output).To(ContainSubstring("GuardianNode" + rule))
		}
	})
})

var _ = DescribeTable("A faulty alert rule is refused",
	func(rule, want string) {
		more := Files{"spec/shared/z.yaml": "alertRules: {A: {severity: warning, for: 1m, summary: S, " + rule + "}}"}
		Expect(generateWith("", "", more)).Error().To(MatchError(And(HavePrefix("spec/shared/z.yaml:1:"), ContainSubstring(want))))
	},
	Entry(nil, "expr: a > 1", "no example makes this rule fire"),
	Entry(nil, "expr: a > 1, threshold: level", "holds $threshold if"),
	Entry(nil, "expr: a > $threshold, threshold: depth", `unknown threshold "depth"`),
	Entry(nil, "expr: a > $threshold, threshold: level", "nothing that node_exporter measures"),
	Entry(nil, "expr: a, examples: [{it: fires, series: [a], fires: 1}]", "a series, a space and a value"),
)
