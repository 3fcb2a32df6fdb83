package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// ErrNotPending is an answer to an action that waits for none.
var ErrNotPending = errors.New("the action does not wait for approval")

// ask gives a request that already waits its old id, so that one person is not asked twice.
func (g *Gate) ask(l store.Ledger, r *gen.AuditRecord) error {
	waiting, err := g.pending(l)
	if err != nil {
		return err
	}
	waiting = slices.DeleteFunc(waiting, func(a Action) bool { return !g.Owns(a.AuditRecord) && !IsCall(a.AuditRecord) })
	if i := slices.IndexFunc(waiting, func(a Action) bool {
		return a.Who == r.Who && reflect.DeepEqual(a.Run, r.Run) && a.Is(r.Request) && sameSteps(a.Steps, r.Steps)
	}); i >= 0 {
		*r = waiting[i].AuditRecord
		return nil
	}
	if len(waiting) >= mostPending {
		refuse(r, "approval", fmt.Sprint(mostPending, " requests wait for a person already."))
		return g.append(l, gen.AuditEventRefused, r)
	}
	r.Until, r.Origin = new(stamp.At(g.Now().Add(min(g.Policy.Expiry, longestWait)))), &g.Policy.Origin
	return g.append(l, gen.AuditEventAsked, r)
}

// longestWait bounds approval_expiry, and with it how far back pending requests are looked for.
const longestWait = 7 * 24 * time.Hour

func (g *Gate) pending(l store.Ledger) (waiting []Action, _ error) {
	asked, err := l.Records(store.Selection{Event: gen.AuditEventAsked, Since: stamp.At(g.Now().Add(-longestWait))})
	for _, r := range asked {
		if g.view(r).Status != gen.ActionStatusPending {
			continue
		}
		a, err := g.Current(l, r.ID)
		if err != nil {
			return nil, err
		} else if a.Status == gen.ActionStatusPending {
			waiting = append(waiting, a)
		}
	}
	return waiting, err
}

// Pending lists the requests that wait for a person, on any host, oldest first.
func (g *Gate) Pending(ctx context.Context) ([]gen.Waiting, error) {
	var waiting []gen.Waiting
	if err := g.Read(ctx, func(l store.Ledger) error {
		actions, err := g.pending(l)
		for _, a := range actions {
			waiting = append(waiting, gen.Waiting{Record: a.AuditRecord, Words: a.ForApproval()})
		}
		return err
	}); err != nil {
		return nil, err
	}
	return waiting, nil
}

// sameSteps leaves out what is only shown, such as how much a directory holds, which changes all the time.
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
		return g.grant(ctx, id, approver)
	}
	var plan Plan
	p, fresh := g.Policy, asked.AuditRecord
	if asked.Status == gen.ActionStatusPending {
		if !g.Owns(fresh) {
			return g.approveElsewhere(ctx, asked, approver)
		} else if asked.Origin == nil {
			return asked, errors.New("its record does not say whose policy holds")
		} else if err := g.sameRoute(asked); err != nil {
			return asked, err
		}
		p = g.PolicyOf(*asked.Origin)
		fresh.Approver = &approver
		plan = g.prepare(ctx, p, &fresh, Asked{At: cmp.Or(asked.AskedAt, &asked.RequestedAt).Time, Steps: asked.Steps})
		vet(ctx, plan, &fresh)
		if v, refused := refuseUnknown(asked.Request, asked.Steps); refused {
			refuse(&fresh, v.rule, v.reason)
		} else if fresh.Decision != gen.DecisionDeny && !sameSteps(asked.Steps, fresh.Steps) {
			refuse(&fresh, "approval", "The host has changed since the request, so this is no longer what was approved. Ask again.")
		}
	}
	r, err := g.answer(ctx, id, store.Intent, func(l store.Ledger, r *gen.AuditRecord) (err error) {
		if fresh.Approver == nil { // it had expired a moment ago, and the clock has been set back
			return ErrNotPending
		}
		r.Approver = &approver
		if err := g.append(l, gen.AuditEventApproved, r); err != nil {
			return err
		}
		if *r = fresh; r.Decision != gen.DecisionDeny {
			err = g.limit(l, p, r)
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
	return g.answer(ctx, id, store.Routine, func(l store.Ledger, r *gen.AuditRecord) error {
		if r.Approver, r.Until, r.Origin, r.Reason = &approver, nil, nil, nil; reason != "" {
			r.Reason = &reason
		}
		return g.append(l, gen.AuditEventRejected, r)
	})
}

// answer calls settle in the same transaction in which it finds the request still waiting, so only one answer ever counts.
// With ErrNotPending it gives how the action stands.
func (g *Gate) answer(ctx context.Context, id string, need store.Need, settle func(store.Ledger, *gen.AuditRecord) error) (a Action, _ error) {
	waited := false
	err := g.write(ctx, need, func(l store.Ledger) (err error) {
		if a, err = g.Current(l, id); err != nil {
			return err
		}
		r := a.AuditRecord
		if waited = a.Status == gen.ActionStatusPending; waited {
			err = settle(l, &r)
			a.AuditRecord, a.Status = r, g.view(r).Status
		} else if r.Event == gen.AuditEventAsked {
			r.Origin = nil
			err = g.append(l, gen.AuditEventExpired, &r)
		}
		return err
	})
	if err == nil && !waited {
		err = ErrNotPending
	}
	return a, err
}
