package gate

import (
	"context"
	"time"

	"guardian/gen"
	"guardian/internal/action"
	"guardian/internal/config"
)

// An Executor resolves and executes actions on one machine.
type Executor interface {
	// Resolve works out what a request would do. It changes nothing.
	Resolve(ctx context.Context, request gen.Request, p config.Policy, asked Asked) Plan
	// MaxDuration returns how long a plan's Act can take, without its ExtraTime.
	MaxDuration(p config.Policy) time.Duration
	// Review returns the outcome of a step whose job outlasted Act, once that is known. It changes nothing.
	Review(ctx context.Context, step gen.Step, late gen.UnfinishedJob, p config.Policy) (_ gen.Outcome, known bool)
	// Interrupted says what a step has left whose process was killed, or nothing if its action cannot tell. It changes nothing.
	Interrupted(ctx context.Context, step gen.Step, p config.Policy) (state string, _ error)
}

// A Plan is what a request comes to on its host, at this moment.
type Plan interface {
	// Steps returns a step for each target, with a Problem if it cannot be done. Check, Explain and Act may add to them.
	Steps() []gen.Step
	// Check returns the reason to refuse the request, in sentences, or nil. It changes nothing.
	Check(ctx context.Context) error
	// Explain gives each step its notice. It changes nothing.
	Explain(ctx context.Context)
	// Act makes the change, and returns one outcome for each step.
	Act(ctx context.Context) []gen.Outcome
	// ExtraTime returns how much longer than the executor's usual maximum this plan can take.
	ExtraTime() time.Duration
}

// Asked holds the time when a request was first made. At an approval it also holds the steps that the person saw.
type Asked = action.Asked
