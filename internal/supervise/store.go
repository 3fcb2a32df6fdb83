package supervise

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/crash"
	"guardian/internal/store"
	"guardian/internal/target"
)

// This file is how the supervisor reaches the store.

// ErrStore is the error while the store is being left alone after a failure.
var ErrStore = errors.New("the store does not answer")

// useStore runs work on the store with a timeout. A store that has hung is not tried for a while, so that it does not slow every
// call.
func (s *Supervisor) useStore(work func(context.Context) error) error {
	if time.Now().UnixNano() < s.failedUntil.Load() {
		return ErrStore
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit.RunStoreWait)
	defer cancel()
	_, err := target.Within(ctx, &s.lane, func() (any, error) { return nil, work(context.Background()) })
	if errors.Is(err, context.DeadlineExceeded) {
		s.failedUntil.Store(time.Now().Add(limit.RunStoreBackoff).UnixNano())
	}
	return err
}

// recovering turns a panic in a transaction's work into an error, so that the transaction is rolled back and holds no lock.
func recovering(work func(store.Tx) error) func(store.Tx) error {
	return func(l store.Tx) error { return crash.Try("supervision", func() error { return work(l) }) }
}

func (s *Supervisor) read(work func(store.Tx) error) error {
	return s.useStore(func(ctx context.Context) error { return s.History.Read(ctx, recovering(work)) })
}

func (s *Supervisor) write(work func(store.Tx) error) error {
	return s.useStore(func(ctx context.Context) error { return s.History.Write(ctx, recovering(work)) })
}

// A writer runs work in a transaction. The gate's are as durable as the audit log.
type writer func(ctx context.Context, work func(store.Tx) error) error

// changeRun edits a run's state in one transaction with what follows from it. The edit may be called more than once.
func (s *Supervisor) changeRun(
	ctx context.Context, id string, write writer, edit func(store.Tx, *gen.RunState) error,
) (gen.RunState, error) {
	var changed gen.RunState
	if err := write(ctx, recovering(func(l store.Tx) error {
		stored, err := l.Run(id)
		if err == nil {
			err = edit(l, &stored.RunState)
		}
		changed = stored.RunState
		if err != nil {
			return err
		}
		return l.SaveRun(changed, s.timestamp())
	})); err != nil {
		return gen.RunState{}, err
	}
	return changed, nil
}

func logFailure(what string, err error) {
	if err != nil && !errors.Is(err, store.ErrNoHome) {
		slog.Error("supervision: "+what, "error", err)
	}
}
