package document

import (
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"guardian/internal/spelling"
)

// These are the keywords that Guardian adds to JSON Schema.
const (
	// SpellingKeyword says what a value measures, so that Decode can take it in the ways that people write that.
	SpellingKeyword = "x-spelling"
	// ExactKeyword, at the top of a schema, turns every other spelling off. It is for a format that programs write.
	ExactKeyword = "x-exact"
)

// A Spelling is a value of SpellingKeyword.
type Spelling string

// These are the things that a value can measure.
const (
	Duration     Spelling = "duration"
	Ago          Spelling = "ago"
	Time         Spelling = "time"
	Moment       Spelling = "moment" // either of the two above
	Milliseconds Spelling = "milliseconds"
	Size         Spelling = "size"
	Percent      Spelling = "percent"
)

// respell returns a single value in the schema's spelling. One that it cannot read is left for the validator to refuse.
func (d *Document) respell(node *jsonschema.Schema, value any) any {
	measures, _ := node.Extra[SpellingKeyword].(string)
	if value == 0.0 && Spelling(measures) == Duration {
		return "0s"
	}
	text, isText := value.(string)
	if !isText {
		return value
	}
	if spelled, ok := respellMeasure(Spelling(measures), text); ok {
		return spelled
	}
	if named, ok := spelling.OneOf(text, enumNames(node)); ok {
		return named
	}
	if !d.fromYAML { // in JSON, quotes say that a value is text
		return value
	}
	if number, ok := spelling.Number(text); ok && (allows(node, "number") || allows(node, "integer")) {
		return number
	}
	if truth, ok := spelling.Boolean(text); ok && allows(node, "boolean") {
		// Where an enum has more values than two, "yes" and "on" do not say which of them is meant.
		_, isTrue := spelling.OneOf(text, []string{"true"})
		if node.Enum == nil || !truth || isTrue {
			return truth
		}
	}
	return value
}

func respellMeasure(measures Spelling, text string) (any, bool) {
	switch measures {
	case Duration:
		return spelling.Duration(text)
	case Ago:
		return spelling.Ago(text)
	case Time:
		return spelling.Time(text)
	case Moment:
		if spelled, ok := spelling.Time(text); ok {
			return spelled, true
		}
		return spelling.Ago(text)
	case Milliseconds:
		length, ok := spelling.Length(text)
		return float64(length) / float64(time.Millisecond), ok
	case Size:
		return spelling.Size(text)
	case Percent:
		return spelling.Percent(text)
	}
	return nil, false
}

func allows(node *jsonschema.Schema, kind string) bool {
	return node.Type == kind || slices.Contains(node.Types, kind)
}

func enumNames(node *jsonschema.Schema) (names []string) {
	for _, value := range node.Enum {
		if name, isText := value.(string); isText {
			names = append(names, name)
		}
	}
	return names
}
