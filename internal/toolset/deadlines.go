package toolset

import (
	"context"
	"time"
)

// percentOf returns a share of a deadline.
func percentOf(deadline time.Duration, percent float64) time.Duration {
	return time.Duration(float64(deadline) * percent / 100)
}

// cancelAfter returns a context that is cancelled after a wait. A read that ends by cancellation does not count against its
// source's circuit breaker, as one that misses a deadline would.
func cancelAfter(ctx context.Context, wait time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(wait, cancel)
	return ctx, func() {
		timer.Stop()
		cancel()
	}
}
