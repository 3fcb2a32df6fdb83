package otlp

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"guardian/gen/limit"
)

// An Exporter sends spans in batches, in the background. A nil Exporter does nothing.
type Exporter struct {
	resource  *resource.Resource
	scope     instrumentation.Scope
	sampler   sdktrace.Sampler
	batcher   sdktrace.SpanProcessor
	sender    *sender
	queueSize int64
	closeOnce sync.Once
}

// New returns an Exporter, or nil unless an endpoint is set and tracing is not turned off. It dials nothing. An endpoint, header
// or certificate that cannot be used is an error, which holds no secret. Any other bad value is ignored, with a warning.
func New(getenv func(string) string, version string) (*Exporter, error) {
	env := environment(getenv)
	if !env.enabled() {
		return nil, nil
	}
	// The SDK reads the same variables, and would print one that it cannot parse, secret and all.
	otel.SetLogger(logr.Discard())
	sender, err := newSender(env, version)
	if err != nil {
		return nil, fmt.Errorf("tracing: %w", err)
	}
	queueSize := min(env.get("OTEL_BSP_MAX_QUEUE_SIZE").integer(1, sdktrace.DefaultMaxQueueSize), limit.TraceQueueSpans)
	batchSize := min(env.get("OTEL_BSP_MAX_EXPORT_BATCH_SIZE").integer(1, sdktrace.DefaultMaxExportBatchSize), queueSize)
	delay := env.get("OTEL_BSP_SCHEDULE_DELAY").milliseconds(sdktrace.DefaultScheduleDelay * time.Millisecond)
	return &Exporter{
		resource:  env.resource(version),
		scope:     instrumentation.Scope{Name: "guardian", Version: validUTF8(version)},
		sampler:   sdktrace.TraceIDRatioBased(env.sampleRatio()),
		sender:    sender,
		queueSize: int64(queueSize),
		batcher: sdktrace.NewBatchSpanProcessor(sender,
			sdktrace.WithMaxQueueSize(queueSize),
			sdktrace.WithMaxExportBatchSize(batchSize),
			sdktrace.WithBatchTimeout(max(delay, time.Millisecond)),
		),
	}, nil
}

// Add queues a copy of a span whose trace is sampled, or drops it if the queue is full. It never waits for the collector,
// is safe for concurrent use, and does nothing after Close.
func (e *Exporter) Add(s Span) {
	if e == nil || e.sender.closing.Load() {
		return
	}
	if e.sampler.ShouldSample(sdktrace.SamplingParameters{TraceID: s.Trace}).Decision == sdktrace.Drop {
		return
	}
	// The SDK does not tell what it drops from a full queue, so the queue is kept from filling here.
	counts := &e.sender.counts
	if counts.queued.Add(1) > e.queueSize {
		counts.queued.Add(-1)
		counts.overflowed.Add(1)
		return
	}
	e.batcher.OnEnd(e.toSDK(s))
}

// Dropped counts the spans that found the queue full, could not be delivered or were rejected.
func (e *Exporter) Dropped() int64 {
	if e == nil {
		return 0
	}
	return e.sender.counts.overflowed.Load() + e.sender.counts.undelivered.Load()
}

// Close sends what is queued, waiting at most limit.TraceFlushTime, and ends every connection. It may be called again.
func (e *Exporter) Close() {
	if e == nil {
		return
	}
	e.closeOnce.Do(func() {
		const timeToLogLosses = 200 * time.Millisecond
		e.sender.closing.Store(true)
		abortLate := time.AfterFunc(limit.TraceFlushTime-timeToLogLosses, e.sender.abort)
		defer abortLate.Stop()
		defer e.sender.abort()
		ctx, cancel := context.WithTimeout(context.Background(), limit.TraceFlushTime)
		defer cancel()
		_ = e.batcher.Shutdown(ctx) // it times out only if the log is blocked, and then nobody can be told
	})
}

// spanCounts is what has become of the spans that were added.
type spanCounts struct {
	queued, overflowed, undelivered atomic.Int64

	warnedOfOverflow, warnedOfOutage bool // only the batcher's goroutine uses these
}

// recordExport counts the spans that a batch lost, and logs the first loss of each outage. It also logs the first overflow of
// the queue, since a log can block and Add must not.
func (c *spanCounts) recordExport(lost int64, why string) {
	if overflowed := c.overflowed.Load(); overflowed > 0 && !c.warnedOfOverflow {
		c.warnedOfOverflow = true
		slog.Warn("spans were dropped from a full queue; check the collector, or raise OTEL_BSP_MAX_QUEUE_SIZE", "spans", overflowed)
	}
	if lost > 0 && !c.warnedOfOutage {
		slog.Warn("spans could not be exported", "spans", lost, "error", why)
	}
	c.warnedOfOutage = lost > 0
	c.undelivered.Add(lost)
}
