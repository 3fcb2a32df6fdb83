package spec

import (
	"cmp"
	"fmt"
	"strings"
)

// InWords describes a Shape for the docs, and for errors after "must be".
func (s *Shape) InWords() string {
	words := s.itemInWords()
	if s.List {
		list := "a list" + span(" of %s items", count(s.MinItems), count(s.MaxItems))
		if s.OrString {
			list = "a string or " + list
		}
		words = list + ", each " + words
	}
	if s.Nullable {
		words += ", or null"
	}
	return words
}

func (s *Shape) itemInWords() string {
	least, most := string(bound(s.Min)), string(bound(s.Max))
	switch s.Kind {
	case "string":
		return cmp.Or(s.Means, "a string") + span(" (%s characters)", least, most)
	case "integer":
		return "an integer" + span(" (%s)", least, most)
	case "number":
		return "a number" + span(" (%s)", least, most)
	case "boolean":
		return "true or false"
	case "any":
		return "any JSON"
	case "enum":
		return "one of " + strings.Join(s.Values.Names(), ", ")
	}
	return "an object"
}

// span puts a range into words, or returns "" if it has no bound.
func span(format, least, most string) string {
	switch {
	case least != "" && most != "":
		return fmt.Sprintf(format, least+" to "+most)
	case least != "":
		return fmt.Sprintf(format, least+" or more")
	case most != "":
		return fmt.Sprintf(format, "at most "+most)
	}
	return ""
}

func count(n *uint64) string {
	if n == nil {
		return ""
	}
	return fmt.Sprint(*n)
}
