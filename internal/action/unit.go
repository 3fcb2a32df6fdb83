package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/systemd"
)

func (a Actor) command(ctx context.Context, method string, arguments ...any) error {
	err := a.Systemd.Command(ctx, method, arguments...)
	return commandError(err, systemd.Refused(err))
}

// reloadManager returns when systemd has read its files. It is verified by answering again.
func (a Actor) reloadManager(ctx context.Context) (check, error) {
	return func(ctx context.Context) (string, error) {
		if _, err := a.Systemd.Busy(ctx, "-.slice"); err != nil {
			return "", unknown(err)
		}
		return "systemd answers", nil
	}, a.command(ctx, "Reload")
}

func (a Actor) changeUnit(ctx context.Context, step gen.Step) (check, error) {
	// systemd forgets a unit that has ended and that nothing refers to, and with it how it ended.
	release := func() {}
	if slices.ContainsFunc(step.Verbs, func(v gen.Verb) bool { return v == gen.VerbStart || v == gen.VerbRestart }) && a.command(ctx, "RefUnit", step.Name) == nil {
		release = func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), evidence.Patience)
			defer cancel()
			_ = a.command(ctx, "UnrefUnit", step.Name) // the end of the connection does the same
		}
	}
	var checks []check
	for _, verb := range step.Verbs {
		change := a.runJob
		if verb == gen.VerbEnable || verb == gen.VerbDisable {
			change = a.install
		}
		verify, err := change(ctx, step, verb)
		if err != nil {
			release()
			return nil, err
		}
		checks = append(checks, verify)
	}
	return func(ctx context.Context) (string, error) {
		defer release()
		var (
			states []string
			errs   error
		)
		for _, verify := range checks {
			state, err := verify(ctx)
			states, errs = append(states, state), errors.Join(errs, err)
		}
		return strings.Trim(strings.Join(states, ", "), ", "), errs
	}, nil
}

func (a Actor) install(ctx context.Context, step gen.Step, verb gen.Verb) (check, error) {
	const runtime, force = false, false
	var err error
	if verb == gen.VerbEnable {
		err = a.command(ctx, "EnableUnitFiles", []string{step.Name}, runtime, force)
	} else {
		err = a.command(ctx, "DisableUnitFiles", []string{step.Name}, runtime)
	}
	if err == nil {
		err = a.command(ctx, "Reload")
	}
	return func(ctx context.Context) (string, error) {
		u, err := a.Systemd.Unit(ctx, step.Name, false)
		if err != nil {
			return "", unknown(err)
		} else if u.FileState != verb.Meaning() && u.FileState != "indirect" && (verb == gen.VerbEnable || u.FileState != "masked") {
			err = fmt.Errorf("its unit file is %s, not %s", u.FileState, verb.Meaning())
		}
		return u.FileState, err
	}, err
}

func (a Actor) runJob(ctx context.Context, step gen.Step, verb gen.Verb) (check, error) {
	before, err := a.Systemd.Unit(ctx, step.Name, true)
	if err != nil {
		return nil, errors.New("it was not tried, because systemd " + evidence.GapOf(err).Meaning())
	}
	method := map[gen.Verb]string{gen.VerbStart: "StartUnit", gen.VerbStop: "StopUnit", gen.VerbRestart: "RestartUnit", gen.VerbReload: "ReloadUnit"}[verb]
	// It was judged as a unit that runs. One that has stopped since must not be started on that judgement.
	if verb == gen.VerbRestart && step.Running && before.ActiveState != "activating" {
		method = "TryRestartUnit"
	}
	if err := a.command(ctx, method, step.Name, "replace"); err != nil {
		return nil, err
	}
	for busy := true; busy; {
		if evidence.Sleep(ctx, pause) != nil {
			return nil, errors.Join(errUnknown, errors.New("its job is still running"))
		}
		// Past the deadline a read would count against the bus, which is not at fault.
		if busy, err = a.Systemd.Busy(context.WithoutCancel(ctx), step.Name); err != nil && !errors.Is(err, systemd.ErrNoUnit) {
			return nil, unknown(err)
		}
	}
	j := &job{Actor: a, verb: verb, before: before}
	if j.first, err = a.Systemd.Unit(context.WithoutCancel(ctx), step.Name, true); err != nil {
		return nil, unknown(err)
	}
	if verb == gen.VerbStop || j.first.Type == "oneshot" || (verb == gen.VerbStart && before.ActiveState == "active") {
		return j.look, nil
	}
	return a.hold(j.look), nil
}

// A job has ended. systemd calls the start of a simple service done before its program has run a line, so only the unit's
// state tells how it went.
type job struct {
	Actor
	verb          gen.Verb
	before, first gen.Unit // before the job, and just after it
}

func (j *job) look(ctx context.Context) (string, error) {
	examined, err := j.Systemd.Examine(ctx, nil, []string{j.before.Name})
	if err != nil {
		return "", unknown(err)
	}
	for _, u := range examined {
		if u.Name == j.before.Name {
			return u.ActiveState + " (" + u.SubState + ")", j.fault(u.Unit)
		}
	}
	return "", errUnknown
}

func (j *job) fault(u gen.Unit) error {
	same := func(a, b *string) bool { return a != nil && b != nil && *a == *b }
	down := u.ActiveState == "inactive" || u.ActiveState == "failed"
	switch {
	case j.verb == gen.VerbStop && !down:
		return errors.New("it has been started again")
	case j.verb == gen.VerbStop:
	case j.verb == gen.VerbReload && u.ReloadFailed:
		return errors.New("the reload failed, and it runs on its old configuration")
	case u.ConditionFailed:
		return errors.New("it was skipped, because a condition of its unit file is not met")
	case u.Type == "oneshot" && u.ActiveState == "inactive":
		return jobFault(u)
	case u.ActiveState != "active" && u.ActiveState != "reloading":
		return errors.New("it did not stay up")
	case j.verb == gen.VerbRestart && same(u.StartedAt, j.before.StartedAt):
		return errors.New("it was not restarted")
	case u.Restarts > j.first.Restarts || !same(u.StartedAt, j.first.StartedAt):
		return errors.New("it went down, and systemd has started it again")
	}
	return nil
}

// jobFault judges a oneshot that is inactive. One that ran and failed would be failed, but one that never ran is inactive too.
func jobFault(u gen.Unit) error {
	for _, d := range u.Dependencies {
		if d.Active == "failed" {
			return errors.New("it did not run, because " + d.Unit + " failed")
		}
	}
	return nil
}
