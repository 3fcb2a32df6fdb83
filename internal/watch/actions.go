package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/pick"
	"guardian/internal/triage"
)

// This file follows the audit log, and turns the gate's actions into alerts and lines of a timeline.

// announcesFor reports whether this watcher sends the alerts about a host's actions.
func (w *Watcher) announcesFor(host string) bool {
	return host == w.Key || (w.Adopts != nil && w.Adopts(host))
}

// followAudit turns the gate's new records into alerts, whichever process wrote them. It tells whether the host was changed.
func (w *Watcher) followAudit(ctx context.Context) (changed bool) {
	w.mu.Lock()
	loaded := w.loaded
	announced := w.announced
	pending := w.overview.Pending
	w.mu.Unlock()
	if !loaded {
		return false
	}
	actions, err := w.Gate.ActionsAfter(ctx, announced)
	if err == nil && (len(actions) > 0 || len(pending) > 0 || pending == nil) { // a request also ends by expiring
		pending, err = w.Gate.Pending(ctx)
		pending = slices.DeleteFunc(pending, func(p gen.Waiting) bool { return !w.announcesFor(gate.HostOf(p.Record)) })
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.setFault("The audit log cannot be read", err)
	if err != nil {
		return false
	}
	w.overview.Pending = append([]gen.Waiting{}, pending...) // nil until it has been read
	for _, a := range actions {
		own := w.Gate.Owns(a.AuditRecord)
		w.announced = a.Seq
		if own && a.Event == gen.AuditEventOutcome {
			changed = true
		}
		var inc *trackedIncident
		if own && a.Event != gen.AuditEventControl && a.Tool != gen.FindingSilenceName { // a silence is no fix
			inc = w.tracker.incidentFor(a)
		}
		if inc != nil {
			inc.noteAction(a)
		}
		event, text := describeAction(a)
		if text == "" || !w.announcesFor(gate.HostOf(a.AuditRecord)) {
			continue
		}
		if inc != nil {
			inc.addToTimeline(event, a.Time.Time, text)
		}
		w.queueAlert(event, a.Time.Time, text, inc, &a)
	}
	return changed
}

// describeAction returns the event and the text of the alert about an audit record. The text is empty if the record needs no alert.
func describeAction(a gate.Action) (gen.IncidentEvent, string) {
	if event, text := describeSilence(a); text != "" {
		return event, text
	}
	what := inOneLine(a)
	switch a.Event {
	case gen.AuditEventAsked:
		approve := hint.Quoted("approve", a.ID)
		return gen.IncidentEventApproval, fmt.Sprintf("Asked by %s: %s. Answer in the dashboard, or with %s.", a.Who, what, approve)
	case gen.AuditEventRejected:
		return gen.IncidentEventRemediation, strings.TrimSpace(fmt.Sprintf("Rejected by %s: %s. %s", *a.Approver, what, pick.OrZero(a.Reason)))
	case gen.AuditEventOutcome:
		text := outcomeInWords(a) + "Asked by " + a.Who
		if a.Approver != nil {
			text += ", approved by " + *a.Approver
		}
		return gen.IncidentEventRemediation, text + "."
	default:
		return "", ""
	}
}

func inOneLine(a gate.Action) string {
	return strings.NewReplacer(":\n", ": ", "\n  ", "; ", "\n", "; ").Replace(a.InWords())
}

// outcomeInWords says how each step of an action ended. The text ends with a space.
func outcomeInWords(a gate.Action) (text string) {
	for i, o := range a.Outcomes {
		text += fmt.Sprintf("%s: %s. ", a.Steps[i].Name, strings.TrimSuffix(*cmp.Or(o.Error, o.Action, new(string(o.Status))), "."))
		if len(o.Diagnosis) > 0 && !strings.Contains(text, o.Diagnosis[0].Summary) {
			text += o.Diagnosis[0].Summary + " "
		} else if o.Success && o.Verified != nil && o.Verified.Finding != gen.VerificationFindingNone {
			text += o.Verified.Finding.Meaning() + " "
		}
	}
	return text
}

// incidentFor finds the incident that an action was for: by its earlier records, by the agent's request, by its finding's fix, by its
// subject, or by what suffers from it.
func (tr *tracker) incidentFor(a gate.Action) *trackedIncident {
	if known := pick.First(tr.incidents, func(inc *trackedIncident) bool { return inc.hasAction(a.ID) }); known != nil {
		return known
	}
	for _, fits := range []func(*trackedIncident) bool{
		func(inc *trackedIncident) bool {
			return inc.Remediation.Request != nil && a.Is(*inc.Remediation.Request)
		},
		func(inc *trackedIncident) bool {
			return inc.latest.Fix != nil && a.Is(gate.RequestOf(inc.latest.Fix.NextStep))
		},
		func(inc *trackedIncident) bool {
			return slices.ContainsFunc(a.Steps, func(s gen.Step) bool { return s.Name == inc.Subject.Name })
		},
		func(inc *trackedIncident) bool { return touches(a, triage.Flatten([]gen.Root{inc.latest})...) },
	} {
		for _, inc := range tr.incidents {
			if (inc.State != gen.IncidentStateClosed || pick.OrZero(inc.Remediation.Waiting) == a.ID) && fits(inc) {
				return inc
			}
		}
	}
	return nil
}
