package logs

import (
	"cmp"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
)

// readLoggedTrace reads a logger's line and the trace that it logs, which states the error.
func readLoggedTrace(header *line, next *cursor) (record, bool) {
	if !isTraceHeader(header) {
		return record{}, false
	}
	heading := []*line{header}
	if l := next.peek(0); l != nil && isDotNetHeader(header.text) && !isException(strings.TrimSpace(l.text)) {
		heading = append(heading, l)
	}
	head := next.peek(len(heading) - 1)
	if head == nil || head.hasHeader() || !startsPython(head.text) && !isException(strings.TrimSpace(head.text)) {
		return record{}, false
	}
	ahead := *next
	found, ok := readTrace(ahead.take(head), &ahead)
	if !ok {
		head.taken = false
		return record{}, false
	}
	detail := found.detail
	found.detail = ""
	for _, l := range heading {
		l.taken = true
		found.addDetail(l.text)
	}
	found.addDetail(detail)
	found.level = cmp.Or(header.level, found.level)
	return found, true
}

// isTraceHeader reports whether a line is one that a logger may follow with a stack trace.
func isTraceHeader(l *line) bool {
	if hasAnyPrefix(l.text, "Internal Server Error: ", "Exception ignored ", "Exception in thread ") { // Django's and Python's own
		return !strings.Contains(l.text, `"`) // Java's has the thread in quotes, and the exception on the same line
	}
	warns := l.level == gen.JournalEntryLevelWarning && (l.stamp.found() || isDotNetHeader(l.text))
	return warns || isErrorLevel(l.level) && !isException(l.text)
}

// readTrace reads a stack trace or an uncaught exception. It takes no line unless there is one.
func readTrace(head *line, next *cursor) (record, bool) {
	if startsPython(head.text) {
		return readPython(head, next), true
	}
	if head.frame || isTraceFiller(head.text) {
		return record{}, false
	}
	if thrown := skipNodeExcerpt(head, next); thrown != nil {
		head = thrown
	} else if !isUncaught(head.text) && linesBeforeFrame(head, next) < 0 {
		return record{}, false
	}

	found := record{text: head.text, level: cmp.Or(head.level, gen.JournalEntryLevelError), trace: true}
	// Laravel follows its message with the exception as JSON.
	if message, context, has := strings.Cut(head.text, ` {"`); has && strings.Contains(context, `exception":"[object]`) {
		found.text = message
		found.addDetail(`{"` + context)
	}
	readExceptionText(head, next, &found)
	readFrames(next, &found)
	found.text = strings.TrimSuffix(found.text, " {")
	return found, true
}

// isUncaught reports whether a line is the first of a crash, whether or not frames follow.
func isUncaught(text string) bool {
	return hasAnyPrefix(text, "panic: ", "Exception in thread \"", "Unhandled exception. ", "PHP Fatal error:  Uncaught ") ||
		strings.HasSuffix(text, ")") && strings.Contains(text, ":in ") && strings.Contains(text, "': ") // Ruby's
}

// skipNodeExcerpt takes the location, the source line and the caret that Node prints first. It returns the line with what was
// thrown, or nil if the lines are not these.
func skipNodeExcerpt(place *line, next *cursor) *line {
	colon := strings.LastIndexByte(place.text, ':')
	if colon < 1 || !isDigits(place.text[colon+1:]) || strings.Contains(place.text, " ") {
		return nil
	}
	for skip := range 2 {
		caret := next.peek(skip)
		thrown := next.peek(skip + 1)
		if caret == nil || thrown == nil {
			return nil
		}
		if strings.Trim(caret.text, " \t^") == "" || skip == 0 && isException(thrown.text) {
			for range skip + 1 {
				next.take(next.peek(0))
			}
			return next.take(thrown)
		}
	}
	return nil
}

// linesBeforeFrame counts the further lines of an exception's text. It returns -1 if no frame follows them.
func linesBeforeFrame(head *line, next *cursor) int {
	most := 0
	if isErrorLevel(head.level) || causeIn(head.text) != "" || isException(strings.TrimSpace(head.text)) {
		most = limit.LogExceptionLines
	}
	for count := 0; count <= most; count++ {
		l := next.peek(count)
		if l == nil || l.hasHeader() || startsPython(l.text) || isException(l.text) || isUncaught(l.text) {
			break
		}
		if l.frame {
			return count
		}
	}
	return -1
}

// readExceptionText reads the lines between an exception and its first frame.
func readExceptionText(head *line, next *cursor, found *record) {
	for range linesBeforeFrame(head, next) {
		l := next.take(next.peek(0))
		isCause := found.addCause(l.text)
		if !isCause {
			found.continueText(l.text)
		}
	}
}

// continueText adds a further line of an exception's text. It belongs in the message if that is only a name so far.
func (r *record) continueText(text string) {
	if _, after := cutTypeName(r.text); after == ":" {
		r.text += " " + strings.TrimSpace(text)
	} else {
		r.addDetail(text)
	}
}

// readFrames reads a trace from its first frame to its end.
func readFrames(next *cursor, found *record) {
	for l := nextInTrace(next); l != nil; l = nextInTrace(next) {
		next.take(l)
		switch {
		case l.frame, isTraceFiller(l.text):
		case causeIn(l.text) != "":
			found.addCause(l.text)
			readExceptionText(l, next, found)
		default:
			found.addDetail(strings.TrimSuffix(l.text, ","))
		}
	}
}

// nextInTrace returns the next line of a trace, passing over the requests and info lines that other workers logged in its midst.
func nextInTrace(next *cursor) *line {
	for skip := range limit.LogInterleavedLines {
		l := next.peek(skip)
		switch {
		case l == nil, startsPython(l.text):
			return nil
		case l.complete, l.hasHeader() && l.level == gen.JournalEntryLevelInfo:
			continue
		case l.frame, causeIn(l.text) != "":
			return l
		case skip > 0, l.hasHeader():
			return nil
		case l.indented(), isTraceFiller(l.text), hasAnyPrefix(l.text, "Next ", "[previous exception]", "[signal ", "exit status "):
			return l
		default:
			return nil
		}
	}
	return nil
}

// causeIn returns the exception that a line names as the cause of the one before, in Java's words or those of .NET.
func causeIn(text string) string {
	if cause, found := strings.CutPrefix(text, "Caused by: "); found {
		return cause
	}
	if cause, found := strings.CutPrefix(strings.TrimLeft(text, " "), "---> "); found {
		return cause
	}
	return ""
}

// addCause makes a line the message if it names a cause, and reports whether it did.
func (r *record) addCause(text string) bool {
	cause := causeIn(text)
	if cause != "" {
		r.addDetail(r.text)
		r.text = cause
	}
	return cause != ""
}
