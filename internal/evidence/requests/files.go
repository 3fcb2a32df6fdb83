package requests

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	machine "guardian/internal/target"
)

// firstBlockBytes is how much is read first of a file's end. Each further block is four times as large, up to a limit.
const firstBlockBytes = machine.BlockBytes

// filesAtOnce is how many files are looked at together.
const filesAtOnce = 16

// What logrotate adds after a log's name, and what Caddy and logrotate's "extension" put before its extension.
var (
	addedAfter  = lazy.Regexp(`^[._-]\d[\d._T-]*$`)
	addedInside = lazy.Regexp(`^(\.\d{1,3}|[._-]\d{4}-?\d\d-?\d\d[\w.-]*)$`)
	compression = lazy.Regexp(`\.(gz|bz2|xz|zst|lz4|zip)$`)
)

// isRotationOf reports whether a file is a log itself, or an older part of it.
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
	if len(names) > limit.AccessLogRotations { // the newest sort first if they are numbered, and last if they are dated
		names = slices.Concat(names[:limit.AccessLogRotations/2], names[len(names)-limit.AccessLogRotations/2:])
	}
	files, _ := evidence.Each(ctx, append(names, s.File), filesAtOnce, func(ctx context.Context, name string) (evidence.Found, error) {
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

// readFile counts the requests in one file, which may be gzipped.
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

// readBackward reads a file block by block from its end, until a whole block is too old. One old line proves nothing, since Apache
// and Traefik date a request from its start.
func (s *scan) readBackward(f *blockFile) error {
	var (
		cut    string // the end of a line that starts in the block before
		sawOld bool
	)
	for end, length := f.size, int64(firstBlockBytes); end > 0; length = min(4*length, limit.AccessLogBlockBytes) {
		start := max(0, end-length) / machine.BlockBytes * machine.BlockBytes
		block, err := f.read(start, end-start, 1)
		if err != nil {
			return err
		}
		text := string(block) + cut
		cut = ""
		end = start
		if start > 0 {
			cut, text, _ = strings.Cut(text, "\n")
			cut = cut[:min(len(cut), limit.AccessLogLineBytes)]
		}
		seen := s.readBlock(text)
		if seen.inTime == 0 && (sawOld || seen.old > 0) {
			if !sawOld {
				s.reading.NotUnderstood += seen.notUnderstood
			}
			return nil
		}
		s.reading.NotUnderstood += seen.notUnderstood
		sawOld = sawOld || seen.old > 0
		if seen.inTime == 0 && seen.notUnderstood > 0 && length == limit.AccessLogBlockBytes {
			return s.giveUp()
		}
	}
	return nil
}

// giveUp returns the error for leaving a file whose lines cannot be dated. If requests were counted before, the reading is
// unfinished, so that the rest of the file does not pass for a few stray lines.
func (s *scan) giveUp() error {
	if s.reading.Requests > s.reading.NotUnderstood {
		return errUnfinished
	}
	return nil
}

// blockCounts say what the lines of a block were. Lines that are not understood and come before an old one are old themselves.
type blockCounts struct{ inTime, old, notUnderstood int64 }

// readBlock counts the requests of a text that are in the tally's time.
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
			seen.old++
			if seen.inTime == 0 {
				seen.notUnderstood = 0
			}
		}
	}
	return seen
}
