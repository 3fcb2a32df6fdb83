package catalog

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
)

// A Caller is what a front end and a tool that changes something tell each other, besides arguments and result.
type Caller struct {
	Who string
	// Answer is what a person said to the Question of an earlier call with the same arguments. A front end sets it only from
	// an answer that it has asked for itself.
	Answer *Answer

	// Overseer, if set, supervises the call.
	Overseer Overseer

	Notes    []string         // a supervisor's words for the agent
	Action   string           // its id; set by the tool
	Status   gen.ActionStatus // set by the tool
	Question *Question        // set by the tool, if the front end may ask a person
}

// NotePrefix starts each note that an agent is given beside a result.
const NotePrefix = "Guardian: "

// An Overseer makes a call a step of an agent's run. It runs the tool, or another, or none.
type Overseer interface {
	Oversee(ctx context.Context, tools *Catalog, tool *Tool, arguments []byte) (jsontext.Value, error)
}

// Call runs a tool for a front end, under the caller's supervision if it has any. The call that brings a person's answer is no new
// step.
func (c *Catalog) Call(ctx context.Context, caller *Caller, tool *Tool, arguments []byte) (jsontext.Value, error) {
	// A supervisor's rules name arguments as the spec does, so another spelling must not get past them.
	arguments, err := tool.respell(arguments)
	if err != nil {
		return nil, err
	}
	ctx = WithCaller(ctx, caller)
	var result jsontext.Value
	if caller.Overseer != nil && caller.Answer == nil {
		result, err = caller.Overseer.Oversee(ctx, c, tool, arguments)
	} else {
		result, err = tool.Run(ctx, arguments)
	}
	if err != nil || !c.core || tool.Toolset == SupervisorToolset {
		return result, err
	}
	return c.withListedSteps(result)
}

// A Question asks a person about a request that waits.
type Question struct {
	ID, Text string
	Until    time.Time
}

// An Answer is what a person said to a Question.
type Answer struct {
	ID, Approver string
	Approved     *bool // nil if the question was dismissed
}

type callerKey struct{}

// WithCaller returns a context that carries the Caller of one call.
func WithCaller(ctx context.Context, caller *Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the Caller of a call. It is never nil.
func CallerOf(ctx context.Context) *Caller {
	if caller, known := ctx.Value(callerKey{}).(*Caller); known {
		return caller
	}
	return &Caller{Who: "unknown"}
}
