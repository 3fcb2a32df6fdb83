package evidence

import (
	"context"
	"errors"

	"guardian/internal/target"
)

// ExactTail reads a file's last bytes through no link. Unlike ReadExact, it waits no longer than for any small read, and it may
// leave the lines before those bytes uncounted.
func (f *Files) ExactTail(ctx context.Context, root, path string, bytes int64) (target.Part, error) {
	reader, can := f.Target.(target.ExactReader)
	if !can {
		return target.Part{}, errors.ErrUnsupported
	}
	return readInTime(ctx, f, root+path, func(ctx context.Context, _ string) (target.Part, error) {
		return reader.ReadExact(ctx, root, path, target.Window{Bytes: bytes, Uncounted: true})
	})
}
