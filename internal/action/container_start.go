package action

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// DockerStart starts or unpauses a container or a Compose project, after all that it depends on.
func (a Actor) DockerStart(ctx context.Context, _ gen.DockerStartInput, t *Task) (Change, error) {
	all, err := a.allContainers(ctx)
	if err != nil {
		return Change{}, err
	}
	name, wanted, err := a.containersCalled(ctx, t.Target, all)
	if err != nil {
		return Change{}, err
	}
	var needs map[string]docker.Needs
	if project := wanted[0].Project; project != "" {
		needs, err = docker.ProjectNeeds(ctx, a.Files, membersOf(project, all))
		if err != nil {
			t.Warnings = append(t.Warnings, Sentence(fmt.Errorf("%w, so what it depends on is not known, and the older starts first", err)))
		}
	}
	order := startOrder(wanted, all, needs)
	t.Describe(gen.TargetTypeContainer, name, gen.VerbStart)
	if err := a.describeStarts(ctx, t, order); err != nil {
		return Change{}, err
	}
	awaited := pick.Where(order, func(s containerStart) bool { return s.awaited != "" })
	return Change{
		ExtraTime: time.Duration(min(len(awaited), limit.ContainersAwaited)) * limit.ContainerAwaitTime,
		Apply:     func(ctx context.Context) (Verify, error) { return a.startInOrder(ctx, order) },
	}, nil
}

func (a Actor) allContainers(ctx context.Context) ([]docker.Surveyed, error) {
	all, _, err := a.Runtime.Survey(ctx) // a container of a further runtime that fails is reported when it is looked up by name
	if err != nil {
		return nil, WordedError(classify.SourceProblem(gen.SourceDocker, evidence.GapOf(err)))
	}
	return all, nil
}

// membersOf returns the containers of a Compose project, without those of `compose run`.
func membersOf(project string, all []docker.Surveyed) []docker.Surveyed {
	return pick.Where(all, func(c docker.Surveyed) bool { return project != "" && c.Project == project && !c.OneOff })
}

// containersCalled returns the container with that name, or else the Compose project with it, or else the container with that id.
func (a Actor) containersCalled(ctx context.Context, typed string, all []docker.Surveyed) (name string, _ []docker.Surveyed, _ error) {
	named := pick.Where(all, func(c docker.Surveyed) bool { return c.Name == typed })
	if members := membersOf(typed, all); named == nil && members != nil {
		return typed, members, nil
	}
	found, err := a.findContainer(ctx, typed)
	if err != nil {
		return "", nil, err
	}
	named = pick.Where(all, func(c docker.Surveyed) bool { return c.ID == found.ID })
	if named == nil {
		return "", nil, errors.New("it has only just been made. Ask again")
	}
	return found.Name, named, nil
}

// describeStarts returns the step a touch for each container that will be started. If all run already, the last stands for the
// request.
func (a Actor) describeStarts(ctx context.Context, t *Task, order []containerStart) error {
	needed := pick.Where(order, containerStart.needed)
	t.Detail = new("in this order")
	t.Running = needed == nil
	switch {
	case t.Running:
		needed = order[len(order)-1:]
		t.Detail = new("it runs already")
	case len(needed) == 1:
		t.Detail = new("it is " + needed[0].State)
	case len(needed) > limit.ContainersStartedAtOnce:
		return fmt.Errorf("that would start more than %d containers", limit.ContainersStartedAtOnce)
	}
	t.Touches = nil
	t.Binding = new(strings.Join(pick.Each(needed, func(s containerStart) string { return s.ID }), " "))
	for _, s := range needed {
		if s.Unit != "" {
			return WordedError("systemd runs the container " + s.Name + ". Start its unit " + s.Unit + " instead.")
		}
		if s.State == "exited" && s.ExitCode == 0 && s.RestartPolicy == "no" && s.Name != t.Target {
			t.Warnings = append(t.Warnings, s.Name+" ended well and has no restart policy. If it is a job, such as a migration, it runs again.")
		}
		t.Touches = append(t.Touches, gen.Touch{Verb: gen.VerbStart, Name: s.Name, Hazard: a.containerHazard(ctx, s.ID)})
	}
	return nil
}

// startInOrder starts the containers one by one. It stops at the first that fails, and leaves those before it running.
func (a Actor) startInOrder(ctx context.Context, order []containerStart) (Verify, error) {
	var services []containerStart
	for i, s := range order {
		var err error
		if s.needed() {
			err = a.Runtime.Start(ctx, s.ID)
			err = commandError(err, !errors.Is(err, docker.ErrNoAnswer))
		}
		after := pick.Where(order[i+1:], containerStart.needed)
		if err == nil && s.awaited != "" && (after != nil || s.needed()) {
			err = a.awaitCondition(ctx, s)
		}
		if err != nil && after != nil {
			return nil, fmt.Errorf("at %s: %w; so %s not started", s.Name, err, phrase.Count(len(after), "container was", "containers were"))
		}
		if err != nil {
			return nil, fmt.Errorf("at %s: %w", s.Name, err)
		}
		if s.awaited != docker.Completed {
			services = append(services, s)
		}
	}
	return a.untilSettled(a.allAreUp(services)), nil
}

// allAreUp returns a verification that inspects each container once, and fails at the first that is not up.
func (a Actor) allAreUp(services []containerStart) Verify {
	checks := pick.Each(services, func(s containerStart) Verify { return a.containerIsUp(s.ID) })
	return func(ctx context.Context) (state string, err error) {
		for i, verify := range checks {
			state, err = verify(ctx)
			if err != nil {
				return state, fmt.Errorf("at %s: %w", services[i].Name, err)
			}
		}
		if len(checks) > 1 {
			state = fmt.Sprint("all ", len(checks), " containers run")
		}
		return state, nil
	}
}

// awaitCondition waits until a container is healthy or has completed, as those after it ask.
func (a Actor) awaitCondition(ctx context.Context, s containerStart) error {
	for {
		// Past the deadline a read would count against the runtime, which is not at fault.
		c, err := a.Runtime.Container(context.WithoutCancel(ctx), s.ID)
		switch {
		case err != nil:
			return unknownOutcome(err)
		case c == nil:
			return errors.New("it has been removed")
		case c.State == "exited" && c.ExitCode == 0 && s.awaited == docker.Completed:
			return nil
		case c.State != "running":
			return fmt.Errorf("it ended with exit code %d", c.ExitCode)
		case s.awaited == docker.Completed: // it is still at work
		case c.Health == "unhealthy" && s.State != "paused":
			return errors.New("it fails its health check")
		case c.Health == "healthy" || c.Health == "":
			return nil
		}
		if err := evidence.Sleep(ctx, statePollInterval); err != nil {
			return errors.New("it was not ready in time")
		}
	}
}
