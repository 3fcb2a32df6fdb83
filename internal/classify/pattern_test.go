package classify

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"guardian/gen"
)

var _ = Describe("A log pattern", func() {
	It("is never ruled out for a line that it matches", func() {
		rules := logRules()
		patterns := slices.Concat(rules.routine, rules.masks)
		for _, s := range rules.categories {
			patterns = append(patterns, s.pattern)
		}
		for _, p := range patterns {
			// Without its anchors and word boundaries, a pattern matches more and is easy to draw lines from.
			source := strings.NewReplacer(`(?:^|[^\w-])`, "", `(?:$|[^\w-])`, "", `\b`, "").Replace(p.regexp().String())
			lines := rapid.StringMatching(source)
			for seed := range 10 {
				line := lines.Example(seed)
				Expect(p.couldMatch(line)).To(BeTrue(), "%s ruled out %q", source, line)
			}
		}
	})

	It("is ruled out without being compiled when its words are absent", func() {
		p := newPattern(`(disk|volume) is full`)
		p.regexp = func() *regexp.Regexp { panic("compiled") }
		Expect(p.matches("the disk is fine")).To(BeFalse())
	})
})

func FuzzLogLine(f *testing.F) {
	f.Add("connect() failed (111: Connection refused) at https://example.com/a timeout=3s")
	f.Add("\x1b[31mout of memory\x1b[0m /etc/a.conf")
	f.Fuzz(func(t *testing.T, line string) {
		if category := LogLine(line); !slices.Contains(gen.LogCategoryValues, category) {
			t.Fatalf("category %q", category)
		}
	})
}
