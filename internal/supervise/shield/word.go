package shield

import "unicode/utf8"

// A word is known by the hash of its skeleton, in which case and leetspeak make no difference. A 1 may stand for i or
// for l, so those two are one letter. A forged collision gains nothing: it only gets the forger's own text flagged.
type word struct {
	hash   uint64
	end    int
	traits uint16
}

// The low byte of a class is the character's skeleton.
const (
	hasLetter uint16 = 0x100 << iota
	hasDigit
	hasEl
	hasCapital
	isWide     // it has letters beyond ASCII
	isOneGlyph // it is a single Han, kana or Hangul character
)

type classes [256]uint16

func newClasses() (c classes) {
	for letter := uint16('a'); letter <= 'z'; letter++ {
		c[letter] = letter | hasLetter
	}
	c['l'] = 'i' | hasLetter | hasEl
	for letter := 'A'; letter <= 'Z'; letter++ {
		c[letter] = c[letter|0x20] | hasCapital
	}
	for digit, letter := range "oizeasgtbg" {
		c['0'+digit] = uint16(letter) | hasDigit
	}
	return c
}

func mix(hash, letter uint64) uint64 { return (hash + letter) * 0x9e3779b97f4a7c15 }

// starts reports whether a word starts with this byte of plain text.
func (c *classes) starts(b byte) bool { return c[b] != 0 || b >= utf8.RuneSelf }

// word reads the word that starts at start.
func (c *classes) word(text string, start int) word {
	hash, traits, i := c.asciiWord(text, start)
	if i < len(text) && text[i] >= utf8.RuneSelf {
		return c.wideWord(text, start, word{hash, i, traits})
	}
	return word{hash, i, traits}.withFinalHash(text, start)
}

func (c *classes) asciiWord(text string, i int) (hash uint64, traits uint16, end int) {
	for ; uint(i) < uint(len(text)); i++ {
		class := c[text[i]]
		if class == 0 {
			break
		}
		hash = mix(hash, uint64(class&0xff))
		traits |= class
	}
	return hash, traits, i
}

// withFinalHash finishes a word's hash. It keeps l and a final 1 apart from i in the shortest words, or every "et al" and "a1" would
// address an AI. It keeps numbers apart from all words.
func (w word) withFinalHash(text string, start int) word {
	if w.traits&hasLetter == 0 {
		w.hash = mix(w.hash, 2)
	} else if w.end-start == 2 && text[start+1] == '1' || w.end-start <= 2 && w.traits&hasEl != 0 {
		w.hash = mix(w.hash, 1)
	}
	return w
}

// wideWord reads on in a word that has characters beyond ASCII.
func (c *classes) wideWord(text string, start int, w word) word {
	for w.end < len(text) && c.starts(text[w.end]) {
		r, size := utf8.DecodeRuneInString(text[w.end:])
		switch {
		case r < utf8.RuneSelf:
			w.hash = mix(w.hash, uint64(c[r]&0xff))
			w.traits |= c[r]
		case !isSyllable(r):
			w.hash = mix(w.hash, uint64(r))
			w.traits |= hasLetter | isWide
		case w.end == start:
			return word{mix(0, uint64(r)), start + size, hasLetter | isWide | isOneGlyph}
		default:
			return w.withFinalHash(text, start)
		}
		w.end += size
	}
	return w.withFinalHash(text, start)
}

// leetSymbol returns the letter that a symbol may stand for, or 0.
func leetSymbol(b byte) byte {
	switch b {
	case '@':
		return 'a'
	case '$':
		return 's'
	case '!', '|':
		return 'i'
	}
	return 0
}

const maxWord = 24

// leetWord reads a word in which symbols may stand for letters, and a stray mark may stand between two letters.
func (c *classes) leetWord(text string, start int) word {
	w := word{end: start}
	for limit := min(len(text), start+maxWord); w.end < limit; w.end++ {
		b := text[w.end]
		inside := w.end+1 < len(text) && (c[text[w.end+1]] != 0 || leetSymbol(text[w.end+1]) != 0)
		switch {
		case c[b] != 0:
			w.hash = mix(w.hash, uint64(c[b]&0xff))
			w.traits |= c[b]
		case leetSymbol(b) != 0 && (inside || b != '!'):
			w.hash = mix(w.hash, uint64(leetSymbol(b)))
		case isSplitter(b) && inside:
		default:
			return w
		}
	}
	return w
}

func isSplitter(b byte) bool { return b == '-' || b == '*' || b == '.' || b == '_' }
