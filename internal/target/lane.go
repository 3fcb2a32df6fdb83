package target

import (
	"context"
	"sync"

	"guardian/internal/crash"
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
	lane.start.Do(lane.open)
	return await(ctx, read, func(job func()) {
		select {
		case lane.reads <- job:
		case <-ctx.Done():
		}
	})
}

// Lanes holds a Lane for each of any number of keys, such as paths. An idle key takes no memory and no goroutine.
type Lanes struct {
	taken sync.Map // from a key to a channel that is closed when its read returns
}

// InLane runs read in the lane of one key. In all else it is like Within.
func InLane[T any](ctx context.Context, lanes *Lanes, key string, read func() (T, error)) (T, error) {
	return await(ctx, read, func(job func()) {
		for mine := make(chan struct{}); ctx.Err() == nil; {
			other, taken := lanes.taken.LoadOrStore(key, mine)
			if !taken {
				go func() {
					job()
					lanes.taken.Delete(key)
					close(mine)
				}()
				return
			}
			select {
			case <-other.(chan struct{}):
			case <-ctx.Done():
			}
		}
	})
}

// await returns the result of read or, if that comes first, the context's error. start must hand the job to another goroutine,
// unless the context ends first.
func await[T any](ctx context.Context, read func() (T, error), start func(job func())) (T, error) {
	var (
		value, zero T
		err         error
		done        = make(chan struct{})
	)
	start(func() {
		defer close(done)
		value, err = crash.Value("the read", read)
	})
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
