// Package mcpserver serves the catalog over MCP.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/crash"
	"guardian/internal/redact"
)

// New makes a server whose start-up does not grow with the catalog. The SDK parses the schemas of every tool that is
// added to it, so it is given a single tool, and middleware lists the real ones and routes their calls to that one.
// The overseer may be nil.
func New(tools *catalog.Catalog, version string, overseer catalog.Overseer) *mcp.Server {
	return newServer(version, &toolRunner{tools: tools, overseer: overseer})
}

// toolRunner runs the tools for one kind of client.
type toolRunner struct {
	tools     *catalog.Catalog
	overseer  catalog.Overseer
	remote    bool     // the client is behind a token, and the context says whose
	questions sync.Map // from the secret that went out with a question to the id of its action
}

func newServer(version string, c *toolRunner) *mcp.Server {
	tools := c.tools
	server := mcp.NewServer(&mcp.Implementation{Name: "guardian", Title: "Guardian", Version: version}, &mcp.ServerOptions{
		Instructions: instructions(tools),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{}},
	})
	server.AddTool(&mcp.Tool{Name: dispatcher, InputSchema: json.RawMessage(`{"type":"object"}`)}, c.run)

	addPrompts(server, tools)

	listing := sync.OnceValues(func() ([]*mcp.Tool, error) { return Listing(tools) })
	server.AddReceivingMiddleware(recovering, func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok {
				tool, err := tools.Find(call.Params.Name)
				if err != nil {
					return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
				}
				ctx = context.WithValue(ctx, toolKey{}, tool)
				call.Params.Name = dispatcher
			}
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
				list.Tools, err = listing()
				if err != nil {
					return nil, err
				}
			}
			return result, err
		}
	})
	return server
}

// recovering answers a request that panics with an error. The SDK runs each on a goroutine of its own, and recovers nothing.
func recovering(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := crash.Value("the request", func() (mcp.Result, error) { return next(ctx, method, request) })
		if errors.Is(err, crash.ErrPanic) {
			return nil, internalError(err)
		}
		return result, err
	}
}

func internalError(err error) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
}

// dispatcher is the name of the one tool that the SDK knows.
const dispatcher = "dispatch"

type toolKey struct{}

// run calls the tool that the middleware has picked. It reports a failure as a result, where the model sees it and can correct its
// call.
func (c *toolRunner) run(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	tool := ctx.Value(toolKey{}).(*catalog.Tool)
	if token := request.Params.GetProgressToken(); token != nil {
		ctx = catalog.WithProgress(ctx, func(done, total int) {
			// A client that has gone is noticed when the result is written.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(done), Total: float64(total),
			})
		})
	}
	if tool.Effect == "change" {
		return c.runAction(ctx, request, tool), nil
	}
	return c.runTool(ctx, request, tool, c.caller(ctx, request)), nil
}

// caller returns who makes a call: the holder of the token, or else the local client.
func (c *toolRunner) caller(ctx context.Context, request *mcp.CallToolRequest) *catalog.Caller {
	if c.remote {
		return new(*catalog.CallerOf(ctx))
	}
	caller := &catalog.Caller{Who: "an MCP client", Overseer: c.overseer}
	if info := request.ClientInfo(); info != nil && ctx.Value(toolKey{}).(*catalog.Tool).Effect != "read" {
		caller.Who = fmt.Sprintf("the MCP client %.64q", redact.Line(info.Name))
	}
	return caller
}

// runTool calls a tool. Some clients show the model only the text and others only the structured content, so both hold the whole
// answer.
func (c *toolRunner) runTool(
	ctx context.Context, request *mcp.CallToolRequest, tool *catalog.Tool, caller *catalog.Caller,
) *mcp.CallToolResult {
	result := &mcp.CallToolResult{}
	if answer, err := c.tools.Call(ctx, caller, tool, request.Params.Arguments); err != nil {
		result.SetError(err)
	} else {
		result.Content = []mcp.Content{&mcp.TextContent{Text: tool.TextOf(answer)}}
		result.StructuredContent = json.RawMessage(answer)
	}
	for _, note := range caller.Notes {
		result.Content = append(result.Content, &mcp.TextContent{Text: catalog.NotePrefix + note})
	}
	return result
}

// Listing returns the tools as tools/list shows them.
func Listing(tools *catalog.Catalog) ([]*mcp.Tool, error) {
	listing := []*mcp.Tool{}
	for _, t := range tools.Tools() {
		input, inputErr := t.ListedInput()
		output, outputErr := gen.Schemas.ReadFile(t.OutlinedSchema)
		if err := errors.Join(inputErr, outputErr); err != nil {
			return nil, err
		}
		listed := t.Tool.Tool
		listed.Name = t.ListedName
		listed.InputSchema = json.RawMessage(input)
		listed.OutputSchema = json.RawMessage(output)
		listing = append(listing, &listed)
	}
	return listing, nil
}
