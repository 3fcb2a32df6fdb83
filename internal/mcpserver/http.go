package mcpserver

import (
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"guardian/gen/limit"
	"guardian/internal/catalog"
)

// Handler serves streamable HTTP without sessions, so a client that goes away leaves nothing behind. Its caller checks the
// request, and names who sent it with catalog.WithCaller. It asks no client for approval: whoever holds an agent's token
// could answer.
func Handler(tools *catalog.Catalog, version string) http.Handler {
	server := sync.OnceValue(func() *mcp.Server { return newServer(version, &toolRunner{tools: tools, remote: true}) })
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server() }, &mcp.StreamableHTTPOptions{
		Stateless: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: limit.MCPMessageBytes, PropagateRequestCancellation: true,
	})
}
