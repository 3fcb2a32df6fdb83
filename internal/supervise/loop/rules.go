package loop

import (
	"guardian/gen/limit"
)

// repeats is how many times next would have been made to no effect, or 0 if that is no loop.
func (b *Breaker) repeats(next *step) int {
	var latest *step
	times, near, patient := 1, 1, false
	for age := 1; age < limit.LoopPollingWindow && age <= b.kept; age++ {
		s := b.back(age)
		if s.id != next.id {
			if b.excuses(age, next, latest) {
				break
			}
			patient = patient || age < limit.LoopRepeatWindow && s.waits()
			continue
		}
		if !s.known && !b.blind() {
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

// cycle is the length of the cycle that next would continue, or 0.
func (b *Breaker) cycle(next *step) int {
	for length := 2; length <= min(limit.LoopLongestCycle, b.kept); length++ {
		if b.back(length).id != next.id {
			continue
		}
		// Any step of the second round may bring news, its last too, so with results that round is let finish.
		matches := (b.rounds(length) - 1) * length
		if b.blind() && !b.back(length).known {
			matches = length - 1
		}
		if b.periodic(length, matches) && !b.uniform(length) {
			return length
		}
	}
	return 0
}

// rounds is how often the last steps may go round unchanged: more often if they only watch something.
func (b *Breaker) rounds(length int) int {
	patient, single := false, true
	for age := 1; age <= length; age++ {
		s := b.back(age)
		if s.effect >= changes && s.id != b.back(age%length+1).id && !b.pauses(length) {
			return 2
		}
		single = single && s.id == b.back(1).id
		patient = patient || s.waits() || age+length <= b.kept && s.doubt != b.back(age+length).doubt
	}
	switch {
	case !patient && !single:
		return 2
	case length > limit.LoopShortCycle:
		return 3
	}
	return limit.LoopPollingRepeats - 1
}

func (b *Breaker) pauses(length int) bool {
	for age := 1; age <= length; age++ {
		if b.back(age).effect == pauses {
			return true
		}
	}
	return false
}

// periodic is whether each of the last so many steps went just as the step one length before it.
func (b *Breaker) periodic(length, steps int) bool {
	if steps+length > b.kept {
		return false
	}
	for age := 1; age <= steps; age++ {
		s := b.back(age)
		if !s.equals(b.back(age+length)) || !s.known && !b.blind() {
			return false
		}
	}
	return true
}

// uniform is whether the last steps are a shorter pattern over again, which is then the one to judge.
func (b *Breaker) uniform(length int) bool {
	for part := 1; part <= length/2; part++ {
		if length%part != 0 {
			continue
		}
		age := 1
		for age+part <= length && b.back(age).equals(b.back(age+part)) {
			age++
		}
		if age+part > length {
			return true
		}
	}
	return false
}

// rewordings is how many times the same thing would have been asked to no effect, or 0 if that is no loop. It notes in
// next where that was last asked.
func (b *Breaker) rewordings(next *step) int {
	var latest *step
	times, same, varied, patient := 1, 1, false, false
	for age := 1; age < limit.LoopRewordingWindow && age <= b.kept; age++ {
		s := b.back(age)
		like := compare(&next.call, &s.call)
		if !b.counts(s, like) {
			if like == unlike && b.excuses(age, next, latest) {
				break
			}
			patient = patient || s.waits()
			continue
		}
		if latest == nil {
			latest, next.rewords = s, age
		}
		if !s.answers(&latest.outcome) {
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

// counts is whether a step that is so like the next call is evidence of rewording. The looser the likeness, the more
// its result has to show.
func (b *Breaker) counts(s *step, like likeness) bool {
	switch {
	case like == unlike:
		return false
	case !s.known:
		return b.blind() && like >= similar
	case like == synonymous:
		return true
	}
	return s.effect == reads || s.failed
}

// wanders is whether next would continue a long stretch of the same few calls, in no fixed order, with nothing new.
func (b *Breaker) wanders(next *step) bool {
	if b.kept <= limit.LoopWanderSteps {
		return false
	}
	calls := make(map[uint64]bool, limit.LoopWanderCalls)
	for age := 1; age <= limit.LoopWanderSteps; age++ {
		s := b.back(age)
		if !calls[s.id] && len(calls) == limit.LoopWanderCalls || !b.seen(age, limit.LoopRememberedSteps) || !s.known && !b.blind() {
			return false
		}
		calls[s.id] = true
	}
	return calls[next.id]
}
