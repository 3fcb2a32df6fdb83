package main

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

var _ = Describe("A limit", func() {
	withLimit := func(limit string) Files { return Files{"spec/limits/logs.yaml": "title: Logs\nlimits:\n  " + limit} }

	DescribeTable("becomes a constant in its unit, and a line on the page of limits",
		func(figure, constant, shown string) {
			files := Must(generateWith("", "", withLimit("logRead: {"+figure+", doc: One read.}")))
			Expect(string(files["gen/limit/logs.go"])).To(And(
				ContainSubstring("// LogRead: One read.\n"), ContainSubstring("LogRead = "+constant+"\n")))
			Expect(string(files["docs/reference/limits.md"])).To(And(
				ContainSubstring("## Logs"), ContainSubstring("| "+shown+" | One read. |")))
		},
		Entry(nil, "value: 200, unit: lines", "200", "200 lines"),
		Entry(nil, `value: 0.5, unit: "%"`, "0.5", "0.5 %"),
		Entry(nil, "value: 30, unit: min", "30 * time.Minute", "30 min"),
		Entry(nil, "value: 7, unit: days", "7 * 24 * time.Hour", "7 days"),
		Entry(nil, "value: 4, unit: MiB", "4 * (1 << 20)", "4 MiB"),
	)

	DescribeTable("is refused with its file and line",
		func(limit, want string) {
			Expect(generateWith("", "", withLimit(limit))).Error().
				To(MatchError(And(HavePrefix("spec/limits/logs.yaml:3:"), ContainSubstring(want))))
		},
		Entry("without a doc", "logRead: {value: 1, unit: s}", "doc: is required"),
		Entry("without a unit", "logRead: {value: 1, doc: D.}", "unit: is required"),
		Entry("below zero", "logRead: {value: -1, unit: s, doc: D.}", "limits.logRead.value"),
	)

	It("is refused if another file has one of the same name in Go", func() {
		files := withLimit("logRead: {value: 1, unit: s, doc: D.}")
		files["spec/limits/more.yaml"] = "title: More\nlimits: {log_read: {value: 2, unit: s, doc: D.}}"
		Expect(generateWith("", "", files)).Error().To(MatchError(ContainSubstring(`duplicate limit "LogRead": spec/limits/logs.yaml`)))
	})
})
