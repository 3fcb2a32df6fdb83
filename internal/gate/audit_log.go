package gate

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/target"
)

// Write runs work in a transaction that is as durable as the audit log, and may use its reserve on a full disk.
func (g *Gate) Write(ctx context.Context, work func(store.Tx) error) error {
	return g.write(ctx, store.Routine, work)
}

// Read runs work in a read-only transaction, and gives up after a few seconds.
func (g *Gate) Read(ctx context.Context, work func(store.Tx) error) error {
	return g.useStore(ctx, limit.AuditReadTime, func(ctx context.Context) error { return g.Audit.Read(ctx, work) })
}

// write runs work in a transaction. It is not cancelled with its caller, who would not know whether it had happened.
func (g *Gate) write(ctx context.Context, need store.Need, work func(store.Tx) error) error {
	return g.useStore(context.WithoutCancel(ctx), limit.AuditWriteTime, func(ctx context.Context) error {
		return g.Audit.Write(ctx, need, work)
	})
}

// Reserve holds space for the audit log, so that it can be written on a full disk.
func (g *Gate) Reserve(ctx context.Context) error {
	return g.useStore(ctx, limit.AuditReserveTime, g.Audit.Reserve)
}

// useStore uses the store, and returns after a timeout even if that use is stuck on a dead mount.
func (g *Gate) useStore(ctx context.Context, timeout time.Duration, use func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := target.Within(ctx, &g.lane, func() (any, error) { return nil, use(ctx) })
	return err
}

// appendRecord stamps a record with its event and time, and adds it to the audit log. It tells Answered of a person's answer to a run.
func (g *Gate) appendRecord(l store.Tx, event gen.AuditEvent, r *gen.AuditRecord) error {
	r.Event = event
	r.Time = stamp.At(g.Now())
	if event == gen.AuditEventRefused {
		r.Arguments = redactedArguments(r.Tool, r.Arguments) // no action has looked at them, or it has refused them
	}
	if err := l.Append(*r); err != nil {
		return err
	}
	isAnswer := event == gen.AuditEventApproved || event == gen.AuditEventRejected
	if !isAnswer || r.Run == nil || g.Answered == nil {
		return nil
	}
	return g.Answered(l, *r)
}

// ErrNoAction is the error for an id that the audit log does not have.
var ErrNoAction = errors.New("there is no such action")

// isControl reports whether a record is of what a person did to a supervised run. That is no action, and no part of one.
func isControl(r gen.AuditRecord) bool { return r.Event == gen.AuditEventControl }

// Current reads how an action stands, within a transaction.
func (g *Gate) Current(l store.Tx, id string) (Action, error) {
	if id == "" {
		return Action{}, ErrNoAction
	}
	records, err := l.Records(store.Selection{Action: id})
	records = slices.DeleteFunc(records, isControl)
	if err != nil || len(records) == 0 {
		return Action{}, cmp.Or(err, ErrNoAction)
	}
	a := g.actionOf(records[len(records)-1])
	a.RequestedAt = records[0].Time
	return a, nil
}

// Past returns the latest record of an earlier action on this gate's host.
func (g *Gate) Past(ctx context.Context, id string) (gen.AuditRecord, error) {
	a, err := g.Status(ctx, id)
	if errors.Is(err, ErrNoAction) || (err == nil && !g.Owns(a.AuditRecord)) {
		return gen.AuditRecord{}, ErrNoAction
	}
	if err != nil {
		slog.Error("the audit log cannot be read", "error", err)
		return gen.AuditRecord{}, errors.New("the audit log cannot be read")
	}
	return a.AuditRecord, nil
}

// Status returns how an action stands.
func (g *Gate) Status(ctx context.Context, id string) (a Action, _ error) {
	err := g.Read(ctx, func(l store.Tx) (err error) {
		a, err = g.Current(l, id)
		return err
	})
	if err == nil && a.ID == "" {
		err = ErrNoAction
	}
	return a, err
}
