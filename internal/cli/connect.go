package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/document"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/remote"
)

// tokenVariable holds the token for --connect. No flag does, since any user can read a command line.
const tokenVariable = "GUARDIAN_TOKEN"

type connectFlags struct {
	url, tokenFile string
	plain          bool
}

// connectable lets a command work on a running guardian serve.
func (a *app) connectable(command *cobra.Command) *cobra.Command {
	flags := command.Flags()
	flags.StringVar(&a.connect.url, "connect", "", "use the guardian serve at this `URL`, with the token in "+tokenVariable)
	flags.StringVar(&a.connect.tokenFile, "token-file", "", "read that token from this `file`")
	flags.BoolVar(&a.connect.plain, "plain-http", false, "send it without TLS to an address other than loopback")
	command.PreRunE = func(command *cobra.Command, _ []string) (err error) {
		if !command.Flags().Changed("connect") {
			if a.connect != (connectFlags{}) && a.Getenv(supervisorVariable) == "" {
				return usageError(errors.New("--token-file and --plain-http go with --connect"))
			}
			return nil
		}
		for _, name := range []string{"sealed", "dotted-names", "bypass-permissions", "procfs", "sysfs", "role", "agent", "host"} {
			if command.Flags().Changed(name) {
				return usageError(fmt.Errorf("--%s does not go with --connect: the server's own settings hold", name))
			}
		}
		core := slices.Equal(a.options.Toolsets, []string{catalog.CoreToolset})
		if command.Flags().Changed("toolsets") && !core {
			return usageError(errors.New("--toolsets does not go with --connect, except as `--toolsets core`: the server's own settings hold"))
		}
		if a.remote, err = a.dial(a.connect.url); err != nil {
			return usageError(fmt.Errorf("--connect: %w", err))
		}
		a.remote.Core = core
		return nil
	}
	return command
}

func (a *app) dial(address string) (*remote.Client, error) {
	token := a.Getenv(tokenVariable)
	if a.connect.tokenFile != "" {
		content, err := document.ReadFile(a.connect.tokenFile, 4096)
		if err == nil {
			content, err = document.ToUTF8(content)
		}
		if err != nil {
			return nil, fmt.Errorf("--token-file: %w", err)
		}
		token = string(content)
	}
	return remote.New(address, token, a.connect.plain)
}

// A desk is the human's side of a gate, here or on a server.
type desk interface {
	fmt.Stringer
	Pending(ctx context.Context) ([]gen.Waiting, error)
	Approve(ctx context.Context, id string) (gen.ActionReport, error)
	Reject(ctx context.Context, id, reason string) (gen.ActionReport, error)
	Trail(ctx context.Context, q gen.AuditQuery) (gen.AuditPage, error)
	Verify(ctx context.Context, anchor string) (gen.AuditHead, error)
}

func (a *app) desk() (desk, error) {
	if a.remote != nil {
		return remoteDesk{a.remote}, nil
	}
	g, err := a.gate()
	return localDesk{g, a.person()}, err
}

type localDesk struct {
	*gate.Gate
	person string
}

func (d localDesk) String() string { return d.Audit.Path }

func (d localDesk) Pending(ctx context.Context) ([]gen.Waiting, error) {
	d.conclude(ctx)
	return d.Gate.Pending(ctx)
}

func (d localDesk) Trail(ctx context.Context, q gen.AuditQuery) (gen.AuditPage, error) {
	d.conclude(ctx)
	return d.Gate.Trail(ctx, q)
}

// conclude brings the log up to date, since no guardian serve may be there to do that. A log that it fails on can still be read.
func (d localDesk) conclude(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if _, err := d.Conclude(ctx); err != nil {
		slog.Warn("actions that have ended may lack their last record", "error", err)
	}
}

func (d localDesk) Approve(ctx context.Context, id string) (gen.ActionReport, error) {
	action, err := d.Gate.Approve(ctx, id, d.person)
	return d.answered("approve", action, err)
}

func (d localDesk) Reject(ctx context.Context, id, reason string) (gen.ActionReport, error) {
	action, err := d.Gate.Reject(ctx, id, d.person, reason)
	return d.answered("reject", action, err)
}

func (d localDesk) answered(verb string, action gate.Action, err error) (none gen.ActionReport, _ error) {
	switch {
	case errors.Is(err, gate.ErrNoAction):
		if command := hint.ServiceCommand(verb, "ID"); command != "" {
			return none, fmt.Errorf("%w in %s; for a request to the service, run `%s`", err, d, command)
		}
		return none, fmt.Errorf("%w in %s; run this as the user that Guardian runs as", err, d)
	case errors.Is(err, gate.ErrNotPending):
		return none, fmt.Errorf("%w: it is %s", err, action.Status)
	case err != nil:
		return none, fmt.Errorf("nothing was changed: %w", err)
	}
	return action.Report(), nil
}

type remoteDesk struct{ *remote.Client }

func (d remoteDesk) String() string { return d.Base }

func (d remoteDesk) Pending(ctx context.Context) ([]gen.Waiting, error) {
	list, err := remote.Get[gen.Pending](ctx, d.Client, gen.PendingRoute, "", nil)
	return list.Pending, err
}

func (d remoteDesk) Approve(ctx context.Context, id string) (gen.ActionReport, error) {
	return remote.Get[gen.ActionReport](ctx, d.Client, gen.ApproveRoute, id, nil)
}

func (d remoteDesk) Reject(ctx context.Context, id, reason string) (gen.ActionReport, error) {
	return remote.Get[gen.ActionReport](ctx, d.Client, gen.RejectRoute, id, gen.Rejection{Reason: reason})
}

func (d remoteDesk) Trail(ctx context.Context, q gen.AuditQuery) (gen.AuditPage, error) {
	return remote.Get[gen.AuditPage](ctx, d.Client, gen.AuditRoute, "", q)
}

func (d remoteDesk) Verify(ctx context.Context, anchor string) (gen.AuditHead, error) {
	return remote.Get[gen.AuditHead](ctx, d.Client, gen.VerifyRoute, "", gen.Anchor{Anchor: anchor})
}
