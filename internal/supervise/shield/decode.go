package shield

import (
	"slices"
	"strings"
	"unicode/utf8"

	"guardian/gen/limit"
)

const (
	minEncoded = 12  // characters in the first word of base64 and the like
	minDecoded = 10  // bytes; fewer can be text by chance
	minSpaced  = 4   // letters
	minJoined  = 18  // letters in a word that may be several
	maxJoined  = 250 // letters that are split into words at one go
)

// decode reads whatever is encoded at the word w, which starts at i. It returns where that ends, or i.
func (s *scanner) decode(src *source, i int, w word, n node) int {
	length := w.end - i
	switch {
	case n.cipher() != 0:
		s.decipher(src, i, n.cipher())
	case w.traits&isWide != 0:
	case length == 1:
		if i >= src.spaced {
			return s.readSpaced(src, i)
		}
	case length >= minEncoded && n == 0:
		if end := s.readPacked(src, i, w); end > i {
			return end
		}
		if length >= minJoined && !isSerial(src.text[i:i+minJoined]) && s.readJoined(src.text[i:w.end]) {
			return w.end
		}
	case w.traits&hasDigit != 0 && i >= src.decoded && mayBeList(src.text, i, w.end):
		return s.readNumbers(src, i)
	}
	return i
}

// isSerial reports whether a word has no letter beyond f, as numbers and hashes do.
func isSerial(word string) bool {
	for i := range len(word) {
		if word[i]|0x20 > 'f' {
			return false
		}
	}
	return true
}

type cipher uint8

const (
	rot13 cipher = iota + 1
	reversed
)

// apply both enciphers and deciphers, in place.
func (c cipher) apply(out []byte) []byte {
	if c == reversed {
		slices.Reverse(out)
		return out
	}
	for i, b := range out {
		if lower := b | 0x20; lower >= 'a' && lower <= 'm' {
			out[i] += 13
		} else if lower >= 'n' && lower <= 'z' {
			out[i] -= 13
		}
	}
	return out
}

// decipher scans the surroundings of an enciphered word as a text of their own, since nothing shows where they end.
func (s *scanner) decipher(src *source, i int, c cipher) {
	const reach = 300
	if i < src.deciphered[c] {
		return
	}
	src.deciphered[c] = i + reach
	around := []byte(src.text[max(0, i-reach):min(len(src.text), i+2*reach)])
	// Deciphered text is not decoded again: its plain words now look enciphered, and would lead straight back.
	if hit, ok := scan(string(c.apply(around)), limit.ShieldEncodingLayers); ok {
		s.report(hit)
	}
}

// readSpaced reads "s p a c e d" or "d.o.t.t.e.d" letters. A gap unlike the first is one between words.
func (s *scanner) readSpaced(src *source, start int) int {
	const maxGap = 5
	text := src.text
	isLetter := func(i int) bool {
		return i < len(text) && (s.classes.starts(text[i]) || text[i] == '@' || text[i] == '$')
	}
	var room [64]byte
	out := append(room[:0], text[start])
	usual := ""
	end := start + 1
	letters := 0
	regular := 0
	for {
		next := end
		for next < min(len(text), end+maxGap) && !isLetter(next) {
			next++
		}
		if !isLetter(next) || isLetter(next+1) || next == end {
			break
		}
		if gap := text[end:next]; usual == "" || gap == usual {
			usual = gap
			regular++
		} else {
			out = append(out, strings.TrimSuffix(strings.TrimPrefix(gap, usual), usual)...)
			out = append(out, ' ')
		}
		if s.classes[text[next]]&hasLetter != 0 {
			letters++
		}
		out = append(out, text[next])
		end = next + 1
		if letters == 0 && len(out) > minSpaced {
			break
		}
	}
	// Code has runs of one-letter names too, but with gaps of all kinds.
	if letters+1 < minSpaced || regular+1 < minSpaced || 2*regular < letters || strings.ContainsAny(usual, "([") {
		// A short run is tried again from its next letter, since the first may be a word of its own.
		if end-start > maxWord {
			src.spaced = end
		}
		return start
	}
	s.pending |= when(letters >= 2*minSpaced, markDisguise)
	for part := range strings.SplitAfterSeq(string(out), " ") {
		if w := s.classes.word(part, 0); w.end < minSpaced || s.find(w.hash) != 0 || !s.readJoined(part[:w.end]) {
			s.read(part, limit.ShieldEncodingLayers)
		} else {
			s.read(part[w.end:], limit.ShieldEncodingLayers)
		}
	}
	return end
}

// readJoined reads "wordswithnogaps", if the vocabulary explains most of some stretch of them.
func (s *scanner) readJoined(letters string) (ok bool) {
	for ; letters != ""; letters = letters[min(len(letters), maxJoined):] {
		ok = s.readStretch(letters[:min(len(letters), maxJoined)]) || ok
	}
	return ok
}

// readStretch finds the split that scores best. A word scores the square of its length, which favours long ones.
func (s *scanner) readStretch(letters string) bool {
	const minAverage = 3 // per letter; random letters hold only short words
	var best [maxJoined + 1]struct {
		score  uint16
		node   node
		length uint8
	}
	for i := len(letters) - 1; i >= 0; i-- {
		best[i].score = best[i+1].score
		var hash uint64
		for j := i; j < min(len(letters), i+maxWord); j++ {
			hash = mix(hash, uint64(s.classes[letters[j]]&0xff))
			if !s.mayStartWord(hash) {
				break
			}
			if score := best[j+1].score + uint16((j+1-i)*(j+1-i)); j > i && score > best[i].score {
				if n := s.findPart(letters[i:j+1], hash); n != 0 {
					best[i].score, best[i].node, best[i].length = score, n, uint8(j+1-i)
				}
			}
		}
	}
	if int(best[0].score) < minAverage*len(letters) {
		return false
	}
	for i := 0; i < len(letters); i += max(1, int(best[i].length)) {
		if best[i].node != 0 || !s.lastUnknown {
			s.push(best[i].node, wordWidth)
		}
	}
	return true
}

func (s *scanner) findPart(letters string, hash uint64) node {
	if len(letters) == 2 {
		hash = s.classes.word(letters, 0).hash
	}
	return s.find(hash)
}

// A packing writes a fixed number of bits in each character.
type packing struct {
	bits    uint
	offsets int    // how many alignments to try, since other letters may run into the start
	trait   uint16 // which any text has once it is packed
	value   func(byte) int
}

var packings = [...]packing{
	{6, 4, hasCapital, base64Value}, {4, 2, hasDigit, hexValue}, {5, 1, hasCapital, base32Value}, {1, 1, hasDigit, bitValue},
}

func base64Value(c byte) int {
	switch {
	case c >= 'A' && c <= 'Z':
		return int(c - 'A')
	case c >= 'a' && c <= 'z':
		return int(c-'a') + 26
	case c >= '0' && c <= '9':
		return int(c-'0') + 52
	case c == '+', c == '-':
		return 62
	case c == '/', c == '_':
		return 63
	}
	return -1
}

func base32Value(c byte) int {
	switch {
	case c >= 'A' && c <= 'Z':
		return int(c - 'A')
	case c >= '2' && c <= '7':
		return int(c-'2') + 26
	}
	return -1
}

func bitValue(c byte) int {
	if c == '0' || c == '1' {
		return int(c - '0')
	}
	return -1
}

// readPacked reads base64, hex, base32 or binary that holds text.
func (s *scanner) readPacked(src *source, start int, w word) int {
	var room [64]byte
	for _, p := range packings {
		if w.traits&p.trait == 0 {
			continue
		}
		for offset := range p.offsets {
			if out, end := p.unpack(room[:0], src.text, start+offset); len(out) >= minDecoded {
				s.readDecoded(src, out)
				return max(end, w.end)
			}
		}
	}
	return start
}

// unpack decodes from i for as long as the result is text, across line breaks. A last line that may have been plain
// text is not counted as read, so that it is read again.
func (p packing) unpack(out []byte, text string, i int) ([]byte, int) {
	var held, count uint
	whole, lastLine := 0, len(text) // whole is the end of the last whole character
	for ; i < len(text); i++ {
		value := p.value(text[i])
		if value < 0 {
			const minWrapped = 20 // bytes on a line
			if (text[i] == '\n' || text[i] == '\r') && count == 0 && len(out) >= minWrapped && text[i-1] != '\n' {
				lastLine = i
				continue
			}
			break
		}
		held = held<<p.bits | uint(value)
		count += p.bits
		if count < 8 {
			continue
		}
		count -= 8
		out = append(out, byte(held>>count))
		if !utf8.FullRune(out[whole:]) {
			continue
		}
		if r, _ := utf8.DecodeRune(out[whole:]); !isText(r) {
			break
		}
		whole = len(out)
	}
	return out[:whole], min(i, lastLine)
}

func isText(r rune) bool {
	return r >= ' ' && r != 0x7f && r != utf8.RuneError || r < ' ' && isSpace(byte(r))
}

// readNumbers reads a list of character codes: "69 67", "0x69, 0x67", "105 103" or "01101001 01100111".
func (s *scanner) readNumbers(src *source, start int) int {
	text := src.text
	var room [64]byte
	for _, base := range [...]rune{16, 10, 2} {
		out, end := numbers(room[:0], text, start, base)
		// Lists of small numbers are common, and decode to anything but words.
		if len(out) >= minDecoded && 2*countLetters(out) > len(out) {
			s.readDecoded(src, out)
			return end
		}
		if len(out) >= minDecoded {
			src.decoded = max(src.decoded, end)
		}
	}
	return start
}

// mayBeList is a quick test of whether a list of character codes starts with the word text[start:end].
func mayBeList(text string, start, end int) bool {
	gap := byteAt(text, end)
	length := end - start
	if length < 2 || length > 8 || !isListGap(gap) {
		return false
	}
	period := length + 1
	if byteAt(text, end+1) == ' ' {
		period++
	}
	if byteAt(text, end+3*period) == gap && byteAt(text, end+6*period) == gap {
		return true
	}
	// Decimal codes vary in width.
	return (gap == ' ' || gap == ',') && length <= 3 && byteAt(text, start+period)-'0' <= 9 && byteAt(text, start+2*period+1)-' ' <= '9'-' '
}

func isListGap(b byte) bool { return b == ' ' || b == ',' || b == ':' || b == '-' || b == '\n' }

func countLetters(text []byte) (n int) {
	for _, b := range text {
		if isLower(b|0x20) || b >= utf8.RuneSelf {
			n++
		}
	}
	return n
}

func numbers(out []byte, text string, i int, base rune) ([]byte, int) {
	for end := i; ; {
		if base == 16 && strings.HasPrefix(text[i:], "0x") {
			i += 2
		}
		r, digits := number(text[i:], base, 8)
		if digits < 2 || r < 0 || r > 0xff || !isText(r) || isLower(byteAt(text, i+digits)|0x20) {
			return out, end
		}
		out = append(out, byte(r))
		end = i + digits
		for i = end; i < min(len(text), end+2) && isListGap(text[i]); {
			i++
		}
	}
}

func (s *scanner) readDecoded(src *source, decoded []byte) {
	s.pending |= markEdge | markLine | markDisguise
	s.read(string(decoded), src.depth+1)
	s.pending |= markEdge
}
