package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"guardian/gen"
)

type outcome struct {
	scenario
	answer
	checklist   cost
	afterRepair string // the answer, if it was not HEALTHY
}

func (e expected) is(f gen.Root) bool {
	return f.Kind == e.Kind && f.Subject.Name == e.Subject
}

// right is the benchmark's measure. Of two unrelated faults, either may come first.
func (o outcome) right() bool {
	if o.Expect == nil {
		return o.result.Status == gen.StatusHealthy
	}
	return len(o.result.Findings) > 0 && slices.ContainsFunc(o.Expect, func(e expected) bool { return e.is(o.result.Findings[0]) })
}

// exact is stricter: every root with its effects, and nothing else.
func (o outcome) exact() bool {
	for _, e := range o.Expect {
		if !slices.ContainsFunc(o.result.Findings, func(f gen.Root) bool {
			return e.is(f) && slices.EqualFunc(f.Effects, e.Effects, func(got gen.RootEffects, want string) bool { return got.Subject.Name == want })
		}) {
			return false
		}
	}
	return o.right() && len(o.result.Findings) == len(o.Expect)
}

func (o outcome) printRow() {
	mark, first := "ok", string(o.result.Status)
	if !o.right() {
		mark = "MISS"
	} else if !o.exact() {
		mark = "part"
	}
	if len(o.result.Findings) > 0 {
		first = string(o.result.Findings[0].Kind) + " " + o.result.Findings[0].Subject.Name
	}
	fmt.Printf("%-4s  %-52s %-48s %5d B %6.0f ms\n", mark, o.Name, first, len(o.text), milliseconds(o.first))
	if o.afterRepair != "" {
		fmt.Printf("      after the repair: %s\n", o.afterRepair)
	}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

type tally struct {
	name                string
	count, right, exact int
}

func (t *tally) add(o outcome) {
	t.count++
	if o.right() {
		t.right++
	}
	if o.exact() {
		t.exact++
	}
}

type totals struct {
	groups                   []*tally
	outages, healthy         tally
	calledHealthy, lingering int
	timed                    []outcome // the outages
}

func total(outcomes []outcome) (t totals) {
	for _, o := range outcomes {
		if len(t.groups) == 0 || t.groups[len(t.groups)-1].name != o.group {
			t.groups = append(t.groups, &tally{name: o.group})
		}
		if t.groups[len(t.groups)-1].add(o); o.afterRepair != "" {
			t.lingering++
		}
		if o.Expect == nil {
			t.healthy.add(o)
			continue
		}
		t.outages.add(o)
		if t.timed = append(t.timed, o); len(o.result.Findings) == 0 {
			t.calledHealthy++
		}
	}
	return t
}

func median[T cmp.Ordered](outcomes []outcome, measure func(outcome) T) (middle T) {
	var values []T
	for _, o := range outcomes {
		values = append(values, measure(o))
	}
	if slices.Sort(values); values != nil {
		middle = values[len(values)/2]
	}
	return middle
}

func (t totals) report() error {
	fmt.Println("\n| Scenarios | Count | First finding right | Whole answer right |\n|---|--:|--:|--:|")
	for _, g := range t.groups {
		fmt.Printf("| %s | %d | %d | %d |\n", g.name, g.count, g.right, g.exact)
	}
	bytes, manualBytes := median(t.timed, func(o outcome) int { return len(o.text) }), median(t.timed, func(o outcome) int { return o.checklist.bytes })
	manual := median(t.timed, func(o outcome) float64 { return milliseconds(o.checklist.took) })
	first, again := median(t.timed, func(o outcome) float64 { return milliseconds(o.first) }), median(t.timed, func(o outcome) float64 { return milliseconds(o.again) })
	fmt.Println("\n| Median of the outages | Triage | Checklist | Ratio |\n|---|--:|--:|--:|")
	fmt.Printf("| Bytes | %d | %d | %.3f |\n", bytes, manualBytes, float64(bytes)/float64(manualBytes))
	fmt.Printf("| A process's first call | %.1f ms | %.1f ms | %.2f |\n| Its second call | %.1f ms | %.1f ms | %.2f |\n", first, manual, first/manual, again, manual, again/manual)
	return t.verdict(bytes)
}

// verdict leaves time out, which is too noisy to fail on.
func (t totals) verdict(medianBytes int) (err error) {
	for _, target := range []struct {
		missed bool
		how    string
	}{
		{t.outages.count+t.healthy.count == 0, "no scenario was run"},
		{t.outages.right*100 < t.outages.count*95, fmt.Sprintf("the first finding was right in %d of %d outages, under 95%%", t.outages.right, t.outages.count)},
		{t.calledHealthy > 0, fmt.Sprintf("%d outages got no finding", t.calledHealthy)},
		{t.healthy.right < t.healthy.count, fmt.Sprintf("%d healthy hosts were not called healthy", t.healthy.count-t.healthy.right)},
		{t.lingering > 0, fmt.Sprintf("%d repaired hosts were not called healthy", t.lingering)},
		{medianBytes >= 2000, "the median answer is 2 KB or more"},
	} {
		if target.missed {
			err = errors.Join(err, errors.New(target.how))
		}
	}
	return err
}
