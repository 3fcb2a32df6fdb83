package cli

import (
	"os"
	"os/signal"
	"syscall"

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
			defer a.holdReserve()()
			// A signal is a request to stop: running calls are cancelled, and their child processes killed.
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if err = (mcpserver.Stdio{In: a.Stdin, Out: a.Stdout}).Serve(ctx, mcpserver.New(tools, command.Root().Version)); ctx.Err() != nil {
				err = nil
			}
			return err
		},
	}
}
