package action

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/systemd"
	"guardian/internal/hint"
	"guardian/internal/stamp"
	"guardian/internal/unitname"
)

func (a Actor) command(ctx context.Context, method string, arguments ...any) error {
	err := a.Systemd.Command(ctx, method, arguments...)
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("systemd does not let this user do that without a polkit rule. %s shows what it takes", hint.Quoted("doctor"))
	}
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

func installs(verb gen.Verb) bool { return verb == gen.VerbEnable || verb == gen.VerbDisable }

func notForUnits(verb gen.Verb) bool {
	return !installs(verb) && !slices.Contains([]gen.Verb{gen.VerbStart, gen.VerbStop, gen.VerbRestart, gen.VerbReload}, verb)
}

// changeUnit stops at the first verb that fails, and still reports the one before it.
func (a Actor) changeUnit(ctx context.Context, step gen.Step) check {
	// systemd forgets a unit that has ended and that nothing refers to, and with it how it ended.
	held := slices.ContainsFunc(step.Verbs, func(v gen.Verb) bool { return v == gen.VerbStart || v == gen.VerbRestart }) && a.command(ctx, "RefUnit", step.Name) == nil
	var (
		checks []check
		failed error
	)
	for i, verb := range step.Verbs {
		var verify check
		if installs(verb) {
			verify, failed = a.install(ctx, step, verb)
		} else {
			verify, failed = a.runJob(ctx, step, verb, held)
		}
		if failed != nil && i > 0 {
			failed = fmt.Errorf("it was %s, but not %s: %w", step.Verbs[0].Meaning(), verb.Meaning(), failed)
		}
		if failed != nil {
			break
		}
		checks = append(checks, verify)
	}
	return func(ctx context.Context) (string, error) {
		var states []string
		for _, verify := range checks {
			state, err := verify(ctx)
			states, failed = append(states, state), errors.Join(failed, err)
		}
		if held {
			_ = a.command(ctx, "UnrefUnit", step.Name) // the end of the connection does the same
		}
		return strings.Trim(strings.Join(states, ", "), ", "), failed
	}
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

// jobsOf gives the unit's job, and then those that it brings about for other services. A unit such as Debian's
// postgresql.service does nothing itself, and stands for instances that do.
func jobsOf(step gen.Step, verb gen.Verb, held bool) []*job {
	jobs := []*job{{name: step.Name, verb: verb, held: held}}
	for _, t := range step.Touches {
		if t.Through != nil && t.Later == nil && t.Oneshot == nil && unitname.Type(t.Name) == "service" && !installs(t.Verb) {
			jobs = append(jobs, &job{name: t.Name, verb: t.Verb, brought: true})
		}
	}
	return jobs
}

// runJob waits for all the jobs of one verb.
func (a Actor) runJob(ctx context.Context, step gen.Step, verb gen.Verb, held bool) (check, error) {
	jobs := jobsOf(step, verb, held)
	for _, j := range jobs {
		var err error
		if j.before, err = a.Systemd.Unit(ctx, j.name, true); err != nil {
			return nil, errors.New("it was not tried, because systemd " + evidence.GapOf(err).Meaning())
		}
	}
	method := jobMethods[string(verb)]
	before := jobs[0].before
	// It was judged as a unit that runs. One that has stopped since must not be started on that judgement.
	if verb == gen.VerbRestart && step.Running && before.ActiveState != "activating" {
		method = "TryRestartUnit"
	}
	if err := a.command(ctx, method, step.Name, "replace"); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		if err := a.await(ctx, j.name); err != nil {
			return nil, err
		}
	}
	look := func(ctx context.Context) (string, error) { return a.look(ctx, jobs) }
	if verb == gen.VerbStop || (len(jobs) == 1 && (before.Type == "oneshot" || verb == gen.VerbStart && before.ActiveState == "active")) {
		return look, nil
	}
	return a.hold(look), nil
}

func (a Actor) await(ctx context.Context, unit string) error {
	for {
		seenAt := a.Now()
		// Past the deadline a read would count against the bus, which is not at fault.
		if busy, err := a.busy(context.WithoutCancel(ctx), unit); err != nil {
			return unknown(err)
		} else if !busy {
			return nil
		}
		if evidence.Sleep(ctx, pause) != nil {
			return errors.Join(errUnknown, unfinishedError{gen.UnfinishedJob{Unit: unit, SeenAt: stamp.At(seenAt)}})
		}
	}
}

// busy tells whether a unit has a job. One that systemd has forgotten has none.
func (a Actor) busy(ctx context.Context, unit string) (bool, error) {
	busy, err := a.Systemd.Busy(ctx, unit)
	if errors.Is(err, systemd.ErrNoUnit) {
		return false, nil
	}
	return busy, err
}

func stateOf(u gen.Unit) string { return u.ActiveState + " (" + u.SubState + ")" }

// look gives the state of the first unit, and the first fault of any.
func (a Actor) look(ctx context.Context, jobs []*job) (state string, _ error) {
	for _, j := range jobs {
		examined, err := a.Systemd.ExamineOne(ctx, j.name)
		if err != nil || examined.Name != j.name {
			return state, unknown(err)
		}
		u := examined.Unit
		if !j.brought {
			state = stateOf(u)
		}
		if err := j.explain(j.fault(u)); err != nil {
			return state, err
		}
	}
	return state, nil
}
