package guard

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guardian/gen"
)

// ErrBusy is a read whose call ran out of time through no fault of the source, as in the queue behind other reads.
var ErrBusy = fmt.Errorf("the call's time was used up before this read: %w", context.DeadlineExceeded)

// readsAtOnce is how many reads a source gets at a time. The rest wait here, where the wait can be told from the source's time.
func readsAtOnce(source gen.Source) int {
	if source == gen.SourceJournal {
		return 7 // a target runs 8 programs at once, and the probe needs one
	}
	return 16
}

// fairTime is the least time that says anything of a source. A read that has less left, or has waited this long, is late.
func (h *Set) fairTime() time.Duration { return min(h.base(Status), h.base(Query)) / 10 }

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
	for longWait := time.After(g.host.fairTime()); ; {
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

// crowd is how many reads at once can slow each other down, in the source or in Guardian's own share of the CPU.
const crowd = 4

func (g *Guard) endTurn() {
	if len(g.turns) >= crowd {
		g.mu.Lock()
		g.crowdedAt = time.Now()
		g.mu.Unlock()
	}
	<-g.turns
}

// wasCrowdedOut tells a read that ran out of time in a crowd, while the source went on answering others. A source that hangs
// answers none.
func (g *Guard) wasCrowdedOut(began, deadline time.Time) bool {
	lately := min(deadline.Sub(began), g.host.base(Status)) - g.host.fairTime()
	g.mu.Lock()
	defer g.mu.Unlock()
	inCrowd := len(g.turns) >= crowd || g.crowdedAt.After(began)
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
	return g.breaker.state(g.host.now().UnixMilli())
}

// isLate tells a read that would be cut short by its call's deadline because of what came before it.
func (g *Guard) isLate(ctx context.Context, arrived time.Time) bool {
	return time.Since(arrived) >= g.host.fairTime() || !hasTime(ctx, g.host.fairTime())
}

func hasTime(ctx context.Context, atLeast time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return !bounded || time.Until(deadline) >= atLeast
}

// attemptLate shows the read the end of its call as a cancellation. Unlike a deadline, that neither counts against the source
// nor closes a connection that other reads are using.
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

// outOfTime is the error of a read that its call left no fair time. It is a timeout only if another read has shown that the
// source hangs.
func (g *Guard) outOfTime(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) || g.hanging.Load() {
		return ctx.Err()
	}
	return ErrBusy
}
