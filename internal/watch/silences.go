package watch

import (
	"slices"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/triage"
)

// What a silence does to incidents. docs/silences.md has the rules.
//
// An incident's Withheld is the alert that is due once nothing mutes it. It is stored, so a restart loses none. If it is opened or
// returned, people do not know that the incident is open.

// muting is what the latest triage says of silences. Only the polling goroutine writes it, under the lock.
type muting struct {
	silences []gen.Silence
	roots    []gen.Root
}

// over is the silence that covers a finding, or the root cause of which it has turned out to be an effect.
func (m muting) over(f gen.Finding) *gen.Silence {
	if s := triage.SilenceOver(m.silences, f); s != nil || len(m.silences) == 0 {
		return s
	}
	if slices.ContainsFunc(m.roots, func(root gen.Root) bool { return keyOf(root.Finding) == keyOf(f) }) {
		return nil
	}
	for _, root := range m.roots {
		if slices.ContainsFunc(root.Effects, func(effect gen.RootEffects) bool { return keyOf(effect.Finding) == keyOf(f) }) {
			return triage.SilenceOver(m.silences, root.Finding)
		}
	}
	return nil
}

// silenceHasEnded tells that a triage is due, so that what is alerted at the end of a silence is fresh.
func (w *Watcher) silenceHasEnded() bool {
	now := stamp.At(w.Now())
	return slices.ContainsFunc(w.muting.silences, func(s gen.Silence) bool { return !s.Until.After(now.Time) })
}

// takeSilences comes before the book sees a triage. The caller holds the lock.
func (w *Watcher) takeSilences(r gen.HostTriageResult) {
	w.muting, w.overview.Muted = muting{r.Muted, r.Findings}, r.Muted
	for _, e := range w.book.entries {
		w.mark(e)
	}
}

// mark keeps an incident's own note of its silence up to date.
func (w *Watcher) mark(e *entry) {
	var s *gen.Silence
	if e.State != gen.IncidentStateClosed {
		s = w.muting.over(e.Finding.Finding)
	}
	switch {
	case s == nil && e.Muted == nil:
	case s == nil && e.State == gen.IncidentStateClosed:
		e.version++
	case s == nil:
		e.record(gen.IncidentEventUnsilenced, w.Now(), "No silence covers it any more.")
	case e.Muted == nil || e.Muted.ID != s.ID:
		e.record(gen.IncidentEventSilenced, w.Now(), "Alerts are muted "+triage.SilenceInWords(*s)+". Asked by "+s.Who+".")
	}
	if e.Muted = s; s != nil && e.Withheld == nil {
		e.Withheld = new(gen.IncidentEventUnsilenced)
	}
}

// withholds tells whether an incident's news is not to be sent now. The caller holds the lock.
func (w *Watcher) withholds(event gen.IncidentEvent, e *entry) bool {
	unannounced := e.Withheld != nil && (*e.Withheld == gen.IncidentEventOpened || *e.Withheld == gen.IncidentEventReturned)
	switch {
	case unannounced: // which goes for its end too
		return true
	case e.isLoneCrash() && w.muting.over(e.Finding.Finding) != nil:
		e.Withheld = new(gen.IncidentEventOpened)
		return true
	case e.State == gen.IncidentStateClosed: // whoever was told of it is told that it is over
		e.Withheld, e.Muted = nil, nil
		return false
	case e.Withheld != nil:
		e.Withheld = new(gen.IncidentEventChanged)
		return true
	case w.muting.over(e.Finding.Finding) != nil:
		e.Withheld = &event
		return true
	}
	return false
}

// isLoneCrash tells an incident that was over before a triage saw it. The news of its end is the first that people hear of it.
func (e *entry) isLoneCrash() bool {
	return len(e.Episodes) == 1 && pick.OrZero(e.Ending) == gen.EndingRestarted
}

// alertUnmuted comes after the book has seen a triage, and alerts the trouble that has outlasted its silence. The caller holds the lock.
func (w *Watcher) alertUnmuted() {
	for _, e := range w.book.entries {
		if w.mark(e); e.Muted != nil || e.Withheld == nil || e.State != gen.IncidentStateOpen {
			continue
		}
		event := *e.Withheld
		e.Withheld, e.Finding.MutedUntil = nil, nil
		e.version++
		w.alert(event, w.Now(), e.Summary+" It began at "+e.OpenedAt.String()+", and is no longer muted.", e, nil)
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
