package logs

import (
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/go-logfmt/logfmt"

	"guardian/gen/limit"
)

// readStructured reads a line of JSON or logfmt.
func (l *line) readStructured() bool {
	var found fields
	switch {
	case strings.HasPrefix(l.text, `{"`), strings.HasPrefix(l.text, `{ "`):
		if !found.readJSON(l.text) {
			return false
		}
	case startsWithPair(l.text):
		found.readLogfmt(l.text)
		if found.level == "" && found.message == "" && found.time == "" {
			return false
		}
	default:
		return false
	}
	if own, _, ok := cutStamp(found.time); ok {
		l.stamp = own
	}
	l.record = found.record(l.text)
	l.complete = true
	return true
}

// startsWithPair reports whether a line's first word is key=value.
func startsWithPair(text string) bool {
	key, after := cutTypeName(text)
	return key != "" && strings.HasPrefix(after, "=")
}

// readLogfmt reads the pairs up to the first that is malformed.
func (f *fields) readLogfmt(text string) {
	decoder := logfmt.NewDecoderSize(strings.NewReader(text), len(text)+1)
	for decoder.ScanRecord() {
		for decoder.ScanKeyval() {
			f.set(string(decoder.Key()), string(decoder.Value()))
		}
	}
}

// jsonDecoders keeps decoders for the next line, since making one costs more than using it.
var jsonDecoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// readJSON reads an object, and reports whether it could. An object that was cut short by a limit on the line's length counts if its
// message came before the cut.
func (f *fields) readJSON(text string) bool {
	decoder := jsonDecoders.Get().(*jsontext.Decoder)
	defer jsonDecoders.Put(decoder)
	decoder.Reset(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err := f.readJSONValue(decoder, "")
	return err == nil || f.message != ""
}

// readJSONValue sets a field for each scalar in a value. The keys of nested objects are joined with dots.
func (f *fields) readJSONValue(decoder *jsontext.Decoder, key string) error {
	if decoder.StackDepth() > limit.LogJSONDepth {
		return decoder.SkipValue()
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case '{':
		err = f.readJSONMembers(decoder, key)
	case '[':
		for err == nil && decoder.PeekKind() != ']' {
			err = f.readJSONValue(decoder, key)
		}
	case 'n':
		return nil
	default:
		f.set(key, token.String())
		return nil
	}
	if err == nil {
		_, err = decoder.ReadToken() // the closing bracket
	}
	return err
}

// readJSONMembers reads the members of an object whose opening brace has been read. The parent is that object's key.
func (f *fields) readJSONMembers(decoder *jsontext.Decoder, parent string) error {
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		key := name.String()
		if parent != "" {
			key = parent + "." + key
		}
		if err := f.readJSONValue(decoder, key); err != nil {
			return err
		}
	}
	return nil
}
