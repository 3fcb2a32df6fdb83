package evidence

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"guardian/gen/limit"
	"guardian/internal/guard"
	"guardian/internal/target"
)

// readInTime runs one read of a path within limit.PathReadTimeout. Reads of one path take turns, and the wait behind others
// that are answered is not the path's fault: the read is then made again. If the call has no time left for that, the error is
// guard.ErrBusy.
func readInTime[T any](ctx context.Context, f *Files, path string, read func(context.Context, string) (T, error)) (none T, _ error) {
	if err := f.Target.Reach(ctx); err != nil {
		return none, err
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return none, guard.ErrBusy
	}
	readers := f.readers.join(path)
	defer f.readers.leave(path)
	for secondChance := true; ; {
		before := readers.answers.Load()
		soon, cancel := context.WithTimeout(ctx, limit.PathReadTimeout)
		value, err := target.InLane(soon, &f.lanes, path, func() (T, error) {
			value, err := read(soon, path)
			if soon.Err() == nil {
				readers.answers.Add(1)
			}
			return value, err
		})
		timedOut := errors.Is(err, context.DeadlineExceeded) && soon.Err() != nil
		cancel()
		queued := readers.answers.Load() != before
		switch {
		case !timedOut:
			return value, err
		case queued && ctx.Err() != nil:
			return none, guard.ErrBusy
		case queued: // try again
		case secondChance && ctx.Err() == nil && wokeLate(soon):
			secondChance = false
		default:
			return value, err
		}
	}
}

// wokeLate reports whether Guardian noticed a deadline long after it passed. It is then short of CPU, and the read may not
// have run at all.
func wokeLate(expired context.Context) bool {
	deadline, _ := expired.Deadline()
	return time.Since(deadline) > limit.PathLateWakeup
}

// readersByPath has an entry for each path that is being read or waited for.
type readersByPath struct {
	mu    sync.Mutex
	paths map[string]*pathReaders
}

type pathReaders struct {
	count   int
	answers atomic.Int64 // the reads that returned in time
}

func (r *readersByPath) join(path string) *pathReaders {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.paths == nil {
		r.paths = map[string]*pathReaders{}
	}
	if r.paths[path] == nil {
		r.paths[path] = &pathReaders{}
	}
	r.paths[path].count++
	return r.paths[path]
}

func (r *readersByPath) leave(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.paths[path].count--
	if r.paths[path].count == 0 {
		delete(r.paths, path)
	}
}
