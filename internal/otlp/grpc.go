package otlp

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const grpcMethod = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"

// The status codes that OTLP tells from a final failure.
const (
	grpcOK                = 0
	grpcCanceled          = 1
	grpcDeadlineExceeded  = 4
	grpcResourceExhausted = 8
	grpcAborted           = 10
	grpcOutOfRange        = 11
	grpcUnavailable       = 14
	grpcDataLoss          = 15
)

// grpcFrame puts a flag for compression and four bytes of length before a message.
func grpcFrame(body []byte, compressed bool) []byte {
	frame := make([]byte, 1, 5+len(body))
	if compressed {
		frame[0] = 1
	}
	return append(binary.BigEndian.AppendUint32(frame, uint32(len(body))), body...)
}

// grpcMessage gives as much of the message in a frame as can be read.
func grpcMessage(frame []byte) []byte {
	if len(frame) < 5 {
		return nil
	}
	if frame[0] == 0 {
		return frame[5:]
	}
	r, err := gzip.NewReader(bytes.NewReader(frame[5:]))
	if err != nil {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(r, mostAnswerBytes))
	return body
}

// grpcFailure gives nil for a success. The status is in the trailers, or in the headers of an answer without a body.
func grpcFailure(response *http.Response) *failure {
	get := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	code, err := strconv.Atoi(get("Grpc-Status"))
	if err != nil {
		return &failure{why: "the collector's answer is not gRPC", answered: true}
	}
	f := &failure{why: fmt.Sprintf("the collector answered gRPC status %d", code), answered: true}
	switch code {
	case grpcOK:
		return nil
	case grpcResourceExhausted:
		f.wait, f.retryable = retryInfo(get("Grpc-Status-Details-Bin"))
	case grpcCanceled, grpcDeadlineExceeded, grpcAborted, grpcOutOfRange, grpcUnavailable, grpcDataLoss:
		f.wait, _ = retryInfo(get("Grpc-Status-Details-Bin"))
		f.retryable = true
	}
	return f
}

// retryInfo looks for a RetryInfo among the details of a google.rpc.Status.
func retryInfo(encoded string) (wait time.Duration, found bool) {
	status, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	for detail := range message(status).fields(3) {
		if strings.HasSuffix(string(detail.content.field(1).content), "/google.rpc.RetryInfo") {
			delay := detail.content.field(2).content.field(1).content
			return seconds(delay.field(1).integer) + time.Duration(delay.field(2).integer%1e9), true
		}
	}
	return 0, false
}
