// Package alert delivers news to webhooks, Slack and ntfy, through an outbox that outlasts the process. docs/watch.md#alerts has the rules.
package alert

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/evidence"
)

// A destination is an endpoint's URL and token. The URL is never shown, since it is often the only secret.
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

// rejectsContent reports whether the endpoint works and objects only to this one message.
func (r refusal) rejectsContent() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusUnprocessableEntity
}

// send makes one request. It follows no redirect, which would turn a POST into a GET and pass for a success.
func (d destination) send(ctx context.Context, method string, header http.Header, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, limit.AlertAttemptTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, d.url, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header, request.Close = header, true
	if d.token != "" {
		header.Set("Authorization", "Bearer "+d.token)
	}
	header.Set("User-Agent", "guardian")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return withoutURL(err)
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

// withoutURL replaces a failure to connect with fixed words, since the error itself would show the URL.
func withoutURL(err error) error {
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
