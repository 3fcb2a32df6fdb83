package cli

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/mcpserver"
	"guardian/internal/remote"
)

func (a *app) toolsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "tools",
		Short: "List the tools",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			listing, err := a.listing(command.Context())
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(a.Stdout, listing)
			}
			var rows [][]string
			for _, t := range listing {
				rows = append(rows, []string{t.Name, t.Description})
			}
			return printTable(a.Stdout, rows)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the tools with their schemas, as an MCP client sees them")
	return command
}

func (a *app) listing(ctx context.Context) ([]*mcp.Tool, error) {
	if a.remote != nil {
		return remote.Get[[]*mcp.Tool](ctx, a.remote, gen.ListToolsRoute, "", nil)
	}
	tools, err := a.catalog()
	if err != nil {
		return nil, err
	}
	return mcpserver.Listing(tools)
}
