package alert

import (
	"fmt"
	"mime"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
	"guardian/internal/redact"
)

// This file writes an alert in each endpoint's format.

// encode returns the headers and the body of an alert in a format.
func encode(format gen.AlertSettingsEndpointsFormat, a *gen.Alert) (http.Header, []byte) {
	header := http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {a.ID}}
	var body any = a
	switch format {
	case gen.AlertSettingsEndpointsFormatJSON: // the whole alert
	case gen.AlertSettingsEndpointsFormatSlack:
		body = slackMessage{Text: forSlack(a.Title + "\n" + details(a, limit.AlertSlackBytes))}
	case gen.AlertSettingsEndpointsFormatNtfy:
		priority, tag := ntfyStyle(a)
		header.Set("Content-Type", "text/plain; charset=utf-8")
		header.Set("Title", mime.BEncoding.Encode("utf-8", redact.Line(a.Title)))
		header.Set("Priority", priority)
		header.Set("Tags", tag)
		if a.URL != nil {
			header.Set("Click", *a.URL)
		}
		return header, []byte(details(a, limit.AlertNtfyBytes))
	}
	text, _ := json.Marshal(body, jsontext.AllowInvalidUTF8(true)) // it holds nothing that cannot be encoded
	return header, text
}

type slackMessage struct {
	Text        string `json:"text"`
	Markdown    bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
}

// forSlack keeps text from the host from becoming a link or a mention. Mattermost and Discord, which take the same
// message, have no escape for a mention, so a zero-width space breaks it.
func forSlack(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b", "](", "]\u200b(").Replace(text)
}

// closesKnownIncident reports whether an alert ends an incident whose finding an earlier alert has described. A crash has only one
// alert.
func closesKnownIncident(a *gen.Alert) bool {
	return (a.Event == gen.IncidentEventRecovered || a.Event == gen.IncidentEventDropped) && !isCrash(a)
}

func isCrash(a *gen.Alert) bool {
	return a.Incident != nil && pick.OrZero(a.Incident.Ending) == gen.EndingRestarted
}

// details returns the body of an alert for a person, with its findings and sites cut to most bytes.
func details(a *gen.Alert, most int) string {
	lines := []string{a.Text}
	if f := a.Finding; f != nil && a.Action == nil && !closesKnownIncident(a) {
		for _, e := range f.Effects {
			lines = append(lines, "And so: "+e.Summary)
		}
		if f.Log != nil {
			lines = append(lines, "Log: "+*f.Log)
		}
		if f.Fix != nil {
			lines = append(lines, "Guardian has a fix for it: "+*f.Fix.Tool+".")
		} else if f.Next.Command != nil {
			lines = append(lines, "Next: "+*f.Next.Command)
		}
	}
	for _, site := range a.Sites {
		line := "Site " + site.Name + ": " + string(site.State)
		if site.HTTPStatus != nil && site.ResponseMS != nil {
			line += fmt.Sprintf(", HTTP %d in %d ms", *site.HTTPStatus, *site.ResponseMS)
		}
		lines = append(lines, line)
	}
	text := redact.Shorten(strings.Join(lines, "\n"), most) + "\nAt " + a.Time.String()
	if a.URL != nil {
		text += "\n" + *a.URL
	}
	return text
}

// ntfyStyle returns the priority and the emoji tag of an alert in ntfy.
func ntfyStyle(a *gen.Alert) (priority, tag string) {
	switch {
	case a.Event == gen.IncidentEventRecovered && !isCrash(a):
		return "default", "white_check_mark"
	case a.Event == gen.IncidentEventRemediation:
		return "default", "wrench"
	case a.Event == gen.IncidentEventApproval:
		return "high", "question"
	case a.Event == gen.IncidentEventEscalated:
		return "urgent", "sos"
	case a.Severity == gen.StatusCritical:
		return "high", "rotating_light"
	}
	return "default", "warning"
}
