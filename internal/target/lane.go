package target

import (
	"context"
	"fmt"
	"sync"
)

// A Lane runs the reads of one source, one at a time. A read on a dead mount cannot be cancelled: its caller leaves at
// the deadline, and the lane stays taken until it returns, so a stuck source holds one thread however often it is asked.
//
// The zero value is ready to use. From its first read on it keeps one goroutine, whose stack has then grown to fit.
type Lane struct {
	start sync.Once
	reads chan func()
}

func (l *Lane) open() {
	l.reads = make(chan func())
	go func() {
		for read := range l.reads {
			read()
		}
	}()
}

// Within runs read in the lane, and returns its result or, if that comes first, the context's error.
func Within[T any](ctx context.Context, lane *Lane, read func() (T, error)) (T, error) {
	var (
		value, zero T
		err         error
		done        = make(chan struct{})
	)
	job := func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the reader panicked: %v", cause)
			}
		}()
		value, err = read()
	}
	lane.start.Do(lane.open)
	select {
	case lane.reads <- job:
	case <-ctx.Done():
		return zero, ctx.Err()
	}
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
