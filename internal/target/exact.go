package target

import (
	"context"
	"errors"
	"os"
)

// An ExactReader reads a path as it is written, and follows no link in it. Both kinds of Target are one.
type ExactReader interface {
	// ReadExact reads a part of the regular file at a clean, absolute path below a root, which is empty for the machine's own.
	// All that it says comes from the directories and the file that it really opened, so no swap can make it untrue.
	ReadExact(ctx context.Context, root, path string, window Window) (Part, error)
	// Lstat describes a link itself.
	Lstat(ctx context.Context, path string) (File, error)
}

// ErrLink is a path that ReadExact found a link in.
var ErrLink = errors.New("the path holds a link")

// A Window is the last Bytes of a file before End. An End of 0, or one past the file's size, is the file's end.
type Window struct {
	End, Bytes int64
	// Uncounted spares counting the lines before the window: a local read then gives -1 as Part.LinesBefore.
	Uncounted bool
}

// Within returns the offsets of the window in a file of the given size.
func (w Window) Within(size int64) (start, end int64) {
	end = w.End
	if end <= 0 || end > size {
		end = size
	}
	return max(0, end-w.Bytes), end
}

// A Part is a window of a file. It ends within the size that the file reports, so a file of procfs is empty.
type Part struct {
	File
	Directories []File // on the way to it, outermost first, without the root
	Head        []byte // its first bytes
	Content     []byte
	Start       int64 // the offset of Content
	LinesBefore int64 // the line breaks before Start, or -1 if that is too far in to count them
}

// HeadBytes is the most that Part.Head holds.
const HeadBytes = 512

// Lstat describes a local path without following a link at its end.
func (Local) Lstat(_ context.Context, path string) (File, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return File{}, err
	}
	return describe(path, info), nil
}
