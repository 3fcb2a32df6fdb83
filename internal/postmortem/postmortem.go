// Package postmortem writes one incident as a Markdown document. Text from the host stays text in it.
package postmortem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

type document struct{ strings.Builder }

func (d *document) line(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

func (d *document) section(title string) { d.line("\n## %s\n", title) }

func formatTime(at stamp.Time) string { return at.Format(time.DateTime) + " UTC" }

// Markdown returns the post-mortem of an incident.
func Markdown(r gen.IncidentRecord) string {
	d := &document{}
	d.outline(r)
	d.episodes(r)
	d.section("Cause")
	for n, f := range r.Evidence.Findings {
		if n > 0 {
			d.line("")
		}
		if len(r.Incident.Episodes) > 1 {
			d.line("### Episode %d\n", f.Episode)
		}
		d.cause(f.Root)
	}
	d.changes(r.Evidence)
	d.actions(r.Evidence.Actions)
	d.section("Timeline")
	for _, t := range r.Incident.Timeline {
		d.line("- %s, %s: %s", formatTime(t.Time), t.Event, escapeText(t.Text))
	}
	return d.String()
}

func (d *document) outline(r gen.IncidentRecord) {
	i := r.Incident
	d.line("# Post-mortem: %s\n", escapeText(classify.SubjectInWords(i.Subject)))
	d.line("- Host: %s", escapeText(r.Host))
	d.line("- Incident: %s, %s", escapeText(i.ID), i.Severity)
	d.line("- What happened: %s", escapeText(i.Summary))
	d.line("- Began: %s", formatTime(i.OpenedAt))
	if i.State == gen.IncidentStateClosed && i.EndedAt != nil {
		d.line("- Ended: %s", strings.TrimSpace(formatTime(*i.EndedAt)+". "+pick.OrZero(i.Ending).Meaning()))
	} else {
		d.line("- It is not over.")
	}
	label := "Downtime"
	if i.Severity != gen.StatusCritical {
		label = "Lasted"
	}
	d.line("- %s: %s", label, cmp.Or(classify.DowntimeInWords(i), "not recorded"))
	d.line("- Sites affected: %s", cmp.Or(strings.Join(pick.Each(i.Sites, escapeText), ", "), "none was seen to fail"))
}

func (d *document) episodes(r gen.IncidentRecord) {
	episodes := r.Incident.Episodes
	if len(episodes) == 0 {
		return
	}
	d.section("Episodes")
	d.line("| | Kind | Severity | From | To | Length | Ending |\n|--:|---|---|---|---|--:|---|")
	for _, e := range episodes {
		to := "goes on"
		if e.To != nil {
			to = formatTime(*e.To)
		}
		d.line("| %d | `%s` | %s | %s | %s | %s | %s |", e.Number, e.Kind, e.Severity, formatTime(e.From), to, classify.SecondsInWords(e.Seconds),
			pick.OrZero(e.Ending))
	}
	if all := pick.Last(episodes).Number; all > int64(len(episodes)) {
		d.line("\nOf %d episodes, %d are listed.", all, len(episodes))
	}
	if len(r.Evidence.Unwatched) > 0 {
		d.line("\nNothing was watching at these times, which are not counted:\n")
	}
	for _, gap := range r.Evidence.Unwatched {
		d.line("- From %s to %s", formatTime(gap.From), formatTime(gap.To))
	}
}

func (d *document) cause(root gen.Root) {
	d.line("`%s`: %s", root.Kind, escapeText(root.Summary))
	if root.Log != nil {
		d.line("\n%s", codeBlock("text", *root.Log))
	}
	if len(root.Facts) > 0 {
		d.line("")
	}
	for _, fact := range root.Facts {
		d.line("- Fact: %s", escapeText(fact))
	}
	if len(root.Effects) > 0 {
		d.line("\nWhat followed:\n")
	}
	for _, effect := range root.Effects {
		d.line("- Because of %s: %s", escapeText(causeOf(effect, root)), escapeText(effect.Summary))
		if effect.Log != nil {
			d.line("  It logged %s", codeSpan(*effect.Log))
		}
	}
}

// causeOf names an effect's direct cause, which for a port would otherwise be a bare number.
func causeOf(effect gen.RootEffects, root gen.Root) string {
	port := gen.Subject{Type: gen.SubjectTypePort, Name: effect.CausedBy}
	if root.Subject == port || slices.ContainsFunc(root.Effects, func(e gen.RootEffects) bool { return e.Subject == port }) {
		return "port " + port.Name
	}
	return effect.CausedBy
}

func (d *document) changes(kept gen.IncidentEvidence) {
	d.section("Changes just before")
	switch {
	case !kept.ChangesRead:
		d.line("They were not looked for.")
	case len(kept.Changes) == 0:
		d.line("None was found in the half hour before it began.")
	default:
		d.line("A change may not be the cause.\n")
	}
	for _, c := range kept.Changes {
		d.line("- %s, %s: %s", formatTime(c.Time), escapeText(c.Subject), escapeText(c.What))
		if c.Diff != nil {
			d.line("\n%s\n", codeBlock("diff", *c.Diff))
		}
	}
	for _, gap := range kept.ChangesNotChecked {
		d.line("\nNot checked: %s. %s", escapeText(gap.What), escapeText(gap.Why))
	}
}

func (d *document) actions(actions []gen.IncidentAction) {
	d.section("Actions")
	if len(actions) == 0 {
		d.line("None was recorded.")
	}
	for _, a := range actions {
		people := "Asked by " + escapeText(a.Who)
		if a.Approver != nil && a.Status == gen.ActionStatusRejected {
			people += ", rejected by " + escapeText(*a.Approver)
		} else if a.Approver != nil {
			people += ", approved by " + escapeText(*a.Approver)
		}
		d.line("- %s, %s: %s. %s", formatTime(a.Time), escapeText(a.What), a.Status,
			strings.TrimSpace(people+". "+escapeText(pick.OrZero(a.Result))))
	}
}
