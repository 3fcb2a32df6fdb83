// Package share lets calls that arrive together share one collection of evidence.
//
// It differs from singleflight in one rule: a call never joins a collection that has begun, since that may have read the host
// before a change that the caller has just made. The call waits for the next one, with all who arrive meanwhile.
package share

import (
	"context"
	"errors"
	"sync"
	"time"

	clone "github.com/huandu/go-clone"

	"guardian/gen/limit"
	"guardian/internal/crash"
)

// A Queue runs the collections of one host. The zero value is ready to use.
type Queue struct {
	mu    sync.Mutex
	lines map[string]*namedQueue // by the collection's name, while one runs or waits
}

// A namedQueue holds the running and waiting collections of one name.
type namedQueue struct {
	running int
	waiting map[time.Duration]*batch // by the time that their callers allow, in whole seconds
}

// A batch is the callers of one collection that has had to wait.
type batch struct {
	callers int
	allowed time.Duration // the most that any of them allows, or 0 for no limit
	turn    chan struct{} // closed when no other collection runs
	cancel  context.CancelFunc
	done    chan struct{}
	value   any
	err     error
}

// Do returns the result of a collection that began after Do was called. Calls with one name must collect the same thing.
//
// Each caller gets a copy of its own. The wait for a turn is not taken from the time that ctx allows. A collection stops when
// all its callers have cancelled; collect must then return at once, as it must for a context that has already ended.
func Do[T any](ctx context.Context, q *Queue, name string, collect func(context.Context) (T, error)) (T, error) {
	if ctx.Err() != nil {
		return collect(ctx)
	}
	b := q.join(ctx, name, func(ctx context.Context) (any, error) { return collect(ctx) })
	if b == nil {
		defer q.finish(name)
		return collect(ctx)
	}
	if !q.await(ctx, name, b) {
		return collect(ctx) // which says in its own way that it was cancelled
	}
	if errors.Is(b.err, crash.ErrPanic) && b.value == nil {
		panic(b.err) // as it would have for a caller that was alone
	}
	value, _ := clone.Slowly(b.value).(T)
	return value, b.err
}

// Value is Do for a collection whose result carries its own failures.
func Value[T any](ctx context.Context, q *Queue, name string, collect func(context.Context) T) T {
	value, _ := Do(ctx, q, name, func(ctx context.Context) (T, error) { return collect(ctx), nil })
	return value
}

// Waiting counts the calls that wait for a collection to begin.
func (q *Queue) Waiting() (calls int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, l := range q.lines {
		for _, b := range l.waiting {
			calls += b.callers
		}
	}
	return calls
}

// join returns the batch that the caller is now in, or nil if nothing is in its way and it is to collect by itself.
func (q *Queue) join(ctx context.Context, name string, collect func(context.Context) (any, error)) *batch {
	var allowed time.Duration // 0 for no limit
	if deadline, bounded := ctx.Deadline(); bounded {
		allowed = max(time.Until(deadline), time.Millisecond)
	}
	seconds := (allowed + time.Second - 1).Truncate(time.Second)

	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lines[name]
	if l == nil {
		if q.lines == nil {
			q.lines = map[string]*namedQueue{}
		}
		q.lines[name] = &namedQueue{running: 1, waiting: map[time.Duration]*batch{}}
		return nil
	}
	if b := l.waiting[seconds]; b != nil {
		b.callers++
		b.allowed = max(b.allowed, allowed)
		return b
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	b := &batch{callers: 1, allowed: allowed, turn: make(chan struct{}), cancel: cancel, done: make(chan struct{})}
	l.waiting[seconds] = b
	timeout := longestWait(allowed, l.running)
	crash.Go("a shared collection", func() {
		defer close(b.done)
		defer cancel()
		b.awaitTurn(ctx, timeout)
		q.begin(name, b)
		defer q.finish(name)
		b.run(ctx, collect)
	})
	return b
}

// longestWait returns how long a call waits for its turn: a tenth of its time for each collection ahead of it. So one that is held
// up by a hung source delays the next only a little, and collections that are slow for want of a CPU do not pile up.
func longestWait(allowed time.Duration, ahead int) time.Duration {
	return allowed / 10 * time.Duration(min(max(ahead, 1), limit.SharedCollectionWait))
}

// awaitTurn waits until no other collection runs, or for the timeout. A timeout of 0 is no limit.
func (b *batch) awaitTurn(ctx context.Context, timeout time.Duration) {
	var overdue <-chan time.Time
	if timeout > 0 {
		overdue = time.After(timeout)
	}
	select {
	case <-b.turn:
	case <-overdue:
	case <-ctx.Done():
	}
}

func (b *batch) run(ctx context.Context, collect func(context.Context) (any, error)) {
	if b.allowed > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, b.allowed)
		defer cancel()
	}
	b.value, b.err = crash.Value("a shared collection", func() (any, error) { return collect(ctx) })
}

// await waits for a batch, and reports whether the caller stayed for the result. One whose deadline passes stays, since the
// collection has a deadline of its own. The last to cancel stays too, until the collection has stopped.
func (q *Queue) await(ctx context.Context, name string, b *batch) (stayed bool) {
	select {
	case <-b.done:
		return true
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.Canceled) && !q.leave(name, b) {
		return false
	}
	<-b.done
	return true
}

// leave takes a caller out of a batch, and cancels the collection if it was the last.
func (q *Queue) leave(name string, b *batch) (wasLast bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	b.callers--
	if b.callers > 0 {
		return false
	}
	if l := q.lines[name]; l != nil {
		l.admit(b)
	}
	b.cancel()
	return true
}

func (q *Queue) begin(name string, b *batch) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if l := q.lines[name]; l != nil {
		l.admit(b)
	}
}

// admit closes a batch to newcomers and counts it as running, unless that has been done.
func (l *namedQueue) admit(b *batch) {
	for seconds, waiting := range l.waiting {
		if waiting == b {
			delete(l.waiting, seconds)
			l.running++
		}
	}
}

// finish returns those who wait their turn, once nothing runs.
func (q *Queue) finish(name string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lines[name]
	l.running--
	if l.running > 0 {
		return
	}
	for _, b := range l.waiting {
		l.admit(b)
		close(b.turn)
	}
	if l.running == 0 {
		delete(q.lines, name)
	}
}
