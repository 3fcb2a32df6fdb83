package catalog

import (
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
)

// twinArguments are pairs of names that mean the same. A tool that takes one of a pair accepts the other too.
var twinArguments = [][2]string{{"unit", "units"}, {"container", "containers"}, {"lines", "limit"}}

// argumentTypes gives a function that reads the JSON type of each argument from a tool's listed schema, once.
func argumentTypes(listedSchema string) func() map[string]string {
	return sync.OnceValue(func() map[string]string {
		var schema struct {
			Properties map[string]struct {
				Type string `json:"type"`
			} `json:"properties"`
		}
		text, _ := gen.Schemas.ReadFile(listedSchema) // it is embedded, and generated
		_ = json.Unmarshal(text, &schema)
		types := map[string]string{}
		for name, property := range schema.Properties {
			types[name] = property.Type
		}
		return types
	})
}

// respell gives each argument the name that the tool's spec has for it. Arguments that are no object are left for the
// tool's schema to refuse.
func (t *Tool) respell(arguments []byte) ([]byte, error) {
	var fields map[string]jsontext.Value
	if isObject := json.Unmarshal(arguments, &fields) == nil; !isObject {
		return arguments, nil
	}
	changed := false
	for _, pair := range twinArguments {
		for i, given := range pair {
			own := pair[1-i]
			if fields[given] == nil || t.types()[given] != "" || t.types()[own] == "" {
				continue
			}
			if fields[own] != nil {
				return nil, fmt.Errorf("%w: %s and %s mean the same; give one of them", ErrArguments, own, given)
			}
			fields[own], changed = fields[given], true
			delete(fields, given)
			var items []jsontext.Value
			if t.types()[own] == "string" && json.Unmarshal(fields[own], &items) == nil && len(items) == 1 {
				fields[own] = items[0]
			}
		}
	}
	if !changed {
		return arguments, nil
	}
	return json.Marshal(fields, json.Deterministic(true))
}
