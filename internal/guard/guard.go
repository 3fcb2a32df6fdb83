package guard

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"guardian/gen/limit"
	"guardian/internal/crash"
	"guardian/internal/store"
	"guardian/internal/target"
)

var (
	// ErrOpen is a read that was not tried, because the source's breaker is open.
	ErrOpen = errors.New("the circuit breaker is open")
	// ErrArguments is the caller's fault and not the source's, such as a time that cannot be parsed.
	ErrArguments = errors.New("invalid arguments")
)

// A Guard applies deadlines, a circuit breaker and a queue to the reads of one source.
type Guard struct {
	set      *Set
	key      store.Key
	present  func(context.Context) bool
	probe    func(context.Context) error
	start    sync.Once
	used     atomic.Bool
	answered atomic.Bool   // the last read succeeded, so a remote host need not be asked whether it has the source
	hanging  atomic.Bool   // the last read that had a fair time ran out of it
	failed   chan struct{} // tells the monitor to probe sooner
	crowded  chan struct{} // tells the monitor to probe now
	turns    chan struct{} // holds one item for each read under way
	trials   chan struct{} // holds one item for each read under way that began while the breaker was half open

	mu         sync.Mutex
	breaker    breaker
	answeredAt time.Time // of the latest read that succeeded
	crowdedAt  time.Time // when a crowd of reads was last under way
	latencies  map[string][]time.Duration
	unsaved    []store.Read
	probes     Probes
}

// Read runs read within the deadline of its class, unless the breaker is open. That deadline starts when the read has its
// turn. read must return when its context ends, and must not call Read of the same guard.
func (g *Guard) Read(ctx context.Context, class string, read func(context.Context) error) error {
	if err := g.prepare(ctx); err != nil {
		return err
	}
	if ctx.Err() != nil { // something else used up the call's time
		return g.outOfTime(ctx)
	}
	arrived := time.Now()
	if err := g.awaitTurn(ctx); err != nil {
		return err
	}
	defer g.endTurn()
	leave, err := g.admit(ctx)
	if err != nil {
		return err
	}
	defer leave()
	if g.isLate(ctx, arrived) {
		return g.attemptLate(ctx, class, read)
	}
	return g.attempt(ctx, class, g.deadline(class), read)
}

// prepare starts the guard at its first use. It returns fs.ErrNotExist for a source that the host does not have, which gets
// neither a store nor a probe.
func (g *Guard) prepare(ctx context.Context) error {
	if !g.answered.Load() {
		hadTime := hasTime(ctx, g.set.fairTime())
		if !g.present(ctx) {
			return fs.ErrNotExist
		}
		if hadTime && ctx.Err() != nil { // a remote host did not say whether it has the source
			return ctx.Err()
		}
	}
	g.start.Do(g.begin)
	return nil
}

// begin loads what earlier runs learned, and starts the probe.
func (g *Guard) begin() {
	type saved struct {
		breaker   store.Breaker
		latencies map[string][]time.Duration
	}
	g.used.Store(true)
	loaded, err := withStore(g.set, func(ctx context.Context, s *store.Store) (l saved, err error) {
		l.latencies = map[string][]time.Duration{}
		for _, class := range []string{Status, Query, Heavy} {
			l.latencies[class], err = s.Latencies(ctx, g.key, class, limit.DeadlineSamples)
			if err != nil {
				return l, err
			}
		}
		l.breaker, err = s.Breaker(ctx, g.key)
		return l, err
	})
	if err == nil {
		g.mu.Lock()
		g.breaker.Breaker = loaded.breaker
		g.latencies = loaded.latencies
		g.mu.Unlock()
	}
	g.set.monitors.Go(func() { crash.Restarting(g.set.lifetime, "the probe of "+g.key.Source, g.monitor) })
}

// deadline returns how long one read of a class may take. With adaptive timeouts, it grows to twice the 95th percentile of the
// source's recent reads.
func (g *Guard) deadline(class string) time.Duration {
	base := g.set.configuredDeadline(class)
	if !g.set.settings.AdaptiveTimeout {
		return base
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if took := g.latencies[class]; len(took) == 0 || 2*slices.Max(took) <= base { // the usual case needs no sorting
		return base
	}
	return min(max(base, 2*p95(g.latencies[class])), limit.DeadlineStretch*base)
}

func p95(took []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(took))[(len(took)*95+99)/100-1]
}

// attempt runs read with a deadline, and records the outcome unless it says nothing of the source's health.
func (g *Guard) attempt(ctx context.Context, class string, deadline time.Duration, read func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	began := time.Now()
	err := crash.Try("a read of a source", func() error { return read(ctx) })
	if err != nil && ctx.Err() != nil {
		err = ctx.Err() // whatever broke, the end of the context broke it
	}
	g.answered.Store(err == nil)
	endsAt, _ := ctx.Deadline()
	if errors.Is(err, context.DeadlineExceeded) && g.wasCrowdedOut(began, endsAt) {
		return ErrBusy
	}
	// These say nothing of the source's health. A breaker would also hide why a host is out of reach.
	if _, unreachable := errors.AsType[*target.Unreachable](err); unreachable {
		return err
	}
	for _, neutral := range []error{
		fs.ErrNotExist, fs.ErrPermission, errors.ErrUnsupported, target.ErrNotForwarded, context.Canceled, ErrArguments, crash.ErrPanic,
	} {
		if errors.Is(err, neutral) {
			return err
		}
	}
	g.hanging.Store(errors.Is(err, context.DeadlineExceeded))
	save := ctx.Value(unrecordedKey{}) == nil
	g.record(store.Read{Class: class, At: g.set.now(), Took: time.Since(began), OK: err == nil}, save)
	return err
}

type unrecordedKey struct{}

// Unrecorded returns a context whose reads count for the breaker and the deadlines, but stay out of the store's history.
func Unrecorded(ctx context.Context) context.Context {
	return context.WithValue(ctx, unrecordedKey{}, true)
}

// record counts a read for the breaker and the deadlines. With save, the read also goes into the store's history.
func (g *Guard) record(read store.Read, save bool) {
	g.mu.Lock()
	if save {
		g.unsaved = append(g.unsaved, read)
	}
	if read.OK {
		g.answeredAt = time.Now()
		kept := g.latencies[read.Class]
		g.latencies[read.Class] = append(kept[max(0, len(kept)-limit.DeadlineSamples+1):], read.Took)
	}
	changed := g.breaker.record(read.OK, read.At.UnixMilli())
	full := len(g.unsaved) >= limit.UnsavedReads
	g.mu.Unlock()

	if changed {
		_, _ = withStore(g.set, func(ctx context.Context, s *store.Store) (any, error) {
			g.mu.Lock()
			latest := g.breaker.Breaker // read here, so that saves cannot overtake each other
			g.mu.Unlock()
			return nil, s.SaveBreaker(ctx, g.key, latest)
		})
	}
	if !read.OK && read.Class != store.ProbeClass {
		notify(g.failed)
	}
	if full {
		g.flush()
	}
}

// flush writes the unsaved reads to the store. They are saved in batches, since a write for each would cost more than the read.
func (g *Guard) flush() {
	g.mu.Lock()
	reads := g.unsaved
	g.unsaved = nil
	g.mu.Unlock()
	if reads != nil {
		_, _ = withStore(g.set, func(ctx context.Context, s *store.Store) (any, error) {
			return nil, s.Record(ctx, g.key, reads, g.set.now())
		})
	}
}
