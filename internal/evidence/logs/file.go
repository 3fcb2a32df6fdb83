package logs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// filesAtOnce is how many files are looked at together.
const filesAtOnce = 16

// clockTick is how far the clock that dates files can lag.
const clockTick = 10 * time.Millisecond

// File returns the last records of the newest regular file that matches a pattern and is neither empty nor compressed. It returns
// none if there is no such file, or if that was not written after since.
//
// The error is fs.ErrNotExist if nothing matches at all, and [ErrUntrustedLink] if the file is behind a link that may not be
// followed.
func File(
	ctx context.Context, view evidence.View, pattern string, since time.Time, zone *time.Location, rewrite Rewrite,
) ([]gen.JournalEntry, error) {
	files, err := newestFirst(ctx, view, pattern)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		modified := file.Modified.Add(clockTick)
		if !modified.After(since) {
			break
		}
		if IsStream(ctx, view, file.Path) {
			continue
		}
		text, err := readTail(ctx, view, file.Path)
		if errors.Is(err, document.ErrNotRegular) {
			continue
		}
		if err != nil {
			return nil, err
		}
		records := Parse(rewrite.lines(text), modified, zone)
		records = records[max(0, len(records)-limit.LogFileRecords):]
		for i := range records {
			records[i].OwnFile = true
			records[i].File = file.Path
			records[i].Identifier = path.Base(file.Path)
		}
		return records, nil
	}
	return nil, nil
}

// A Rewrite puts a line into a format that this package knows. It gets the time of a line that came with one. It may be nil.
type Rewrite func(line string, logged time.Time) string

// lines applies the Rewrite to each line of a text.
func (rewrite Rewrite) lines(text string) string {
	if rewrite == nil {
		return text
	}
	var rewritten strings.Builder
	for line := range strings.Lines(text) {
		rewritten.WriteString(rewrite(strings.TrimSuffix(line, "\n"), time.Time{}) + "\n")
	}
	return rewritten.String()
}

// newestFirst returns the files that match a pattern and may hold a log, newest first.
func newestFirst(ctx context.Context, view evidence.View, pattern string) ([]target.File, error) {
	names, err := view.Glob(ctx, pattern)
	if len(names) == 0 {
		// In a container, a link to /dev/stderr leads through /proc/self, where Guardian finds nothing.
		if IsStream(ctx, view, pattern) {
			return nil, nil
		}
		return nil, cmp.Or(err, fs.ErrNotExist)
	}
	names = slices.DeleteFunc(names, isCompressed)
	if len(names) > limit.LogFileMatches { // the current log sorts first among numbered ones, and last among dated ones
		names = slices.Concat(names[:limit.LogFileMatches/2], names[len(names)-limit.LogFileMatches/2:])
	}
	found, _ := evidence.Each(ctx, names, filesAtOnce, func(ctx context.Context, name string) (evidence.Found, error) {
		file, err := view.Stat(ctx, name)
		return evidence.Found{File: file, Err: err}, nil
	})
	var files []target.File
	failure := ctx.Err()
	for _, match := range found {
		if match.Err != nil && !errors.Is(match.Err, fs.ErrNotExist) {
			failure = match.Err
		}
		if match.Err == nil && match.Size > 0 && !match.IsDir {
			files = append(files, match.File)
		}
	}
	if files == nil {
		return nil, failure
	}
	slices.SortStableFunc(files, func(a, b target.File) int { return b.Modified.Compare(a.Modified) })
	return files, nil
}

var compressedExtensions = []string{".gz", ".bz2", ".xz", ".zst", ".zstd", ".lz4", ".lz", ".lzma", ".br", ".z", ".zip", ".tgz"}

// isCompressed reports whether a name is that of a compressed file, such as error.log.2.gz, or error.log.gz.1 after a second
// rotation.
func isCompressed(name string) bool {
	extension := path.Ext(name)
	if isDigits(strings.TrimPrefix(extension, ".")) {
		extension = path.Ext(strings.TrimSuffix(name, extension))
	}
	extension, _, _ = strings.Cut(strings.ToLower(extension), "-") // a date may follow it
	return slices.Contains(compressedExtensions, extension)
}

// IsStream reports whether a path leads to a process's output. Such a path is never read, since /dev/stderr would be Guardian's own.
func IsStream(ctx context.Context, view evidence.View, name string) bool {
	if isStreamName(name) {
		return true
	}
	dir, err := view.OnHost(ctx, path.Dir(name))
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, limit.PathReadTimeout)
	defer cancel()
	links, _ := view.Files.Target.Readlinks(ctx, []string{path.Join(dir, path.Base(name))})
	return len(links) == 1 && isStreamName(links[0])
}

func isStreamName(name string) bool {
	return strings.HasPrefix(name, "/dev/std") || strings.HasPrefix(name, "/dev/fd/") || name == "/dev/null" ||
		strings.HasPrefix(name, "/proc/") && path.Base(path.Dir(name)) == "fd"
}
