package setup

import (
	"slices"
	"strings"
)

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// isOneOf reports whether a word is in a space-separated list.
func isOneOf(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

// containsAny reports whether a text contains any word of a space-separated list.
func containsAny(text, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if strings.Contains(text, item) {
			return true
		}
	}
	return false
}
