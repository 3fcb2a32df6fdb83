package action

import (
	"context"
	"errors"

	"guardian/internal/evidence/docker"
	"guardian/internal/stamp"
)

// restartContainer restarts a container by its id, so that it is the one that was judged even if its name has been given to
// another.
func (a Actor) restartContainer(ctx context.Context, id string) (Verify, error) {
	if err := a.Runtime.Restart(ctx, id); err != nil {
		return nil, commandError(err, !errors.Is(err, docker.ErrNoAnswer))
	}
	return a.containerStaysUp(id), nil
}

// containerStaysUp returns a verification that watches a container for the time to settle.
func (a Actor) containerStaysUp(id string) Verify { return a.untilSettled(a.containerIsUp(id)) }

// containerIsUp returns a verification that inspects a container once. It also fails if the container has been started again since its last
// call.
func (a Actor) containerIsUp(id string) Verify {
	var started *stamp.Time
	return func(ctx context.Context) (string, error) {
		c, err := a.Runtime.Container(ctx, id)
		switch {
		case err != nil:
			return "", unknownOutcome(err)
		case c == nil:
			return "", errors.New("it has been removed")
		case c.State != "running" || c.StartedAt == nil:
			return c.State, errors.New("it did not stay up")
		case started != nil && *started != *c.StartedAt:
			return c.State, errors.New("it went down, and the runtime has started it again")
		case c.Health == "unhealthy":
			return c.State, errors.New("it fails its health check")
		}
		started = c.StartedAt
		if c.Health != "" {
			return c.State + " (health: " + c.Health + ")", nil
		}
		return c.State, nil
	}
}
