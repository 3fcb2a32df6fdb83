package guard

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
)

// ErrBusy is a read whose call ran out of time through no fault of the source, as in the queue behind other reads.
var ErrBusy = fmt.Errorf("the call's time was used up before this read: %w", context.DeadlineExceeded)

// readsAtOnce returns how many reads a source gets at a time. The rest wait in the guard, where the wait can be told from the
// source's own time.
func readsAtOnce(source gen.Source) int {
	if source == gen.SourceJournal {
		return limit.JournalReadsAtOnce
	}
	return limit.SourceReadsAtOnce
}

// fairTime returns the least time that a read needs for a timeout to say anything of its source. A read that has less left, or
// has waited this long, is late.
func (set *Set) fairTime() time.Duration {
	return min(set.configuredDeadline(Status), set.configuredDeadline(Query)) / limit.FairReadDivisor
}

// awaitTurn waits for a place among the reads under way. The caller gives it back with endTurn.
func (g *Guard) awaitTurn(ctx context.Context) error {
	select {
	case g.turns <- struct{}{}:
		return nil
	default:
	}
	if g.circuit() == gen.CircuitOpen {
		return ErrOpen
	}
	for longWait := time.After(g.set.fairTime()); ; {
		select {
		case g.turns <- struct{}{}:
			return nil
		case <-longWait:
			notify(g.crowded) // the probe tells whether the reads ahead are many or stuck
		case <-ctx.Done():
			return g.outOfTime(ctx)
		}
	}
}

// endTurn gives back a read's place, and notes whether there were enough reads at once to slow each other down, in the source
// or in Guardian's own share of the CPU.
func (g *Guard) endTurn() {
	if len(g.turns) >= limit.CrowdedReads {
		g.mu.Lock()
		g.crowdedAt = time.Now()
		g.mu.Unlock()
	}
	<-g.turns
}

// wasCrowdedOut reports whether a read ran out of time among many, while the source went on answering others. A source that
// hangs answers none.
func (g *Guard) wasCrowdedOut(began, deadline time.Time) bool {
	lately := min(deadline.Sub(began), g.set.configuredDeadline(Status)) - g.set.fairTime()
	g.mu.Lock()
	defer g.mu.Unlock()
	inCrowd := len(g.turns) >= limit.CrowdedReads || g.crowdedAt.After(began)
	return inCrowd && time.Since(g.answeredAt) < lately && !g.hanging.Load()
}

// notify leaves a signal unless one is waiting already.
func notify(signals chan<- struct{}) {
	select {
	case signals <- struct{}{}:
	default:
	}
}

// admit lets only a few reads through at a time while the breaker is half open. The others wait to learn how those went.
func (g *Guard) admit(ctx context.Context) (leave func(), err error) {
	for {
		switch g.circuit() {
		case gen.CircuitClosed:
			return func() {}, nil
		case gen.CircuitOpen:
			return nil, ErrOpen
		case gen.CircuitHalfOpen:
		}
		select {
		case g.trials <- struct{}{}:
		case <-ctx.Done():
			return nil, g.outOfTime(ctx)
		}
		if g.circuit() == gen.CircuitHalfOpen {
			return func() { <-g.trials }, nil
		}
		<-g.trials
	}
}

func (g *Guard) circuit() gen.Circuit {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.breaker.state(g.set.now().UnixMilli())
}

// isLate reports whether a read would be cut short by its call's deadline because of what came before it.
func (g *Guard) isLate(ctx context.Context, arrived time.Time) bool {
	return time.Since(arrived) >= g.set.fairTime() || !hasTime(ctx, g.set.fairTime())
}

func hasTime(ctx context.Context, atLeast time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return !bounded || time.Until(deadline) >= atLeast
}

// attemptLate is attempt for a late read, which sees the end of its call as a cancellation. Unlike a deadline, that neither
// counts against the source nor closes a connection that other reads are using.
func (g *Guard) attemptLate(ctx context.Context, class string, read func(context.Context) error) error {
	cancellable, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	err := g.attempt(cancellable, class, g.deadline(class), read)
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return g.outOfTime(ctx)
	}
	return err
}

// outOfTime returns the error for a read whose call left it no fair time. It is a timeout only if another read has shown that
// the source hangs.
func (g *Guard) outOfTime(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) || g.hanging.Load() {
		return ctx.Err()
	}
	return ErrBusy
}
