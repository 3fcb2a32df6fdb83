// Package guard keeps calls from hanging on a live source. Each source of a host has deadlines that adapt to it, a
// circuit breaker whose state outlasts the process, and a background probe. docs/evidence.md#deadlines has the rules.
package guard

import (
	"context"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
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

	lifetime context.Context
	end      context.CancelFunc
	monitors sync.WaitGroup

	storeLane target.Lane
	store     *store.Store // only within storeLane
	storeErr  error
}

// NewSet returns an empty Set for the named machine. It keeps its state at storePath or, if that is empty or cannot be
// written, in memory.
func NewSet(name string, settings gen.Neverhang, storePath string, now func() time.Time) *Set {
	set := &Set{name: name, settings: settings, storePath: storePath, now: now}
	set.lifetime, set.end = context.WithCancel(context.Background())
	return set
}

// Guard adds a source to the set and returns its guard. present reports whether the host has the source, without asking it,
// and probe is the cheapest read that shows whether it answers.
func (set *Set) Guard(source gen.Source, present func(context.Context) bool, probe func(context.Context) error) *Guard {
	g := &Guard{
		set: set, key: store.Key{Host: set.name, Source: string(source)}, present: present, probe: probe,
		breaker: breaker{settings: &set.settings}, latencies: map[string][]time.Duration{},
		failed: make(chan struct{}, 1), crowded: make(chan struct{}, 1),
		turns: make(chan struct{}, readsAtOnce(source)), trials: make(chan struct{}, max(1, set.settings.CircuitRecoveryThreshold)),
	}
	set.guards = append(set.guards, g)
	return g
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

// configuredDeadline returns the deadline of a class before any adapting.
func (set *Set) configuredDeadline(class string) time.Duration {
	switch class {
	case Status:
		return milliseconds(set.settings.StatusTimeoutMS)
	case Query:
		return milliseconds(set.settings.QueryTimeoutMS)
	case Heavy:
		return milliseconds(set.settings.HeavyTimeoutMS)
	case Action:
		return milliseconds(set.settings.ActionTimeoutMS)
	}
	return milliseconds(set.settings.DiagnosticTimeoutMS)
}

// Deadline returns how long a whole call of a class may take: as long as its slowest source is allowed.
func (set *Set) Deadline(class string) time.Duration {
	deadline := set.configuredDeadline(class)
	for _, g := range set.guards {
		deadline = max(deadline, g.deadline(class))
	}
	return deadline
}

// withStore calls use with the store, which it opens at the first call. It waits only briefly, so a store that is locked or on
// a dead mount costs only persistence.
func withStore[T any](set *Set, use func(context.Context, *store.Store) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit.GuardStoreTimeout)
	defer cancel()
	return target.Within(ctx, &set.storeLane, func() (none T, err error) {
		if set.store == nil {
			set.store, set.storeErr = store.Open(context.Background(), set.storePath)
			if set.storeErr != nil {
				set.store, err = store.Open(context.Background(), "") // in memory
				if err != nil {
					return none, err
				}
			}
		}
		return use(context.Background(), set.store)
	})
}

// StorePath returns where state is kept, or why it is kept only in memory.
func (set *Set) StorePath() (string, error) {
	return withStore(set, func(_ context.Context, s *store.Store) (string, error) { return s.Path, set.storeErr })
}

// Close stops the probes and saves what is left to save.
func (set *Set) Close() {
	set.end()
	set.monitors.Wait()
	used := false
	for _, g := range set.guards {
		g.flush()
		used = used || g.used.Load()
	}
	if used {
		_, _ = withStore(set, func(_ context.Context, s *store.Store) (any, error) { return nil, s.Close() })
	}
}
