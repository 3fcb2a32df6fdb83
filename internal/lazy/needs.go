package lazy

import (
	"regexp/syntax"
	"slices"
)

// Needs returns sets of strings, of which any match of a pattern contains one from each set. The set that rules out most is first.
// It returns none for a pattern that is not valid, or that can match without any fixed text.
func Needs(source string) [][]string {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil
	}
	return needs(tree)
}

func needs(re *syntax.Regexp) (sets [][]string) {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			sets = [][]string{{string(re.Rune)}}
		}
	case syntax.OpCapture, syntax.OpPlus:
		sets = needs(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			sets = append(sets, needs(part)...)
		}
		// The set whose shortest string is longest rules out the most lines.
		shortest := func(set []string) int {
			return len(slices.MinFunc(set, func(a, b string) int { return len(a) - len(b) }))
		}
		slices.SortStableFunc(sets, func(a, b []string) int { return shortest(b) - shortest(a) })
	case syntax.OpAlternate:
		var anyOf []string
		for _, branch := range re.Sub {
			branchSets := needs(branch)
			if len(branchSets) == 0 {
				return nil
			}
			anyOf = append(anyOf, branchSets[0]...)
		}
		sets = [][]string{anyOf}
	default: // it can match without any fixed text
	}
	return sets
}
