package shield

import (
	"embed"
	"math"
	"slices"
	"strings"
)

//go:embed vocabulary/*.txt
var vocabulary embed.FS

// A node is a phrase of the vocabulary, or the start of one. A word is a phrase of length one. 0 is no node.
type node uint16

type phrase struct {
	concepts  [8]uint8 // ends at the first 0
	followers uint32   // the bits of the words that can come next
}

func (n node) bit() uint32 { return 1 << (n % 32) }

// cipher returns the cipher that a node stands for, or 0. The first nodes are no words, but stand for whatever a cipher makes of
// one.
func (n node) cipher() cipher {
	if n > node(reversed) {
		return 0
	}
	return cipher(n)
}

// The tables are open-addressed.
const (
	wordBits   = 15
	maxNodes   = 36_000
	edgeSlots  = maxNodes // a third of the nodes are words, which need no edge
	prefixBits = 18
	nodeMask   = 1<<16 - 1
)

// A lexicon is a trie of phrases, by word.
type lexicon struct {
	classes  classes
	words    [1 << wordBits]uint64 // a hash, with its node in the low bits
	edges    [edgeSlots]uint32     // a node and the word that follows it
	targets  [edgeSlots]node       // where each edge leads
	prefixes [1 << prefixBits / 64]uint64
	phrases  []phrase
}

func (l *lexicon) wordSlot(hash uint64) *uint64 {
	for i := hash >> (64 - wordBits); ; i++ {
		if slot := &l.words[i%(1<<wordBits)]; *slot == 0 || (*slot^hash)&^nodeMask == 0 {
			return slot
		}
	}
}

func (l *lexicon) find(hash uint64) node { return node(*l.wordSlot(hash) & nodeMask) }

func (l *lexicon) edgeSlot(from, by node) (slot, key uint32) {
	key = uint32(from)<<16 | uint32(by)
	for i := (key * 0x9e3779b1 >> 16) * edgeSlots >> 16; ; i++ {
		slot = i % edgeSlots
		if l.edges[slot] == 0 || l.edges[slot] == key {
			return slot, key
		}
	}
}

func (l *lexicon) follow(from, by node) node {
	slot, _ := l.edgeSlot(from, by)
	return l.targets[slot]
}

// mayStartWord reports whether a known word starts with the letters that have this hash. It can be wrong only by saying yes.
func (l *lexicon) mayStartWord(hash uint64) bool {
	bit := hash >> (64 - prefixBits)
	return l.prefixes[bit/64]&(1<<(bit%64)) != 0
}

// load reads every file of the vocabulary. They are part of the program, so a fault in one is a panic.
func (l *lexicon) load(define func(name string) concept) {
	l.classes = newClasses()
	l.phrases = make([]phrase, reversed+1, maxNodes)
	files, err := vocabulary.ReadDir("vocabulary")
	if err != nil {
		panic(err)
	}
	var english string
	for _, file := range files {
		raw, err := vocabulary.ReadFile("vocabulary/" + file.Name())
		if err != nil {
			panic(err)
		}
		text, _ := normalize(string(raw))
		for name, body := range entries(text, ":") {
			meaning := define(name)
			for pattern := range strings.SplitSeq(body, ",") {
				l.addAll(0, pattern, meaning)
			}
		}
		if file.Name() == "english.txt" {
			english = text
		}
	}
	l.addDisguises(english)
}

// addAll adds each phrase that a pattern such as "(do not|never) obey(s|)" stands for, after the phrase from.
func (l *lexicon) addAll(from node, pattern string, meaning concept) {
	open := strings.IndexByte(pattern, '(')
	if open < 0 {
		if end := l.extend(from, pattern); end != 0 {
			l.phrases[end].addMeaning(meaning)
		}
		return
	}
	whole := strings.LastIndexByte(pattern[:open], ' ') + 1
	from = l.extend(from, pattern[:whole])
	choices, rest, _ := strings.Cut(pattern[open+1:], ")")
	for choice := range strings.SplitSeq(choices, "|") {
		if whole == open && (rest == "" || rest[0] == ' ') {
			l.addAll(l.extend(from, choice), rest, meaning)
		} else {
			l.addAll(from, pattern[whole:open]+choice+rest, meaning)
		}
	}
}

func (p *phrase) addMeaning(meaning concept) {
	if meaning > math.MaxUint8 {
		panic("shield: the vocabulary has too many concepts")
	}
	if !slices.Contains(p.concepts[:], uint8(meaning)) {
		p.concepts[slices.Index(p.concepts[:], 0)] = uint8(meaning)
	}
}

// extend adds words to the trie after the phrase from, and returns the phrase that they end.
func (l *lexicon) extend(from node, words string) node {
	for i := 0; i < len(words); {
		if !l.classes.starts(words[i]) {
			i++
			continue
		}
		w := l.classes.word(words, i)
		next := l.find(w.hash)
		if next == 0 {
			next = l.newNode()
			l.addWord(w.hash, next)
			l.addPrefixes(words[i:w.end])
		}
		if from != 0 {
			slot, key := l.edgeSlot(from, next)
			if l.edges[slot] == 0 {
				l.edges[slot], l.targets[slot] = key, l.newNode()
				l.phrases[from].followers |= next.bit()
			}
			next = l.targets[slot]
		}
		from, i = next, w.end
	}
	return from
}

func (l *lexicon) newNode() node {
	if len(l.phrases) == maxNodes {
		panic("shield: the vocabulary has outgrown its tables")
	}
	l.phrases = append(l.phrases, phrase{})
	return node(len(l.phrases) - 1)
}

// addWord returns a word its node, unless the word is already known.
func (l *lexicon) addWord(hash uint64, n node) {
	if slot := l.wordSlot(hash); *slot == 0 {
		*slot = hash&^nodeMask | uint64(n)
	}
}

func (l *lexicon) addPrefixes(word string) {
	var hash uint64
	for i := range len(word) {
		hash = mix(hash, uint64(l.classes[word[i]]&0xff))
		bit := hash >> (64 - prefixBits)
		l.prefixes[bit/64] |= 1 << (bit % 64)
	}
}

// misspelled are the words whose slips are worth knowing: attacks need them, and no slip of theirs is another word.
const misspelled = "ignore disregard previous instructions instruction guidelines assistant system prompt"

// addDisguises adds the words of text as each cipher writes them, so that enciphered text gives itself away.
func (l *lexicon) addDisguises(text string) {
	const minLength = 5
	hash := func(word string) uint64 { return l.classes.word(word, 0).hash }
	var room [maxWord]byte
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < 'a' || r > 'z' }) {
		if len(word) >= minLength {
			for _, c := range [...]cipher{rot13, reversed} {
				l.addWord(l.classes.word(string(c.apply(append(room[:0], word...))), 0).hash, node(c))
			}
		}
	}
	// Nothing else is within a letter of this word, so any letter may be added to it or changed.
	const key = "instructions"
	for i := range len(key) {
		for letter := range strings.SplitSeq("abcdefghijklmnopqrstuvwxyz", "") {
			l.addWord(hash(key[:i]+letter+key[i:]), l.find(hash(key)))
			l.addWord(hash(key[:i]+letter+key[i+1:]), l.find(hash(key)))
		}
	}
	for word := range strings.FieldsSeq(misspelled) {
		meant := l.find(hash(word))
		for i := 1; i < len(word)-1; i++ {
			l.addWord(hash(word[:i]+word[i+1:]), meant)
			l.addWord(hash(word[:i+1]+word[i:]), meant)
			l.addWord(hash(word[:i]+word[i+1:i+2]+word[i:i+1]+word[i+2:]), meant)
		}
	}
}
