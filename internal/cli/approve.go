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
	"guardian/internal/hint"
	"guardian/internal/next"
	"guardian/internal/redact"
)

// This file has the commands by which a person answers the gate: pending, approve and reject.

// gate reads the settings, makes the sources, and returns their gate. It fails under --sealed.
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

// person returns who runs this command, for the audit log.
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
			d, err := a.gateClient()
			if err != nil {
				return err
			}
			waiting, err := d.Pending(command.Context())
			if err != nil {
				return err
			}
			var records []gen.AuditRecord
			for _, w := range waiting {
				records = append(records, w.Record)
				if !asJSON {
					fmt.Fprintf(a.Stdout, "%s  asked by %s, expires %s\n%s\n\n", w.Record.ID, w.Record.Who, *w.Record.Until, indented(w.Words))
				}
			}
			switch {
			case asJSON:
				return printJSON(a.Stdout, records)
			case records == nil:
				fmt.Fprintf(a.Stdout, "Nothing waits in %s.\n", d)
				if command := hint.ServiceCommand("pending"); command != "" && a.remote == nil {
					fmt.Fprintf(a.Stdout, "The service has a store of its own: %s\n", command)
				}
			default:
				fmt.Fprintf(a.Stdout, "Answer with: %s, or %s\n", a.answerCommand("approve"), a.answerCommand("reject"))
			}
			return nil
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print their audit records as JSON")
	return command
}

// answerCommand returns the command line that answers a request in the store, or on the server, that this command has read.
func (a *app) answerCommand(verb string) string {
	if a.remote == nil {
		return hint.Command(verb, "ID")
	}
	words := []string{"guardian", verb, "ID", "--connect", next.ShellWord(a.remote.Base)}
	if a.connect.tokenFile != "" {
		words = append(words, "--token-file", next.ShellWord(a.connect.tokenFile))
	}
	if a.connect.plain {
		words = append(words, "--plain-http")
	}
	return strings.Join(words, " ")
}

func indented(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

func (a *app) approveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "approve ID",
		Short: "Approve an action that waits, and carry it out",
		Long: "Approve an action that waits, and carry it out: as this user, or with --connect as the server's. " +
			"The exit code is 0 only if it was done and verified.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePending,
		RunE: func(command *cobra.Command, args []string) error {
			return a.answer(gen.ActionStatusDone, func(d gateClient) (gen.ActionReport, error) {
				return d.Approve(command.Context(), args[0])
			})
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
			return a.answer(gen.ActionStatusRejected, func(d gateClient) (gen.ActionReport, error) {
				return d.Reject(command.Context(), args[0], redact.Line(reason))
			})
		},
	}
	command.Flags().StringVar(&reason, "reason", "", "tell the assistant why, in this `text`")
	return command
}

// answer approves or rejects a request through give, and prints the results. It fails unless the action ends with the wanted
// status, or is a call that has been approved.
func (a *app) answer(wanted gen.ActionStatus, give func(gateClient) (gen.ActionReport, error)) error {
	d, err := a.gateClient()
	if err != nil {
		return err
	}
	action, err := give(d)
	if err != nil {
		return err
	}
	p := a.printer()
	for _, r := range action.Results {
		fmt.Fprintln(p, strings.TrimSpace(fmt.Sprintf("%s: %s %s", r.Status, r.Target, *cmp.Or(r.Action, new("")))))
		for _, note := range []*string{r.State, r.Error, r.Output, r.Warning} {
			if note != nil {
				fmt.Fprintln(p, indented(*note))
			}
		}
		for _, line := range gate.VerifiedInWords(r.Verified) {
			fmt.Fprintln(p, indented(line))
		}
		for _, f := range r.Diagnosis {
			fmt.Fprint(p, "  ")
			p.finding(f, "    ")
		}
	}
	if action.Status != wanted && action.Status != gen.ActionStatusApproved {
		return exitError{code: exitFailure}
	}
	return nil
}

func (a *app) completePending(command *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	if g, err := a.gate(); err == nil {
		waiting, _ := g.Pending(command.Context()) // a completion has nowhere to report
		for _, w := range waiting {
			ids = append(ids, cobra.CompletionWithDesc(w.Record.ID, w.Record.Tool+" "+w.Record.Steps[0].Name))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
