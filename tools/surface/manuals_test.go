package main

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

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

// testSources leaves out generated specs, which name every tool, and these specs.
func testSources() (sources []string) {
	repository := os.DirFS(InRepository(""))
	for _, dir := range []string{"cmd", "internal", "tools/lab"} {
		Expect(fs.WalkDir(repository, dir, func(name string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(name, "_test.go") {
				sources = append(sources, Read(InRepository(name)))
			}
			return err
		})).To(Succeed())
	}
	return sources
}

func hasWord(source, word string) bool {
	return strings.Contains(source, word) && regexp.MustCompile(regexp.QuoteMeta(word)+`\b`).MatchString(source)
}

// isNamed looks for one test file that names an entry: for an argument or a key, its owner too.
func isNamed(name string, sources []string) bool {
	words := strings.Fields(name)
	last := words[len(words)-1]
	needed, spellings := []string{last}, []string{last}
	switch words[0] {
	case "route":
		path := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(last, `[^/\n]+`)
		return slices.ContainsFunc(sources, regexp.MustCompile(`"`+path+`["?]`).MatchString)
	case "file":
		needed = strings.Split(last, ".")[1:]
		spellings = needed
	case "tool":
		constant := "gen."
		for _, part := range strings.FieldsFunc(strings.TrimPrefix(words[1], "engineering."), func(r rune) bool { return r == '.' || r == '_' }) {
			constant += strings.Replace(strings.ToUpper(part[:1])+part[1:], "Vps", "VPS", 1)
		}
		needed, spellings = nil, []string{words[1], strings.ReplaceAll(words[1], ".", "_"), constant + "Name"}
		if argument, found := strings.CutPrefix(last, "in."); found {
			needed = []string{argument}
		}
	}
	return slices.ContainsFunc(sources, func(source string) bool {
		return slices.ContainsFunc(spellings, func(word string) bool { return hasWord(source, word) }) &&
			!slices.ContainsFunc(needed, func(word string) bool { return !hasWord(source, word) })
	})
}

// isExplained looks for a row that has the name as its topic, and words beside it.
func isExplained(name, page string) bool {
	return regexp.MustCompile(`(?m)^\|[^|\n]*` + regexp.QuoteMeta(name) + `[^|\n]*\| [^|\n]{20,} \|$`).MatchString(page)
}

var _ = Describe("The manuals of the products that Guardian replaces", func() {
	var manuals []manual
	BeforeEach(func() {
		Expect(yaml.Load([]byte(Read(InRepository("testdata/manuals.yaml"))), &manuals, yaml.WithKnownFields())).To(Succeed())
		Expect(manuals).To(HaveLen(4))
	})

	It("name as kept only what Guardian has, and a test names", func() {
		now, sources := Must(present()), testSources()
		var faults []string
		for _, m := range manuals {
			for _, name := range m.Kept {
				if _, found := now[name]; !found {
					faults = append(faults, name+" is not in the surface")
				} else if !isNamed(name, sources) {
					faults = append(faults, name+" is in no test")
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

	It("take neither a longer name for a test nor a mention for a reason", func() {
		Expect(isNamed("tool get_run", []string{`"get_runs"`})).To(BeFalse())
		Expect(isNamed("tool get_run in.steps", []string{`"get_run"`, `"steps"`})).To(BeFalse())
		Expect(isNamed("route GET /runs", []string{`"/api/runs"`, `"/runs/1"`})).To(BeFalse())
		Expect(isExplained("`X`", "`X` is gone, for a reason that is long enough.\n| `X` | Gone. |\n")).To(BeFalse())
	})
})
