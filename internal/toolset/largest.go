package toolset

import (
	"context"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/process"
	"guardian/internal/guard"
)

// describeLargest adds what is known of each large file. It gives what it could not look at.
func (m machine) describeLargest(ctx context.Context, largest *gen.Largest, table *process.Table) (gaps []gen.Unchecked) {
	if largest == nil {
		return nil
	}
	soon, giveUp := context.WithCancel(ctx) // which, unlike a deadline, does not count against the runtime
	defer giveUp()
	defer time.AfterFunc(m.Guards.Deadline(guard.Query)/4, giveUp).Stop()
	containers, err := m.Live.Runtime.Containers(soon)
	if err != nil && evidence.GapOf(err) != gen.GapMissing {
		gaps = append(gaps, gen.Unchecked{What: "containers", Why: classify.Unread(evidence.GapOf(err))})
	}
	if err := m.Live.collector.DescribeLargest(ctx, largest, table, containers); err != nil {
		gaps = append(gaps, gen.Unchecked{What: "writers", Why: classify.Unread(evidence.GapOf(err))})
	}
	return gaps
}
