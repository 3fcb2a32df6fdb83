// Package otlp exports finished spans to an OpenTelemetry collector, as the standard OTEL_ variables direct.
//
// The OpenTelemetry SDK samples, batches, encodes and sends. This package adds what the SDK lacks: it refuses settings that
// cannot work, counts the spans that are lost, and never logs a header, a URL or the collector's words, which may hold a secret.
package otlp

import (
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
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

// toSDK converts a span to the SDK's form. A SpanStub is how the SDK takes a span that already has its ids and times:
// a Tracer would choose the ids itself.
func (e *Exporter) toSDK(s Span) sdktrace.ReadOnlySpan {
	own := trace.NewSpanContext(trace.SpanContextConfig{TraceID: s.Trace, SpanID: s.ID, TraceFlags: trace.FlagsSampled})
	stub := tracetest.SpanStub{
		Name:                 validUTF8(s.Name),
		SpanContext:          own,
		Parent:               own.WithSpanID(s.Parent),
		SpanKind:             trace.SpanKindInternal,
		StartTime:            notBefore1970(s.Start),
		EndTime:              notBefore1970(s.End),
		Status:               sdktrace.Status{Code: codes.Ok},
		Resource:             e.resource,
		InstrumentationScope: e.scope,
	}
	if s.Error != "" {
		stub.Status = sdktrace.Status{Code: codes.Error, Description: validUTF8(s.Error)}
	}
	for _, a := range s.Attributes {
		stub.Attributes = append(stub.Attributes, a.toSDK())
	}
	return stub.Snapshot()
}

func (a Attribute) toSDK() attribute.KeyValue {
	key := attribute.Key(validUTF8(a.Key))
	switch value := a.Value.(type) {
	case int64:
		return key.Int64(value)
	case int:
		return key.Int(value)
	case float64:
		return key.Float64(value)
	case bool:
		return key.Bool(value)
	default:
		return key.String(validUTF8(fmt.Sprint(value)))
	}
}

// validUTF8 replaces invalid UTF-8, which would make the whole batch fail to encode.
func validUTF8(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// notBefore1970 turns an earlier time into the start of 1970, which OTLP reads as unknown.
func notBefore1970(t time.Time) time.Time {
	if t.Unix() < 0 {
		return time.Unix(0, 0)
	}
	return t
}
