// Package guard keeps calls from hanging on a live source. Each source of a host has deadlines that adapt to it, a
// circuit breaker whose state outlasts the process, and a background probe. docs/never-hang.md has the rules.
package guard

import (
	"context"
	"sync"
	"time"

	"guardian/gen"
	"guardian/internal/store"
	"guardian/internal/target"
)

// Deadline classes.
const (
	Status = "status"
	Query  = "query"
	Heavy  = "heavy"
	Action = "action"
)

// A Set holds the guards of one machine's sources. It opens nothing until one of them is used.
type Set struct {
	name      string
	settings  gen.Neverhang
	storePath string
	now       func() time.Time
	guards    []*Guard

	life     context.Context
	end      context.CancelFunc
	monitors sync.WaitGroup

	storeLane target.Lane
	store     *store.Store // only within storeLane
	storeErr  error
}

// NewHost keeps its state at storePath or, if that is empty or cannot be written, in memory.
func NewHost(name string, settings gen.Neverhang, storePath string, now func() time.Time) *Set {
	h := &Set{name: name, settings: settings, storePath: storePath, now: now}
	h.life, h.end = context.WithCancel(context.Background())
	return h
}

// Guard adds a source. present tells whether the host has it, without asking it, and probe is the cheapest read that
// shows whether it answers.
func (h *Set) Guard(source gen.Source, present func(context.Context) bool, probe func(context.Context) error) *Guard {
	g := &Guard{
		host: h, key: store.Key{Host: h.name, Source: string(source)}, present: present, probe: probe,
		breaker: breaker{settings: &h.settings}, latencies: map[string][]time.Duration{},
		failed: make(chan struct{}, 1), crowded: make(chan struct{}, 1),
		turns: make(chan struct{}, readsAtOnce(source)), trials: make(chan struct{}, max(1, h.settings.CircuitRecoveryThreshold)),
	}
	h.guards = append(h.guards, g)
	return g
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

func (h *Set) base(class string) time.Duration {
	switch class {
	case Status:
		return milliseconds(h.settings.StatusTimeoutMS)
	case Query:
		return milliseconds(h.settings.QueryTimeoutMS)
	case Heavy:
		return milliseconds(h.settings.HeavyTimeoutMS)
	case Action:
		return milliseconds(h.settings.ActionTimeoutMS)
	}
	return milliseconds(h.settings.DiagnosticTimeoutMS)
}

// Deadline is how long a whole call of a class may take: as long as its slowest source is allowed.
func (h *Set) Deadline(class string) time.Duration {
	deadline := h.base(class)
	for _, g := range h.guards {
		deadline = max(deadline, g.deadline(class))
	}
	return deadline
}

// withStore gives the store half a second. One that is locked or on a dead mount costs only persistence.
func withStore[T any](h *Set, use func(context.Context, *store.Store) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	return target.Within(ctx, &h.storeLane, func() (none T, err error) {
		if h.store == nil {
			if h.store, h.storeErr = store.Open(context.Background(), h.storePath); h.storeErr != nil {
				if h.store, err = store.Open(context.Background(), ""); err != nil {
					return none, err
				}
			}
		}
		return use(context.Background(), h.store)
	})
}

// StorePath is where state is kept, or why it is kept only in memory.
func (h *Set) StorePath() (string, error) {
	return withStore(h, func(_ context.Context, s *store.Store) (string, error) { return s.Path, h.storeErr })
}

// Close stops the probes and saves what is left to save.
func (h *Set) Close() {
	h.end()
	h.monitors.Wait()
	used := false
	for _, g := range h.guards {
		g.flush()
		used = used || g.used.Load()
	}
	if used {
		_, _ = withStore(h, func(_ context.Context, s *store.Store) (any, error) { return nil, s.Close() })
	}
}
