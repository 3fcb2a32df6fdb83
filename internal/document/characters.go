package document

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode"
	"unicode/utf8"

	"guardian/internal/lazy"
)

// CheckEncoding returns an error that names the first byte of a file that is not Unicode text, as in a file that was saved as Latin-1.
func CheckEncoding(raw []byte) error {
	text, err := ToUTF8(raw)
	if err != nil || utf8.Valid(text) {
		return err
	}
	offset := 0
	for {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		offset += size
	}
	problem := fmt.Sprintf("the byte 0x%02X is not UTF-8; the file may be in Latin-1 or Windows-1252, so save it as UTF-8", text[offset])
	return &Error{Position: positionAt(text, offset), Problem: problem}
}

// characterFault finds the invisible character behind a YAML syntax error, of which the parser's own message says little. It
// returns nil if there is none.
func characterFault(text []byte, failedAt Position) error {
	if err := CheckEncoding(text); err != nil {
		return err
	}
	forbidden := func(r rune) bool { return unicode.IsControl(r) && !bytes.ContainsRune([]byte("\t\n\r\u0085"), r) }
	if offset := bytes.IndexFunc(text, forbidden); offset >= 0 {
		r, _ := utf8.DecodeRune(text[offset:])
		problem := fmt.Sprintf("the control character %U is not allowed in YAML; delete it", r)
		return &Error{Position: positionAt(text, offset), Problem: problem}
	}
	// Quoted text may look like one of these mistakes, so one counts only in the line that failed, or the line before it.
	lines := bytes.Split(text, []byte("\n"))
	for number := max(failedAt.Line-1, 1); number <= min(failedAt.Line, len(lines)); number++ {
		line := lines[number-1]
		for _, mistake := range editingMistakes {
			if match := mistake.pattern().FindSubmatchIndex(line); match != nil {
				return &Error{Position: Position{number, utf8.RuneCount(line[:match[2]]) + 1}, Problem: mistake.problem}
			}
		}
	}
	return nil
}

// editingMistakes are what an editor or a web page leaves in YAML. Each pattern's group is the character at fault.
var editingMistakes = []struct {
	pattern func() *regexp.Regexp
	problem string
}{
	{lazy.Regexp(`^[ -]*(\t)`), "a tab indents this line, and YAML allows only spaces there"},
	{lazy.Regexp(`^[ -]*(?:[\w-]+:)?(\x{A0})`), "a no-break space, as in text from a web page, stands where YAML needs a plain space"},
	{lazy.Regexp("^(```)"), "a code fence of Markdown is not YAML; delete this line"},
}

func positionAt(text []byte, offset int) Position {
	before := text[:offset]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return Position{bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(line) + 1}
}
