package otlp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

// newGRPCClient returns the SDK's client for gRPC, and the function that closes its connection, which the first export opens.
func newGRPCClient(to destination) (_ otlptrace.Client, disconnect func(), _ error) {
	options := []grpc.DialOption{
		grpc.WithUserAgent(to.headers["User-Agent"]),
		grpc.WithUnaryInterceptor(reportFailure),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: deadConnectionCheck}),
		grpc.WithDisableServiceConfig(), // spares a lookup of TXT records
	}
	defaultPort := "443"
	if to.tls != nil {
		options = append(options, grpc.WithTransportCredentials(credentials.NewTLS(to.tls)))
	} else {
		defaultPort = "80"
		options = append(options, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	}
	if to.gzip {
		options = append(options, grpc.WithDefaultCallOptions(grpc.UseCompressor(gzip.Name)))
	}
	headers := maps.Clone(to.headers)
	if host := headers["Host"]; host != "" {
		options = append(options, grpc.WithAuthority(host))
		delete(headers, "Host")
	}
	connection, err := grpc.NewClient("dns:///"+net.JoinHostPort(to.url.Hostname(), cmp.Or(to.url.Port(), defaultPort)), options...)
	if err != nil {
		return nil, nil, errors.New("gRPC cannot use the endpoint's host")
	}
	client := otlptracegrpc.NewClient(
		otlptracegrpc.WithGRPCConn(connection),
		otlptracegrpc.WithHeaders(headers),
		otlptracegrpc.WithTimeout(0), // the sender sets the deadline
		otlptracegrpc.WithRetry(otlptracegrpc.RetryConfig{Enabled: false}),
	)
	return client, func() { _ = connection.Close() }, nil
}

// reportFailure is an interceptor that turns a call's error into a failure.
func reportFailure(
	ctx context.Context, method string, request, reply any, connection *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	var reached peer.Peer
	err := invoke(ctx, method, request, reply, connection, append(options, grpc.Peer(&reached))...)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return &failure{why: noAnswerInTime}
	case reached.Addr == nil: // with no connection, the message is gRPC's own and not the collector's
		connection.ResetConnectBackoff() // or it may wait minutes before it notices that the collector is back
		return &failure{why: status.Convert(err).Message(), retryable: true}
	}
	return grpcFailure(status.Convert(err))
}

// grpcFailure reads the collector's status. OTLP says which codes allow another attempt.
func grpcFailure(answer *status.Status) *failure {
	f := &failure{why: fmt.Sprintf("the collector answered gRPC status %d", answer.Code()), answered: true}
	askedToWait := false
	for _, detail := range answer.Details() {
		if info, ok := detail.(*errdetails.RetryInfo); ok {
			askedToWait = true
			f.retryAfter = info.GetRetryDelay().AsDuration()
		}
	}
	switch answer.Code() {
	case codes.ResourceExhausted:
		f.retryable = askedToWait
	case codes.Canceled, codes.DeadlineExceeded, codes.Aborted, codes.OutOfRange, codes.Unavailable, codes.DataLoss:
		f.retryable = true
	default:
	}
	return f
}
