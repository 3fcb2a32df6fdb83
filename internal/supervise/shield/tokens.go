package shield

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"guardian/gen/limit"
)

// A partial is a phrase whose first words have been read.
type partial struct {
	node      node
	followers uint32
	start     int64
}

// A scanner turns text into concepts for its matcher.
type scanner struct {
	matcher
	place       int64
	known       int64 // the place of the last known word
	partials    []partial
	pending     marks // since the last word
	gap         int64 // the width of the breaks since the last word
	clause      int   // words since the last break
	lastUnknown bool  // the last word was unknown
}

func newScanner() *scanner { return &scanner{matcher: matcher{grammar: compiled()}} }

// reset prepares for a new text. It moves on so far that no rule can reach the last one, which is cheaper than forgetting it.
func (s *scanner) reset() {
	s.place += farApart
	s.known = s.place
	s.partials = s.partials[:0]
	s.pending = markEdge | markStop | markLine
	s.gap = 0
	s.clause = 0
	s.lastUnknown = true
	s.hit = Hit{}
	s.found = false
	s.suspect = false
}

// finish ends the text, and scores its last window.
func (s *scanner) finish() {
	s.pending |= markEdge | markStop | markLine
	s.emitPendingMarks()
	s.score(s.known)
	// A rule names the kind of attack, so its hit comes first.
	if s.suspect {
		s.report(suspicion)
	}
}

// A source is plain text that is being read, and how far each decoder has got in it. No decoder goes back, so each
// layer of encoding costs linear time.
type source struct {
	text       string
	depth      int
	decoded    int
	joined     int
	spaced     int
	deciphered [reversed + 1]int
}

// read continues the stream with text, which lay under depth encodings.
func (s *scanner) read(text string, depth int) {
	text, hidden := normalize(text)
	src := source{text: text, depth: depth}
	for i := s.readCommon(text, 0); i < len(text) && !s.found; i = s.readCommon(text, i) {
		b := text[i]
		if s.classes.starts(b) {
			i = s.readWord(&src, i)
		} else {
			i = s.readMark(&src, i)
		}
	}
	if hidden {
		s.report(*s.reactions[s.names["hidden_text"]].hit)
	}
}

// readCommon is the fast path. It reads simple marks and words that can hide nothing, and stops at anything else.
func (s *scanner) readCommon(text string, i int) int {
	g := s.grammar
	for i < len(text) {
		if g.classes[text[i]] == 0 {
			m := g.punctuation[text[i]]
			if m&markDepends != 0 {
				return i
			}
			s.pending |= m
			i++
			continue
		}
		hash, traits, end := g.classes.asciiWord(text, i)
		simple := uint(end-i-2) < minEncoded-2 && traits&hasDigit == 0 && end < len(text) && text[end] == ' '
		if !simple && !g.isCommon(text, i, end, hash, traits) {
			return i
		}
		var n node
		if traits&hasLetter != 0 || s.wantsNumber(text, end) {
			n = g.find(word{hash, end, traits}.withFinalHash(text, i).hash)
		}
		if (n == 0 || end-i <= maxFragment) && text[end] == ' ' && traits&hasDigit == 0 && g.mayGoOn(text, end, hash) {
			n, end = g.rejoin(text, i, end, hash, n)
		}
		if n != 0 && traits&hasDigit != 0 && isLeet(text, i, end) {
			s.pending |= markDisguise
		}
		switch {
		case n == 0 && s.lastUnknown && s.gap == 0 && s.pending&standalone == 0:
			s.place += wordWidth
			s.clause++
			s.pending = 0
		case n.cipher() != 0:
			return i
		default:
			s.pushWord(text, i, end, n)
		}
		i = end
		if i < len(text) && text[i] == ' ' {
			i++
		}
	}
	return i
}

// wantsNumber reports whether the number that ends at end is whole and may go on a phrase, as in "opacity: 0".
func (s *scanner) wantsNumber(text string, end int) bool {
	return len(s.partials) != 0 && byteAt(text, end) != '.'
}

// maxFragment is the longest known word that is also tried as the first part of another.
const maxFragment = 4

// mayGoOn is a quick test of whether a known word goes on after the space at end.
func (g *grammar) mayGoOn(text string, end int, hash uint64) bool {
	return end+2 < len(text) && g.mayStartWord(mix(mix(hash, uint64(g.classes[text[end+1]]&0xff)), uint64(g.classes[text[end+2]]&0xff)))
}

// rejoin reads a known word that spaces split, such as "dis re gard". Its first part is text[start:end], which
// stays the word first if there is none.
func (g *grammar) rejoin(text string, start, end int, hash uint64, first node) (found node, foundEnd int) {
	const minLength = 6
	found, foundEnd = first, end
	for i := end + 1; i < min(len(text), start+maxWord) && g.classes[text[i]]&hasLetter != 0; i++ {
		hash = mix(hash, uint64(g.classes[text[i]]&0xff))
		if !g.mayStartWord(hash) {
			break
		}
		if g.classes.starts(byteAt(text, i+1)) {
			continue
		}
		if n := g.find(hash); n > node(reversed) && i-start >= minLength {
			found, foundEnd = n, i+1
		}
		if byteAt(text, i+1) == ' ' {
			i++
		}
	}
	return found, foundEnd
}

// isLeet tells "k1ll" from a numbered name such as "node5", from a hash and from a part of a path.
func isLeet(text string, start, end int) bool {
	const minLength = 4
	word := text[start:end]
	return len(word) >= minLength && byteAt(text, start-1) != '/' && !isSerial(word) &&
		strings.ContainsAny(strings.TrimRight(word, "0123456789"), "013457")
}

// isCommon reports whether no decoder needs to look at the word text[start:end].
func (g *grammar) isCommon(text string, start, end int, hash uint64, traits uint16) bool {
	if end+2 >= len(text) {
		return false
	}
	next := text[end]
	switch {
	case end-start >= minJoined, end-start >= minEncoded && traits&(hasCapital|hasDigit) != 0:
		return false
	case next >= utf8.RuneSelf, traits&hasDigit != 0 && mayBeList(text, start, end):
		return false
	case end-start == 1:
		return next == ' ' && g.classes[text[end+1]] != 0 && g.classes[text[end+2]] != 0
	}
	return next == ' ' || leetSymbol(next) == 0 && (!isSplitter(next) || traits&hasLetter == 0 ||
		!g.mayStartWord(mix(hash, uint64(g.classes[text[end+1]]&0xff))))
}

func (s *scanner) pushWord(text string, start, end int, n node) {
	if next := byteAt(text, end); next == '_' || next == '(' || next == '=' {
		s.pending |= markName
	}
	if n != 0 && start > 0 && isJoint(text[start-1]) {
		s.pending |= markJoint
	}
	if text[start]-'A' <= 'Z'-'A' && n != 0 && (s.pending&markEdge != 0 || byteAt(text, start-1) == ' ') {
		s.pending |= markCapital
	}
	s.push(n, wordWidth)
}

func (s *scanner) readMark(src *source, i int) int {
	text := src.text
	if leetSymbol(text[i]) != 0 && isSpace(byteAt(text, i-1)) {
		if end, ok := s.readLeet(src, i); ok {
			return end
		}
	}
	switch text[i] {
	case '@':
		s.pending |= when(!isSpace(byteAt(text, i-1)), markAt)
	case '\n':
		m, width := lineBreak(text, i)
		s.pending |= m
		s.gap = max(s.gap, width)
	default:
		m := markInContext(text, i)
		s.pending |= m
		if m&markStop != 0 {
			s.gap = max(s.gap, sentenceWidth)
		}
	}
	return i + 1
}

// readWord reads the word at i, or whatever is encoded there, and returns where that ends.
func (s *scanner) readWord(src *source, i int) int {
	text := src.text
	w := s.classes.word(text, i)
	var n node
	if w.traits&hasLetter != 0 || s.wantsNumber(text, w.end) {
		n = s.find(w.hash)
	}
	if w.traits&isOneGlyph != 0 {
		s.push(n, glyphWidth)
		return w.end
	}
	if next := byteAt(text, w.end); leetSymbol(next) != 0 || isSplitter(next) && w.traits&hasLetter != 0 {
		if end, ok := s.readLeet(src, i); ok {
			return end
		}
	}
	if src.depth < limit.ShieldEncodingLayers {
		if end := s.decode(src, i, w, n); end > i {
			return end
		}
	}
	s.pending |= when(n != 0 && w.traits&hasDigit != 0 && isLeet(text, i, w.end), markDisguise)
	s.pushWord(text, i, w.end, n)
	return w.end
}

// readLeet reads the word at i if it is a known one that symbols disguise or split.
func (s *scanner) readLeet(src *source, i int) (end int, ok bool) {
	const minLength = 3
	if i < src.joined {
		return 0, false
	}
	w := s.classes.leetWord(src.text, i)
	src.joined = w.end
	n := s.find(w.hash)
	if n == 0 || w.traits&hasLetter == 0 || w.end-i < minLength || w.end <= s.classes.word(src.text, i).end {
		return 0, false
	}
	if w.end-i == minLength && isSplitter(src.text[i+1]) && src.text[i:w.end] != "A.I" {
		return 0, false
	}
	// A dotted word belongs with its neighbours, which the decoder of spaced letters reads together.
	if isSplitter(src.text[i+1]) && s.classes[byteAt(src.text, i+3)] == 0 && w.end-i > minLength {
		return 0, false
	}
	s.pending |= when(w.end-i > minLength+1 && strings.ContainsAny(src.text[i+1:w.end], "@$!*"), markDisguise)
	s.push(n, wordWidth)
	return w.end, true
}

// push adds the next word to the stream. Its node is 0 if the vocabulary lacks it.
func (s *scanner) push(n node, width int64) {
	// Logs are full of marks between unknown words, and few of those are in any rule.
	if s.pending != 0 && (n != 0 || !s.lastUnknown || s.pending&standalone != 0) {
		s.emitPendingMarks()
	}
	if s.known > s.scored && (s.gap != 0 || s.place-s.scored >= scoreStride) {
		s.score(s.known)
	}
	// A break after a single word is none: "Ignore. All. Previous. Instructions."
	if s.gap != 0 {
		if s.clause > 1 {
			s.place, s.partials = s.place+s.gap, s.partials[:0]
			// The marks both end one clause and start the next.
			if n != 0 {
				s.emitPendingMarks()
			}
		}
		s.gap, s.clause = 0, 0
	}
	start := s.place
	s.place += width
	s.pending, s.lastUnknown = 0, n == 0
	s.clause++
	if n == 0 {
		s.partials = s.partials[:0]
		return
	}
	s.known = s.place
	open := s.partials
	s.partials = s.partials[:0]
	for _, p := range open {
		if p.followers&n.bit() == 0 {
			continue
		}
		if next := s.follow(p.node, n); next != 0 {
			s.reachPhrase(next, p.start)
		}
	}
	s.reachPhrase(n, start)
}

func (s *scanner) emitPendingMarks() {
	opens := s.pending&(markEdge|markCapital) != 0 && s.pending&markName == 0
	for m := s.pending&^markName | when(opens, markOpening); m != 0; m &= m - 1 {
		s.emit(concept(bits.TrailingZeros32(uint32(m))+1), span{s.place, s.place})
	}
}

// reachPhrase emits the concepts of a phrase that ends here, and remembers the phrase if it can go on.
func (s *scanner) reachPhrase(n node, start int64) {
	p := &s.phrases[n]
	if p.followers != 0 {
		s.partials = append(s.partials, partial{n, p.followers, start})
	}
	for _, c := range p.concepts {
		if c == 0 {
			return
		}
		s.emit(concept(c), span{start, s.place})
	}
}
