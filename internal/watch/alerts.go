package watch

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// This file words the alerts.

// endingHeadlines head the alert about an incident that closes.
var endingHeadlines = map[gen.Ending]string{
	gen.EndingRecovered: "Recovered", gen.EndingRestarted: "Restarted after a crash", gen.EndingStopped: "Stopped",
	gen.EndingRemoved: "Removed", gen.EndingReset: "Reset, not running", gen.EndingDropped: "No longer watched",
}

// queueAlert words an alert about an incident, an action or both, and adds it to the outbox. The caller holds the lock.
func (w *Watcher) queueAlert(event gen.IncidentEvent, at time.Time, text string, inc *trackedIncident, action *gate.Action) {
	a := gen.Alert{ID: newID(), Event: event, Time: stamp.At(at), Host: w.Settings.Name, Severity: gen.StatusWarning, Text: text, URL: w.URL}
	if action != nil {
		a.Action = new(action.Report())
		if !w.Gate.Owns(action.AuditRecord) && !gate.IsCall(action.AuditRecord) {
			a.Host = gate.HostOf(action.AuditRecord)
		}
	}
	var headline, about string
	if inc != nil {
		a.Incident = new(inc.Incident)
		a.Finding = new(inc.Finding)
		a.Severity = inc.Severity
		a.Sites = pick.Where(w.overview.Sites, func(s gen.WatchedSite) bool { return slices.Contains(inc.Sites, s.Name) })
		a.Text += modelSkipped(inc.Remediation, event, action)
		headline = strings.ToUpper(string(inc.Finding.Severity))
		about = inc.Subject.Name
		if inc.Subject.Type == gen.SubjectTypeHost || inc.Subject.Type == gen.SubjectTypePort {
			about = strings.ToLower(strings.ReplaceAll(string(inc.Kind), "_", " "))
		}
	} else if len(a.Action.Results) > 0 {
		about = a.Action.Results[0].Target
	}
	switch event {
	case gen.IncidentEventReturned:
		headline += " again"
	case gen.IncidentEventChanged:
		headline = "Now " + headline
		if inc.lostSites != nil {
			headline = "Site failing"
			about = strings.Join(inc.lostSites, ", ")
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
		headline = endingHeadlines[*cmp.Or(inc.Ending, new(gen.EndingDropped))]
	default: // the finding's severity is the headline
	}
	a.Title = fmt.Sprintf("%s on %s: %s", headline, a.Host, about)
	slog.Info(a.Title) // without the text, which in the journal would read as a fault of Guardian's own
	w.Outbox.Add(a)
}

// modelSkipped returns a sentence for an alert about the agent's work if the agent's model could not be asked, and otherwise
// nothing.
func modelSkipped(r gen.Remediation, event gen.IncidentEvent, action *gate.Action) string {
	aboutAgent := event == gen.IncidentEventEscalated || (action != nil && r.Request != nil && action.Is(*r.Request))
	if !aboutAgent || r.ModelError == "" {
		return ""
	}
	return " The agent chose without its model, which could not be asked (" + r.ModelError + ")."
}
