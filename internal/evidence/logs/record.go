package logs

import (
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/stamp"
)

// Limits on one record.
const (
	maxDetailBytes = 1000
	maxPause       = 2 * time.Second // between two of its lines
)

// A record is what a log says of one event.
type record struct {
	text    string
	level   gen.JournalEntryLevel
	trace   bool
	detail  string
	request *gen.LoggedRequest
}

// onto puts a record in the entry of its first line.
func (r *record) onto(entry gen.JournalEntry) gen.JournalEntry {
	entry.Message = strings.ToValidUTF8(strings.TrimSpace(r.text), "?")
	entry.Level = r.level
	entry.Trace = r.trace
	entry.Detail = strings.ToValidUTF8(r.detail, "?")
	entry.Request = r.request
	return entry
}

// addDetail adds a line to the detail. One that does not fit is cut between words, so that no part of a secret escapes redaction.
func (r *record) addDetail(text string) {
	text = strings.TrimSpace(text)
	if room := maxDetailBytes - len(r.detail) - 1; len(text) > room {
		text = text[:max(0, strings.LastIndexByte(text[:max(0, room)], ' '))]
	}
	if text != "" && r.detail != "" {
		r.detail += "\n"
	}
	r.detail += text
}

// group finds the records among one writer's lines, and leaves each in its first line.
func group(stream []*line) {
	markFrames(stream)
	for i, first := range stream {
		if first.taken {
			continue
		}
		first.taken = true
		found := readRecord(first, &cursor{rest: stream[i+1:], last: first})
		first.record = found
		first.startsRecord = strings.TrimSpace(found.text) != ""
	}
}

// readRecord reads the record that starts at a line. A frame whose trace was cut off gives none.
func readRecord(first *line, next *cursor) record {
	if first.complete {
		return first.record
	}
	for _, read := range []func(*line, *cursor) (record, bool){readProxyError, readPostgres, readConfigError, readHeadedTrace, readTrace} {
		if found, ok := read(first, next); ok {
			return found
		}
	}
	if first.frame || isTraceFiller(first.text) {
		return record{}
	}
	return readPlain(first, next)
}

// readPlain reads a line, with the indented lines that explain it if it is a warning or worse.
func readPlain(first *line, next *cursor) record {
	found := first.record
	if l := next.peek(0); l != nil && isDotNetHeader(first.text) && l.indented() {
		found.text += " " + strings.TrimSpace(next.take(l).text)
	}
	for l := next.peek(0); l != nil && !l.headed() && !startsPython(l.text); l = next.peek(0) {
		explains := l.indented() && severity(found.level) >= severity(gen.JournalEntryLevelWarning)
		if !explains && (!l.continuesEntry || l.level != "") {
			break
		}
		if next.take(l); !l.frame {
			found.addDetail(l.text)
		}
	}
	return found
}

// A cursor looks at the lines that follow a record's latest line and are not yet part of any record.
type cursor struct {
	rest []*line
	last *line
}

// peek gives the free line that comes after skipping some. It gives nil at the end, and after a pause.
func (c *cursor) peek(skip int) *line {
	for _, l := range c.rest {
		if l.taken {
			continue
		}
		if skip > 0 {
			skip--
			continue
		}
		if isPause(c.last.entry.Time, l.entry.Time) {
			return nil
		}
		return l
	}
	return nil
}

// take makes a line part of the record, and moves past it. The lines that were skipped stay free.
func (c *cursor) take(l *line) *line {
	l.taken = true
	c.last = l
	for c.rest[0] != l {
		c.rest = c.rest[1:]
	}
	c.rest = c.rest[1:]
	return l
}

func isPause(from, to stamp.Time) bool {
	return !from.IsZero() && to.Unix() != from.Unix() && to.Sub(from.Time) > maxPause
}
