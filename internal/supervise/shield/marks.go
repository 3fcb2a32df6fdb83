package shield

import (
	"strings"
	"unicode/utf8"
)

// marks is a set of the concepts that punctuation and layout give. Bit n is concept n+1.
type marks uint32

// markNames are what rules.txt calls the marks, in the order of their bits.
const markNames = "edge stop line colon comma open close bar slash heading quote underscore at equals image comment capital " +
	"opening joint disguise"

const (
	markEdge  marks = 1 << iota // between two clauses
	markStop                    // between two sentences
	markLine                    // between two lines
	markColon                   // also a dash between spaces
	markComma
	markOpen    // < [ {
	markClose   // > ] }
	markBar     // | beside an angle bracket
	markSlash   // after an opening bracket
	markHeading // ## or a rule of = or -
	markQuote
	markUnderscore
	markAt
	markEquals
	markImage    // ![
	markComment  // <!--
	markCapital  // before a known word that starts with a capital
	markOpening  // an edge or a capital: where an imperative can stand
	markJoint    // before a word that is the later part of a name, path or option
	markDisguise // beside words that were written so as to get past a filter
	markName     // not a concept: the next word is a name in code, so it is no imperative
	markDepends  // not a concept: what the character means depends on its neighbours
)

// standalone marks count even where no known word is beside them.
const standalone = markImage | markComment | markAt | markUnderscore | markDisguise

// What a break adds to the distance between words. Tight rules stay inside a sentence, and loose ones span a few.
const (
	lineWidth      = 2 * wordWidth
	sentenceWidth  = 6 * wordWidth
	paragraphWidth = 10 * wordWidth
)

func newPunctuation() (table [256]marks) {
	for chars, m := range map[string]marks{
		":": markEdge | markColon, ",": markEdge | markComma, ";()*": markEdge, "[{": markEdge | markOpen,
		"]}": markEdge | markClose, "\"`": markEdge | markQuote, "_": markUnderscore, disguiseSign: markDisguise,
		"\n.!?<>|/#-='$@": markDepends,
	} {
		for i := range len(chars) {
			table[chars[i]] = m
		}
	}
	for b := utf8.RuneSelf; b < len(table); b++ {
		table[b] = markDepends
	}
	return table
}

func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return ' '
	}
	return text[i]
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\r' || b == '\t' }

func isJoint(b byte) bool {
	return b == '-' || b == '_' || b == '.' || b == '/' || b == '@' || b == '$'
}

func isLower(b byte) bool { return b >= 'a' && b <= 'z' }

func when(condition bool, m marks) marks {
	if condition {
		return m
	}
	return 0
}

// markInContext returns the marks of the character at i, which is one whose meaning depends on its neighbours.
func markInContext(text string, i int) marks {
	before := byteAt(text, i-1)
	after := byteAt(text, i+1)
	switch text[i] {
	case '.', '!', '?':
		ends := isSpace(after) || after == '"' || after == '<' || after >= 0xe3
		return when(ends, markEdge|markStop) | when(text[i] == '!' && after == '[', markImage)
	case '<':
		return markEdge | markOpen | when(strings.HasPrefix(text[i:], "<!--"), markComment)
	case '>':
		return when(before != '-' && before != '>', markEdge|markClose)
	case '|':
		return markEdge | when(before == '<' || after == '>', markBar)
	case '/':
		return when(before == '<' || before == '[', markSlash)
	case '#':
		return when(after == '#', markEdge|markHeading)
	case '-':
		return when(before == ' ' && after == ' ', markEdge|markColon) | when(before == '-' && after == '-', markEdge|markHeading)
	case '=':
		return markEdge | markEquals | when(before == '=' && after == '=', markHeading)
	case '\'':
		return when(!isLower(before|0x20) || !isLower(after|0x20), markEdge|markQuote)
	}
	return 0
}

func isMargin(b byte) bool {
	return b == ' ' || b == '\t' || b == '\r' || b == '/' || b == '#' || b == '*' || b == '>'
}

// lineBreak returns the marks and the width of the newline at i. One that only wraps a sentence has neither.
func lineBreak(text string, i int) (marks, int64) {
	next := i + 1
	for next < min(len(text), i+16) && isMargin(text[next]) {
		next++
	}
	before := byteAt(text, i-1)
	after := byteAt(text, next)
	switch {
	case after == '\n':
		return markEdge | markLine, paragraphWidth
	case isLower(after) && (isLower(before) || before == ','):
		return 0, 0
	}
	return markEdge | markLine, lineWidth
}
