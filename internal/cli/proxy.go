package cli

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"guardian/internal/proxy"
	"guardian/internal/redact"
	"guardian/internal/supervise"
)

func (a *app) proxyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "proxy [flags] -- COMMAND [ARG...]",
		Short:   "Supervise an agent's use of another MCP server on stdio",
		Example: "  guardian proxy --agent coder -- npx -y @modelcontextprotocol/server-filesystem ~/project",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if _, err := a.gate(); err != nil {
				return err
			}
			run, err := a.openRun(supervise.Opening{Via: "proxy " + redact.Line(filepath.Base(args[0]))})
			if err != nil {
				return fmt.Errorf("the run cannot be opened: %w", err)
			}
			// A client that has gone must not end the proxy before that has ended the server.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			server, err := proxy.Start(args, a.Stderr)
			if err == nil {
				err = (&proxy.Proxy{In: a.Stdin, Out: a.Stdout, Run: run, Wait: a.sources.Controls.Policy.Wait()}).Serve(ctx, server)
			}
			if err != nil {
				run.Close(err.Error())
			}
			return err
		},
	}
	command.Flags().SetInterspersed(false)
	return a.agentFlag(command)
}
