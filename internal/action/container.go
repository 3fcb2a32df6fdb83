package action

import (
	"context"
	"errors"

	"guardian/internal/evidence/docker"
	"guardian/internal/stamp"
)

// restartContainer goes by the id, so that it is the container that was judged even if the name has been given to another.
func (a Actor) restartContainer(ctx context.Context, id string) (Verify, error) {
	if err := a.Runtime.Restart(ctx, id); err != nil {
		return nil, commandError(err, !errors.Is(err, docker.ErrNoAnswer))
	}
	return a.staysUp(id), nil
}

// staysUp watches a container for the time to settle.
func (a Actor) staysUp(id string) Verify { return a.hold(a.isUp(id)) }

// isUp is one look at a container, which also fails if it has been started again since the look before.
func (a Actor) isUp(id string) Verify {
	var started *stamp.Time
	return func(ctx context.Context) (string, error) {
		c, err := a.Runtime.Container(ctx, id)
		switch {
		case err != nil:
			return "", unknown(err)
		case c == nil:
			return "", errors.New("it has been removed")
		case c.State != "running" || c.StartedAt == nil:
			return c.State, errors.New("it did not stay up")
		case started != nil && *started != *c.StartedAt:
			return c.State, errors.New("it went down, and the runtime has started it again")
		case c.Health == "unhealthy":
			return c.State, errors.New("it fails its health check")
		}
		if started = c.StartedAt; c.Health != "" {
			return c.State + " (health: " + c.Health + ")", nil
		}
		return c.State, nil
	}
}
