package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest ends an error about an unknown name with the nearest known one.
func Suggest(name string, known []string) string {
	if len(known) == 0 {
		return "none is accepted here"
	}
	name = strings.ToLower(fmt.Sprintf("%.64s", name))
	distance := func(other string) int { return levenshtein.ComputeDistance(name, strings.ToLower(other)) }
	nearest := slices.MinFunc(known, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a, b))
	})
	return fmt.Sprintf("the nearest known one is %q", nearest)
}
