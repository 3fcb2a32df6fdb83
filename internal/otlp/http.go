package otlp

import (
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
)

// deadConnectionCheck is how long an HTTP/2 connection may be silent before a ping. A gRPC server allows none more often.
const deadConnectionCheck = 5 * time.Minute

// newHTTPClient returns the SDK's client for http/protobuf or http/json, and the function that closes its connections.
// Every option is given, so that none is left to the SDK's own reading of the environment.
func newHTTPClient(to destination) (_ otlptrace.Client, disconnect func(), _ error) {
	transport := &http.Transport{
		Proxy:             http.ProxyFromEnvironment,
		TLSClientConfig:   to.tls,
		ForceAttemptHTTP2: true,
		IdleConnTimeout:   90 * time.Second, // as in http.DefaultTransport
		HTTP2:             &http.HTTP2Config{SendPingTimeout: deadConnectionCheck},
	}
	encoding := otlptracehttp.EncodingProtobuf
	if to.protocol == protocolJSON {
		encoding = otlptracehttp.EncodingJSON
	}
	compression := otlptracehttp.NoCompression
	if to.gzip {
		compression = otlptracehttp.GzipCompression
	}
	client := otlptracehttp.NewClient(
		otlptracehttp.WithEndpointURL(to.url.Scheme+"://"+to.url.Host),
		otlptracehttp.WithHeaders(to.headers),
		otlptracehttp.WithEncoding(encoding),
		otlptracehttp.WithCompression(compression),
		otlptracehttp.WithTLSClientConfig(nil), // the transport has it
		otlptracehttp.WithRetry(otlptracehttp.RetryConfig{Enabled: false}),
		otlptracehttp.WithHTTPClient(&http.Client{Transport: collectorTransport{to, transport}}),
	)
	return client, transport.CloseIdleConnections, nil
}

// A collectorTransport posts to the exact URL, whose query the SDK would drop, and turns every answer but a success into a failure.
// That includes a redirect, which would take the headers to another server, or turn the POST into a GET that passes for a success.
type collectorTransport struct {
	to   destination
	next http.RoundTripper
}

func (t collectorTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL = t.to.url
	request.Host = t.to.headers["Host"]
	response, err := t.next.RoundTrip(request)
	switch {
	case err != nil && request.Context().Err() != nil:
		return nil, &failure{why: noAnswerInTime}
	case err != nil:
		return nil, connectionFailure(err)
	case response.StatusCode/100 != 2:
		_ = response.Body.Close()
		return nil, httpFailure(response)
	}
	return response, nil
}

func connectionFailure(err error) *failure {
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &failure{why: certificate.Error()}
	}
	if connection, ok := errors.AsType[*net.OpError](err); ok {
		return &failure{why: connection.Error(), retryable: true}
	}
	return &failure{why: "the connection failed; check the endpoint's scheme and port against the protocol", retryable: true}
}

func httpFailure(response *http.Response) *failure {
	status := response.StatusCode
	f := &failure{why: fmt.Sprintf("the collector answered HTTP %d %s", status, http.StatusText(status)), answered: true}
	switch status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		f.retryable = true
	}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 64); err == nil {
		f.retryAfter = time.Duration(min(seconds, math.MaxInt32)) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		f.retryAfter = time.Until(date)
	}
	return f
}
