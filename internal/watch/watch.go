// Package watch keeps watching when nobody is asking: it polls, records history, keeps incidents and raises alerts.
// docs/watching.md has the rules.
package watch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/alert"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/evidence"
	"guardian/internal/gate"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/target"
	"guardian/internal/toolset"
	"guardian/internal/triage"
)

// A Poller is what is polled. Its methods are called one at a time.
type Poller interface {
	QuickPoll(context.Context) toolset.QuickPoll
	FullPoll(context.Context) toolset.FullPoll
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
	Host     Poller
	Gate     *gate.Gate
	History  *store.History
	Outbox   *alert.Outbox
	Audience Audience
	Now      func() time.Time
	// Remediate, if set, is called after polls, on a goroutine of its own.
	Remediate func(context.Context)
	Agent     *string
	// Changes, if set, gives what changed on the host in a period. It is called beside the Host's methods.
	Changes func(ctx context.Context, from, to stamp.Time) (gen.HostChangesResult, error)
	Fleet   []*Watcher // all that this process runs

	requests     chan chan<- *gen.Overview
	nudges       chan struct{}
	polled       chan struct{}
	episodeBegun chan struct{} // after any triage, since one may have
	drawn        atomic.Pointer[gen.MapGraph]
	published    atomic.Pointer[gen.Overview]
	blind        atomic.Bool // the latest triage panicked

	// Only the polling goroutine writes these.
	outline            string
	lookedAt, tidiedAt time.Time
	recordedAt         time.Time
	fast, slow         []gen.Sample

	mu        sync.Mutex
	book      book
	muting    muting
	overview  gen.Overview
	loaded    bool // what an earlier run left
	announced int64
	faults    map[string]string
	notices   []string

	saving             sync.Mutex
	savedAnnounced     int64
	durable, recording target.Lane
}

// Run polls until the context ends, and then saves what is left to save.
func (w *Watcher) Run(ctx context.Context) {
	var others sync.WaitGroup
	loop := func(what string, run func()) { others.Go(func() { crash.Restarting(ctx, what, run) }) }
	loop("the outbox", func() { w.Outbox.Run(ctx, w.Alive) })
	loop("the agent's loop", func() { w.remediate(ctx) })
	loop("the audit log's upkeep", func() { w.conclude(ctx) })
	loop("the search for changes", func() { w.followChanges(ctx) })
	ticks := time.NewTicker(w.Settings.Interval)
	defer ticks.Stop()
	crash.Restarting(ctx, "the watcher", func() {
		for w.poll(ctx, true, true); ctx.Err() == nil; {
			w.wait(ctx, ticks.C)
		}
	})
	close(w.polled)
	close(w.episodeBegun)
	others.Wait()
	w.tidiedAt = time.Time{}
	w.record(context.WithoutCancel(ctx), nil)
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

// conclude has the gate record the actions that ended with no process there to do so. The next poll turns those records into alerts.
func (w *Watcher) conclude(ctx context.Context) {
	for err := error(nil); err == nil; err = evidence.Sleep(ctx, w.Settings.Interval) {
		wrote, err := w.Gate.Conclude(ctx)
		w.locked(func() { w.fault("The ends of actions cannot be recorded", err) })
		if wrote {
			w.Nudge()
		}
	}
}

// try runs one part of the watcher's work. A panic in it shows among the overview's problems until that part next succeeds.
func (w *Watcher) try(problem string, work func()) (succeeded bool) {
	err := crash.Run("the watcher", work)
	w.locked(func() { w.fault(problem, err) })
	return err == nil
}

// locked runs work under the lock, which a panic does not leave held.
func (w *Watcher) locked(work func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	work()
}

func (w *Watcher) wait(ctx context.Context, ticks <-chan time.Time) {
	var settle <-chan time.Time
	w.locked(func() {
		if due := w.book.due(w.lookedAt); !due.IsZero() {
			settle = time.After(due.Sub(w.Now()))
		}
	})
	select {
	case <-ctx.Done():
	case <-ticks:
		w.poll(ctx, true, false)
	case <-settle:
		w.poll(ctx, false, true)
	case <-w.nudges:
		w.poll(ctx, false, false)
	case first := <-w.requests:
		_ = evidence.Sleep(ctx, min(limit.WatchRequestedTriageGap, limit.WatchRequestedTriageGap-w.Now().Sub(w.lookedAt)))
		answers := []chan<- *gen.Overview{first}
		for len(w.requests) > 0 {
			answers = append(answers, <-w.requests)
		}
		ended := w.poll(ctx, false, true)
		for _, answer := range answers {
			if ended {
				answer <- w.Overview()
			}
			close(answer)
		}
	}
}

// poll is false if it was cut short by a panic.
func (w *Watcher) poll(ctx context.Context, pulse, look bool) (ended bool) {
	return w.try("Polling fails", func() { w.pollOnce(ctx, pulse, look) })
}

// pollOnce takes a pulse if one is due. It makes a full triage if it is told to, the pulse has changed, the gate has changed
// the host, or the last is too old.
func (w *Watcher) pollOnce(ctx context.Context, pulse, look bool) {
	w.noteLapse()
	if pulse {
		var p toolset.QuickPoll
		if !w.try("The quick poll fails", func() { p = w.Host.QuickPoll(ctx) }) {
			look = true
		}
		if ctx.Err() != nil {
			return
		}
		look, w.outline, w.fast = look || p.Outline != w.outline || w.Now().Sub(w.lookedAt).Abs() >= w.Settings.Triage, p.Outline, p.Samples
		w.record(ctx, p.Samples)
	}
	w.try("Actions cannot be announced", func() { look = w.followAudit(ctx) || look })
	if look || w.blind.Load() || w.silenceHasEnded() {
		w.blind.Store(!w.try("Triage fails", func() { w.look(ctx) }))
	}
	if w.blind.Load() {
		w.forgetVerdict()
	}
	if ctx.Err() != nil {
		return
	}
	w.save(ctx)
	w.publish(pulse)
	if wanted, afresh := w.Audience.WantsLogs(); wanted {
		w.try("The journal cannot be followed", func() { w.Audience.Logs(w.Host.Follow(ctx, afresh)) })
	}
	signal(w.polled)
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (w *Watcher) look(ctx context.Context) {
	look := w.Host.FullPoll(ctx)
	endings := w.readEndings(ctx, look)
	if ctx.Err() != nil { // what it did not see is not gone
		return
	}
	w.lookedAt = w.Now()
	w.record(ctx, look.Samples)
	w.slow = pick.Where(look.Samples, func(s gen.Sample) bool { return s.Subject == "" })
	look.Map.TriagedAt, look.Map.NotChecked = stamp.At(w.lookedAt), look.NotChecked
	w.drawn.Store(new(look.Map))

	w.mu.Lock()
	defer w.mu.Unlock()
	o := &w.overview
	o.Sites, o.Unreachable = pick.AtMost(look.Sites, triage.MostWatchedSites), look.Unreachable // first, since alerts name the sites
	o.OmittedSites = int64(len(look.Sites) - len(o.Sites))
	w.book.endings = endings
	w.takeSilences(look.HostTriageResult)
	w.book.observe(look, w.lookedAt)
	w.alertUnmuted()
	signal(w.episodeBegun)
	o.TriagedAt, o.Status, o.Summary, o.NotChecked, o.Inventory = stamp.At(w.lookedAt), look.Status, look.Summary, look.NotChecked, look.Inventory
	o.Findings = slices.Clone(look.Findings[:min(len(look.Findings), limit.OverviewFindings)])
	for i, f := range o.Findings {
		o.Findings[i].Effects = f.Effects[:min(len(f.Effects), triage.MostEffects)]
	}
}

// forgetVerdict follows a triage that panicked. The last verdict no longer holds, and the incidents neither close nor get a fix.
func (w *Watcher) forgetVerdict() {
	const why = "Triage failed because of a bug in Guardian. Its log has the details."
	w.lookedAt, w.slow = w.Now(), nil
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range w.book.entries {
		e.seen = false
	}
	o := &w.overview
	o.TriagedAt, o.Status, o.Summary = stamp.At(w.lookedAt), gen.StatusUnknown, why
	o.Findings, o.Inventory, o.Sites, o.OmittedSites = nil, gen.Inventory{}, nil, 0
	o.NotChecked = []gen.Unchecked{{What: classify.Everything, Why: why, Area: new(gen.UncheckedAreaEverything)}}
	w.drawn.Store(&gen.MapGraph{TriagedAt: o.TriagedAt, NotChecked: o.NotChecked})
}

// publish comes after saving, so that nobody is shown an incident that a kill could still lose.
func (w *Watcher) publish(pulsed bool) {
	o := w.nextOverview(pulsed)
	w.published.Store(o)
	w.Audience.Status(o)
}

func (w *Watcher) nextOverview(pulsed bool) *gen.Overview {
	w.mu.Lock()
	defer w.mu.Unlock()
	if pulsed {
		w.overview.Polls++
	}
	o := w.overview
	o.PolledAt, o.Samples, o.AuditSeq, o.Deliveries = stamp.At(w.Now()), slices.Concat(w.fast, w.slow), w.announced, w.Outbox.Deliveries()
	for _, closed := range []bool{false, true} {
		for _, e := range slices.Backward(w.book.entries) {
			if (e.State == gen.IncidentStateClosed) == closed && len(o.Incidents) < limit.OverviewIncidents {
				o.Incidents = append(o.Incidents, e.Incident)
			}
		}
	}
	o.Problems = slices.Clone(w.notices)
	for what, why := range w.faults {
		o.Problems = append(o.Problems, what+": "+why+".")
	}
	slices.Sort(o.Problems)
	o.Overall, o.Cautions = o.Status, w.cautions(o.Deliveries)
	if o.Status == gen.StatusHealthy && len(o.Cautions)+len(o.Problems) > 0 {
		o.Overall = gen.StatusWarning
	}
	return &o
}

// Overview is nil until the first poll has ended. It is never changed.
func (w *Watcher) Overview() *gen.Overview { return w.published.Load() }

// Map is that of the latest full triage. It is nil until the first has ended, and is never changed.
func (w *Watcher) Map() *gen.MapGraph { return w.drawn.Load() }

// Alive tells whether polling goes on, and could find a fault.
func (w *Watcher) Alive() bool {
	o := w.Overview()
	return o != nil && !w.blind.Load() && w.Now().Sub(o.PolledAt.Time) < store.Slack(w.Settings.Interval)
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

// Incidents are those that are not closed or could still return, each with its latest finding, worst first. One is open
// here only if the latest triage saw it, since nothing must be fixed blind, and only if no silence covers it.
func (w *Watcher) Incidents() (all []gen.Tracked) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, severity := range gen.FindingSeverityValues {
		for _, e := range w.book.entries {
			if t := e.Tracked; e.latest.Severity == severity {
				if t.Finding = e.latest; (!e.seen || e.Muted != nil) && t.State == gen.IncidentStateOpen {
					t.State = gen.IncidentStateRecovering
				}
				all = append(all, t)
			}
		}
	}
	return all
}

// Note saves what the agent has done about an incident, with a line for the timeline unless the text is empty.
func (w *Watcher) Note(ctx context.Context, id string, r gen.Remediation, event gen.IncidentEvent, text string) {
	w.locked(func() {
		i := slices.IndexFunc(w.book.entries, func(e *entry) bool { return e.ID == id })
		if i < 0 {
			return
		}
		e := w.book.entries[i]
		e.Remediation = r
		if e.version++; text != "" {
			e.record(event, w.Now(), text)
		}
		if event == gen.IncidentEventEscalated {
			w.alert(event, w.Now(), text, e, nil)
		}
	})
	w.save(context.WithoutCancel(ctx))
	w.Nudge()
}
