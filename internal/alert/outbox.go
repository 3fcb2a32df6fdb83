package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/evidence"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// An Outbox queues alerts and delivers them. It sends from memory, so that it works on a full disk. Its owner saves its changes, in
// the same transaction as what they are about.
type Outbox struct {
	// Host is what the store calls the host that its alerts are about.
	Host string
	// Changed is called when an attempt has ended, for the owner to save that.
	Changed func()
	// FirstRetry is doubled after each failure, up to a minute.
	FirstRetry time.Duration

	now       func() time.Time
	mu        sync.Mutex
	queues    []*queue
	heartbeat *heartbeat
}

// A queue holds the alerts that wait for one endpoint.
type queue struct {
	destination
	gen.Delivery
	format       gen.AlertSettingsEndpointsFormat
	onlyCritical bool
	wake         chan struct{}
	waiting      []*queuedAlert
	gone         []string // ids that may still be in the store
}

type queuedAlert struct {
	*gen.Alert
	saved    bool // the store has it
	released bool // it may be sent
}

// NewOutbox returns an outbox with a queue for each endpoint. It connects to nothing, and fails if a variable that the settings name
// is not set.
func NewOutbox(settings gen.AlertSettings, getenv func(string) string, now func() time.Time) (*Outbox, error) {
	o := &Outbox{Changed: func() {}, FirstRetry: limit.AlertFirstRetry, now: now}
	for _, e := range settings.Endpoints {
		name := config.EndpointName(e)
		to, err := resolve(name, e.Destination, getenv)
		if err != nil {
			return nil, err
		}
		o.queues = append(o.queues, &queue{
			destination: to, Delivery: gen.Delivery{Name: name}, format: e.Format, wake: make(chan struct{}, 1),
			onlyCritical: e.Severity == gen.AlertSettingsEndpointsSeverityCritical,
		})
	}
	if h := settings.Heartbeat; h != nil {
		to, err := resolve(config.HeartbeatName, h.Destination, getenv)
		o.heartbeat = &heartbeat{to, gen.Delivery{Name: config.HeartbeatName}, config.ParseDuration(h.Interval)}
		return o, err
	}
	return o, nil
}

// Resume queues the alerts that an earlier run left. It returns a sentence for each endpoint that has some and is no longer in the
// config.
func (o *Outbox) Resume(stored map[string][]gen.Alert) (problems []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		i := slices.IndexFunc(o.queues, func(q *queue) bool { return q.Name == name })
		if i < 0 {
			problems = append(problems,
				fmt.Sprintf("%d alerts wait for the endpoint %q, which the config no longer has. They go out once an endpoint has that name.",
					len(stored[name]), name))
			continue
		}
		var earlier []*queuedAlert
		for _, a := range stored[name] {
			earlier = append(earlier, &queuedAlert{Alert: &a, saved: true, released: true})
		}
		o.queues[i].waiting = append(earlier, o.queues[i].waiting...)
		o.queues[i].wakeSender()
	}
	return problems
}

func (q *queue) wakeSender() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// Add queues an alert. It is not sent before Release.
func (o *Outbox) Add(a gen.Alert) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, q := range o.queues {
		if q.onlyCritical && a.Severity != gen.StatusCritical {
			continue
		}
		q.waiting = append(q.waiting, &queuedAlert{Alert: &a})
		if len(q.waiting) > limit.AlertQueueLength {
			q.Dropped++
			q.remove(q.waiting[0])
		}
	}
}

func (q *queue) remove(queued *queuedAlert) {
	if i := slices.Index(q.waiting, queued); i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
		q.gone = append(q.gone, queued.ID)
	}
}

// A Batch is the changes to the queues that have not been saved at one moment.
type Batch struct {
	outbox *Outbox
	added  map[*queue][]*queuedAlert
	gone   map[*queue][]string
}

// Unsaved returns the changes that the store lacks. Only one batch may be in use at a time.
func (o *Outbox) Unsaved() Batch {
	o.mu.Lock()
	defer o.mu.Unlock()
	b := Batch{o, map[*queue][]*queuedAlert{}, map[*queue][]string{}}
	for _, q := range o.queues {
		for _, queued := range q.waiting {
			if !queued.saved {
				b.added[q] = append(b.added[q], queued)
			}
		}
		if len(q.gone) > 0 {
			b.gone[q] = slices.Clone(q.gone)
		}
	}
	return b
}

// Empty reports whether there is nothing to write.
func (b Batch) Empty() bool { return len(b.added)+len(b.gone) == 0 }

// Write saves the batch in a transaction. It can be repeated.
func (b Batch) Write(l store.Tx) (err error) {
	for q, alerts := range b.added {
		for _, next := range alerts {
			err = cmp.Or(err, l.Queue(b.outbox.Host, q.Name, *next.Alert))
		}
	}
	for q, ids := range b.gone {
		for _, id := range ids {
			err = cmp.Or(err, l.Dequeue(q.Name, id))
		}
	}
	return err
}

// Release lets the batch's alerts go out, whether or not they could be saved.
func (b Batch) Release(saved bool) {
	b.outbox.mu.Lock()
	defer b.outbox.mu.Unlock()
	for q, alerts := range b.added {
		for _, queued := range alerts {
			queued.saved, queued.released = saved, true
		}
		q.wakeSender()
	}
	for q, ids := range b.gone {
		if saved {
			q.gone = q.gone[len(ids):]
		}
	}
}

// Run delivers until the context ends. Each endpoint has its own goroutine, and gets its alerts in order. The heartbeat is
// sent only while alive says so.
func (o *Outbox) Run(ctx context.Context, alive func() bool) {
	var senders sync.WaitGroup
	for _, q := range o.queues {
		senders.Go(func() { crash.Restarting(ctx, "the delivery of alerts", func() { o.deliver(ctx, q) }) })
	}
	if o.heartbeat != nil {
		senders.Go(func() { crash.Restarting(ctx, "the heartbeat", func() { o.sendHeartbeats(ctx, alive) }) })
	}
	senders.Wait()
}

// deliver sends one endpoint's alerts in order, with retries, until the context ends.
func (o *Outbox) deliver(ctx context.Context, q *queue) {
	var failures, rejections int
	for {
		next := o.awaitOldest(ctx, q)
		if next == nil {
			return
		}
		err := q.post(ctx, next.Alert)
		if err != nil && ctx.Err() != nil {
			return
		}
		var refused refusal
		failures++
		if (errors.As(err, &refused) && refused.rejectsContent()) || errors.Is(err, crash.ErrPanic) {
			rejections++
		}
		// An alert that the endpoint will never take must not hold up those behind it for ever.
		givenUp := err != nil && rejections >= limit.AlertRejections && o.now().Sub(next.Time.Time) >= limit.AlertAgeToGiveUp
		o.recordAttempt(q, next, err, givenUp)
		if err == nil || givenUp {
			failures, rejections = 0, 0
		}
		o.Changed()
		if failures > 0 {
			const mostDoublings = 16 // so that the shift cannot overflow
			backoff := min(limit.AlertLongestRetry, o.FirstRetry<<min(failures-1, mostDoublings))
			_ = evidence.Sleep(ctx, max(refused.wait, backoff)) // awaitOldest sees the end of the context
		}
	}
}

// recordAttempt notes how an attempt went, and takes an alert out of the queue once it is delivered or given up.
func (o *Outbox) recordAttempt(q *queue, queued *queuedAlert, err error, givenUp bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.updateDelivery(&q.Delivery, err)
	if givenUp {
		q.Dropped++
		slog.Error("an alert was given up", "name", q.Name, "title", queued.Title)
	}
	if err == nil || givenUp {
		q.remove(queued)
	}
}

// awaitOldest waits until the oldest alert may be sent and returns it, or nil once the context has ended.
func (o *Outbox) awaitOldest(ctx context.Context, q *queue) (next *queuedAlert) {
	for ctx.Err() == nil {
		o.mu.Lock()
		if len(q.waiting) > 0 && q.waiting[0].released {
			next = q.waiting[0]
		}
		o.mu.Unlock()
		if next != nil {
			break
		}
		select {
		case <-q.wake:
		case <-ctx.Done():
		}
	}
	return next
}

// updateDelivery records in an endpoint's status how an attempt went. The caller holds the lock.
func (o *Outbox) updateDelivery(d *gen.Delivery, err error) {
	if err == nil {
		d.DeliveredAt = new(stamp.At(o.now()))
		d.Error = nil
		return
	}
	if d.Error == nil {
		slog.Warn("an alert endpoint is failing", "name", d.Name, "why", err)
	}
	d.Error = new(err.Error())
}

// Deliveries returns the status of each endpoint and of the heartbeat.
func (o *Outbox) Deliveries() (all []gen.Delivery) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, q := range o.queues {
		q.Waiting = int64(len(q.waiting))
		all = append(all, q.Delivery)
	}
	if o.heartbeat != nil {
		all = append(all, o.heartbeat.Delivery)
	}
	return all
}
