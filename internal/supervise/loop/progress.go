package loop

import (
	"guardian/gen/limit"
)

// excuses is whether the step so many calls ago is a reason to make the call next again. latest is the newest making
// of that call since, if there is one.
func (b *Breaker) excuses(age int, next, latest *step) bool {
	s := b.back(age)
	switch {
	case s.effect == thinks || s.effect == pauses:
		return false
	case s.effect >= moves:
		return !b.seen(age, limit.LoopRepeatWindow-1)
	case b.seen(age, limit.LoopRememberedSteps) || b.restates(age):
		return false
	case next.effect == moves || next.effect == pauses || b.moved(age):
		return true
	}
	return s.sibling && !s.failed && (latest == nil || !latest.failed)
}

// seen is whether a step is one of the so many before it over again, result and all.
func (b *Breaker) seen(age, within int) bool {
	s := b.back(age)
	for older := age + 1; older <= min(b.kept, age+within); older++ {
		if s.equals(b.back(older)) {
			return true
		}
	}
	return false
}

// restates is whether a step asked an earlier question in other words, and learned nothing by it.
func (b *Breaker) restates(age int) bool {
	s := b.back(age)
	return s.rewords > 0 && age+s.rewords <= b.kept && s.answers(&b.back(age+s.rewords).outcome)
}

// moved is whether a step got another result than the same call did before, or still may.
func (b *Breaker) moved(age int) bool {
	s := b.back(age)
	for older := age + 1; older <= b.kept; older++ {
		if before := b.back(older); before.id == s.id {
			return !s.same(&before.outcome)
		}
	}
	return false
}

func (s *step) equals(other *step) bool {
	return s.id == other.id && s.same(&other.outcome)
}

// waits is whether the step shows that the agent is waiting for something, which may well look the same for a while.
func (s *step) waits() bool {
	return s.known && (s.underWay || s.effect == pauses)
}
