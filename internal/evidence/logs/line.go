package logs

import (
	"cmp"
	"strings"

	"guardian/gen"
)

// A line is one line of a log, with its text parted from its stamp and process ID.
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

// headed tells whether a logger began the line, so that it cannot continue another.
func (l *line) headed() bool { return l.complete || l.stamp.found() && l.level != "" }

func (l *line) indented() bool { return l.text != "" && (l.text[0] == ' ' || l.text[0] == '\t') }

// readLine reads a line without regard to its neighbours.
func readLine(raw string) line {
	var l line
	l.text = strings.TrimRight(withoutColour(strings.TrimPrefix(raw, "\ufeff")), " \t\r\n")
	l.text = strings.TrimLeft(l.text, "\x00") // a file that was truncated under its writer starts with zeros
	if l.text == "" || l.indented() || l.readStructured() {
		return l
	}
	l.cutPrefix()
	l.unwrapPHPFPM()
	if l.readStructured() || l.readAccess() {
		return l
	}
	if l.level == "" && (l.stamp.found() || !l.indented()) {
		l.level = levelIn(l.text)
	}
	return l
}

// withoutColour takes out a terminal's escape sequences.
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

// cutPrefix takes the stamp and the process ID off the start of the line. A level among them stays.
func (l *line) cutPrefix() {
	if l.cutRedisPrefix() || l.cutRubyPrefix() {
		return
	}
	rest, levelWord := l.text, ""
	changed := false
	for rest != "" {
		if !l.stamp.found() {
			if found, after, ok := cutLeadingStamp(rest); ok {
				l.stamp, changed = found, true
				rest = l.cutSyslogTag(after)
				continue
			}
		}
		if after, ok := cutProcessID(rest, l.stamp.found() || levelWord != ""); ok {
			rest, changed = after, true
			continue
		}
		word, after, _ := strings.Cut(rest, " ")
		if levelWord != "" || markedLevel(word) == "" {
			break
		}
		levelWord, rest = word+" ", after
	}
	if changed {
		l.text = levelWord + rest
	}
}

// cutSyslogTag takes off the "host program[12]: " that syslog writes after its stamp.
func (l *line) cutSyslogTag(text string) string {
	host, after, _ := strings.Cut(text, " ")
	tag, message, _ := strings.Cut(after, " ")
	if host == "" || !strings.HasSuffix(tag, ":") || strings.ContainsAny(host, "[:") || markedLevel(host) != "" {
		return text
	}
	name, pid, _ := strings.Cut(strings.TrimSuffix(tag, "]:"), "[")
	if name == "" || !isDigits(pid) && (l.stamp.year != 0 || markedLevel(tag) != "") {
		return text
	}
	l.worker = tag
	message = strings.ReplaceAll(message, "#011", "\t") // as rsyslog escapes a tab
	if _, rest, ok := cutLeadingStamp(message); ok {    // the program's own
		return rest
	}
	return message
}

// cutProcessID takes off one word that names a process, a thread, a connection or a request.
// Most of them can be told from a message's own words only after a stamp or a level.
func cutProcessID(text string, inPrefix bool) (rest string, ok bool) {
	if text[0] == '[' {
		inner, after, closed := strings.Cut(text[1:], "]")
		isApache := strings.HasPrefix(inner, "pid ") || strings.HasPrefix(inner, "client ") || strings.HasPrefix(inner, "remote ")
		isUUID := len(inner) == 36 && strings.Count(inner, "-") == 4
		if closed && (isUUID || isDigits(inner) || inPrefix && isApache) {
			return strings.TrimPrefix(strings.TrimPrefix(after, ":"), " "), true
		}
	}
	if !inPrefix {
		return text, false
	}
	word, after, _ := strings.Cut(strings.TrimLeft(text, " "), " ")
	pid, thread, _ := strings.Cut(word, "#")
	switch {
	case isDigits(pid) && isDigits(strings.TrimSuffix(thread, ":")): // nginx's "12#12: *5 "
		if connection, message, _ := strings.Cut(after, " "); strings.HasPrefix(connection, "*") && isDigits(connection[1:]) {
			return message, true
		}
		return after, true
	case isDigits(word) && strings.HasPrefix(after, "["): // MariaDB's thread
		return after, true
	case isDigits(word) && strings.HasPrefix(after, "--- "): // Spring Boot's
		return after[len("--- "):], true
	case strings.HasPrefix(word, "(") && isDigits(strings.Trim(word, "()")) && strings.HasPrefix(after, ": "): // HAProxy's
		return after[len(": "):], true
	}
	return text, false
}

// cutRedisPrefix reads "1:M 27 Dec 2026 07:00:00.000 # ", whose last mark is the level.
func (l *line) cutRedisPrefix() bool {
	s := scanner{rest: l.text}
	if _, ok := s.number(1, 7); !ok || !s.skip(":") || !s.skipOneOf("MCSX") || !s.skip(" ") {
		return false
	}
	found, rest, ok := cutLeadingStamp(s.rest)
	if !ok {
		return false
	}
	mark, message, _ := strings.Cut(rest, " ")
	l.stamp, l.text, l.level = found, message, gen.JournalEntryLevelInfo
	if mark == "#" {
		l.level = gen.JournalEntryLevelWarning
	}
	return true
}

// cutRubyPrefix reads "E, [2026-12-27T07:00:00.000000 #1] ", which the level's word follows.
func (l *line) cutRubyPrefix() bool {
	s := scanner{rest: l.text}
	if !s.skipOneOf("DIWEFA") || !s.skip(", [") {
		return false
	}
	found, rest, ok := cutStamp(s.rest)
	if !ok {
		return false
	}
	_, rest, _ = strings.Cut(rest, "]")
	l.stamp, l.text = found, strings.Replace(strings.TrimLeft(rest, " "), " -- :", ":", 1)
	l.level = levelIn(l.text)
	return true
}

// unwrapPHPFPM keeps only the worker's own words of `WARNING: [pool www] child 7 said into stderr: "..."`.
func (l *line) unwrapPHPFPM() {
	if strings.HasPrefix(l.text, "WARNING: [pool ") {
		worker, said, found := strings.Cut(l.text, " said into std")
		if _, said, _ = strings.Cut(said, `: "`); !found {
			return
		}
		l.worker = worker
		l.text = strings.TrimSuffix(strings.TrimSuffix(said, ", pipe is closed"), `"`)
		if own, rest, ok := cutLeadingStamp(l.text); ok {
			l.stamp, l.text = cmp.Or(l.stamp, own), rest
		}
	}
	l.text = strings.TrimPrefix(l.text, "NOTICE: PHP message: ")
}
