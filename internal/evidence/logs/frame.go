package logs

import "strings"

// markFrames marks the frames of stack traces, other than Python's.
func markFrames(stream []*line) {
	for i, l := range stream {
		if l.complete {
			continue
		}
		text := strings.TrimLeft(l.text, " \t")
		l.frame = isFrame(text, l.indented())
		if i > 0 && l.indented() && isGoLocation(text) {
			l.frame = true
			if call := stream[i-1]; strings.HasSuffix(call.text, ")") || strings.HasPrefix(call.text, "created by ") {
				call.frame = !call.hasHeader()
			}
		}
	}
}

// isFrame reports whether a line is a frame of Node, Java, .NET, PHP or Ruby, or opens a trace of Go's. The text comes without its
// indentation.
func isFrame(text string, indented bool) bool {
	s := scanner{rest: text}
	switch {
	case s.skip("at "):
		return indented || strings.HasSuffix(text, ")")
	case s.skip("#"): // PHP's; Docker's builds number their steps alike
		return s.digits() != "" && s.skip(" ") && (hasAnyPrefix(s.rest, "/", "{main}", "[internal") || strings.Contains(s.rest, "): "))
	case s.skip("PHP  "): // Xdebug's
		s.skipSpaces()
		return s.digits() != "" && s.skip(". ")
	case s.skip("goroutine "):
		return s.digits() != "" && strings.HasSuffix(text, "]:")
	case s.skip("from "):
		return indented && strings.Contains(text, ":in ")
	case text == "Stack trace:", text == "PHP Stack trace:", text == "[stacktrace]":
		return true
	}
	return strings.HasSuffix(text, "'") && strings.Contains(text, ":in ") && !strings.Contains(text, "': ") // Rails's
}

// isGoLocation reports whether a line is the location in a frame of Go's, such as "/app/main.go:12 +0x1d".
func isGoLocation(text string) bool {
	place, _, _ := strings.Cut(text, " ")
	return strings.Contains(place, ".go:") || strings.Contains(place, ".s:")
}

// isTraceFiller reports whether a line is one of those in or after a trace that say nothing, such as "... 12 more".
func isTraceFiller(text string) bool {
	text = strings.TrimLeft(text, " \t")
	switch {
	case strings.Trim(text, `{}[]",;^~ `) == "":
		return true
	case strings.HasPrefix(text, "... "):
		return strings.HasSuffix(text, " more") || strings.HasSuffix(text, " omitted") || strings.Contains(text, " lines matching ")
	}
	return hasAnyPrefix(text, "Node.js v", "Emitted 'error' event", "--- End of ", "thrown in /", "(Use `node --trace-", "runtime stack:")
}

// isException reports whether a line starts with the name of an exception, as "TypeError: x" and "java.io.IOException" do.
func isException(text string) bool {
	if hasAnyPrefix(text, "Exception in thread ", "Unhandled exception", "Unhandled Exception", "Uncaught ") {
		return true
	}
	name, after := cutTypeName(text)
	if after != "" && !hasAnyPrefix(after, ":", " (", " [") {
		return false
	}
	return strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception") || strings.Contains(name, "::") && after != ""
}

// cutTypeName takes a name such as psycopg2.OperationalError or PG::ConnectionBad off the start of a line.
func cutTypeName(text string) (name, after string) {
	if text == "" || !isLetter(text[0]) && text[0] != '_' {
		return "", text
	}
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case isLetter(b), isDigit(b), b == '.', b == '_', b == '$', b == '\\':
		case strings.HasPrefix(text[i:], "::"):
			i++
		default:
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// isDotNetHeader reports whether a line is a header of .NET's such as "fail: Shop.Orders[13]", whose message is on the next line.
func isDotNetHeader(text string) bool {
	return strings.HasSuffix(text, "]") && strings.Count(text, " ") == 1 &&
		hasAnyPrefix(text, "trce: ", "dbug: ", "info: ", "warn: ", "fail: ", "crit: ")
}
