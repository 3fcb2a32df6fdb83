package logs

import (
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
)

const tracebackHeader = "Traceback (most recent call last):"

// startsPython reports whether a line is the first of a traceback. That is a frame if the traceback is for a syntax error, or if its
// start was cut off.
func startsPython(text string) bool {
	return strings.HasSuffix(text, tracebackHeader) || strings.HasPrefix(text, `  File "`)
}

// isChainLink reports whether a line is one that Python prints between two chained tracebacks.
func isChainLink(text string) bool {
	return hasAnyPrefix(text, "During handling of the above exception", "The above exception was the direct cause")
}

// readPython reads a traceback and those that are chained to it. The last exception states the error.
func readPython(head *line, next *cursor) record {
	found := record{text: head.text, level: gen.JournalEntryLevelError, trace: true}
	if head.level != "" {
		found.level = head.level
	}
	named := false
	setException := func(exception string) {
		if named {
			found.addDetail(found.text)
		}
		found.text = exception
		named = true
	}
	for {
		if strings.Contains(next.last.text, "+ Exception Group Traceback") {
			readExceptionGroup(next, setException)
		} else if exception := skipPythonFrames(next); exception != nil {
			setException(exception.text)
			readPythonText(next, &found)
		}
		link := next.peek(0)
		if link == nil || !isChainLink(link.text) {
			break
		}
		next.take(link)
		if l := next.peek(0); l != nil && startsPython(l.text) {
			next.take(l)
		}
	}
	if !named {
		found.text = tracebackHeader // it has not been written to its end
	}
	return found
}

// skipPythonFrames takes a traceback's frames and returns its exception. It leaves the lines of other workers, so that of two
// tracebacks that interleave each gets one exception.
func skipPythonFrames(next *cursor) *line {
	for skip := 0; skip < limit.LogInterleavedLines; {
		l := next.peek(skip)
		switch {
		case l == nil:
			return nil
		case l.indented() && !l.hasHeader():
			next.take(l)
			skip = 0
		case isPythonException(l):
			return next.take(l)
		default:
			skip++
		}
	}
	return nil
}

// isPythonException reports whether a line is "name: text" or a bare name, where the name is that of a class.
func isPythonException(l *line) bool {
	name, after := cutTypeName(strings.Replace(l.text, ".<locals>.", ".", 1))
	if l.complete || name == "" || after != "" && after[0] != ':' || markedLevel(name) != "" {
		return false
	}
	return isUpper(name[0]) || strings.Contains(name, ".")
}

// readPythonText reads the further lines of an exception's text.
func readPythonText(next *cursor, found *record) {
	for range linesBeforeChainLink(next) {
		found.continuePythonText(next.take(next.peek(0)).text)
	}
	for l := next.peek(0); l != nil && !l.hasHeader() && !startsPython(l.text) && !isChainLink(l.text); l = next.peek(0) {
		known := hasAnyPrefix(l.text, "LINE ", "DETAIL: ", "HINT: ", "CONTEXT: ", "[SQL: ", "[parameters: ", "(Background on this error",
			"connection to server ")
		// Pydantic names a setting on one line, and says on the next what is wrong with it.
		below := next.peek(1)
		namesSetting := strings.Contains(found.text, "validation error") && below != nil && below.indented()
		if !known && !namesSetting && !l.indented() && !l.continuesEntry {
			return
		}
		found.continuePythonText(next.take(l).text)
	}
}

// continuePythonText adds a further line of an exception's text, unless it is a statement that a database driver quotes.
func (r *record) continuePythonText(text string) {
	if !hasAnyPrefix(text, "LINE ", "[SQL: ", "[parameters: ") && !isTraceFiller(text) {
		r.continueText(text)
	}
}

// linesBeforeChainLink counts the lines up to the next link of a chain. It returns 0 if none comes soon.
func linesBeforeChainLink(next *cursor) int {
	for count := range limit.LogExceptionLines {
		l := next.peek(count)
		if l == nil || l.hasHeader() || startsPython(l.text) {
			break
		}
		if isChainLink(l.text) {
			return count
		}
	}
	return 0
}

// readExceptionGroup reads the box that Python draws around a group of exceptions, and calls setException for each of them.
func readExceptionGroup(next *cursor, setException func(exception string)) {
	for l := next.peek(0); l != nil && l.indented(); l = next.peek(0) {
		next.take(l)
		text := strings.TrimPrefix(strings.TrimLeft(l.text, " "), "| ")
		if isPythonException(&line{record: record{text: text}}) {
			setException(text)
		}
	}
}
