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

// This file keeps an incident's episodes and evidence. Each change makes new lists, so that a copy of the incident can be
// read while the tracker goes on.

// withFirstAndLatest appends to a copy of a list. If that is too long then, it drops the second item.
func withFirstAndLatest[T any](list []T, item T, most int) []T {
	list = append(slices.Clone(list), item)
	if len(list) > most {
		return slices.Delete(list, 1, 2)
	}
	return list
}

// withLatest appends to a copy of a list, and keeps its end.
func withLatest[T any](list []T, item T) []T {
	return append(slices.Clone(list[max(0, len(list)-limit.IncidentRecords+1):]), item)
}

// editEvidence replaces the incident's evidence with an edited copy.
func (inc *trackedIncident) editEvidence(edit func(*gen.IncidentEvidence)) {
	kept := pick.OrZero(inc.Evidence)
	edit(&kept)
	inc.Evidence = &kept
	inc.version++
}

// editEpisode edits the last episode, in a copy of the list.
func (inc *trackedIncident) editEpisode(edit func(*gen.Episode)) {
	if len(inc.Episodes) > 0 {
		inc.Episodes = slices.Clone(inc.Episodes)
		edit(&inc.Episodes[len(inc.Episodes)-1])
		inc.version++
	}
}

func (inc *trackedIncident) inEpisode() bool {
	return len(inc.Episodes) > 0 && pick.Last(inc.Episodes).To == nil
}

// beginEpisode starts an episode, and ends the one before it if that is still open. The incident must have its new severity already.
func (inc *trackedIncident) beginEpisode(root gen.Root, at time.Time) {
	inc.endEpisode(gen.EndingChanged, at)
	episode := gen.Episode{
		Number: max(pick.Last(inc.Episodes).Number, inc.Returns) + 1, Kind: root.Kind, Severity: triage.StatusOf(root.Finding),
		From: stamp.At(at),
	}
	inc.Episodes = withFirstAndLatest(inc.Episodes, episode, limit.IncidentEpisodes)
	inc.Ending = nil
	inc.changesDue = at
	inc.editEvidence(func(kept *gen.IncidentEvidence) {
		kept.Findings = withFirstAndLatest(kept.Findings, gen.IncidentEvidenceFindings{Episode: episode.Number, Root: root},
			limit.IncidentFindings)
	})
	inc.Incident = classify.WithDowntime(inc.Incident, at)
}

func (inc *trackedIncident) endEpisode(ending gen.Ending, at time.Time) {
	if inc.inEpisode() {
		inc.editEpisode(func(last *gen.Episode) {
			last.To = new(stamp.Later(last.From, stamp.At(at)))
			last.Ending = &ending
		})
		inc.Incident = classify.WithDowntime(inc.Incident, at)
	}
}

// keepBetterEvidence replaces the open episode's finding with a later one that shows more. A site's failure, for one, is often seen
// after its cause.
func (inc *trackedIncident) keepBetterEvidence(root gen.Root) {
	weight := func(r gen.Root) int {
		if r.Log != nil {
			return limit.TriageEffects + 1 + len(r.Effects)
		}
		return len(r.Effects)
	}
	episode := pick.Last(inc.Episodes)
	known := pick.Last(pick.OrZero(inc.Evidence).Findings)
	if !inc.inEpisode() || known.Episode != episode.Number || triage.StatusOf(root.Finding) != episode.Severity ||
		weight(root) <= weight(known.Root) {
		return
	}
	inc.editEpisode(func(last *gen.Episode) { last.Kind = root.Kind })
	inc.editEvidence(func(kept *gen.IncidentEvidence) {
		kept.Findings = slices.Clone(kept.Findings)
		kept.Findings[len(kept.Findings)-1].Root = root
	})
}

// noteSites adds the sites that a root affects, and returns the findings of those that are new.
func (inc *trackedIncident) noteSites(root gen.Root) (added []gen.Finding) {
	for _, f := range triage.Flatten([]gen.Root{root}) {
		if f.Subject.Type == gen.SubjectTypeSite && !slices.Contains(inc.Sites, f.Subject.Name) && len(inc.Sites) < limit.IncidentSites {
			inc.Sites = append(slices.Clone(inc.Sites), f.Subject.Name)
			added = append(added, f)
			inc.version++
		}
	}
	return added
}

// accountedUntil returns the end of the last unwatched time in the open episode, or else that episode's start.
func (inc *trackedIncident) accountedUntil() stamp.Time {
	return stamp.Later(pick.Last(inc.Episodes).From, pick.Last(pick.OrZero(inc.Evidence).Unwatched).To)
}

// excludeUnwatched subtracts from the open episode a time in which nothing was watching.
func (inc *trackedIncident) excludeUnwatched(gap gen.Span) {
	gap.From = stamp.Later(gap.From, inc.accountedUntil())
	if !inc.inEpisode() || !gap.To.After(gap.From.Time) {
		return
	}
	length := gap.To.Sub(gap.From.Time)
	inc.editEpisode(func(last *gen.Episode) {
		last.UnwatchedSeconds = new(pick.OrZero(last.UnwatchedSeconds) + length.Seconds())
	})
	inc.editEvidence(func(kept *gen.IncidentEvidence) {
		if before := pick.Last(kept.Unwatched); before.To == gap.From {
			kept.Unwatched = kept.Unwatched[:len(kept.Unwatched)-1]
			gap.From = before.From
		}
		kept.Unwatched = withLatest(kept.Unwatched, gap)
	})
	inc.Incident = classify.WithDowntime(inc.Incident, gap.To.Time)
}

// addMissingEpisode returns an episode to an open incident that an earlier version stored without any.
func (inc *trackedIncident) addMissingEpisode() {
	if inc.State != gen.IncidentStateOpen || len(inc.Episodes) > 0 {
		return
	}
	began := inc.OpenedAt
	for _, t := range inc.Timeline {
		if t.Event == gen.IncidentEventReturned {
			began = t.Time
		}
	}
	inc.beginEpisode(inc.Finding, began.Time)
}

// noteCrash records a crash that no triage saw. It is over as it is opened, and only the first of a series is announced.
func (tr *tracker) noteCrash(c triage.Crash, now time.Time) {
	if c.Restarted.After(now) { // the host's clock is ahead
		c.At = now.Add(c.At.Sub(c.Restarted))
		c.Restarted = now
	}
	inc := tr.find(keyOf(c.Finding))
	root := gen.Root{Finding: c.Finding}
	first := inc == nil || tr.isPastReturn(inc, now)
	switch {
	case first:
		inc = tr.open(c.At)
		tr.setFinding(inc, gen.IncidentEventOpened, root, c.At, false)
		inc.State = gen.IncidentStateClosed
	case inc.State == gen.IncidentStateOpen && inc.Finding.Severity == gen.FindingSeverityWarning:
		inc.addToTimeline(gen.IncidentEventNote, c.At, c.Summary)
		return
	case inc.State == gen.IncidentStateOpen || !c.At.After(inc.EndedAt.Time): // it is part of a known episode
		return
	default:
		inc.Returns++
		inc.beginEpisode(root, c.At)
		inc.addToTimeline(gen.IncidentEventReturned, c.At, c.Summary)
	}
	inc.endEpisode(gen.EndingRestarted, c.Restarted)
	inc.EndedAt = new(stamp.At(c.Restarted))
	inc.Ending = new(gen.EndingRestarted)
	inc.latest = root
	if inc.State == gen.IncidentStateClosed {
		inc.addToTimeline(gen.IncidentEventRecovered, c.Restarted, "It runs again.")
	}
	if first {
		tr.announce(gen.IncidentEventRecovered, c.Restarted, c.Summary, inc)
	}
}

// closingWords returns the event and the text with which an incident closes. Only a real recovery is called one.
func (inc *trackedIncident) closingWords() (gen.IncidentEvent, string) {
	var after, unwatched string
	if lasted := classify.DowntimeInWords(inc.Incident); lasted != "" {
		after = " after " + lasted
	}
	if seconds := pick.OrZero(pick.Last(inc.Episodes).UnwatchedSeconds); seconds >= 1 {
		unwatched = " Nothing was watching it for another " + classify.SecondsInWords(seconds) + "."
	}
	if ending := *inc.Ending; ending != gen.EndingRecovered && ending != gen.EndingRestarted {
		return gen.IncidentEventDropped, ending.Meaning() + " The trouble ended" + after + ", with no recovery: " + inc.Summary + unwatched
	}
	return gen.IncidentEventRecovered, "It is over" + after + ": " + inc.Summary + unwatched
}
