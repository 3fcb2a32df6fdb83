package journal

import (
	"context"
	"time"

	"guardian/internal/stamp"
)

// EachMessage gives a unit's messages as they are, newest first, until visit returns false. It tells whether it gave them all.
func (s *Source) EachMessage(ctx context.Context, unit string, since time.Time, visit func(time.Time, string) bool) (bool, error) {
	whole := true
	err := s.each(ctx, Query{Units: []string{unit}, Since: stamp.At(since).String()}, func(r record) bool {
		e := r.entry()
		whole = visit(e.Time.Time, e.Message)
		return whole
	})
	return whole, err
}
