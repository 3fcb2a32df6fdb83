package llm

import (
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const maxNesting = 32

// ObjectIn is the first JSON object in prose or a fence, or nil. It looks neither in thinking nor inside a broken object.
func ObjectIn(text string) jsontext.Value {
	for object := range objectsIn(withoutThinking(text)) {
		return object
	}
	return nil
}

// objectsIn yields the outermost objects, those of an array included. It never goes back, so its time is linear.
func objectsIn(text string) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		for at := 0; at < len(text); {
			length, object := leadingObject(text[at:])
			if at += length; object != nil && !yield(object) {
				return
			}
		}
	}
}

// leadingObject measures the object that text starts with, and returns it if it is valid. A broken one is measured too, so
// that a piece of it is not taken for the whole. Where none starts, the length is 1.
func leadingObject(text string) (length int, object jsontext.Value) {
	if text[0] != '{' {
		return 1, nil
	}
	if rest := strings.TrimLeft(text[1:], " \t\r\n"); rest == "" || rest[0] != '"' && rest[0] != '}' {
		return 1, nil // a brace of prose
	}
	length, nesting := extent(text)
	if object = jsontext.Value(text[:length]); nesting > maxNesting || !object.IsValid() {
		return length, nil
	}
	return length, object
}

// extent ends where the brackets balance. A model that forgets one still closes its fence or tag, so that ends it too.
func extent(text string) (length, nesting int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '{' || c == '[':
			depth++
			nesting = max(nesting, depth)
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return i + 1, nesting
			}
		case strings.HasPrefix(text[i:], "```") || strings.HasPrefix(text[i:], "</"):
			return i, nesting
		}
	}
	return len(text), nesting
}

// withoutThinking drops <think> blocks. One may lack its end, when the token limit cut it, or its start, when the chat
// template wrote that. A tag inside a valid JSON object is data.
func withoutThinking(text string) string {
	const opening, closing = "<think>", "</think>"
	var kept []byte
	measured, thought := 0, false
	for at := 0; at < len(text); {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, opening):
			_, after, _ := strings.Cut(rest, closing)
			at, thought = len(text)-len(after), true
		case strings.HasPrefix(rest, closing) && !thought:
			kept, at, thought = kept[:0], at+len(closing), true
		default:
			step := 1
			if at >= measured {
				length, object := leadingObject(rest)
				measured, step = at+length, max(1, len(object))
			}
			kept, at = append(kept, rest[:step]...), at+step
		}
	}
	return string(kept)
}

// stringIn is the string that value is, or "".
func stringIn(value jsontext.Value) (text string) {
	if value.Kind() == '"' {
		_ = unmarshal(value, &text)
	}
	return text
}
