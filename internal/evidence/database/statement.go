package database

import (
	"strings"

	"guardian/internal/lazy"
)

// A dialect says how a server reads quotes and comments.
type dialect int

const (
	postgresSQL dialect = iota
	mysqlSQL
)

const (
	placeholder = "?"
	cutMark     = "…"
	unclear     = -1 // the length of a token whose end depends on settings of the session, which are not known
)

var (
	dollarQuote  = lazy.Regexp(`^\$(?:[A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)
	number       = lazy.Regexp(`^\.?\d(?:[eE][-+]\d|[\w.])*`)
	placeholders = lazy.Regexp(`\?(?: ?, ?\?){2,}`)
)

// withoutLiterals puts ? for each string and number of a statement, and takes out its comments. The statement may be cut off
// anywhere. Where it is unclear what is inside a literal, the rest is left out.
func withoutLiterals(statement string, d dialect) string {
	var out strings.Builder
	for rest := strings.ToValidUTF8(statement, "\ufffd"); rest != ""; {
		shown, length := d.token(rest)
		out.WriteString(shown)
		if length == unclear {
			out.WriteString(cutMark)
			break
		}
		rest = rest[length:]
	}
	return placeholders().ReplaceAllString(strings.Join(strings.Fields(out.String()), " "), "?, "+cutMark)
}

// token gives what stands for the start of a text, and how many bytes that covers.
func (d dialect) token(text string) (shown string, length int) {
	switch c := text[0]; {
	case c == '\'', c == '"' && d == mysqlSQL:
		length = quotedLength(text, false)
		if length != quotedLength(text, true) {
			return placeholder, unclear
		}
		return placeholder, length
	case c == '"', c == '`' && d == mysqlSQL:
		length = quotedLength(text, false)
		return text[:length], length
	case strings.HasPrefix(text, "/*"):
		return " ", d.commentLength(text)
	case d.startsLineComment(text):
		return " ", d.lineLength(text)
	case c == '$' && dollarQuote().MatchString(text):
		return placeholder, d.dollarQuotedLength(text)
	case isDigit(c), c == '.' && len(text) > 1 && isDigit(text[1]):
		return placeholder, len(number().FindString(text))
	case c == '$' && d == postgresSQL: // a parameter
		length = len(text) - len(strings.TrimLeft(text[1:], "0123456789"))
		return text[:length], length
	}
	for length < len(text) && isWordByte(text[length]) {
		length++
	}
	length = max(1, length)
	return text[:length], length
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || c == '_' || c == '$' || c >= 0x80 || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
}

// quotedLength measures text in the quotes that it starts with. Inside them, two quotes stand for one.
func quotedLength(text string, backslashEscapes bool) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && backslashEscapes:
			i++
		case text[i] != text[0]:
		case i+1 < len(text) && text[i+1] == text[0]:
			i++
		default:
			return i + 1
		}
	}
	return len(text)
}

// dollarQuotedLength measures a string in dollar quotes. That is unclear in MySQL, which takes $a$ for a quote in some places
// and for a name in others.
func (d dialect) dollarQuotedLength(text string) int {
	if d == mysqlSQL {
		return unclear
	}
	quote := dollarQuote().FindString(text)
	_, after, _ := strings.Cut(text[len(quote):], quote)
	return len(text) - len(after)
}

func (d dialect) startsLineComment(text string) bool {
	if d == postgresSQL {
		return strings.HasPrefix(text, "--")
	}
	return text[0] == '#' || (strings.HasPrefix(text, "--") && (len(text) == 2 || text[2] <= ' ' || text[2] == 0x7f))
}

func (d dialect) lineLength(text string) int {
	ends := "\n\r"
	if d == mysqlSQL {
		ends = "\n"
	}
	if end := strings.IndexAny(text, ends); end >= 0 {
		return end
	}
	return len(text)
}

// commentLength measures a comment in /* and */. Those of PostgreSQL nest. MySQL runs some of its own as code, in which a
// string or another comment could hold the */.
func (d dialect) commentLength(text string) int {
	if d == mysqlSQL {
		inside, after, _ := strings.Cut(text[2:], "*/")
		isCode := strings.HasPrefix(inside, "!") || strings.HasPrefix(inside, "M!") || strings.HasPrefix(inside, "+")
		if isCode && (strings.ContainsAny(inside, "'\"`#/") || strings.Contains(inside, "--")) {
			return unclear
		}
		return len(text) - len(after)
	}
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(text)
}
