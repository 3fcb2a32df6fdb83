package action

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/systemd"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/target"
	"guardian/internal/unitname"
)

// A releasedUnit is a unit that runs from a link, as the step that would restart it.
type releasedUnit struct {
	gen.Step
	link releaseLink
}

// findReleased finds a unit and its link. If the unit exists and has no link, its name is returned with the error.
func (a Actor) findReleased(ctx context.Context, typed string) (unit releasedUnit, err error) {
	unit.Verbs = []gen.Verb{gen.VerbRestart}
	if err := a.Follow(ctx, &unit.Step, unitname.Full(typed)); err != nil {
		return releasedUnit{}, err
	}
	unit.link, err = a.linkOf(ctx, unit.Name)
	return unit, err
}

// HasReleases reports whether a unit runs from a link that a rollback could switch.
func (a Actor) HasReleases(ctx context.Context, unit string) bool {
	_, err := a.linkOf(ctx, unit)
	return err == nil
}

// rollBackUnit finds the release before a unit's present one, and resolves the move to it.
func (a Actor) rollBackUnit(ctx context.Context, t *Task, unit releasedUnit) (Change, error) {
	t.Describe(gen.TargetTypeUnit, unit.Name, gen.VerbRollback)
	current, beside, err := a.releasesBeside(ctx, unit.link)
	if err != nil {
		return Change{}, err
	}
	before, err := releaseBefore(current, beside)
	if err != nil {
		return Change{}, err
	}
	return a.moveUnit(ctx, t, unit, unit.link.textFor(before.Path))
}

// moveUnit describes the switch of a unit's link to another release and the restarts after it, and returns the change.
func (a Actor) moveUnit(ctx context.Context, t *Task, unit releasedUnit, to string) (Change, error) {
	link := unit.link
	t.Describe(gen.TargetTypeUnit, unit.Name, gen.VerbRollback)
	own := pick.First(unit.Touches, func(touch gen.Touch) bool { return touch.Name == unit.Name })
	t.Touches[0].Aliases = own.Aliases
	t.Touches[0].Hazard = own.Hazard
	release, err := a.Files.Stat(target.Unbatched(ctx), link.leadsTo(to))
	if err != nil {
		return Change{}, errors.New("the release " + link.leadsTo(to) + " " + evidence.GapOf(err).Meaning())
	}
	if err := a.checkRelease(ctx, link, link.leadsTo(to)); err != nil {
		return Change{}, err
	}
	move := &unitMove{actor: a, op: switchLink{Unit: unit.Name, Link: link.path, From: link.text, To: to}}
	move.units, err = a.unitsOn(ctx, unit)
	if err != nil {
		return Change{}, err
	}
	if len(move.units) == 0 {
		return Change{}, errors.New("it is a oneshot, and no service runs from its link, so nothing would take the release up")
	}
	for _, name := range move.units {
		restart, err := a.Also(ctx, t, gen.TargetTypeUnit, name, gen.VerbRestart)
		if err != nil {
			return Change{}, err
		}
		move.restarts = append(move.restarts, restart)
	}
	t.Binding = new(fmt.Sprintf("%q %q %q %d", link.path, link.text, to, release.Inode))
	t.Detail = new(redact.Line(link.path + " from " + link.text + " to " + to))
	t.Warnings = append(t.Warnings, dataWarning)
	t.Undo = new("action_undo switches the link back, and restarts again.")
	t.Keep(gen.ReleaseRollbackKept{Name: unit.Name, Link: &link.path, From: link.text, To: to})
	return Change{Check: move.check, Apply: move.apply, Revert: move.revert}, nil
}

// unitsOn names the unit, and then the others that run from its link or have failed to. A job that runs and ends, such as a
// migration, is left out: to restart it would be to run it.
func (a Actor) unitsOn(ctx context.Context, unit releasedUnit) (names []string, _ error) {
	all, _, err := a.Systemd.Survey(ctx)
	candidates := []string{unit.Name}
	for _, other := range pick.Where(all, func(u systemd.Surveyed) bool { return u.ActiveState != "inactive" }) {
		if other.Name != unit.Name && unitname.Type(other.Name) == "service" {
			candidates = append(candidates, other.Name)
		}
	}
	slices.Sort(candidates[1:])
	const atOnce = 8
	names, launchErr := evidence.Each(ctx, candidates, atOnce, func(ctx context.Context, name string) (string, error) {
		launch, err := a.Systemd.Launch(ctx, name)
		if errors.Is(err, systemd.ErrNoUnit) {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		if link, _ := a.linkIn(ctx, launch); link.path != unit.link.path { // one without a link has no path
			return "", nil
		}
		if u, err := a.Systemd.Unit(ctx, name, true); err != nil || u.Type == "oneshot" {
			return "", err
		}
		return name, nil
	})
	err = errors.Join(err, launchErr)
	if err != nil {
		return nil, errors.New("it is not known which units run from its link, since systemd " + evidence.GapOf(err).Meaning())
	}
	return pick.Where(names, func(name string) bool { return name != "" }), nil
}

// A unitMove is the switch of a link, and the restart of each unit that runs from it.
type unitMove struct {
	actor    Actor
	op       switchLink
	units    []string
	restarts []Change
	wasUp    []string // the units that were active before the switch
}

// check fails if this user may not switch the link or restart the units. It runs no config test, which would judge the release
// that is being left.
func (m *unitMove) check(ctx context.Context) error {
	if err := m.actor.checkMayChange(ctx, path.Dir(m.op.Link)); err != nil {
		return err
	}
	if m.actor.Files.Target.Login(ctx).UID == 0 {
		return nil
	}
	for _, unit := range m.units {
		denied, err := m.actor.DeniedVerbs(ctx, unit, []string{"restart"})
		if err != nil {
			return err
		}
		if denied != nil {
			return fmt.Errorf("to restart %s: %w", unit, notPermitted())
		}
	}
	return nil
}

func (m *unitMove) apply(ctx context.Context) (Verify, error) {
	m.wasUp = pick.Where(m.units, func(name string) bool {
		u, err := m.actor.Systemd.Unit(ctx, name, false)
		return err == nil && u.ActiveState == "active"
	})
	if _, err := Perform(ctx, m.actor, m.op); err != nil {
		return nil, err
	}
	verify := m.actor.restartAll(ctx, m.units, m.restarts)
	return func(ctx context.Context) (string, error) {
		state, err := verify(ctx)
		return strings.TrimPrefix(state+", on "+redact.Line(m.op.To), ", "), err
	}, nil
}

// revert switches the link back. A unit that was down before is restarted too, so that none stays on the other release, but
// need not come up.
func (m *unitMove) revert(ctx context.Context) error {
	if _, err := Perform(ctx, m.actor, switchLink{Unit: m.op.Unit, Link: m.op.Link, From: m.op.To, To: m.op.From}); err != nil {
		return err
	}
	var failed error
	for _, name := range m.units {
		restart, err := m.actor.resolveUnit(ctx, &Task{Step: gen.Step{Type: gen.TargetTypeUnit, Verbs: []gen.Verb{gen.VerbRestart}}}, name)
		if err == nil {
			_, err = m.actor.restartAll(ctx, []string{name}, []Change{restart})(ctx)
		}
		if slices.Contains(m.wasUp, name) {
			failed = errors.Join(failed, err)
		}
	}
	return failed
}

// restartAll applies the restart of each unit. Its Verify returns the state of the first, and the faults of all.
func (a Actor) restartAll(ctx context.Context, units []string, restarts []Change) Verify {
	var checks []Verify
	for i, restart := range restarts {
		// A release that cannot boot uses up the unit's starts, after which systemd would refuse this one. The restart reports that.
		_ = a.callSystemd(ctx, "ResetFailedUnit", units[i])
		verify, applyErr := restart.try(ctx)
		checks = append(checks, func(ctx context.Context) (state string, err error) {
			err = applyErr
			if err == nil {
				state, err = verify(ctx)
			}
			if err != nil {
				err = fmt.Errorf("at %s: %w", units[i], err)
			}
			return state, err
		})
	}
	return func(ctx context.Context) (string, error) {
		states, err := evidence.Each(ctx, checks, max(1, len(checks)), func(ctx context.Context, verify Verify) (string, error) {
			return verify(ctx)
		})
		return strings.Join(pick.AtMost(states, 1), ""), err
	}
}
