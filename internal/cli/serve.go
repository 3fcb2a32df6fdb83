package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/store"
	"guardian/internal/web"
)

func (a *app) serveCommand() *cobra.Command {
	var listen string
	var plain, noFirstToken bool
	command := &cobra.Command{
		Use:   "serve",
		Short: "Keep watching: history, incidents, alerts, the dashboard, REST, metrics and MCP over HTTP",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if a.options.Sealed {
				return usageError(errors.New("--sealed opens no socket and writes nothing, so it cannot serve"))
			}
			settings, err := a.settings()
			if err != nil {
				return err
			}
			settings.Serve.Listen = cmp.Or(listen, settings.Serve.Listen)
			settings.Serve.PlainHTTP = plain || settings.Serve.PlainHTTP
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal does not wait for an action to end
			return a.serve(ctx, settings, command.Root().Version, noFirstToken)
		},
	}
	command.Flags().StringVar(&listen, "listen", "", "listen on this `address` and port (default 127.0.0.1:3001)")
	command.Flags().BoolVar(&plain, "plain-http", false, "serve an address other than loopback without TLS")
	command.Flags().BoolVar(&noFirstToken, "no-first-token", false,
		"do not make and print a supervisor's token when there has never been one")
	return command
}

// serve watches every host and answers HTTP until the context ends.
func (a *app) serve(ctx context.Context, settings config.Settings, version string, noFirstToken bool) error {
	// The catalog gets every tool, and each token's role then picks from them.
	a.role = ""
	a.options.Supervisor = true
	tools, err := a.catalogFor(settings)
	if err != nil {
		return err
	}
	a.startTracing()
	watchers, hosts, err := a.watchers(settings)
	if err != nil {
		return usageError(err)
	}
	// A full disk is what guardian serve is there to report, so that does not keep it from starting.
	if lock, err := store.Lock(settings.Store); err == nil {
		defer func() { _ = lock.Close() }()
	} else if !store.NoSpace(err) {
		return fmt.Errorf("the store %s: %w", settings.Store, err)
	}
	front, err := web.Listen(settings.Serve)
	if errors.Is(err, web.ErrInTheClear) {
		return usageError(err)
	}
	if err != nil {
		return err
	}
	defer front.Close()
	for _, w := range watchers {
		if err := w.Open(ctx); err != nil {
			return fmt.Errorf("the store cannot be read: %w", err)
		}
	}
	var secret string
	if !noFirstToken {
		secret, err = a.firstToken(ctx)
	}
	switch {
	case err != nil:
		fmt.Fprintf(a.Stderr, "guardian: the store cannot be written: %v\n", err)
		fallthrough
	case secret == "":
		fmt.Fprintf(a.Stdout, "Guardian is watching. Its dashboard is at %s\n", front.URL())
	default:
		fmt.Fprintf(a.Stdout, "Guardian is watching. This link holds a supervisor's token, and is shown only once:\n\n  %s#token=%s\n\n",
			front.URL(), secret)
	}

	server := &web.Server{
		Tools: tools, Gate: a.sources.Gate, Controls: a.sources.Controls, Hosts: hosts,
		Tokens: &web.Tokens{Store: watchers[0].History}, Front: front, Version: version,
	}
	ctx, cancel := context.WithCancel(ctx)
	var others sync.WaitGroup
	defer others.Wait()
	defer cancel()
	loop := func(what string, run func()) { others.Go(func() { crash.Restarting(ctx, what, run) }) }
	loop("the upkeep of runs", func() { server.Controls.Maintain(ctx) })
	var longestAction time.Duration
	for i, w := range watchers {
		others.Go(crash.Logged("the watcher", func() { w.Run(ctx) })) // it starts its own loops again
		loop("the check of open streams", func() { hosts[i].Hub.EndRevokedStreams(ctx, server.Tokens) })
		longestAction = max(longestAction, w.Gate.Executor.MaxDuration(w.Gate.Policy))
	}
	a.notifyReady()
	return front.Serve(ctx, server.Handler(), longestAction)
}

// notifyReady tells systemd that a unit with Type=notify has started. If that fails, systemd reports that the start timed out.
func (a *app) notifyReady() {
	if socket := a.Getenv("NOTIFY_SOCKET"); socket != "" {
		if conn, err := net.Dial("unixgram", socket); err == nil {
			fmt.Fprint(conn, "READY=1")
			_ = conn.Close()
		}
	}
}
