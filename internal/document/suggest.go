package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the end of an error about an unknown name, which offers the nearest known one.
func Suggest(name string, known []string) string {
	if len(known) == 0 {
		return "none is accepted here"
	}
	return fmt.Sprintf("the nearest known one is %q", Nearest(name, known))
}

// Nearest returns the known name that takes the fewest edits to reach, ignoring case. It is empty if none is known.
func Nearest(name string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	name = strings.ToLower(fmt.Sprintf("%.64s", name))
	distance := func(other string) int { return levenshtein.ComputeDistance(name, strings.ToLower(other)) }
	return slices.MinFunc(known, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a, b))
	})
}
