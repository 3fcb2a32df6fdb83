package toolset

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/collect"
	"guardian/internal/evidence"
	"guardian/internal/store"
)

// A copyKeeper stores how configs, current links and images are after each change. While nothing changes it only asks for the
// files' dates, and writes to the store once an hour.
type copyKeeper struct {
	stored             map[copyKey]copyState
	polledAt, tidiedAt time.Time // by the host's clock
	failing            bool
}

type copyKey struct {
	kind store.CopyKind
	name string
}

// A copyState changes whenever the text may have.
type copyState struct {
	at          int64
	size, inode uint64
	text        string
}

// isTransient reports whether the next poll may not meet an error again.
func isTransient(err error) bool {
	gap := evidence.GapOf(err)
	return gap == gen.GapTimedOut || gap == gen.GapCancelled || gap == gen.GapUnreachable
}

// keep stores what has changed. It logs a failure once, and tries again after the next triage.
func (k *copyKeeper) keep(ctx context.Context, m hostTools, look collect.Result) {
	err := k.update(ctx, m, look)
	if err != nil && !k.failing && ctx.Err() == nil {
		slog.Warn("the copies of configs cannot be stored", "host", m.Live.Recorded.Host, "error", err)
	}
	k.failing = err != nil
}

func (k *copyKeeper) update(ctx context.Context, m hostTools, look collect.Result) error {
	now, seen := m.Now(), m.readVersions(ctx, look)
	states := map[copyKey]copyState{}
	var changed []store.Copy
	whole := true
	for _, s := range seen.versions {
		if state, known := k.stored[s.key()]; known && state == s.state {
			states[s.key()] = state
			continue
		}
		var err error
		s.Text, err = s.text()
		if err == nil {
			changed = append(changed, s.Copy)
		} else if isTransient(err) {
			whole = false
			continue
		}
		states[s.key()] = s.state
	}
	changed = append(changed, k.removed(ctx, m, seen, now)...)
	tidy := now.Sub(k.tidiedAt).Abs() >= limit.ConfigCopiesTidied
	if len(changed) > 0 || tidy {
		polledAt, source := k.polledAt, m.Live.Recorded
		err := source.Write(ctx, func(l store.Tx) error {
			return writeCopies(l, source.Host, changed, seen.versions, polledAt, now, m.settings.Watch.Keep)
		})
		if err != nil {
			return err
		}
		k.tidiedAt = now
	}
	k.stored = states
	if whole {
		k.polledAt = now
	}
	return nil
}

// removed returns the configs on the host that have gone since the last poll. One whose workload has only stopped is still there.
func (k *copyKeeper) removed(ctx context.Context, m hostTools, seen currentVersions, now time.Time) (gone []store.Copy) {
	present := map[copyKey]bool{}
	for _, s := range seen.versions {
		present[s.key()] = true
	}
	for key := range k.stored {
		if key.kind != store.CopyConfig || present[key] || !strings.HasPrefix(key.name, "/") {
			continue
		}
		if _, err := m.Live.files.Stat(ctx, key.name); evidence.IsAbsent(err) {
			gone = append(gone, store.Copy{Kind: key.kind, Name: key.name, Changed: now, Absent: true})
		}
	}
	return gone
}

// writeCopies adds the changed copies to the store, marks the current ones as seen, and removes old ones.
func writeCopies(
	l store.Tx, host string, changed []store.Copy, current []currentVersion, polledAt, now time.Time, keep time.Duration,
) error {
	for _, c := range changed {
		earlier, err := l.Copies(host, c.Kind, c.Name)
		if err != nil {
			return err
		}
		for _, added := range copiesToAdd(c, earlier, polledAt, now) {
			if err := l.AddCopy(host, added, now); err != nil {
				return err
			}
		}
	}
	for _, s := range current {
		if err := l.MarkCopyCurrent(host, s.Kind, s.Name, now); err != nil {
			return err
		}
	}
	return l.TidyCopies(host, now, keep)
}

// copiesToAdd returns what to store for a copy, which is nothing if its text has not changed. A config that has appeared since the
// last poll is preceded by a copy that says it was absent.
func copiesToAdd(c store.Copy, earlier []store.Copy, polledAt, now time.Time) []store.Copy {
	switch {
	case earlier == nil && c.Absent:
		return nil
	case earlier == nil && c.Kind == store.CopyConfig && !polledAt.IsZero() && c.Changed.After(polledAt):
		return []store.Copy{{Kind: c.Kind, Name: c.Name, Of: c.Of, Changed: time.UnixMilli(0), Absent: true}, c}
	case earlier == nil:
		return []store.Copy{c}
	case earlier[0].Text == c.Text && earlier[0].Absent == c.Absent:
		return nil
	case c.Absent:
		c.Of = earlier[0].Of
	case c.Changed.Before(earlier[0].Changed), c.Changed.Before(polledAt.Add(-limit.ConfigDateSlack)), c.Changed.After(now):
		c.Changed = now // mv and cp -p keep a file's old date
	}
	return []store.Copy{c}
}
