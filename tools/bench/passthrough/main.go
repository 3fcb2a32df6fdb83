// Command passthrough relays to the MCP server that its arguments start. Without any, it is a server with one tool that turns pages.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type page struct {
	Page int    `json:"page"`
	Text string `json:"text,omitempty"`
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "pages", Version: "1"}, nil)
	turnPage := func(_ context.Context, _ *mcp.CallToolRequest, p page) (*mcp.CallToolResult, page, error) {
		return nil, page{p.Page, fmt.Sprintf("Order %d was sent on Monday, and has been paid for in full.", p.Page)}, nil
	}
	mcp.AddTool(server, &mcp.Tool{Name: "status"}, turnPage)
	run := func(ctx context.Context) error { return server.Run(ctx, &mcp.StdioTransport{}) }
	if len(os.Args) > 1 {
		run = func(ctx context.Context) error { return passThrough(ctx, os.Args[1:]) }
	}
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// passThrough is the least that a proxy on the SDK can do: it copies messages between two of its transports.
func passThrough(ctx context.Context, command []string) error {
	program := exec.Command(command[0], command[1:]...)
	program.Stderr = os.Stderr
	server, err := (&mcp.CommandTransport{Command: program}).Connect(ctx)
	if err != nil {
		return err
	}
	client, err := new(mcp.StdioTransport).Connect(ctx)
	if err != nil {
		return err
	}
	relay := func(from, to mcp.Connection) {
		for {
			message, err := from.Read(ctx)
			if err != nil {
				return
			}
			if err := to.Write(ctx, message); err != nil {
				return
			}
		}
	}
	go relay(server, client)
	relay(client, server)
	return server.Close()
}
