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
)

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
	const maxBytes = 1 << 20
	reply := io.LimitReader(response.Body, maxBytes)
	switch {
	case response.StatusCode == http.StatusForbidden:
		return fs.ErrPermission
	case response.StatusCode >= http.StatusBadRequest:
		var refusal struct {
			Message string `json:"message"`
		}
		_ = decode(&refusal)(reply) // without one, the status says enough
		return fmt.Errorf("the runtime answered: %s", cmp.Or(refusal.Message, response.Status))
	case read != nil:
		return read(reply)
	}
	return nil
}

func containerPath(id, rest string) string { return "/containers/" + url.PathEscape(id) + rest }

// stopSeconds is always named in a request, since Podman takes none for 0 and kills at once.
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
	if i.State.Status == "paused" {
		return "unpause"
	}
	return "start"
}

func (c *client) start(ctx context.Context, of *inspected) error {
	return c.send(ctx, http.MethodPost, containerPath(of.ID, "/"+of.startVerb()), nil, nil)
}
