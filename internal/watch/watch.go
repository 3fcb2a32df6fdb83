// Package watch keeps watching when nobody is asking: it polls, records history, keeps incidents and raises alerts.
// docs/watch.md has the rules.
package watch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"guardian/gen"
	"guardian/internal/alert"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/evidence"
	"guardian/internal/gate"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/target"
	"guardian/internal/toolset"
)

// A Poller reads the host that is watched. Its methods are called one at a time.
type Poller interface {
	// QuickPoll takes the cheap readings that are due at every interval.
	QuickPoll(context.Context) toolset.QuickPoll
	// FullPoll makes a whole triage.
	FullPoll(context.Context) toolset.FullPoll
	// Follow returns the journal's new lines or, with afresh, its latest ones.
	Follow(ctx context.Context, afresh bool) gen.LogLines
}

// An Audience is told what the polls see. It must not block.
type Audience interface {
	Status(*gen.Overview)
	Logs(gen.LogLines)
	// WantsLogs tells whether anyone is there for the journal, and whether they have none of it yet.
	WantsLogs() (wanted, afresh bool)
}

// A Watcher watches one host. Fill in its exported fields, then call Open and Run.
type Watcher struct {
	Settings config.Watch
	Key      string  // the host's name in the store
	URL      *string // of the dashboard
	// Adopts, if set, tells which hosts have no watcher of their own. This one then announces their actions.
	Adopts   func(host string) bool
	Poller   Poller
	Gate     *gate.Gate
	History  *store.History
	Outbox   *alert.Outbox
	Audience Audience
	Now      func() time.Time
	// Remediate, if set, is called after polls, on a goroutine of its own.
	Remediate func(context.Context)
	Agent     *string
	// Changes, if set, gives what changed on the host in a period. It is called beside the Poller's methods.
	Changes func(ctx context.Context, from, to stamp.Time) (gen.HostChangesResult, error)
	Fleet   []*Watcher // all that this process runs

	requests       chan chan<- *gen.Overview
	nudges         chan struct{}
	polled         chan struct{}
	episodeBegun   chan struct{} // signalled after every triage, since any may have begun an episode
	latestMap      atomic.Pointer[gen.MapGraph]
	published      atomic.Pointer[gen.Overview]
	triagePanicked atomic.Bool // the latest triage panicked

	// Only the polling goroutine writes these.
	outline                     string // of the latest quick poll; a change in it calls for a triage
	triagedAt, tidiedAt         time.Time
	recordedAt                  time.Time
	quickSamples, triageSamples []gen.Sample

	mu        sync.Mutex
	tracker   tracker
	silences  silenceState
	overview  gen.Overview
	loaded    bool              // what an earlier run left has been read from the store
	announced int64             // the sequence number of the last audit record that has been turned into alerts
	faults    map[string]string // what is failing in Guardian itself, and why
	notices   []string          // problems found while loading

	saving                 sync.Mutex
	savedAnnounced         int64
	auditLane, historyLane target.Lane
}

// Run polls until the context ends, and then saves what is left to save.
func (w *Watcher) Run(ctx context.Context) {
	var others sync.WaitGroup
	loop := func(what string, run func()) { others.Go(func() { crash.Restarting(ctx, what, run) }) }
	loop("the outbox", func() { w.Outbox.Run(ctx, w.Alive) })
	loop("the agent's loop", func() { w.remediate(ctx) })
	loop("the audit log's upkeep", func() { w.concludeActions(ctx) })
	loop("the search for changes", func() { w.followChanges(ctx) })
	ticks := time.NewTicker(w.Settings.Interval)
	defer ticks.Stop()
	crash.Restarting(ctx, "the watcher", func() {
		w.poll(ctx, pollPlan{quick: true, full: true})
		for ctx.Err() == nil {
			w.pollWhenDue(ctx, ticks.C)
		}
	})
	close(w.polled)
	close(w.episodeBegun)
	others.Wait()
	w.tidiedAt = time.Time{}
	w.recordSamples(context.WithoutCancel(ctx), nil)
	w.save(context.WithoutCancel(ctx))
}

// remediate runs the agent after each poll.
func (w *Watcher) remediate(ctx context.Context) {
	for range w.polled {
		if w.Remediate != nil && ctx.Err() == nil {
			w.try("The agent fails", func() { w.Remediate(ctx) })
		}
	}
}

// concludeActions has the gate record the actions that ended with no process there to do so. The next poll turns those records into alerts.
func (w *Watcher) concludeActions(ctx context.Context) {
	for err := error(nil); err == nil; err = evidence.Sleep(ctx, w.Settings.Interval) {
		wrote, err := w.Gate.Conclude(ctx)
		w.locked(func() { w.setFault("The ends of actions cannot be recorded", err) })
		if wrote {
			w.Nudge()
		}
	}
}

// try runs one part of the watcher's work. A panic in it shows among the overview's problems until that part next succeeds.
func (w *Watcher) try(problem string, work func()) (succeeded bool) {
	err := crash.Run("the watcher", work)
	w.locked(func() { w.setFault(problem, err) })
	return err == nil
}

// locked runs work under the lock, which a panic does not leave held.
func (w *Watcher) locked(work func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	work()
}

// signal wakes the reader of a channel, unless a signal is already waiting there.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Overview returns what the latest poll saw, or nil until the first has ended. The value is never changed.
func (w *Watcher) Overview() *gen.Overview { return w.published.Load() }

// Map returns the map of the latest full triage, or nil until the first has ended. The value is never changed.
func (w *Watcher) Map() *gen.MapGraph { return w.latestMap.Load() }

// Alive reports whether polling goes on, and could find a fault.
func (w *Watcher) Alive() bool {
	o := w.Overview()
	return o != nil && !w.triagePanicked.Load() && w.Now().Sub(o.PolledAt.Time) < store.LongestPollGap(w.Settings.Interval)
}

// Poll waits for a triage that begins after the call. Callers who wait together share one.
func (w *Watcher) Poll(ctx context.Context) (*gen.Overview, error) {
	answer := make(chan *gen.Overview, 1)
	select {
	case w.requests <- answer:
	case <-ctx.Done():
	}
	select {
	case o, answered := <-answer:
		if !answered {
			return nil, fmt.Errorf("the poll %w", crash.ErrPanic)
		}
		return o, ctx.Err()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Nudge has the audit log and the journal read now, and not at the next poll.
func (w *Watcher) Nudge() { signal(w.nudges) }

// Incidents returns those that are not closed or could still return, each with its latest finding, worst first. One is open here
// only if the latest triage saw it, since nothing must be fixed blind, and only if no silence covers it.
func (w *Watcher) Incidents() (all []gen.Tracked) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, severity := range gen.FindingSeverityValues {
		for _, inc := range w.tracker.incidents {
			if inc.latest.Severity != severity {
				continue
			}
			t := inc.Tracked
			t.Finding = inc.latest
			if t.State == gen.IncidentStateOpen && (!inc.seen || inc.Muted != nil) {
				t.State = gen.IncidentStateRecovering
			}
			all = append(all, t)
		}
	}
	return all
}

// Note saves what the agent has done about an incident, with a line for the timeline unless the text is empty.
func (w *Watcher) Note(ctx context.Context, id string, r gen.Remediation, event gen.IncidentEvent, text string) {
	w.locked(func() {
		i := slices.IndexFunc(w.tracker.incidents, func(inc *trackedIncident) bool { return inc.ID == id })
		if i < 0 {
			return
		}
		inc := w.tracker.incidents[i]
		inc.Remediation = r
		inc.version++
		if text != "" {
			inc.addToTimeline(event, w.Now(), text)
		}
		if event == gen.IncidentEventEscalated {
			w.queueAlert(event, w.Now(), text, inc, nil)
		}
	})
	w.save(context.WithoutCancel(ctx))
	w.Nudge()
}
