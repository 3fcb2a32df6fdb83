package spec

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Ordered is a YAML mapping in the order it was written, which is the order of fields, statuses and docs.
type Ordered[T any] []Entry[T]

// An Entry is one key of an Ordered.
type Entry[T any] struct {
	Name  string
	Value T
}

// Get finds a key's value.
func (o Ordered[T]) Get(name string) (value T, found bool) {
	i := slices.IndexFunc(o, func(e Entry[T]) bool { return e.Name == name })
	if i < 0 {
		return value, false
	}
	return o[i].Value, true
}

// Names lists the keys.
func (o Ordered[T]) Names() []string {
	names := make([]string, len(o))
	for i, e := range o {
		names[i] = e.Name
	}
	return names
}

func (o *Ordered[T]) add(name string, value T) { *o = append(*o, Entry[T]{name, value}) }

// UnmarshalJSONFrom reads an object.
func (o *Ordered[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != jsontext.KindEndObject {
		var e Entry[T]
		if err = json.UnmarshalDecode(decoder, &e.Name); err == nil {
			err = json.UnmarshalDecode(decoder, &e.Value)
		}
		*o = append(*o, e)
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

// JSONSchemaAlias has the reflector describe an Ordered as the mapping it is written as.
func (Ordered[T]) JSONSchemaAlias() any { return map[string]T{} }
