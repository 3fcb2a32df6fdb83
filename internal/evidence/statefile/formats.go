package statefile

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/document"
)

// The three evidence files.
var (
	Release = Format[gen.ReleaseState]{
		schema: document.LazySchema(gen.Schemas, gen.ReleaseStateFile.Schema),
		checkTimes: func(t *times, state *gen.ReleaseState) time.Time {
			observedAt := t.check("/observedAt", &state.ObservedAt)
			if finishedAt := state.LastDeploymentFinishedAt; finishedAt != nil && t.check("/lastDeploymentFinishedAt", finishedAt).After(observedAt) {
				t.fail("/lastDeploymentFinishedAt", "must not be after observedAt")
			}
			return observedAt
		},
	}
	Docker = Format[gen.DockerState]{
		schema:     document.LazySchema(gen.Schemas, gen.DockerHealthFile.Schema),
		checkTimes: func(t *times, state *gen.DockerState) time.Time { return t.check("/observedAt", &state.ObservedAt) },
	}
	Logs = Format[gen.LogState]{
		schema: document.LazySchema(gen.Schemas, gen.LogEvidenceFile.Schema),
		checkTimes: func(t *times, state *gen.LogState) time.Time {
			for i, entry := range state.Entries {
				if entry.Timestamp != nil {
					t.check(jsontext.Pointer(fmt.Sprintf("/entries/%d/timestamp", i)), entry.Timestamp)
				}
			}
			return t.check("/observedAt", &state.ObservedAt)
		},
	}
)

// times checks the times in a document and keeps the first fault.
type times struct {
	doc *document.Document
	err error
}

// check parses a time that has the right form. One with an offset is rewritten in UTC, as results promise.
func (t *times) check(at jsontext.Pointer, text *string) time.Time {
	parsed, err := time.Parse(time.RFC3339Nano, *text)
	if year := parsed.UTC().Year(); err != nil || year < 0 || year > 9999 {
		t.fail(at, "is not a date and time that exists")
	} else if !strings.HasSuffix(*text, "Z") {
		*text = parsed.UTC().Format(time.RFC3339Nano)
	}
	return parsed
}

func (t *times) fail(at jsontext.Pointer, problem string) {
	t.err = cmp.Or(t.err, t.doc.Errorf(at, "%s", problem))
}
