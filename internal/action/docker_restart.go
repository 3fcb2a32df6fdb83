package action

import (
	"context"
	"errors"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/unitname"
)

// DockerRestart restarts a container, or starts it.
func (a Actor) DockerRestart(ctx context.Context, _ gen.DockerRestartInput, t *Task) (Change, error) {
	return a.resolveRestart(ctx, t, t.Target)
}

// resolveRestart finds the container behind a name, describes its restart, and returns the change.
func (a Actor) resolveRestart(ctx context.Context, t *Task, typed string) (Change, error) {
	t.Type = gen.TargetTypeContainer
	c, err := a.findContainer(ctx, typed)
	if err != nil {
		return Change{}, err
	}
	t.Describe(gen.TargetTypeContainer, c.Name, gen.VerbRestart)
	t.ID = &c.ID
	t.Running = c.State == "running" || c.State == "restarting"
	t.Touches[0].Hazard = a.containerHazard(ctx, c.ID)
	return Change{Apply: func(ctx context.Context) (Verify, error) { return a.restartContainer(ctx, c.ID) }}, nil
}

// findContainer returns the one container that a name or id stands for, if it is the runtime's to start and stop.
func (a Actor) findContainer(ctx context.Context, typed string) (*gen.Container, error) {
	if !unitname.Valid(typed, false) || strings.ContainsAny(typed, `:\@`) || strings.ContainsAny(typed[:1], "-._") {
		return nil, errors.New("give the name or id of one container")
	}
	switch c, err := a.Runtime.Container(ctx, typed); {
	case err != nil:
		return nil, WordedError(classify.SourceProblem(gen.SourceDocker, evidence.GapOf(err)))
	case c == nil || c.ID == "":
		return nil, errors.New("there is no such container")
	case c.Unit != "":
		return nil, WordedError("systemd runs this container, and removes it once it stops. Restart its unit " + c.Unit + " instead.")
	default:
		return c, nil
	}
}

// containerHazard returns why a container is protected, which only the one that Guardian runs in is. For any other it returns nil.
func (a Actor) containerHazard(ctx context.Context, id string) *string {
	if own := a.Processes.Self(ctx).Container; own != nil && *own == id {
		return new("Guardian itself runs in")
	}
	return nil
}
