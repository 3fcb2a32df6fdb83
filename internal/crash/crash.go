// Package crash keeps a panic from ending the process. Every goroutine and timer callback runs under one of its functions,
// unless all that it does is to cancel a context or close something.
//
// A panic is logged with its stack, and becomes an error. It still skips the rest of the work, so the work must release its locks
// and wake its waiters with defer.
package crash

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"guardian/gen/limit"
)

// ErrPanic is in the error for a panic. That error leaves out the panic's value, which may hold a secret, so a client may see it.
var ErrPanic = errors.New("failed because of a bug in Guardian; its standard error has the details")

// Value returns what work returns, or an ErrPanic. What is the subject of the error's sentence, such as "the poll".
func Value[T any](what string, work func() (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a panic was recovered", "in", what, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s %w", what, ErrPanic)
		}
	}()
	return work()
}

// Try is Value for work that returns only an error.
func Try(what string, work func() error) error {
	_, err := Value(what, func() (struct{}, error) { return struct{}{}, work() })
	return err
}

// Run is Value for work that returns nothing. Its only error is an ErrPanic.
func Run(what string, work func()) error {
	return Try(what, func() error {
		work()
		return nil
	})
}

// Logged wraps work whose panic has nobody to be reported to but the log. It suits WaitGroup.Go and AfterFunc.
func Logged(what string, work func()) func() {
	return func() { _ = Run(what, work) }
}

// Go runs Logged work in a new goroutine.
func Go(what string, work func()) { go Logged(what, work)() }

// Restarting runs a long-lived loop, and starts it again after each panic. It returns when the loop does, or after a panic once the
// context has ended.
func Restarting(ctx context.Context, what string, loop func()) {
	for pause := limit.PanicFirstPause; Run(what, loop) != nil; pause = min(2*pause, limit.PanicLongestPause) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}
