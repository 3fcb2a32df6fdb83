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

// The watcher's side of the store. A store that fails costs its own part and is shown: polling and alerts go on.

// Open takes up the incidents and alerts of an earlier run. On a disk too full to open the store, that is left for later.
func (w *Watcher) Open(ctx context.Context) error {
	w.requests, w.nudges, w.polled = make(chan chan<- *gen.Overview, limit.WatchQueuedPolls), make(chan struct{}, 1), make(chan struct{}, 1)
	w.faults, w.overview = map[string]string{}, gen.Overview{Host: w.Settings.Name, IntervalSeconds: w.Settings.Interval.Seconds(), Agent: w.Agent}
	w.book = book{Watch: w.Settings, announce: func(event gen.IncidentEvent, at time.Time, text string, of *entry) {
		if !w.withholds(event, of) {
			w.alert(event, at, text, of, nil)
		}
	}}
	w.episodeBegun = make(chan struct{}, 1)
	w.Outbox.Host, w.Outbox.Changed = w.Key, func() { w.save(context.WithoutCancel(ctx)) }

	_ = w.Gate.Reserve(ctx) // it makes the store too; the read says if that failed
	if err := w.load(ctx, limit.WatchStoreFirstWait); !store.NoSpace(err) {
		return err
	}
	return nil
}

// load may come after polling has begun. An incident that has been opened again meanwhile then takes the place of the stored one.
func (w *Watcher) load(ctx context.Context, patience time.Duration) error {
	var (
		now       = w.Now()
		entries   []*entry
		alerts    map[string][]gen.Alert
		announced int64
	)
	if err := within(ctx, &w.durable, patience, func(ctx context.Context) error {
		return w.Gate.Audit.Read(ctx, func(l store.Ledger) error {
			var errs [3]error
			entries, errs[0] = w.readEntries(l, now)
			alerts, errs[1] = l.Outboxes(w.speaksFor)
			announced, errs[2] = l.Announced(w.Key)
			return errors.Join(errs[:]...)
		})
	}); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range entries {
		if newer := w.book.find(keyOf(e.Finding.Finding)); newer != nil && e.State != gen.IncidentStateClosed {
			e.endEpisode(gen.EndingDropped, now)
			e.State, e.EndedAt, e.Ending = gen.IncidentStateClosed, &newer.OpenedAt, new(gen.EndingDropped)
			e.record(gen.IncidentEventDropped, now, "It goes on as the incident "+newer.ID+", which was opened while the store could not be read.")
		}
		w.book.entries = slices.Insert(w.book.entries, 0, e)
	}
	w.loaded, w.announced, w.savedAnnounced, w.notices = true, announced, -1, w.Outbox.Resume(alerts)
	return nil
}

// readEntries gives the stored incidents that are not closed or could still return, newest first.
func (w *Watcher) readEntries(l store.Ledger, now time.Time) (entries []*entry, _ error) {
	incidents, err := store.Incidents[gen.Tracked](l, w.Key, stamp.At(now.Add(-2*w.Settings.FlapWindow)), endOfTime)
	for _, t := range incidents {
		e := &entry{Tracked: t, latest: gen.Root{Finding: t.Finding.Finding}, seenAt: now}
		entries, err = append(entries, e), cmp.Or(err, w.takeOutLapses(l, e, now))
	}
	return entries, err
}

// fault notes that something of Guardian's own fails, or works again. The caller holds the lock.
func (w *Watcher) fault(what string, err error) {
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

// within waits only so long for a write, and lets it finish after that.
func within(ctx context.Context, lane *target.Lane, patience time.Duration, write func(context.Context) error) error {
	patient, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := target.Within(patient, lane, func() (any, error) { return nil, write(context.WithoutCancel(ctx)) })
	return err
}

// record adds samples to the history, and once a minute tidies it.
func (w *Watcher) record(ctx context.Context, samples []gen.Sample) {
	since, now, s := w.recordedAt, w.Now(), w.Settings
	tidy := now.Sub(w.tidiedAt).Abs() >= limit.WatchTidyInterval
	forget := tidy && (w.tidiedAt.IsZero() || now.Hour() != w.tidiedAt.Hour())
	err := within(ctx, &w.recording, limit.WatchStoreWait, func(ctx context.Context) error {
		return w.History.Write(ctx, func(l store.Ledger) error {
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
	w.fault("History cannot be recorded", err)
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
		versions  = map[*entry]int{}
	)
	w.locked(func() {
		batch, announced = w.Outbox.Unsaved(), w.announced
		for _, e := range w.book.entries {
			if e.version != e.saved {
				changed, versions[e] = append(changed, e.Tracked), e.version
			}
		}
	})
	if err == nil && batch.Empty() && changed == nil && announced == w.savedAnnounced {
		return
	}
	write := func(l store.Ledger) (err error) {
		for _, t := range changed {
			err = cmp.Or(err, l.SaveIncident(w.Key, t))
		}
		return cmp.Or(err, batch.Write(l), l.Announce(w.Key, announced))
	}
	if err == nil {
		err = within(ctx, &w.durable, limit.WatchStoreWait, func(ctx context.Context) error {
			return w.Gate.Audit.Write(ctx, store.Routine, write)
		})
	}
	batch.Release(err == nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fault("Incidents and alerts are kept only in memory", err); err == nil {
		for e, version := range versions {
			e.saved = version
		}
		w.savedAnnounced = announced
	}
}

// endOfTime ends a period that has no end. An incident can lie in the future after the clock was set back.
var endOfTime = stamp.At(time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC))
