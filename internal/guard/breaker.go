package guard

import (
	"slices"

	"guardian/gen"
	"guardian/internal/store"
)

// A breaker is a circuit breaker as plain data, so that it can be stored. Times are in Unix milliseconds.
type breaker struct {
	store.Breaker
	settings *gen.Neverhang
}

// state returns the state of the circuit at a moment. A breaker that opened in the future is due for a trial, so that a clock
// set back cannot hold it open.
func (b *breaker) state(now int64) gen.Circuit {
	switch {
	case b.OpenedAt == 0:
		return gen.CircuitClosed
	case b.Successes == 0 && now >= b.OpenedAt && now < b.OpenedAt+b.settings.CircuitOpenDurationMS:
		return gen.CircuitOpen
	}
	return gen.CircuitHalfOpen
}

// recentFailures returns the times of the failures that are within the window.
func (b *breaker) recentFailures(now int64) []int64 {
	return slices.DeleteFunc(slices.Clone(b.Failures), func(at int64) bool { return at > now || at <= now-b.settings.CircuitFailureWindowMS })
}

// record counts the outcome of one read, and reports whether there is now something new to save.
func (b *breaker) record(ok bool, now int64) (changed bool) {
	switch {
	case ok && b.OpenedAt == 0:
		return false
	case ok:
		b.Successes++
		if b.Successes >= b.settings.CircuitRecoveryThreshold {
			b.Breaker = store.Breaker{}
		}
	default:
		b.Failures = append(b.recentFailures(now), now)
		if b.OpenedAt != 0 || int64(len(b.Failures)) >= b.settings.CircuitFailureThreshold {
			b.OpenedAt = now
			b.Successes = 0
		}
	}
	return true
}
