package watch

import (
	"slices"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/triage"
)

// This file applies silences to incidents. docs/watch.md#silences has the rules.
//
// An incident's Withheld is the alert that is due once nothing mutes it. It is stored, so a restart loses none. If it is opened or
// returned, people do not know that the incident is open.

// A silenceState is what the latest triage says of silences. Only the polling goroutine writes it, under the lock.
type silenceState struct {
	silences []gen.Silence
	roots    []gen.Root
}

// covering returns the silence that covers a finding, or that covers the root cause of which it is an effect.
func (state silenceState) covering(f gen.Finding) *gen.Silence {
	if s := triage.SilenceOver(state.silences, f); s != nil || len(state.silences) == 0 {
		return s
	}
	if slices.ContainsFunc(state.roots, func(root gen.Root) bool { return keyOf(root.Finding) == keyOf(f) }) {
		return nil
	}
	for _, root := range state.roots {
		if slices.ContainsFunc(root.Effects, func(effect gen.RootEffects) bool { return keyOf(effect.Finding) == keyOf(f) }) {
			return triage.SilenceOver(state.silences, root.Finding)
		}
	}
	return nil
}

// silenceHasEnded reports whether a silence has run out. A triage is then due, so that what is alerted at its end is fresh.
func (w *Watcher) silenceHasEnded() bool {
	now := stamp.At(w.Now())
	return slices.ContainsFunc(w.silences.silences, func(s gen.Silence) bool { return !s.Until.After(now.Time) })
}

// applySilences marks the incidents that a triage's silences cover. It must run before the tracker sees that triage. The caller
// holds the lock.
func (w *Watcher) applySilences(r gen.HostTriageResult) {
	w.silences = silenceState{r.Muted, r.Findings}
	w.overview.Muted = r.Muted
	for _, inc := range w.tracker.incidents {
		w.updateMuted(inc)
	}
}

// updateMuted sets or clears an incident's silence, and notes a change in its timeline.
func (w *Watcher) updateMuted(inc *trackedIncident) {
	var s *gen.Silence
	if inc.State != gen.IncidentStateClosed {
		s = w.silences.covering(inc.Finding.Finding)
	}
	switch {
	case s == nil && inc.Muted == nil:
	case s == nil && inc.State == gen.IncidentStateClosed:
		inc.version++
	case s == nil:
		inc.addToTimeline(gen.IncidentEventUnsilenced, w.Now(), "No silence covers it any more.")
	case inc.Muted == nil || inc.Muted.ID != s.ID:
		inc.addToTimeline(gen.IncidentEventSilenced, w.Now(), "Alerts are muted "+triage.SilenceInWords(*s)+". Asked by "+s.Who+".")
	}
	inc.Muted = s
	if s != nil && inc.Withheld == nil {
		inc.Withheld = new(gen.IncidentEventUnsilenced)
	}
}

// withholdIfMuted reports whether an alert about an incident must be held back, and notes what to send once the silence ends. The
// caller holds the lock.
func (w *Watcher) withholdIfMuted(event gen.IncidentEvent, inc *trackedIncident) bool {
	unannounced := inc.Withheld != nil && (*inc.Withheld == gen.IncidentEventOpened || *inc.Withheld == gen.IncidentEventReturned)
	switch {
	case unannounced: // which goes for its end too
		return true
	case inc.isLoneCrash() && w.silences.covering(inc.Finding.Finding) != nil:
		inc.Withheld = new(gen.IncidentEventOpened)
		return true
	case inc.State == gen.IncidentStateClosed: // whoever was told of it is told that it is over
		inc.Withheld, inc.Muted = nil, nil
		return false
	case inc.Withheld != nil:
		inc.Withheld = new(gen.IncidentEventChanged)
		return true
	case w.silences.covering(inc.Finding.Finding) != nil:
		inc.Withheld = &event
		return true
	}
	return false
}

// isLoneCrash reports whether an incident was over before a triage saw it. The news of its end is the first that people hear of it.
func (inc *trackedIncident) isLoneCrash() bool {
	return len(inc.Episodes) == 1 && pick.OrZero(inc.Ending) == gen.EndingRestarted
}

// alertUnmuted sends alerts for the incidents that have outlasted their silence. It must run after the tracker has seen a triage.
// The caller holds the lock.
func (w *Watcher) alertUnmuted() {
	for _, inc := range w.tracker.incidents {
		w.updateMuted(inc)
		if inc.Muted != nil || inc.Withheld == nil || inc.State != gen.IncidentStateOpen {
			continue
		}
		event := *inc.Withheld
		inc.Withheld, inc.Finding.MutedUntil = nil, nil
		inc.version++
		w.queueAlert(event, w.Now(), inc.Summary+" It began at "+inc.OpenedAt.String()+", and is no longer muted.", inc, nil)
	}
}

// describeSilence words the alert that a silence was made or ended. It gives no text for any other record.
func describeSilence(a gate.Action) (gen.IncidentEvent, string) {
	s, ended, found := gate.SilenceIn(a.AuditRecord)
	switch {
	case !found:
		return "", ""
	case ended:
		return gen.IncidentEventUnsilenced, "The silence for " + triage.SilenceScope(s) + " was ended by " + s.Who + "."
	}
	text := "Alerts are muted " + triage.SilenceInWords(s) + ". Asked by " + s.Who
	if s.Approver != nil {
		text += ", approved by " + *s.Approver
	}
	return gen.IncidentEventSilenced, text + "."
}

// silenceHeadline heads the alert about a silence, or about an incident that has outlasted one.
func silenceHeadline(event gen.IncidentEvent, severity string) string {
	switch {
	case event == gen.IncidentEventSilenced:
		return "Silenced"
	case severity == "":
		return "Silence ended"
	}
	return "Still " + severity
}
