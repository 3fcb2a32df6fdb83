package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/gen/limit"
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
			err := a.serveMCP(ctx, command.Root().Version)
			if ctx.Err() == nil {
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
		greeting, cancel := context.WithTimeout(ctx, limit.ConnectGreetingTime)
		defer cancel()
		if _, err := remote.Get[gen.Token](greeting, a.remote, gen.WhoamiRoute, "", nil); err != nil {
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
		overseer, err = a.openRun(supervise.Opening{Via: "guardian", Own: true})
		if err != nil {
			return err
		}
	}
	waitForReserve := a.holdReserve()
	defer waitForReserve()
	return stdio.Serve(ctx, mcpserver.New(tools, version, overseer))
}
