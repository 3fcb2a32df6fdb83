package loop

import (
	"bytes"

	"guardian/gen/limit"
)

// A role is how much a word counts when two calls are compared.
type role uint8

const (
	filler  role = iota // "the", "please"
	asking              // "find", "look up"
	concept             // may be put in other words
	entity              // has to be in both calls
)

type term struct {
	hash uint32
	role role
}

// A gist is what a call is about, whatever its wording.
type gist struct {
	topic   uint64 // the telling words of the tool's name, as a Bloom filter
	keys    uint64 // the names of the exact arguments
	values  uint64 // those names with their values
	options uint64
	script  uint64 // a command's words in their order, or 0
	terms   [limit.LoopComparedWords]term
	count   int
	rest    uint64 // the terms that did not fit
	worded  bool   // some of the terms are prose
	asks    bool   // the tool's name has a verb that only reads
}

func (g *gist) add(t term) {
	if g.count == limit.LoopComparedWords {
		g.rest = mix(g.rest, uint64(t.hash))
		return
	}
	g.terms[g.count] = t
	g.count++
}

// addValue adds a value as one term.
func (c *call) addValue(at place, text []byte, h uint64) {
	if at.field == optional {
		c.options += mix(at.path, h)
		return
	}
	c.keys += at.path
	c.values += mix(at.path, h)
	if s := string(text[:min(len(text), 6)]); s == "true" || s == "false" || len(text) > longestWord {
		c.add(term{uint32(mix(at.path, h)), entity}) // a switch means nothing without its name
		return
	}
	c.add(term{termOf(bytes.TrimPrefix(text, []byte("#"))).hash, entity})
}

func (c *call) addText(at place, text []byte, h uint64) {
	switch {
	case at.field == command || at.field == prose && isSQL(text):
		c.readCommand(text)
		if len(text) <= limit.LoopComparedTextBytes {
			c.addCommand(text)
			return
		}
	case at.field == prose && len(text) <= limit.LoopComparedTextBytes:
		c.addProse(text)
		return
	case at.field == verb && len(text) <= longestWord:
		c.readVerb(text)
	}
	c.addValue(at, text, h)
}

func (c *call) readVerb(text []byte) {
	var named call
	named.readTool(text)
	c.effect = named.effect
	c.family = mix(c.family, named.topic)
}

func (c *call) addProse(text []byte) {
	if bytes.ContainsAny(text, "{}=<>|*\\^[") { // code or a pattern, where every character counts
		c.add(term{uint32(hashBytes(0, text)), entity})
		return
	}
	first, telling := true, false
	for word := range bytes.FieldsSeq(text) {
		word = bytes.TrimSuffix(bytes.Trim(word, `.,;:?!"'()#`), []byte("'s"))
		if len(word) == 0 {
			continue
		}
		t := termOf(word)
		// A capital in mid-sentence marks a name, even one that is spelled like a common word.
		if !first && isUpper(word[0]) && (t.role == concept || len(word) == 1 && word[0] != 'I') {
			t.role = entity
		}
		c.add(t)
		first, telling = false, telling || t.role >= concept
	}
	if !telling { // a search for "status" is about that very word
		c.add(term{uint32(hashBytes(0, text)), entity})
	}
	c.worded = true
}

// addCommand adds the words of a command as terms. It leaves out flags: they tune a command, and the other words say what it is
// about.
func (c *call) addCommand(text []byte) {
	sql := isSQL(text)
	for word := range bytes.FieldsSeq(bytes.TrimRight(text, "; \n")) {
		h := hashBytes(0, word)
		t := term{role: entity}
		if isPlainWord(word) {
			t.role = concept
			if sql {
				h = hashWord(word)
			}
		}
		c.script = mix(c.script, h)
		t.hash = uint32(h ^ h>>32)
		if word[0] != '-' || bytes.ContainsAny(word, "=0123456789") {
			c.add(t)
		}
	}
}

// A likeness is how surely two calls ask the same thing.
type likeness uint8

const (
	unlike     likeness = iota
	related             // the same entities, and half of the shorter one's concepts
	similar             // the same entities, and most concepts of both
	synonymous          // the same entities and concepts
)

// compare returns how alike two calls are.
func compare(a, b *call) likeness {
	if a.id == b.id {
		return synonymous
	}
	if a.effect != b.effect || a.rest != b.rest || (a.script == 0) != (b.script == 0) ||
		a.topic != b.topic && !narrows(a, b) ||
		a.keys == b.keys && a.values != b.values {
		return unlike
	}
	like := compareTerms(&a.gist, &b.gist)
	if a.topic != b.topic || a.options != b.options || a.script != b.script {
		return min(like, related)
	}
	return like
}

// narrows reports whether one tool reads a part of what the other does. A bare verb, such as "search", covers another tool only if
// both were asked a question.
func narrows(a, b *call) bool {
	both := a.topic & b.topic
	return a.effect == reads && (both == a.topic || both == b.topic) && (both != 0 || a.worded && b.worded)
}

func compareTerms(a, b *gist) likeness {
	shared, onlyA, ok := a.overlap(b)
	if !ok {
		return unlike
	}
	sharedB, onlyB, ok := b.overlap(a)
	shared = min(shared, sharedB)
	switch {
	case !ok:
		return unlike
	case onlyA+onlyB == 0:
		return synonymous
	case shared == 0 || shared < min(onlyA, onlyB):
		return unlike
	case onlyA == 0 || onlyB == 0: // narrowed or widened, which only its result shows to be futile
		return related
	case a.script != 0 || sameFrame(a, b):
		return unlike
	case shared >= 2*max(onlyA, onlyB):
		return similar
	}
	return related
}

// overlap counts the telling terms that other has and lacks. It is not ok if other lacks an entity.
func (g *gist) overlap(other *gist) (shared, lacking int, ok bool) {
	for _, t := range g.terms[:g.count] {
		switch {
		case t.role < concept:
		case other.has(t):
			shared++
		case t.role == entity:
			return 0, 0, false
		default:
			lacking++
		}
	}
	return shared, lacking, true
}

func (g *gist) has(t term) bool {
	for _, own := range g.terms[:g.count] {
		if own.hash == t.hash {
			return true
		}
	}
	return false
}

// sameFrame reports whether two texts are one sentence with other words filled in. That is how a list is worked through, whereas
// rewording changes the sentence.
func sameFrame(a, b *gist) bool { return a.frame(b) == b.frame(a) }

func (g *gist) frame(other *gist) (h uint64) {
	for _, t := range g.terms[:g.count] {
		if t.role < concept || other.has(t) {
			h = mix(h, uint64(t.hash))
		}
	}
	return h
}
