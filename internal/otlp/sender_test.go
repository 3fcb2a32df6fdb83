package otlp

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"guardian/gen/limit"
)

// A failingClient counts the attempts to send, each of which fails in the same way.
type failingClient struct {
	otlptrace.Client
	failure  *failure
	attempts int
}

func (c *failingClient) UploadTraces(context.Context, []*tracepb.ResourceSpans) error {
	c.attempts++
	return c.failure
}

var _ = DescribeTable("A batch that fails", func(ctx SpecContext, closing, answered bool, attempts int) {
	client := &failingClient{failure: &failure{why: "it failed", retryable: true, answered: answered}}
	s := &sender{exporter: otlptrace.NewUnstarted(client), timeout: time.Hour, life: ctx}
	s.closing.Store(closing)
	Expect(s.deliver(tracetest.SpanStubs{{}}.Snapshots())).To(MatchError(client.failure))
	Expect(client.attempts).To(Equal(attempts))
},
	Entry("is sent again to a collector that is down", false, false, limit.TraceAttempts),
	Entry("is not at the end, so that no command waits for it", true, false, 1),
	Entry("is sent again at the end to a collector that is only busy", true, true, limit.TraceAttempts),
)
