package target

import (
	"context"
	"fmt"
)

// A Lane runs the reads of one source, one at a time. A read on a dead mount cannot be cancelled: its caller leaves at
// the deadline, and the lane stays taken until it returns, so a stuck source holds one thread however often it is asked.
type Lane chan struct{}

// NewLane makes a free lane.
func NewLane() Lane { return make(Lane, 1) }

// Within runs read in the lane, and returns its result or, if that comes first, the context's error.
func Within[T any](ctx context.Context, lane Lane, read func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	var zero T
	select {
	case lane <- struct{}{}:
	case <-ctx.Done():
		return zero, ctx.Err()
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if cause := recover(); cause != nil {
				o.err = fmt.Errorf("the reader panicked: %v", cause)
			}
			<-lane
			done <- o
		}()
		o.value, o.err = read()
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
