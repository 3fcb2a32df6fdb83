// Package loop tells when an agent's tool calls have become a loop. It does no I/O, reads no clock, and keeps digests
// of arguments and results, never their text. A false trip is worse than a miss, so doubt counts as progress.
package loop

import (
	"guardian/gen/limit"
)

// Kind is the rule that tripped.
type Kind string

// The kinds of loop.
const (
	Repeat   Kind = "repeat"
	Cycle    Kind = "cycle"
	Reworded Kind = "reworded"
)

// A Trip refuses a call. Reason is for the agent: it names tools, but quotes no arguments or results.
type Trip struct {
	Kind   Kind
	Reason string
}

// A Step ties a result to its call. The zero Step belongs to no call.
type Step struct{ number uint64 }

// A Breaker watches one run. The zero value is ready. It is not safe for concurrent use.
type Breaker struct {
	// ExpectResults says that the caller reports results. Without it the first result shows as much, and until then
	// parallel identical calls cannot be told from a repeat.
	ExpectResults bool

	steps       [limit.LoopRememberedSteps]step
	last        uint64 // the number of the newest step; Reset keeps it, so that older Steps stay void
	kept        int
	hadResult   bool
	sinceResult int // calls since the last result
}

type step struct {
	call
	outcome
	rewords int  // how many steps back the same thing was last asked, or 0
	sibling bool // its tool was just used on something else, as in working through a list
}

// Call judges a call before it runs. One that trips must not be run, and is not remembered.
func (b *Breaker) Call(tool string, arguments []byte) (Step, *Trip) {
	var next step
	next.read(tool, arguments)
	if trip := b.judge(&next); trip != nil {
		return Step{}, trip
	}
	for age := 1; age <= min(b.kept, limit.LoopRepeatWindow); age++ {
		if s := b.stepAgo(age); s.family == next.family && s.id != next.id {
			next.sibling = true
		}
	}
	b.last++
	b.steps[b.last%limit.LoopRememberedSteps] = next
	b.kept = min(b.kept+1, limit.LoopRememberedSteps)
	b.sinceResult = min(b.sinceResult+1, limit.LoopCallsWithoutResults)
	return Step{b.last}, nil
}

// Result reports how a call ended. It may come late, out of order or never. A step's first result stands, and one for
// a step that has been forgotten is dropped.
func (b *Breaker) Result(s Step, result []byte, failed bool) {
	if s.number > b.last || b.last-s.number >= uint64(b.kept) {
		return
	}
	if at := &b.steps[s.number%limit.LoopRememberedSteps]; !at.known {
		at.outcome = digest(result, failed, at.effect)
		b.hadResult, b.sinceResult = true, 0
	}
}

// Reset forgets the run so far, but not ExpectResults.
func (b *Breaker) Reset() {
	*b = Breaker{ExpectResults: b.ExpectResults, last: b.last}
}

// judge returns the trip that a call would cause, or nil. It tries cycles first, since a cycle of two is also a repeat and its
// reason says more.
func (b *Breaker) judge(next *step) *Trip {
	if length := b.cycle(next); length > 0 {
		return b.cycleTrip(length)
	}
	if times := b.repeats(next); times > 0 {
		return repeatTrip(next, times)
	}
	if times := b.rewordings(next); times > 0 {
		return rewordedTrip(next, times)
	}
	if b.wanders(next) {
		return wanderTrip()
	}
	return nil
}

// stepAgo returns the step so many calls ago, from 1 to b.kept.
func (b *Breaker) stepAgo(age int) *step {
	return &b.steps[(b.last+1-uint64(age))%limit.LoopRememberedSteps]
}

// withoutResults reports whether calls have to be judged without their results. Otherwise a call without one is in flight.
func (b *Breaker) withoutResults() bool {
	return !b.hadResult && !b.ExpectResults || b.sinceResult >= limit.LoopCallsWithoutResults
}
