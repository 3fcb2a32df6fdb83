package docker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/moby/moby/api/types/common"
	"github.com/moby/moby/api/types/container"

	"guardian/gen/limit"
)

// ErrNoAnswer marks a request that may have been carried out, though its answer never came.
var ErrNoAnswer = errors.New("the runtime did not answer")

// Restart stops a container with its own time to stop, and starts it. Only package action may call it, which the linter enforces.
// It goes past the breaker, since a command that fails says nothing of the runtime.
func (s *Source) Restart(ctx context.Context, id string) error {
	return s.change(ctx, id, func(r runtime, seen *inspected) error { return r.restart(ctx, seen) })
}

// Start starts or unpauses a container, on the same terms as Restart.
func (s *Source) Start(ctx context.Context, id string) error {
	return s.change(ctx, id, func(r runtime, seen *inspected) error { return r.start(ctx, seen) })
}

// change runs do on the runtime that has a container, or returns ErrNoContainer.
func (s *Source) change(ctx context.Context, id string, do func(runtime, *inspected) error) error {
	outcome := ErrNoContainer
	err := s.withContainer(ctx, id, func(r runtime, seen *inspected) error {
		outcome = do(r, seen)
		return nil
	})
	return cmp.Or(err, outcome)
}

// send makes a request that changes something. A refusal has the runtime's own words, such as that a port is taken.
func (c *client) send(ctx context.Context, method, path string, body any, read func(io.Reader) error) error {
	var text []byte
	if body != nil {
		var err error
		if text, err = json.Marshal(body, json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true)); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://docker"+c.prefix+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return errors.Join(ErrNoAnswer, err)
	}
	defer func() { _ = response.Body.Close() }()
	reply := io.LimitReader(response.Body, limit.RuntimeChangeAnswerBytes)
	switch {
	case response.StatusCode == http.StatusForbidden:
		return fs.ErrPermission
	case response.StatusCode >= http.StatusBadRequest:
		var refusal common.ErrorResponse
		_ = decode(&refusal)(reply) // without one, the status says enough
		return fmt.Errorf("the runtime answered: %s", cmp.Or(refusal.Message, response.Status))
	case read != nil:
		return read(reply)
	}
	return nil
}

func containerPath(id, rest string) string { return "/containers/" + url.PathEscape(id) + rest }

// stopSeconds returns the container's time to stop. A request always names it, since Podman takes none for 0 and kills at once.
func (i *inspected) stopSeconds() int {
	if i.Config.StopTimeout != nil {
		return *i.Config.StopTimeout
	}
	return 10 // the default of both runtimes
}

func (c *client) restart(ctx context.Context, of *inspected) error {
	return c.send(ctx, http.MethodPost, containerPath(of.ID, fmt.Sprint("/restart?t=", of.stopSeconds())), nil, nil)
}

func (i *inspected) startVerb() string {
	if i.State.Status == container.StatePaused {
		return "unpause"
	}
	return "start"
}

func (c *client) start(ctx context.Context, of *inspected) error {
	return c.send(ctx, http.MethodPost, containerPath(of.ID, "/"+of.startVerb()), nil, nil)
}
