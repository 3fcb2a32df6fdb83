# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Traces
limits:
  traceExportTime: {value: 10, unit: s, doc: "How long all the attempts at one batch of spans may take, unless OTEL_EXPORTER_OTLP_TIMEOUT is set. Then the batch is dropped."}
  traceAttempts: {value: 4, unit: attempts, doc: "How often a batch is sent to a collector that is busy or cannot be reached, before it is dropped."}
  traceRetryPause: {value: 200, unit: ms, doc: "The usual pause before a batch's second attempt. It doubles each time, and the collector may ask for a longer one."}
  traceFlushTime: {value: 2, unit: s, doc: "How long Guardian waits at its exit for queued spans to be sent. The rest are dropped."}
  traceQueueSpans: {value: 500000, unit: spans, doc: "The longest queue of spans. A greater OTEL_BSP_MAX_QUEUE_SIZE counts as this."}
