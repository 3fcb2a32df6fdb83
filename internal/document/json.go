package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// lenientText reads a stray byte or half a surrogate pair as U+FFFD. Producers that cut a log message to length leave
// those behind, and the rest of their document is still true.
var lenientText = jsontext.AllowInvalidUTF8(true)

// ParseJSON reads exactly one JSON value.
func ParseJSON(raw []byte) (*Document, error) {
	text, err := ToUTF8(raw)
	if err != nil {
		return nil, err
	}
	doc := &Document{JSON: text, positions: map[jsontext.Pointer]Position{}}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), lenientText)
	cursor := cursor{text: text, at: Position{1, 1}}
	for {
		start := cursor.nextToken(decoder.InputOffset())
		if _, err := decoder.ReadToken(); err != nil {
			return nil, syntaxError(err, start)
		}
		if at := decoder.StackPointer(); doc.positions[at].Line == 0 {
			doc.positions[at] = start
		}
		if decoder.StackDepth() > MaxDepth {
			return nil, tooDeep(start)
		}
		if decoder.StackDepth() == 0 {
			break
		}
	}
	end := cursor.nextToken(decoder.InputOffset())
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, &Error{Position: end, Problem: "there is more text after the end of the document"}
	}
	return doc, nil
}

func tooDeep(at Position) error {
	return &Error{Position: at, Problem: fmt.Sprintf("nests more than %d levels deep", MaxDepth)}
}

func syntaxError(err error, at Position) error {
	var syntax *jsontext.SyntacticError
	switch {
	case !errors.As(err, &syntax):
		return &Error{Problem: "is empty"}
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &Error{Position: at, Problem: "ends in the middle of the document, as a half-written file does"}
	case errors.Is(err, jsontext.ErrDuplicateName):
		return &Error{Position: at, Field: fieldName(syntax.JSONPointer), Problem: "duplicate key"}
	}
	return &Error{Position: at, Problem: "not valid JSON: " + syntax.Err.Error()}
}

// A cursor turns rising byte offsets into positions in one pass over the text.
type cursor struct {
	text   []byte
	offset int
	at     Position
}

// nextToken returns the position of the first token at or after an offset.
func (c *cursor) nextToken(offset int64) Position {
	start := len(c.text) - len(bytes.TrimLeft(c.text[offset:], " \t\r\n,:"))
	for ; c.offset < start; c.offset++ {
		if b := c.text[c.offset]; b == '\n' {
			c.at = Position{c.at.Line + 1, 1}
		} else if utf8.RuneStart(b) {
			c.at.Column++
		}
	}
	return c.at
}
