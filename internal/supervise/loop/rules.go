package loop

import (
	"guardian/gen/limit"
)

// repeats returns how many times next would have been made to no effect, or 0 if that is no loop.
func (b *Breaker) repeats(next *step) int {
	var latest *step
	times := 1
	near := 1
	patient := false
	for age := 1; age < limit.LoopPollingWindow && age <= b.kept; age++ {
		s := b.stepAgo(age)
		if s.id != next.id {
			if b.justifiesRetry(age, next, latest) {
				break
			}
			patient = patient || age < limit.LoopRepeatWindow && s.waits()
			continue
		}
		if !s.known && !b.withoutResults() {
			continue
		}
		if latest == nil {
			latest = s
		}
		if !s.same(&latest.outcome) {
			patient = patient || s.known && latest.known && !latest.failed // a poll that has moved may move again
			break
		}
		patient = patient || s.waits() || s.known && s.effect == moves || s.doubt != latest.doubt
		times++
		if age < limit.LoopRepeatWindow {
			near++
		}
	}
	switch {
	case patient && times >= limit.LoopPollingRepeats && near > 1:
		return times
	case !patient && near >= limit.LoopRepeats:
		return near
	}
	return 0
}

// cycle returns the length of the cycle that next would continue, or 0.
func (b *Breaker) cycle(next *step) int {
	for length := 2; length <= min(limit.LoopLongestCycle, b.kept); length++ {
		if b.stepAgo(length).id != next.id {
			continue
		}
		// Any step of the second round may bring news, its last too, so with results that round is let finish.
		matches := (b.allowedRounds(length) - 1) * length
		if b.withoutResults() && !b.stepAgo(length).known {
			matches = length - 1
		}
		if b.periodic(length, matches) && !b.hasShorterCycle(length) {
			return length
		}
	}
	return 0
}

// allowedRounds returns how often the last steps may go round unchanged: more often if they only watch something.
func (b *Breaker) allowedRounds(length int) int {
	patient, single := false, true
	for age := 1; age <= length; age++ {
		s := b.stepAgo(age)
		if s.effect >= changes && s.id != b.stepAgo(age%length+1).id && !b.includesSleep(length) {
			return limit.LoopCycleRounds
		}
		single = single && s.id == b.stepAgo(1).id
		patient = patient || s.waits() || age+length <= b.kept && s.doubt != b.stepAgo(age+length).doubt
	}
	switch {
	case !patient && !single:
		return limit.LoopCycleRounds
	case length > limit.LoopShortCycle:
		return limit.LoopWaitingCycleRounds
	}
	return limit.LoopPollingRepeats - 1
}

func (b *Breaker) includesSleep(length int) bool {
	for age := 1; age <= length; age++ {
		if b.stepAgo(age).effect == pauses {
			return true
		}
	}
	return false
}

// periodic reports whether each of the last so many steps went just as the step one length before it.
func (b *Breaker) periodic(length, steps int) bool {
	if steps+length > b.kept {
		return false
	}
	for age := 1; age <= steps; age++ {
		s := b.stepAgo(age)
		if !s.equals(b.stepAgo(age+length)) || !s.known && !b.withoutResults() {
			return false
		}
	}
	return true
}

// hasShorterCycle reports whether the last steps are a shorter pattern over again, which is then the one to judge.
func (b *Breaker) hasShorterCycle(length int) bool {
	for part := 1; part <= length/2; part++ {
		if length%part != 0 {
			continue
		}
		age := 1
		for age+part <= length && b.stepAgo(age).equals(b.stepAgo(age+part)) {
			age++
		}
		if age+part > length {
			return true
		}
	}
	return false
}

// rewordings returns how many times the same thing would have been asked to no effect, or 0 if that is no loop. It notes in next
// where that was last asked.
func (b *Breaker) rewordings(next *step) int {
	var latest *step
	times := 1
	same := 1
	varied := false
	patient := false
	for age := 1; age < limit.LoopRewordingWindow && age <= b.kept; age++ {
		s := b.stepAgo(age)
		like := compare(&next.call, &s.call)
		if !b.showsRewording(s, like) {
			if like == unlike && b.justifiesRetry(age, next, latest) {
				break
			}
			patient = patient || s.waits()
			continue
		}
		if latest == nil {
			latest, next.rewords = s, age
		}
		if !s.sameAnswer(&latest.outcome) {
			break
		}
		times++
		if like == synonymous {
			same++
		}
		varied = varied || s.id != next.id
		patient = patient || s.waits() || s.effect == moves
	}
	if varied && (times >= limit.LoopPollingRepeats || !patient && (same >= limit.LoopRepeats || times >= limit.LoopLooseRewordings)) {
		return times
	}
	return 0
}

// showsRewording reports whether a step that is so like the next call is evidence of rewording. The looser the likeness, the more
// its result has to show.
func (b *Breaker) showsRewording(s *step, like likeness) bool {
	switch {
	case like == unlike:
		return false
	case !s.known:
		return b.withoutResults() && like >= similar
	case like == synonymous:
		return true
	}
	return s.effect == reads || s.failed
}

// wanders reports whether next would continue a long stretch of the same few calls, in no fixed order, with nothing new.
func (b *Breaker) wanders(next *step) bool {
	if b.kept <= limit.LoopWanderSteps {
		return false
	}
	calls := make(map[uint64]bool, limit.LoopWanderCalls)
	for age := 1; age <= limit.LoopWanderSteps; age++ {
		s := b.stepAgo(age)
		if !calls[s.id] && len(calls) == limit.LoopWanderCalls || !b.repeatsEarlier(age, limit.LoopRememberedSteps) ||
			!s.known && !b.withoutResults() {
			return false
		}
		calls[s.id] = true
	}
	return calls[next.id]
}
