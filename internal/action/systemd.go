package action

import (
	"context"
	"errors"
	"strings"

	"guardian/gen"
	"guardian/internal/unitname"
)

// The six tools for units differ only in their verbs, which a task has from its row in the table. Each still needs a method of
// its own, since gen.Resolvers asks for one with that tool's input type.

// SystemdStart starts a unit.
func (a Actor) SystemdStart(ctx context.Context, _ gen.SystemdStartInput, t *Task) (Change, error) {
	return a.resolveUnit(ctx, t, t.Target)
}

// SystemdStop stops a unit.
func (a Actor) SystemdStop(ctx context.Context, _ gen.SystemdStopInput, t *Task) (Change, error) {
	return a.resolveUnit(ctx, t, t.Target)
}

// SystemdRestart restarts a unit, or starts it.
func (a Actor) SystemdRestart(ctx context.Context, _ gen.SystemdRestartInput, t *Task) (Change, error) {
	return a.resolveUnit(ctx, t, t.Target)
}

// SystemdReload has a unit read its configuration again.
func (a Actor) SystemdReload(ctx context.Context, _ gen.SystemdReloadInput, t *Task) (Change, error) {
	return a.resolveUnit(ctx, t, t.Target)
}

// SystemdEnable has a unit start at boot.
func (a Actor) SystemdEnable(ctx context.Context, _ gen.SystemdEnableInput, t *Task) (Change, error) {
	return a.resolveUnit(ctx, t, t.Target)
}

// SystemdDisable keeps a unit from starting at boot.
func (a Actor) SystemdDisable(ctx context.Context, _ gen.SystemdDisableInput, t *Task) (Change, error) {
	return a.resolveUnit(ctx, t, t.Target)
}

// SystemdDaemonReload has systemd read its unit files again.
func (a Actor) SystemdDaemonReload(_ context.Context, _ gen.SystemdDaemonReloadInput, t *Task) (Change, error) {
	t.Describe(gen.TargetTypeManager, t.Name, gen.VerbReload)
	t.Running = true
	return Change{Apply: a.reloadManager}, nil
}

// resolveUnit finds the unit behind a name, and all that the task's verbs would bring with them.
func (a Actor) resolveUnit(ctx context.Context, t *Task, typed string) (Change, error) {
	if !unitname.Valid(typed, false) || strings.HasPrefix(typed, "-") {
		return Change{}, errors.New("give the name of one unit: no pattern, path or option")
	}
	if err := a.Follow(ctx, &t.Step, unitname.Full(typed)); err != nil {
		return Change{}, err
	}
	return Change{Apply: func(ctx context.Context) (Verify, error) { return a.changeUnit(ctx, t.Step), nil }}, nil
}
