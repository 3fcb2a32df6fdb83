package logs

import (
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
)

// A record is what a log says of one event.
type record struct {
	text    string
	level   gen.JournalEntryLevel
	trace   bool
	detail  string
	request *gen.LoggedRequest
}

// fillEntry returns the entry of a record's first line with the record filled in.
func (r *record) fillEntry(entry gen.JournalEntry) gen.JournalEntry {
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
	if room := limit.LogRecordDetailBytes - len(r.detail) - 1; len(text) > room {
		text = text[:max(0, strings.LastIndexByte(text[:max(0, room)], ' '))]
	}
	if text != "" && r.detail != "" {
		r.detail += "\n"
	}
	r.detail += text
}

// groupIntoRecords finds the records among one writer's lines, and stores each in its first line.
func groupIntoRecords(stream []*line) {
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
	for _, read := range []func(*line, *cursor) (record, bool){readProxyError, readPostgres, readConfigError, readLoggedTrace, readTrace} {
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
	for l := next.peek(0); l != nil && !l.hasHeader() && !startsPython(l.text); l = next.peek(0) {
		explains := l.indented() && levelRank(found.level) >= levelRank(gen.JournalEntryLevelWarning)
		if !explains && (!l.continuesEntry || l.level != "") {
			break
		}
		next.take(l)
		if !l.frame {
			found.addDetail(l.text)
		}
	}
	return found
}
