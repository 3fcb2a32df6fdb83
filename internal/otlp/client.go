package otlp

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"strconv"
	"time"
)

const mostAnswerBytes = 64 << 10

// A client makes single attempts to deliver a request.
type client struct {
	http          http.Client
	url, protocol string
	header        http.Header
	gzip          bool
}

// newClient gives a client whose connections end with life.
func newClient(life context.Context, env environment, version string) (*client, error) {
	protocol := env.option("PROTOCOL").oneOf(overProtobuf, overJSON, overGRPC)
	address, err := env.endpoint(protocol)
	if err != nil {
		return nil, err
	}
	header, err := env.header()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: dialer(life), Protocols: new(http.Protocols),
		TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: 90 * time.Second,
		HTTP2: &http.HTTP2Config{SendPingTimeout: 5 * time.Minute}, // finds a dead connection, as often as a gRPC server allows
	}
	if address.Scheme == "https" {
		if transport.TLSClientConfig, err = env.tls(); err != nil {
			return nil, err
		}
	}
	transport.Protocols.SetHTTP1(protocol != overGRPC)
	transport.Protocols.SetHTTP2(true)
	if protocol == overGRPC && address.Scheme == "http" {
		transport.Protocols.SetUnencryptedHTTP2(true)
		transport.Proxy = nil // an HTTP proxy does not speak h2c
	}
	c := &client{
		// A redirect would take the headers to another server, or turn the POST into a GET that passes for a success.
		http: http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		url:  address.String(), protocol: protocol, header: header, gzip: env.option("COMPRESSION").oneOf("none", "gzip") == "gzip",
	}
	header.Set("User-Agent", cmp.Or(header.Get("User-Agent"), "guardian/"+version))
	encoding := "Content-Encoding"
	switch protocol {
	case overProtobuf:
		header.Set("Content-Type", "application/x-protobuf")
	case overJSON:
		header.Set("Content-Type", "application/json")
	case overGRPC:
		header.Set("Content-Type", "application/grpc")
		header.Set("Te", "trailers")
		encoding = "Grpc-Encoding"
	}
	if c.gzip {
		header.Set(encoding, "gzip")
	}
	return c, nil
}

// dialer ties each connection to life. CloseIdleConnections would miss one whose last request is still being cancelled.
func dialer(life context.Context) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: 30 * time.Second}).DialContext(life, network, address)
		if err != nil {
			return nil, err
		}
		return tiedConn{conn, context.AfterFunc(life, func() { _ = conn.Close() })}, nil
	}
}

type tiedConn struct {
	net.Conn
	untie func() bool
}

func (c tiedConn) Close() error {
	c.untie()
	return c.Conn.Close()
}

func (c *client) encode(b batch) []byte {
	encode := b.protobuf
	if c.protocol == overJSON {
		encode = b.json
	}
	body := encode()
	if c.gzip {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(body) // a buffer does not fail
		_ = w.Close()
		body = packed.Bytes()
	}
	if c.protocol == overGRPC {
		return grpcFrame(body, c.gzip)
	}
	return body
}

// A failure is an attempt that delivered nothing. It quotes neither the URL nor the collector, which may echo a header.
type failure struct {
	why                 string
	answered, retryable bool
	wait                time.Duration // that the collector asked for
}

// post gives the number of spans that the collector rejected from a request that it took.
func (c *client) post(ctx context.Context, body []byte) (rejected int64, _ *failure) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return 0, unanswered(err)
	}
	request.Header, request.Host = c.header.Clone(), c.header.Get("Host")
	response, err := c.http.Do(request)
	if err != nil {
		return 0, unanswered(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(response.Body, mostAnswerBytes))
	switch {
	case response.StatusCode/100 != 2:
		return 0, httpFailure(response)
	case c.protocol == overProtobuf:
		return rejectedInProtobuf(answer), nil
	case c.protocol == overJSON:
		return rejectedInJSON(answer), nil
	case err != nil: // gRPC's verdict comes after the body
		return 0, unanswered(err)
	}
	return rejectedInProtobuf(grpcMessage(answer)), grpcFailure(response)
}

func unanswered(err error) *failure {
	var connection *net.OpError
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(err, &certificate):
		return &failure{why: certificate.Error()}
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return &failure{why: "the collector did not answer in time", retryable: true}
	case errors.As(err, &connection):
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
	if n, err := strconv.ParseUint(after, 10, 64); err == nil {
		f.wait = seconds(n)
	} else if date, err := http.ParseTime(after); err == nil {
		f.wait = time.Until(date)
	}
	return f
}

func seconds(n uint64) time.Duration { return time.Duration(min(n, math.MaxInt32)) * time.Second }
