package cli

import (
	"github.com/spf13/cobra"

	"guardian/internal/mcpserver"
)

func (a *app) toolsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "tools",
		Short: "List the tools",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			tools, err := a.catalog()
			if err != nil {
				return err
			}
			listing, err := mcpserver.Listing(tools)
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
