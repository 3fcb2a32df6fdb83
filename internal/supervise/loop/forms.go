package loop

import "bytes"

const longestID = 80

// isLabelSeparator reports whether a character may stand between a label and its value.
func isLabelSeparator(c byte) bool {
	switch c {
	case ' ', '\t', '"', '\'', ':', '=', '#', '_', '-', '\\':
		return true
	}
	return false
}

func endsField(between []byte) bool { return bytes.ContainsAny(between, ",;\n") }

// skipID returns the end of the ID that follows a label, or at. Unless sure, it has to look like one: "req-17" and
// "trace 9f2c41" do, while "request 17" may be a thing that is being worked on.
func skipID(text []byte, at int, sure bool) int {
	start := at
	for start < len(text) && start-at < 6 && isLabelSeparator(text[start]) {
		start++
	}
	end := start
	digits := false
	letters := false
	for ; end < len(text) && end-start < longestID; end++ {
		c := text[end]
		if !isDigit(c) && !isLetter(c) && c != '-' && c != '_' {
			break
		}
		digits = digits || isDigit(c)
		letters = letters || isLetter(c)
	}
	joined := start == at+1 && (text[at] == '-' || text[at] == '_')
	if sure || digits && (joined || letters && end-start >= 6) {
		return end
	}
	return at
}

// hasForm reports whether text at an offset has a form, in which 0 stands for any digit.
func hasForm(text []byte, at int, form string) bool {
	if len(text)-at < len(form) {
		return false
	}
	for i, c := range text[at : at+len(form)] {
		if c != form[i] && (form[i] != '0' || !isDigit(c)) {
			return false
		}
	}
	return true
}

// timeEnd returns the end of a time of day, with any date before it, or start. A date alone is data. first is the end of
// the first run of digits.
func timeEnd(text []byte, start, first int) int {
	var end int
	switch {
	case first-start <= 2 && hasForm(text, first, ":00:00"):
		end = first + 6
	case first-start == 4 && hasForm(text, first, "-00-00") && hasForm(text, first+7, "00:00") &&
		(text[first+6] == 'T' || text[first+6] == ' '):
		end = first + 12
		if hasForm(text, end, ":00") {
			end += 3
		}
	default:
		return start
	}
	if hasForm(text, end, ".0") || hasForm(text, end, ",000") {
		for end++; end < len(text) && isDigit(text[end]); {
			end++
		}
	}
	return end
}

// beginsLine reports whether a time at an offset starts its line. It allows for a bracket, for a date such as "Jan 12", and for
// lines within a JSON string.
func beginsLine(text []byte, at int) bool {
	if hasForm(text, max(at-4, 0), " 00 ") || hasForm(text, max(at-4, 0), "  0 ") {
		at = max(at-7, 0)
	}
	if at > 0 && text[at-1] == '[' {
		at--
	}
	return at == 0 || text[at-1] == '\n' || hasForm(text, max(at-2, 0), `\n`)
}

// isDuration reports whether a figure is one such as 250ms, 1.5s or 2h45m.
func isDuration(figure []byte) bool {
	for len(figure) > 0 {
		unit := 0
		for unit < len(figure) && !isLetter(figure[unit]) {
			unit++
		}
		end := unit
		for end < len(figure) && isLetter(figure[end]) {
			end++
		}
		switch string(figure[unit:end]) {
		case "ns", "us", "ms", "s", "sec", "secs", "m", "min", "h", "d":
			figure = figure[end:]
		default:
			return false
		}
	}
	return true
}

func isUnixTime(figure []byte) bool {
	whole, _, _ := bytes.Cut(figure, []byte("."))
	return len(whole) >= 10 && len(whole)%3 == 1 && whole[0] <= '2'
}

// isIncidental reports whether a figure is a memory address, or the port that the kernel picked for a connection.
func isIncidental(text []byte, start, end int) bool {
	figure := text[start:end]
	return len(figure) >= 10 && figure[0] == '0' && figure[1] == 'x' ||
		len(figure) == 5 && string(figure) >= "32768" && hasForm(text, max(start-2, 0), "0:")
}

// hexEnd returns the end of a UUID, or of eight or more hexadecimal digits that are not all decimal, or start.
func hexEnd(text []byte, start int) int {
	end, letters := start, false
	for ; end < len(text) && end-start < longestID; end++ {
		c := text[end]
		if hex := (c|0x20)-'a' < 6; hex || c == '-' && end-start >= 8 {
			letters = letters || hex
		} else if !isDigit(c) {
			break
		}
	}
	if !letters || end-start < 8 || end < len(text) && isLetter(text[end]) {
		return start
	}
	return end
}
