package requests

import (
	"context"
	"io"

	"guardian/gen/limit"
)

// A blockFile is a file as it was when its size was taken. Each read is paid for from the budget.
type blockFile struct {
	ctx        context.Context
	scan       *scan
	path       string
	size, next int64
	unread     []byte
}

// read returns a range of the file, and takes its length times cost from the budget.
func (f *blockFile) read(offset, length, cost int64) ([]byte, error) {
	if err := f.scan.budget.spend(length * cost); err != nil {
		return nil, err
	}
	return f.scan.View.Files.Range(f.ctx, f.path, offset, length)
}

// Read implements io.Reader. It goes through a compressed file from its start.
func (f *blockFile) Read(p []byte) (_ int, err error) {
	if len(f.unread) == 0 {
		if f.next >= f.size {
			return 0, io.EOF
		}
		if f.unread, err = f.read(f.next, min(limit.AccessLogBlockBytes, f.size-f.next), limit.AccessLogGzipCost); err != nil {
			return 0, err
		}
		f.next += int64(len(f.unread))
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}
