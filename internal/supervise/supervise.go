// Package supervise stands between an agent and its tools: loop breaker, shield, trust and human control. It is the gate's
// third step, and can only tighten its answer. docs/supervision.md has the rules.
//
// A run is driven by one process. People control it from any other, through the store.
package supervise

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/gate"
	"guardian/internal/otlp"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/target"
)

// A Supervisor holds the runs that this process drives. It opens nothing until one of them needs the store.
type Supervisor struct {
	Policy  Policy
	Gate    *gate.Gate
	History *store.History
	Traces  *otlp.Exporter // may be nil

	demo        bool
	lane        target.Lane
	failedUntil atomic.Int64 // in Unix nanoseconds

	withdrawalsFail atomic.Bool

	mu       sync.Mutex
	live     map[string]*Run
	standing map[string]*Run
}

// ErrStore is a store that has just failed, and is being left alone.
var ErrStore = errors.New("the store does not answer")

// use gives the store a second. After one that hangs it is not tried for a while, so that it does not slow every call.
func (s *Supervisor) use(work func(context.Context) error) error {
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

// guarded turns a panic in a transaction's work into an error, so that the transaction is rolled back and holds no lock.
func guarded(work func(store.Ledger) error) func(store.Ledger) error {
	return func(l store.Ledger) error { return crash.Try("supervision", func() error { return work(l) }) }
}

func (s *Supervisor) read(work func(store.Ledger) error) error {
	return s.use(func(ctx context.Context) error { return s.History.Read(ctx, guarded(work)) })
}

func (s *Supervisor) write(work func(store.Ledger) error) error {
	return s.use(func(ctx context.Context) error { return s.History.Write(ctx, guarded(work)) })
}

// A writer runs work in a transaction. The gate's are as durable as the audit log.
type writer func(ctx context.Context, work func(store.Ledger) error) error

// change edits a run's state in one transaction with what follows from it. The edit may be called more than once.
func (s *Supervisor) change(
	ctx context.Context, id string, write writer, edit func(store.Ledger, *gen.RunState) error,
) (gen.RunState, error) {
	var changed gen.RunState
	if err := write(ctx, guarded(func(l store.Ledger) error {
		stored, err := l.Run(id)
		if err == nil {
			err = edit(l, &stored.RunState)
		}
		if changed = stored.RunState; err != nil {
			return err
		}
		return l.SaveRun(changed, s.timestamp())
	})); err != nil {
		return gen.RunState{}, err
	}
	return changed, nil
}

func (s *Supervisor) timestamp() stamp.Time { return stamp.At(s.Gate.Now()) }

func (s *Supervisor) pause() time.Duration { return config.ParseDuration(s.Policy.Pause) }

// An Opening says whose a run is.
type Opening struct {
	Agent, Via string
	Own        bool // its tools are Guardian's
	Detached   bool // it has no connection, and outlasts this process
	Budget     *float64

	standing bool
}

// ErrTooMany is a run that would be one too many.
var ErrTooMany = fmt.Errorf("this agent has %d runs open already; close some", limit.RunsPerAgent)

// Open starts a run. One of Guardian's own tools is stored only from its first call that needs it.
func (s *Supervisor) Open(o Opening) (*Run, error) {
	state := gen.RunState{PID: int64(os.Getpid()), Standing: flag(o.standing)}
	if state.RunID = strings.ToLower(rand.Text()[:12]); s.demo {
		state.RunID = demoPrefix + state.RunID[:6]
	}
	if o.Detached {
		state.PID = 0
	}
	state.Agent, state.AgentID, state.Created, state.Enforced, state.Demo = o.Via, o.Agent, s.timestamp(), !o.Own || s.Policy.Enforce, s.demo
	state.Budget, state.BreakerOn, state.Control, state.Memory = s.Policy.Budget(o.Detached, o.Budget), s.Policy.Breaker, gen.RunControlRun, []byte("{}")
	r := s.newRun(state, o.Own)
	if err := s.enrol(r); err != nil {
		return nil, err
	}
	if o.Own {
		return r, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.store(); err != nil {
		s.forget(r)
		return nil, err
	}
	return r, nil
}

// enrol adopts a new run, unless its agent has too many.
func (s *Supervisor) enrol(r *Run) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !r.own && s.liveOf(r.agent) >= limit.RunsPerAgent {
		return ErrTooMany
	}
	s.adopt(r)
	return nil
}

// liveOf leaves out the runs of Guardian's own tools, of which an agent has one. The caller holds the lock.
func (s *Supervisor) liveOf(agent string) (count int) {
	for _, r := range s.live {
		if r.agent == agent && !r.own {
			count++
		}
	}
	return count
}

func (s *Supervisor) adopt(r *Run) {
	if s.live == nil {
		s.live, s.standing = map[string]*Run{}, map[string]*Run{}
	}
	s.live[r.ID] = r
}

func (s *Supervisor) forget(r *Run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.live, r.ID); s.standing[r.agent] == r {
		delete(s.standing, r.agent)
	}
}

// Standing is the run of an agent that calls Guardian's tools without a connection. It lasts until the agent falls silent.
func (s *Supervisor) Standing(agent string) (*Run, error) {
	s.mu.Lock()
	r := s.standing[agent]
	if s.mu.Unlock(); r != nil {
		return r, nil
	}
	r, err := s.Open(Opening{Agent: agent, Via: "guardian", Own: true, standing: true})
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if first := s.standing[agent]; first != nil { // another call came at the same time
		delete(s.live, r.ID)
		return first, nil
	}
	s.standing[agent] = r
	return r, nil
}

// Paused tells whether a person has paused an agent's standing run.
func (s *Supervisor) Paused(agent string) bool {
	s.mu.Lock()
	r := s.standing[agent]
	if s.mu.Unlock(); r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refresh()
	return r.state.Control == gen.RunControlPause
}

// Detached finds a run that an agent opened without a connection, perhaps before this process started. Another agent's is not found.
func (s *Supervisor) Detached(id, agent string) (*Run, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.live[id]
	if r == nil {
		var stored store.StoredRun
		var steps []gen.RunStep
		err := s.read(func(l store.Ledger) (err error) {
			if stored, err = l.Run(id); err == nil && stored.AgentID == agent && stored.Ended == nil {
				steps, err = l.Steps(id, limit.RunOpenSteps)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		stored.RunState = s.settled(stored)
		r = s.newRun(stored.RunState, false)
		r.restore(stored, steps)
		if r.closed = stored.Ended != nil; !r.closed && r.detached && r.agent == agent {
			s.adopt(r)
		}
	}
	if !r.detached || r.agent != agent {
		return nil, store.ErrNoRun
	}
	return r, nil
}

// each visits the live runs. A panic over one does not keep it from the others.
func (s *Supervisor) each(visit func(*Run)) {
	s.mu.Lock()
	var runs []*Run
	for _, r := range s.live {
		runs = append(runs, r)
	}
	s.mu.Unlock()
	for _, r := range runs {
		crash.Logged("the care of a run", func() { visit(r) })()
	}
}

const abandoned = "Its program never closed it."

// Tend ends the runs without a connection that have fallen silent, and withdraws orphans, until the context ends.
func (s *Supervisor) Tend(ctx context.Context) {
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
				s.each((*Run).tend)
			case <-orphans.C:
				s.WithdrawOrphans(ctx)
			}
		}
	})
}

func (r *Run) tend() {
	switch silence := r.silence(); {
	case r.own && silence > r.pause && !r.awaitsPerson():
		r.Close("")
	case r.detached && silence > limit.RunSilence:
		r.Close(abandoned)
	}
}

// awaitsPerson tells a run that only a person may let go on, as its agent's next run would start free. It keeps such a run
// from being dropped from the store, where that person must find it.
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
	r.note("the run cannot be saved", r.s.write(func(l store.Ledger) error { return l.AddSteps(totals, r.s.timestamp(), nil) }))
	return true
}

// Close ends the runs that end with this process, saves the others, and sends the last spans.
func (s *Supervisor) Close() {
	s.each(func(r *Run) {
		if r.detached {
			r.flush()
		} else {
			r.Close("")
		}
	})
	s.Traces.Close()
}

func complain(what string, err error) {
	if err != nil && !errors.Is(err, store.ErrNoHome) {
		slog.Error("supervision: "+what, "error", err)
	}
}
