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
	// Name identifies the operation in a request. It is called on the zero value too.
	Name() string
	// Permit refuses what the grant does not cover, and runs only in the root helper. It must take every field for hostile, and
	// believe only the grant and the host.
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
	}
	if err != nil {
		return result, err
	}
	if len(answer.Result) > 0 {
		if err := json.Unmarshal(answer.Result, &result); err != nil {
			return result, errors.Join(errUnknown, err)
		}
	}
	return result, answer.failure()
}

// An helperOperation is an operation as the root helper holds it, without its types.
type helperOperation struct {
	name   string
	needed func(config.Policy) bool
	serve  func(context.Context, Actor, Grant, jsontext.Value) (result any, _ error)
	detail func(jsontext.Value) string // for the log, of an operation that is a fmt.Stringer
}

// newHelperOperation wraps the operation O for the root helper: it decodes the arguments, asks Permit, and calls Do.
func newHelperOperation[O Operation[R], R any](needed func(config.Policy) bool) helperOperation {
	var zero O
	serve := func(ctx context.Context, a Actor, g Grant, arguments jsontext.Value) (any, error) {
		var op O
		if err := json.Unmarshal(arguments, &op, json.RejectUnknownMembers(true)); err != nil {
			return nil, outsidePolicy(errors.New("the arguments are not those of " + zero.Name())) // the error may quote them
		}
		if err := op.Permit(ctx, a, g); err != nil {
			return nil, outsidePolicy(err)
		}
		return op.Do(ctx, a)
	}
	detail := func(arguments jsontext.Value) string {
		var op O
		described, isStringer := any(&op).(fmt.Stringer)
		if !isStringer {
			return ""
		}
		if err := json.Unmarshal(arguments, &op); err != nil {
			return ""
		}
		return " " + described.String()
	}
	return helperOperation{name: zero.Name(), needed: needed, serve: serve, detail: detail}
}

// NeedsRoot reports whether a policy allows an action that is done by an operation.
func NeedsRoot(p config.Policy) bool {
	return p.Broken == "" && slices.ContainsFunc(helperOperations(), func(o helperOperation) bool { return o.needed(p) })
}
