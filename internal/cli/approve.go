package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/redact"
)

// The human's side of the gate.

func (a *app) gate() (*gate.Gate, error) {
	if a.options.Sealed {
		return nil, usageError(errors.New("--sealed has no actions and no audit log"))
	}
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	return a.sourcesFor(settings).Gate, nil
}

func userName() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return fmt.Sprint("uid ", os.Getuid())
}

// person is who runs this command, for the audit log.
func (a *app) person() string {
	if who := a.Getenv("SUDO_USER"); who != "" {
		return redact.Line(who) + " as " + userName()
	}
	return userName()
}

func (a *app) pendingCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "pending",
		Short: "List the actions that wait for approval",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			g, err := a.gate()
			if err != nil {
				return err
			}
			waiting, err := g.Pending(command.Context())
			if err != nil {
				return err
			}
			var records []gen.AuditRecord
			for _, action := range waiting {
				if records = append(records, action.AuditRecord); !asJSON {
					fmt.Fprintf(a.Stdout, "%s  asked by %s, expires %s\n%s\n\n", action.ID, action.Who, *action.Until, indented(action.InWords()))
				}
			}
			switch {
			case asJSON:
				return printJSON(a.Stdout, records)
			case records == nil:
				fmt.Fprintf(a.Stdout, "Nothing waits in %s.\n", g.Audit.Path)
			default:
				fmt.Fprintln(a.Stdout, "Answer with: guardian approve ID, or guardian reject ID")
			}
			return nil
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print their audit records as JSON")
	return command
}

func indented(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

func (a *app) approveCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "approve ID",
		Short:             "Approve an action that waits, and carry it out",
		Long:              "Approve an action that waits, and carry it out as this user. The exit code is 0 only if it was done and verified.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePending,
		RunE: func(command *cobra.Command, args []string) error {
			return a.answer(gen.ActionStatusDone, func(g *gate.Gate) (gate.Action, error) { return g.Approve(command.Context(), args[0], a.person()) })
		},
	}
}

func (a *app) rejectCommand() *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use:               "reject ID",
		Short:             "Reject an action that waits",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePending,
		RunE: func(command *cobra.Command, args []string) error {
			return a.answer(gen.ActionStatusRejected, func(g *gate.Gate) (gate.Action, error) {
				return g.Reject(command.Context(), args[0], a.person(), redact.Line(reason))
			})
		},
	}
	command.Flags().StringVar(&reason, "reason", "", "tell the assistant why, in this `text`")
	return command
}

func (a *app) answer(wanted gen.ActionStatus, give func(*gate.Gate) (gate.Action, error)) error {
	g, err := a.gate()
	if err != nil {
		return err
	}
	action, err := give(g)
	switch {
	case errors.Is(err, gate.ErrNoAction):
		return fmt.Errorf("%w in %s; run this as the user that Guardian runs as", err, g.Audit.Path)
	case errors.Is(err, gate.ErrNotPending):
		return fmt.Errorf("%w: it is %s", err, action.Status)
	case err != nil:
		return fmt.Errorf("nothing was changed: %w", err)
	}
	p := a.pen()
	for i, step := range action.Steps {
		r, none := action.Result(i), new("")
		fmt.Fprintln(p, strings.TrimSpace(fmt.Sprintf("%s: %s %s", r.Status, step.Name, *cmp.Or(r.Action, none))))
		for _, note := range []*string{r.State, r.Error, r.Warning} {
			if note != nil {
				fmt.Fprintln(p, indented(*note))
			}
		}
		for _, f := range r.Diagnosis {
			fmt.Fprint(p, "  ")
			p.finding(f, "    ")
		}
	}
	if action.Status != wanted {
		return exit{code: exitFailure}
	}
	return nil
}

func (a *app) completePending(command *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	if g, err := a.gate(); err == nil {
		waiting, _ := g.Pending(command.Context()) // a completion has nowhere to report
		for _, action := range waiting {
			ids = append(ids, cobra.CompletionWithDesc(action.ID, action.Tool+" "+action.Steps[0].Name))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
