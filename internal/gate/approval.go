package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// ErrNotPending is the error for an answer to an action that waits for none.
var ErrNotPending = errors.New("the action does not wait for approval")

// ask records that a request waits for a person. One that waits already keeps its old id, so that nobody is asked twice.
func (g *Gate) ask(l store.Tx, r *gen.AuditRecord) error {
	waiting, err := g.pending(l)
	if err != nil {
		return err
	}
	waiting = slices.DeleteFunc(waiting, func(a Action) bool { return !g.Owns(a.AuditRecord) && !IsCall(a.AuditRecord) })
	i := slices.IndexFunc(waiting, func(a Action) bool {
		return a.Who == r.Who && reflect.DeepEqual(a.Run, r.Run) && a.Is(r.Request) && sameSteps(a.Steps, r.Steps)
	})
	if i >= 0 {
		*r = waiting[i].AuditRecord
		return nil
	}
	if len(waiting) >= limit.PendingApprovals {
		refuse(r, "approval", fmt.Sprint(limit.PendingApprovals, " requests wait for a person already."))
		return g.appendRecord(l, gen.AuditEventRefused, r)
	}
	r.Until = new(stamp.At(g.Now().Add(min(g.Policy.Expiry, limit.ApprovalLongestWait))))
	r.Origin = &g.Policy.Origin
	return g.appendRecord(l, gen.AuditEventAsked, r)
}

func (g *Gate) pending(l store.Tx) (waiting []Action, _ error) {
	asked, err := l.Records(store.Selection{Event: gen.AuditEventAsked, Since: stamp.At(g.Now().Add(-limit.ApprovalLongestWait))})
	for _, r := range asked {
		if g.actionOf(r).Status != gen.ActionStatusPending {
			continue
		}
		a, err := g.Current(l, r.ID)
		if err != nil {
			return nil, err
		}
		if a.Status == gen.ActionStatusPending {
			waiting = append(waiting, a)
		}
	}
	return waiting, err
}

// Pending lists the requests that wait for a person, on any host, oldest first.
func (g *Gate) Pending(ctx context.Context) ([]gen.Waiting, error) {
	var waiting []gen.Waiting
	err := g.Read(ctx, func(l store.Tx) error {
		actions, err := g.pending(l)
		for _, a := range actions {
			waiting = append(waiting, gen.Waiting{Record: a.AuditRecord, Words: a.ForApproval()})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return waiting, nil
}

// sameSteps reports whether two lists of steps do the same. It ignores what is only shown, such as how much a directory holds,
// which changes all the time.
func sameSteps(a, b []gen.Step) bool {
	text := func(s gen.Step) string {
		s.Detail, s.Notice, s.Kept = nil, gen.Notice{}, nil
		encoded, _ := json.Marshal(s) // it has just been, or is about to be, stored as JSON
		return string(encoded)
	}
	return slices.EqualFunc(a, b, func(a, b gen.Step) bool { return text(a) == text(b) })
}

// Approve carries out a waiting request in this process, if the policy still lets it and it still comes to the same.
func (g *Gate) Approve(ctx context.Context, id, approver string) (Action, error) {
	asked, err := g.Status(ctx, id)
	if err != nil {
		return asked, err
	}
	if IsCall(asked.AuditRecord) {
		return g.approveCall(ctx, id, approver)
	}
	var plan Plan
	p := g.Policy
	fresh := asked.AuditRecord
	if asked.Status == gen.ActionStatusPending {
		if !g.Owns(fresh) {
			return g.approveElsewhere(ctx, asked, approver)
		}
		if asked.Origin == nil {
			return asked, errors.New("its record does not say whose policy holds")
		}
		if err := g.checkSameRoute(asked); err != nil {
			return asked, err
		}
		p = g.PolicyOf(*asked.Origin)
		fresh.Approver = &approver
		plan = g.prepare(ctx, p, &fresh, Asked{At: cmp.Or(asked.AskedAt, &asked.RequestedAt).Time, Steps: asked.Steps})
		checkAndExplain(ctx, plan, &fresh)
		if v, refused := refuseUnknown(asked.Request, asked.Steps); refused {
			refuse(&fresh, v.rule, v.reason)
		} else if fresh.Decision != gen.DecisionDeny && !sameSteps(asked.Steps, fresh.Steps) {
			refuse(&fresh, "approval", "The host has changed since the request, so this is no longer what was approved. Ask again.")
		}
	}
	r, err := g.answer(ctx, id, store.Intent, func(l store.Tx, r *gen.AuditRecord) (err error) {
		if fresh.Approver == nil { // it had expired a moment ago, and the clock has been set back
			return ErrNotPending
		}
		r.Approver = &approver
		if err := g.appendRecord(l, gen.AuditEventApproved, r); err != nil {
			return err
		}
		*r = fresh
		if r.Decision != gen.DecisionDeny {
			err = g.applyRateLimit(l, p, r)
		}
		return errors.Join(err, g.begin(l, p, plan, r))
	})
	if err != nil {
		return r, err
	}
	done := g.finish(ctx, plan, r.AuditRecord)
	done.RequestedAt = asked.RequestedAt
	return done, nil
}

// Reject ends a waiting request.
func (g *Gate) Reject(ctx context.Context, id, approver, reason string) (Action, error) {
	return g.answer(ctx, id, store.Routine, func(l store.Tx, r *gen.AuditRecord) error {
		r.Approver = &approver
		r.Until, r.Origin, r.Reason = nil, nil, nil
		if reason != "" {
			r.Reason = &reason
		}
		return g.appendRecord(l, gen.AuditEventRejected, r)
	})
}

// answer calls settle in the same transaction in which it finds the request still waiting, so that only one answer ever counts.
// With ErrNotPending it also returns how the action stands.
func (g *Gate) answer(
	ctx context.Context, id string, need store.Need, settle func(store.Tx, *gen.AuditRecord) error,
) (a Action, _ error) {
	waited := false
	err := g.write(ctx, need, func(l store.Tx) (err error) {
		a, err = g.Current(l, id)
		if err != nil {
			return err
		}
		r := a.AuditRecord
		waited = a.Status == gen.ActionStatusPending
		if waited {
			err = settle(l, &r)
			a.AuditRecord = r
			a.Status = g.actionOf(r).Status
		} else if r.Event == gen.AuditEventAsked {
			r.Origin = nil
			err = g.appendRecord(l, gen.AuditEventExpired, &r)
		}
		return err
	})
	if err == nil && !waited {
		err = ErrNotPending
	}
	return a, err
}
