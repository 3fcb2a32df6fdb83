// Package logs turns the lines of a log into records. A record is one event, such as a whole stack trace, and its message is
// the line that states the error. Records are not yet redacted or shortened.
//
// Each line is first read alone (line.go, prefix.go). Then the lines of each process are grouped into records (record.go).
package logs

import (
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/stamp"
)

// Fold groups one workload's lines from the journal or a container into records. The lines must be dated and oldest first. A record
// keeps the time, unit, identifier, PID and priority of its first line. The lines of systemd pass through as they are.
func Fold(entries []gen.JournalEntry) []gen.JournalEntry {
	lines := make([]line, 0, len(entries))
	for i := range entries {
		entry := &entries[i]
		if entry.Identifier == "systemd" {
			lines = append(lines, line{entry: entry, untouched: true})
			continue
		}
		first := len(lines)
		lines = appendLines(lines, entry.Message)
		for j := first; j < len(lines); j++ {
			lines[j].entry = entry
			lines[j].continuesEntry = j > first
		}
	}
	return recordsOf(lines)
}

// Parse groups the tail of a file into records, and dates them from their own stamps. The zone is for stamps that name none.
//
// An undated line takes the time of the line before it. What comes before the first stamp is left out, since it is the end of a
// record of unknown age. In a file with no stamps, every record has the file's time.
func Parse(text string, modified time.Time, zone *time.Location) []gen.JournalEntry {
	lines := appendLines(make([]line, 0, strings.Count(text, "\n")+1), text)
	if first := slices.IndexFunc(lines, func(l line) bool { return l.stamp.found() }); first > 0 {
		lines = lines[first:]
	}
	calendar := newCalendar(modified, zone)
	entry := &gen.JournalEntry{Time: stamp.At(modified), Priority: infoPriority}
	for i := range lines {
		if lines[i].stamp.found() {
			entry = &gen.JournalEntry{Time: stamp.At(calendar.latestTime(lines[i].stamp)), Priority: infoPriority}
		}
		lines[i].entry = entry
	}
	return recordsOf(lines)
}

// infoPriority is syslog's number for info.
const infoPriority = 6

// appendLines reads each line of a text that is not blank.
func appendLines(lines []line, text string) []line {
	for raw := range strings.Lines(text) {
		if l := readLine(raw); l.text != "" {
			lines = append(lines, l)
		}
	}
	return lines
}

// A writer is one process, as far as a log tells them apart.
type writer struct {
	pid        int64
	identifier string
	worker     string
}

// recordsOf groups each writer's lines into records, and returns them in the order of their first lines.
func recordsOf(lines []line) []gen.JournalEntry {
	if len(lines) == 0 {
		return nil
	}
	streams := map[writer][]*line{}
	for i := range lines {
		l := &lines[i]
		if l.untouched {
			continue
		}
		from := writer{identifier: l.entry.Identifier, worker: l.worker}
		if l.entry.PID != nil {
			from.pid = *l.entry.PID
		}
		streams[from] = append(streams[from], l)
	}
	for _, stream := range streams {
		groupIntoRecords(stream)
	}

	records := make([]gen.JournalEntry, 0, len(lines))
	for i := range lines {
		l := &lines[i]
		if l.untouched {
			records = append(records, *l.entry)
		} else if l.startsRecord {
			records = append(records, l.fillEntry(*l.entry))
		}
	}
	return records
}

// mostSevere reads a text that one line carries, such as a stack trace in a JSON field, and returns its most severe record.
func mostSevere(text string) record {
	lines := appendLines(nil, text)
	stream := make([]*line, len(lines))
	entry := &gen.JournalEntry{}
	for i := range lines {
		lines[i].entry = entry
		lines[i].nested = true
		stream[i] = &lines[i]
	}
	groupIntoRecords(stream)
	var worst record
	for _, l := range stream {
		if l.startsRecord && (worst.text == "" || levelRank(l.level) > levelRank(worst.level)) {
			worst = l.record
		}
	}
	return worst
}
