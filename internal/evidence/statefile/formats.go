package statefile

import (
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/document"
	"guardian/internal/stamp"
)

// The three evidence files.
var (
	Release = Format[gen.ReleaseState]{
		schema: document.LazySchema(gen.Schemas, gen.ReleaseStateFile.Schema),
		settleTimes: func(doc *document.Document, state *gen.ReleaseState) (time.Time, error) {
			toUTC(&state.ObservedAt)
			toUTC(state.LastDeploymentFinishedAt)
			if stamp.OrZero(state.LastDeploymentFinishedAt).After(state.ObservedAt.Time) {
				return time.Time{}, doc.Errorf("/lastDeploymentFinishedAt", "must not be after observedAt")
			}
			return state.ObservedAt.Time, nil
		},
	}
	Docker = Format[gen.DockerState]{
		schema: document.LazySchema(gen.Schemas, gen.DockerHealthFile.Schema),
		settleTimes: func(_ *document.Document, state *gen.DockerState) (time.Time, error) {
			toUTC(&state.ObservedAt)
			return state.ObservedAt.Time, nil
		},
	}
	Logs = Format[gen.LogState]{
		schema: document.LazySchema(gen.Schemas, gen.LogEvidenceFile.Schema),
		settleTimes: func(_ *document.Document, state *gen.LogState) (time.Time, error) {
			toUTC(&state.ObservedAt)
			for _, entry := range state.Entries {
				toUTC(entry.Timestamp)
			}
			return state.ObservedAt.Time, nil
		},
	}
)

// toUTC rewrites a time that has an offset in UTC, as results promise.
func toUTC(at *stamp.Time) {
	if at != nil && !strings.HasSuffix(at.String(), "Z") {
		*at = stamp.Exact(at.Time)
	}
}
