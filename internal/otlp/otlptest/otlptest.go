// Package otlptest receives traces with the OpenTelemetry Collector's own decoder. Only tests may import it.
package otlptest

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"

	"guardian/internal/otlp"
)

// Collector starts an OTLP/HTTP server, which the caller closes. The function returns what it has received so far, as Spans does.
func Collector() (*httptest.Server, func() []otlp.Span) {
	var mu sync.Mutex
	var spans []otlp.Span
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got, err := Decode(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		spans = append(spans, got...)
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
	}))
	return server, func() []otlp.Span {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(spans)
	}
}

// Decode reads an OTLP/HTTP request in protobuf or JSON, compressed or not.
func Decode(r *http.Request) (_ []otlp.Span, err error) {
	body := r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		if body, err = gzip.NewReader(body); err != nil {
			return nil, err
		}
	}
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	request := ptraceotlp.NewExportRequest()
	switch r.Header.Get("Content-Type") {
	case "application/x-protobuf":
		err = request.UnmarshalProto(data)
	case "application/json":
		err = request.UnmarshalJSON(data)
	default:
		err = http.ErrNotSupported
	}
	return Spans(request.Traces()), err
}

// Spans returns each span with its times in UTC, and with its resource's attributes after its own, under the prefix "resource.".
func Spans(traces ptrace.Traces) (all []otlp.Span) {
	for _, resource := range traces.ResourceSpans().All() {
		shared := attributes("resource.", resource.Resource().Attributes())
		for _, scope := range resource.ScopeSpans().All() {
			for _, s := range scope.Spans().All() {
				span := otlp.Span{
					Trace: s.TraceID(), ID: s.SpanID(), Parent: s.ParentSpanID(), Name: s.Name(),
					Start: s.StartTimestamp().AsTime(), End: s.EndTimestamp().AsTime(),
					Attributes: append(attributes("", s.Attributes()), shared...),
				}
				switch s.Status().Code() {
				case ptrace.StatusCodeOk:
				case ptrace.StatusCodeError:
					span.Error = s.Status().Message()
				case ptrace.StatusCodeUnset:
					span.Error = "the status is unset"
				}
				all = append(all, span)
			}
		}
	}
	return all
}

func attributes(prefix string, from pcommon.Map) (all []otlp.Attribute) {
	for key, value := range from.All() {
		all = append(all, otlp.Attribute{Key: prefix + key, Value: value.AsRaw()})
	}
	return all
}
