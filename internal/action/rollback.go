package action

import (
	"context"
	"errors"
	"strings"

	"guardian/gen"
	"guardian/internal/unitname"
)

const dataWarning = "Data is not rolled back: what the newer release has written or migrated stays, and the older may not read it."

// ReleaseRollback puts a unit or a container on the release before. A name that is both means the unit, if that has a link.
func (a Actor) ReleaseRollback(ctx context.Context, _ gen.ReleaseRollbackInput, t *Task) (Change, error) {
	if !unitname.Valid(t.Target, false) || strings.HasPrefix(t.Target, "-") {
		return Change{}, errors.New("give the name of one unit or container: no pattern, path or option")
	}
	unit, unitErr := a.findReleased(ctx, t.Target)
	if unitErr == nil {
		return a.rollBackUnit(ctx, t, unit)
	}
	c, containerErr := a.findContainer(ctx, t.Target)
	switch {
	case containerErr == nil:
		return a.rollBackContainer(ctx, t, *c)
	case unit.Name != "":
		return Change{}, unitErr
	}
	return Change{}, errors.New("as a unit: " + Sentence(unitErr) + " As a container: " + Sentence(containerErr))
}

// UndoReleaseRollback goes forward again, if the unit or container is still where the rollback left it.
func (a Actor) UndoReleaseRollback(ctx context.Context, kept gen.ReleaseRollbackKept, t *Task) (Change, error) {
	if kept.Link == nil {
		return a.undoContainerRollback(ctx, t, kept)
	}
	unit, err := a.findReleased(ctx, kept.Name)
	if err != nil {
		return Change{}, err
	}
	if unit.link.path != *kept.Link || unit.link.text != kept.To {
		return Change{}, errors.New("its link is not where the rollback left it")
	}
	return a.moveUnit(ctx, t, unit, kept.From)
}
