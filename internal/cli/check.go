package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/remote"
)

// A level is the verdict of a monitoring plugin.
type level string

const (
	levelOK       level = "OK"
	levelWarning  level = "WARNING"
	levelCritical level = "CRITICAL"
	levelUnknown  level = "UNKNOWN"
)

func (l level) exitCode() int {
	return slices.Index([]level{levelOK, levelWarning, levelCritical, levelUnknown}, l)
}

// A checkReport is what check prints.
type checkReport struct {
	Status     level    `json:"status"`
	Summary    string   `json:"summary"`
	Checks     []check  `json:"checks"`
	NotChecked []string `json:"notChecked"`
	// Absent where host_triage is not offered, as under --sealed.
	Triage *gen.HostTriageResult `json:"triage,omitzero"`
}

// check is one tool's verdict in a report.
type check struct {
	Name    string     `json:"name"`
	Tool    string     `json:"tool"`
	Level   level      `json:"level"`
	Status  gen.Status `json:"status"`
	Summary string     `json:"summary"`

	decides bool // it counts towards the status, since triage does not judge the same evidence
}

func (a *app) checkCommand() *cobra.Command {
	var asJSON bool
	var fleet fleetFlags
	command := &cobra.Command{
		Use:   "check",
		Short: "Print this machine's verdict",
		Long:  "Print this machine's verdict. The exit code is 0 for OK, 1 for WARNING, 2 for CRITICAL and 3 for UNKNOWN.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if fleet != (fleetFlags{}) {
				return a.checkAll(command.Context(), fleet, asJSON)
			}
			r, err := a.report(command.Context())
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(a.Stdout, r)
			} else {
				err = a.printReport(r)
			}
			return exitError{r.Status.exitCode(), err}
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	fleet.addTo(command)
	return command
}

// report gathers what check prints. From a server it takes only triage, since the server's own settings say which other verdicts
// count.
func (a *app) report(ctx context.Context) (r checkReport, err error) {
	if a.remote != nil {
		r.Triage, err = remote.Get[*gen.HostTriageResult](ctx, a.remote, gen.CallRoute, gen.HostTriageName, nil)
		r.conclude()
		return r, err
	}
	settings, err := a.settings()
	if err != nil {
		return r, err
	}
	tools, err := a.catalogFor(settings)
	if err != nil {
		return r, err
	}
	return runChecks(ctx, tools, settings, a.options.Sealed)
}

// A checkedTool is one of the tools whose verdict the report lists.
type checkedTool struct {
	name, tool string
	configured bool
	problem    gen.Status // the status that counts as a problem
	level      level      // of that problem
	ownFile    bool       // it reads an evidence file that triage does not
}

// runChecks runs triage and then the other tools, and combines their verdicts.
func runChecks(ctx context.Context, tools *catalog.Catalog, settings config.Settings, sealed bool) (r checkReport, _ error) {
	release := settings.Release.Path != ""
	containers := settings.Docker.Path != ""
	logs := settings.Logs.Path != ""
	hasContainers := containers || (settings.DockerNamed && !sealed)
	subjects := []checkedTool{
		{"host", gen.VPSHealthName, true, gen.StatusDegraded, levelWarning, false},
		{"application", gen.AppHealthName, release, gen.StatusDegraded, levelCritical, false},
		{"deployment", gen.DeployStatusName, release, gen.StatusFailed, levelWarning, false},
		{"containers", gen.DockerHealthName, hasContainers, gen.StatusDegraded, levelCritical, containers},
		{"logs", gen.LogsExplainName, logs, "", "", logs},
	}
	// Triage goes first and alone, so that it does not see the load and the connections of the others.
	if tools.Lists(gen.HostTriageName) && settings.Policy.Read {
		if err := callInto(ctx, tools, gen.HostTriageName, &r.Triage); err != nil {
			return r, err
		}
	}
	verdicts, err := evidence.Each(ctx, subjects, len(subjects), func(ctx context.Context, s checkedTool) (v verdict, _ error) {
		err := callInto(ctx, tools, s.tool, &v)
		return v, err
	})
	if r.Triage != nil && errors.Is(err, catalog.ErrUnknownTool) { // --toolsets host
		subjects, err = nil, nil
	}
	for i, s := range subjects {
		v := verdicts[i]
		if v.Status == gen.StatusUnavailable && !s.configured && v.Source == nil {
			r.NotChecked = append(r.NotChecked, s.name)
		} else {
			r.Checks = append(r.Checks, check{s.name, s.tool, s.levelOf(v), v.Status, v.Summary, s.ownFile || r.Triage == nil})
		}
	}
	r.conclude()
	return r, err
}

// A verdict is the part of a result that check reads.
type verdict struct {
	gen.Age
	Status  gen.Status `json:"status"`
	Summary string     `json:"summary"`
	Source  *string    `json:"source"` // is named if it is there, even if it did not answer
}

func (s checkedTool) levelOf(v verdict) level {
	switch {
	case v.Status == s.problem:
		return s.level
	case v.Status == gen.StatusUnknown && s.tool == gen.LogsExplainName && classify.Staleness(v.Age) == "":
		// Logs with nothing to explain were read in full, so no evidence is missing.
	case v.Status == gen.StatusUnknown, v.Status == gen.StatusUnavailable:
		return levelUnknown
	}
	return levelOK
}

// callInto calls a tool without arguments, and decodes its result.
func callInto(ctx context.Context, tools *catalog.Catalog, name string, into any) error {
	tool, err := tools.Find(name)
	if err != nil {
		return err
	}
	result, err := tool.Run(ctx, nil)
	if err == nil {
		err = json.Unmarshal(result, into)
	}
	return err
}

// conclude sets the report's status and summary from its worst verdict. A problem that was seen goes before evidence that is
// missing.
func (r *checkReport) conclude() {
	r.Status, r.Summary = levelOK, "No problem in what was checked."
	for _, worst := range []level{levelCritical, levelWarning, levelUnknown} {
		if r.Triage != nil && level(r.Triage.Status) == worst {
			r.Status, r.Summary = worst, r.Triage.Summary
			return
		}
		var found []string
		for _, c := range r.Checks {
			if c.Level == worst && c.decides {
				found = append(found, c.Name+" "+string(c.Status))
			}
		}
		if found != nil {
			r.Status, r.Summary = worst, strings.Join(found, ", ")+"."
			return
		}
	}
}
