package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// describe returns the result's row, and under it what a reader needs to see why it has its mark.
func (r result) describe(took time.Duration, verbose, withChain bool) string {
	links := r.answer.chain()
	first := r.answer.Status
	if links != nil {
		first = links[:1].String()
	}
	lines := []string{fmt.Sprintf("%-7s %-56s  %-48s %5d B %5.1f s", r.mark, r.id, first, len(r.answer.text), took.Seconds())}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, strings.Split(label+strings.TrimSpace(text), "\n")...)
		}
	}
	add("known: ", r.known)
	if withChain {
		add("# chain: ", links.String())
	}
	if verbose || r.mark != markRight {
		add("truth: ", r.truth)
		add("said: ", r.answer.text)
	}
	add("", r.detail)
	add("", r.fixResult.describe(verbose))
	return strings.Join(lines, "\n        ") + "\n"
}

func printTables(results []result) {
	if len(results) == 0 {
		return
	}
	groups := map[string][]result{}
	var outages, healthy []result
	for _, r := range results {
		group := path.Dir(r.id)
		groups[group] = append(groups[group], r)
		if r.healthy {
			healthy = append(healthy, r)
		} else {
			outages = append(outages, r)
		}
	}
	fmt.Print("\n| Group | Count |")
	for _, m := range markColumns {
		fmt.Printf(" %s |", m)
	}
	fmt.Printf(" Not right, but known |\n|---|%s\n", strings.Repeat("--:|", len(markColumns)+2))
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		printMarks(group, groups[group])
	}
	printMarks("All outages", outages)
	printMarks("All healthy hosts", healthy)
	fmt.Printf("\nThe median answer to an outage has %d bytes.\n", medianAnswerBytes(results))
	printFixResults(groups)
	printBesideChecklist(outages)
}

var markColumns = []mark{markRight, markChain, markVague, markWrong, markBlind, markAlarm, markBroken, markSkipped}

func printMarks(name string, results []result) {
	counts := map[mark]int{}
	known := 0
	for _, r := range results {
		counts[r.mark]++
		if r.known != "" && r.mark != markRight {
			known++
		}
	}
	fmt.Printf("| %s | %d |", name, len(results))
	for _, m := range markColumns {
		fmt.Printf(" %d |", counts[m])
	}
	fmt.Printf(" %d |\n", known)
}

// printBesideChecklist compares triage with the manual checklist, on the scenarios. Cases share the CPUs, so they are not timed.
func printBesideChecklist(outages []result) {
	var (
		bytes, manualBytes    []int
		first, second, manual []time.Duration
	)
	for _, r := range outages {
		if len(r.answer.calls) < 2 {
			continue
		}
		bytes = append(bytes, len(r.answer.text))
		manualBytes = append(manualBytes, r.checklist.bytes)
		first = append(first, r.answer.calls[0])
		second = append(second, r.answer.calls[1])
		manual = append(manual, r.checklist.took)
	}
	if bytes == nil {
		return
	}
	fmt.Println("\n| Median of the scenarios' outages | Triage | Checklist | Ratio |\n|---|--:|--:|--:|")
	fmt.Printf("| Bytes | %d | %d | %.3f |\n", median(bytes), median(manualBytes), float64(median(bytes))/float64(median(manualBytes)))
	printTimes("A process's first call", median(first), median(manual))
	printTimes("Its second call", median(second), median(manual))
}

func printTimes(name string, triage, manual time.Duration) {
	fmt.Printf("| %s | %.1f ms | %.1f ms | %.2f |\n", name, triage.Seconds()*1000, manual.Seconds()*1000, triage.Seconds()/manual.Seconds())
}
