// Package printable makes a result safe to put on a terminal, in an alert or in a metric's label. Any name on a host can hold a
// line break or an escape code: a mount's, a file's, a program's. Guardian works with such names as they are, and every result
// and poll passes this package on its way out.
package printable

import (
	"reflect"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line spells out each character that could break a line, drive a terminal or reorder text, as Go would: \n, \x1b, \u202e.
// They are not dropped, so that two names stay apart and the reader sees that something is odd.
func Line(text string) string { return spell(text, false) }

// Of returns a value with Line applied to each of its strings. A field with the tag text:"multiline" keeps its line breaks and tabs.
// The value is not changed, and is copied only where it has to be.
func Of[T any](value T) T {
	if cleaned, changed := clean(reflect.ValueOf(value), false); changed {
		return cleaned.Interface().(T)
	}
	return value
}

func spell(text string, multiline bool) string {
	isUnsafe := func(r rune) bool {
		if multiline && (r == '\n' || r == '\t') {
			return false
		}
		return unicode.IsControl(r) || (r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
	}
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var spelled strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			spelled.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}

// clean returns a cleaned copy of a value, if it differs. Results hold no maps.
func clean(value reflect.Value, multiline bool) (_ reflect.Value, changed bool) {
	switch value.Kind() {
	case reflect.String:
		if text := spell(value.String(), multiline); text != value.String() {
			return reflect.ValueOf(text).Convert(value.Type()), true
		}
		return value, false
	case reflect.Pointer:
		return cleanPointer(value, multiline)
	case reflect.Slice:
		return cleanSlice(value, multiline)
	case reflect.Struct:
		return cleanStruct(value)
	default:
		return value, false
	}
}

func cleanPointer(pointer reflect.Value, multiline bool) (_ reflect.Value, changed bool) {
	target, changed := clean(pointer.Elem(), multiline)
	if changed {
		pointer = reflect.New(target.Type())
		pointer.Elem().Set(target)
	}
	return pointer, changed
}

func cleanSlice(slice reflect.Value, multiline bool) (_ reflect.Value, changed bool) {
	for i := range slice.Len() {
		item, differs := clean(slice.Index(i), multiline)
		if !differs {
			continue
		}
		if !changed {
			slice = reflect.AppendSlice(reflect.Zero(slice.Type()), slice)
			changed = true
		}
		slice.Index(i).Set(item)
	}
	return slice, changed
}

func cleanStruct(object reflect.Value) (_ reflect.Value, changed bool) {
	for i := range object.NumField() {
		about := object.Type().Field(i)
		if !about.IsExported() {
			continue
		}
		field, differs := clean(object.Field(i), about.Tag.Get("text") == "multiline")
		if !differs {
			continue
		}
		if !changed {
			original := object
			object = reflect.New(object.Type()).Elem()
			object.Set(original)
			changed = true
		}
		object.Field(i).Set(field)
	}
	return object, changed
}
