package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/document"
)

// A schema is as much of JSON Schema as the specs generate.
type schema struct {
	Ref        string                    `json:"$ref"`
	Type       types                     `json:"type"`
	Properties map[string]*schema        `json:"properties"`
	Required   []string                  `json:"required"`
	Additional jsontext.Value            `json:"additionalProperties"`
	Items      *schema                   `json:"items"`
	Pattern    string                    `json:"pattern"`
	Enum       []jsontext.Value          `json:"enum"`
	Default    jsontext.Value            `json:"default"`
	Rest       map[string]jsontext.Value `json:",embed"`
}

// UnmarshalJSON also takes true, the schema of any value.
func (s *schema) UnmarshalJSON(text []byte) error {
	type plain schema
	if string(text) == "true" {
		return nil
	}
	return json.Unmarshal(text, (*plain)(s))
}

type types []string

func (t *types) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]string)(t))
}

var (
	annotations = []string{"$schema", "title", "description", "examples", document.SpellingKeyword, document.ExactKeyword}
	bounds      = []string{
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
	}
)

// An observer gathers a surface, and the faults that it meets on the way.
type observer struct {
	surface    surface
	components map[string]*schema
	faults     []error
}

func (o *observer) check(err error) { o.faults = append(o.faults, err) }

// value adds an entry for a value, and one for each value inside it.
func (o *observer) value(name string, s *schema, required bool) {
	if s == nil {
		return
	} else if s.Ref != "" {
		o.value(name, o.components[path.Base(s.Ref)], required)
		return
	}
	e := entry{Type: slices.Sorted(slices.Values(s.Type)), Required: required}
	for _, choice := range s.Enum {
		e.Enum = append(e.Enum, strings.Trim(string(choice), `"`))
	}
	slices.Sort(e.Enum)
	limits := o.bounds(name, s)
	if !isOutput(name) {
		e.Bounds = limits
		e.Pattern = s.Pattern
		e.Closed = string(s.Additional) == "false"
		if s.Default != nil {
			o.check(s.Default.Canonicalize())
			e.Default = string(s.Default)
		}
	}
	o.surface[name] = e
	for key, property := range s.Properties {
		o.value(name+"."+key, property, slices.Contains(s.Required, key))
	}
	o.value(name+"[]", s.Items, false)
	if s.Additional.Kind() == '{' {
		var each schema
		o.check(json.Unmarshal(s.Additional, &each))
		o.value(name+".*", &each, false)
	}
}

// bounds refuses a keyword that it does not know, which could narrow a value unseen.
func (o *observer) bounds(name string, s *schema) map[string]float64 {
	found := map[string]float64{}
	for keyword, text := range s.Rest {
		if slices.Contains(bounds, keyword) {
			var bound float64
			o.check(json.Unmarshal(text, &bound))
			found[keyword] = bound
		} else if !slices.Contains(annotations, keyword) {
			o.check(fmt.Errorf("%s: the record has no place for the keyword %s", name, keyword))
		}
	}
	return found
}
