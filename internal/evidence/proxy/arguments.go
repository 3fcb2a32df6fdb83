package proxy

import (
	"slices"
	"strings"
)

// Arguments are the words that a program is started with.
type Arguments []string

// All returns each value of a flag. The flag's spellings must be given longest first. It reads "-f x", "-fx" and "--file=x".
func (a Arguments) All(spellings ...string) (values []string) {
	for i, word := range a {
		at := slices.IndexFunc(spellings, func(flag string) bool { return strings.HasPrefix(word, flag) })
		if at < 0 {
			continue
		}
		switch rest := word[len(spellings[at]):]; {
		case rest == "" && i+1 < len(a):
			values = append(values, a[i+1])
		case strings.HasPrefix(rest, "="):
			values = append(values, rest[1:])
		case rest != "" && len(spellings[at]) == len("-f"):
			values = append(values, rest)
		}
	}
	return values
}

// Last returns the last value of a flag, or "".
func (a Arguments) Last(spellings ...string) string {
	values := a.All(spellings...)
	if values == nil {
		return ""
	}
	return values[len(values)-1]
}
