package proxy

import (
	"strings"

	"guardian/gen/limit"
)

// Expand replaces $NAME and ${NAME}. A variable that lookup does not know stays as it is written, as does one that is too long.
func Expand(text string, lookup func(name string) (string, bool)) string {
	if !strings.Contains(text, "$") {
		return text
	}
	var expanded strings.Builder
	for {
		start := strings.IndexByte(text, '$')
		if start < 0 {
			return expanded.String() + text
		}
		name, length := variableAt(text[start:])
		expanded.WriteString(text[:start])
		value, found := lookup(name)
		if !found || name == "" || expanded.Len()+len(value) > limit.ProxyExpandedWordBytes {
			value = text[start : start+length]
		}
		expanded.WriteString(value)
		text = text[start+length:]
	}
}

// variableAt reads the variable at the start of a text, and says how many bytes it takes.
func variableAt(text string) (name string, length int) {
	if strings.HasPrefix(text, "${") {
		end := strings.IndexAny(text[2:], "}$")
		if end < 0 || text[2+end] != '}' {
			return "", 1
		}
		return text[2 : 2+end], end + len("${}")
	}
	rest := strings.TrimLeft(text[1:], "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
	length = len(text) - len(rest)
	return text[1:length], length
}
