package logs

import (
	"cmp"
	"strings"

	"guardian/gen"
)

// cutPrefix takes the stamp and the process ID off the start of the line. A level among them stays.
func (l *line) cutPrefix() {
	hadOwnPrefix := l.cutRedisPrefix() || l.cutRubyPrefix()
	if hadOwnPrefix {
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
	_, hasPID := s.number(1, 7)
	hasRole := hasPID && s.skip(":") && s.skipOneOf("MCSX") && s.skip(" ")
	if !hasRole {
		return false
	}
	found, rest, ok := cutLeadingStamp(s.rest)
	if !ok {
		return false
	}
	mark, message, _ := strings.Cut(rest, " ")
	l.stamp = found
	l.text = message
	l.level = gen.JournalEntryLevelInfo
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
	l.stamp = found
	l.text = strings.Replace(strings.TrimLeft(rest, " "), " -- :", ":", 1)
	l.level = levelIn(l.text)
	return true
}

// unwrapPHPFPM keeps only the worker's own words of `WARNING: [pool www] child 7 said into stderr: "..."`.
func (l *line) unwrapPHPFPM() {
	if strings.HasPrefix(l.text, "WARNING: [pool ") {
		worker, said, found := strings.Cut(l.text, " said into std")
		if !found {
			return
		}
		_, said, _ = strings.Cut(said, `: "`)
		l.worker = worker
		l.text = strings.TrimSuffix(strings.TrimSuffix(said, ", pipe is closed"), `"`)
		if own, rest, ok := cutLeadingStamp(l.text); ok {
			l.stamp = cmp.Or(l.stamp, own)
			l.text = rest
		}
	}
	l.text = strings.TrimPrefix(l.text, "NOTICE: PHP message: ")
}
