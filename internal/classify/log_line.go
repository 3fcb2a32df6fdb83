package classify

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"guardian/gen"
)

// LogCode returns the category of a structured code.
func LogCode(code string) gen.LogCategory {
	for _, rule := range gen.LogRules {
		if slices.ContainsFunc(rule.Codes, func(known string) bool { return strings.EqualFold(known, code) }) {
			return rule.Category
		}
	}
	return gen.LogCategoryUnknown
}

// LogLine returns the category of a log message, by the steps in docs/reference/log-categories.md.
func LogLine(message string) gen.LogCategory {
	return firstCategoryPattern(normalizeLine(message)).category
}

// normalizeLine returns a message as the rules see it: in lower case, unescaped and masked. A routine one becomes empty.
func normalizeLine(message string) string {
	rules := logRules()
	line := strings.ToLower(rules.unescape.Replace(message))
	if strings.Contains(line, "\x1b") {
		line = rules.colour.ReplaceAllLiteralString(line, "")
	}
	if slices.ContainsFunc(rules.routine, func(p *pattern) bool { return p.matches(line) }) {
		return ""
	}
	for _, mask := range rules.masks {
		line = mask.mask(line)
	}
	return line
}

// firstCategoryPattern returns the first pattern that matches a normalized line, or one with the category UNKNOWN.
func firstCategoryPattern(line string) categoryPattern {
	for _, sign := range logRules().categories {
		if sign.matches(line) {
			return sign
		}
	}
	return categoryPattern{category: gen.LogCategoryUnknown}
}

// A categoryPattern is a pattern that points to a category.
type categoryPattern struct {
	*pattern
	category gen.LogCategory
	stated   bool // it is more than a hint
}

type ruleSet struct {
	unescape       *strings.Replacer
	colour         *regexp.Regexp
	routine, masks []*pattern
	categories     []categoryPattern // in the order they are tried
}

// PrepareLogRules prepares the rules now, so that the first line does not wait for that.
func PrepareLogRules() { logRules() }

// logRules is the specs' rules, prepared when the first line needs them.
var logRules = sync.OnceValue(func() ruleSet {
	rules := ruleSet{
		// A message inside a JSON or logfmt line is escaped, and one that was pasted has curled quotes and fixed spaces.
		unescape: strings.NewReplacer(`\"`, `"`, `\n`, " ", `\t`, " ", `\/`, "/", "\r\n", " ", "\n", " ", "\t", " ",
			"\u00a0", " ", "\u202f", " ", "’", "'", "‘", "'", "“", `"`, "”", `"`),
		colour: regexp.MustCompile(`\x1b\[[\d;]*[a-z]`),
	}
	for _, source := range gen.RoutineLogLines {
		rules.routine = append(rules.routine, wholeWords(source))
	}
	for _, source := range gen.LogMasks {
		rules.masks = append(rules.masks, newPattern(source))
	}
	for step := range 3 {
		for _, rule := range gen.LogRules {
			for _, source := range [][]string{rule.Overrides, rule.Causes, rule.Hints}[step] {
				rules.categories = append(rules.categories, categoryPattern{wholeWords(source), rule.Category, step < 2})
			}
		}
	}
	return rules
})
