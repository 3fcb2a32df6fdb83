package action

import (
	"context"
	"errors"

	"guardian/gen"
)

// ActionUndo reverses an action whose row has an undo. Whether there is still something to reverse is for that undo to say.
func (a Actor) ActionUndo(ctx context.Context, _ gen.ActionUndoInput, t *Task) (Change, error) {
	past, err := a.Past(ctx, t.Target)
	switch {
	case err != nil:
		return Change{}, err
	case past.Event == gen.AuditEventIntent:
		return Change{}, errors.New("that action has no outcome yet. Call action_status, and ask again once it has")
	case past.Event != gen.AuditEventOutcome:
		return Change{}, errors.New("that action has not run, so there is nothing to undo")
	case len(past.Steps) != 1:
		return Change{}, errors.New("that action has no undo")
	}
	return a.Reverse(ctx, past.Steps[0], t)
}
