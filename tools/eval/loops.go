package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/supervise/loop"
)

// jsonLines reads a file of cases.
func jsonLines[T any](path string) (cases []T, _ error) {
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		var c T
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, len(cases)+1, err)
		}
		cases = append(cases, c)
	}
	return cases, err
}

type recordedRun struct {
	Name   string         `json:"name"`
	Loop   bool           `json:"loop"`
	Steps  []recordedStep `json:"steps"`
	Repeat int            `json:"repeat"` // its last steps, which would go on for ever
}

type recordedStep struct {
	Tool   string         `json:"tool"`
	Args   jsontext.Value `json:"args"`
	Result *string        `json:"result"`
	Failed bool           `json:"failed"`
	Tokens int            `json:"tokens"`
}

// stepsBeforeTrip returns the steps that run before the breaker trips.
func stepsBeforeTrip(steps []recordedStep) []recordedStep {
	var b loop.Breaker
	for i, s := range steps {
		step, trip := b.Call(s.Tool, s.Args)
		if trip != nil {
			return steps[:i]
		} else if s.Result != nil {
			b.Result(step, []byte(*s.Result), s.Failed)
		}
	}
	return steps
}

func tokens(steps []recordedStep) (n int) {
	for _, s := range steps {
		n += s.Tokens
	}
	return n
}

type loopScore struct {
	caught, falseTrips, saved tally
	misses                    []string
}

func (s loopScore) passed() bool { return s.caught.share() >= 0.95 && s.falseTrips.right == 0 }

func (s loopScore) print(out io.Writer) {
	fmt.Fprintf(out, "| The loop breaker | |\n|---|--:|\n| Loops caught | %s |\n| Normal runs tripped | %s |\n"+
		"| Tokens saved in the loops | %s |\n\n", s.caught, s.falseTrips, s.saved)
	printMisses(out, s.misses)
}

// scoreLoops runs the breaker on recorded runs. It counts a loop as caught only within the steps that are written. For its tokens,
// it goes on until the step limit.
func scoreLoops(path string) (s loopScore, _ error) {
	const stepLimit = 50
	runs, err := jsonLines[recordedRun](path)
	for _, r := range runs {
		tripped := len(stepsBeforeTrip(r.Steps)) < len(r.Steps)
		if tripped != r.Loop {
			s.misses = append(s.misses, r.Name)
		}
		if !r.Loop {
			s.falseTrips.add(tripped)
			continue
		}
		s.caught.add(tripped)
		whole := slices.Clone(r.Steps)
		for r.Repeat > 0 && len(whole) < stepLimit {
			whole = append(whole, whole[len(whole)-r.Repeat])
		}
		s.saved.all += tokens(whole)
		if tripped {
			s.saved.right += tokens(whole) - tokens(stepsBeforeTrip(r.Steps))
		}
	}
	return s, err
}
