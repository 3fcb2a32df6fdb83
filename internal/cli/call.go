package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"guardian/internal/catalog"
)

func (a *app) callCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "call TOOL [JSON]",
		Short:             "Call a tool and print its result as JSON",
		Long:              "Call a tool and print its result as JSON. The exit code is 0 whatever the verdict.",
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
			result, err := tool.Run(command.Context(), arguments)
			var failure catalog.Failure
			switch {
			case errors.As(err, &failure):
				return exit{exitFailure, printJSON(a.Stdout, failure.Detail)}
			case errors.Is(err, catalog.ErrArguments):
				return usageError(err)
			case err != nil:
				return err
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
