package action

import (
	"errors"
	"fmt"

	"guardian/gen"
	"guardian/internal/stamp"
)

// A job is a systemd job that has ended, and what is needed to judge it. systemd calls the start of a simple service done before
// its program has run a line, so only the unit's state tells how the job went.
type job struct {
	name       string
	verb       gen.Verb
	indirect   bool      // it was not asked for, but brought about by the job that was
	referenced bool      // Guardian holds a reference, so systemd will not forget the unit
	succeeded  bool      // the journal says that it succeeded
	before     gen.Unit  // before the job
	first      *gen.Unit // at the first verification. That follows every step, since a later one may restart the unit again.
}

// sameTime reports whether two times are both known and equal.
func sameTime(a, b *stamp.Time) bool { return a != nil && b != nil && *a == *b }

// fault returns an error if the unit's state is not what the job was to bring about. Its first call notes the state that later
// calls compare with, to catch a unit that crashes and is started again.
func (j *job) fault(u gen.Unit) error {
	if j.first == nil {
		j.first = &u
	}
	down := u.ActiveState == "inactive" || u.ActiveState == "failed"
	switch {
	case j.verb == gen.VerbStop && !down:
		return errors.New("it has been started again")
	case j.verb == gen.VerbStop:
	case j.verb == gen.VerbReload && u.ReloadFailed:
		return errors.New("the reload failed, and it runs on its old configuration")
	case j.indirect && j.verb == gen.VerbStart && u.ActiveState == "inactive": // it had nothing to do
	case u.ConditionFailed:
		return errors.New("it was skipped, because a condition of its unit file is not met")
	case u.Type == "oneshot" && u.ActiveState == "inactive":
		return j.checkOneshotRan(u)
	case u.ActiveState != "active" && u.ActiveState != "reloading":
		return errors.New("it did not stay up")
	case j.verb == gen.VerbRestart && sameTime(u.StartedAt, j.before.StartedAt):
		return errors.New("it was not restarted")
	case u.Restarts > j.first.Restarts || !sameTime(u.StartedAt, j.first.StartedAt):
		return errors.New("it went down, and systemd has started it again")
	}
	return nil
}

// withUnitName names the unit in a fault of a job that was not asked for.
func (j *job) withUnitName(fault error) error {
	if fault != nil && j.indirect {
		return fmt.Errorf("that was to %s %s too, and %w", j.verb, j.name, fault)
	}
	return fault
}

// checkOneshotRan judges a oneshot that is inactive. Both one that has succeeded and one that never ran are in that state.
func (j *job) checkOneshotRan(u gen.Unit) error {
	switch {
	case j.succeeded, u.ChangedAt != nil && !sameTime(u.ChangedAt, j.before.ChangedAt):
		return nil
	case u.ChangedAt == nil && !j.referenced:
		return errors.Join(errUnknown, errors.New("systemd has forgotten whether it ran"))
	}
	return errors.New("it did not run, because something that it requires or asserts is not there")
}
