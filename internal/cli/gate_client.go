package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/remote"
)

// A gateClient is a person's access to a gate's requests and audit log, here or on a server. Its String says where that is.
type gateClient interface {
	fmt.Stringer
	Pending(ctx context.Context) ([]gen.Waiting, error)
	Approve(ctx context.Context, id string) (gen.ActionReport, error)
	Reject(ctx context.Context, id, reason string) (gen.ActionReport, error)
	SearchAudit(ctx context.Context, q gen.AuditQuery) (gen.AuditPage, error)
	Verify(ctx context.Context, anchor string) (gen.AuditHead, error)
}

func (a *app) gateClient() (gateClient, error) {
	if a.remote != nil {
		return remoteGate{a.remote}, nil
	}
	g, err := a.gate()
	return localGate{g, a.person()}, err
}

type localGate struct {
	*gate.Gate
	person string
}

func (d localGate) String() string { return d.Audit.Path }

func (d localGate) Pending(ctx context.Context) ([]gen.Waiting, error) {
	d.conclude(ctx)
	return d.Gate.Pending(ctx)
}

func (d localGate) SearchAudit(ctx context.Context, q gen.AuditQuery) (gen.AuditPage, error) {
	d.conclude(ctx)
	return d.Gate.SearchAudit(ctx, q)
}

// conclude brings the log up to date, since no guardian serve may be there to do that. A log that it fails on can still be read.
func (d localGate) conclude(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, limit.AuditCatchUpTime)
	defer cancel()
	if _, err := d.Conclude(ctx); err != nil {
		slog.Warn("actions that have ended may lack their last record", "error", err)
	}
}

func (d localGate) Approve(ctx context.Context, id string) (gen.ActionReport, error) {
	action, err := d.Gate.Approve(ctx, id, d.person)
	return d.answered("approve", action, err)
}

func (d localGate) Reject(ctx context.Context, id, reason string) (gen.ActionReport, error) {
	action, err := d.Gate.Reject(ctx, id, d.person, reason)
	return d.answered("reject", action, err)
}

// answered turns the gate's reply to an approval or a rejection into a report, or into an error that says what to do.
func (d localGate) answered(verb string, action gate.Action, err error) (none gen.ActionReport, _ error) {
	switch {
	case errors.Is(err, gate.ErrNoAction):
		if command := hint.ServiceCommand(verb, "ID"); command != "" {
			return none, fmt.Errorf("%w in %s; for a request to the service, run `%s`", err, d, command)
		}
		return none, fmt.Errorf("%w in %s; run this as the user that Guardian runs as", err, d)
	case errors.Is(err, gate.ErrNotPending):
		return none, fmt.Errorf("%w: it is %s", err, action.Status)
	case err != nil:
		return none, fmt.Errorf("nothing was changed: %w", err)
	}
	return action.Report(), nil
}

type remoteGate struct{ *remote.Client }

func (d remoteGate) String() string { return d.Base }

func (d remoteGate) Pending(ctx context.Context) ([]gen.Waiting, error) {
	list, err := remote.Get[gen.Pending](ctx, d.Client, gen.PendingRoute, "", nil)
	return list.Pending, err
}

func (d remoteGate) Approve(ctx context.Context, id string) (gen.ActionReport, error) {
	return remote.Get[gen.ActionReport](ctx, d.Client, gen.ApproveRoute, id, nil)
}

func (d remoteGate) Reject(ctx context.Context, id, reason string) (gen.ActionReport, error) {
	return remote.Get[gen.ActionReport](ctx, d.Client, gen.RejectRoute, id, gen.Rejection{Reason: reason})
}

func (d remoteGate) SearchAudit(ctx context.Context, q gen.AuditQuery) (gen.AuditPage, error) {
	return remote.Get[gen.AuditPage](ctx, d.Client, gen.AuditRoute, "", q)
}

func (d remoteGate) Verify(ctx context.Context, anchor string) (gen.AuditHead, error) {
	return remote.Get[gen.AuditHead](ctx, d.Client, gen.VerifyRoute, "", gen.Anchor{Anchor: anchor})
}
