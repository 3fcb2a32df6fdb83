package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"guardian/internal/config"
)

// packagedStore is the store of the packaged service, which no operation may touch.
const packagedStore = "/var/lib/guardian/guardian.db"

func (a *app) rootHelperCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "root-helper INSTANCE",
		Short: "Do one privileged operation for the service; only guardian-root@.service runs this",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if os.Geteuid() != 0 || a.flags.Config == "" {
				return usageError(errors.New("root-helper runs as root, with --config"))
			}
			// A fault in the policy is the answer to the request, so that the caller can show it.
			settings, err := config.LoadRootOwned(a.flags.Config, a.Getenv)
			if err != nil {
				return err
			}
			machine := a.sourcesFor(settings).GateMachine()
			machine.Own = []string{packagedStore, a.flags.Config}
			return machine.ServeRoot(command.Context(), args[0], settings.Policy, a.Stderr)
		},
	}
}
