package requests

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/internal/evidence"
	"guardian/internal/lazy"
	machine "guardian/internal/target"
)

// Limits on what is read at once.
const (
	firstBlockBytes = machine.BlockBytes
	mostBlockBytes  = 512 << 10
	mostLineBytes   = 64 << 10
	mostRotated     = 400
	// gzipGain is about how much smaller gzip makes a log. A file that is compressed already costs that much more to fetch.
	gzipGain = 8
)

// What logrotate adds after a log's name, and what Caddy and logrotate's "extension" put before its extension.
var (
	addedAfter  = lazy.Regexp(`^[._-]\d[\d._T-]*$`)
	addedInside = lazy.Regexp(`^(\.\d{1,3}|[._-]\d{4}-?\d\d-?\d\d[\w.-]*)$`)
	compression = lazy.Regexp(`\.(gz|bz2|xz|zst|lz4|zip)$`)
)

// isRotationOf tells whether a file is a log itself, or an older part of it.
func isRotationOf(log, name string) bool {
	name = strings.TrimSuffix(name, compression().FindString(name))
	if added, found := strings.CutPrefix(name, log); found {
		return added == "" || addedAfter().MatchString(added)
	}
	extension := path.Ext(log)
	added, found := strings.CutPrefix(strings.TrimSuffix(name, extension), strings.TrimSuffix(log, extension))
	return found && strings.HasSuffix(name, extension) && addedInside().MatchString(added)
}

// readFiles reads a log and those of its rotated files that were written in the tally's time, newest first.
func (s *scan) readFiles(ctx context.Context) error {
	names, failure := s.View.Glob(ctx, strings.TrimSuffix(s.File, path.Ext(s.File))+"*")
	names = slices.DeleteFunc(names, func(name string) bool { return name == s.File || !isRotationOf(s.File, name) })
	if len(names) > mostRotated { // the newest sort first if they are numbered, and last if they are dated
		names = slices.Concat(names[:mostRotated/2], names[len(names)-mostRotated/2:])
	}
	files, _ := evidence.Each(ctx, append(names, s.File), 16, func(ctx context.Context, name string) (evidence.Found, error) {
		file, err := s.View.Stat(ctx, name)
		file.Path = name
		return evidence.Found{File: file, Err: err}, nil
	})
	slices.SortStableFunc(files, func(a, b evidence.Found) int { return b.Modified.Compare(a.Modified) })
	for _, file := range files {
		err := file.Err
		// While gzip is at work, the same lines are in two files.
		isCopy := strings.HasSuffix(file.Path, ".gz") && slices.Contains(names, strings.TrimSuffix(file.Path, ".gz"))
		if err == nil && !isCopy && file.Modified.UnixMilli() >= s.tally.from {
			err = s.readFile(ctx, file.File)
		}
		if file.Path == s.File || !errors.Is(err, fs.ErrNotExist) {
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}

func (s *scan) readFile(ctx context.Context, file machine.File) error {
	onHost, err := s.View.OnHost(ctx, file.Path)
	if err != nil {
		return err
	}
	f := &blockFile{ctx: ctx, scan: s, path: onHost, size: file.Size}
	switch compression().FindString(file.Path) {
	case "":
		return s.readBackward(f)
	case ".gz":
		return s.readGzip(f)
	}
	return errCompression
}

// readBackward goes from a file's end until a whole block is too old. One old line proves nothing, since Apache and Traefik date
// a request from its start.
func (s *scan) readBackward(f *blockFile) error {
	var (
		cut    string // the end of a line that starts in the block before
		sawOld bool
	)
	for end, length := f.size, int64(firstBlockBytes); end > 0; length = min(4*length, mostBlockBytes) {
		start := max(0, end-length) / machine.BlockBytes * machine.BlockBytes
		block, err := f.read(start, end-start, 1)
		if err != nil {
			return err
		}
		text := string(block) + cut
		if cut, end = "", start; start > 0 {
			cut, text, _ = strings.Cut(text, "\n")
			cut = cut[:min(len(cut), mostLineBytes)]
		}
		seen := s.readBlock(text)
		if seen.inTime == 0 && (sawOld || seen.old > 0) {
			if !sawOld {
				s.reading.NotUnderstood += seen.notUnderstood
			}
			return nil
		}
		s.reading.NotUnderstood += seen.notUnderstood
		if sawOld = sawOld || seen.old > 0; seen.inTime == 0 && seen.notUnderstood > 0 && length == mostBlockBytes {
			return s.giveUp()
		}
	}
	return nil
}

// giveUp leaves a file whose lines cannot be dated. If some were counted, the rest must not pass for a few stray lines.
func (s *scan) giveUp() error {
	if s.reading.Requests > s.reading.NotUnderstood {
		return errUnfinished
	}
	return nil
}

// readGzip has to start at the oldest line. It parses only the last line of a block as long as that is far too old.
func (s *scan) readGzip(f *blockFile) error {
	const longestRequest = time.Hour
	unpacked, err := gzip.NewReader(f)
	if err != nil {
		return err
	}
	lines := bufio.NewReaderSize(unpacked, mostLineBytes)
	block, reached := make([]byte, mostBlockBytes/2), false
	for err == nil {
		var length int
		var rest []byte
		if length, err = fill(lines, block); err == nil {
			if rest, err = lines.ReadSlice('\n'); errors.Is(err, bufio.ErrBufferFull) {
				err = nil
			}
		}
		text := strings.TrimSuffix(string(block[:length])+string(rest), "\n")
		isDated := s.parser.read(text[strings.LastIndexByte(text, '\n')+1:], time.Time{}, &s.request) == understood
		if reached = reached || !isDated || s.request.at >= s.tally.from-longestRequest.Milliseconds(); reached {
			s.reading.NotUnderstood += s.readBlock(text).notUnderstood
		}
		err = cmp.Or(err, s.budget.spend(0))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// fill is io.ReadFull, which would not tell the end of the text from a gzip file that is cut short.
func fill(from io.Reader, block []byte) (length int, err error) {
	for length < len(block) && err == nil {
		var n int
		n, err = from.Read(block[length:])
		length += n
	}
	return length, err
}

// blockCounts say what the lines of a block were. Lines that are not understood and come before an old one are old themselves.
type blockCounts struct{ inTime, old, notUnderstood int64 }

func (s *scan) readBlock(text string) (seen blockCounts) {
	s.tally.mu.Lock()
	defer s.tally.mu.Unlock()
	for line := range strings.SplitSeq(text, "\n") {
		switch result := s.parser.read(line, time.Time{}, &s.request); {
		case result == notUnderstood:
			seen.notUnderstood++
		case result == other:
		case s.request.at >= s.tally.from:
			seen.inTime++
			s.count()
		default:
			if seen.old++; seen.inTime == 0 {
				seen.notUnderstood = 0
			}
		}
	}
	return seen
}

// A blockFile is a file as it was when its size was taken. Each read is paid for from the budget.
type blockFile struct {
	ctx        context.Context
	scan       *scan
	path       string
	size, next int64
	unread     []byte
}

func (f *blockFile) read(offset, length, cost int64) ([]byte, error) {
	if err := f.scan.budget.spend(length * cost); err != nil {
		return nil, err
	}
	return f.scan.View.Files.Range(f.ctx, f.path, offset, length)
}

// Read goes through a compressed file from its start.
func (f *blockFile) Read(p []byte) (_ int, err error) {
	if len(f.unread) == 0 {
		if f.next >= f.size {
			return 0, io.EOF
		}
		if f.unread, err = f.read(f.next, min(mostBlockBytes, f.size-f.next), gzipGain); err != nil {
			return 0, err
		}
		f.next += int64(len(f.unread))
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}
