package alert

import (
	"context"
	"net/http"
	"sync"
	"time"

	"guardian/gen"
	"guardian/internal/crash"
)

// Test sends an alert to every endpoint at once, whatever its severity. It passes the queues, and is not tried again.
func (o *Outbox) Test(ctx context.Context, a gen.Alert) gen.AlertTest {
	results := make([]gen.AlertTestEndpoints, len(o.queues))
	var attempts sync.WaitGroup
	for i, q := range o.queues {
		attempts.Go(func() {
			began := time.Now()
			err := q.post(ctx, &a)
			results[i] = gen.AlertTestEndpoints{Name: q.Name, Delivered: err == nil, Milliseconds: time.Since(began).Milliseconds()}
			if err != nil {
				results[i].Error = new(err.Error())
			}
			if ctx.Err() == nil { // a caller who has left says nothing of the endpoint
				o.mu.Lock()
				defer o.mu.Unlock()
				o.updateDelivery(&q.Delivery, err)
			}
		})
	}
	attempts.Wait()
	return gen.AlertTest{Endpoints: results}
}

// post makes one attempt to send an alert.
func (q *queue) post(ctx context.Context, a *gen.Alert) error {
	return crash.Try("sending it", func() error {
		header, body := encode(q.format, a)
		return q.send(ctx, http.MethodPost, header, body)
	})
}
