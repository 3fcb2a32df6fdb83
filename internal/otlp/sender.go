package otlp

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"guardian/gen/limit"
	"guardian/internal/crash"
	"guardian/internal/lazy"
)

// A sender delivers the SDK's batches through one of its OTLP exporters. It does the retries itself, since the exporter's
// have no cap on their number, and would make every command wait at its end for a collector that is down.
type sender struct {
	exporter   *otlptrace.Exporter
	disconnect func()
	timeout    time.Duration // for all the attempts at one batch
	counts     spanCounts

	closing atomic.Bool
	life    context.Context // ends when the time to flush has run out
	abort   context.CancelFunc
}

func newSender(env environment, version string) (*sender, error) {
	to, err := env.destination(version)
	if err != nil {
		return nil, err
	}
	connect := newHTTPClient
	if to.protocol == protocolGRPC {
		connect = newGRPCClient
	}
	client, disconnect, err := connect(to)
	if err != nil {
		return nil, err
	}
	exporter, err := otlptrace.New(context.Background(), client)
	if err != nil {
		disconnect()
		return nil, err
	}
	const noTimeout = math.MaxInt32 * time.Millisecond // what the value 0 means
	timeout := cmp.Or(env.option("TIMEOUT").milliseconds(limit.TraceExportTime), noTimeout)
	life, abort := context.WithCancel(context.Background())
	return &sender{exporter: exporter, disconnect: disconnect, timeout: timeout, life: life, abort: abort}, nil
}

// ExportSpans sends one batch, and counts and logs what is lost. It returns no error, since the SDK would only print it.
func (s *sender) ExportSpans(_ context.Context, spans []sdktrace.ReadOnlySpan) error {
	count := int64(len(spans))
	s.counts.queued.Add(-count)
	if s.life.Err() != nil {
		s.counts.recordExport(count, "the time to flush ran out")
		return nil //nolint:nilerr // the loss has been counted and logged
	}
	err := crash.Try("the export", func() error { return s.deliver(spans) })
	s.counts.recordExport(lossOf(err, count))
	return nil
}

// Shutdown closes the connections to the collector.
func (s *sender) Shutdown(ctx context.Context) error {
	defer s.disconnect()
	return s.exporter.Shutdown(ctx)
}

// deliver makes all its attempts within the timeout. After Close it tries again only if the collector answered, so that
// one that is down does not delay every command.
func (s *sender) deliver(spans []sdktrace.ReadOnlySpan) error {
	deadline := time.Now().Add(s.timeout)
	ctx, cancel := context.WithDeadline(s.life, deadline)
	defer cancel()
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = limit.TraceRetryPause
	pauses.Multiplier = 2
	for attempt := 1; ; attempt++ {
		err := s.exporter.ExportSpans(ctx, spans)
		failed, isFailure := errors.AsType[*failure](err)
		if !isFailure || !failed.retryable || attempt == limit.TraceAttempts || (!failed.answered && s.closing.Load()) {
			return err
		}
		pause := max(failed.retryAfter, pauses.NextBackOff())
		if pause >= time.Until(deadline) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}

// A failure is an attempt that delivered nothing. It quotes neither the URL nor the collector, which may echo a header.
type failure struct {
	why                 string
	answered, retryable bool
	retryAfter          time.Duration // how long the collector asked to be left alone
}

func (f *failure) Error() string { return f.why }

const noAnswerInTime = "the collector did not answer in time"

// rejectedCount finds the number in the exporter's error for a partial success, whose type the SDK does not export.
var rejectedCount = lazy.Regexp(`\((\d+) spans rejected\)$`)

// lossOf returns how many of a batch's spans an export's error stands for, and a reason that is safe to log.
func lossOf(err error, spans int64) (lost int64, why string) {
	if err == nil {
		return 0, ""
	}
	if failed, ok := errors.AsType[*failure](err); ok {
		return spans, failed.why
	}
	if match := rejectedCount().FindStringSubmatch(err.Error()); match != nil {
		rejected, _ := strconv.ParseInt(match[1], 10, 64) // the SDK printed it from an int64
		return min(rejected, spans), "the collector rejected them"
	}
	switch {
	case errors.Is(err, crash.ErrPanic):
		return spans, err.Error()
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return spans, noAnswerInTime
	}
	return spans, "the batch is too large, or the collector's answer is not OTLP"
}
