package setup

import (
	"iter"
	"strconv"
	"strings"
)

// A setting is a value, and the flag, variable or file and line that gave it.
type setting struct{ value, source string }

// number returns the value as a count, or 0 if it is none.
func (s setting) number() int64 {
	n, _ := strconv.ParseUint(s.value, 10, 31)
	return int64(n)
}

func (s setting) isOn() bool { return isOneOf(strings.ToLower(s.value), "1 on true yes") }

// settings holds the latest value of each name.
type settings map[string]setting

// or returns a setting, or its default if nothing sets it.
func (s settings) or(name, otherwise string) setting {
	if found, isSet := s[name]; isSet {
		return found
	}
	return setting{otherwise, sourceDefault}
}

// sourceDefault is the source of a value that nothing sets.
const sourceDefault = "default"

// lines returns each line that is neither blank nor a comment, trimmed, with its file and number.
func (f file) lines() iter.Seq2[string, string] {
	return func(yield func(line, source string) bool) {
		number := 0
		for line := range strings.Lines(f.text) {
			number++
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' && line[0] != ';' && !yield(line, f.path+":"+strconv.Itoa(number)) {
				return
			}
		}
	}
}

// sourceAt names the line that holds a byte of the file.
func (f file) sourceAt(offset int) string {
	return f.path + ":" + strconv.Itoa(1+strings.Count(f.text[:offset], "\n"))
}

// An entry is a line of a file in the INI style. One without "=" has only a name.
type entry struct {
	section, name string
	setting
}

// entries returns the lines of a file in the INI style, which starts in the given section. It keeps their order and line numbers,
// which an INI library loses. Includes and sources depend on them.
func (f file) entries(section, commentMarks string) (all []entry) {
	for line, source := range f.lines() {
		if header, found := strings.CutPrefix(line, "["); found {
			section, _, _ = strings.Cut(header, "]")
			continue
		}
		name, value, found := strings.Cut(line, "=")
		if !found {
			name = plainValue(name, commentMarks)
		}
		all = append(all, entry{section, strings.TrimSpace(name), setting{plainValue(value, commentMarks), source}})
	}
	return all
}

// plainValue takes a value out of its quotes, or cuts off the comment behind it.
func plainValue(value, commentMarks string) string {
	value = strings.TrimSpace(value)
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		value, _, _ = strings.Cut(value[1:], value[:1])
		return value
	}
	if end := strings.IndexAny(value, commentMarks); end >= 0 {
		value = value[:end]
	}
	return strings.TrimSpace(value)
}

// splitList splits at commas and spaces.
func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
}
