package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/release"
)

func (a *app) releaseCommand() *cobra.Command {
	var (
		update       release.Update
		file, status string
		healthy      bool
		states       []string
	)
	for _, state := range gen.DeploymentStateValues {
		states = append(states, spellState(string(state)))
	}
	command := &cobra.Command{
		Use:   "release",
		Short: "Record a deployment in the release-state file",
		Long: "Record a deployment in the release-state file, atomically. What you leave out is kept from the file, except the\n" +
			"application's health, which is unknown unless you give it.",
		Example: "  guardian release --app shop --release v42 --status in-progress\n  guardian release --status succeeded --healthy",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q belongs to no flag; an unhealthy application is --healthy=false", args[0])
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&file, "file", "", "the `path` to write (default: the configured release-state file)")
	flags.StringVar(&update.Application, "app", "", "the application's `name`")
	flags.StringVar(&update.Release, "release", "", "the `id` of the release being deployed")
	flags.StringVar(&update.Previous, "previous", "", "the `id` of the release before it (default: the last one that went live)")
	flags.StringVar(&status, "status", "", "the deployment's `state`: "+strings.Join(states, ", "))
	flags.BoolVar(&healthy, "healthy", false, "the application works; --healthy=false if it does not")
	flags.StringVar(&update.Source, "source", "", "a `label` for what is writing (default guardian-release)")
	flags.BoolVar(&update.Replace, "replace", false, "start afresh, whatever the file holds")
	_ = command.RegisterFlagCompletionFunc("status", oneOf(states)) // fails only for a flag that does not exist

	command.RunE = func(*cobra.Command, []string) error {
		settings, err := a.settings()
		if err != nil {
			return err
		}
		for _, name := range []string{"file", "app", "release", "previous", "status", "source"} {
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
				return usageError(fmt.Errorf("--%s is empty; is a variable in the script unset?", name))
			}
		}
		if flags.Changed("healthy") {
			update.Healthy = &healthy
		}
		state := slices.Index(states, spellState(status))
		file = cmp.Or(file, settings.Release.Path)
		switch {
		case a.options.Sealed:
			return usageError(errors.New("release writes a file, which --sealed forbids"))
		case settings.Host.Remote() && !flags.Changed("file"):
			return usageError(fmt.Errorf("release writes on this machine, and the configured file is on %s: run it there, or give --file",
				settings.Host.Name))
		case file == "":
			return usageError(fmt.Errorf("give --file, or set %s in the config", settings.Release.Key))
		case state >= 0:
			update.Status = gen.DeploymentStateValues[state]
		case status != "":
			return usageError(fmt.Errorf("--status is one of %s, not %q", strings.Join(states, ", "), status))
		case update.Release == "" && update.Previous == "" && update.Healthy == nil:
			return usageError(errors.New("nothing to record: give --status, --release or --healthy"))
		}
		return release.Record(file, update, a.Now())
	}
	return command
}

// spellState returns a deployment state as the flag spells it, such as in-progress.
func spellState(state string) string { return strings.ReplaceAll(strings.ToLower(state), "_", "-") }
