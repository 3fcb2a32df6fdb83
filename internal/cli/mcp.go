package cli

import (
	"github.com/spf13/cobra"

	"guardian/internal/mcpserver"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the tools to an MCP client on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			tools, err := a.catalog()
			if err != nil {
				return err
			}
			return mcpserver.New(tools, command.Root().Version).Run(command.Context(), mcpserver.Stdio{In: a.Stdin, Out: a.Stdout})
		},
	}
}
