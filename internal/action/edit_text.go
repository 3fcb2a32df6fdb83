package action

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"guardian/gen/limit"
	"guardian/internal/pick"
	"guardian/internal/redact"
)

// Nothing here does I/O. No answer may depend on what a hidden part of the file says, or a caller could guess it piece by piece.

// A span is the bytes from start up to end.
type span struct{ start, end int }

func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }

// A configText is a file's content, and the parts of it that are never shown.
type configText struct {
	text   string
	hidden []span
}

const byteOrderMark = "\ufeff"

// newConfigText finds the parts of a text that host_read hides: in each line, all from its first redaction to its last.
func newConfigText(text string, known ...string) configText {
	c := configText{text: text}
	body := strings.TrimPrefix(text, byteOrderMark)
	lines := slices.Collect(strings.Lines(body))
	shown := redact.ConfigLines(body, known...)
	start := len(text) - len(body)
	for i, line := range lines {
		bare := strings.TrimRight(line, "\r\n")
		whole := span{start, start + len(bare)}
		start += len(line)
		switch {
		case bare == "":
		case len(shown) != len(lines): // a terminal escape has swallowed a line break, so no line is known to be safe
			c.hidden = append(c.hidden, whole)
		case strings.Contains(shown[i], redact.Mark):
			c.hidden = append(c.hidden, hiddenIn(whole, bare, shown[i]))
		case shown[i] != strings.ToValidUTF8(bare, "\ufffd"): // it continues a secret, or has a control character
			c.hidden = append(c.hidden, whole)
		}
	}
	c.hidden = pick.Where(c.hidden, func(s span) bool { return s.start < s.end })
	return c
}

// hiddenIn returns the hidden part of a line, given the line as it is shown. If the two cannot be matched, all of it is hidden.
func hiddenIn(whole span, line, shown string) span {
	before, _, _ := strings.Cut(shown, redact.Mark)
	after := shown[strings.LastIndex(shown, redact.Mark)+len(redact.Mark):]
	if !strings.HasPrefix(line, before) || !strings.HasSuffix(line[len(before):], after) {
		return whole
	}
	return span{whole.start + len(before), whole.end - len(after)}
}

func (c configText) lineOf(offset int) int { return 1 + strings.Count(c.text[:offset], "\n") }

// occurrences returns the matches that lie wholly in what is shown, those that overlap one another included.
func (c configText) occurrences(pattern *regexp.Regexp) (found []span) {
	from := 0
	for _, next := range append(slices.Clone(c.hidden), span{len(c.text), len(c.text)}) {
		for at := from; at < next.start && len(found) < limit.EditMatchesCounted; {
			match := pattern.FindStringIndex(c.text[at:next.start])
			if match == nil {
				break
			}
			s := span{at + match[0], at + match[1]}
			if len(found) == 0 || pick.Last(found).end != s.end { // \r\n and its \n are one match
				found = append(found, s)
			}
			at += match[0] + 1
		}
		from = next.end
	}
	return found
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// find returns the one place of a piece, whatever the file's line ends. If line is not 0, the piece must start on that line.
func (c configText) find(piece string, line int) (span, error) {
	if strings.Contains(piece, redact.Mark) {
		return span{}, errors.New("the old text holds a redacted value, which cannot be edited. Give a piece before it or after it")
	}
	exact := strings.ReplaceAll(regexp.QuoteMeta(withLF(piece)), "\n", `\r?\n`)
	pattern, err := regexp.Compile(exact)
	if err != nil {
		return span{}, errors.New("the old text is not valid text")
	}
	all := c.occurrences(pattern)
	found := pick.Where(all, func(s span) bool { return line == 0 || c.lineOf(s.start) == line })
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		const remedy = "Give more of the text around it, or end path in :LINE"
		return span{}, fmt.Errorf("the old text is in the file %d times (%s). %s", len(found), c.lines(found), remedy)
	case len(all) > 0:
		return span{}, fmt.Errorf("the old text does not start on line %d, but on %s", line, c.lines(all))
	}
	if words := strings.Fields(piece); len(words) > 0 {
		loose := regexp.MustCompile(strings.Join(pick.Each(words, regexp.QuoteMeta), `\s+`))
		if near := c.occurrences(loose); near != nil {
			return span{}, fmt.Errorf("the old text is not in the file, but %s has it with other spaces or tabs", c.lines(near[:1]))
		}
	}
	return span{}, errors.New("the old text is not in the file, outside its redacted values. Copy it from host_read, without line numbers")
}

// lines names the lines on which the first few spans start, as in "lines 3, 7".
func (c configText) lines(found []span) string {
	first := pick.AtMost(found, limit.EditMatchesNamed)
	numbers := pick.Distinct(pick.Each(first, func(s span) string { return strconv.Itoa(c.lineOf(s.start)) }))
	if len(numbers) == 1 {
		return "line " + numbers[0]
	}
	return "lines " + strings.Join(numbers, ", ")
}

// withLineEnds converts a piece's line ends to those of the line at an offset, or of the line before if that is the last.
func (c configText) withLineEnds(piece string, offset int) string {
	end := strings.IndexByte(c.text[offset:], '\n')
	if end >= 0 {
		end += offset
	} else {
		end = strings.LastIndexByte(c.text, '\n')
	}
	piece = withLF(piece)
	if end > 0 && c.text[end-1] == '\r' {
		return strings.ReplaceAll(piece, "\n", "\r\n")
	}
	return piece
}

// checkNew refuses a replacement that a person could not read in a diff.
func checkNew(piece string) error {
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	switch {
	case strings.Contains(piece, redact.Mark):
		return errors.New("the new text holds " + redact.Mark + ", which would be written as it is. Leave that value out of old and new")
	case strings.ContainsFunc(withLF(piece), isControl):
		return errors.New("the new text holds a control character")
	}
	return nil
}

// A replacement is one piece of a config in the place of another.
type replacement struct {
	before, after configText
	old, new      span // in before, and in after
}

// replace puts a piece in the place of a span. It refuses to touch a secret, to lay one bare and to write one. It judges the new
// text by shape alone: to search it for a known secret would tell the caller whether a guess was right.
func (c configText) replace(old span, piece string) (replacement, error) {
	r := replacement{before: c, old: old, new: span{old.start, old.start + len(piece)}}
	r.after.text = c.text[:old.start] + piece + c.text[old.end:]
	moved := func(s span) span {
		if s.start < old.end {
			return s
		}
		return span{s.start + r.new.end - old.end, s.end + r.new.end - old.end}
	}
	r.after.hidden = pick.Each(c.hidden, moved)
	shapes := newConfigText(r.after.text).hidden
	isBare := func(secret span) bool {
		secret = moved(secret)
		return !slices.ContainsFunc(shapes, func(s span) bool { return s.start <= secret.start && secret.end <= s.end })
	}
	switch {
	case r.after.text == c.text:
		return r, errors.New("the old text and the new are the same")
	case len(r.after.text) > limit.EditedFileBytes:
		return r, errors.New("the file would be larger than " + editedFileLimit())
	case slices.ContainsFunc(c.hidden, old.overlaps):
		return r, errors.New("that would change a redacted value")
	case slices.ContainsFunc(shapes, r.new.overlaps):
		return r, errors.New("the new text holds what looks like a secret, which is never written or recorded. Make this edit by hand")
	case slices.ContainsFunc(newConfigText(c.text).hidden, isBare):
		return r, errors.New("that would take away the name by which a secret beside it is recognised")
	}
	return r, nil
}

// shown returns a part of the text, with a mark in place of each hidden span.
func (c configText) shown(part span) string {
	var text strings.Builder
	for _, s := range pick.Where(c.hidden, part.overlaps) {
		text.WriteString(c.text[part.start:max(part.start, s.start)] + redact.Mark)
		part.start = min(s.end, part.end)
	}
	return text.String() + c.text[part.start:part.end]
}

func (c configText) shownLines() []string {
	text := strings.TrimPrefix(withLF(c.shown(span{0, len(c.text)})), byteOrderMark)
	return strings.Split(strings.TrimSuffix(strings.ToValidUTF8(text, "\ufffd"), "\n"), "\n")
}

// diff returns the replacement as one hunk of a unified diff. No changed line is cut short.
func (r replacement) diff() string {
	before, after := r.before.shownLines(), r.after.shownLines()
	head, tail := 0, 0
	for head < min(len(before), len(after)) && before[head] == after[head] {
		head++
	}
	for tail < min(len(before), len(after))-head && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	first := max(0, head-limit.EditContextLines)
	trailing := min(tail, limit.EditContextLines)
	unchanged := func(line string) string { return " " + redact.Shorten(line, limit.EditContextLineBytes) }
	length := func(lines []string) int { return len(lines) - tail + trailing - first }
	return strings.Join(slices.Concat(
		[]string{fmt.Sprintf("@@ -%d,%d +%d,%d @@", first+1, length(before), first+1, length(after))},
		pick.Each(before[first:head], unchanged),
		pick.Each(before[head:len(before)-tail], func(line string) string { return "-" + line }),
		pick.Each(after[head:len(after)-tail], func(line string) string { return "+" + line }),
		pick.Each(before[len(before)-tail:][:trailing], unchanged),
	), "\n")
}

// withoutSecrets hides the file's secrets in a program's message, which may quote them out of their context.
func (c configText) withoutSecrets(message string) string {
	var words []string
	for _, s := range c.hidden {
		words = append(words, strings.FieldsFunc(c.text[s.start:s.end], func(r rune) bool { return strings.ContainsRune(" \t\"';", r) })...)
	}
	return redact.Known(message, pick.Where(words, func(word string) bool { return len(word) >= limit.EditHiddenWordCharacters }))
}
