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
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// Limits on what File reads.
const (
	tailBytes  = 64 << 10
	maxRecords = 200
	maxMatches = 400
)

// clockTick is how far the clock that dates files can lag.
const clockTick = 10 * time.Millisecond

// File gives the last records of the newest regular file that matches and is neither empty nor compressed.
// It gives none if there is no such file or it was not written after since, and fs.ErrNotExist if nothing matches at all.
func File(ctx context.Context, view evidence.View, pattern string, since time.Time, zone *time.Location, rewrite Rewrite) ([]gen.JournalEntry, error) {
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
		text, err := view.Tail(ctx, file.Path, tailBytes)
		if errors.Is(err, document.ErrNotRegular) {
			continue
		}
		if err != nil {
			return nil, err
		}
		records := Parse(rewrite.lines(text), modified, zone)
		records = records[max(0, len(records)-maxRecords):]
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

// newestFirst lists the matches that may hold a log.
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
	if len(names) > maxMatches { // the current log sorts first among numbered ones, and last among dated ones
		names = slices.Concat(names[:maxMatches/2], names[len(names)-maxMatches/2:])
	}
	found, _ := evidence.Each(ctx, names, 16, func(ctx context.Context, name string) (evidence.Found, error) {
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

// isCompressed knows names such as error.log.2.gz, and error.log.gz.1 from a second rotation.
func isCompressed(name string) bool {
	extension := path.Ext(name)
	if isDigits(strings.TrimPrefix(extension, ".")) {
		extension = path.Ext(strings.TrimSuffix(name, extension))
	}
	extension, _, _ = strings.Cut(strings.ToLower(extension), "-") // a date may follow it
	return slices.Contains(compressedExtensions, extension)
}

// IsStream tells whether a path leads to a process's output. To read /dev/stderr would be to read Guardian's own.
func IsStream(ctx context.Context, view evidence.View, name string) bool {
	if isStreamName(name) {
		return true
	}
	dir, err := view.OnHost(ctx, path.Dir(name))
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, evidence.Patience)
	defer cancel()
	links, _ := view.Files.Target.Readlinks(ctx, []string{path.Join(dir, path.Base(name))})
	return len(links) == 1 && isStreamName(links[0])
}

func isStreamName(name string) bool {
	return strings.HasPrefix(name, "/dev/std") || strings.HasPrefix(name, "/dev/fd/") || name == "/dev/null" ||
		strings.HasPrefix(name, "/proc/") && path.Base(path.Dir(name)) == "fd"
}
