// Package gate is the one way to change a host: resolve, policy, supervision, approval, audit, act, verify.
// docs/fixes.md#the-gate has the rules.
//
// The audit log is its only state. How an action stands is read from its records, so the two cannot disagree.
package gate

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/hint"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/target"
)

// A Gate decides, records and carries out the actions on one host.
type Gate struct {
	Policy   config.Policy
	Executor Executor
	// HostName is what the audit log calls the host. Empty is this machine, as is "local".
	HostName string
	// For returns the gate of another host, to carry out a request that is approved here.
	For   func(host string) (*Gate, error)
	Audit *store.Audit
	Now   func() time.Time
	// PolicyOf reads a requester's policy again.
	PolicyOf func(gen.Origin) config.Policy
	// Answered, if set, is called in the transaction that records a person's answer to a request from a run.
	Answered func(store.Tx, gen.AuditRecord) error

	lane      target.Lane // for the audit log, which may be on a dead mount
	concluded atomic.Bool // Conclude has been through the whole log
}

// Try decides a request by the policy alone. It runs no check, sends no probe and records nothing, so triage can call it.
func (g *Gate) Try(ctx context.Context, request gen.Request) Action {
	a, _ := g.judgeOnly(ctx, request)
	return a
}

// Check is Try with the checks, which may run a program's config test.
func (g *Gate) Check(ctx context.Context, request gen.Request) Action {
	a, plan := g.judgeOnly(ctx, request)
	check(ctx, plan, &a.AuditRecord)
	return a
}

// DryRun does all that happens to a request before it is recorded: the policy, the checks and the notice.
func (g *Gate) DryRun(ctx context.Context, request gen.Request) Action {
	a, plan := g.judgeOnly(ctx, request)
	checkAndExplain(ctx, plan, &a.AuditRecord)
	return a
}

// judgeOnly resolves a request, and judges it by the policy, the supervisor and the rate limit. It records nothing.
func (g *Gate) judgeOnly(ctx context.Context, request gen.Request) (Action, Plan) {
	r := gen.AuditRecord{Host: g.RecordedHost(), Request: request}
	plan := g.prepare(ctx, g.Policy, &r, Asked{At: g.Now()})
	supervise(ctx, &r)
	if r.Decision != gen.DecisionDeny {
		limited := r
		// If the log cannot be read, the rate limit is not applied here. A real request then fails when the log must be written.
		err := g.Read(ctx, func(l store.Tx) error { return g.applyRateLimit(l, g.Policy, &limited) })
		if err == nil {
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
	checkAndExplain(ctx, plan, &asked)
	need := store.Intent
	if asked.Decision == gen.DecisionDeny {
		need = store.Routine
	}
	var r gen.AuditRecord
	err := g.write(ctx, need, func(l store.Tx) error {
		r = asked // afresh, since a write may be tried again on a full disk
		if r.Decision != gen.DecisionDeny {
			if err := g.applyRateLimit(l, g.Policy, &r); err != nil {
				return err
			}
		}
		if r.Decision == gen.DecisionAsk {
			return g.ask(l, &r)
		}
		return g.begin(l, g.Policy, plan, &r)
	})
	if err != nil {
		return g.refuseUnrecorded(asked, err)
	}
	return g.finish(ctx, plan, r)
}

// prepare resolves a record's request, and judges it. A panic is a refusal, so that it is on record.
func (g *Gate) prepare(ctx context.Context, p config.Policy, r *gen.AuditRecord, asked Asked) (plan Plan) {
	if err := crash.Run("looking it up", func() { plan = g.Executor.Resolve(ctx, r.Request, p, asked) }); err != nil {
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

// refuseUnrecorded returns the refusal of an action whose record could not be written. The error is only logged, since it may hold a
// path.
func (g *Gate) refuseUnrecorded(r gen.AuditRecord, err error) Action {
	slog.Error("the audit log cannot be written", "error", err)
	r.ID = ""
	if r.Decision != gen.DecisionDeny {
		refuse(&r, "audit", "The audit log cannot be written, so nothing is changed. "+hint.Quoted("doctor")+" says why.")
	}
	return Action{AuditRecord: r, Status: gen.ActionStatusRefused}
}

func refuse(r *gen.AuditRecord, rule, reason string) {
	r.Decision = gen.DecisionDeny
	r.Rule = rule
	r.Reason = &reason
}

// begin records a refusal, or the intent to act.
func (g *Gate) begin(l store.Tx, p config.Policy, plan Plan, r *gen.AuditRecord) error {
	r.Until, r.Origin = nil, nil
	if r.Decision == gen.DecisionDeny {
		return g.appendRecord(l, gen.AuditEventRefused, r)
	}
	r.PID = new(int64(os.Getpid()))
	r.Until = new(stamp.At(g.Now().Add(g.Executor.MaxDuration(p) + plan.ExtraTime())))
	return g.appendRecord(l, gen.AuditEventIntent, r)
}

// finish acts and records the outcome, if the record that has just been written is an intent. From there on, a caller who leaves
// stops nothing.
func (g *Gate) finish(ctx context.Context, plan Plan, r gen.AuditRecord) Action {
	if r.Event != gen.AuditEventIntent {
		return g.actionOf(r)
	}
	ctx = context.WithoutCancel(ctx)
	if err := crash.Run("the action", func() { r.Outcomes = plan.Act(ctx) }); err != nil {
		r.Outcomes = unknownOutcomes(r.Steps, err.Error())
	}
	r.Steps = plan.Steps()
	r.PID, r.Until = nil, nil
	err := g.write(ctx, store.Outcome, func(l store.Tx) error { return g.appendRecord(l, gen.AuditEventOutcome, &r) })
	r.Event = gen.AuditEventOutcome
	a := g.actionOf(r)
	if err != nil {
		a.Unrecorded = true
		slog.Error("the outcome of an action could not be recorded", "id", r.ID, "error", err)
	}
	_ = g.Reserve(ctx) // the disk may still be full
	return a
}
