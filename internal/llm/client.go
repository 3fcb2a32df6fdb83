package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"guardian/gen/limit"
)

// A Client asks one model. It is safe for concurrent use.
type Client struct {
	name       string
	provider   provider
	endpoint   *url.URL
	key        string
	timeout    time.Duration
	firstPause time.Duration // before a busy provider is tried again
	http       http.Client
	accepted   atomic.Pointer[parameters] // the last that the model took, so that only the first Ask pays for retries
}

// Name returns "provider/model".
func (c *Client) Name() string { return c.name }

// Ask sends the request at temperature 0, or at the model's own if it takes no other. A refusal is an error. An error is one
// short line, without the key or the URL's credentials and query.
func (c *Client) Ask(ctx context.Context, r Request) (Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("no answer within %s: %w", c.timeout, context.DeadlineExceeded))
	defer cancel()
	body, err := c.negotiate(ctx, r)
	if err != nil {
		return Reply{}, c.printable(err)
	}
	reply, err := c.provider.read(body, len(r.Tools) > 0)
	if err != nil {
		return Reply{}, c.printable(err)
	}
	return reply, nil
}

// negotiate sends the request, and sends it again without each parameter that the model refuses.
func (c *Client) negotiate(ctx context.Context, r Request) ([]byte, error) {
	p := *c.accepted.Load()
	for {
		payload, err := c.provider.encode(p.adapt(r), p)
		if err != nil {
			return nil, fmt.Errorf("encoding the request: %w", err)
		}
		body, err := c.postWithRetries(ctx, payload)
		if err == nil {
			c.accepted.Store(&p)
			return body, nil
		}
		f, refused := errors.AsType[*failure](err)
		if !refused {
			return nil, err
		}
		fewer, changed := p.without(f)
		if !changed {
			return nil, err
		}
		p = fewer
	}
}

// postWithRetries tries a busy provider again, after a growing pause or the one that it asks for. It starts no pause that would
// outlast the deadline, so that the error is the provider's own.
func (c *Client) postWithRetries(ctx context.Context, payload []byte) ([]byte, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = c.firstPause
	pauses.Multiplier = 2
	deadline, _ := ctx.Deadline()
	return backoff.Retry(ctx, func() ([]byte, error) {
		body, err := c.post(ctx, payload)
		if f, refused := errors.AsType[*failure](err); refused && f.busy() {
			return nil, err
		}
		return body, backoff.Permanent(err)
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(limit.ModelAttempts), backoff.WithMaxElapsedTime(time.Until(deadline)))
}

func (c *Client) post(ctx context.Context, payload []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(payload))
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	c.provider.headers(request.Header, c.key)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, limit.ModelAnswerBytes+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, newFailure(response, body)
	case err != nil:
		return nil, fmt.Errorf("reading the answer: %w", err)
	case len(body) > limit.ModelAnswerBytes:
		return nil, fmt.Errorf("the answer is larger than %d MiB", limit.ModelAnswerBytes>>20)
	}
	return body, nil
}

// read decodes an answer, looks for tool calls in its text if it has none of its own, and drops the model's thinking.
func (p provider) read(body []byte, hadTools bool) (Reply, error) {
	reply, err := p.decode(body)
	if errors.Is(err, errNoReply) {
		if message := messageIn(body); message != "" { // a gateway may send 200 before the model behind it fails
			err = &failure{status: http.StatusOK, message: message}
		}
	}
	if err != nil {
		return Reply{}, err
	}
	if hadTools && len(reply.Calls) == 0 {
		reply.Calls = CallsIn(reply.Text)
	}
	reply.Text = strings.TrimSpace(withoutThinking(reply.Text))
	return reply, nil
}
