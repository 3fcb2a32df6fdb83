package alert

import (
	"context"
	"net/http"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
)

// A heartbeat is a regular request that tells a monitor that Guardian is watching. It is never queued: a late one would say that the
// server was up when it was not.
type heartbeat struct {
	destination
	gen.Delivery
	interval time.Duration
}

// sendHeartbeats sends the heartbeat at its interval while alive says so, until the context ends.
func (o *Outbox) sendHeartbeats(ctx context.Context, alive func() bool) {
	h := o.heartbeat
	var wait time.Duration
	for evidence.Sleep(ctx, wait) == nil {
		if !alive() {
			wait = min(h.interval, time.Second)
			continue
		}
		began := time.Now()
		err := h.send(ctx, http.MethodGet, http.Header{}, nil)
		if ctx.Err() != nil {
			return
		}
		o.noteBeat(err)
		wait = h.interval - time.Since(began)
	}
}

func (o *Outbox) noteBeat(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.updateDelivery(&o.heartbeat.Delivery, err)
}
