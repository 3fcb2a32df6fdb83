// Command floor is the least that a server on the Go SDK can be: one typed tool that does no work.
package main

import (
	"context"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type answer struct {
	Status string `json:"status"`
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "floor", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "status", Description: "Answers at once."},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, answer, error) {
			return nil, answer{"OK"}, nil
		})
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
