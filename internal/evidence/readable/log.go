package readable

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/evidence/logs"
	"guardian/internal/guard"
	"guardian/internal/lazy"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/target"
)

// How much of a log one call reads, in bytes.
const (
	tailBytes     = 256 << 10
	searchBytes   = 2 << 20
	numberedBytes = 8 << 20 // in which a line can be asked for by its number
)

// A logLine is not yet redacted.
type logLine struct {
	text           string
	number, offset int64
}

// wholeLines leaves out a line that the window cuts at either end, since the part of a secret may not look like one.
func wholeLines(part target.Part) (lines []logLine) {
	offset, number := part.Start, part.LinesBefore
	for line := range bytes.Lines(part.Content) {
		start := offset
		offset += int64(len(line))
		if part.LinesBefore >= 0 {
			number++
		}
		cutBefore, cutAfter := start == part.Start && start > 0, !bytes.HasSuffix(line, []byte("\n")) && offset < part.Size
		if !cutBefore && !cutAfter {
			lines = append(lines, logLine{strings.TrimLeft(strings.TrimRight(string(line), "\r\n"), "\x00\ufeff"), max(0, number), start})
		}
	}
	return lines
}

// CleanLine is a log's line as it is shown and searched.
func CleanLine(line string, secrets []string) string {
	return redact.Shorten(redact.WithoutQueries(redact.Text(redact.Shorten(line, 8*longestLine), secrets...)), longestLine)
}

// syslogWriter is the program that a line of syslog names, after the time and the host.
var syslogWriter = lazy.Regexp(`^(?:\w{3} +\d+ [\d:]+|\d{4}-\S+) \S+ ([\w.-]+?)(?:-session|-auth)?(?:\[\d+\])?: `)

func (l *List) withholds(line string) bool {
	match := syslogWriter().FindStringSubmatch(line)
	return match != nil && l.Denied(match[1]+".service")
}

func (q Query) window() target.Window {
	switch {
	case q.To > 0 && q.Page == 0:
		return target.Window{End: numberedBytes, Bytes: numberedBytes}
	case q.Grep != nil:
		return target.Window{End: q.Page, Bytes: searchBytes}
	}
	return target.Window{End: q.Page, Bytes: tailBytes}
}

// LogPage gives the newest redacted lines of a log that fit the query. The next page has older ones.
func (l *List) LogPage(ctx context.Context, e Entry, q Query) (gen.Excerpt, error) {
	excerpt := gen.Excerpt{Kind: gen.ExcerptKindLog}
	part, err := l.logPart(ctx, e, q.window())
	if err != nil {
		return excerpt, err
	}
	end := part.Start + int64(len(part.Content))
	lines := wholeLines(part)
	if q.To > 0 && q.Page == 0 && end < part.Size && (lines == nil || lines[len(lines)-1].number < q.To) {
		return excerpt, fmt.Errorf("%w: path: only a line in a log's first 8 MiB can be asked for by its number; use grep", guard.ErrArguments)
	}
	lines, reachedStart := q.within(lines, part)
	page, next := q.NewPage(), part.Start
	if len(lines) > 0 && lines[0].offset < end {
		next = lines[0].offset
	}
	for i, line := range slices.Backward(lines) {
		if l.withholds(line.text) {
			excerpt.Withheld = true
			continue
		}
		text := CleanLine(line.text, q.Secrets)
		matches, isNewest := q.Matches(text), i == len(lines)-1
		if !isNewest && (q.Late() || (matches && !page.Takes(text))) {
			next, reachedStart = lines[i+1].offset, false
			break
		}
		if matches && (!isNewest || page.Takes(text)) {
			excerpt.Lines = append(excerpt.Lines, gen.ExcerptLines{Number: line.number, Text: text})
		}
	}
	slices.Reverse(excerpt.Lines)
	if !reachedStart {
		excerpt.NextPage = strconv.FormatInt(next, 10)
	}
	return excerpt, nil
}

// within keeps the lines in the query's range and time, and tells whether none before the window can be in those.
func (q Query) within(lines []logLine, part target.Part) (_ []logLine, reachedStart bool) {
	reachedStart = part.Start == 0
	if q.To > 0 {
		reachedStart = reachedStart || (len(lines) > 0 && lines[0].number <= q.From)
		lines = slices.DeleteFunc(lines, func(line logLine) bool { return line.number < q.From || line.number > q.To })
	}
	if q.Since.IsZero() {
		return lines, reachedStart
	}
	if part.Modified.Before(q.Since) {
		return nil, true
	}
	// A line without a stamp belongs to the line before it.
	first := len(lines)
	for i, line := range slices.Backward(lines) {
		if at, dated := stampOf(line.text, part.Modified, q.Zone); dated && at.Before(q.Since) {
			return lines[first:], true
		} else if dated {
			first = i
		}
	}
	return lines, reachedStart
}

func stampOf(line string, modified time.Time, zone *time.Location) (_ time.Time, dated bool) {
	undated := modified.Add(time.Second + time.Millisecond) // what the parser gives a line without a stamp
	records := logs.Parse(line, undated, zone)
	if len(records) == 0 || records[0].Time == stamp.At(undated) {
		return time.Time{}, false
	}
	return records[0].Time.Time, true
}

// Records gives those at the end of a log, dated and not yet redacted, and tells whether the log has older ones.
func (l *List) Records(ctx context.Context, e Entry, zone *time.Location) (_ []gen.JournalEntry, older bool, _ error) {
	part, err := l.logPart(ctx, e, target.Window{Bytes: tailBytes})
	var text strings.Builder
	for _, line := range wholeLines(part) {
		if !l.withholds(line.text) {
			text.WriteString(line.text + "\n")
		}
	}
	return logs.Parse(text.String(), part.Modified, zone), part.Start > 0, err
}
