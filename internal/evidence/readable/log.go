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
	"guardian/gen/limit"
	"guardian/internal/evidence/logs"
	"guardian/internal/guard"
	"guardian/internal/lazy"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/target"
)

// A logLine is one line of a log, not yet redacted. Its number is 0 if the lines before it were not counted.
type logLine struct {
	text           string
	number, offset int64
}

// wholeLines splits a window into lines. It leaves out a line that the window cuts at either end, since a part of a secret may
// not look like one.
func wholeLines(part target.Part) (lines []logLine) {
	offset := part.Start
	number := part.LinesBefore
	for line := range bytes.Lines(part.Content) {
		start := offset
		offset += int64(len(line))
		if part.LinesBefore >= 0 {
			number++
		}
		lacksStart := start == part.Start && start > 0
		lacksEnd := !bytes.HasSuffix(line, []byte("\n")) && offset < part.Size
		if lacksStart || lacksEnd {
			continue
		}
		text := strings.TrimLeft(strings.TrimRight(string(line), "\r\n"), "\x00\ufeff")
		lines = append(lines, logLine{text: text, number: max(0, number), offset: start})
	}
	return lines
}

// CleanLine returns a log's line as it is shown and searched: without secrets and the queries of URLs, and shortened.
func CleanLine(line string, secrets []string) string {
	line = redact.Shorten(line, limit.RedactedFileLineBytes)
	line = redact.WithoutQueries(redact.Text(line, secrets...))
	return redact.Shorten(line, limit.ShownFileLineBytes)
}

// syslogWriter captures the program that a line of syslog names after the time and the host.
var syslogWriter = lazy.Regexp(`^(?:\w{3} +\d+ [\d:]+|\d{4}-\S+) \S+ ([\w.-]+?)(?:-session|-auth)?(?:\[\d+\])?: `)

// withholds reports whether a line of syslog was written by a unit on the deny list.
func (l *List) withholds(line string) bool {
	match := syslogWriter().FindStringSubmatch(line)
	return match != nil && l.Denied(match[1]+".service")
}

// window returns the part of a log that has to be read for the query.
func (q Query) window() target.Window {
	switch {
	case q.To > 0 && q.Page == 0:
		return target.Window{End: limit.NumberedLogBytes, Bytes: limit.NumberedLogBytes}
	case q.Grep != nil:
		return target.Window{End: q.Page, Bytes: limit.LogSearchBytes}
	}
	return target.Window{End: q.Page, Bytes: limit.LogPageTailBytes}
}

// LogPage returns the newest redacted lines of a log that fit the query. The next page has older ones.
func (l *List) LogPage(ctx context.Context, e Entry, q Query) (gen.Excerpt, error) {
	excerpt := gen.Excerpt{Kind: gen.ExcerptKindLog}
	part, err := l.logPart(ctx, e, q.window())
	if err != nil {
		return excerpt, err
	}
	end := part.Start + int64(len(part.Content))
	lines := wholeLines(part)
	if q.To > 0 && q.Page == 0 && end < part.Size && (lines == nil || lines[len(lines)-1].number < q.To) {
		return excerpt, fmt.Errorf("%w: path: only a line in a log's first %d MiB can be asked for by its number; use grep",
			guard.ErrArguments, limit.NumberedLogBytes>>20)
	}
	lines, reachedStart := q.within(lines, part)
	page := q.NewPage()
	next := part.Start
	if len(lines) > 0 && lines[0].offset < end {
		next = lines[0].offset
	}
	for i, line := range slices.Backward(lines) {
		if l.withholds(line.text) {
			excerpt.Withheld = true
			continue
		}
		text := CleanLine(line.text, q.Secrets)
		matches := q.Matches(text)
		fits := !matches || page.Add(text)
		isNewest := i == len(lines)-1 // it is always read, so that every page makes progress
		if !isNewest && (q.OutOfTime() || !fits) {
			next = lines[i+1].offset
			reachedStart = false
			break
		}
		if matches && fits {
			excerpt.Lines = append(excerpt.Lines, gen.ExcerptLines{Number: line.number, Text: text})
		}
	}
	slices.Reverse(excerpt.Lines)
	if !reachedStart {
		excerpt.NextPage = strconv.FormatInt(next, 10)
	}
	return excerpt, nil
}

// within returns the lines that are in the query's range and time. It also reports whether no line before the window can be.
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
		at, dated := stampOf(line.text, part.Modified, q.Zone)
		if dated && at.Before(q.Since) {
			return lines[first:], true
		}
		if dated {
			first = i
		}
	}
	return lines, reachedStart
}

// stampOf returns the time that a line gives itself, if it has one.
func stampOf(line string, modified time.Time, zone *time.Location) (_ time.Time, dated bool) {
	undated := modified.Add(time.Second + time.Millisecond) // what the parser gives a line without a stamp
	records := logs.Parse(line, undated, zone)
	if len(records) == 0 || records[0].Time == stamp.At(undated) {
		return time.Time{}, false
	}
	return records[0].Time.Time, true
}

// Records returns the records at the end of a log, dated and not yet redacted. It also reports whether the log has older ones.
func (l *List) Records(ctx context.Context, e Entry, zone *time.Location) (_ []gen.JournalEntry, older bool, _ error) {
	part, err := l.logPart(ctx, e, target.Window{Bytes: limit.LogPageTailBytes})
	var text strings.Builder
	for _, line := range wholeLines(part) {
		if !l.withholds(line.text) {
			text.WriteString(line.text + "\n")
		}
	}
	return logs.Parse(text.String(), part.Modified, zone), part.Start > 0, err
}
