// Package supervise stands between an agent and its tools: loop breaker, shield, trust and human control. It is the gate's
// third step, and can only tighten its answer. docs/supervise.md has the rules.
//
// A run is driven by one process. People control it from any other, through the store.
package supervise

import (
	"crypto/rand"
	"fmt"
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
	failedUntil atomic.Int64 // the store is left alone until then, in Unix nanoseconds

	withdrawalsFail atomic.Bool

	mu       sync.Mutex
	live     map[string]*Run
	standing map[string]*Run
}

func (s *Supervisor) timestamp() stamp.Time { return stamp.At(s.Gate.Now()) }

func (s *Supervisor) pause() time.Duration { return config.ParseDuration(s.Policy.Pause) }

// An Opening describes a run that is to be opened.
type Opening struct {
	Agent, Via string
	Own        bool // its tools are Guardian's
	Detached   bool // it has no connection, and outlasts this process
	Budget     *float64

	standing bool
}

// ErrTooMany is the error for an agent that has too many runs open.
var ErrTooMany = fmt.Errorf("this agent has %d runs open already; close some", limit.RunsPerAgent)

// Open starts a run. One of Guardian's own tools is stored only from its first call that needs it.
func (s *Supervisor) Open(o Opening) (*Run, error) {
	state := gen.RunState{PID: int64(os.Getpid()), Standing: trueOrNil(o.standing)}
	state.RunID = strings.ToLower(rand.Text()[:12])
	if s.demo {
		state.RunID = demoPrefix + state.RunID[:6]
	}
	if o.Detached {
		state.PID = 0
	}
	state.Agent = o.Via
	state.AgentID = o.Agent
	state.Created = s.timestamp()
	state.Enforced = !o.Own || s.Policy.Enforce
	state.Demo = s.demo
	state.Budget = s.Policy.Budget(o.Detached, o.Budget)
	state.BreakerOn = s.Policy.Breaker
	state.Control = gen.RunControlRun
	state.Memory = []byte("{}")
	r := s.newRun(state, o.Own)
	if err := s.addIfRoom(r); err != nil {
		return nil, err
	}
	if o.Own {
		return r, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.ensureStored(); err != nil {
		s.removeLive(r)
		return nil, err
	}
	return r, nil
}

// addIfRoom adds a new run to the live ones, unless its agent has too many.
func (s *Supervisor) addIfRoom(r *Run) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !r.own && s.countLive(r.agent) >= limit.RunsPerAgent {
		return ErrTooMany
	}
	s.addLive(r)
	return nil
}

// countLive counts an agent's runs, without that of Guardian's own tools, of which an agent has one. The caller holds the lock.
func (s *Supervisor) countLive(agent string) (count int) {
	for _, r := range s.live {
		if r.agent == agent && !r.own {
			count++
		}
	}
	return count
}

func (s *Supervisor) addLive(r *Run) {
	if s.live == nil {
		s.live = map[string]*Run{}
		s.standing = map[string]*Run{}
	}
	s.live[r.ID] = r
}

func (s *Supervisor) removeLive(r *Run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.live, r.ID)
	if s.standing[r.agent] == r {
		delete(s.standing, r.agent)
	}
}

// Standing returns the run of an agent that calls Guardian's tools without a connection, and opens it if there is none. It lasts
// until the agent falls silent.
func (s *Supervisor) Standing(agent string) (*Run, error) {
	s.mu.Lock()
	r := s.standing[agent]
	s.mu.Unlock()
	if r != nil {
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

// Paused reports whether a person has paused an agent's standing run.
func (s *Supervisor) Paused(agent string) bool {
	s.mu.Lock()
	r := s.standing[agent]
	s.mu.Unlock()
	if r == nil {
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
		err := s.read(func(l store.Tx) (err error) {
			stored, err = l.Run(id)
			if err == nil && stored.AgentID == agent && stored.Ended == nil {
				steps, err = l.Steps(id, limit.RunOpenSteps)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		stored.RunState = s.effectiveState(stored)
		r = s.newRun(stored.RunState, false)
		r.restore(stored, steps)
		r.closed = stored.Ended != nil
		if !r.closed && r.detached && r.agent == agent {
			s.addLive(r)
		}
	}
	if !r.detached || r.agent != agent {
		return nil, store.ErrNoRun
	}
	return r, nil
}

// eachRun visits the live runs. A panic over one does not keep it from the others.
func (s *Supervisor) eachRun(visit func(*Run)) {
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

// Close ends the runs that end with this process, saves the others, and sends the last spans.
func (s *Supervisor) Close() {
	s.eachRun(func(r *Run) {
		if r.detached {
			r.flush()
		} else {
			r.Close("")
		}
	})
	s.Traces.Close()
}
