package document

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"guardian/internal/stamp"
)

// Check validates part of the document, whose place in it is at, exactly as it was written.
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
	value = d.settle(s, s.root, value)
	if err := d.validate(s, value, ""); err != nil {
		return err
	}
	settled, err := json.Marshal(value)
	if err != nil {
		return d.Errorf("", "%v", err)
	}
	return d.unmarshal(settled, out, "")
}

// unmarshal is for JSON known to be well-formed and of the right shape, where only a number's size or a date can be wrong.
func (d *Document) unmarshal(text jsontext.Value, out any, at jsontext.Pointer) error {
	err := json.Unmarshal(text, out, lenientText)
	var mismatch *json.SemanticError
	switch located := errors.As(err, &mismatch); {
	case located && mismatch.JSONKind == jsontext.KindNumber:
		return d.Errorf(at+mismatch.JSONPointer, "is too large")
	case located && errors.Is(err, stamp.ErrNoSuchTime):
		return d.Errorf(at+mismatch.JSONPointer, "%v", stamp.ErrNoSuchTime)
	case err != nil:
		return d.Errorf(at, "%v", err)
	}
	return nil
}

func (d *Document) settle(s *Schema, node *jsonschema.Schema, value any) any {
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
			value[i] = d.settle(s, node.Items, value[i])
		}
	case map[string]any:
		for key, property := range node.Properties {
			member := value[key]
			if member == nil && property.Default != nil {
				_ = json.Unmarshal(property.Default, &member) // it parsed when the schema did
			}
			if member != nil {
				value[key] = d.settle(s, property, member)
			} else if !slices.Contains(node.Required, key) {
				delete(value, key)
			}
		}
	}
	return value
}
