package classify

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"guardian/gen"
)

// LogCode is the category of a structured code.
func LogCode(code string) gen.LogCategory {
	for _, rule := range gen.LogRules {
		if slices.ContainsFunc(rule.Codes, func(known string) bool { return strings.EqualFold(known, code) }) {
			return rule.Category
		}
	}
	return gen.LogCategoryUnknown
}

// LogLine is the category of a log message, by the steps in docs/reference/log-categories.md.
func LogLine(message string) gen.LogCategory { return firstSign(readable(message)).category }

// readable is a message as the rules see it. A routine one is empty.
func readable(message string) string {
	rules := logRules()
	line := strings.ToLower(rules.unescape.Replace(message))
	if strings.Contains(line, "\x1b") {
		line = rules.colour.ReplaceAllLiteralString(line, "")
	}
	if slices.ContainsFunc(rules.routine, func(p *pattern) bool { return p.matches(line) }) {
		return ""
	}
	for _, mask := range rules.masks {
		line = mask.blank(line)
	}
	return line
}

func firstSign(line string) sign {
	for _, sign := range logRules().signs {
		if sign.matches(line) {
			return sign
		}
	}
	return sign{category: gen.LogCategoryUnknown}
}

// A sign is a pattern that points to a category.
type sign struct {
	*pattern
	category gen.LogCategory
	stated   bool // it is more than a hint
}

type ruleSet struct {
	unescape       *strings.Replacer
	colour         *regexp.Regexp
	routine, masks []*pattern
	signs          []sign // in the order they are tried
}

// PrepareLogRules does now what the first line would otherwise wait for.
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
				rules.signs = append(rules.signs, sign{wholeWords(source), rule.Category, step < 2})
			}
		}
	}
	return rules
})
