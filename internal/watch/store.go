package watch

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/alert"
	"guardian/internal/crash"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/target"
)

// This file loads and saves the watcher's state. If the store fails, the overview says so, and polling and alerts go on.

// Open prepares the watcher, and loads the incidents and alerts of an earlier run. On a disk too full to open the store, that is
// left for later.
func (w *Watcher) Open(ctx context.Context) error {
	w.requests = make(chan chan<- *gen.Overview, limit.WatchQueuedPolls)
	w.nudges = make(chan struct{}, 1)
	w.polled = make(chan struct{}, 1)
	w.faults = map[string]string{}
	w.overview = gen.Overview{Host: w.Settings.Name, IntervalSeconds: w.Settings.Interval.Seconds(), Agent: w.Agent}
	w.tracker = tracker{Watch: w.Settings, announce: func(event gen.IncidentEvent, at time.Time, text string, inc *trackedIncident) {
		if !w.withholdIfMuted(event, inc) {
			w.queueAlert(event, at, text, inc, nil)
		}
	}}
	w.episodeBegun = make(chan struct{}, 1)
	w.Outbox.Host = w.Key
	w.Outbox.Changed = func() { w.save(context.WithoutCancel(ctx)) }

	_ = w.Gate.Reserve(ctx) // it makes the store too; the read says if that failed
	if err := w.load(ctx, limit.WatchStoreFirstWait); !store.NoSpace(err) {
		return err
	}
	return nil
}

// load reads the stored incidents, alerts and audit position. That may happen after polling has begun. An incident that has been
// opened again meanwhile then takes the place of the stored one.
func (w *Watcher) load(ctx context.Context, timeout time.Duration) error {
	var (
		now       = w.Now()
		entries   []*trackedIncident
		alerts    map[string][]gen.Alert
		announced int64
	)
	if err := useStore(ctx, &w.auditLane, timeout, func(ctx context.Context) error {
		return w.Gate.Audit.Read(ctx, func(l store.Tx) error {
			var errs [3]error
			entries, errs[0] = w.readIncidents(l, now)
			alerts, errs[1] = l.Outboxes(w.announcesFor)
			announced, errs[2] = l.LastAlertedRecord(w.Key)
			return errors.Join(errs[:]...)
		})
	}); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, inc := range entries {
		if newer := w.tracker.find(keyOf(inc.Finding.Finding)); newer != nil && inc.State != gen.IncidentStateClosed {
			inc.endEpisode(gen.EndingDropped, now)
			inc.State = gen.IncidentStateClosed
			inc.EndedAt = &newer.OpenedAt
			inc.Ending = new(gen.EndingDropped)
			inc.addToTimeline(gen.IncidentEventDropped, now,
				"It goes on as the incident "+newer.ID+", which was opened while the store could not be read.")
		}
		w.tracker.incidents = slices.Insert(w.tracker.incidents, 0, inc)
	}
	w.loaded = true
	w.announced = announced
	w.savedAnnounced = -1
	w.notices = w.Outbox.Resume(alerts)
	return nil
}

// readIncidents returns the stored incidents that are not closed or could still return, newest first.
func (w *Watcher) readIncidents(l store.Tx, now time.Time) (entries []*trackedIncident, _ error) {
	incidents, err := store.Incidents[gen.Tracked](l, w.Key, stamp.At(now.Add(-2*w.Settings.FlapWindow)), endOfTime)
	for _, t := range incidents {
		inc := &trackedIncident{Tracked: t, latest: gen.Root{Finding: t.Finding.Finding}, seenAt: now}
		entries = append(entries, inc)
		err = cmp.Or(err, w.excludeDowntime(l, inc, now))
	}
	return entries, err
}

// setFault records that a part of Guardian itself fails or, with a nil error, that it works again. The caller holds the lock.
func (w *Watcher) setFault(what string, err error) {
	why := "see Guardian's own log"
	switch {
	case err == nil:
		delete(w.faults, what)
		return
	case errors.Is(err, context.Canceled):
		return
	case errors.Is(err, crash.ErrPanic):
		why = "it is a bug, and Guardian's own log has the details"
	case store.NoSpace(err):
		why = "the disk is full or failing"
	case errors.Is(err, context.DeadlineExceeded):
		why = "the store does not answer"
	}
	if w.faults[what] == "" {
		slog.Error(what, "error", err)
	}
	w.faults[what] = why
}

// useStore runs work on the store, and waits for it no longer than the timeout. Work that is late still finishes.
func useStore(ctx context.Context, lane *target.Lane, timeout time.Duration, write func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := target.Within(bounded, lane, func() (any, error) { return nil, write(context.WithoutCancel(ctx)) })
	return err
}

// recordSamples adds samples to the history, and tidies the history when that is due.
func (w *Watcher) recordSamples(ctx context.Context, samples []gen.Sample) {
	since := w.recordedAt
	now := w.Now()
	s := w.Settings
	tidy := now.Sub(w.tidiedAt).Abs() >= limit.WatchTidyInterval
	forget := tidy && (w.tidiedAt.IsZero() || now.Hour() != w.tidiedAt.Hour())
	err := useStore(ctx, &w.historyLane, limit.WatchStoreWait, func(ctx context.Context) error {
		return w.History.Write(ctx, func(l store.Tx) error {
			err := l.AddPoll(w.Key, since, now, s.Interval, samples)
			if err == nil && tidy {
				err = l.Tidy(w.Key, now, s.Keep)
			}
			if err == nil && forget {
				err = l.ForgetIncidents(w.Key, stamp.At(now.Add(-s.Keep)))
			}
			return err
		})
	})
	if err == nil {
		w.recordedAt = now
	}
	if err == nil && tidy {
		w.tidiedAt = now
		_ = w.Gate.Reserve(ctx) // some of it may have been used
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.setFault("History cannot be recorded", err)
}

// save writes incidents, alerts and the audit mark in one transaction, and then lets the alerts go out either way.
func (w *Watcher) save(ctx context.Context) {
	w.saving.Lock()
	defer w.saving.Unlock()
	var err error
	if !w.loaded { // only this lock's holder sets it
		err = w.load(ctx, limit.WatchStoreWait)
	}
	var (
		batch     alert.Batch
		announced int64
		changed   []gen.Tracked
		versions  = map[*trackedIncident]int{}
	)
	w.locked(func() {
		batch = w.Outbox.Unsaved()
		announced = w.announced
		for _, inc := range w.tracker.incidents {
			if inc.version != inc.saved {
				changed = append(changed, inc.Tracked)
				versions[inc] = inc.version
			}
		}
	})
	if err == nil && batch.Empty() && changed == nil && announced == w.savedAnnounced {
		return
	}
	write := func(l store.Tx) (err error) {
		for _, t := range changed {
			err = cmp.Or(err, l.SaveIncident(w.Key, t))
		}
		return cmp.Or(err, batch.Write(l), l.SetLastAlertedRecord(w.Key, announced))
	}
	if err == nil {
		err = useStore(ctx, &w.auditLane, limit.WatchStoreWait, func(ctx context.Context) error {
			return w.Gate.Audit.Write(ctx, store.Routine, write)
		})
	}
	batch.Release(err == nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.setFault("Incidents and alerts are kept only in memory", err)
	if err == nil {
		for inc, version := range versions {
			inc.saved = version
		}
		w.savedAnnounced = announced
	}
}

// endOfTime ends a period that has no end. An incident can lie in the future after the clock was set back.
var endOfTime = stamp.At(time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC))
