package action

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/hint"
	"guardian/internal/pick"
)

// checkJobs makes the checks that every job on a unit or container gets. A job that another action has added with Also is that
// action's to check, since its config may be about to change.
func (a Actor) checkJobs(ctx context.Context, t *Task) error {
	if err := a.checkPrivileges(ctx, t); err != nil {
		return err
	}
	for _, touch := range t.Touches {
		if touch.Type != nil || touch.Later != nil || (touch.Verb != gen.VerbRestart && touch.Verb != gen.VerbReload) {
			continue
		}
		if err := a.checkConfig(ctx, t, touch.Name); err != nil {
			return err
		}
	}
	return nil
}

// checkConfig has a program test its config before it is told to read it.
func (a Actor) checkConfig(ctx context.Context, t *Task, name string) error {
	var test ConfigTest
	switch t.Type {
	case gen.TargetTypeUnit:
		test.Unit = name
	case gen.TargetTypeContainer:
		test.Container = name
	default:
		return nil
	}
	switch result := a.TestConfig(ctx, test); result.Verdict {
	case TestFailed:
		return WordedError(fmt.Sprintf("The config test of %s fails, so nothing is changed. Mend that first: %s", name, result.Output))
	case TestUnsure:
		t.Warnings = append(t.Warnings, "The config of "+name+" could not be tested: "+strings.TrimSuffix(result.Output, ".")+".")
	case TestPassed:
		t.Checked = append(t.Checked, "The config of "+name+" passes "+result.Program+"'s own test.")
	case TestNone:
	}
	return nil
}

// checkPrivileges refuses a job that systemd would refuse. Containers need no such check: whoever can read one can change it.
func (a Actor) checkPrivileges(ctx context.Context, t *Task) error {
	if (t.Type != gen.TargetTypeUnit && t.Type != gen.TargetTypeManager) || a.Files.Target.Login(ctx).UID == 0 {
		return nil
	}
	for _, verb := range pick.Where(t.Verbs, func(v gen.Verb) bool { return !notForUnits(v) }) {
		switch may, err := a.polkitAllows(ctx, t.Step, verb); {
		case err != nil:
			t.Warnings = append(t.Warnings, "It is not known whether systemd lets this user "+string(verb)+" it. "+Sentence(err))
		case !may:
			return WordedError(fmt.Sprintf("systemd does not let this user %s it. %s shows what it takes.", verb, hint.Quoted("doctor")))
		}
	}
	return nil
}

// polkitAllows reports whether polkit lets this user do one verb of a step.
func (a Actor) polkitAllows(ctx context.Context, step gen.Step, verb gen.Verb) (bool, error) {
	switch {
	case step.Type == gen.TargetTypeManager:
		return a.HasPrivilege(ctx, "manager")
	case isInstallVerb(verb):
		return a.HasPrivilege(ctx, "unit_files")
	case verb == gen.VerbRestart && step.Running:
		verb = "try-restart"
	}
	denied, err := a.DeniedVerbs(ctx, step.Name, []string{string(verb)})
	return denied == nil, err
}

// HasPrivilege reports whether polkit grants this user one of the table's privileges that hold for all units.
func (a Actor) HasPrivilege(ctx context.Context, privilege string) (bool, error) {
	needs := []string{"reload-daemon"}
	if privilege == "unit_files" {
		needs = slices.Insert(needs, 0, "manage-unit-files")
	}
	for _, need := range needs {
		authorized, err := a.Systemd.Authorized(ctx, need)
		if errors.Is(err, fs.ErrNotExist) { // without polkit, only root has any
			return false, nil
		}
		if err != nil || !authorized {
			return false, err
		}
	}
	return true, nil
}
