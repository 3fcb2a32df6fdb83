// Package alert delivers news to webhooks, Slack and ntfy, through an outbox that outlasts the process. docs/alerts.md has the rules.
package alert

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/redact"
)

// A destination is a URL that is never shown, since it is often the only secret.
type destination struct{ url, token string }

func resolve(name string, d gen.Destination, getenv func(string) string) (destination, error) {
	address, token, err := config.Address(d, getenv)
	if err != nil {
		return destination{}, fmt.Errorf("alerts: %s: %w", name, err)
	}
	return destination{address.String(), token}, nil
}

// A refusal is an answer other than success.
type refusal struct {
	status int
	wait   time.Duration // that it asked for
}

func (r refusal) Error() string {
	return fmt.Sprintf("it answered HTTP %d %s", r.status, http.StatusText(r.status))
}

// ofContent tells that the endpoint works and objects to this one message.
func (r refusal) ofContent() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusUnprocessableEntity
}

// send follows no redirect, which would turn a POST into a GET and pass for a success.
func (d destination) send(ctx context.Context, method string, header http.Header, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, limit.AlertAttemptTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, d.url, bytes.NewReader(body))
	if err != nil {
		return inWords(err)
	}
	if request.Header, request.Close = header, true; d.token != "" {
		header.Set("Authorization", "Bearer "+d.token)
	}
	header.Set("User-Agent", "guardian")
	response, err := (&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}).Do(request)
	if err != nil {
		return inWords(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, limit.AlertAnswerBytes)) // the status stands even if the text is cut off
	if response.StatusCode/100 == 2 {
		return ignoredPing(string(answer))
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	seconds = min(seconds, int(limit.AlertRetryAfter.Seconds()))
	return refusal{response.StatusCode, time.Duration(seconds) * time.Second}
}

// ignoredPing reads the answers with which healthchecks.io says, under the status 200, that it has recorded nothing.
func ignoredPing(answer string) error {
	switch strings.TrimSpace(answer) {
	case "OK (not found)":
		return errors.New("it knows no check at that address")
	case "OK (rate limited)":
		return errors.New("it ignored the request, because too many are sent")
	}
	return nil
}

func inWords(err error) error {
	var name *net.DNSError
	var certificate *tls.CertificateVerificationError
	switch gap := evidence.GapOf(err); {
	case errors.As(err, &name):
		return errors.New("its name does not resolve")
	case errors.As(err, &certificate):
		return errors.New("its certificate is not trusted")
	case gap == gen.GapRefused, gap == gen.GapTimedOut:
		return errors.New("it " + gap.Meaning())
	}
	return errors.New("the connection failed")
}

// encode gives the headers and the body of an alert in a format.
func encode(format gen.AlertSettingsEndpointsFormat, a *gen.Alert) (http.Header, []byte) {
	header := http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {a.ID}}
	var body any = a
	switch format {
	case gen.AlertSettingsEndpointsFormatJSON: // the whole alert
	case gen.AlertSettingsEndpointsFormatSlack:
		body = slackMessage{Text: forSlack(a.Title + "\n" + details(a, limit.AlertSlackBytes))}
	case gen.AlertSettingsEndpointsFormatNtfy:
		priority, tag := ntfyLook(a)
		header.Set("Content-Type", "text/plain; charset=utf-8")
		header.Set("Title", mime.BEncoding.Encode("utf-8", redact.Line(a.Title)))
		header.Set("Priority", priority)
		if header.Set("Tags", tag); a.URL != nil {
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

// isOldNews tells an alert whose finding an earlier one has told of. That of a crash is the only one about it.
func isOldNews(a *gen.Alert) bool {
	return (a.Event == gen.IncidentEventRecovered || a.Event == gen.IncidentEventDropped) && !isCrash(a)
}

func isCrash(a *gen.Alert) bool {
	return a.Incident != nil && pick.OrZero(a.Incident.Ending) == gen.EndingRestarted
}

func details(a *gen.Alert, most int) string {
	lines := []string{a.Text}
	if f := a.Finding; f != nil && a.Action == nil && !isOldNews(a) {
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

func ntfyLook(a *gen.Alert) (priority, tag string) {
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
