// Package gate is the one way to change a host: resolve, policy, supervision, approval, audit, act, verify. docs/gate.md has the rules.
//
// The audit log is its only state. How an action stands is read from its records, so the two cannot disagree.
package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"guardian/gen"
	"guardian/internal/action"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/hint"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/target"
)

// A Executor resolves and executes actions on one machine.
type Executor interface {
	// Resolve changes nothing.
	Resolve(ctx context.Context, request gen.Request, p config.Policy, asked Asked) Plan
	// Longest is how long a plan's Act can take, without its ExtraTime.
	Longest(p config.Policy) time.Duration
	// Review changes nothing. It gives the outcome of a step whose job outlasted Act, once that is known.
	Review(ctx context.Context, step gen.Step, late gen.UnfinishedJob, p config.Policy) (_ gen.Outcome, known bool)
	// Interrupted changes nothing. It says what a step has left whose process was killed, or nothing if its action cannot tell.
	Interrupted(ctx context.Context, step gen.Step, p config.Policy) (state string, _ error)
}

// A Plan is what a request comes to on its host, at this moment.
type Plan interface {
	// Steps has one for each target, with a Problem if it cannot be done. Check, Explain and Act may add to them.
	Steps() []gen.Step
	// Check changes nothing. Its error is the reason to refuse, in sentences.
	Check(ctx context.Context) error
	// Explain changes nothing. It gives each step its notice.
	Explain(ctx context.Context)
	// Act gives one outcome for each step.
	Act(ctx context.Context) []gen.Outcome
	ExtraTime() time.Duration
}

// Asked is when a request was first made. At an approval it also has the steps that the person saw.
type Asked = action.Asked

// A Gate decides for one host.
type Gate struct {
	Policy config.Policy
	Host   Executor
	// HostName is what the audit log calls the host. Empty is this machine, as is "local".
	HostName string
	// For gives the gate of another host, to carry out a request that is approved here.
	For   func(host string) (*Gate, error)
	Audit *store.Audit
	Now   func() time.Time
	// PolicyOf reads a requester's policy again.
	PolicyOf func(gen.Origin) config.Policy
	// Answered, if set, is called in the transaction that records a person's answer to a request from a run.
	Answered func(store.Ledger, gen.AuditRecord) error

	lane      target.Lane // for the audit log, which may be on a dead mount
	concluded atomic.Bool // Conclude has been through the whole log
}

const mostPending = 50

// Try decides a request by the policy alone. It runs no check, sends no probe and records nothing, so triage can call it.
func (g *Gate) Try(ctx context.Context, request gen.Request) Action {
	a, _ := g.try(ctx, request)
	return a
}

// Check is Try with the checks, which may run a program's config test.
func (g *Gate) Check(ctx context.Context, request gen.Request) Action {
	a, plan := g.try(ctx, request)
	check(ctx, plan, &a.AuditRecord)
	return a
}

// DryRun is all that a request goes through before it is recorded: the policy, the checks and the notice.
func (g *Gate) DryRun(ctx context.Context, request gen.Request) Action {
	a, plan := g.try(ctx, request)
	vet(ctx, plan, &a.AuditRecord)
	return a
}

func (g *Gate) try(ctx context.Context, request gen.Request) (Action, Plan) {
	r := gen.AuditRecord{Host: g.RecordedHost(), Request: request}
	plan := g.prepare(ctx, g.Policy, &r, Asked{At: g.Now()})
	if supervise(ctx, &r); r.Decision != gen.DecisionDeny {
		limited := r
		// A log that cannot be read shows when it must be written.
		if g.Read(ctx, func(l store.Ledger) error { return g.limit(l, g.Policy, &limited) }) == nil {
			r = limited
		}
	}
	return Action{AuditRecord: r, Status: gen.ActionStatusDryRun}, plan
}

// Do refuses a request, leaves it waiting for a person, or carries it out.
func (g *Gate) Do(ctx context.Context, who string, request gen.Request) Action {
	asked := gen.AuditRecord{ID: newID(), Who: who, Host: g.RecordedHost(), Request: request, Steps: Unresolved(request)}
	var plan Plan
	if CouldAllow(g.Policy, request.Tool) {
		at := stamp.At(g.Now())
		plan = g.prepare(ctx, g.Policy, &asked, Asked{At: at.Time})
		asked.AskedAt = &at
	} else {
		judge(g.Policy, &asked)
	}
	supervise(ctx, &asked)
	vet(ctx, plan, &asked)
	need := store.Intent
	if asked.Decision == gen.DecisionDeny {
		need = store.Routine
	}
	var r gen.AuditRecord
	err := g.write(ctx, need, func(l store.Ledger) (err error) {
		if r = asked; r.Decision != gen.DecisionDeny {
			err = g.limit(l, g.Policy, &r)
		}
		if err == nil && r.Decision == gen.DecisionAsk {
			return g.ask(l, &r)
		} else if err == nil {
			err = g.begin(l, g.Policy, plan, &r)
		}
		return err
	})
	if err != nil {
		return g.unrecorded(asked, err)
	}
	return g.finish(ctx, plan, r)
}

// prepare resolves a record's request, and judges it. A panic is a refusal, so that it is on record.
func (g *Gate) prepare(ctx context.Context, p config.Policy, r *gen.AuditRecord, asked Asked) (plan Plan) {
	if err := crash.Run("looking it up", func() { plan = g.Host.Resolve(ctx, r.Request, p, asked) }); err != nil {
		r.Steps = Unresolved(r.Request)
		for i := range r.Steps {
			r.Steps[i].Problem = new(sentence(err))
		}
	} else {
		r.Steps = plan.Steps()
	}
	judge(p, r)
	return plan
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

// Write is for what must be as durable as the audit log, and may be needed on a full disk.
func (g *Gate) Write(ctx context.Context, work func(store.Ledger) error) error {
	return g.write(ctx, store.Routine, work)
}

// Read gives the store a few seconds.
func (g *Gate) Read(ctx context.Context, work func(store.Ledger) error) error {
	return g.within(ctx, 3*time.Second, func(ctx context.Context) error { return g.Audit.Read(ctx, work) })
}

// write is not cancelled with its caller, who would not know whether it had happened.
func (g *Gate) write(ctx context.Context, need store.Need, work func(store.Ledger) error) error {
	return g.within(context.WithoutCancel(ctx), 20*time.Second, func(ctx context.Context) error {
		return g.Audit.Write(ctx, need, work)
	})
}

// Reserve holds space for the audit log, so that it can be written on a full disk.
func (g *Gate) Reserve(ctx context.Context) error {
	return g.within(ctx, 10*time.Second, g.Audit.Reserve)
}

func (g *Gate) within(ctx context.Context, patience time.Duration, use func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := target.Within(ctx, &g.lane, func() (any, error) { return nil, use(ctx) })
	return err
}

func (g *Gate) append(l store.Ledger, event gen.AuditEvent, r *gen.AuditRecord) error {
	if r.Event, r.Time = event, stamp.At(g.Now()); event == gen.AuditEventRefused {
		r.Arguments = redactedArguments(r.Tool, r.Arguments) // no action has looked at them, or it has refused them
	}
	if err := l.Append(*r); err != nil || r.Run == nil || g.Answered == nil || (event != gen.AuditEventApproved && event != gen.AuditEventRejected) {
		return err
	}
	return g.Answered(l, *r)
}

// unrecorded is the refusal of an action whose record could not be written. The error may hold a path.
func (g *Gate) unrecorded(r gen.AuditRecord, err error) Action {
	slog.Error("the audit log cannot be written", "error", err)
	if r.ID = ""; r.Decision != gen.DecisionDeny {
		refuse(&r, "audit", "The audit log cannot be written, so nothing is changed. "+hint.Quoted("doctor")+" says why.")
	}
	return Action{AuditRecord: r, Status: gen.ActionStatusRefused}
}

func refuse(r *gen.AuditRecord, rule, reason string) {
	r.Decision, r.Rule, r.Reason = gen.DecisionDeny, rule, &reason
}

// limit counts the actions that have begun. Within a write, no other process can begin one between the count and the record.
func (g *Gate) limit(l store.Ledger, p config.Policy, r *gen.AuditRecord) error {
	recent, err := l.Records(store.Selection{Event: gen.AuditEventIntent, Since: stamp.At(g.Now().Add(-p.Window))})
	var all []gen.Step
	for _, earlier := range recent {
		if g.Owns(earlier) && !IsCall(earlier) && earlier.Rule != personRule {
			all = append(all, earlier.Steps...)
		}
	}
	for _, step := range r.Steps {
		same := int64(0)
		for _, other := range all {
			if other.Type == step.Type && other.Name == step.Name && slices.ContainsFunc(other.Verbs, func(v gen.Verb) bool { return slices.Contains(step.Verbs, v) }) {
				same++
			}
		}
		if same >= p.RateLimit.Same {
			refuse(r, "permissions.rate_limit.same", fmt.Sprintf("%s has been %s %d times in %s. Find out why that does not help.", step.Name, step.Verbs[0].Meaning(), same, p.RateLimit.Window))
		} else if int64(len(all)) >= p.RateLimit.Total {
			refuse(r, "permissions.rate_limit.total", fmt.Sprintf("That would be more than %d changes in %s.", p.RateLimit.Total, p.RateLimit.Window))
		}
		all = append(all, step)
	}
	return err
}

// begin records a refusal, or the intent to act.
func (g *Gate) begin(l store.Ledger, p config.Policy, plan Plan, r *gen.AuditRecord) error {
	if r.Until, r.Origin = nil, nil; r.Decision == gen.DecisionDeny {
		return g.append(l, gen.AuditEventRefused, r)
	}
	r.PID, r.Until = new(int64(os.Getpid())), new(stamp.At(g.Now().Add(g.Host.Longest(p)+plan.ExtraTime())))
	return g.append(l, gen.AuditEventIntent, r)
}

// finish acts if the record that has just been written is an intent. From there on, a caller who leaves stops nothing.
func (g *Gate) finish(ctx context.Context, plan Plan, r gen.AuditRecord) Action {
	if r.Event != gen.AuditEventIntent {
		return g.view(r)
	}
	ctx = context.WithoutCancel(ctx)
	if err := crash.Run("the action", func() { r.Outcomes = plan.Act(ctx) }); err != nil {
		r.Outcomes = unknownOutcomes(r.Steps, err.Error())
	}
	r.Steps, r.PID, r.Until = plan.Steps(), nil, nil
	err := g.write(ctx, store.Outcome, func(l store.Ledger) error { return g.append(l, gen.AuditEventOutcome, &r) })
	r.Event = gen.AuditEventOutcome
	a := g.view(r)
	if a.Unrecorded = err != nil; a.Unrecorded {
		slog.Error("the outcome of an action could not be recorded", "id", r.ID, "error", err)
	}
	_ = g.Reserve(ctx) // the disk may still be full
	return a
}

// ErrNoAction is an id that the audit log does not have.
var ErrNoAction = errors.New("there is no such action")

// isControl tells a record of what a person did to a supervised run. It is no action, and no part of one.
func isControl(r gen.AuditRecord) bool { return r.Event == gen.AuditEventControl }

// Current reads how an action stands.
func (g *Gate) Current(l store.Ledger, id string) (Action, error) {
	if id == "" {
		return Action{}, ErrNoAction
	}
	records, err := l.Records(store.Selection{Action: id})
	records = slices.DeleteFunc(records, isControl)
	if err != nil || len(records) == 0 {
		return Action{}, cmp.Or(err, ErrNoAction)
	}
	a := g.view(records[len(records)-1])
	a.RequestedAt = records[0].Time
	return a, nil
}

// Past is the latest record of an earlier action on this gate's host.
func (g *Gate) Past(ctx context.Context, id string) (gen.AuditRecord, error) {
	a, err := g.Status(ctx, id)
	if errors.Is(err, ErrNoAction) || (err == nil && !g.Owns(a.AuditRecord)) {
		return gen.AuditRecord{}, ErrNoAction
	} else if err != nil {
		slog.Error("the audit log cannot be read", "error", err)
		return gen.AuditRecord{}, errors.New("the audit log cannot be read")
	}
	return a.AuditRecord, nil
}

// Status tells how an action stands.
func (g *Gate) Status(ctx context.Context, id string) (a Action, _ error) {
	err := g.Read(ctx, func(l store.Ledger) (err error) {
		a, err = g.Current(l, id)
		return err
	})
	if err == nil && a.ID == "" {
		err = ErrNoAction
	}
	return a, err
}
