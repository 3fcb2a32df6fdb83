package logs

import "strings"

// findPostgresLabel finds the "ERROR:" or "DETAIL:" that follows the prefix of a line of PostgreSQL's. It returns that label, and the
// text from the label on.
func findPostgresLabel(text string) (label, fromLabel string) {
	const longestPrefix = 200
	end := strings.Index(text[:min(len(text), longestPrefix)], ":  ")
	start := end
	for start > 0 && isUpper(text[start-1]) {
		start--
	}
	if start == end {
		return "", ""
	}
	return text[start:end], text[start:]
}

// readPostgres reads a message with its DETAIL, HINT and CONTEXT. It leaves out the statement, which may hold anyone's data.
func readPostgres(first *line, next *cursor) (record, bool) {
	found := first.record
	label, _ := findPostgresLabel(first.text)
	switch label {
	case "LOG", "WARNING", "ERROR", "FATAL", "PANIC":
		if !first.stamp.found() && strings.HasPrefix(first.text, label+":   ") { // uvicorn pads its levels
			return record{}, false
		}
		found.level = levelNamed(label)
	case "STATEMENT", "QUERY":
		found = record{}
	default:
		return record{}, false
	}
	keep := found.text != ""
	for l := next.peek(0); l != nil; l = next.peek(0) {
		label, text := findPostgresLabel(l.text)
		switch {
		case l.text[0] == '\t':
			text = l.text
		case label == "DETAIL", label == "HINT", label == "CONTEXT":
			keep = true
		case label == "STATEMENT", label == "QUERY", label == "LOCATION":
			keep = false
		default:
			return found, true
		}
		next.take(l)
		if keep {
			found.addDetail(text)
		}
	}
	return found, true
}
