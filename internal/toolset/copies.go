package toolset

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/collect"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/store"
	"guardian/internal/topology"
)

// mostCopied bounds the configs of one host that are dated and copied.
const mostCopied = 500

// A copyKeeper stores how configs, current links and images are after each change. While nothing changes it only asks for the
// files' dates, and writes to the store once an hour.
type copyKeeper struct {
	stored             map[copyKey]copyState
	lookedAt, tidiedAt time.Time // by the host's clock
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

// A sighting is how something is now. Its text is read only when it is needed.
type sighting struct {
	store.Copy
	state copyState
	text  func() (string, error)
}

func (s sighting) key() copyKey { return copyKey{s.Kind, s.Name} }

// A survey is what a look shows of configs, links and images.
type survey struct {
	sightings []sighting
	list      *readable.List
	gaps      []gen.EventsGaps
}

func (m machine) survey(ctx context.Context, look collect.Look) (s survey) {
	screen := m.lookScreen(ctx, look)
	shown := func(of gen.Subject) bool { return !screen.Withholds(of) }
	list, omissions := look.Readable(ctx, screen.Withholds)
	miss := func(what string, gap gen.Gap) {
		s.gaps = append(s.gaps, gen.EventsGaps{What: redact.Line(what), Gap: gap})
	}
	for _, o := range omissions {
		miss(o.What, o.Gap)
	}
	configs := pick.Where(list.Configs(), func(e readable.Entry) bool { return shown(e.Of) })
	if len(configs) > mostCopied {
		miss("the configs after the first 500", gen.GapTooLarge)
	}
	for _, file := range readable.Dates(ctx, pick.AtMost(configs, mostCopied)) {
		if file.Err != nil {
			if !evidence.IsAbsent(file.Err) {
				miss(file.Name(), evidence.GapOf(file.Err))
			}
			continue
		}
		s.sightings = append(s.sightings, sighting{
			Copy:  store.Copy{Kind: store.CopyConfig, Name: file.Name(), Of: file.Of, Changed: file.At},
			state: copyState{at: file.At.UnixNano(), size: file.Size, inode: file.Inode},
			text:  func() (string, error) { return redactedCopy(ctx, look, list, file) },
		})
	}
	add := func(c store.Copy) {
		s.sightings = append(s.sightings, sighting{c, copyState{text: c.Text}, func() (string, error) { return c.Text, nil }})
	}
	releases, err := look.Releases(ctx, shown)
	if err != nil {
		miss("current links", evidence.GapOf(err))
	}
	seen := map[string]bool{}
	for _, r := range releases {
		if !seen[r.Path] {
			add(store.Copy{Kind: store.CopyLink, Name: r.Path, Of: r.Of, Changed: r.Switched, Text: r.Target})
		}
		seen[r.Path] = true
	}
	for _, image := range look.Images() {
		of, created := topology.ContainerSubject(image.Name), given(image.CreatedAt).Time
		add(store.Copy{Kind: store.CopyImage, Name: image.Name, Of: of, Changed: created, Text: image.Image + " " + image.ID})
	}
	s.list = list
	return s
}

func redactedCopy(ctx context.Context, look collect.Look, list *readable.List, file readable.Written) (string, error) {
	switch {
	case file.Size > store.MostCopyBytes:
		return "", document.ErrTooLarge
	case look.Secrets().Partial: // what is stored cannot be redacted better later
		return "", context.DeadlineExceeded
	}
	text, err := list.Text(ctx, file.Entry)
	lines := redact.ConfigLines(text, secretsOfFile(look, file.Entry)...)
	if lines == nil {
		return "", err
	}
	return strings.Join(lines, "\n") + "\n", err
}

// isPassing tells an error that the next look may not meet.
func isPassing(err error) bool {
	gap := evidence.GapOf(err)
	return gap == gen.GapTimedOut || gap == gen.GapCancelled || gap == gen.GapUnreachable
}

// keep logs a failure once, and tries again after the next triage.
func (k *copyKeeper) keep(ctx context.Context, m machine, look collect.Look) {
	err := k.update(ctx, m, look)
	if err != nil && !k.failing && ctx.Err() == nil {
		slog.Warn("the copies of configs cannot be stored", "host", m.Live.Recorded.Host, "error", err)
	}
	k.failing = err != nil
}

func (k *copyKeeper) update(ctx context.Context, m machine, look collect.Look) error {
	now, seen := m.Now(), m.survey(ctx, look)
	states := map[copyKey]copyState{}
	var changed []store.Copy
	whole := true
	for _, s := range seen.sightings {
		if state, known := k.stored[s.key()]; known && state == s.state {
			states[s.key()] = state
			continue
		}
		var err error
		if s.Text, err = s.text(); err == nil {
			changed = append(changed, s.Copy)
		} else if isPassing(err) {
			whole = false
			continue
		}
		states[s.key()] = s.state
	}
	changed = append(changed, k.removed(ctx, m, seen, now)...)
	tidy := now.Sub(k.tidiedAt).Abs() >= time.Hour
	if len(changed) > 0 || tidy {
		lookedAt, source := k.lookedAt, m.Live.Recorded
		if err := source.Write(ctx, func(l store.Ledger) error {
			return writeCopies(l, source.Host, changed, seen.sightings, lookedAt, now, m.settings.Watch.Keep)
		}); err != nil {
			return err
		}
		k.tidiedAt = now
	}
	if k.stored = states; whole {
		k.lookedAt = now
	}
	return nil
}

// removed gives the configs on the host that have gone since the last look. One whose workload has only stopped is still there.
func (k *copyKeeper) removed(ctx context.Context, m machine, seen survey, now time.Time) (gone []store.Copy) {
	present := map[copyKey]bool{}
	for _, s := range seen.sightings {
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

func writeCopies(l store.Ledger, host string, changed []store.Copy, current []sighting, lookedAt, now time.Time, keep time.Duration) error {
	for _, c := range changed {
		earlier, err := l.Copies(host, c.Kind, c.Name)
		if err != nil {
			return err
		}
		for _, added := range copiesToAdd(c, earlier, lookedAt, now) {
			if err := l.AddCopy(host, added, now); err != nil {
				return err
			}
		}
	}
	for _, s := range current {
		if err := l.SeeCopy(host, s.Kind, s.Name, now); err != nil {
			return err
		}
	}
	return l.TidyCopies(host, now, keep)
}

// copiesToAdd is nothing for a text that has not changed. A config that has appeared since the last look gets an absent forerunner.
func copiesToAdd(c store.Copy, earlier []store.Copy, lookedAt, now time.Time) []store.Copy {
	const lookTakes = time.Minute
	switch {
	case earlier == nil && c.Absent:
		return nil
	case earlier == nil && c.Kind == store.CopyConfig && !lookedAt.IsZero() && c.Changed.After(lookedAt):
		return []store.Copy{{Kind: c.Kind, Name: c.Name, Of: c.Of, Changed: time.UnixMilli(0), Absent: true}, c}
	case earlier == nil:
		return []store.Copy{c}
	case earlier[0].Text == c.Text && earlier[0].Absent == c.Absent:
		return nil
	case c.Absent:
		c.Of = earlier[0].Of
	case c.Changed.Before(earlier[0].Changed), c.Changed.Before(lookedAt.Add(-lookTakes)), c.Changed.After(now):
		c.Changed = now // mv and cp -p keep a file's old date
	}
	return []store.Copy{c}
}
