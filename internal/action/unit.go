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

// callSystemd calls a method of systemd's manager, and words its refusal.
func (a Actor) callSystemd(ctx context.Context, method string, arguments ...any) error {
	err := a.Systemd.Command(ctx, method, arguments...)
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("systemd does not let this user do that without a polkit rule. %s shows what it takes", hint.Quoted("doctor"))
	}
	return commandError(err, systemd.Refused(err))
}

// reloadManager has systemd read its unit files again, and returns when it has. The verification is that systemd answers.
func (a Actor) reloadManager(ctx context.Context) (Verify, error) {
	err := a.callSystemd(ctx, "Reload")
	return func(ctx context.Context) (string, error) {
		if _, err := a.Systemd.Busy(ctx, "-.slice"); err != nil {
			return "", unknownOutcome(err)
		}
		return "systemd answers", nil
	}, err
}

// isInstallVerb reports whether a verb enables or disables a unit.
func isInstallVerb(verb gen.Verb) bool { return verb == gen.VerbEnable || verb == gen.VerbDisable }

// notForUnits reports whether a verb is one that systemd does not have.
func notForUnits(verb gen.Verb) bool {
	return !isInstallVerb(verb) && !slices.Contains([]gen.Verb{gen.VerbStart, gen.VerbStop, gen.VerbRestart, gen.VerbReload}, verb)
}

// changeUnit does a step's verbs in order, and returns their verification. It stops at the first verb that fails, and still
// reports the one before it.
func (a Actor) changeUnit(ctx context.Context, step gen.Step) Verify {
	// systemd forgets a unit that has ended and that nothing refers to, and with it how it ended.
	held := false
	if slices.Contains(step.Verbs, gen.VerbStart) || slices.Contains(step.Verbs, gen.VerbRestart) {
		err := a.callSystemd(ctx, "RefUnit", step.Name)
		held = err == nil
	}
	var (
		checks []Verify
		failed error
	)
	for i, verb := range step.Verbs {
		var verify Verify
		if isInstallVerb(verb) {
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
		states, err := verifyEach(ctx, checks)
		if held {
			_ = a.callSystemd(ctx, "UnrefUnit", step.Name) // the end of the connection does the same
		}
		return strings.Trim(strings.Join(states, ", "), ", "), errors.Join(failed, err)
	}
}

// install enables or disables a unit, and reloads systemd. The verification reads the state of the unit's file.
func (a Actor) install(ctx context.Context, step gen.Step, verb gen.Verb) (Verify, error) {
	const runtime, force = false, false
	var err error
	if verb == gen.VerbEnable {
		err = a.callSystemd(ctx, "EnableUnitFiles", []string{step.Name}, runtime, force)
	} else {
		err = a.callSystemd(ctx, "DisableUnitFiles", []string{step.Name}, runtime)
	}
	if err == nil {
		err = a.callSystemd(ctx, "Reload")
	}
	return func(ctx context.Context) (string, error) {
		u, err := a.Systemd.Unit(ctx, step.Name, false)
		if err != nil {
			return "", unknownOutcome(err)
		}
		if u.FileState != verb.Meaning() && u.FileState != "indirect" && (verb == gen.VerbEnable || u.FileState != "masked") {
			err = fmt.Errorf("its unit file is %s, not %s", u.FileState, verb.Meaning())
		}
		return u.FileState, err
	}, err
}

// jobsOf returns the unit's job, and then those that it brings about for other services. A unit such as Debian's
// postgresql.service does nothing itself, and stands for instances that do.
func jobsOf(step gen.Step, verb gen.Verb, held bool) []*job {
	jobs := []*job{{name: step.Name, verb: verb, referenced: held}}
	for _, t := range step.Touches {
		if t.Through != nil && t.Later == nil && t.Oneshot == nil && unitname.Type(t.Name) == "service" && !isInstallVerb(t.Verb) {
			jobs = append(jobs, &job{name: t.Name, verb: t.Verb, indirect: true})
		}
	}
	return jobs
}

// runJob starts the job of one verb, and waits for it and for those that it brings about. The verification watches the units for
// the time to settle, except after a stop, the run of a oneshot, or the start of a unit that was active.
func (a Actor) runJob(ctx context.Context, step gen.Step, verb gen.Verb, held bool) (Verify, error) {
	jobs := jobsOf(step, verb, held)
	for _, j := range jobs {
		var err error
		j.before, err = a.Systemd.Unit(ctx, j.name, true)
		if err != nil {
			return nil, errors.New("it was not tried, because systemd " + evidence.GapOf(err).Meaning())
		}
	}
	method := jobMethods[string(verb)]
	before := jobs[0].before
	// It was judged as a unit that runs. One that has stopped since must not be started on that judgement.
	if verb == gen.VerbRestart && step.Running && before.ActiveState != "activating" {
		method = "TryRestartUnit"
	}
	if err := a.callSystemd(ctx, method, step.Name, "replace"); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		if err := a.awaitJob(ctx, j.name); err != nil {
			return nil, err
		}
	}
	verify := func(ctx context.Context) (string, error) { return a.verifyJobs(ctx, jobs) }
	nothingToSettle := before.Type == "oneshot" || (verb == gen.VerbStart && before.ActiveState == "active")
	if verb == gen.VerbStop || (len(jobs) == 1 && nothingToSettle) {
		return verify, nil
	}
	return a.untilSettled(verify), nil
}

// awaitJob waits until a unit has no job. If the context ends first, the error holds an unfinishedError.
func (a Actor) awaitJob(ctx context.Context, unit string) error {
	for {
		seenAt := a.Now()
		// Past the deadline a read would count against the bus, which is not at fault.
		busy, err := a.hasJob(context.WithoutCancel(ctx), unit)
		if err != nil {
			return unknownOutcome(err)
		}
		if !busy {
			return nil
		}
		if err := evidence.Sleep(ctx, jobPollInterval); err != nil {
			return errors.Join(errUnknown, unfinishedError{gen.UnfinishedJob{Unit: unit, SeenAt: stamp.At(seenAt)}})
		}
	}
}

// hasJob reports whether a unit has a job. One that systemd has forgotten has none.
func (a Actor) hasJob(ctx context.Context, unit string) (bool, error) {
	busy, err := a.Systemd.Busy(ctx, unit)
	if errors.Is(err, systemd.ErrNoUnit) {
		return false, nil
	}
	return busy, err
}

func stateOf(u gen.Unit) string { return u.ActiveState + " (" + u.SubState + ")" }

// verifyJobs reads each job's unit, and returns the state of the first and the first fault of any.
func (a Actor) verifyJobs(ctx context.Context, jobs []*job) (state string, _ error) {
	for _, j := range jobs {
		examined, err := a.Systemd.ExamineOne(ctx, j.name)
		if err != nil || examined.Name != j.name {
			return state, unknownOutcome(err)
		}
		u := examined.Unit
		if !j.indirect {
			state = stateOf(u)
		}
		if err := j.withUnitName(j.fault(u)); err != nil {
			return state, err
		}
	}
	return state, nil
}
