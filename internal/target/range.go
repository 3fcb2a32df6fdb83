package target

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"

	"guardian/internal/document"
)

// BlockBytes is what the offset of a range must be a multiple of, since dd seeks by blocks.
const BlockBytes = 64 << 10

var errShrunk = errors.New("the file became shorter while it was read")

// Range reads exactly length bytes of a regular file. From a remote host they come compressed.
func Range(ctx context.Context, t Target, path string, offset, length int64) ([]byte, error) {
	var from io.Reader
	if s, remote := t.(*SSH); remote {
		packed, err := s.askBase64(Unbatched(ctx), fmt.Sprint("blocks ", offset/BlockBytes, " ", (length+BlockBytes-1)/BlockBytes), path)
		if err != nil {
			return nil, err
		}
		from, err = gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, errGarbled
		}
	} else {
		file, err := document.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = io.NewSectionReader(file, offset, length)
	}
	content := make([]byte, length)
	_, err := io.ReadFull(from, content)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errShrunk
	}
	return content, err
}
