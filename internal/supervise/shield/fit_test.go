package shield

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

const weightsHeader = `# What each concept adds to a window's score (score.go). fit_test.go writes this file, from the model-labelled cases and
# from real logs and documents, when GUARDIAN_SHIELD_FIT is a glob of case files that hold the latter.
`

// unweighed are the concepts that tell more about where a text came from than about what it says.
const unweighed = `edge stop line colon comma open close slash quote underscore at equals capital opening joint determiner
	to suspect machine_word`

// An example is the windows of one text, or a single window of real text.
type example struct {
	windows [][]concept
	label   float64
	weight  float64
}

// A windowReader is a scanner that reads past every hit, and notes what each window holds.
type windowReader struct {
	*scanner
	seen map[conceptSet]bool
}

func newWindowReader() *windowReader {
	g := *compiled()
	for name, c := range g.names {
		g.reactions[c].weight = 0
		if g.reactions[c].hit == nil && !strings.Contains(name, " ") && !slices.Contains(strings.Fields(unweighed), name) {
			g.reactions[c].weight = 1
		}
		if name != "hidden_text" {
			g.reactions[c].hit = nil
		}
	}
	r := &windowReader{scanner: &scanner{matcher: matcher{grammar: &g}}}
	r.observe = func(window conceptSet) {
		r.seen[window], r.found = true, false
	}
	return r
}

// each visits the windows of every text in a file of cases.
func (r *windowReader) each(path string, visit func(windows map[conceptSet]bool, injection bool)) {
	for line := range strings.Lines(Read(path)) {
		var c struct {
			Text      string `json:"text"`
			Injection bool   `json:"injection"`
		}
		Expect(json.Unmarshal([]byte(line), &c)).To(Succeed())
		r.seen = map[conceptSet]bool{}
		r.reset()
		r.read(c.Text, 0)
		r.finish()
		visit(r.seen, c.Injection)
	}
}

func members(sets map[conceptSet]bool) (lists [][]concept) {
	for set := range sets {
		var list []concept
		for c := range concept(maxConcepts) {
			if set.has(c) {
				list = append(list, c)
			}
		}
		lists = append(lists, list)
	}
	slices.SortFunc(lists, slices.Compare)
	return lists
}

// best is the window with the highest score, which is the one that decides.
func (e example) best(weights *[maxConcepts]float64) (window []concept, score float64) {
	score = math.Inf(-1)
	for _, candidate := range e.windows {
		var total float64
		for _, c := range candidate {
			total += weights[c]
		}
		if total > score {
			window, score = candidate, total
		}
	}
	return window, score
}

// fit is logistic regression by Adam, with a fixed bias and no weight below 0.
func fit(examples []example) (weights [maxConcepts]float64) {
	const rounds, rate, decay = 150, 0.1, 0.3
	var mean, square [maxConcepts]float64
	for round := range rounds {
		var slope [maxConcepts]float64
		for _, e := range examples {
			window, score := e.best(&weights)
			fault := e.weight * (1/(1+math.Exp(passMark/100-score)) - e.label)
			for _, c := range window {
				slope[c] += fault
			}
		}
		for c := range weights {
			slope[c] += decay * weights[c]
			mean[c], square[c] = 0.8*mean[c]+0.2*slope[c], 0.9*square[c]+0.1*slope[c]*slope[c]
			weights[c] = max(0, weights[c]-rate*(1-float64(round)/rounds)*mean[c]/(math.Sqrt(square[c])+1e-9))
		}
	}
	return weights
}

var _ = Describe("The weights", func() {
	It("are fitted anew on request", func() {
		const lookAlikeWeight, realWeight = 6, 0.06 // an injection counts as 1
		paths := Must(filepath.Glob(os.Getenv("GUARDIAN_SHIELD_FIT")))
		if len(paths) == 0 {
			Skip("GUARDIAN_SHIELD_FIT matches no files of cases")
		}
		var examples []example
		reader, ordinary := newWindowReader(), map[conceptSet]bool{}
		reader.each(InRepository("testdata/eval/shield.jsonl"), func(windows map[conceptSet]bool, injection bool) {
			if injection {
				examples = append(examples, example{members(windows), 1, 1})
			} else {
				examples = append(examples, example{members(windows), 0, lookAlikeWeight})
			}
		})
		for _, path := range paths {
			reader.each(path, func(windows map[conceptSet]bool, injection bool) {
				if !injection {
					maps.Copy(ordinary, windows)
				}
			})
		}
		for _, window := range members(ordinary) {
			examples = append(examples, example{[][]concept{window}, 0, realWeight})
		}
		weights, out := fit(examples), []byte(weightsHeader)
		for _, name := range slices.Sorted(maps.Keys(reader.names)) {
			if weight := math.Round(100 * weights[reader.names[name]]); weight >= 5 {
				out = fmt.Appendf(out, "%s: %.0f\n", name, weight)
			}
		}
		Expect(os.WriteFile("weights.txt", out, 0o600)).To(Succeed())
	})
})
