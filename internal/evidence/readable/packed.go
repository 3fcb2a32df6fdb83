package readable

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"

	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/target"
)

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b")) }

// changesWhenDecoded reports whether decoding does more to a file's first bytes than drop a byte-order mark, as it does for UTF-16.
// Offsets in such a file are not offsets in its text.
func changesWhenDecoded(head []byte) bool {
	text, err := document.ToUTF8(head)
	return err == nil && !bytes.HasSuffix(head, text)
}

// unpackedPart reads a whole log that is gzipped or in UTF-16, and returns a window of its text.
func (l *List) unpackedPart(ctx context.Context, e Entry, window target.Window) (target.Part, error) {
	part, err := l.open(ctx, e, target.Window{End: limit.PackedLogBytes, Bytes: limit.PackedLogBytes})
	if err != nil {
		return part, err
	}
	if part.Size > limit.PackedLogBytes {
		return part, document.ErrTooLarge
	}
	var text io.Reader
	if isGzip(part.Head) {
		text, err = gzip.NewReader(bytes.NewReader(part.Content))
	} else {
		part.Content, err = document.ToUTF8(part.Content)
		text = bytes.NewReader(part.Content)
	}
	if err != nil {
		return part, err
	}
	return windowOf(ctx, text, part.File, window)
}

// windowOf reads a stream up to a window's end, and keeps little more than the window in memory.
func windowOf(ctx context.Context, text io.Reader, file target.File, window target.Window) (target.Part, error) {
	const step = 256 << 10
	part := target.Part{File: file}
	var kept bytes.Buffer
	for part.Size = 0; ; {
		n, err := io.CopyN(&kept, text, step)
		if part.Size == 0 {
			part.Head = bytes.Clone(kept.Bytes()[:min(n, target.HeadBytes)])
		}
		part.Size += n
		start, end := window.Within(part.Size)
		dropped := kept.Next(int(start - part.Start))
		part.LinesBefore += int64(bytes.Count(dropped, []byte("\n")))
		part.Start = start
		part.Content = kept.Bytes()[:end-start]
		switch {
		case errors.Is(err, io.EOF), end < part.Size:
			return part, nil
		case err != nil, ctx.Err() != nil:
			return part, errors.Join(err, ctx.Err())
		case part.Size > limit.UnpackedLogBytes:
			return part, document.ErrTooLarge
		}
	}
}
