package catalog

import (
	"context"

	"guardian/gen"
)

// A Caller is what a front end and a tool that changes something tell each other, besides arguments and result.
type Caller struct {
	Who string
	// Answer is what a person said to the Question of an earlier call with the same arguments. A front end sets it only from
	// an answer that it has asked for itself.
	Answer *Answer

	Status   gen.ActionStatus // set by the tool
	Question *Question        // set by the tool, if the front end may ask a person
}

// A Question asks a person about a request that waits.
type Question struct{ ID, Text, Until string }

// An Answer is a person's.
type Answer struct {
	ID, Approver string
	Approved     *bool // nil if the question was dismissed
}

type callerKey struct{}

// WithCaller is for one call.
func WithCaller(ctx context.Context, caller *Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf is never nil.
func CallerOf(ctx context.Context) *Caller {
	if caller, known := ctx.Value(callerKey{}).(*Caller); known {
		return caller
	}
	return &Caller{Who: "unknown"}
}
