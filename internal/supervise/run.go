package supervise

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/redact"
	"guardian/internal/store"
	"guardian/internal/supervise/loop"
)

// A Run is one agent's calls, from a connection's start to its end. It is safe for concurrent use.
type Run struct {
	ID string

	supervisor *Supervisor
	agent      string
	own        bool          // its tools are Guardian's
	detached   bool          // a program reports its steps over HTTP, and it outlasts this process
	standing   bool          // it gathers an agent's calls that come without a connection
	pause      time.Duration // a silence this long starts the counts and the breaker anew
	wait       float64       // how long a call is held for a person, in seconds
	began      time.Time

	mu             sync.Mutex
	state          gen.RunState // as it was last read, but for its totals
	versions       [2]int64     // of the stored run and of its agent's trust, as they were last read
	score          int64
	stored, closed bool
	loggedFailure  bool // a failure of the store has been logged
	usage          RunUsage
	breaker        loop.Breaker
	after          []string // what has happened since the last step, such as afterPause
	lastCall       time.Time
	succeeded      [2][sha256.Size]byte        // the first two different calls that succeeded
	open           map[int64]*step             // allowed, and without a result
	held           map[[sha256.Size]byte]*step // waiting for a person, by keyOf their call

	unsaved  []step
	flushing sync.Mutex
}

type step struct {
	gen.RunStep
	verdict  Verdict
	key      [sha256.Size]byte
	handle   loop.Step
	began    time.Time
	redacted bool // its arguments are as the store keeps them
}

func (s *Supervisor) newRun(state gen.RunState, own bool) *Run {
	r := &Run{
		ID:         state.RunID,
		supervisor: s,
		agent:      state.AgentID,
		own:        own,
		detached:   state.PID == 0,
		standing:   isTrue(state.Standing),
		pause:      s.pause(),
		wait:       s.Policy.Wait(),
		began:      state.Created.Time,
		state:      state,
		versions:   [2]int64{-1, -1},
		score:      limit.TrustStartScore,
		usage:      RunUsage{Budget: state.Budget, Tripped: state.Tripped != "", Quarantined: state.Quarantined != ""},
		lastCall:   s.Gate.Now(),
		open:       map[int64]*step{},
		held:       map[[sha256.Size]byte]*step{},
	}
	r.breaker.ExpectResults = !r.detached
	return r
}

// locked does work under the run's lock, which a panic does not leave held.
func (r *Run) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

// Summary returns the run as this process knows it.
func (r *Run) Summary() gen.RunSummary {
	r.mu.Lock()
	defer r.mu.Unlock()
	return describe(r.state, nil).RunSummary
}

func (r *Run) idleFor() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.supervisor.Gate.Now().Sub(r.lastCall)
}

// Close ends the run, with a reason if it broke off. Only a clean run in which two different calls succeeded earns trust.
func (r *Run) Close(failure string) {
	ctx := context.Background()
	var closedNow, enforced bool
	defer func() {
		if closedNow { // after a panic too, or the agent would be left with a run that takes no calls
			r.supervisor.removeLive(r)
		}
	}()
	r.locked(func() {
		closedNow, enforced = !r.closed, r.state.Enforced
		if closedNow {
			r.end(ctx, failure)
		}
	})
	if !closedNow {
		return
	}
	r.flush()
	if enforced || failure != "" {
		r.supervisor.WithdrawOrphans(ctx)
	}
}

// end returns up the steps that are not over, and stores how the run ended. The caller holds the lock.
func (r *Run) end(ctx context.Context, failure string) {
	r.closed = true
	for _, s := range r.held {
		r.abandon(ctx, s, "The run has ended.")
	}
	for _, s := range r.open {
		r.abandon(ctx, s, "The run has ended.")
	}
	slices.SortStableFunc(r.unsaved, func(a, b step) int { return cmp.Compare(a.StepNo, b.StepNo) })
	useful := r.succeeded[1] != [sha256.Size]byte{} && failure == ""
	r.edit(ctx, func(l *store.Tx, state *gen.RunState) error {
		if state.Ended != nil {
			return nil
		}
		state.Ended = new(r.supervisor.timestamp())
		state.Failure = redact.Line(failure)
		if useful && l != nil {
			return r.supervisor.Policy.reward(*l, state, r.supervisor.Gate.Now())
		}
		return nil
	})
	r.refresh()
	r.traceRun()
}
