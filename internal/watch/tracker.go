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
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/toolset"
	"guardian/internal/triage"
)

// A tracker turns the findings of successive triages into incidents. It reads no clock and does no I/O.
type tracker struct {
	config.Watch
	// announce is called for each event that people are to be alerted to.
	announce  func(event gen.IncidentEvent, at time.Time, text string, inc *trackedIncident)
	endings   map[incidentKey]gen.Ending // of the findings that the latest triage missed. One that is not here has recovered.
	incidents []*trackedIncident         // oldest first
	pending   map[incidentKey]pendingFinding
}

// A trackedIncident is an incident that is not closed, or that could still return.
type trackedIncident struct {
	gen.Tracked // its Finding is the one that people have been told of
	latest      gen.Root
	seenAt      time.Time
	lostSites   []string  // those that the alert which is being made is about
	changesDue  time.Time // the start of an episode whose changes have yet to be looked up
	seen        bool      // by the latest triage
	version     int       // counts changes
	saved       int       // the version that the store has
}

// An incidentKey identifies what one incident is about. Each kind of finding about the host itself gets its own incident. All
// findings about any other subject share one.
type incidentKey struct {
	gen.Subject
	kind gen.FindingKind
}

func keyOf(f gen.Finding) incidentKey {
	if f.Subject.Type == gen.SubjectTypeHost {
		return incidentKey{f.Subject, f.Kind}
	}
	return incidentKey{Subject: f.Subject}
}

// A pendingFinding is a new or changed finding that has not yet lasted long enough to be announced.
type pendingFinding struct{ since, due time.Time }

func newID() string { return strings.ToLower(rand.Text()[:10]) }

// find returns the newest incident with a key, or nil.
func (tr *tracker) find(k incidentKey) *trackedIncident {
	for _, inc := range slices.Backward(tr.incidents) {
		if keyOf(inc.Finding.Finding) == k {
			return inc
		}
	}
	return nil
}

// recoveryTime returns how long a finding must stay away before its incident closes. It grows with each return, so a flapping one
// soon stops closing.
func (tr *tracker) recoveryTime(inc *trackedIncident) time.Duration {
	hold := tr.Recovery
	for range min(inc.Returns, limit.IncidentHoldReturns) {
		hold *= limit.IncidentHoldFactor
	}
	return min(hold, max(tr.FlapWindow, tr.Recovery))
}

// observe opens, updates and closes incidents according to one full triage.
func (tr *tracker) observe(poll toolset.FullPoll, now time.Time) {
	unchecked := poll.NotChecked
	earlier := tr.pending
	seen := map[incidentKey]bool{}
	tr.pending = map[incidentKey]pendingFinding{}
	for _, root := range poll.Findings {
		if k := keyOf(root.Finding); !seen[k] { // the first is the worst
			seen[k] = true
			tr.findingPresent(root, earlier[k], unchecked, now)
		}
	}
	// A finding that has turned out to be another's effect is still there, and its fix is the other's.
	for _, f := range triage.Flatten(poll.Findings) {
		if inc := tr.find(keyOf(f)); !seen[keyOf(f)] && inc != nil && inc.State != gen.IncidentStateClosed {
			seen[keyOf(f)] = true
			tr.findingPresent(gen.Root{Finding: f}, earlier[keyOf(f)], unchecked, now)
		}
	}
	for _, inc := range tr.incidents {
		inc.seen = seen[keyOf(inc.Finding.Finding)]
		if !inc.seen && inc.State != gen.IncidentStateClosed {
			tr.findingAbsent(inc, poll.Dismissed(inc.Finding.Finding), unchecked, now)
		}
	}
	for _, c := range poll.Crashes {
		stillDown := func(f gen.Finding) bool { return f.Subject == c.Subject && f.Severity == gen.FindingSeverityCritical }
		if !slices.ContainsFunc(triage.Flatten(poll.Findings), stillDown) {
			tr.noteCrash(c, now)
		}
	}
	tr.incidents = slices.DeleteFunc(tr.incidents, func(inc *trackedIncident) bool {
		return tr.isPastReturn(inc, now) && inc.saved == inc.version
	})
}

// isPastReturn reports whether an incident closed so long ago that the same finding would open a new one.
func (tr *tracker) isPastReturn(inc *trackedIncident, now time.Time) bool {
	return inc.State == gen.IncidentStateClosed && now.Sub(inc.EndedAt.Time) > tr.recoveryTime(inc)+tr.FlapWindow
}

// confirm reports whether a finding has lasted for wait, and when it was first seen. Until it has, the finding is kept as pending.
func (tr *tracker) confirm(k incidentKey, c pendingFinding, wait time.Duration, now time.Time) (since time.Time, _ bool) {
	if c.since.IsZero() || c.since.After(now) {
		c.since = now
	}
	c.due = c.since.Add(wait)
	if now.Before(c.due) {
		tr.pending[k] = c
	}
	return c.since, !now.Before(c.due)
}

// findingPresent opens, reopens or updates the incident for a finding that the triage shows.
func (tr *tracker) findingPresent(root gen.Root, c pendingFinding, unchecked []gen.Unchecked, now time.Time) {
	k := keyOf(root.Finding)
	wait := tr.Patience
	whole := root
	root.Effects = pick.AtMost(root.Effects, limit.TriageEffects)
	if root.Severity == gen.FindingSeverityCritical {
		wait = min(wait, limit.WatchConfirmation)
	}
	inc := tr.find(k)
	if inc == nil || inc.State == gen.IncidentStateClosed {
		since, lasted := tr.confirm(k, c, wait, now)
		if !lasted {
			return
		}
		event := gen.IncidentEventReturned
		if inc == nil || tr.isPastReturn(inc, now) {
			inc = tr.open(since)
			event = gen.IncidentEventOpened
		} else {
			inc.Returns++
		}
		inc.noteSites(whole)
		tr.setFinding(inc, event, root, since, true)
	} else {
		tr.update(inc, root, c, wait, now)
		inc.keepBetterEvidence(root)
		// While the severity is about to change, the alert of that change will name the sites.
		if root.Severity == inc.Finding.Severity {
			tr.announceLostSites(inc, whole, now)
		}
	}
	inc.Incident = classify.WithDowntime(inc.Incident, now)
	inc.latest = root
	inc.seenAt = now
	inc.Unchecked = pick.Each(unchecked, func(gap gen.Unchecked) string { return gap.What })
}

func (tr *tracker) open(at time.Time) *trackedIncident {
	tr.incidents = append(tr.incidents, &trackedIncident{Tracked: gen.Tracked{Incident: gen.Incident{ID: newID(), OpenedAt: stamp.At(at)}}})
	return pick.Last(tr.incidents)
}

// announceLostSites announces the sites that an open incident has taken down since its last alert.
func (tr *tracker) announceLostSites(inc *trackedIncident, root gen.Root, now time.Time) {
	lost := pick.AtMost(inc.noteSites(root), limit.AlertNamedSites)
	if len(lost) == 0 {
		return
	}
	text := strings.Join(pick.Each(lost, func(f gen.Finding) string { return f.Summary }), " ") + " The cause: " + inc.Summary
	inc.lostSites = pick.Each(lost, func(f gen.Finding) string { return f.Subject.Name })
	inc.addToTimeline(gen.IncidentEventChanged, now, text)
	tr.announce(gen.IncidentEventChanged, now, text, inc)
	inc.lostSites = nil
}

// update applies a finding to an incident that is open or recovering. A change of kind or severity must last before it counts.
func (tr *tracker) update(inc *trackedIncident, root gen.Root, c pendingFinding, wait time.Duration, now time.Time) {
	told := inc.Finding
	switch {
	case inc.State == gen.IncidentStateRecovering: // nobody has been told that it was gone
		inc.Returns++
		tr.setFinding(inc, gen.IncidentEventReturned, root, now, root.Severity != told.Severity)
	case root.Kind == told.Kind && root.Severity == told.Severity:
		inc.Summary = root.Summary
	default:
		if root.Severity == gen.FindingSeverityWarning && told.Severity == gen.FindingSeverityCritical {
			wait = max(wait, tr.recoveryTime(inc))
		}
		if _, lasted := tr.confirm(keyOf(root.Finding), c, wait, now); lasted {
			if root.Severity != told.Severity && triage.StatusOf(root.Finding) == inc.Severity && inc.Severity == gen.StatusCritical {
				inc.Returns++
			}
			tr.setFinding(inc, gen.IncidentEventChanged, root, now, root.Severity != told.Severity)
		}
	}
}

// setFinding makes a finding the incident's current one and marks the incident open. It records the event, and announces it if alert
// is set.
func (tr *tracker) setFinding(inc *trackedIncident, event gen.IncidentEvent, root gen.Root, at time.Time, alert bool) {
	inc.Finding = root
	inc.Kind = root.Kind
	inc.Subject = root.Subject
	inc.Summary = root.Summary
	inc.State = gen.IncidentStateOpen
	inc.EndedAt = nil
	severity := triage.StatusOf(root.Finding)
	if inc.Severity != gen.StatusCritical && inc.Severity != severity {
		inc.endEpisode(gen.EndingChanged, at)
		inc.Severity = severity
		inc.DowntimeSeconds = nil // its time as a warning was no downtime
	}
	if !inc.inEpisode() || pick.Last(inc.Episodes).Severity != severity {
		inc.beginEpisode(root, at)
	}
	if alert {
		inc.noteSites(root)
	}
	inc.addToTimeline(event, at, root.Summary)
	if alert {
		tr.announce(event, at, root.Summary, inc)
	}
}

// findingAbsent moves an incident towards closing, since the triage does not show its finding. A finding does not count as gone
// while the evidence that showed it is missing.
func (tr *tracker) findingAbsent(inc *trackedIncident, dismissed bool, unchecked []gen.Unchecked, now time.Time) {
	ending, asked := tr.endings[keyOf(inc.Finding.Finding)]
	blind := inc.hiddenBy(unchecked) || (asked && ending == "")
	if blind {
		inc.excludeUnwatched(gen.Span{From: stamp.At(inc.seenAt), To: stamp.At(now)})
	} else if !dismissed {
		inc.noteEnding(cmp.Or(ending, gen.EndingRecovered), now)
	}
	switch {
	case blind && now.Sub(inc.seenAt) > limit.IncidentUncheckedFor:
		tr.drop(inc, now, "It could not be checked for "+phrase.Elapsed(limit.IncidentUncheckedFor)+".")
	case blind: // it stays as it is
	case dismissed:
		tr.drop(inc, now, "The config leaves this finding out, or its subject is no longer among those that are checked.")
	case inc.State == gen.IncidentStateOpen || inc.EndedAt.After(now): // or the clock was set back
		inc.State = gen.IncidentStateRecovering
		inc.EndedAt = new(stamp.At(now))
		inc.version++
	case now.Sub(inc.EndedAt.Time) >= tr.recoveryTime(inc):
		event, text := inc.closingWords()
		tr.close(inc, event, now, text)
	}
}

// hiddenBy reports whether evidence that showed the finding is missing now.
func (inc *trackedIncident) hiddenBy(unchecked []gen.Unchecked) bool {
	return slices.ContainsFunc(unchecked, func(gap gen.Unchecked) bool {
		return !slices.Contains(inc.Unchecked, gap.What) && triage.MayBeHiddenBy(inc.Finding.Finding, gap)
	})
}

// noteEnding records how the trouble ended. That can be corrected until the incident closes: what was only stopped may yet be
// started.
func (inc *trackedIncident) noteEnding(ending gen.Ending, now time.Time) {
	inc.endEpisode(ending, now)
	if pick.OrZero(inc.Ending) == ending {
		return
	}
	inc.Ending = &ending
	if pick.OrZero(pick.Last(inc.Episodes).Ending) != gen.EndingRestarted {
		inc.editEpisode(func(last *gen.Episode) { last.Ending = &ending })
	}
}

// drop closes an incident without calling it recovered.
func (tr *tracker) drop(inc *trackedIncident, now time.Time, why string) {
	inc.endEpisode(gen.EndingDropped, now)
	inc.Ending = new(gen.EndingDropped)
	tr.close(inc, gen.IncidentEventDropped, now, why)
}

func (tr *tracker) close(inc *trackedIncident, event gen.IncidentEvent, now time.Time, text string) {
	inc.State = gen.IncidentStateClosed
	if inc.EndedAt == nil {
		inc.EndedAt = new(stamp.At(now))
	}
	inc.addToTimeline(event, now, text)
	tr.announce(event, now, text, inc)
}

// addToTimeline adds a line to the timeline. It makes a new list, so that a copy of the incident can be read while the tracker goes
// on.
func (inc *trackedIncident) addToTimeline(event gen.IncidentEvent, at time.Time, text string) {
	line := gen.IncidentTimeline{Time: stamp.At(at), Event: event, Text: redact.Shorten(text, limit.IncidentTextBytes)}
	inc.Timeline = withFirstAndLatest(inc.Timeline, line, limit.IncidentTimelineEntries)
	inc.version++
}

// nextDeadline returns the first time after a given one at which a triage could open or close an incident, or the zero time.
func (tr *tracker) nextDeadline(after time.Time) (first time.Time) {
	consider := func(at time.Time) {
		if at.After(after) && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	for _, c := range tr.pending {
		consider(c.due)
	}
	for _, inc := range tr.incidents {
		if inc.State == gen.IncidentStateRecovering {
			consider(inc.EndedAt.Add(tr.recoveryTime(inc) + time.Millisecond)) // even with no hold, it takes a second triage
		}
	}
	return first
}
