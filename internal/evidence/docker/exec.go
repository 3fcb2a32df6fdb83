package docker

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/moby/moby/api/types/container"

	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/target"
)

// Examine returns a container and how it is started, or ErrNoContainer.
func (s *Source) Examine(ctx context.Context, name string) (found Surveyed, _ error) {
	outcome := ErrNoContainer
	err := s.withContainer(ctx, name, func(_ runtime, seen *inspected) error {
		found = seen.surveyed(s.now())
		outcome = nil
		return nil
	})
	return found, cmp.Or(err, outcome)
}

// Exec runs a program in a running container, as the container's user. Its output is not redacted. Only package action may call it.
func (s *Source) Exec(ctx context.Context, id string, command []string) (output string, code int, _ error) {
	outcome := ErrNoContainer
	err := s.withContainer(ctx, id, func(r runtime, seen *inspected) error {
		switch r := r.(type) {
		case *client:
			output, code, outcome = r.execute(ctx, seen.ID, command)
		case podman:
			whole := slices.Concat(r.as, []string{"podman", "exec", "--", seen.ID}, command)
			output, code, outcome = target.Shell(ctx, r.target, `"$@"`, whole...)
		}
		return nil
	})
	return output, code, cmp.Or(err, outcome)
}

func (c *client) execute(ctx context.Context, id string, command []string) (output string, code int, _ error) {
	request := container.ExecCreateRequest{AttachStdout: true, AttachStderr: true, Cmd: command}
	var created container.ExecCreateResponse
	if err := c.send(ctx, http.MethodPost, containerPath(id, "/exec"), request, decode(&created)); err != nil {
		return "", 0, err
	}
	path := "/exec/" + url.PathEscape(created.ID)
	err := c.send(ctx, http.MethodPost, path+"/start", container.ExecStartRequest{}, func(body io.Reader) error {
		text, err := io.ReadAll(&frames{from: body})
		output = string(text)
		return err
	})
	for err == nil { // the runtime may close the stream before it has noted the exit
		var state execState
		_, err = c.get(ctx, path+"/json", decode(&state))
		if err == nil && !state.Running {
			return output, pick.OrZero(state.ExitCode), nil
		}
		err = errors.Join(err, evidence.Sleep(ctx, 20*time.Millisecond))
	}
	return output, 0, err
}
