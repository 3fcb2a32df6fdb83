package document

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"guardian/internal/stamp"
)

// Check validates one part of the document exactly as it was written, with no defaults or other spellings. The pointer says where
// in the document that part is.
func (d *Document) Check(s *Schema, part jsontext.Value, at jsontext.Pointer) error {
	var value any
	if err := d.unmarshal(part, &value, at); err != nil {
		return err
	}
	return d.validate(s, value, at)
}

// Decode validates the document and stores it in out. A null for an optional key is the same as leaving it out, a key
// left out takes its default, 3.0 is the integer 3, and where the schema allows it a lone string is a list of one.
// Unless the schema is exact, a value with one meaning may be spelled in other ways, such as 15min, 200MB or Allow.
func (d *Document) Decode(s *Schema, out any) error {
	var value any
	if err := d.unmarshal(d.JSON, &value, ""); err != nil {
		return err
	}
	value = d.normalize(s, s.root, value)
	if err := d.validate(s, value, ""); err != nil {
		return err
	}
	normalized, err := json.Marshal(value)
	if err != nil {
		return d.Errorf("", "%v", err)
	}
	return d.unmarshal(normalized, out, "")
}

// unmarshal decodes JSON that is known to be well-formed and of the right shape, where only a number's size or a date can be wrong.
func (d *Document) unmarshal(text jsontext.Value, out any, at jsontext.Pointer) error {
	err := json.Unmarshal(text, out, lenientText)
	mismatch, located := errors.AsType[*json.SemanticError](err)
	switch {
	case located && mismatch.JSONKind == jsontext.KindNumber:
		return d.Errorf(at+mismatch.JSONPointer, "is too large")
	case located && errors.Is(err, stamp.ErrNoSuchTime):
		return d.Errorf(at+mismatch.JSONPointer, "%v", stamp.ErrNoSuchTime)
	case err != nil:
		return d.Errorf(at, "%v", err)
	}
	return nil
}

// normalize rewrites a value in the looser forms that Decode accepts, and fills in defaults, so that it can be validated.
func (d *Document) normalize(s *Schema, node *jsonschema.Schema, value any) any {
	if s.root.Extra[ExactKeyword] != true {
		value = d.respell(node, value)
	}
	switch value := value.(type) {
	case string:
		if slices.Contains(node.Types, "string") && slices.Contains(node.Types, "array") {
			return []any{value}
		}
	case []any:
		for i := 0; node.Items != nil && i < len(value); i++ {
			value[i] = d.normalize(s, node.Items, value[i])
		}
	case map[string]any:
		for key, property := range node.Properties {
			member := value[key]
			if member == nil && property.Default != nil {
				_ = json.Unmarshal(property.Default, &member) // it parsed when the schema did
			}
			if member != nil {
				value[key] = d.normalize(s, property, member)
			} else if !slices.Contains(node.Required, key) {
				delete(value, key)
			}
		}
	}
	return value
}
