package logs

import (
	"strings"

	"guardian/gen"
)

// readConfigError reads an error that a server spreads over several lines, and puts its reason and its place in one message.
func readConfigError(first *line, next *cursor) (record, bool) {
	switch text := first.text; {
	case strings.HasPrefix(text, "*** FATAL CONFIG FILE ERROR"):
		return readRedisConfigError(next), true
	case strings.HasSuffix(text, ":") && strings.Contains(text, "Syntax error on line "): // Apache's
		if reason := next.peek(0); reason != nil && !reason.hasHeader() {
			text += " " + next.take(reason).text
		}
		return record{text: text, level: gen.JournalEntryLevelFatal}, true
	case text == "APPLICATION FAILED TO START": // Spring Boot's, with a rule and a heading before the reason
		heading := next.peek(1)
		reason := next.peek(2)
		if reason != nil && heading != nil && heading.text == "Description:" {
			next.take(next.peek(0))
			next.take(heading)
			text += ": " + next.take(reason).text
		}
		return record{text: text, level: gen.JournalEntryLevelFatal}, true
	}
	return record{}, false
}

// readRedisConfigError reads the line number, the directive and the reason that follow Redis's banner.
func readRedisConfigError(next *cursor) record {
	found := record{text: "FATAL CONFIG FILE ERROR", level: gen.JournalEntryLevelFatal}
	for l := next.peek(0); l != nil && !l.hasHeader(); l = next.peek(0) {
		next.take(l)
		if place, is := strings.CutPrefix(l.text, "Reading the configuration file,"); is {
			found.text += place
		} else if directive, is := strings.CutPrefix(l.text, ">>> "); is {
			found.text += " " + withoutPassword(directive)
		} else {
			found.text += ": " + l.text
			break
		}
	}
	return found
}

// withoutPassword returns a quoted directive of Redis's, cut down to its name if its arguments may be a password.
func withoutPassword(directive string) string {
	name, _, hasArguments := strings.Cut(directive, " ")
	lower := strings.ToLower(name)
	if hasArguments && (strings.Contains(lower, "pass") || strings.Contains(lower, "auth") || lower == "'user") {
		return name + "'"
	}
	return directive
}
