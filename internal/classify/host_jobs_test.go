package classify_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/tools/specgen/golden"
)

var _ = DescribeTable("Cron, when none of its units was seen running,",
	func(processes string, unitsRead bool, want *bool) {
		Expect(classify.CronRuns(golden.Given[[]gen.Process](processes), unitsRead)).To(Equal(want))
	},
	Entry("runs if its process does", `[{"pid": 9, "process": "crond"}]`, true, new(true)),
	Entry("does not run if only a child of its stopped unit is left",
		`[{"pid": 9, "process": "cron", "unit": "cron.service"}]`, true, new(false)),
	Entry("runs in its unit if systemd could not be asked", `[{"pid": 9, "process": "cron", "unit": "cron.service"}]`, false, new(true)),
	Entry("does not run if only a container's does", `[{"pid": 9, "process": "cron", "container": "web"}]`, true, new(false)),
	Entry("does not run if all processes show and none is cron", `[{"pid": 1, "process": "init"}]`, false, new(false)),
	Entry("is not known to a user who sees neither units nor processes", `[{"pid": 9, "process": "sh"}]`, false, nil),
)
