package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/config"
)

// An Operation is a piece of work that may take root's rights, and whose result is an R. Both cross to the root helper as JSON.
type Operation[R any] interface {
	// Name tells it from the other operations. It is called on the zero value too.
	Name() string
	// Permit is asked in the root helper alone. It must take every field for hostile, and believe only the grant and the host.
	Permit(ctx context.Context, a Actor, g Grant) error
	// Do does the work with the rights of this process, or of the login over SSH.
	Do(ctx context.Context, a Actor) (R, error)
}

// A Grant is what the root-owned policy allows or asks about. A bypass is no part of it.
type Grant struct {
	Policy      config.Policy
	MayTestUnit func(name string) bool // it may be started, restarted or reloaded, by itself or after an edit
	MayRollBack func(unit string) bool
}

// ErrOutsidePolicy is the root helper's refusal. Nothing was changed.
var ErrOutsidePolicy = errors.New("the root helper refused")

// Perform has the root helper do an operation if this user may start it. Otherwise it does it with the rights that it has.
func Perform[R any](ctx context.Context, a Actor, op Operation[R]) (result R, _ error) {
	if !a.mayHaveHelper(ctx) {
		return op.Do(ctx, a)
	}
	arguments, err := json.Marshal(op)
	if err != nil {
		return result, err
	}
	answer, err := a.askHelper(ctx, helperRequest{Operation: op.Name(), Arguments: arguments})
	if errors.Is(err, errNoHelper) {
		return op.Do(ctx, a)
	} else if err != nil {
		return result, err
	}
	if len(answer.Result) > 0 {
		if err := json.Unmarshal(answer.Result, &result); err != nil {
			return result, errors.Join(errUnknown, err)
		}
	}
	return result, answer.failure()
}

// An offered is an operation as the root helper holds it.
type offered struct {
	name   string
	needed func(config.Policy) bool
	serve  func(context.Context, Actor, Grant, jsontext.Value) (result any, _ error)
	detail func(jsontext.Value) string // for the log, of an operation that is a fmt.Stringer
}

func offer[O Operation[R], R any](needed func(config.Policy) bool) offered {
	var zero O
	return offered{zero.Name(), needed, func(ctx context.Context, a Actor, g Grant, arguments jsontext.Value) (any, error) {
		var op O
		if err := json.Unmarshal(arguments, &op, json.RejectUnknownMembers(true)); err != nil {
			return nil, outsidePolicy(errors.New("the arguments are not those of " + zero.Name())) // the error may quote them
		}
		if err := op.Permit(ctx, a, g); err != nil {
			return nil, outsidePolicy(err)
		}
		return op.Do(ctx, a)
	}, func(arguments jsontext.Value) string {
		var op O
		if told, tells := any(&op).(fmt.Stringer); tells && json.Unmarshal(arguments, &op) == nil {
			return " " + told.String()
		}
		return ""
	}}
}

// NeedsRoot tells whether a policy allows an action that is done by an operation.
func NeedsRoot(p config.Policy) bool {
	return p.Broken == "" && slices.ContainsFunc(operations(), func(o offered) bool { return o.needed(p) })
}
