package gate

import (
	"context"

	"guardian/gen"
	"guardian/internal/store"
)

// A Control is what a person has done to a supervised run.
type Control struct {
	Who, Run string
	Tool     string // the supervisory tool that they called
	Words    string // a redacted sentence that says what changed
}

// controlRule is the rule of every control record, since only a supervisor has those tools.
const controlRule = "the supervisor role"

// RecordControl appends a control's record. Call it in the transaction that changes the run, so that both happen or neither.
// The record has an id of its own, and no steps, since nothing is done to a host.
func (g *Gate) RecordControl(l store.Tx, c Control) error {
	return g.appendRecord(l, gen.AuditEventControl, &gen.AuditRecord{
		ID:       newID(),
		Who:      c.Who,
		Run:      &c.Run,
		Request:  gen.Request{Tool: c.Tool, Targets: []string{c.Run}},
		Decision: gen.DecisionAllow,
		Rule:     controlRule,
		Reason:   &c.Words,
	})
}

// WriteStop is Write for a pause or a kill. On a full disk it may use as much of the reserve as an action may, so that an
// agent can be stopped for as long as it can act.
func (g *Gate) WriteStop(ctx context.Context, work func(store.Tx) error) error {
	return g.write(ctx, store.Intent, work)
}
