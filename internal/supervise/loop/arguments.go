package loop

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen/limit"
)

// A field is what an argument's name says about its value.
type field uint8

const (
	exact field = iota // names or holds something, so that any difference matters
	ignored
	optional // tunes or explains a call without changing what it is about
	prose
	caption // prose, unless it only describes a command
	command
	verb // picks what a tool of many uses does
)

// readArguments fills in the gist, and gives a hash that is blind to ignored arguments, key order, spacing, escapes
// and the spelling of numbers. What is not one JSON value, or is nested too deeply, is taken as text.
func (c *call) readArguments(arguments []byte) uint64 {
	arguments = bytes.TrimSpace(arguments)
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = []byte("{}")
	}
	before := *c
	w := argumentWalker{call: c, in: jsontext.NewDecoder(bytes.NewBuffer(arguments),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	top := place{}
	if arguments[0] == '"' {
		top.field = prose
	}
	if h := w.value(top); !w.broken && w.in.InputOffset() == int64(len(arguments)) {
		if w.caption != nil && c.script == 0 {
			c.addProse(w.caption)
		}
		return h
	}
	*c = before
	h := hashBytes(0, arguments)
	c.addText(place{field: prose}, arguments, h)
	return h
}

// An argumentWalker hashes JSON arguments, and adds their terms to the call.
type argumentWalker struct {
	*call
	in      *jsontext.Decoder
	caption []byte
	broken  bool
}

// A place is where a value stands in the arguments.
type place struct {
	path   uint64
	depth  int
	field  field
	listed bool // within an array, where a timestamp is data
}

func (w *argumentWalker) value(at place) uint64 {
	kind := w.in.PeekKind()
	if kind == '{' || kind == '[' {
		return w.collection(at, kind == '[')
	}
	raw, err := w.in.ReadValue()
	if err != nil {
		w.broken = true
		return 0
	}
	var buffer [32]byte
	text := []byte(raw)
	switch kind {
	case '"':
		text = unquote(raw)
	case '0':
		text = plainNumber(buffer[:0], raw)
	default: // true, false and null are hashed as they are written
	}
	h := hashBytes(uint64(kind), text)
	switch {
	case kind != '"':
		w.addValue(at, text, h)
	case at.field == caption && at.depth == 1 && len(text) <= limit.LoopComparedTextBytes:
		w.caption = bytes.Clone(text)
	default:
		w.addText(at, text, h)
	}
	return h
}

func (w *argumentWalker) collection(at place, array bool) (h uint64) {
	if _, err := w.in.ReadToken(); err != nil || at.depth == limit.LoopArgumentNesting {
		w.broken = true
	}
	at.depth++
	for !w.broken && w.in.PeekKind() != '}' && w.in.PeekKind() != ']' {
		if array {
			at.listed = true
			at.path = mix(at.path, 1)
			h = mix(h, w.value(at))
		} else {
			h += w.member(at)
		}
	}
	if _, err := w.in.ReadToken(); err != nil {
		w.broken = true
	}
	if array {
		return mix(h, '[')
	}
	return mix(h, '{')
}

func (w *argumentWalker) member(at place) uint64 {
	raw, err := w.in.ReadValue()
	if err != nil {
		w.broken = true
		return 0
	}
	key := unquote(raw)
	h := hashBytes(0, key)
	at.path = mix(at.path, h)
	at.field = fieldOf(key)
	switch {
	case at.listed || at.depth > 1 && at.field >= command:
		at.field = exact
	case at.field == ignored:
		w.broken = w.in.SkipValue() != nil
		return 0
	}
	return mix(h, w.value(at))
}

// fieldOf returns what an argument's name says of its value. It takes request_id, requestId and Request-ID for one name.
func fieldOf(key []byte) field {
	var h uint64
	for _, c := range key {
		if c != '_' && c != '-' {
			h = addToWordHash(h, c)
		}
	}
	return vocabulary().fields[h]
}

func unquote(raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // it can only complain of bad UTF-8, which it replaces
	return text
}

// plainNumber returns each value one spelling. It works on the digits, as float64 would merge neighbouring long IDs.
func plainNumber(out, raw []byte) []byte {
	number, exponent := raw, 0
	if i := bytes.IndexAny(raw, "eE"); i >= 0 {
		e, err := strconv.ParseInt(string(raw[i+1:]), 10, 24)
		if err != nil {
			return raw
		}
		number = raw[:i]
		exponent = int(e)
	}
	number, negative := bytes.CutPrefix(number, []byte("-"))
	whole, fraction, _ := bytes.Cut(number, []byte("."))
	all := bytes.TrimLeft(append(append(out, whole...), fraction...), "0")
	digits := bytes.TrimRight(all, "0")
	exponent += len(all) - len(digits) - len(fraction)
	switch {
	case len(digits) == 0:
		return append(out, '0')
	case exponent >= 0 && exponent <= 20: // as it would be written in a sentence
		digits = append(digits, "00000000000000000000"[:exponent]...)
	default:
		digits = strconv.AppendInt(append(digits, 'e'), int64(exponent), 10)
	}
	if negative {
		digits = append(digits, '-')
	}
	return digits
}
