package classify_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/classify"
)

var _ = DescribeTable("A managed program that runs again after crashes of 10 seconds each",
	func(crashes int, runsFor time.Duration, want gen.ManagedProgramState) {
		var history classify.ProgramHistory
		at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		for range crashes {
			history.Start(at)
			at = at.Add(10 * time.Second)
			history.Exit(at, nil, false)
		}
		history.Start(at)
		process := classify.ProgramProcess{ManagerRuns: true, Runs: true, StartedAt: at, Now: at.Add(runsFor)}
		Expect(history.State(process)).To(Equal(want))
	},
	Entry("is running after two", 2, time.Second, gen.ManagedProgramStateRunning),
	Entry("is looping after three", 3, 19*time.Second, gen.ManagedProgramStateLooping),
	Entry("has recovered once it has run twice as long", 3, 20*time.Second, gen.ManagedProgramStateRunning),
)
