package requests

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"time"

	"guardian/gen/limit"
)

// readGzip reads a gzipped file, which has to be read from its oldest line. While the blocks are far too old, it parses only the
// last line of each.
func (s *scan) readGzip(f *blockFile) error {
	unpacked, err := gzip.NewReader(f)
	if err != nil {
		return err
	}
	lines := bufio.NewReaderSize(unpacked, limit.AccessLogLineBytes)
	block := make([]byte, limit.AccessLogBlockBytes/2)
	reached := false
	for err == nil {
		var text string
		text, err = readWholeLines(lines, block)
		reached = reached || !s.endsLongBeforeTally(text)
		if reached {
			s.reading.NotUnderstood += s.readBlock(text).notUnderstood
		}
		err = cmp.Or(err, s.budget.spend(0))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readWholeLines fills a block, and returns it with the rest of its last line.
func readWholeLines(from *bufio.Reader, block []byte) (string, error) {
	length, err := fill(from, block)
	var rest []byte
	if err == nil {
		rest, err = from.ReadSlice('\n')
	}
	if errors.Is(err, bufio.ErrBufferFull) {
		err = nil
	}
	return strings.TrimSuffix(string(block[:length])+string(rest), "\n"), err
}

// endsLongBeforeTally reports whether the last line of a text is so old that no line before it can be in the tally's time.
func (s *scan) endsLongBeforeTally(text string) bool {
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	result := s.parser.read(lastLine, time.Time{}, &s.request)
	return result == understood && s.request.at < s.tally.from-limit.AccessLogDisorder.Milliseconds()
}

// fill reads until a block is full. Unlike io.ReadFull, it returns different errors for the end of the text and for a gzip file that
// is cut short.
func fill(from io.Reader, block []byte) (length int, err error) {
	for length < len(block) && err == nil {
		var n int
		n, err = from.Read(block[length:])
		length += n
	}
	return length, err
}
