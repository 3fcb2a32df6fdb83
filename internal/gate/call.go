package gate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"

	"guardian/gen"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// A call of another program's tool waits for a person like any action, in the same log. The gate cannot make it, so an
// approval is a grant, which the process that supervises the agent then claims.

// Supervision is what the supervisor of a run says about a request from it.
type Supervision struct {
	Run          string
	Decision     gen.Decision // empty to leave it to the policy
	Rule, Reason string
}

type supervisionKey struct{}

// WithSupervision returns a context that carries the supervisor's decision on one request.
func WithSupervision(ctx context.Context, s Supervision) context.Context {
	return context.WithValue(ctx, supervisionKey{}, s)
}

// supervise applies the supervisor's decision to a record. That can only make the policy's decision stricter, even under a bypass.
func supervise(ctx context.Context, r *gen.AuditRecord) {
	s, supervised := ctx.Value(supervisionKey{}).(Supervision)
	if !supervised {
		return
	}
	r.Run = &s.Run
	if strictness(s.Decision) > strictness(r.Decision) {
		r.Decision = s.Decision
		r.Rule = s.Rule
		r.Reason = &s.Reason
	}
}

// Rejudge returns the decision and the rule that this gate's policy has for a recorded request. Of one that was refused before it
// was resolved, only the targets themselves are known.
func (g *Gate) Rejudge(r gen.AuditRecord) (gen.Decision, string) {
	for i, step := range r.Steps {
		if len(step.Touches) == 0 && len(step.Verbs) > 0 {
			r.Steps[i].Touches = []gen.Touch{{Verb: step.Verbs[0], Name: step.Name}}
		}
	}
	policy := g.Policy
	if !g.Owns(r) && g.For != nil {
		if other, err := g.For(HostOf(r)); err == nil {
			policy = other.Policy
		}
	}
	v := decide(policy, r.Request, r.Steps)
	return v.decision, v.rule
}

// IsCall reports whether a record is about a call of another program's tool.
func IsCall(r gen.AuditRecord) bool {
	return len(r.Steps) == 1 && r.Steps[0].Type == gen.TargetTypeCall
}

// Hold leaves a call waiting for a person, who is shown its arguments as given here. The approval is bound to the exact ones.
func (g *Gate) Hold(ctx context.Context, who string, s Supervision, tool string, exact []byte, shown string) Action {
	asked := gen.AuditRecord{
		ID: newID(), Who: who, Run: &s.Run,
		Request:  gen.Request{Tool: string(gen.VerbCall), Targets: []string{tool}},
		Decision: gen.DecisionAsk, Rule: s.Rule, Reason: &s.Reason,
		Steps: []gen.Step{{
			Asked: tool, Type: gen.TargetTypeCall, Name: tool, ID: new(fmt.Sprintf("%x", sha256.Sum256(exact))), Detail: &shown,
			Verbs: []gen.Verb{gen.VerbCall}, Touches: []gen.Touch{{Verb: gen.VerbCall, Name: tool}},
		}},
	}
	var r gen.AuditRecord
	err := g.write(ctx, store.Asking, func(l store.Tx) error {
		r = asked
		return g.ask(l, &r)
	})
	if err != nil {
		return g.refuseUnrecorded(asked, err)
	}
	return g.actionOf(r)
}

// approveCall records the approval of a call, which its supervisor then claims.
func (g *Gate) approveCall(ctx context.Context, id, approver string) (Action, error) {
	return g.answer(ctx, id, store.Intent, func(l store.Tx, r *gen.AuditRecord) error {
		r.Approver = &approver
		r.Origin, r.Reason = nil, nil
		return g.appendRecord(l, gen.AuditEventApproved, r)
	})
}

// ErrNotGranted is the error for a claim on a call that was not approved, or has been made already.
var ErrNotGranted = errors.New("the approval has been used, or has expired")

// Claim records the intent to make an approved call. Only one claim succeeds.
func (g *Gate) Claim(ctx context.Context, id string) error {
	return g.appendToCall(ctx, id, store.Intent, gen.ActionStatusApproved, gen.AuditEventIntent, func(r *gen.AuditRecord) {
		r.PID = new(int64(os.Getpid()))
		r.Until = new(stamp.At(g.Now().Add(g.Policy.Expiry)))
	})
}

// RecordCallOutcome records the outcome of a claimed call, as the tool itself reported it.
func (g *Gate) RecordCallOutcome(ctx context.Context, id string, failed bool) error {
	outcome := gen.Outcome{Success: true, Status: gen.ActionStatusDone, Action: new(gen.VerbCall.Meaning())}
	if failed {
		outcome = gen.Outcome{Status: gen.ActionStatusFailed, Error: new("The tool answered with an error.")}
	}
	return g.appendToCall(ctx, id, store.Outcome, "", gen.AuditEventOutcome, func(r *gen.AuditRecord) {
		r.Outcomes = []gen.Outcome{outcome}
		r.PID, r.Until = nil, nil
	})
}

// appendToCall appends a changed copy of a call's latest record. If must is not empty, the call has to have that status.
func (g *Gate) appendToCall(
	ctx context.Context, id string, need store.Need, must gen.ActionStatus, event gen.AuditEvent, change func(*gen.AuditRecord),
) error {
	return g.write(ctx, need, func(l store.Tx) error {
		a, err := g.Current(l, id)
		if err != nil {
			return err
		}
		if !IsCall(a.AuditRecord) || (must != "" && a.Status != must) {
			return ErrNotGranted
		}
		change(&a.AuditRecord)
		return g.appendRecord(l, event, &a.AuditRecord)
	})
}

// Withdraw ends a waiting request that is no longer wanted. Unlike a rejection, it is nobody's judgement of it.
func (g *Gate) Withdraw(ctx context.Context, id, reason string) error {
	_, err := g.answer(ctx, id, store.Routine, func(l store.Tx, r *gen.AuditRecord) error {
		r.Until, r.Origin = nil, nil
		r.Reason = &reason
		return g.appendRecord(l, gen.AuditEventExpired, r)
	})
	return err
}
