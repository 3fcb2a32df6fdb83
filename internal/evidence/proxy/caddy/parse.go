package caddy

import (
	"strings"

	"guardian/internal/evidence/proxy"
)

// A parser splits one Caddyfile into directives. Each is a line, and a brace counts only as a word of its own.
type parser struct{ *proxy.Scanner }

func parse(tree *proxy.Tree, text string) {
	p := parser{proxy.NewScanner(tree, text)}
	for p.Rest != "" {
		p.step()
	}
	p.EndDirective()
}

// step reads the next word, comment or white space.
func (p parser) step() {
	switch c := p.Rest[0]; {
	case c == '\n':
		// The addresses of a site go on after a comma.
		if len(p.Words) == 0 || !strings.HasSuffix(p.Words[len(p.Words)-1], ",") {
			p.EndDirective()
		}
		p.Skip(1)
	case c == ' ', c == '\t', c == '\r':
		p.Skip(1)
	case c == '#':
		p.Skip(len(p.upTo("\n")))
	case c == '\\' && p.isLastWord(`\`):
		p.Skip(len(p.upTo("\n")) + 1)
	case c == '"', c == '`':
		p.readQuoted(c)
	default:
		p.readWord(p.upTo(" \t\r\n"))
	}
}

// upTo returns the text before the next of some characters.
func (p parser) upTo(stops string) string {
	if end := strings.IndexAny(p.Rest, stops); end >= 0 {
		return p.Rest[:end]
	}
	return p.Rest
}

// isLastWord reports whether a word is next, and ends its line.
func (p parser) isLastWord(word string) bool {
	rest, isNext := strings.CutPrefix(p.Rest, word)
	return isNext && strings.HasPrefix(strings.TrimLeft(rest, " \t\r"), "\n")
}

func (p parser) readQuoted(quote byte) {
	end := 1
	for ; end < len(p.Rest) && p.Rest[end] != quote; end++ {
		if quote == '"' && p.Rest[end] == '\\' {
			end++
		}
	}
	p.AddWord(p.Rest[1:min(end, len(p.Rest))])
	p.Skip(end + 1)
}

// readWord reads a word without quotes, which may be a brace or the start of a heredoc.
func (p parser) readWord(word string) {
	switch marker, startsHeredoc := strings.CutPrefix(word, "<<"); {
	case startsHeredoc && marker != "" && p.isLastWord(word):
		body, _, _ := strings.Cut(p.Rest[len(word):], marker)
		p.AddWord("")
		p.Skip(len(body) + len(marker))
	case word == "{":
		p.OpenBlock()
	case word == "}":
		p.EndDirective()
		p.Tree.Close()
	default:
		p.AddWord(word)
	}
	p.Skip(len(word))
}

// replaceVariables replaces {$NAME} and {$NAME:default}, which Caddy does before it parses.
// One that is not known stays as it is, since the variables of a proxy that does not run may be incomplete.
func replaceVariables(text string, lookup func(string) (string, bool)) string {
	parts := strings.Split(text, "{$")
	for i, part := range parts[1:] {
		written, rest, closed := strings.Cut(part, "}")
		name, value, found := strings.Cut(written, ":")
		if set, isSet := lookup(name); isSet {
			value, found = set, true
		}
		parts[i+1] = "{$" + part
		if closed && found {
			parts[i+1] = value + rest
		}
	}
	return strings.Join(parts, "")
}
