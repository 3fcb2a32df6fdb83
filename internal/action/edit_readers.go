package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/hint"
	"guardian/internal/pick"
)

// A configReader is a unit or a container whose config is edited.
type configReader struct {
	name       string
	test       ConfigTest
	verb       gen.Verb // empty, with no job, for one that is left stopped
	job        Change
	wasRunning bool // it was running before the edit
}

// resolveReaders adds to the task the job by which each of a file's programs takes it up, and warns where there is none.
func (a Actor) resolveReaders(ctx context.Context, t *Task, file configFile) (readers []configReader, _ error) {
	for _, of := range a.workloadsOf(ctx, t, file) {
		var (
			r   configReader
			err error
		)
		switch of.Type {
		case gen.SubjectTypeUnit:
			r, err = a.unitReader(ctx, of.Name)
		case gen.SubjectTypeContainer:
			r = containerReader(pick.First(file.evidence.Containers.Containers, func(c gen.Container) bool { return c.Name == of.Name }))
		default:
			t.Warnings = append(t.Warnings, of.Name+" is no unit or container, so it is neither tested nor reloaded.")
			continue
		}
		switch {
		case err != nil:
		case r.verb == "":
			t.Warnings = append(t.Warnings, of.Name+" is stopped, and stays so. It reads the file at its next start.")
		case r.test.Unit != "":
			r.job, err = a.Also(ctx, t, gen.TargetTypeUnit, r.name, r.verb)
		default:
			r.job, err = a.Also(ctx, t, gen.TargetTypeContainer, r.name, r.verb)
		}
		if err != nil {
			return nil, fmt.Errorf("it is read by %s: %w", of.Name, err)
		}
		readers = append(readers, r)
	}
	return readers, nil
}

// workloadsOf returns the workloads that read a file as their config. Failing that, it returns the servers in whose directory the
// file is: the map lacks a file that is included after a syntax error, and those that it has no use for, such as php.ini.
func (a Actor) workloadsOf(ctx context.Context, t *Task, file configFile) []gen.Subject {
	subjects := func(configs []mappedConfig) []gen.Subject {
		all := pick.Distinct(pick.Each(configs, func(c mappedConfig) gen.Subject { return c.Of }))
		return slices.SortedFunc(slices.Values(all), func(x, y gen.Subject) int { return cmp.Compare(x.Name, y.Name) })
	}
	as := func(kind readable.Kind) []gen.Subject {
		return subjects(pick.Where(file.owners, func(c mappedConfig) bool { return c.Kind == kind }))
	}
	warn := func(text string) { t.Warnings = append(t.Warnings, text) }
	switch {
	case as(readable.Config) != nil:
		return as(readable.Config)
	case as(readable.UnitFile) != nil:
		warn("It is a unit file, and is not tested. It takes effect after systemd_daemon_reload and a restart.")
		return nil
	case as(readable.ComposeFile) != nil:
		warn("It is a Compose file, and is not tested. It takes effect when a person runs docker compose up.")
		return nil
	}
	near := subjects(file.nearby)
	if strings.HasPrefix(file.path, "/etc/ssh/sshd_config") { // the map does not read sshd's config
		near = []gen.Subject{{Type: gen.SubjectTypeUnit, Name: "ssh.service"}, {Type: gen.SubjectTypeUnit, Name: "sshd.service"}}
		return pick.AtMost(pick.Where(near, func(of gen.Subject) bool { return a.HasConfigTest(ctx, of.Name) }), 1)
	}
	near = pick.Where(near, func(of gen.Subject) bool { return a.HasConfigTest(ctx, of.Name) })
	if near == nil {
		warn("No program is known to read this file, so nothing is tested or reloaded.")
	}
	for _, of := range near {
		warn("The file is among those of " + of.Name + ", which is not known to read it.")
	}
	return near
}

// unitReader picks the job by which a unit takes up its config. One that runs is reloaded, or restarted if it cannot reload. One
// that has failed or is enabled is started.
func (a Actor) unitReader(ctx context.Context, name string) (configReader, error) {
	r := configReader{name: name, test: ConfigTest{Unit: name}}
	u, err := a.Systemd.Unit(ctx, name, false)
	canReload, reloadErr := a.Systemd.CanReload(ctx, name)
	err = cmp.Or(err, reloadErr)
	if err != nil {
		return r, errors.New("systemd " + evidence.GapOf(err).Meaning())
	}
	r.wasRunning = unitIsUp(u)
	switch {
	case r.wasRunning && canReload:
		r.verb = gen.VerbReload
	case r.wasRunning, u.ActiveState == "activating": // one that waits for its next try
		r.verb = gen.VerbRestart
	case u.ActiveState == "failed", u.FileState == "enabled":
		r.verb = gen.VerbStart
	}
	return r, nil
}

func unitIsUp(u gen.Unit) bool { return u.ActiveState == "active" || u.ActiveState == "reloading" }

// containerReader picks the job by which a container takes up its config: a restart, unless it is paused or was stopped on
// purpose.
func containerReader(c gen.Container) configReader {
	const killed, terminated = 137, 143 // as docker stop ends it
	r := configReader{name: c.Name, test: ConfigTest{Container: c.ID}, wasRunning: c.State == "running"}
	crashed := c.State == "exited" && !slices.Contains([]int64{0, killed, terminated}, c.ExitCode)
	if r.wasRunning || crashed || c.State == "restarting" {
		r.verb = gen.VerbRestart
	}
	return r
}

// checkRights fails if the job could not be started, so that no file is written for a reload that cannot follow.
func (r configReader) checkRights(ctx context.Context, a Actor) error {
	if r.test.Unit == "" || r.verb == "" || a.Files.Target.Login(ctx).UID == 0 {
		return nil
	}
	denied, err := a.DeniedVerbs(ctx, r.name, []string{string(r.verb)})
	if denied != nil {
		return fmt.Errorf("systemd does not let this user %s %s. %s shows what it takes", r.verb, r.name, hint.Quoted("doctor"))
	}
	return err
}

// forgetFailures resets a unit that is down, so that systemd starts it even if it has just failed too often.
func (r configReader) forgetFailures(ctx context.Context, a Actor) {
	if r.test.Unit == "" {
		return
	}
	if u, err := a.Systemd.Unit(ctx, r.name, false); err == nil && !unitIsUp(u) {
		_ = a.callSystemd(ctx, "ResetFailedUnit", r.name) // the start that follows says what is wrong
	}
}

// named puts the reader's name into what a verification says.
func (r configReader) named(verify Verify) Verify {
	return func(ctx context.Context) (string, error) {
		state, err := verify(ctx)
		if err != nil {
			return "", fmt.Errorf("the %s of %s went wrong: %w", r.verb, r.name, err)
		}
		return r.name + " was " + r.verb.Meaning() + " and is " + state, nil
	}
}

// restore makes a reader that ran before the edit take up the file that was put back. One that the edit has brought down is
// started.
func (r configReader) restore(ctx context.Context, a Actor) error {
	if !r.wasRunning {
		return r.confirmDown(ctx, a)
	}
	apply := r.job.Apply
	if r.test.Unit != "" {
		if u, err := a.Systemd.Unit(ctx, r.name, false); err == nil && !unitIsUp(u) {
			r.forgetFailures(ctx, a)
			step := gen.Step{Type: gen.TargetTypeUnit, Name: r.name, Verbs: []gen.Verb{gen.VerbRestart}}
			apply = func(ctx context.Context) (Verify, error) { return a.changeUnit(ctx, step), nil }
		}
	}
	verify, err := apply(ctx)
	if err == nil {
		_, err = verify(ctx)
	}
	return err
}

// confirmDown fails for a reader that the edit has started, and that still runs. To stop it would be an action that nobody approved.
func (r configReader) confirmDown(ctx context.Context, a Actor) error {
	up := false
	if r.test.Unit != "" {
		u, err := a.Systemd.Unit(ctx, r.name, false)
		up = err == nil && unitIsUp(u)
	} else if c, err := a.Runtime.Container(ctx, r.test.Container); err == nil && c != nil {
		up = c.State == "running"
	}
	if up {
		return errors.New("it has been started, and runs on the new content")
	}
	return nil
}
