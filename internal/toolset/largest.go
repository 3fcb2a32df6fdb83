package toolset

import (
	"context"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/process"
	"guardian/internal/guard"
)

// describeLargest adds what is known of each large file, and returns what it could not read.
func (m hostTools) describeLargest(ctx context.Context, largest *gen.Largest, table *process.Table) (gaps []gen.Unchecked) {
	if largest == nil {
		return nil
	}
	soon, cancel := cancelAfter(ctx, percentOf(m.Guards.Deadline(guard.Query), limit.LargestFilesRuntimePercent))
	defer cancel()
	containers, err := m.Live.Runtime.Containers(soon)
	if err != nil && evidence.GapOf(err) != gen.GapMissing {
		gaps = append(gaps, gen.Unchecked{What: "containers", Why: classify.WhyUnread(evidence.GapOf(err))})
	}
	if err := m.Live.collector.DescribeLargest(ctx, largest, table, containers); err != nil {
		gaps = append(gaps, gen.Unchecked{What: "writers", Why: classify.WhyUnread(evidence.GapOf(err))})
	}
	return gaps
}
