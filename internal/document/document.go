// Package document reads JSON and YAML that people and scripts wrote, checks it against a JSON Schema, and points at
// the line and field of the first fault. Evidence files, the config, tool arguments and specs all come through here.
package document

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The generator reads the spec with this package, which therefore cannot import gen/limit. A test holds these to the spec's figures.
const (
	// MaxDepth is how deeply objects and lists may nest.
	MaxDepth = 32
	// MaxYAMLValues stops aliases from growing a small file to any number of values.
	MaxYAMLValues = 100_000
	// MaxYAMLBytes stops them from growing it to any length.
	MaxYAMLBytes = 4 << 20
)

// A Document is well-formed JSON with no duplicate keys, and the place of each value in the source text.
type Document struct {
	JSON      jsontext.Value
	positions map[jsontext.Pointer]Position
	fromYAML  bool
}

// A Position counts lines and columns from 1. The zero value is "unknown".
type Position struct{ Line, Column int }

// An Error is a fault in a document.
type Error struct {
	Position
	Field   string // such as entries[3].severity; empty for a fault in the syntax or in the whole
	Problem string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Fault()
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Fault())
}

// Fault returns the error's text without its position.
func (e *Error) Fault() string {
	if e.Field == "" {
		return e.Problem
	}
	return e.Field + ": " + e.Problem
}

// Errorf reports a fault in the value at a JSON pointer. A value that is absent takes the position of its parent.
func (d *Document) Errorf(at jsontext.Pointer, format string, args ...any) error {
	nearest := at
	for nearest != "" && d.positions[nearest].Line == 0 {
		nearest = nearest.Parent()
	}
	return &Error{Position: d.positions[nearest], Field: fieldName(at), Problem: fmt.Sprintf(format, args...)}
}

// fieldName writes a JSON pointer as people do, such as entries[3].severity. A key is the author's text, so anything
// unusual in it is quoted.
func fieldName(at jsontext.Pointer) string {
	var name strings.Builder
	for key := range at.Tokens() {
		if _, err := strconv.ParseUint(key, 10, 32); err == nil {
			name.WriteString("[" + key + "]")
			continue
		}
		quoted := fmt.Sprintf("%.64q", key)
		if key == "" || quoted != `"`+key+`"` || strings.Contains(key, " ") {
			key = quoted
		}
		name.WriteString("." + key)
	}
	return strings.TrimPrefix(name.String(), ".")
}
