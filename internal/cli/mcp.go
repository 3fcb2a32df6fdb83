package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/mcpserver"
	"guardian/internal/remote"
	"guardian/internal/supervise"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the tools to an MCP client on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// A signal is a request to stop: running calls are cancelled, and their child processes killed.
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if err := a.serveMCP(ctx, command.Root().Version); ctx.Err() == nil {
				return err
			}
			return nil
		},
	}
}

func (a *app) serveMCP(ctx context.Context, version string) error {
	stdio := mcpserver.Stdio{In: a.Stdin, Out: a.Stdout}
	if a.remote != nil {
		// A wrong address or token is better told once, where the client logs it, than in every call.
		soon, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if _, err := remote.Get[gen.Token](soon, a.remote, gen.WhoamiRoute, "", nil); err != nil {
			return err
		}
		return stdio.Relay(ctx, a.remote.Base+gen.MCPRoute.Path, a.remote.HTTP)
	}
	tools, err := a.catalog()
	if err != nil {
		return err
	}
	var overseer catalog.Overseer
	if !a.options.Sealed && !a.options.Supervisor {
		if overseer, err = a.openRun(supervise.Opening{Via: "guardian", Own: true}); err != nil {
			return err
		}
	}
	defer a.holdReserve()()
	return stdio.Serve(ctx, mcpserver.New(tools, version, overseer))
}
