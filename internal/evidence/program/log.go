package program

import (
	"context"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
)

// How much of a log file is read.
const (
	tailBytes = 16 << 10
	tailLines = 40
)

// tick is how far the clock that dates files can lag.
const tick = 10 * time.Millisecond

// Log gives the last lines of the newest file that matches, if it was written after since. They are not yet redacted.
func Log(ctx context.Context, files *evidence.Files, pattern string, since time.Time) ([]gen.JournalEntry, error) {
	file, err := files.Newest(ctx, pattern)
	if err != nil || file.Modified.Before(since) {
		return nil, err
	}
	text, err := files.Tail(ctx, file.Path, tailBytes)
	entries := parseLog(text, file.Modified.Add(tick), files.Target.Login(ctx).Zone)
	entries = entries[max(0, len(entries)-tailLines):]
	for i := range entries {
		entries[i].Identifier, entries[i].OwnFile = path.Base(file.Path), true
	}
	return entries, err
}

// stamp finds the time at the start of a line, as nginx, PostgreSQL, MySQL and Redis write it, or in a leading JSON field.
var stamp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\[|\d+:[MCSX] |\{"\w+": ?")?(?:(\d{4}[-/]\d\d[-/]\d\d)[T ]+|(\d\d [A-Z][a-z]{2} \d{4}) )(\d?\d:\d\d:\d\d)([.,]\d+)?(Z| UTC| ?[+-]\d\d:?\d\d)?\]? ?`)
})

// parseLog dates a line that has no time like the line before it or, at the top, like the file.
func parseLog(text string, modified time.Time, zone *time.Location) (entries []gen.JournalEntry) {
	at, dated := modified, false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if parts := stamp().FindStringSubmatch(line); parts != nil {
			if t, err := parseStamp(parts, zone); err == nil {
				if !dated { // what came before is the end of an entry whose start was cut off
					entries = nil
				}
				if at, dated = t, true; parts[4] == "" {
					at = endOfSecond(t, modified)
				}
				if line[0] != '{' {
					line = line[len(parts[0]):]
				}
			}
		}
		if line != "" {
			entries = append(entries, gen.JournalEntry{Time: evidence.Timestamp(at), Priority: 6, Message: line})
		}
	}
	return entries
}

// endOfSecond is the latest that a line dated to the second can have been written, so that it is not taken to be before a
// start in the same second.
func endOfSecond(t, modified time.Time) time.Time {
	if t.Equal(modified.Truncate(time.Second)) {
		return modified
	}
	return t.Add(999 * time.Millisecond)
}

func parseStamp(parts []string, zone *time.Location) (time.Time, error) {
	layout, text := "2006-01-02", strings.ReplaceAll(parts[1], "/", "-")
	if text == "" {
		layout, text = "02 Jan 2006", parts[2]
	}
	layout, text = layout+" 15:04:05", text+" "+parts[3]+parts[4]
	if offset := strings.NewReplacer(" ", "", ":", "", "UTC", "Z").Replace(parts[5]); offset != "" {
		layout, text = layout+"Z0700", text+offset
	}
	return time.ParseInLocation(layout, text, zone)
}
