package proxy

import (
	"iter"
	"strings"

	"guardian/gen/limit"
)

// Lines returns the lines of a text with their numbers. A line that ends in a backslash is joined with the next.
func Lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var joined []string
		number := 0
		for line := range strings.Lines(text + "\n\n") {
			number++
			line, continues := strings.CutSuffix(strings.TrimSpace(line), `\`)
			joined = append(joined, line)
			if continues {
				continue
			}
			if !yield(number-len(joined)+1, strings.Join(joined, " ")) {
				return
			}
			joined = joined[:0]
		}
	}
}

// Words splits a line at spaces outside quotes, up to a comment. It keeps backslashes, which patterns need, except before a quote.
func Words(line string) (words []string) {
	for {
		line = strings.TrimLeft(line, " \t")
		if line == "" || line[0] == '#' {
			return words
		}
		var word string
		word, line = cutWord(line)
		words = append(words, word)
	}
}

// cutWord returns the first word of a line without its quotes, and the rest of the line.
func cutWord(line string) (_, rest string) {
	var word strings.Builder
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && i+1 < len(line) && strings.IndexByte(`"' `, line[i+1]) >= 0:
			i++
			word.WriteByte(line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'' && i == 0):
			quote = c
		case quote == 0 && (c == ' ' || c == '\t'):
			return word.String(), line[i:]
		default:
			word.WriteByte(c)
		}
	}
	return word.String(), ""
}

// MapWords returns a copy of some words, with change applied to each.
func MapWords(words []string, change func(string) string) []string {
	changed := make([]string, len(words))
	for i, word := range words {
		changed[i] = change(word)
	}
	return changed
}

// Substitute returns a copy of some directives with every word changed, as for the arguments of a snippet or macro.
// A word that would grow too long stays as it is.
func Substitute(directives []Directive, replacer *strings.Replacer) (changed []Directive) {
	replace := func(word string) string {
		if replaced := replacer.Replace(word); len(replaced) <= limit.ProxyExpandedWordBytes {
			return replaced
		}
		return word
	}
	for _, d := range directives {
		d.Name = replace(d.Name)
		d.Args = MapWords(d.Args, replace)
		if len(d.Block) > 0 {
			d.Block = Substitute(d.Block, replacer)
		}
		changed = append(changed, d)
	}
	return changed
}
