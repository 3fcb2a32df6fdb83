package prometheus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/redact"
)

var (
	errInvalid = errors.New("its answer is not that of Prometheus")
	errRefused = errors.New("it refused the query")
)

// An api makes the requests of one reading.
type api struct {
	client   *http.Client
	base     *url.URL // net/http sends its user and password as basic auth, unless there is a token
	token    string
	at       float64 // Prometheus's time of the first sample, at which every later query is evaluated
	warnings []string
}

// query runs an instant query, and calls each for every sample as it arrives. The labels are valid only during the call.
func (a *api) query(ctx context.Context, expression string, each func(labels, float64)) error {
	form := url.Values{"query": {expression}}
	if a.at != 0 {
		form.Set("time", strconv.FormatFloat(a.at, 'f', 3, 64))
	}
	if deadline, bounded := ctx.Deadline(); bounded { // so that Prometheus stops working when nobody waits
		form.Set("timeout", strconv.FormatFloat(max(0.001, time.Until(deadline).Seconds()), 'f', 3, 64))
	}
	return a.ask(ctx, http.MethodPost, "query", form, vector(func(l labels, at, value float64) {
		a.at = at
		each(l, value)
	}))
}

// indexForm returns the form of a request to the index about past series. Such a request reads no samples.
func (a *api) indexForm(selector string) url.Values {
	start := max(0, a.at-limit.PrometheusLookBack.Seconds())
	return url.Values{"match[]": {selector}, "start": {strconv.FormatFloat(start, 'f', 0, 64)}}
}

// ask makes one request, and streams the data of its answer to the given reader.
func (a *api) ask(ctx context.Context, method, path string, form url.Values, data func(*jsontext.Decoder) error) error {
	address := a.base.JoinPath("api/v1", path)
	body := form.Encode()
	if method == http.MethodGet {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+body, "&")
		body = ""
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), strings.NewReader(body))
	if err != nil {
		return errors.New("its URL cannot be requested")
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if a.token != "" {
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	response, err := a.client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err // without the URL
	}
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()

	// The largest answer is that about disks, with five series for each mount.
	limited := &io.LimitedReader{R: response.Body, N: limit.PrometheusAnswerBytes}
	e, err := readEnvelope(limited, data)
	for _, warning := range e.warnings {
		a.warn(warning)
	}
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("it answered %d: %w", status, fs.ErrPermission)
	case e.errorType == "timeout":
		return fmt.Errorf("%s: %w", a.safe(e.error), context.DeadlineExceeded)
	case e.errorType == "bad_data":
		return fmt.Errorf("%w: %s", errRefused, a.safe(e.error))
	case e.error != "":
		return fmt.Errorf("it answered %d: %s", status, a.safe(e.error))
	case status != http.StatusOK:
		return fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err != nil && limited.N == 0:
		return document.ErrTooLarge
	case err != nil:
		return errInvalid
	}
	return nil
}

func (a *api) warn(text string) {
	if len(a.warnings) < limit.PrometheusWarnings {
		a.warnings = append(a.warnings, a.safe(text))
	}
}

// safe returns text from the server as one line without secrets, since the server may echo what it was sent.
func (a *api) safe(text string) string {
	password, _ := a.base.User.Password()
	return redact.Line(text, a.token, password)
}
