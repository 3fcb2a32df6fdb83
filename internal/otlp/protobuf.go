package otlp

import (
	"encoding/binary"
	"iter"
	"math"
)

// Wire types.
const (
	wireVarint  = 0
	wireFixed64 = 1
	wireBytes   = 2
	wireFixed32 = 5
)

// A message is encoded protobuf. The methods that take a value append a field, even a zero one, as a oneof needs.
type message []byte

func (m message) tag(number, wire uint64) message { return binary.AppendUvarint(m, number<<3|wire) }

func (m message) varint(number, value uint64) message {
	return binary.AppendUvarint(m.tag(number, wireVarint), value)
}

func (m message) fixed64(number, value uint64) message {
	return binary.LittleEndian.AppendUint64(m.tag(number, wireFixed64), value)
}

func (m message) bytes(number uint64, value []byte) message {
	return append(binary.AppendUvarint(m.tag(number, wireBytes), uint64(len(value))), value...)
}

func (m message) text(number uint64, value string) message { return m.bytes(number, []byte(value)) }

// attributes appends a KeyValue for each.
func (m message) attributes(number uint64, all []Attribute) message {
	for _, a := range all {
		var value message // AnyValue
		switch v := a.Value.(type) {
		case string:
			value = value.text(1, v)
		case bool:
			var bit uint64
			if v {
				bit = 1
			}
			value = value.varint(2, bit)
		case int64:
			value = value.varint(3, uint64(v))
		case float64:
			value = value.fixed64(4, math.Float64bits(v))
		}
		m = m.bytes(number, message{}.text(1, a.Key).bytes(2, value))
	}
	return m
}

// protobuf gives an ExportTraceServiceRequest. The field numbers are those of opentelemetry/proto/trace/v1.
func (b batch) protobuf() []byte {
	scopeSpans := message{}.bytes(1, message{}.text(1, scopeName).text(2, b.version))
	for _, s := range b.spans {
		span := message{}.bytes(1, s.Trace[:]).bytes(2, s.ID[:])
		if s.Parent != [8]byte{} {
			span = span.bytes(4, s.Parent[:])
		}
		span = span.text(5, s.Name).varint(6, kindInternal).fixed64(7, nanoseconds(s.Start)).fixed64(8, nanoseconds(s.End))
		span = span.attributes(9, s.Attributes).bytes(15, message{}.text(2, s.Error).varint(3, s.status()))
		scopeSpans = scopeSpans.bytes(2, span)
	}
	resource := message{}.attributes(1, b.resource)
	return message{}.bytes(1, message{}.bytes(1, resource).bytes(2, scopeSpans))
}

type field struct {
	integer uint64
	content message
}

// fields gives the fields of a number, and stops at the first thing that is malformed.
func (m message) fields(number uint64) iter.Seq[field] {
	return func(yield func(field) bool) {
		for rest := m; len(rest) > 0; {
			tag, n := binary.Uvarint(rest)
			if n <= 0 {
				return
			}
			rest = rest[n:]
			var f field
			var size uint64
			switch tag & 7 {
			case wireVarint, wireBytes:
				if f.integer, n = binary.Uvarint(rest); n <= 0 {
					return
				}
				if rest = rest[n:]; tag&7 == wireBytes {
					size, f.integer = f.integer, 0
				}
			case wireFixed64:
				size = 8
			case wireFixed32:
				size = 4
			default:
				return
			}
			if size > uint64(len(rest)) {
				return
			}
			if f.content, rest = rest[:size], rest[size:]; tag>>3 == number && !yield(f) {
				return
			}
		}
	}
}

// field gives the zero field if there is none of that number.
func (m message) field(number uint64) (last field) {
	for last = range m.fields(number) {
		continue
	}
	return last
}

// rejectedInProtobuf reads partial_success.rejected_spans of an ExportTraceServiceResponse.
func rejectedInProtobuf(answer []byte) int64 {
	return int64(message(answer).field(1).content.field(1).integer)
}
