package llm

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/redact"
)

// A failure is an error that the server reported.
type failure struct {
	status     int
	message    string
	retryAfter error // nil, or the pause that it asked for
}

// busy reports whether the failure is a rate limit or an overload, which may pass.
func (f *failure) busy() bool {
	const overloaded = 529 // Anthropic's
	return f.status == http.StatusTooManyRequests || f.status == http.StatusServiceUnavailable || f.status == overloaded
}

func (f *failure) Unwrap() error { return f.retryAfter }

func (f *failure) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", f.status, http.StatusText(f.status)))
	return strings.TrimSuffix(status+": "+f.message, ": ")
}

func newFailure(response *http.Response, body []byte) *failure {
	status := response.StatusCode
	message := messageIn(body)
	text := strings.TrimSpace(string(body))
	switch {
	case status/100 == 3:
		message = "redirects are not followed; give the final URL"
	case message == "" && !strings.HasPrefix(text, "<"): // a proxy's HTML page says no more than its status
		message = text
	}
	f := &failure{status: status, message: message}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		f.retryAfter = backoff.RetryAfter(int(seconds))
	}
	return f
}

// messageIn returns the message of an error body, or "". Ollama passes on its runner's error body as a string, hence the loop.
func messageIn(body []byte) (message string) {
	for range 4 {
		var outer struct {
			Error   jsontext.Value `json:"error"`
			Message string         `json:"message"`
		}
		if unmarshal(body, &outer) != nil {
			break
		}
		message = cmp.Or(outer.Message, message)
		body = outer.Error
		if text := stringIn(body); text != "" && outer.Message == "" {
			message, body = text, []byte(text)
		}
	}
	return message
}

func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

// A printableError has a safe text, and keeps its cause for errors.Is.
type printableError struct {
	text  string
	cause error
}

func (e *printableError) Error() string { return e.text }
func (e *printableError) Unwrap() error { return e.cause }

// printable returns an error as one line without secrets. It hides them even in the server's words, since servers do quote
// the key that they reject.
func (c *Client) printable(err error) error {
	return &printableError{c.name + ": " + redact.Line(err.Error(), c.secrets()...), err}
}

func (c *Client) secrets() []string {
	secrets := []string{c.key, url.QueryEscape(c.key), c.endpoint.RawQuery}
	if user := c.endpoint.User; user != nil {
		password, _ := user.Password()
		basicAuth := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		secrets = append(secrets, user.String(), user.Username(), password, basicAuth)
	}
	for _, values := range c.endpoint.Query() {
		for _, value := range values {
			if len(value) > 3 { // to hide a value such as 1 would garble the status
				secrets = append(secrets, value, url.QueryEscape(value))
			}
		}
	}
	return secrets
}
