package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"guardian/gen"
	"guardian/internal/catalog"
)

type fleetFlags struct {
	all   bool
	group string
}

func (f *fleetFlags) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&f.all, "all", false, "print the verdict of every host")
	command.Flags().StringVar(&f.group, "group", "", "print that of the hosts in the group with this `name`")
}

// A fleetReport is what check --all prints.
type fleetReport struct {
	Status  level                 `json:"status"`
	Summary string                `json:"summary"`
	Fleet   gen.FleetTriageResult `json:"fleet"`
}

func (a *app) checkAll(ctx context.Context, flags fleetFlags, asJSON bool) error {
	fleet, err := a.fleetTriage(ctx, flags.group)
	if err != nil {
		return err
	}
	r := fleetReport{levelUnknown, fleet.Summary, fleet}
	switch fleet.Status {
	case gen.StatusHealthy:
		r.Status = levelOK
	case gen.StatusWarning, gen.StatusCritical:
		r.Status = level(fleet.Status)
	default: // it stays unknown
	}
	if asJSON {
		err = printJSON(a.Stdout, r)
	} else {
		a.printer().fleet(r)
	}
	return exitError{r.Status.exitCode(), err}
}

func (a *app) fleetTriage(ctx context.Context, group string) (gen.FleetTriageResult, error) {
	if a.remote == nil && a.showsProgress() {
		const clearLine = "\r\x1b[K"
		ctx = catalog.WithProgress(ctx, func(done, total int) { fmt.Fprintf(a.Stderr, clearLine+"%d of %d hosts", done, total) })
		defer fmt.Fprint(a.Stderr, clearLine)
	}
	return runTool[gen.FleetTriageResult](ctx, a, gen.FleetTriageName, gen.FleetTriageInput{Group: &group}, "--all needs the toolset fleet")
}

// showsProgress reports whether standard error is a terminal. Under cron it is not, and progress would be mailed.
func (a *app) showsProgress() bool {
	file, isFile := a.Stderr.(*os.File)
	if !isFile || a.Getenv("TERM") == "dumb" {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0
}

// fleet prints the report of check --all.
func (p printer) fleet(r fleetReport) {
	fmt.Fprintf(p, "%s: %s\n", p.paint(levelColours[r.Status], string(r.Status)), r.Summary)
	for _, f := range r.Fleet.Findings {
		severity := strings.ToUpper(string(f.Severity))
		heading := p.paint(bold, f.Subject.Name) + "  " + f.Kind
		if f.Unreachable != nil {
			heading = p.paint(bold, string(*f.Unreachable)) + "  " + f.Kind
		}
		label := p.paint(levelColours[level(severity)], severity)
		fmt.Fprintf(p, "\n%s  %s  on %s\n  %s\n", label, heading, namesAndMore(f.Hosts, f.Count), f.Summary)
		if len(f.Affects) > 0 {
			fmt.Fprintf(p, "  %s %s\n", p.paint(dim, "affects:"), strings.Join(f.Affects, ", "))
		}
		if f.Next.Tool != nil || f.Next.Command != nil {
			fmt.Fprintf(p, "  %s %s\n", p.paint(dim, "next:"), nextInWords(f.Next))
		}
	}
	var notes []string
	if n := r.Fleet.Omitted; n != nil {
		notes = append(notes, fmt.Sprintf("More findings, not shown: %d", *n))
	}
	for _, missed := range r.Fleet.NotChecked {
		if missed.Count != nil {
			missed.What += ", on " + namesAndMore(missed.Hosts, *missed.Count)
		}
		notes = append(notes, "Not checked: "+missed.What+". "+missed.Why)
	}
	if n := r.Fleet.OmittedNotChecked; n != nil {
		notes = append(notes, fmt.Sprintf("More that was not checked, not shown: %d", *n))
	}
	if notes != nil {
		fmt.Fprintf(p, "\n%s\n", p.paint(dim, strings.Join(notes, "\n")))
	}
}

// namesAndMore joins names, and says how many more there are of count in all.
func namesAndMore(names []string, count int64) string {
	if more := count - int64(len(names)); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}
