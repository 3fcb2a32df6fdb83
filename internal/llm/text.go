package llm

import (
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen/limit"
)

// ObjectIn returns the first JSON object in prose or a fence, or nil. It looks neither in thinking nor inside a broken object.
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
			at += length
			if object != nil && !yield(object) {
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
	length, nesting := measureObject(text)
	object = jsontext.Value(text[:length])
	if nesting > limit.ModelCallNesting || !object.IsValid() {
		return length, nil
	}
	return length, object
}

// measureObject returns the length and the greatest depth of the object that text starts with. It ends where the brackets balance.
// A model that forgets one still closes its fence or tag, so that ends it too.
func measureObject(text string) (length, nesting int) {
	depth := 0
	quoted := false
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
			depth--
			if depth == 0 {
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
	measuredTo := 0 // the end of the last object that was measured, so that none is measured twice
	sawThinking := false
	for at := 0; at < len(text); {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, opening):
			_, after, _ := strings.Cut(rest, closing)
			at = len(text) - len(after)
			sawThinking = true
		case strings.HasPrefix(rest, closing) && !sawThinking: // everything so far was thinking
			kept = kept[:0]
			at += len(closing)
			sawThinking = true
		default:
			step := 1
			if at >= measuredTo {
				length, object := leadingObject(rest)
				measuredTo = at + length
				step = max(1, len(object))
			}
			kept = append(kept, rest[:step]...)
			at += step
		}
	}
	return string(kept)
}

// stringIn returns a JSON string's text, or "" for any other value.
func stringIn(value jsontext.Value) (text string) {
	if value.Kind() == '"' {
		_ = unmarshal(value, &text)
	}
	return text
}
