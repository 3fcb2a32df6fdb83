package action

import (
	"errors"
	"fmt"

	"guardian/gen"
	"guardian/internal/stamp"
)

// A job has ended. systemd calls the start of a simple service done before its program has run a line, so only the unit's
// state tells how it went.
type job struct {
	name      string
	verb      gen.Verb
	brought   bool // about by the job that was asked for
	held      bool // systemd will not forget the unit
	succeeded bool // the journal says so
	before    gen.Unit
	first     *gen.Unit // at the first look, which is after every step, since a later one may restart it again
}

func same(a, b *stamp.Time) bool { return a != nil && b != nil && *a == *b }

func (j *job) fault(u gen.Unit) error {
	if j.first == nil {
		j.first = &u
	}
	switch down := u.ActiveState == "inactive" || u.ActiveState == "failed"; {
	case j.verb == gen.VerbStop && !down:
		return errors.New("it has been started again")
	case j.verb == gen.VerbStop:
	case j.verb == gen.VerbReload && u.ReloadFailed:
		return errors.New("the reload failed, and it runs on its old configuration")
	case j.brought && j.verb == gen.VerbStart && u.ActiveState == "inactive": // it had nothing to do
	case u.ConditionFailed:
		return errors.New("it was skipped, because a condition of its unit file is not met")
	case u.Type == "oneshot" && u.ActiveState == "inactive":
		return j.ran(u)
	case u.ActiveState != "active" && u.ActiveState != "reloading":
		return errors.New("it did not stay up")
	case j.verb == gen.VerbRestart && same(u.StartedAt, j.before.StartedAt):
		return errors.New("it was not restarted")
	case u.Restarts > j.first.Restarts || !same(u.StartedAt, j.first.StartedAt):
		return errors.New("it went down, and systemd has started it again")
	}
	return nil
}

// explain names the unit in a fault of a job that was not asked for.
func (j *job) explain(fault error) error {
	if fault != nil && j.brought {
		return fmt.Errorf("that was to %s %s too, and %w", j.verb, j.name, fault)
	}
	return fault
}

// ran judges a oneshot that is inactive, as is one that has succeeded and one that never ran.
func (j *job) ran(u gen.Unit) error {
	switch {
	case j.succeeded, u.ChangedAt != nil && !same(u.ChangedAt, j.before.ChangedAt):
		return nil
	case u.ChangedAt == nil && !j.held:
		return errors.Join(errUnknown, errors.New("systemd has forgotten whether it ran"))
	}
	return errors.New("it did not run, because something that it requires or asserts is not there")
}
