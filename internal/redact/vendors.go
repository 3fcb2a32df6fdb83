package redact

import (
	"regexp"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"

	"guardian/gen/limit"
	"guardian/internal/lazy"
)

// The keys that vendors issue are found with gitleaks' rules. Its detector is not used, since it is made for source code: it
// passes over a key that looks like an example, and compiles every rule before the first line.

// A vendorRule is tried on text that contains one of its keywords in lower case.
type vendorRule struct {
	ID       string
	Regex    string
	Keywords []string

	pattern func() *regexp.Regexp
}

// genericRule is gitleaks' rule for any value beside a name such as key, api or access. It depends on long lists of
// exceptions, and the named shapes do its job.
const genericRule = "generic-api-key"

var vendorRules = sync.OnceValue(func() (rules []vendorRule) {
	var config struct{ Rules []vendorRule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &config); err != nil {
		panic(err) // the text is part of the build, and a test reads it
	}
	for _, rule := range config.Rules {
		if rule.Regex != "" && rule.ID != genericRule { // one without a pattern is about a file's name
			rule.pattern = lazy.Regexp(rule.Regex)
			rules = append(rules, rule)
		}
	}
	return rules
})

// findVendorKeys returns the places of the keys that gitleaks' rules find. lower is the text in lower case.
func findVendorKeys(text, lower string) (spans [][]int) {
	if !hasLongWord(text) {
		return nil
	}
	for _, rule := range vendorRules() {
		if !containsAny(lower, rule.Keywords) {
			continue
		}
		for _, match := range rule.pattern().FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, keyIn(match))
		}
	}
	return spans
}

// keyIn returns the key's place in a match. It starts at the first group that matched, and leaves out the delimiter after it.
func keyIn(match []int) []int {
	const longestDelimiter = 2 // such as \n
	for group := 2; group < len(match); group += 2 {
		start, end := match[group], match[group+1]
		if start == end {
			continue
		}
		if match[1]-end > longestDelimiter {
			end = match[1]
		}
		return []int{start, end}
	}
	return match[:2]
}

// hasLongWord reports whether a text could hold a key. It spares short names the reading of the rules, which takes 6 ms.
func hasLongWord(text string) bool {
	length := 0
	for i := range len(text) {
		length++
		if text[i] == ' ' || text[i] == '\n' {
			length = 0
		}
		if length == limit.SecretShortestVendorKey {
			return true
		}
	}
	return false
}
