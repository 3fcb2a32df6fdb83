// Package otlp exports traces to an OpenTelemetry collector, as the standard OTEL_ variables direct. It uses the standard
// library alone, since linking the OpenTelemetry SDK would cost every start of the binary 7 MiB.
package otlp

import (
	"fmt"
	"strings"
	"time"
)

// An Attribute has a string, int64, float64 or bool for its value. An int is sent as an int64, and anything else as text.
type Attribute struct {
	Key   string
	Value any
}

// A Span is one finished step of a trace.
type Span struct {
	Trace      [16]byte // sampling takes its last eight bytes to be random
	ID, Parent [8]byte  // a root has a zero Parent
	Name       string
	Start, End time.Time
	Attributes []Attribute
	Error      string // if not empty, the status is ERROR with this message, and otherwise OK
}

const (
	scopeName    = "guardian"
	kindInternal = 1
	statusOK     = 1
	statusError  = 2
)

func (s Span) status() uint64 {
	if s.Error != "" {
		return statusError
	}
	return statusOK
}

// clean gives a copy that can be encoded and shares no slice with s.
func (s Span) clean() Span {
	s.Name, s.Error, s.Attributes = valid(s.Name), valid(s.Error), cleaned(s.Attributes)
	return s
}

func cleaned(attributes []Attribute) []Attribute {
	all := make([]Attribute, len(attributes))
	for i, a := range attributes {
		switch v := a.Value.(type) {
		case int64, float64, bool:
		case int:
			a.Value = int64(v)
		case string:
			a.Value = valid(v)
		default:
			a.Value = valid(fmt.Sprint(v))
		}
		all[i] = Attribute{valid(a.Key), a.Value}
	}
	return all
}

// valid mends invalid UTF-8, for which a collector may refuse the whole batch.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// nanoseconds gives 0, which OTLP reads as unknown, for a time before 1970.
func nanoseconds(t time.Time) uint64 {
	if t.Unix() < 0 {
		return 0
	}
	return uint64(t.UnixNano())
}

// A batch is the content of one request. All of it has been cleaned.
type batch struct {
	resource []Attribute
	version  string
	spans    []Span
}
