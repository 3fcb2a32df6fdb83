package watch

import (
	"context"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/toolset"
)

// This file is the polling loop. Only its goroutine calls these.

// pollWhenDue waits for the next reason to poll, and polls: the interval, an incident's deadline, a nudge or a caller's request.
func (w *Watcher) pollWhenDue(ctx context.Context, ticks <-chan time.Time) {
	var settle <-chan time.Time
	w.locked(func() {
		if due := w.tracker.nextDeadline(w.triagedAt); !due.IsZero() {
			settle = time.After(due.Sub(w.Now()))
		}
	})
	select {
	case <-ctx.Done():
	case <-ticks:
		w.poll(ctx, pollPlan{quick: true})
	case <-settle:
		w.poll(ctx, pollPlan{full: true})
	case <-w.nudges:
		w.poll(ctx, pollPlan{})
	case first := <-w.requests:
		_ = evidence.Sleep(ctx, min(limit.WatchRequestedTriageGap, limit.WatchRequestedTriageGap-w.Now().Sub(w.triagedAt)))
		answers := []chan<- *gen.Overview{first}
		for len(w.requests) > 0 {
			answers = append(answers, <-w.requests)
		}
		ended := w.poll(ctx, pollPlan{full: true})
		for _, answer := range answers {
			if ended {
				answer <- w.Overview()
			}
			close(answer)
		}
	}
}

// A pollPlan says which readings a poll must take. With neither, it only follows the audit log and the journal.
type pollPlan struct{ quick, full bool }

// poll runs pollOnce, and returns false if a panic cut it short.
func (w *Watcher) poll(ctx context.Context, plan pollPlan) (ended bool) {
	return w.try("Polling fails", func() { w.pollOnce(ctx, plan) })
}

// pollOnce takes the planned readings, then saves and publishes the result. It also makes a full triage if the quick poll
// shows a change, the gate has changed the host, a silence has ended, or the last triage is too old or failed.
func (w *Watcher) pollOnce(ctx context.Context, plan pollPlan) {
	w.excludeSuspension()
	triageDue := plan.full
	if plan.quick {
		var p toolset.QuickPoll
		succeeded := w.try("The quick poll fails", func() { p = w.Poller.QuickPoll(ctx) })
		if ctx.Err() != nil {
			return
		}
		if !succeeded || p.Outline != w.outline || w.Now().Sub(w.triagedAt).Abs() >= w.Settings.Triage {
			triageDue = true
		}
		w.outline = p.Outline
		w.quickSamples = p.Samples
		w.recordSamples(ctx, p.Samples)
	}
	var hostChanged bool
	w.try("Actions cannot be announced", func() { hostChanged = w.followAudit(ctx) })
	if triageDue || hostChanged || w.triagePanicked.Load() || w.silenceHasEnded() {
		succeeded := w.try("Triage fails", func() { w.fullPoll(ctx) })
		w.triagePanicked.Store(!succeeded)
	}
	if w.triagePanicked.Load() {
		w.forgetVerdict()
	}
	if ctx.Err() != nil {
		return
	}
	w.save(ctx)
	w.publish(plan.quick)
	if wanted, afresh := w.Audience.WantsLogs(); wanted {
		w.try("The journal cannot be followed", func() { w.Audience.Logs(w.Poller.Follow(ctx, afresh)) })
	}
	signal(w.polled)
}

// fullPoll makes a triage, and updates the history, the map, the incidents and the overview from it.
func (w *Watcher) fullPoll(ctx context.Context) {
	poll := w.Poller.FullPoll(ctx)
	endings := w.readEndings(ctx, poll)
	if ctx.Err() != nil { // what it did not see is not gone
		return
	}
	w.triagedAt = w.Now()
	w.recordSamples(ctx, poll.Samples)
	w.triageSamples = pick.Where(poll.Samples, func(s gen.Sample) bool { return s.Subject == "" })
	poll.Map.TriagedAt = stamp.At(w.triagedAt)
	poll.Map.NotChecked = poll.NotChecked
	w.latestMap.Store(new(poll.Map))

	w.mu.Lock()
	defer w.mu.Unlock()
	o := &w.overview
	o.Sites = pick.AtMost(poll.Sites, limit.DrawnSites) // first, since alerts name the sites
	o.Unreachable = poll.Unreachable
	o.OmittedSites = int64(len(poll.Sites) - len(o.Sites))
	w.tracker.endings = endings
	w.applySilences(poll.HostTriageResult)
	w.tracker.observe(poll, w.triagedAt)
	w.alertUnmuted()
	signal(w.episodeBegun)
	o.TriagedAt = stamp.At(w.triagedAt)
	o.Status = poll.Status
	o.Summary = poll.Summary
	o.NotChecked = poll.NotChecked
	o.Inventory = poll.Inventory
	o.Findings = slices.Clone(poll.Findings[:min(len(poll.Findings), limit.OverviewFindings)])
	for i, f := range o.Findings {
		o.Findings[i].Effects = f.Effects[:min(len(f.Effects), limit.TriageEffects)]
	}
}

// forgetVerdict sets the status to UNKNOWN after a triage that panicked. The last verdict no longer holds, and the incidents neither
// close nor get a fix.
func (w *Watcher) forgetVerdict() {
	const why = "Triage failed because of a bug in Guardian. Its log has the details."
	w.triagedAt = w.Now()
	w.triageSamples = nil
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, inc := range w.tracker.incidents {
		inc.seen = false
	}
	o := &w.overview
	o.TriagedAt = stamp.At(w.triagedAt)
	o.Status = gen.StatusUnknown
	o.Summary = why
	o.Findings = nil
	o.Inventory = gen.Inventory{}
	o.Sites = nil
	o.OmittedSites = 0
	o.NotChecked = []gen.Unchecked{{What: classify.EverythingUnchecked, Why: why, Area: new(gen.UncheckedAreaEverything)}}
	w.latestMap.Store(&gen.MapGraph{TriagedAt: o.TriagedAt, NotChecked: o.NotChecked})
}

// publish makes a new overview visible. It must come after saving, so that nobody is shown an incident that a kill could still lose.
func (w *Watcher) publish(quick bool) {
	o := w.nextOverview(quick)
	w.published.Store(o)
	w.Audience.Status(o)
}

func (w *Watcher) nextOverview(quick bool) *gen.Overview {
	w.mu.Lock()
	defer w.mu.Unlock()
	if quick {
		w.overview.Polls++
	}
	o := w.overview
	o.PolledAt = stamp.At(w.Now())
	o.Samples = slices.Concat(w.quickSamples, w.triageSamples)
	o.AuditSeq = w.announced
	o.Deliveries = w.Outbox.Deliveries()
	for _, closed := range []bool{false, true} {
		for _, inc := range slices.Backward(w.tracker.incidents) {
			if (inc.State == gen.IncidentStateClosed) == closed && len(o.Incidents) < limit.OverviewIncidents {
				o.Incidents = append(o.Incidents, inc.Incident)
			}
		}
	}
	o.Problems = slices.Clone(w.notices)
	for what, why := range w.faults {
		o.Problems = append(o.Problems, what+": "+why+".")
	}
	slices.Sort(o.Problems)
	o.Overall = o.Status
	o.Cautions = w.cautions(o.Deliveries)
	if o.Status == gen.StatusHealthy && len(o.Cautions)+len(o.Problems) > 0 {
		o.Overall = gen.StatusWarning
	}
	return &o
}
