package main

import (
	"regexp"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v4"

	. "guardian/internal/testkit"
)

// A manual is what testdata/manuals.yaml says of one product.
type manual struct {
	Page        string
	Kept        []string
	Differences []string
}

// isExplained reports whether a table on the page has a row with the name as its topic, and a reason beside it.
func isExplained(name, page string) bool {
	return regexp.MustCompile(`(?m)^\|[^|\n]*` + regexp.QuoteMeta(name) + `[^|\n]*\| [^|\n]{20,} \|$`).MatchString(page)
}

var _ = Describe("The manuals of the products that Guardian replaces", func() {
	var manuals []manual
	BeforeEach(func() {
		Expect(yaml.Load([]byte(Read(InRepository("testdata/manuals.yaml"))), &manuals, yaml.WithKnownFields())).To(Succeed())
		Expect(manuals).To(HaveLen(4))
	})

	It("name as kept only what Guardian has", func() {
		now := Must(present())
		var faults []string
		for _, m := range manuals {
			for _, name := range m.Kept {
				if _, found := now[name]; !found {
					faults = append(faults, name+" is not in the surface")
				}
			}
		}
		Expect(faults).To(BeEmpty())
	})

	It("have each difference explained on the product's page", func() {
		for _, m := range manuals {
			page := Read(InRepository(m.Page))
			Expect(slices.DeleteFunc(m.Differences, func(name string) bool { return isExplained(name, page) })).To(BeEmpty(), m.Page)
		}
	})

	It("do not take a mere mention for a reason", func() {
		Expect(isExplained("`X`", "`X` is gone, for a reason that is long enough.\n| `X` | Gone. |\n")).To(BeFalse())
	})
})
