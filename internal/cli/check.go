package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/evidence"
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

// A report is what check prints.
type report struct {
	Status     level    `json:"status"`
	Summary    string   `json:"summary"`
	Checks     []check  `json:"checks"`
	NotChecked []string `json:"notChecked"`
}

type check struct {
	Name    string     `json:"name"`
	Tool    string     `json:"tool"`
	Level   level      `json:"level"`
	Status  gen.Status `json:"status"`
	Summary string     `json:"summary"`
}

func (a *app) checkCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "check",
		Short: "Print this machine's verdict",
		Long:  "Print this machine's verdict. The exit code is 0 for OK, 1 for WARNING, 2 for CRITICAL and 3 for UNKNOWN.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			tools, err := a.catalogFor(settings)
			if err != nil {
				return err
			}
			r, err := runChecks(command.Context(), tools, settings, a.options.Sealed)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(a.Stdout, r)
			} else {
				err = a.printReport(r)
			}
			return exit{r.Status.exitCode(), err}
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return command
}

func runChecks(ctx context.Context, tools *catalog.Catalog, settings config.Settings, sealed bool) (r report, _ error) {
	type subject struct {
		name, tool string
		configured bool
		problem    gen.Status
		level      level // of that problem
	}
	subjects := []subject{
		{"host", gen.VPSHealthName, true, gen.StatusDegraded, levelWarning},
		{"application", gen.AppHealthName, settings.Release.Path != "", gen.StatusDegraded, levelCritical},
		{"deployment", gen.DeployStatusName, settings.Release.Path != "", gen.StatusFailed, levelWarning},
		{"containers", gen.DockerHealthName, settings.Docker.Path != "" || (settings.DockerNamed && !sealed), gen.StatusDegraded, levelCritical},
		{"logs", gen.LogsExplainName, settings.Logs.Path != "", "", ""},
	}
	verdicts, err := evidence.Each(ctx, subjects, len(subjects), func(ctx context.Context, c subject) (verdict, error) {
		return callForVerdict(ctx, tools, c.tool)
	})
	for i, c := range subjects {
		v := verdicts[i]
		if v.Status == gen.StatusUnavailable && !c.configured {
			r.NotChecked = append(r.NotChecked, c.name)
			continue
		}
		result := check{Name: c.name, Tool: c.tool, Level: levelOK, Status: v.Status, Summary: v.Summary}
		switch {
		case v.Status == c.problem:
			result.Level = c.level
		case v.Status == gen.StatusUnknown && c.tool == gen.LogsExplainName && classify.Staleness(v.Age) == "":
			// Logs with nothing to explain were read in full, so no evidence is missing.
		case v.Status == gen.StatusUnknown, v.Status == gen.StatusUnavailable:
			result.Level = levelUnknown
		}
		r.Checks = append(r.Checks, result)
	}
	r.conclude()
	return r, err
}

// A verdict is the part of a result that check reads.
type verdict struct {
	gen.Age
	Status  gen.Status `json:"status"`
	Summary string     `json:"summary"`
}

func callForVerdict(ctx context.Context, tools *catalog.Catalog, name string) (v verdict, err error) {
	tool, err := tools.Find(name)
	if err != nil {
		return v, err
	}
	result, err := tool.Run(ctx, nil)
	if err == nil {
		err = json.Unmarshal(result, &v)
	}
	return v, err
}

// conclude puts a problem that was seen before evidence that is missing.
func (r *report) conclude() {
	r.Status, r.Summary = levelOK, "No problem in what was checked."
	for _, worst := range []level{levelCritical, levelWarning, levelUnknown} {
		var found []string
		for _, c := range r.Checks {
			if c.Level == worst {
				found = append(found, c.Name+" "+string(c.Status))
			}
		}
		if found != nil {
			r.Status, r.Summary = worst, strings.Join(found, ", ")+"."
			return
		}
	}
}

func (a *app) printReport(r report) error {
	fmt.Fprintf(a.Stdout, "%s: %s\n\n", r.Status, r.Summary)
	var rows [][]string
	for _, c := range r.Checks {
		rows = append(rows, []string{"  " + c.Name, string(c.Status), c.Summary})
	}
	err := printTable(a.Stdout, rows)
	if r.NotChecked != nil {
		fmt.Fprintf(a.Stdout, "\nNot checked: %s. `guardian doctor` shows how to add them.\n", strings.Join(r.NotChecked, ", "))
	}
	return err
}
