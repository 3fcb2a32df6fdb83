package watch

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/triage"
)

// What becomes an alert, and in what words.

// endingHeadlines are for an incident that closes.
var endingHeadlines = map[gen.Ending]string{
	gen.EndingRecovered: "Recovered", gen.EndingRestarted: "Restarted after a crash", gen.EndingStopped: "Stopped",
	gen.EndingRemoved: "Removed", gen.EndingReset: "Reset, not running", gen.EndingDropped: "No longer watched",
}

func (w *Watcher) alert(event gen.IncidentEvent, at time.Time, text string, of *entry, action *gate.Action) {
	a := gen.Alert{ID: newID(), Event: event, Time: stamp.At(at), Host: w.Settings.Name, Severity: gen.StatusWarning, Text: text, URL: w.URL}
	if action != nil {
		if a.Action = new(action.Report()); !w.Gate.Owns(action.AuditRecord) && !gate.IsCall(action.AuditRecord) {
			a.Host = gate.HostOf(action.AuditRecord)
		}
	}
	var headline, about string
	if of != nil {
		a.Incident, a.Finding, a.Severity = new(of.Incident), new(of.Finding), of.Severity
		a.Sites = pick.Where(w.overview.Sites, func(s gen.WatchedSite) bool { return slices.Contains(of.Sites, s.Name) })
		a.Text += modelSkipped(of.Remediation, event, action)
		headline, about = strings.ToUpper(string(of.Finding.Severity)), of.Subject.Name
		if of.Subject.Type == gen.SubjectTypeHost || of.Subject.Type == gen.SubjectTypePort {
			about = strings.ToLower(strings.ReplaceAll(string(of.Kind), "_", " "))
		}
	} else if len(a.Action.Results) > 0 {
		about = a.Action.Results[0].Target
	}
	switch event {
	case gen.IncidentEventReturned:
		headline += " again"
	case gen.IncidentEventChanged:
		headline = "Now " + headline
		if of.lostSites != nil {
			headline, about = "Site failing", strings.Join(of.lostSites, ", ")
		}
	case gen.IncidentEventApproval:
		headline = "Approval needed"
	case gen.IncidentEventRemediation:
		headline = "Fix " + strings.ToLower(string(a.Action.Status))
	case gen.IncidentEventSilenced, gen.IncidentEventUnsilenced:
		headline = silenceHeadline(event, headline)
	case gen.IncidentEventEscalated:
		headline = "A person is needed"
	case gen.IncidentEventRecovered, gen.IncidentEventDropped:
		headline = endingHeadlines[*cmp.Or(of.Ending, new(gen.EndingDropped))]
	default: // the finding's severity is the headline
	}
	a.Title = fmt.Sprintf("%s on %s: %s", headline, a.Host, about)
	slog.Info(a.Title) // without the text, which in the journal would read as a fault of Guardian's own
	w.Outbox.Add(a)
}

// modelSkipped is a sentence for an alert about the agent's work, if its model had no part in that.
func modelSkipped(r gen.Remediation, event gen.IncidentEvent, action *gate.Action) string {
	aboutAgent := event == gen.IncidentEventEscalated || (action != nil && r.Request != nil && action.Is(*r.Request))
	if !aboutAgent || r.ModelError == "" {
		return ""
	}
	return " The agent chose without its model, which could not be asked (" + r.ModelError + ")."
}

func (w *Watcher) speaksFor(host string) bool {
	return host == w.Key || (w.Adopts != nil && w.Adopts(host))
}

// followAudit turns the gate's new records into alerts, whichever process wrote them. It tells whether the host was changed.
func (w *Watcher) followAudit(ctx context.Context) (changed bool) {
	w.mu.Lock()
	loaded, announced, pending := w.loaded, w.announced, w.overview.Pending
	if w.mu.Unlock(); !loaded {
		return false
	}
	actions, err := w.Gate.Since(ctx, announced)
	if err == nil && (len(actions) > 0 || len(pending) > 0 || pending == nil) { // a request also ends by expiring
		pending, err = w.Gate.Pending(ctx)
		pending = slices.DeleteFunc(pending, func(p gen.Waiting) bool { return !w.speaksFor(gate.HostOf(p.Record)) })
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fault("The audit log cannot be read", err); err != nil {
		return false
	}
	w.overview.Pending = append([]gen.Waiting{}, pending...) // nil until it has been read
	for _, a := range actions {
		own := w.Gate.Owns(a.AuditRecord)
		w.announced, changed = a.Seq, changed || (own && a.Event == gen.AuditEventOutcome)
		var of *entry
		if own && a.Event != gen.AuditEventControl && a.Tool != gen.FindingSilenceName { // a silence is no fix
			of = w.book.about(a)
		}
		if of != nil {
			of.noteAction(a)
		}
		event, text := describe(a)
		if text == "" || !w.speaksFor(gate.HostOf(a.AuditRecord)) {
			continue
		}
		if of != nil {
			of.record(event, a.Time.Time, text)
		}
		w.alert(event, a.Time.Time, text, of, &a)
	}
	return changed
}

// describe gives no text for a record that is no news.
func describe(a gate.Action) (gen.IncidentEvent, string) {
	if event, text := describeSilence(a); text != "" {
		return event, text
	}
	what := inOneLine(a)
	switch a.Event {
	case gen.AuditEventAsked:
		approve := hint.Quoted("approve", a.ID)
		return gen.IncidentEventApproval, fmt.Sprintf("Asked by %s: %s. Answer in the dashboard, or with %s.", a.Who, what, approve)
	case gen.AuditEventRejected:
		return gen.IncidentEventRemediation, strings.TrimSpace(fmt.Sprintf("Rejected by %s: %s. %s", *a.Approver, what, *cmp.Or(a.Reason, new(""))))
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

// outcomeInWords ends with a space.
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

// about finds the incident that an action was for: by its earlier records, by the agent's request, by its finding's fix, by its
// subject, or by what suffers from it.
func (b *book) about(a gate.Action) *entry {
	if known := pick.First(b.entries, func(e *entry) bool { return e.hasAction(a.ID) }); known != nil {
		return known
	}
	for _, fits := range []func(*entry) bool{
		func(e *entry) bool { return e.Remediation.Request != nil && a.Is(*e.Remediation.Request) },
		func(e *entry) bool { return e.latest.Fix != nil && a.Is(gate.RequestOf(e.latest.Fix.NextStep)) },
		func(e *entry) bool {
			return slices.ContainsFunc(a.Steps, func(s gen.Step) bool { return s.Name == e.Subject.Name })
		},
		func(e *entry) bool { return touches(a, triage.Flatten([]gen.Root{e.latest})...) },
	} {
		for _, e := range b.entries {
			if (e.State != gen.IncidentStateClosed || *cmp.Or(e.Remediation.Waiting, new("")) == a.ID) && fits(e) {
				return e
			}
		}
	}
	return nil
}
