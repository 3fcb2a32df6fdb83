package evidence

import (
	"context"
	"errors"

	"guardian/internal/target"
)

// ReadExact reads a part of a file through no link. It may take all the context's time, since a part can be megabytes.
func (f *Files) ReadExact(ctx context.Context, root, path string, window target.Window) (target.Part, error) {
	reader, can := f.Target.(target.ExactReader)
	if !can {
		return target.Part{}, errors.ErrUnsupported
	}
	return target.InLane(ctx, &f.lanes, root+path, func() (target.Part, error) { return reader.ReadExact(ctx, root, path, window) })
}

// Lstat describes a link itself, and follows those in the directories above it.
func (f *Files) Lstat(ctx context.Context, path string) (target.File, error) {
	reader, can := f.Target.(target.ExactReader)
	if !can {
		return target.File{}, errors.ErrUnsupported
	}
	return readInTime(ctx, f, path, reader.Lstat)
}
