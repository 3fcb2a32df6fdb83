package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/catalog"
)

func (a *app) callCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Call a tool and print its result as JSON",
		Long: "Call a tool and print its result as JSON. " +
			"The exit code is 0 whatever the verdict, and 1 for an action that is not done.",
		Example:           "  guardian call engineering_vps_health",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: a.completeTool,
		RunE: func(command *cobra.Command, args []string) error {
			var arguments []byte
			if len(args) == 2 {
				arguments = []byte(args[1])
			}
			result, status, err := a.call(command.Context(), args[0], arguments)
			var failure catalog.Failure
			var refusal catalog.Refusal
			switch {
			case errors.As(err, &failure):
				return exitError{exitFailure, printJSON(a.Stdout, failure.Detail)}
			case errors.As(err, &refusal):
				return exitError{exitFailure, printJSON(a.Stdout, refusal)}
			case errors.Is(err, catalog.ErrArguments):
				return usageError(err)
			case err != nil:
				return err
			}
			if !slices.Contains([]gen.ActionStatus{"", gen.ActionStatusDone, gen.ActionStatusDryRun}, status) {
				return exitError{exitFailure, printJSON(a.Stdout, result)}
			}
			return printJSON(a.Stdout, result)
		},
	}
}

// call calls a tool here, or on the server that --connect names. The status is empty unless the tool is an action.
func (a *app) call(ctx context.Context, name string, arguments []byte) (jsontext.Value, gen.ActionStatus, error) {
	if a.remote != nil {
		return a.remote.Call(ctx, name, arguments)
	}
	tools, err := a.catalog()
	if err != nil {
		return nil, "", err
	}
	tool, err := tools.Find(name)
	if err != nil {
		return nil, "", usageError(err)
	}
	waitForReserve := a.holdReserve()
	waitForReserve()
	caller := &catalog.Caller{Who: a.person() + " (guardian call)"}
	result, err := tools.Call(ctx, caller, tool, arguments)
	return result, caller.Status, err
}

func (a *app) completeTool(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if tools, err := a.catalog(); err == nil && len(args) == 0 {
		for _, t := range tools.Tools() {
			names = append(names, cobra.CompletionWithDesc(t.ListedName, t.Title))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
