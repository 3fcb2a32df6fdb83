package spec

import (
	stdjson "encoding/json"
	"regexp"
	"strings"

	"github.com/invopop/jsonschema"

	"guardian/internal/document"
)

// A View is one reader's picture of a Shape. No view uses $ref.
type View int

const (
	// Accepted is what a caller or a file may say. Its titles word the errors.
	Accepted View = iota
	// Listed is Accepted as tools/list shows it: one plain type for each value, as some clients refuse anything else.
	Listed
	// Returned is a result. It allows unknown keys, so that a field can be added without breaking a client.
	Returned
	// Outlined is Returned without its descriptions, as tools/list shows it. They would double the list, which every start
	// of a client waits for, and clients use this schema to check results and not to inform a model.
	Outlined
	// Partial is any part of a value, as an example gives it.
	Partial
)

func (v View) isResult() bool { return v == Returned || v == Outlined }

// Required tells whether the key must be present.
func (s *Shape) Required(view View) bool {
	if view.isResult() {
		return !s.Optional
	}
	return view != Partial && !s.Optional && !s.Nullable && s.Default == nil
}

// Defaults returns the JSON that an object with no keys comes to.
func (s *Shape) Defaults() string {
	var members []string
	for _, f := range s.FlatFields() {
		if value := string(f.Value.Default); value == "{}" {
			members = append(members, `"`+f.Name+`":`+f.Value.Defaults())
		} else if value != "" {
			members = append(members, `"`+f.Name+`":`+value)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// Schema returns one view of the Shape as a JSON Schema.
func (s *Shape) Schema(view View) *jsonschema.Schema {
	schema := s.itemSchema(view)
	var also []string
	if s.List {
		item := schema
		schema = &jsonschema.Schema{Type: "array", Items: item, MinItems: s.MinItems, MaxItems: s.MaxItems}
		if s.OrString && view == Accepted {
			schema.MinLength, schema.MaxLength, schema.Pattern = item.MinLength, item.MaxLength, item.Pattern
			also = []string{"string"}
		}
	}
	if s.Booleans != nil && view == Accepted && !s.List {
		also = []string{"boolean"}
		schema.Enum = append(schema.Enum, false, true)
	}
	saysAbsent := s.Optional && view == Partial // an example gives null for a field that must be left out
	if (s.Nullable && view != Listed) || saysAbsent {
		also = append(also, "null")
		if schema.Enum != nil {
			schema.Enum = append(schema.Enum, nil)
		}
	}
	if also != nil { // the Type field holds only one
		AddKeyword(schema, "type", append([]string{schema.Type}, also...))
		schema.Type = ""
	}
	if s.Default != nil && (view == Accepted || view == Listed) {
		schema.Default = stdjson.RawMessage(s.Default)
	}
	if view == Accepted || view == Partial {
		schema.Title = s.InWords()
	}
	return schema
}

func (s *Shape) itemSchema(view View) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: s.Kind}
	if view == Accepted || view == Partial {
		schema.Title = s.itemInWords()
	}
	if view == Accepted && s.spelling != "" {
		AddKeyword(schema, document.SpellingKeyword, s.spelling)
	}
	switch {
	case s.Kind == "json":
		schema.Type, schema.Properties, schema.AdditionalProperties = "object", jsonschema.NewProperties(), jsonschema.TrueSchema
	case s.Kind == "any":
		schema.Type = ""
	case s.Kind == "object":
		s.describeObject(schema, view)
	case s.Kind == "enum" && s.AnyCase && view == Accepted:
		schema.Type, schema.Pattern = "string", anyCase(s.Values.Names())
	case s.Kind == "enum":
		schema.Type = "string"
		for _, value := range s.Values {
			schema.Enum = append(schema.Enum, value.Name)
		}
	case view.isResult(): // bounds guard what comes in; on the way out they are only bytes
	case s.Kind == "string":
		schema.MinLength, schema.MaxLength, schema.Pattern = length(s.Min), length(s.Max), s.Pattern
	default:
		schema.Minimum, schema.Maximum = bound(s.Min), bound(s.Max)
	}
	return schema
}

func (s *Shape) describeObject(schema *jsonschema.Schema, view View) {
	schema.Properties = jsonschema.NewProperties()
	for _, f := range s.FlatFields() {
		property := f.Value.Schema(view)
		if view != Outlined {
			property.Description = f.Value.Doc
		}
		schema.Properties.Set(f.Name, property)
		if f.Value.Required(view) {
			schema.Required = append(schema.Required, f.Name)
		}
	}
	if !view.isResult() {
		schema.AdditionalProperties = jsonschema.FalseSchema
	}
}

// AddKeyword sets a keyword that the library's Schema has no field for.
func AddKeyword(schema *jsonschema.Schema, keyword string, value any) {
	if schema.Extras == nil {
		schema.Extras = map[string]any{}
	}
	schema.Extras[keyword] = value
}

// anyCase returns a pattern that matches the values in any case. It spells each letter both ways, since JSON Schema patterns take no
// flags.
func anyCase(values []string) string {
	return regexp.MustCompile(`[A-Za-z]`).ReplaceAllStringFunc("^("+strings.Join(values, "|")+")$", func(letter string) string {
		return "[" + strings.ToUpper(letter) + strings.ToLower(letter) + "]"
	})
}

func length(n *float64) *uint64 {
	if n == nil {
		return nil
	}
	return new(uint64(*n))
}

func bound(n *float64) stdjson.Number {
	if n == nil {
		return ""
	}
	return stdjson.Number(Number(*n))
}
