package evidence

import (
	"context"

	"guardian/internal/target"
)

// Range is [target.Range] for a file that has just answered a Stat. It may take as long as the context allows, since a slow
// disk or network needs more than limit.PathReadTimeout for a large block.
func (f *Files) Range(ctx context.Context, path string, offset, length int64) ([]byte, error) {
	return target.InLane(ctx, &f.lanes, "a range of "+path, func() ([]byte, error) {
		return target.Range(ctx, f.Target, path, offset, length)
	})
}
