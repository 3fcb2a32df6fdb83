package logs

import (
	"strings"

	"guardian/gen"
)

// A line is one line of a log. Its text is without its stamp and process ID.
type line struct {
	record             // what it says by itself, and in the end the whole record that it starts
	stamp  writtenTime // its own time
	worker string      // the process that wrote it, where a wrapper such as syslog names one on every line

	entry          *gen.JournalEntry // where it came from
	continuesEntry bool              // it is not the first line of that entry's message
	untouched      bool              // the entry is passed through as it is
	nested         bool              // it is from a text that another line carries

	complete     bool // it is a whole record, as a line of JSON or of an access log is
	frame        bool // it is a frame of a stack trace
	taken        bool // it is part of a record
	startsRecord bool
}

// hasHeader reports whether a logger began the line, so that it cannot be the continuation of another.
func (l *line) hasHeader() bool { return l.complete || l.stamp.found() && l.level != "" }

func (l *line) indented() bool { return l.text != "" && (l.text[0] == ' ' || l.text[0] == '\t') }

// readLine reads a line without regard to its neighbours.
func readLine(raw string) line {
	var l line
	l.text = strings.TrimRight(withoutColour(strings.TrimPrefix(raw, "\ufeff")), " \t\r\n")
	l.text = strings.TrimLeft(l.text, "\x00") // a file that was truncated under its writer starts with zeros
	if l.text == "" || l.indented() {
		return l
	}
	if l.readStructured() {
		return l
	}
	l.cutPrefix()
	l.unwrapPHPFPM()
	isComplete := l.readStructured() || l.readAccess()
	if isComplete {
		return l
	}
	if l.level == "" && (l.stamp.found() || !l.indented()) {
		l.level = levelIn(l.text)
	}
	return l
}

// withoutColour removes a terminal's escape sequences.
func withoutColour(text string) string {
	if strings.IndexByte(text, '\x1b') < 0 {
		return text
	}
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "\x1b[")
		plain.WriteString(before)
		end := strings.IndexFunc(after, func(r rune) bool { return r >= '@' })
		if !found || end < 0 {
			return plain.String()
		}
		text = after[end+1:]
	}
}
