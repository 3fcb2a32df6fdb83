package main

import (
	"cmp"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// figures are medians, in milliseconds and MiB.
type figures struct{ start, call, peak float64 }

// target prints one row of a table of targets.
func target(name string, ratio float64, met bool) {
	fmt.Printf("| %s | %.2f | %s |\n", name, ratio, metOrMissed(met))
}

func metOrMissed(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

// outcome is metOrMissed for a measurement that counts only if its answer was whole.
func outcome(whole, met bool) string {
	if !whole {
		return "MISSED: the answer was cut short"
	}
	return metOrMissed(met)
}

func summarise(runs []run) figures {
	var starts, calls []time.Duration
	var peaks []uint64
	for _, r := range runs {
		starts = append(starts, r.start)
		calls = append(calls, r.calls...)
		if len(r.calls) > 0 {
			peaks = append(peaks, r.peakBytes)
		}
	}
	return figures{milliseconds(median(starts)), milliseconds(median(calls)), float64(median(peaks)) / (1 << 20)}
}

func median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// answerText returns the text of a tool's result, which is what a model reads.
func answerText(line []byte) string {
	var reply struct {
		Result struct {
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		} `json:"result"`
	}
	if err := json.Unmarshal(line, &reply); err != nil || len(reply.Result.Content) == 0 {
		log.Fatalf("no text in %s: %v", line, err)
	}
	return reply.Result.Content[0].Text
}

// A stackTable prints the rows of the stack that it names.
type stackTable string

func (t stackTable) fact(name, value string) {
	fmt.Printf("| %s | %s | %s | | |\n", t, name, strings.ReplaceAll(value, "|", `\|`))
}

func (t stackTable) atMost(name string, value, limit float64, unit string) {
	t.atMostIf(true, name, value, limit, unit)
}

// atMostIf prints a target that can be met only by a whole answer.
func (t stackTable) atMostIf(whole bool, name string, value, limit float64, unit string) {
	fmt.Printf("| %s | %s | %.0f %s | %.0f %[4]s | %[6]s |\n", t, name, value, unit, limit, outcome(whole, value <= limit))
}

// verdict prints what triage said, since a quick answer is worth nothing if it is wrong or has gaps.
func (t stackTable) verdict(r run) {
	var answer struct {
		Status     string         `json:"status"`
		Summary    string         `json:"summary"`
		NotChecked jsontext.Value `json:"notChecked"`
	}
	if err := json.Unmarshal([]byte(answerText(r.firstReply)), &answer); err != nil {
		log.Fatal(err)
	}
	t.fact("Status", answer.Status+": "+answer.Summary)
	t.fact("Not checked", "`"+string(answer.NotChecked)+"`")
}
