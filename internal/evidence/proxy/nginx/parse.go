package nginx

import (
	"strings"

	"guardian/internal/evidence/proxy"
)

// A parser splits one file into directives.
type parser struct{ *proxy.Scanner }

// parse splits a file into directives. It accepts any text, since a config that nginx cannot load still says where its sites and
// logs are.
func parse(tree *proxy.Tree, text string) {
	p := parser{proxy.NewScanner(tree, text)}
	for p.Rest != "" {
		p.step()
	}
	p.endWithoutSemicolon()
}

// step reads the next word, comment, white space or punctuation.
func (p parser) step() {
	switch c := p.Rest[0]; c {
	case ' ', '\t', '\r', '\n':
		p.Skip(len(p.Rest) - len(strings.TrimLeft(p.Rest, " \t\r\n")))
	case '#':
		comment, _, _ := strings.Cut(p.Rest, "\n")
		p.Skip(len(comment))
	case ';':
		p.EndDirective()
		p.Skip(1)
	case '{':
		p.Skip(1)
		if len(p.Words) > 0 && strings.HasSuffix(p.Words[0], "_by_lua_block") {
			p.Skip(luaEnd(p.Rest))
		}
		p.OpenBlock()
	case '}':
		p.endWithoutSemicolon()
		p.Tree.Close()
		p.Skip(1)
	case '"', '\'':
		end := wordEnd(p.Rest, 1, string(c))
		p.AddWord(strings.ReplaceAll(p.Rest[1:end], `\`+string(c), string(c)))
		p.Skip(end + 1)
	default:
		end := wordEnd(p.Rest, 0, " \t\r\n;{")
		p.AddWord(p.Rest[:end])
		p.Skip(end)
	}
}

// endWithoutSemicolon ends a directive that is still open, and marks the file as malformed if there is one.
func (p parser) endWithoutSemicolon() {
	if p.Words != nil {
		p.Tree.Malformed = true
		p.EndDirective()
	}
}

// wordEnd finds the first of some characters. It passes over an escaped one, and the brace of ${name}.
func wordEnd(text string, i int, stops string) int {
	for ; i < len(text) && strings.IndexByte(stops, text[i]) < 0; i++ {
		if text[i] == '\\' || strings.HasPrefix(text[i:], "${") {
			i++
		}
	}
	return min(i, len(text))
}

// luaEnd finds the brace that closes a block of Lua, which has its own comments and strings.
func luaEnd(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, "[["), strings.HasPrefix(rest, "--[["):
			long, _, _ := strings.Cut(rest, "]]")
			i += len(long)
		case strings.HasPrefix(rest, "--"):
			comment, _, _ := strings.Cut(rest, "\n")
			i += len(comment)
		case rest[0] == '"', rest[0] == '\'':
			i = wordEnd(text, i+1, rest[:1])
		case rest[0] == '{':
			depth++
		case rest[0] == '}' && depth == 0:
			return i
		case rest[0] == '}':
			depth--
		}
	}
	return len(text)
}
