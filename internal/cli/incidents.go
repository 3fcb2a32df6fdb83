package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/hint"
	"guardian/internal/postmortem"
	"guardian/internal/printable"
	"guardian/internal/remote"
)

func (a *app) postMortemCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "postmortem ID",
		Short:   "Print one incident as a post-mortem in Markdown",
		Example: "  guardian call host_incidents\n  guardian postmortem k3x7qv2mab > outage.md",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			record, err := a.incident(command.Context(), args[0])
			if err == nil {
				_, err = fmt.Fprint(a.Stdout, postmortem.Markdown(record))
			}
			return err
		},
	}
}

// incident finds the incident with an id, on any host of the config.
func (a *app) incident(ctx context.Context, id string) (none gen.IncidentRecord, _ error) {
	if a.remote != nil {
		return remote.Get[gen.IncidentRecord](ctx, a.remote, gen.IncidentRoute, id, nil)
	}
	settings, err := a.unsealedSettings("reads no store")
	if err != nil {
		return none, err
	}
	hosts, err := a.everyHost(settings)
	if err != nil {
		return none, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit.PostMortemReadTime)
	defer cancel()
	for _, host := range hosts {
		sources, err := a.sources.On(host.Host.Key())
		if err != nil {
			return none, err
		}
		coverage, found := sources.Live.Recorded.Incident(ctx, id)
		if record := classify.IncidentRecord(sources.Live.Recorded.Host, coverage, found); record != nil {
			return *record, nil
		}
		if gap := coverage.Gap; gap != nil && *gap != gen.GapMissing {
			return none, fmt.Errorf("the store %s %s", settings.Store, gap.Meaning())
		}
	}
	return none, fmt.Errorf("no incident in %s has the id %.64q; %s lists them", settings.Store, id,
		hint.Quoted("call", gen.HostIncidentsName))
}

func (a *app) testAlertCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "test-alert",
		Short:   "Send a test alert to each endpoint, and say how each took it",
		Example: "  guardian test-alert\n  guardian test-alert --connect http://127.0.0.1:3001",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			test, err := a.testAlert(command.Context())
			if err != nil {
				return err
			}
			if len(test.Endpoints) == 0 {
				return errors.New("nothing was sent: the config has no alerts.endpoints")
			}
			for _, e := range test.Endpoints {
				outcome := fmt.Sprintf("delivered in %d ms", e.Milliseconds)
				if e.Error != nil {
					outcome = "not delivered: " + *e.Error
					err = exitError{code: exitFailure}
				}
				fmt.Fprintln(a.Stdout, printable.Line(e.Name+": "+outcome))
			}
			return err
		},
	}
}

func (a *app) testAlert(ctx context.Context) (none gen.AlertTest, _ error) {
	if a.remote != nil {
		return remote.Get[gen.AlertTest](ctx, a.remote, gen.TestAlertRoute, "", nil)
	}
	settings, err := a.unsealedSettings("opens no socket")
	if err != nil {
		return none, err
	}
	// The test needs neither of these, so their variables need not be set.
	settings.Alerts.Heartbeat = nil
	settings.Agent.Enabled = false
	w, err := a.watcher(settings, nil)
	if err != nil {
		return none, usageError(err)
	}
	return w.TestAlert(ctx, a.person()), nil
}

// unsealedSettings reads the settings and makes the sources, for a command that --sealed rules out.
func (a *app) unsealedSettings(why string) (config.Settings, error) {
	if a.options.Sealed {
		return config.Settings{}, usageError(errors.New("--sealed " + why + ", so it does not go with this command"))
	}
	settings, err := a.settings()
	if err == nil {
		a.sourcesFor(settings)
	}
	return settings, err
}
