package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/catalog"
)

func (a *app) callCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "call TOOL [JSON]",
		Short:             "Call a tool and print its result as JSON",
		Long:              "Call a tool and print its result as JSON. The exit code is 0 whatever the verdict, and 1 for an action that is not done.",
		Example:           "  guardian call engineering_vps_health",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: a.completeTool,
		RunE: func(command *cobra.Command, args []string) error {
			tools, err := a.catalog()
			if err != nil {
				return err
			}
			tool, err := tools.Find(args[0])
			if err != nil {
				return usageError(err)
			}
			var arguments []byte
			if len(args) == 2 {
				arguments = []byte(args[1])
			}
			a.holdReserve()()
			caller := &catalog.Caller{Who: a.person() + " (guardian call)"}
			result, err := tool.Run(catalog.WithCaller(command.Context(), caller), arguments)
			var failure catalog.Failure
			switch {
			case errors.As(err, &failure):
				return exit{exitFailure, printJSON(a.Stdout, failure.Detail)}
			case errors.Is(err, catalog.ErrArguments):
				return usageError(err)
			case err != nil:
				return err
			}
			if !slices.Contains([]gen.ActionStatus{"", gen.ActionStatusDone, gen.ActionStatusDryRun}, caller.Status) {
				return exit{exitFailure, printJSON(a.Stdout, result)}
			}
			return printJSON(a.Stdout, result)
		},
	}
}

func (a *app) completeTool(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if tools, err := a.catalog(); err == nil && len(args) == 0 {
		for _, t := range tools.Tools() {
			names = append(names, cobra.CompletionWithDesc(t.ListedName, t.Title))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
