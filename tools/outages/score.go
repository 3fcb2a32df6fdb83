package main

import (
	"errors"
	"fmt"
	"slices"
)

// A mark says how good an answer was.
type mark string

const (
	markRight   mark = "right"
	markChain   mark = "CHAIN"   // the first finding is right, but the causal chain is not
	markVague   mark = "VAGUE"   // the first finding has the subject, without the cause
	markWrong   mark = "WRONG"   // something else comes first
	markBlind   mark = "BLIND"   // an outage is called healthy
	markAlarm   mark = "ALARM"   // a healthy host is not, or a repaired one is not
	markBroken  mark = "BROKEN"  // it could not be played
	markSkipped mark = "skipped" // the lab lacks a program that it needs
)

// maxMedianBytes is the size that the median answer has to stay under.
const maxMedianBytes = 2000

// A result is what came of one scenario or case.
type result struct {
	id        string // group/name
	healthy   bool   // the host was
	truth     string
	known     string // why a wrong answer does not fail the run
	mark      mark
	answer    answer
	detail    string // what else went wrong
	checklist cost   // scenarios only
	fixResult fixResult
}

// broken returns the result of something that could not be played.
func (r result) broken(err error) result {
	r.mark = markBroken
	r.detail = fmt.Sprint(err)
	return r
}

// markStatus marks what can be told without reading a finding. It returns "" for an outage that got one.
func markStatus(hostIsHealthy bool, a answer) mark {
	switch {
	case hostIsHealthy && a.healthy():
		return markRight
	case hostIsHealthy:
		return markAlarm
	case a.healthy():
		return markBlind
	case len(a.Findings) == 0:
		return markWrong
	}
	return ""
}

func (c outageCase) mark(a answer) mark {
	if m := markStatus(c.healthy, a); m != "" {
		return m
	}
	text, err := a.firstFindingText()
	switch {
	case err != nil || !c.subject.MatchString(a.Findings[0].Subject.Name):
		return markWrong
	case !c.cause.MatchString(text):
		return markVague
	case c.chain != nil && !c.chain.matches(a.chain()):
		return markChain
	}
	return markRight
}

// mark judges the answer during the outage, and the one after its repair.
func (s scenario) mark(during, repaired answer) mark {
	m := markStatus(s.Expect == nil, during)
	if m == "" {
		m = s.markFindings(during.Findings)
	}
	if m == markRight && !repaired.healthy() {
		return markAlarm
	}
	return m
}

// markFindings judges the findings of an outage. It wants every expected root with its effects, and nothing else. Of two unrelated
// faults, either may come first.
func (s scenario) markFindings(findings []finding) mark {
	if !slices.ContainsFunc(s.Expect, func(e expected) bool { return e.isRoot(findings[0]) }) {
		return markWrong
	}
	if len(findings) != len(s.Expect) {
		return markChain
	}
	for _, e := range s.Expect {
		if !slices.ContainsFunc(findings, e.isWhole) {
			return markChain
		}
	}
	return markRight
}

func (e expected) isRoot(f finding) bool { return f.Kind == e.Kind && f.Subject.Name == e.Subject }

func (e expected) isWhole(f finding) bool {
	return e.isRoot(f) && slices.EqualFunc(f.Effects, e.Effects, func(got finding, want string) bool { return got.Subject.Name == want })
}

func (r result) fails(maySkip bool) bool {
	switch r.mark {
	case markRight:
		return false
	case markSkipped:
		return !maySkip
	case markBroken:
		return true
	default:
		return r.known == ""
	}
}

// verdict returns every reason for which the run fails. Time is none, since it is too noisy.
func verdict(results []result, maySkip bool) error {
	if len(results) == 0 {
		return errors.New("nothing was played")
	}
	var failures []error
	for _, r := range results {
		if r.fails(maySkip) {
			failures = append(failures, fmt.Errorf("  %s %s", r.mark, r.id))
		}
		if r.fixResult.outcome == outcomeWorse {
			failures = append(failures, fmt.Errorf("  %s %s", outcomeWorse, r.id))
		}
	}
	if size := medianAnswerBytes(results); size >= maxMedianBytes {
		failures = append(failures, fmt.Errorf("  the median answer has %d bytes, which is 2 KB or more", size))
	}
	if failures == nil {
		return nil
	}
	return fmt.Errorf("failed:\n%w", errors.Join(failures...))
}

// medianAnswerBytes returns the median size of the answers. It leaves out healthy hosts, whose short answers would flatter it.
func medianAnswerBytes(results []result) int {
	var sizes []int
	for _, r := range results {
		if !r.healthy && r.answer.text != "" {
			sizes = append(sizes, len(r.answer.text))
		}
	}
	return median(sizes)
}

// median returns zero for no values.
func median[T ~int | ~int64](values []T) T {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}
