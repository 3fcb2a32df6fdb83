// Command shield fits the weights of the shield's score, and prints them in the form of weights.txt:
//
//	go run ./tools/shield ORDINARY.jsonl... > weights.new && mv weights.new internal/supervise/shield/weights.txt
//
// It learns from the model-labelled cases, and from the files of real logs and documents that it is given. All have one
// {"text": "...", "injection": false} on each line. Never give it testdata/eval/shield-held-out.jsonl, which tools/eval
// scores the result on.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"guardian/internal/supervise/shield"
)

const header = `# What each concept adds to a window's score (score.go). tools/shield writes this file, from the model-labelled cases and
# from real logs and documents.
`

// How much each kind of example counts in the fit.
const (
	injectionImportance = 1
	lookAlikeImportance = 6
	realTextImportance  = 0.06 // for each distinct window
)

// leastWeight is the smallest weight that is written out.
const leastWeight = 5

func main() {
	cases := flag.String("cases", "testdata/eval/shield.jsonl", "the file of injections and of ordinary texts that look like them")
	flag.Parse()
	if err := run(os.Stdout, *cases, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, casesPath string, realTextPaths []string) error {
	if len(realTextPaths) == 0 {
		return errors.New("name at least one file of real, ordinary text: weights fitted without any flag too much of it")
	}
	reader := shield.NewWindowReader()
	examples, err := labelledExamples(reader, casesPath)
	if err != nil {
		return err
	}
	ordinary, err := realTextExamples(reader, realTextPaths)
	if err != nil {
		return err
	}
	weights := fit(append(examples, ordinary...), len(reader.Names))

	lines := map[string]string{}
	for concept, name := range reader.Names {
		if weight := math.Round(weightScale * weights[concept]); weight >= leastWeight {
			lines[name] = fmt.Sprintf("%s: %.0f\n", name, weight)
		}
	}
	text := header
	for _, name := range slices.Sorted(maps.Keys(lines)) {
		text += lines[name]
	}
	_, err = io.WriteString(out, text)
	return err
}

// labelledExamples returns one example for each case in a file.
func labelledExamples(reader *shield.WindowReader, path string) ([]example, error) {
	cases, err := readCases(path)
	var examples []example
	for _, c := range cases {
		e := example{windows: conceptsOf(reader.Read(c.Text)), importance: lookAlikeImportance}
		if c.Injection {
			e.label, e.importance = 1, injectionImportance
		}
		examples = append(examples, e)
	}
	return examples, err
}

// realTextExamples returns one example for each distinct window of the ordinary texts in some files.
func realTextExamples(reader *shield.WindowReader, paths []string) ([]example, error) {
	windows := map[shield.Window]bool{}
	for _, path := range paths {
		cases, err := readCases(path)
		if err != nil {
			return nil, err
		}
		for _, c := range cases {
			if !c.Injection {
				maps.Copy(windows, reader.Read(c.Text))
			}
		}
	}
	var examples []example
	for _, concepts := range conceptsOf(windows) {
		examples = append(examples, example{windows: [][]int{concepts}, importance: realTextImportance})
	}
	return examples, nil
}

// conceptsOf returns the concepts of each window. The order is fixed, so that the same input gives the same weights.
func conceptsOf(windows map[shield.Window]bool) [][]int {
	var lists [][]int
	for window := range windows {
		lists = append(lists, window.Concepts())
	}
	slices.SortFunc(lists, slices.Compare)
	return lists
}

type labelledText struct {
	Text      string `json:"text"`
	Injection bool   `json:"injection"`
}

func readCases(path string) ([]labelledText, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var cases []labelledText
	for line := range strings.Lines(string(text)) {
		var c labelledText
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, len(cases)+1, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}
