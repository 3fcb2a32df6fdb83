package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"guardian/internal/catalog"
	"guardian/internal/config"
	"guardian/internal/supervise"
	"guardian/internal/toolset"
)

func (a *app) replayCommand() *cobra.Command {
	var (
		file   string
		score  int64
		asJSON bool
	)
	command := &cobra.Command{
		Use:     "replay RUN",
		Short:   "Judge a recorded run under another policy, and show which decisions differ",
		Example: "  guardian replay k3m9x2p7q4rs --policy stricter.yaml\n  guardian replay k3m9x2p7q4rs --score 85",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if _, err := a.gate(); err != nil {
				return err
			}
			other, err := config.Load(config.Flags{Config: cmp.Or(file, a.flags.Config)}, a.Getenv)
			if err != nil {
				return usageError(err)
			}
			var asIf *int64
			if command.Flags().Changed("score") {
				if score < 0 || score > 100 {
					return usageError(errors.New("--score is from 0 to 100"))
				}
				asIf = &score
			}
			judges := toolset.NewSources(other, false, a.Now) // only their policies are read
			defer judges.Close()
			replay, err := a.sources.Controls.Replay(command.Context(), args[0], judges.Controls.Policy, judges.Gate, asIf)
			if refused, isRefused := errors.AsType[catalog.Refusal](err); isRefused {
				return errors.New(refused.Detail)
			}
			if asJSON {
				return printJSON(a.Stdout, replay)
			}
			return a.printReplay(replay)
		},
	}
	command.Flags().StringVar(&file, "policy", "", "the config `file` to judge by (default: the present one)")
	command.Flags().Int64Var(&score, "score", 0, "judge as if the agent had had this trust `score`")
	command.Flags().BoolVar(&asJSON, "json", false, "print the differences as JSON")
	return command
}

func (a *app) printReplay(r supervise.Replay) error {
	fmt.Fprintf(a.Stdout, "%d of %d decisions differ.\n", len(r.Differences), r.Steps)
	if int64(r.Steps) < r.TotalSteps {
		fmt.Fprintf(a.Stdout, "The run had %d steps. Only those that are stored were judged, and counted for its limits.\n", r.TotalSteps)
	}
	rows := [][]string{{"STEP", "TOOL", "WAS", "WOULD BE", "BY"}}
	for _, d := range r.Differences {
		rows = append(rows, []string{fmt.Sprint(d.Step), d.Tool, string(d.Was), string(d.Would), d.WouldBy})
	}
	if len(rows) == 1 {
		return nil
	}
	return printTable(a.Stdout, rows)
}
