package watch

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/toolset"
	"guardian/internal/triage"
)

// A book turns findings into incidents. It reads no clock and does no I/O.
type book struct {
	config.Watch
	announce   func(event gen.IncidentEvent, at time.Time, text string, of *entry)
	endings    map[key]gen.Ending // of the findings that the latest triage missed. One that is not here has recovered.
	entries    []*entry
	candidates map[key]candidate
}

// An entry is an incident that is not closed, or that could still return.
type entry struct {
	gen.Tracked // its Finding is the one that people have been told of
	latest      gen.Root
	seenAt      time.Time
	lostSites   []string  // those that the alert which is being made is about
	changesDue  time.Time // the start of an episode whose changes have yet to be looked up
	seen        bool      // by the latest triage
	version     int       // counts changes
	saved       int       // the version that the store has
}

// A key is what one incident is about. The host's findings have nothing to do with each other, while those of any other
// subject are one trouble that changes.
type key struct {
	gen.Subject
	kind gen.FindingKind
}

func keyOf(f gen.Finding) key {
	if f.Subject.Type == gen.SubjectTypeHost {
		return key{f.Subject, f.Kind}
	}
	return key{Subject: f.Subject}
}

// A candidate is news that has yet to last long enough.
type candidate struct{ since, due time.Time }

func newID() string { return strings.ToLower(rand.Text()[:10]) }

func (b *book) find(k key) *entry {
	for _, e := range slices.Backward(b.entries) {
		if keyOf(e.Finding.Finding) == k {
			return e
		}
	}
	return nil
}

// hold is how long a finding must stay away. It grows with each return, so a flapping one soon stops closing.
func (b *book) hold(e *entry) time.Duration {
	hold := b.Recovery
	for range min(e.Returns, limit.IncidentHoldReturns) {
		hold *= limit.IncidentHoldFactor
	}
	return min(hold, max(b.FlapWindow, b.Recovery))
}

// observe takes a full triage.
func (b *book) observe(look toolset.FullPoll, now time.Time) {
	unchecked := look.NotChecked
	earlier, seen := b.candidates, map[key]bool{}
	b.candidates = map[key]candidate{}
	for _, root := range look.Findings {
		if k := keyOf(root.Finding); !seen[k] { // the first is the worst
			seen[k] = true
			b.sight(root, earlier[k], unchecked, now)
		}
	}
	// A finding that has turned out to be another's effect is still there, and its fix is the other's.
	for _, f := range triage.Flatten(look.Findings) {
		if e := b.find(keyOf(f)); !seen[keyOf(f)] && e != nil && e.State != gen.IncidentStateClosed {
			seen[keyOf(f)] = true
			b.sight(gen.Root{Finding: f}, earlier[keyOf(f)], unchecked, now)
		}
	}
	for _, e := range b.entries {
		if e.seen = seen[keyOf(e.Finding.Finding)]; !e.seen && e.State != gen.IncidentStateClosed {
			b.miss(e, look.Dismissed(e.Finding.Finding), unchecked, now)
		}
	}
	for _, c := range look.Crashes {
		stillDown := func(f gen.Finding) bool { return f.Subject == c.Subject && f.Severity == gen.FindingSeverityCritical }
		if !slices.ContainsFunc(triage.Flatten(look.Findings), stillDown) {
			b.noteCrash(c, now)
		}
	}
	b.entries = slices.DeleteFunc(b.entries, func(e *entry) bool { return b.over(e, now) && e.saved == e.version })
}

func (b *book) over(e *entry, now time.Time) bool {
	return e.State == gen.IncidentStateClosed && now.Sub(e.EndedAt.Time) > b.hold(e)+b.FlapWindow
}

// lasted notes a candidate, and tells when it has been there for long enough.
func (b *book) lasted(k key, c candidate, wait time.Duration, now time.Time) (since time.Time, _ bool) {
	if c.since.IsZero() || c.since.After(now) {
		c.since = now
	}
	if c.due = c.since.Add(wait); now.Before(c.due) {
		b.candidates[k] = c
	}
	return c.since, !now.Before(c.due)
}

func (b *book) sight(root gen.Root, c candidate, unchecked []gen.Unchecked, now time.Time) {
	k, wait, whole := keyOf(root.Finding), b.Patience, root
	root.Effects = pick.AtMost(root.Effects, triage.MostEffects)
	if root.Severity == gen.FindingSeverityCritical {
		wait = min(wait, limit.WatchConfirmation)
	}
	e := b.find(k)
	if e == nil || e.State == gen.IncidentStateClosed {
		since, lasted := b.lasted(k, c, wait, now)
		if !lasted {
			return
		}
		event := gen.IncidentEventReturned
		if e == nil || b.over(e, now) {
			e, event = b.open(since), gen.IncidentEventOpened
		} else {
			e.Returns++
		}
		e.noteSites(whole)
		b.tell(e, event, root, since, true)
	} else {
		b.update(e, root, c, wait, now)
		e.keepBetterEvidence(root)
		// While the severity is about to change, the alert of that change will name the sites.
		if root.Severity == e.Finding.Severity {
			b.tellOfSites(e, whole, now)
		}
	}
	e.Incident = classify.Tally(e.Incident, now)
	e.latest, e.seenAt, e.Unchecked = root, now, pick.Each(unchecked, func(gap gen.Unchecked) string { return gap.What })
}

func (b *book) open(at time.Time) *entry {
	b.entries = append(b.entries, &entry{Tracked: gen.Tracked{Incident: gen.Incident{ID: newID(), OpenedAt: stamp.At(at)}}})
	return pick.Last(b.entries)
}

// tellOfSites announces the sites that an open incident has taken down since it was last told of.
func (b *book) tellOfSites(e *entry, root gen.Root, now time.Time) {
	lost := pick.AtMost(e.noteSites(root), limit.AlertNamedSites)
	if len(lost) == 0 {
		return
	}
	text := strings.Join(pick.Each(lost, func(f gen.Finding) string { return f.Summary }), " ") + " The cause: " + e.Summary
	e.lostSites = pick.Each(lost, func(f gen.Finding) string { return f.Subject.Name })
	e.record(gen.IncidentEventChanged, now, text)
	b.announce(gen.IncidentEventChanged, now, text, e)
	e.lostSites = nil
}

func (b *book) update(e *entry, root gen.Root, c candidate, wait time.Duration, now time.Time) {
	told := e.Finding
	switch {
	case e.State == gen.IncidentStateRecovering: // nobody has been told that it was gone
		e.Returns++
		b.tell(e, gen.IncidentEventReturned, root, now, root.Severity != told.Severity)
	case root.Kind == told.Kind && root.Severity == told.Severity:
		e.Summary = root.Summary
	default:
		if root.Severity == gen.FindingSeverityWarning && told.Severity == gen.FindingSeverityCritical {
			wait = max(wait, b.hold(e))
		}
		if _, lasted := b.lasted(keyOf(root.Finding), c, wait, now); lasted {
			if root.Severity != told.Severity && triage.StatusOf(root.Finding) == e.Severity && e.Severity == gen.StatusCritical {
				e.Returns++
			}
			b.tell(e, gen.IncidentEventChanged, root, now, root.Severity != told.Severity)
		}
	}
}

// tell makes a finding the incident's own.
func (b *book) tell(e *entry, event gen.IncidentEvent, root gen.Root, at time.Time, alert bool) {
	e.Finding, e.State, e.EndedAt, e.Kind, e.Subject, e.Summary = root, gen.IncidentStateOpen, nil, root.Kind, root.Subject, root.Summary
	severity := triage.StatusOf(root.Finding)
	if e.Severity != gen.StatusCritical && e.Severity != severity {
		e.endEpisode(gen.EndingChanged, at)
		e.Severity, e.DowntimeSeconds = severity, nil // its time as a warning was no downtime
	}
	if !e.inEpisode() || pick.Last(e.Episodes).Severity != severity {
		e.beginEpisode(root, at)
	}
	if alert {
		e.noteSites(root)
	}
	if e.record(event, at, root.Summary); alert {
		b.announce(event, at, root.Summary, e)
	}
}

// miss does not take a finding for gone while the evidence that showed it is missing.
func (b *book) miss(e *entry, dismissed bool, unchecked []gen.Unchecked, now time.Time) {
	ending, asked := b.endings[keyOf(e.Finding.Finding)]
	blind := e.hiddenBy(unchecked) || (asked && ending == "")
	if blind {
		e.lapse(gen.Span{From: stamp.At(e.seenAt), To: stamp.At(now)})
	} else if !dismissed {
		e.noteEnding(cmp.Or(ending, gen.EndingRecovered), now)
	}
	switch {
	case blind && now.Sub(e.seenAt) > limit.IncidentUncheckedFor:
		b.drop(e, now, "It could not be checked for a day.")
	case blind:
	case dismissed:
		b.drop(e, now, "The config leaves this finding out, or its subject is no longer among those that are checked.")
	case e.State == gen.IncidentStateOpen || e.EndedAt.Time.After(now): // or the clock was set back
		e.State, e.EndedAt = gen.IncidentStateRecovering, new(stamp.At(now))
		e.version++
	case now.Sub(e.EndedAt.Time) >= b.hold(e):
		event, text := e.closingWords()
		b.close(e, event, now, text)
	}
}

// hiddenBy tells whether evidence that showed the finding is missing now.
func (e *entry) hiddenBy(unchecked []gen.Unchecked) bool {
	return slices.ContainsFunc(unchecked, func(gap gen.Unchecked) bool {
		return !slices.Contains(e.Unchecked, gap.What) && triage.Hidden(e.Finding.Finding, gap)
	})
}

// noteEnding can be corrected until the incident closes: what was only stopped may yet be started.
func (e *entry) noteEnding(ending gen.Ending, now time.Time) {
	e.endEpisode(ending, now)
	if pick.OrZero(e.Ending) == ending {
		return
	}
	e.Ending = &ending
	if pick.OrZero(pick.Last(e.Episodes).Ending) != gen.EndingRestarted {
		e.editEpisode(func(last *gen.Episode) { last.Ending = &ending })
	}
}

func (b *book) drop(e *entry, now time.Time, why string) {
	e.endEpisode(gen.EndingDropped, now)
	e.Ending = new(gen.EndingDropped)
	b.close(e, gen.IncidentEventDropped, now, why)
}

func (b *book) close(e *entry, event gen.IncidentEvent, now time.Time, text string) {
	if e.State = gen.IncidentStateClosed; e.EndedAt == nil {
		e.EndedAt = new(stamp.At(now))
	}
	e.record(event, now, text)
	b.announce(event, now, text, e)
}

// record makes a new timeline each time, so that a copy of the incident can be read while the book goes on.
func (e *entry) record(event gen.IncidentEvent, at time.Time, text string) {
	line := gen.IncidentTimeline{Time: stamp.At(at), Event: event, Text: redact.Shorten(text, limit.IncidentTextBytes)}
	e.Timeline = withFirstAndLatest(e.Timeline, line, limit.IncidentTimelineEntries)
	e.version++
}

// due is when a triage could next settle something, or the zero time.
func (b *book) due(after time.Time) (first time.Time) {
	consider := func(at time.Time) {
		if at.After(after) && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	for _, c := range b.candidates {
		consider(c.due)
	}
	for _, e := range b.entries {
		if e.State == gen.IncidentStateRecovering {
			consider(e.EndedAt.Time.Add(b.hold(e) + time.Millisecond)) // even with no hold, it takes a second look
		}
	}
	return first
}
