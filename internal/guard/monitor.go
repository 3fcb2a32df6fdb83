package guard

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"guardian/gen"
	"guardian/internal/store"
)

// Probes holds the recent outcomes of a source's background probe.
type Probes struct {
	Last     time.Time
	Took     *time.Duration // of the latest that was answered
	Failures int64          // in a row
}

// Probe asks the source now, even if its breaker is open. That is how a breaker closes soon after the source is back.
func (g *Guard) Probe(ctx context.Context) error {
	if err := g.prepare(ctx); err != nil {
		return err
	}
	began := time.Now()
	err := g.attempt(ctx, store.ProbeClass, milliseconds(g.set.settings.HealthCheckTimeoutMS), g.probe)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.probes.Last = g.set.now()
	if err == nil {
		g.probes.Took = new(time.Since(began))
		g.probes.Failures = 0
	} else if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, ErrBusy) {
		g.probes.Failures++
	}
	return err
}

// monitor probes the source until the set is closed, and more often while the source is degraded.
func (g *Guard) monitor() {
	degraded := milliseconds(g.set.settings.HealthDegradedIntervalMS)
	next := func() time.Time {
		if g.State().Degraded {
			return time.Now().Add(degraded)
		}
		return time.Now().Add(milliseconds(g.set.settings.HealthCheckIntervalMS))
	}
	for due := next(); ; {
		select {
		case <-g.set.lifetime.Done():
			return
		case <-g.failed:
			if sooner := time.Now().Add(degraded); sooner.Before(due) {
				due = sooner
			}
		case <-g.crowded:
			due = time.Now()
		case <-time.After(time.Until(due)):
			_ = g.Probe(g.set.lifetime) // the breaker has the outcome
			g.flush()
			due = next()
		}
	}
}

// A State is a guard at one moment.
type State struct {
	Probes
	Circuit  gen.Circuit
	OpenedAt int64   // in Unix milliseconds, or 0
	Recent   []int64 // the failures within the window
	P95      *time.Duration
	Degraded bool
}

// State returns the guard's current state. It reads nothing from the source.
func (g *Guard) State() State {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := g.set.now().UnixMilli()
	s := State{Probes: g.probes, Circuit: g.breaker.state(now), OpenedAt: g.breaker.OpenedAt, Recent: g.breaker.recentFailures(now)}
	if took := g.latencies[Status]; len(took) > 0 {
		s.P95 = new(p95(took))
	}
	s.Degraded = s.Circuit != gen.CircuitClosed || s.Failures > 0 || len(s.Recent) > 0
	return s
}

// Totals sums up the reads of a recent period, by class. It is empty if the store does not answer.
func (g *Guard) Totals(period time.Duration) map[string]store.Totals {
	g.flush()
	totals, _ := withStore(g.set, func(ctx context.Context, s *store.Store) (map[string]store.Totals, error) {
		return s.Totals(ctx, g.key, g.set.now().Add(-period))
	})
	return totals
}
