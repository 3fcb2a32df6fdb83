package loop

import (
	"guardian/gen/limit"
)

// justifiesRetry reports whether the step so many calls ago is a reason to make the call next again.
func (b *Breaker) justifiesRetry(age int, next, latest *step) bool {
	s := b.stepAgo(age)
	switch {
	case s.effect == thinks || s.effect == pauses:
		return false
	case s.effect >= moves:
		return !b.repeatsEarlier(age, limit.LoopRepeatWindow-1)
	case b.repeatsEarlier(age, limit.LoopRememberedSteps) || b.restates(age):
		return false
	case next.effect == moves || next.effect == pauses || b.resultChanged(age):
		return true
	}
	return s.sibling && !s.failed && (latest == nil || !latest.failed)
}

// repeatsEarlier reports whether a step equals one of the so many before it, result and all.
func (b *Breaker) repeatsEarlier(age, within int) bool {
	s := b.stepAgo(age)
	for older := age + 1; older <= min(b.kept, age+within); older++ {
		if s.equals(b.stepAgo(older)) {
			return true
		}
	}
	return false
}

// restates reports whether a step asked an earlier question in other words, and learned nothing by it.
func (b *Breaker) restates(age int) bool {
	s := b.stepAgo(age)
	return s.rewords > 0 && age+s.rewords <= b.kept && s.sameAnswer(&b.stepAgo(age+s.rewords).outcome)
}

// resultChanged reports whether a step got another result than the same call did before, or still may.
func (b *Breaker) resultChanged(age int) bool {
	s := b.stepAgo(age)
	for older := age + 1; older <= b.kept; older++ {
		if before := b.stepAgo(older); before.id == s.id {
			return !s.same(&before.outcome)
		}
	}
	return false
}

func (s *step) equals(other *step) bool {
	return s.id == other.id && s.same(&other.outcome)
}

// waits reports whether the step shows that the agent is waiting for something, which may well look the same for a while.
func (s *step) waits() bool {
	return s.known && (s.underWay || s.effect == pauses)
}
