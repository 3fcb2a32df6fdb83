package supervise

import (
	"context"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/crash"
	"guardian/internal/store"
)

// This file ends the runs that nobody closes.

const abandoned = "Its program never closed it."

// Maintain ends the runs without a connection that have fallen silent, and withdraws orphans, until the context ends.
func (s *Supervisor) Maintain(ctx context.Context) {
	silences := time.NewTicker(min(time.Minute, max(100*time.Millisecond, s.pause()/4)))
	defer silences.Stop()
	orphans := time.NewTicker(limit.RunOrphanCheck)
	defer orphans.Stop()
	crash.Restarting(ctx, "the care of runs", func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-silences.C:
				s.eachRun((*Run).closeIfIdle)
			case <-orphans.C:
				s.WithdrawOrphans(ctx)
			}
		}
	})
}

func (r *Run) closeIfIdle() {
	switch silence := r.idleFor(); {
	case r.own && silence > r.pause && !r.awaitsPerson():
		r.Close("")
	case r.detached && silence > limit.RunSilence:
		r.Close(abandoned)
	}
}

// awaitsPerson reports whether the run is paused or tripped. Only a person may let it go on, since its agent's next run would start
// free. It keeps such a run from being dropped from the store, where that person must find it.
func (r *Run) awaitsPerson() bool {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refresh()
	stopped := r.state.Control == gen.RunControlPause || r.state.Tripped != "" && r.state.Enforced
	if !stopped || !r.stored || r.state.Ended != nil {
		return false
	}
	totals := r.state.RunSummary
	r.logStoreFailure("the run cannot be saved",
		r.supervisor.write(func(l store.Tx) error { return l.AddSteps(totals, r.supervisor.timestamp(), nil) }))
	return true
}
