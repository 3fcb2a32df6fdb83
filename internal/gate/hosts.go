package gate

import (
	"cmp"
	"context"
	"fmt"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/pick"
)

// HostOf names the host that a record is about.
func HostOf(r gen.AuditRecord) string { return *cmp.Or(r.Host, new(config.LocalHost)) }

// Owns reports whether a record is about this gate's host. All hosts share one log.
func (g *Gate) Owns(r gen.AuditRecord) bool { return HostOf(r) == cmp.Or(g.HostName, config.LocalHost) }

// RecordedHost returns the host's name as a record holds it, which is nil for this machine.
func (g *Gate) RecordedHost() *string {
	if g.Owns(gen.AuditRecord{}) {
		return nil
	}
	return &g.HostName
}

// approveElsewhere hands another host's request to that host's gate.
func (g *Gate) approveElsewhere(ctx context.Context, asked Action, approver string) (Action, error) {
	host := HostOf(asked.AuditRecord)
	if g.For == nil {
		return asked, fmt.Errorf("the request is for %s: %w", host, config.ErrNoHost)
	}
	other, err := g.For(host)
	if err == nil && !other.Owns(asked.AuditRecord) {
		err = config.ErrNoHost
	}
	if err != nil {
		return asked, fmt.Errorf("the request is for %s: %w", host, err)
	}
	return other.Approve(ctx, asked.ID, approver)
}

// checkSameRoute fails if the approver's config leads to another machine than the requester's did under the same name.
func (g *Gate) checkSameRoute(asked Action) error {
	route := pick.OrZero(asked.Origin.Route)
	if route != pick.OrZero(g.Policy.Origin.Route) {
		return fmt.Errorf("the request is for %s at %s, which is not where this config leads; give the requester's with --config",
			HostOf(asked.AuditRecord), route)
	}
	return nil
}
