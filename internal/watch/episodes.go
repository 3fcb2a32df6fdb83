package watch

import (
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/triage"
)

// An incident's episodes and evidence. Each change makes new lists, so that a copy of the incident can be read while the book goes on.

// withFirstAndLatest appends to a copy of a list. If that is too long then, it drops the second item.
func withFirstAndLatest[T any](list []T, item T, most int) []T {
	if list = append(slices.Clone(list), item); len(list) > most {
		return slices.Delete(list, 1, 2)
	}
	return list
}

// withLatest appends to a copy of a list, and keeps its end.
func withLatest[T any](list []T, item T) []T {
	return append(slices.Clone(list[max(0, len(list)-limit.IncidentRecords+1):]), item)
}

func (e *entry) editEvidence(edit func(*gen.IncidentEvidence)) {
	kept := pick.OrZero(e.Evidence)
	edit(&kept)
	e.Evidence = &kept
	e.version++
}

func (e *entry) editEpisode(edit func(*gen.Episode)) {
	if len(e.Episodes) > 0 {
		e.Episodes = slices.Clone(e.Episodes)
		edit(&e.Episodes[len(e.Episodes)-1])
		e.version++
	}
}

func (e *entry) inEpisode() bool { return len(e.Episodes) > 0 && pick.Last(e.Episodes).To == nil }

// beginEpisode ends the one before it, if that has not ended. The incident must have its new severity already.
func (e *entry) beginEpisode(root gen.Root, at time.Time) {
	e.endEpisode(gen.EndingChanged, at)
	episode := gen.Episode{
		Number: max(pick.Last(e.Episodes).Number, e.Returns) + 1, Kind: root.Kind, Severity: triage.StatusOf(root.Finding),
		From: stamp.At(at),
	}
	e.Episodes, e.Ending = withFirstAndLatest(e.Episodes, episode, limit.IncidentEpisodes), nil
	e.changesDue = at
	e.editEvidence(func(kept *gen.IncidentEvidence) {
		kept.Findings = withFirstAndLatest(kept.Findings, gen.IncidentEvidenceFindings{Episode: episode.Number, Root: root}, limit.IncidentFindings)
	})
	e.Incident = classify.Tally(e.Incident, at)
}

func (e *entry) endEpisode(ending gen.Ending, at time.Time) {
	if e.inEpisode() {
		e.editEpisode(func(last *gen.Episode) { last.To, last.Ending = new(stamp.Later(last.From, stamp.At(at))), &ending })
		e.Incident = classify.Tally(e.Incident, at)
	}
}

// keepBetterEvidence takes a later sight of the same episode if it shows more: a site's failure, for one, is often seen after its cause.
func (e *entry) keepBetterEvidence(root gen.Root) {
	weight := func(r gen.Root) int {
		if r.Log != nil {
			return triage.MostEffects + 1 + len(r.Effects)
		}
		return len(r.Effects)
	}
	episode, known := pick.Last(e.Episodes), pick.Last(pick.OrZero(e.Evidence).Findings)
	if !e.inEpisode() || known.Episode != episode.Number || triage.StatusOf(root.Finding) != episode.Severity ||
		weight(root) <= weight(known.Root) {
		return
	}
	e.editEpisode(func(last *gen.Episode) { last.Kind = root.Kind })
	e.editEvidence(func(kept *gen.IncidentEvidence) {
		kept.Findings = slices.Clone(kept.Findings)
		kept.Findings[len(kept.Findings)-1].Root = root
	})
}

// noteSites adds the sites that a root affects, and gives the findings of those that are new.
func (e *entry) noteSites(root gen.Root) (added []gen.Finding) {
	for _, f := range triage.Flatten([]gen.Root{root}) {
		if f.Subject.Type == gen.SubjectTypeSite && !slices.Contains(e.Sites, f.Subject.Name) && len(e.Sites) < limit.IncidentSites {
			e.Sites, added = append(slices.Clone(e.Sites), f.Subject.Name), append(added, f)
			e.version++
		}
	}
	return added
}

// accountedUntil is the end of the last time that has been taken out of the open episode, or else that episode's start.
func (e *entry) accountedUntil() stamp.Time {
	return stamp.Later(pick.Last(e.Episodes).From, pick.Last(pick.OrZero(e.Evidence).Unwatched).To)
}

// lapse takes a time in which nothing was watching out of the open episode.
func (e *entry) lapse(gap gen.Span) {
	if gap.From = stamp.Later(gap.From, e.accountedUntil()); !e.inEpisode() || !gap.To.After(gap.From.Time) {
		return
	}
	length := gap.To.Time.Sub(gap.From.Time)
	e.editEpisode(func(last *gen.Episode) {
		last.UnwatchedSeconds = new(pick.OrZero(last.UnwatchedSeconds) + length.Seconds())
	})
	e.editEvidence(func(kept *gen.IncidentEvidence) {
		if before := pick.Last(kept.Unwatched); before.To == gap.From {
			kept.Unwatched, gap.From = kept.Unwatched[:len(kept.Unwatched)-1], before.From
		}
		kept.Unwatched = withLatest(kept.Unwatched, gap)
	})
	e.Incident = classify.Tally(e.Incident, gap.To.Time)
}

// adopt gives an episode to an open incident that an earlier version stored without any.
func (e *entry) adopt() {
	if e.State != gen.IncidentStateOpen || len(e.Episodes) > 0 {
		return
	}
	began := e.OpenedAt
	for _, t := range e.Timeline {
		if t.Event == gen.IncidentEventReturned {
			began = t.Time
		}
	}
	e.beginEpisode(e.Finding, began.Time)
}

// noteCrash records a crash that no triage saw. It is over as it is opened, and only the first of a series is announced.
func (b *book) noteCrash(c triage.Crash, now time.Time) {
	if c.Restarted.After(now) { // the host's clock is ahead
		c.At, c.Restarted = now.Add(c.At.Sub(c.Restarted)), now
	}
	e, root := b.find(keyOf(c.Finding)), gen.Root{Finding: c.Finding}
	first := e == nil || b.over(e, now)
	switch {
	case first:
		e = b.open(c.At)
		b.tell(e, gen.IncidentEventOpened, root, c.At, false)
		e.State = gen.IncidentStateClosed
	case e.State == gen.IncidentStateOpen && e.Finding.Severity == gen.FindingSeverityWarning:
		e.record(gen.IncidentEventNote, c.At, c.Summary)
		return
	case e.State == gen.IncidentStateOpen || !c.At.After(e.EndedAt.Time): // it is part of a known episode
		return
	default:
		e.Returns++
		e.beginEpisode(root, c.At)
		e.record(gen.IncidentEventReturned, c.At, c.Summary)
	}
	e.endEpisode(gen.EndingRestarted, c.Restarted)
	e.EndedAt, e.Ending, e.latest = new(stamp.At(c.Restarted)), new(gen.EndingRestarted), root
	if e.State == gen.IncidentStateClosed {
		e.record(gen.IncidentEventRecovered, c.Restarted, "It runs again.")
	}
	if first {
		b.announce(gen.IncidentEventRecovered, c.Restarted, c.Summary, e)
	}
}

// closingWords say how an incident ended, and call only a recovery one.
func (e *entry) closingWords() (gen.IncidentEvent, string) {
	var after, unwatched string
	if lasted := classify.Lasted(e.Incident); lasted != "" {
		after = " after " + lasted
	}
	if seconds := pick.OrZero(pick.Last(e.Episodes).UnwatchedSeconds); seconds >= 1 {
		unwatched = " Nothing was watching it for another " + classify.Seconds(seconds) + "."
	}
	if ending := *e.Ending; ending != gen.EndingRecovered && ending != gen.EndingRestarted {
		return gen.IncidentEventDropped, ending.Meaning() + " The trouble ended" + after + ", with no recovery: " + e.Summary + unwatched
	}
	return gen.IncidentEventRecovered, "It is over" + after + ": " + e.Summary + unwatched
}
