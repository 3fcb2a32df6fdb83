package classify

import (
	"regexp"
	"slices"
	"strings"

	"guardian/internal/lazy"
)

// A pattern is a regular expression that is compiled and run only for a line that could match it. There are hundreds,
// and looking for the words that a match must contain is many times faster than running one.
type pattern struct {
	needs  [][]string // a match contains one string from each set
	regexp func() *regexp.Regexp
}

// newPattern prepares a pattern. Its source is valid, since the generator has compiled it once already.
func newPattern(source string) *pattern {
	return &pattern{regexp: lazy.Regexp(source), needs: lazy.Needs(source)}
}

// wholeWords prepares a pattern that matches only whole words. It counts - and _ as part of a word, so that nothing matches inside a
// name such as oom-watcher.
func wholeWords(source string) *pattern {
	return newPattern(`(?:^|[^\w-])(?:` + source + `)(?:$|[^\w-])`)
}

func (p *pattern) couldMatch(line string) bool {
	for _, set := range p.needs {
		if !slices.ContainsFunc(set, func(word string) bool { return strings.Contains(line, word) }) {
			return false
		}
	}
	return true
}

func (p *pattern) matches(line string) bool {
	return p.couldMatch(line) && p.regexp().MatchString(line)
}

// mask replaces each match with _. If the pattern has a group named hide, it replaces only that.
func (p *pattern) mask(line string) string {
	if !p.couldMatch(line) {
		return line
	}
	re := p.regexp()
	group := max(re.SubexpIndex("hide"), 0)
	var kept strings.Builder
	done := 0
	for _, match := range re.FindAllStringSubmatchIndex(line, -1) {
		if start, end := match[2*group], match[2*group+1]; start >= 0 {
			kept.WriteString(line[done:start] + "_")
			done = end
		}
	}
	return kept.String() + line[done:]
}
