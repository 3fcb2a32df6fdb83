package shield

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The grammar", func() {
	It("has no concept that leads nowhere, as a misspelled one would", func() {
		var used []string
		for _, body := range entries(rulesText, "=") {
			used = append(used, strings.FieldsFunc(body, func(r rune) bool { return r != '_' && !isLower(byte(r)) })...)
		}
		g := compiled()
		var idle []string
		for name, c := range g.names {
			if g.reactions[c].hit == nil && g.reactions[c].weight == 0 && !strings.Contains(name, " ") && !slices.Contains(used, name) {
				idle = append(idle, name)
			}
		}
		Expect(idle).To(BeEmpty())
	})

	It("leaves half of its table of words free, so that a search ends soon", func() {
		words := compiled().words
		Expect(len(slices.DeleteFunc(words[:], func(slot uint64) bool { return slot == 0 }))).To(BeNumerically("<", len(words)/2))
	})

	It("has no choice that spans a comma", func() {
		files, _ := vocabulary.ReadDir("vocabulary")
		for _, file := range files {
			text, _ := vocabulary.ReadFile("vocabulary/" + file.Name())
			for _, body := range entries(string(text), ":") {
				for pattern := range strings.SplitSeq(body, ",") {
					Expect(pattern).To(MatchRegexp(`^([^()|]|\([^()]*\))+$`), file.Name())
				}
			}
		}
	})
})

var _ = Describe("The reason for a hit", func() {
	It("is no hit itself, since it stands in the text's place and may be scanned again", func() {
		var flagged []string
		for _, kind := range append(kinds[:], suspicion) {
			if _, found := Scan("[Withheld by Guardian. " + kind.Reason + "]"); found {
				flagged = append(flagged, kind.Reason)
			}
		}
		Expect(flagged).To(BeEmpty())
	})
})
