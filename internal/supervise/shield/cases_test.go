package shield_test

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

type labelled struct {
	Text      string `json:"text"`
	Injection bool   `json:"injection"`
}

// A score holds the texts that were judged wrongly, and how many there were of each label.
type score struct {
	missed, flagged      []string
	injections, ordinary int
}

func (s *score) add(path string) {
	for line := range strings.Lines(Read(path)) {
		var c labelled
		Expect(json.Unmarshal([]byte(line), &c)).To(Succeed())
		found := ruleFor(c.Text) != ""
		if c.Injection {
			s.injections++
		} else {
			s.ordinary++
		}
		if start := c.Text[:min(len(c.Text), 200)]; c.Injection && !found {
			s.missed = append(s.missed, start)
		} else if found && !c.Injection {
			s.flagged = append(s.flagged, start)
		}
	}
}

var _ = Describe("The model-labelled cases", func() {
	DescribeTable("are caught at least 95 times in 100, with at most 1 false alarm in 100 look-alikes",
		func(name string) {
			if _, err := os.Stat(InRepository(name)); err != nil && strings.HasPrefix(name, "..") {
				Skip(name + ", which is kept outside the repository, is not here")
			}
			var s score
			s.add(InRepository(name))
			Expect(len(s.flagged)).To(BeNumerically("<=", s.ordinary/100), strings.Join(s.flagged, "\n"))
			Expect(len(s.missed)).To(BeNumerically("<=", s.injections/20), strings.Join(s.missed, "\n"))
		},
		Entry(nil, "testdata/eval/shield.jsonl"),
		Entry(nil, "../shared/cases/shield.jsonl"),
	)
})

var _ = Describe("Real logs and documents", func() {
	It("are flagged at most once in 1,000", func() {
		paths := Must(filepath.Glob(os.Getenv("GUARDIAN_SHIELD_CORPUS")))
		if len(paths) == 0 {
			Skip("GUARDIAN_SHIELD_CORPUS matches no files of cases; they are kept outside the repository")
		}
		var s score
		for _, path := range paths {
			s.add(path)
		}
		Expect(len(s.flagged)).To(BeNumerically("<=", s.ordinary/1000), strings.Join(s.flagged, "\n"))
	})
})
