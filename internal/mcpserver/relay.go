package mcpserver

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"guardian/internal/crash"
)

// Relay passes each request to a Handler, and its progress and answer back. Each goes on its own, so a server that restarts
// costs only the requests that were running.
func (s Stdio) Relay(ctx context.Context, endpoint string, client *http.Client) error {
	local, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	var running sync.Map // from an id to the function that cancels its request
	for {
		message, err := local.Read(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch request, _ := message.(*jsonrpc.Request); {
		case request == nil:
		case request.IsCall():
			call, cancel := context.WithCancel(ctx)
			running.Store(request.ID, cancel)
			crash.Go("the relay", func() {
				defer cancel()
				transport := &mcp.StreamableClientTransport{
					Endpoint: endpoint, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true,
				}
				var response *jsonrpc.Response
				if err := crash.Run("the request", func() { response = forward(call, transport, request, local) }); err != nil {
					response = &jsonrpc.Response{ID: request.ID, Error: internalError(err)}
				}
				running.Delete(request.ID)
				_ = local.Write(ctx, response) // a client that has gone also ends the input
			})
		case request.Method == "notifications/cancelled": // a server without sessions has no use for any other
			var cancelled struct {
				ID jsontext.Value `json:"requestId"`
			}
			_ = json.Unmarshal(request.Params, &cancelled) // it then names no request
			if cancel, found := running.Load(parseID(cancelled.ID)); found {
				cancel.(context.CancelFunc)()
			}
		}
	}
}

// forward sends one request to the server, passes its notifications to the local client, and returns its response.
func forward(ctx context.Context, transport mcp.Transport, request *jsonrpc.Request, local mcp.Connection) *jsonrpc.Response {
	remote, err := transport.Connect(ctx)
	if err == nil {
		defer func() { _ = remote.Close() }()
		err = remote.Write(ctx, request)
	}
	for err == nil {
		var message jsonrpc.Message
		message, err = remote.Read(ctx)
		if err != nil {
			break
		}
		if response, last := message.(*jsonrpc.Response); last {
			return response
		}
		err = local.Write(ctx, message)
	}
	// The SDK wraps the server's own error after one of its own.
	failure := internalError(err)
	if unreached, is := errors.AsType[*url.Error](err); is {
		failure.Message = unreached.Err.Error()
	} else if theirs, is := errors.AsType[*jsonrpc.Error](err); is && theirs.Code != codeRejected {
		failure = theirs
	}
	return &jsonrpc.Response{ID: request.ID, Error: failure}
}

// codeRejected is the SDK's error code for a request that its transport could not deliver.
const codeRejected = -32005
