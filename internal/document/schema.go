package document

import (
	stdjson "encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
)

// A Schema is a compiled JSON Schema. Where a subschema has a title, it completes the sentence "must be ...".
type Schema struct {
	root     *jsonschema.Schema
	resolved *jsonschema.Resolved
}

// Compile prepares a JSON Schema for use.
func Compile(text []byte) (*Schema, error) {
	s := &Schema{}
	err := stdjson.Unmarshal(text, &s.root)
	if err == nil {
		s.resolved, err = s.root.Resolve(nil)
	}
	if err != nil {
		return nil, fmt.Errorf("compile schema: %w", err)
	}
	return s, nil
}

// LazySchema compiles a schema that is built into the program when it is first needed, which keeps start-up fast. The
// generator has compiled it once already, so a failure is a bug and panics.
func LazySchema(files fs.FS, path string) func() *Schema {
	return sync.OnceValue(func() *Schema {
		text, err := fs.ReadFile(files, path)
		if err != nil {
			panic(err)
		}
		schema, err := Compile(text)
		if err != nil {
			panic(err)
		}
		return schema
	})
}

// follow resolves a reference to the schema's own $defs.
func (s *Schema) follow(node *jsonschema.Schema) *jsonschema.Schema {
	if def, ok := s.root.Defs[strings.TrimPrefix(node.Ref, "#/$defs/")]; ok {
		return def
	}
	return node
}

// validate checks a value against the schema. The library decides, but its errors name a place in the schema, so on failure
// the value is walked again to find the place in the document.
func (d *Document) validate(s *Schema, value any, at jsontext.Pointer) error {
	err := s.resolved.Validate(value)
	if err == nil {
		return nil
	}
	if fault := d.explain(s, s.root, value, at); fault != nil {
		return fault
	}
	return d.Errorf(at, "%v", err)
}

// explain returns the first fault in a value or its members, or nil if it finds none.
func (d *Document) explain(s *Schema, node *jsonschema.Schema, value any, at jsontext.Pointer) error {
	node = s.follow(node)
	if !fitsItself(node, value) {
		return d.Errorf(at, "must be %s", expectation(node))
	}
	switch value := value.(type) {
	case map[string]any:
		return d.explainObject(s, node, value, at)
	case []any:
		for i := 0; node.Items != nil && i < len(value); i++ {
			if fault := d.explain(s, node.Items, value[i], at.AppendToken(strconv.Itoa(i))); fault != nil {
				return fault
			}
		}
	}
	return nil
}

func (d *Document) explainObject(s *Schema, node *jsonschema.Schema, object map[string]any, at jsontext.Pointer) error {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		child, known := node.Properties[key]
		if !known {
			child = node.AdditionalProperties
		}
		if child == nil {
			continue
		}
		if !known && child.Not != nil { // the library's form of "additionalProperties": false
			return d.Errorf(at.AppendToken(key), "unknown key; %s", Suggest(key, slices.Collect(maps.Keys(node.Properties))))
		}
		if fault := d.explain(s, child, object[key], at.AppendToken(key)); fault != nil {
			return fault
		}
	}
	for _, key := range node.Required {
		if _, present := object[key]; !present {
			return d.Errorf(at.AppendToken(key), "is required")
		}
	}
	return nil
}

// fitsItself reports whether a value meets a subschema's own rules, leaving out those for its members.
func fitsItself(node *jsonschema.Schema, value any) bool {
	own := *node
	own.Properties, own.AdditionalProperties, own.Required, own.Items, own.Defs = nil, nil, nil, nil, nil
	resolved, err := own.Resolve(nil)
	return err != nil || resolved.Validate(value) == nil
}

// expectation returns the words that follow "must be" for a subschema.
func expectation(node *jsonschema.Schema) string {
	switch {
	case node.Title != "":
		return node.Title
	case node.Enum != nil:
		return fmt.Sprint("one of ", node.Enum)
	case node.Pattern != "":
		return "text that matches " + node.Pattern
	case node.MinItems != nil:
		return fmt.Sprintf("a list of %d or more", *node.MinItems)
	}
	return "of type " + node.Type + strings.Join(node.Types, " or ")
}
