package classify

import (
	"slices"
	"strings"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
)

// A Clue is what one log record says is wrong.
type Clue struct {
	Kind     gen.FindingKind // that it points to, if any
	Category gen.LogCategory // empty if no rule knows the record
	Stated   bool            // a rule knows it for a cause, and not only for a consequence
	Reason   string          // the line of its detail that states the cause, if its message does not
	Weight   Weight
	Entry    gen.JournalEntry
}

// A Weight is how surely a record states an error.
type Weight int

// The weights, from least to most.
const (
	Ordinary  Weight = iota // it states none
	Aftermath               // it only follows from one
	Doubtful                // it is a warning, or merely sounds like an error
	Certain                 // its level, its trace or a rule says so
)

// Known reports whether a rule knows the record's wording.
func (c Clue) Known() bool { return c.Category != "" }

// Meaning returns a sentence about a known clue.
func (c Clue) Meaning() string {
	if c.Kind != "" && !slices.Contains(RuleOf(c.Kind).LogCategories, c.Category) { // one of the kind's own patterns matched
		return c.Kind.Meaning()
	}
	return c.Category.Meaning()
}

// Time returns when the record was written.
func (c Clue) Time() time.Time { return c.Entry.Time.Time }

// Text returns the record's message and its detail.
func (c Clue) Text() string { return strings.TrimSpace(c.Entry.Message + "\n" + c.Entry.Detail) }

// BySystemd reports whether systemd wrote a line about a unit, and not the unit's own program.
func BySystemd(e gen.JournalEntry) bool { return e.Identifier == "systemd" }

type kindPattern struct {
	*pattern
	kind gen.FindingKind
}

var kindPatterns = sync.OnceValue(func() (patterns []kindPattern) {
	for _, rule := range gen.FindingRules {
		for _, source := range rule.LogPatterns {
			patterns = append(patterns, kindPattern{wholeWords(source), rule.Kind})
		}
	}
	return patterns
})

var aftermathPatterns = sync.OnceValue(func() []*pattern { return pick.Each(gen.AftermathLogLines, newPattern) })

var errorWords = sync.OnceValue(func() *pattern {
	return newPattern(`error|exception|fatal|panic|fail|cannot|can't|can not|could not|couldn't|unable to|refus|denied|invalid|missing|` +
		`not found|not exist|no such|already|must be|required|unsupported|incompatible|mismatch|killed|corrupt|illegal|unknown|is down`)
})

// ReadClue matches a record against the log rules. That a process exited is known already, and so is no clue.
func ReadClue(e gen.JournalEntry) Clue {
	c := Clue{Entry: e}
	accessLine := e.Request != nil && e.Request.Status != 0 && e.Level == gen.JournalEntryLevelInfo
	if accessLine || (BySystemd(e) && !strings.Contains(e.Message, "Failed to ")) { // the rest of what systemd says follows from the failure
		return c
	}
	message, _, _ := strings.Cut(e.Message, ", client: ") // what follows in nginx's log is the stranger's request
	line := normalizeLine(message)
	if line == "" {
		return c
	}
	c.match(line)
	for detail := range strings.Lines(e.Detail) {
		if c.Stated {
			break
		}
		deeper := Clue{Entry: e, Reason: strings.TrimSpace(detail)}
		deeper.match(normalizeLine(deeper.Reason))
		if deeper.Stated && (!c.Known() || deeper.Category != gen.LogCategoryTimeout) {
			c = deeper
		}
	}
	c.Weight = c.weigh(line)
	return c
}

// match sets the kind and the category that a normalized line points to.
func (c *Clue) match(line string) {
	s := firstCategoryPattern(line)
	if kind := pick.First(kindPatterns(), func(p kindPattern) bool { return p.matches(line) }).kind; kind != "" {
		c.Kind, c.Category, c.Stated = kind, s.category, true
	} else if s.category != gen.LogCategoryUnknown && s.category != gen.LogCategoryProcessExit {
		c.Kind = pick.First(gen.FindingRules, func(r gen.FindingRule) bool { return slices.Contains(r.LogCategories, s.category) }).Kind
		c.Category, c.Stated = s.category, s.stated
	}
}

// weigh returns how surely the record states an error.
func (c Clue) weigh(line string) Weight {
	level := c.Entry.Level
	plain := strings.ToLower(c.Entry.Message)
	switch {
	case c.Stated && level == gen.JournalEntryLevelWarning && strings.Contains(plain, "warn"):
		return Doubtful
	case c.Stated:
		return Certain
	case slices.ContainsFunc(aftermathPatterns(), func(p *pattern) bool { return p.matches(plain) }):
		return Aftermath
	case c.Entry.Trace, level == gen.JournalEntryLevelError, level == gen.JournalEntryLevelFatal:
		return Certain
	case c.Known(), level == gen.JournalEntryLevelWarning, level == "" && errorWords().matches(line):
		return Doubtful
	}
	return Ordinary
}

// BestClue finds the record that states why something failed. Of the last burst of errors it takes one whose cause a rule
// knows, or else the first, since the rest follow from that. It gives none if no record sounds like an error.
func BestClue(entries []gen.JournalEntry) Clue {
	var errors []Clue // newest first
	var lesser Clue
	for _, e := range slices.Backward(entries) {
		if errors != nil && errors[0].Time().Sub(e.Time.Time) > limit.ErrorBurst {
			break
		}
		switch c := ReadClue(e); {
		case c.Weight == Certain && c.Stated:
			return c
		case c.Weight == Certain:
			errors = append(errors, c)
		case c.Weight > lesser.Weight, c.Weight == Doubtful && c.Known() && !lesser.Known():
			lesser = c
		}
	}
	if errors == nil {
		return lesser
	}
	return firstOfRun(errors)
}

// firstOfRun returns the first error of the latest run. It goes back until the errors repeat, as those of a program in a loop do.
func firstOfRun(newestFirst []Clue) (first Clue) {
	seen := map[string]bool{}
	for _, c := range newestFirst {
		shape := WithoutDigits(c.Entry.Message)
		if seen[shape] {
			break
		}
		seen[shape] = true
		first = c
	}
	return first
}

// WithoutDigits returns a message without its digits, which is the same each time that a program logs the same thing.
func WithoutDigits(message string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, message)
}
