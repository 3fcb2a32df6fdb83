package journal

import (
	"context"

	"guardian/gen"
)

// Stream visits entries as they are, newest first, until visit returns false. It is for a caller that only counts them.
func (s *Source) Stream(ctx context.Context, q Query, visit func(gen.JournalEntry) bool) error {
	return s.each(ctx, q, func(r record) bool { return visit(r.entry()) })
}
