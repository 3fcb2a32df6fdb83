package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/document"
	"guardian/internal/remote"
)

// tokenVariable holds the token for --connect. No flag does, since any user can read a command line.
const tokenVariable = "GUARDIAN_TOKEN"

type connectFlags struct {
	url, tokenFile string
	plain          bool
}

// withConnectFlags returns a command the --connect flags, with which it works on a running guardian serve.
func (a *app) withConnectFlags(command *cobra.Command) *cobra.Command {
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
		a.remote, err = a.dial(a.connect.url)
		if err != nil {
			return usageError(fmt.Errorf("--connect: %w", err))
		}
		a.remote.Core = core
		return nil
	}
	return command
}

// dial returns a client for a guardian serve, with the token from the file or the variable.
func (a *app) dial(address string) (*remote.Client, error) {
	token := a.Getenv(tokenVariable)
	if a.connect.tokenFile != "" {
		content, err := document.ReadFile(a.connect.tokenFile, limit.ConnectTokenFileBytes)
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
