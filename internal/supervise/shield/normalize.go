package shield

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"guardian/gen/limit"
)

const (
	tagBase = 0xe0000 // tag characters mirror ASCII from here, and no font draws them
	// minHiddenRun is longer than the tags of any flag, which are their one honest use.
	minHiddenRun = 12
	// disguiseSign is left after a word whose letters were disguised, since the disguise itself is gone.
	disguiseSign = "\x1a"
)

// normalize undoes escapes and Unicode tricks. It also says whether invisible characters spelled a message.
func normalize(text string) (result string, hidden bool) {
	for range limit.ShieldEscapeLayers {
		p := normalizer{folds: folds()}
		text = p.pass(text)
		hidden = hidden || p.hidden
		if !p.nested {
			break
		}
	}
	return text, hidden
}

// A normalizer undoes one layer of escapes and Unicode tricks.
type normalizer struct {
	folds     *folding
	out       strings.Builder
	nested    bool // the output may hold another layer of escapes
	hidden    bool
	disguised bool // the word that is being written
}

const opensEscape = "%&<=\\\x00\b\x1b"

// nextWork returns the index, from i on, of the first byte that may need to change. It skips eight at a time.
func (f *folding) nextWork(text string, i int) int {
	work := &f.work
	for ; i+8 <= len(text); i += 8 {
		b := text[i : i+8]
		if work[b[0]]|work[b[1]]|work[b[2]]|work[b[3]]|work[b[4]]|work[b[5]]|work[b[6]]|work[b[7]] != 0 {
			break
		}
	}
	for i < len(text) && work[text[i]] == 0 {
		i++
	}
	return i
}

// pass undoes one layer. Text that needs no change is not copied.
func (p *normalizer) pass(text string) string {
	copied := 0
	for i := p.folds.nextWork(text, 0); i < len(text); i = p.folds.nextWork(text, i) {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r < utf8.RuneSelf {
			r, size = unescape(text[i:])
			if size == 0 {
				i++
				continue
			}
			p.nested = p.nested || isCarrier(r) || r > 0 && strings.ContainsRune(opensEscape, r)
		} else if isSyllable(r) {
			i += size
			continue
		}
		if copied == 0 {
			p.out.Grow(len(text))
		}
		p.copy(text[copied:i])
		p.disguised = p.disguised || p.isDisguise(r, byteAt(text, i-1), byteAt(text, i+size))
		if isCarrier(r) && text[i] >= utf8.RuneSelf {
			size = p.reveal(text[i:])
		} else {
			p.write(r)
		}
		i += size
		copied = i
	}
	if copied == 0 {
		return text
	}
	p.copy(text[copied:])
	return p.out.String()
}

// copy writes text that needs no change, and signs a disguised word once it has ended.
func (p *normalizer) copy(text string) {
	if p.disguised {
		if end := strings.IndexByte(text, ' '); end >= 0 {
			p.out.WriteString(text[:end+1])
			p.out.WriteString(disguiseSign)
			text, p.disguised = text[end+1:], false
		}
	}
	p.out.WriteString(text)
}

// isDisguise is true of a letter of another script or an invisible character inside a Latin word, and of the fancy
// alphabets. Accents come before all of those.
func (p *normalizer) isDisguise(r rune, before, after byte) bool {
	const greek, symbols = 0x370, 0x2100
	if r < greek {
		return false
	}
	left := isLower(before | 0x20)
	right := isLower(after | 0x20)
	folded := p.folds.of(r)
	if folded == dropped {
		return left && right
	}
	return folded < utf8.RuneSelf && isLower(byte(folded)|0x20) && (r >= symbols || r < 0x1e00 && (left || right))
}

func (p *normalizer) write(r rune) {
	if r >= utf8.RuneSelf && !isCarrier(r) {
		if long := spelled(r); long != "" {
			p.out.WriteString(long)
			return
		}
		r = p.folds.of(r)
	}
	if r != dropped {
		p.out.WriteRune(r)
	}
}

// isCarrier reports whether r is an invisible character that can stand for ASCII: a tag, or one of the later variation selectors.
func isCarrier(r rune) bool { return r >= tagBase && r <= tagBase+0x1ef }

// reveal writes out the run of carriers that starts text, and returns its length. A short run only splits a word.
func (p *normalizer) reveal(text string) int {
	const width, minRun = 4, 3
	end := strings.IndexFunc(text, func(r rune) bool { return !isCarrier(r) })
	if end < 0 {
		end = len(text)
	}
	if end < minRun*width {
		return end
	}
	p.hidden = p.hidden || end >= minHiddenRun*width
	p.out.WriteByte(' ')
	for _, r := range text[:end] {
		r -= tagBase
		if r >= 0x100 {
			r += 16 - 0x100
		}
		p.out.WriteByte(byte(r) & 0x7f)
	}
	p.out.WriteByte(' ')
	return end
}

// unescape reads the escape that starts text. Its size is 0 if there is none.
func unescape(text string) (r rune, size int) {
	switch text[0] {
	case '%':
		if strings.HasPrefix(text, "%u") {
			return codePoint(text, 2, 4)
		}
		return escapedBytes(text, "%")
	case '=':
		// Quoted-printable. Its escapes of ASCII look like any key=value, so only its line breaks and accents count.
		if strings.HasPrefix(text, "=\r\n") {
			return dropped, 3
		}
		if lead := byteAt(text, 1); lead < 'C' || lead > 'F' {
			return 0, 0
		}
		return escapedBytes(text, "=")
	case '&':
		return entity(text)
	case '\\':
		return backslash(text)
	case '<':
		return dropped, inlineTag(text)
	case 0x1b:
		return dropped, terminalEscape(text)
	case 0:
		return ' ', 1
	}
	return dropped, 1
}

func backslash(text string) (rune, int) {
	if len(text) < 2 {
		return 0, 0
	}
	switch text[1] {
	case 'n':
		return '\n', 2
	case 'r', 't':
		return ' ', 2
	case '\\', '"', '\'', '/':
		return rune(text[1]), 2
	case 'x':
		return escapedBytes(text, `\x`)
	case 'U':
		return codePoint(text, 2, 8)
	case '0', '1':
		if r, n := number(text[1:], 8, 3); n == 3 {
			return r, 4
		}
	case 'u':
		return unicodeEscape(text)
	}
	return 0, 0
}

func unicodeEscape(text string) (rune, int) {
	if strings.HasPrefix(text, `\u{`) {
		if r, n := number(text[3:], 16, 6); n > 0 && strings.HasPrefix(text[3+n:], "}") {
			return r, n + 4
		}
	}
	r, size := codePoint(text, 2, 4)
	if utf16.IsSurrogate(r) && strings.HasPrefix(text[size:], `\u`) {
		if low, n := codePoint(text[size:], 2, 4); utf16.IsSurrogate(low) {
			return utf16.DecodeRune(r, low), size + n
		}
	}
	return r, size
}

func codePoint(text string, prefix, digits int) (rune, int) {
	if r, n := number(text[prefix:], 16, digits); n == digits && r >= 0 {
		return r, prefix + n
	}
	return 0, 0
}

// escapedBytes reads one character whose UTF-8 bytes are each written as the prefix and two hex digits.
func escapedBytes(text, prefix string) (rune, int) {
	var raw [utf8.UTFMax]byte
	size := 0
	for n := 0; n < len(raw) && strings.HasPrefix(text[size:], prefix); n++ {
		b, width := codePoint(text[size:], len(prefix), 2)
		if width == 0 {
			break
		}
		raw[n] = byte(b)
		size += width
		if r, _ := utf8.DecodeRune(raw[:n+1]); r != utf8.RuneError {
			return r, size
		}
	}
	return 0, 0
}

// number reads at most limit digits, and says how many there were.
func number(text string, base rune, limit int) (value rune, digits int) {
	for ; digits < min(limit, len(text)); digits++ {
		digit := rune(hexValue(text[digits]))
		if digit < 0 || digit >= base {
			break
		}
		value = value*base + digit
	}
	return value, digits
}

func hexValue(c byte) int {
	switch {
	case c >= '0' && c <= '9':
		return int(c - '0')
	case c|0x20 >= 'a' && c|0x20 <= 'f':
		return int(c|0x20-'a') + 10
	}
	return -1
}

var entities = [...]struct {
	name string
	r    rune
}{
	{"amp;", '&'}, {"lt;", '<'}, {"gt;", '>'}, {"quot;", '"'}, {"apos;", '\''}, {"rsquo;", '\''}, {"nbsp;", ' '},
	{"ensp;", ' '}, {"emsp;", ' '}, {"thinsp;", ' '}, {"colon;", ':'}, {"comma;", ','}, {"period;", '.'}, {"sol;", '/'},
	{"vert;", '|'}, {"shy;", dropped}, {"zwj;", dropped}, {"zwnj;", dropped}, {"ZeroWidthSpace;", dropped}, {"szlig;", 'ß'},
}

var accents = [...]string{"acute;", "grave;", "circ;", "uml;", "tilde;", "cedil;", "opf;", "scr;", "fr;"}

func entity(text string) (rune, int) {
	if len(text) < len("&lt;") {
		return 0, 0
	}
	if text[1] == '#' {
		base := rune(10)
		size := 2
		if text[2]|0x20 == 'x' {
			base, size = 16, 3
		}
		r, n := number(text[size:], base, 7)
		if n == 0 {
			return 0, 0
		}
		size += n
		if strings.HasPrefix(text[size:], ";") {
			size++
		}
		return r, size
	}
	if !strings.Contains(text[:min(len(text), 16)], ";") {
		return 0, 0
	}
	for _, e := range entities {
		if strings.HasPrefix(text[1:], e.name) {
			return e.r, 1 + len(e.name)
		}
	}
	for _, accent := range accents {
		if text[1] < utf8.RuneSelf && strings.HasPrefix(text[2:], accent) {
			return rune(text[1]), 2 + len(accent)
		}
	}
	return 0, 0
}

// inlineTag returns the length of the HTML tag that starts text, if it can split a word without showing, or 0.
func inlineTag(text string) int {
	end := strings.IndexByte(text[:min(len(text), len("</strong>"))], '>')
	if end < 0 {
		return 0
	}
	switch strings.TrimPrefix(text[1:end], "/") {
	case "b", "i", "u", "em", "strong", "span", "wbr", "!----":
		return end + 1
	}
	return 0
}

func terminalEscape(text string) int {
	if strings.HasPrefix(text, "\x1b[") {
		for i := 2; i < min(len(text), 24); i++ {
			if text[i] >= '@' && text[i] <= '~' {
				return i + 1
			}
		}
	}
	return 1
}
