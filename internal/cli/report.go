package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/internal/hint"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/triage"
)

// A printer writes reports for a person, in colour if the output is a terminal and NO_COLOR is not set.
type printer struct {
	io.Writer
	colour bool
	now    time.Time
}

func (a *app) printer() printer {
	p := printer{Writer: a.Stdout, now: a.Now()}
	if file, isFile := a.Stdout.(*os.File); isFile && a.Getenv("NO_COLOR") == "" && a.Getenv("TERM") != "dumb" {
		info, err := file.Stat()
		p.colour = err == nil && info.Mode()&fs.ModeCharDevice != 0
	}
	return p
}

// SGR parameters.
const (
	bold = "1"
	dim  = "2"
)

var levelColours = map[level]string{levelOK: "1;32", levelWarning: "1;33", levelCritical: "1;31", levelUnknown: "1;35"}

// paint wraps a text in a terminal style, if the printer uses colour.
func (p printer) paint(style, text string) string {
	if !p.colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// printReport prints the report of check. The verdict is on its first line, which is all that a monitoring system shows.
func (a *app) printReport(r checkReport) error {
	p := a.printer()
	fmt.Fprintf(p, "%s: %s\n", p.paint(levelColours[r.Status], string(r.Status)), r.Summary)
	var rows [][]string
	if r.Triage != nil {
		p.findings(r.Triage.Findings)
	}
	for _, c := range r.Checks {
		// Beside triage, a live source's own verdict would only say less, or something that triage has ruled out.
		if c.decides || c.Tool == gen.VPSHealthName || (c.Level == levelOK && c.Tool != gen.LogsExplainName) {
			rows = append(rows, []string{"  " + c.Name, string(c.Status), c.Summary})
		}
	}
	if rows != nil {
		fmt.Fprintln(p)
	}
	err := printTable(p, rows)
	if r.Triage != nil {
		p.leftOut(*r.Triage)
	} else if r.NotChecked != nil {
		fmt.Fprintf(p, "\nNot checked: %s. %s shows how to add them.\n", strings.Join(r.NotChecked, ", "), hint.Quoted("doctor"))
	}
	return err
}

func (p printer) findings(roots []gen.Root) {
	for _, root := range roots {
		severity := strings.ToUpper(string(root.Severity))
		fmt.Fprintf(p, "\n%s  ", p.paint(levelColours[level(severity)], severity))
		p.finding(root.Finding, "  ")
		fmt.Fprintf(p, "  %s %s\n", p.paint(dim, "next:"), nextInWords(root.Next))
		if root.Fix != nil {
			fmt.Fprintf(p, "  %s %s\n", p.paint(dim, "fix:"), nextInWords(root.Fix.NextStep))
		} else if root.Next.Tool != nil && root.Next.Command != nil {
			fmt.Fprintf(p, "  %s %s\n", p.paint(dim, "by hand:"), *root.Next.Command)
		}
		if root.MutedUntil != nil {
			fmt.Fprintf(p, "  %s until %s\n", p.paint(dim, "muted:"), *root.MutedUntil)
		}
		depths := map[string]int{root.Subject.Name: 0}
		for _, effect := range root.Effects {
			indent := strings.Repeat("   ", depths[effect.CausedBy])
			depths[effect.Subject.Name] = depths[effect.CausedBy] + 1
			fmt.Fprint(p, "  "+indent+"└─ ")
			p.finding(effect.Finding, "     "+indent)
		}
	}
}

func (p printer) finding(f gen.Finding, indent string) {
	heading := p.paint(bold, f.Subject.Name) + "  " + string(f.Kind)
	if f.Subject.Type == gen.SubjectTypePort || f.Subject.Type == gen.SubjectTypeContainer {
		heading = string(f.Subject.Type) + " " + heading
	}
	if f.Since != nil {
		heading += p.paint(dim, "  for "+phrase.Elapsed(max(0, p.now.Sub(f.Since.Time))))
	}
	fmt.Fprintf(p, "%s\n%s%s\n", heading, indent, f.Summary)
	for _, fact := range f.Facts {
		fmt.Fprintf(p, "%s- %s\n", indent, fact)
	}
	if f.Log != nil {
		fmt.Fprintf(p, "%s%s %s\n", indent, p.paint(dim, "log:"), *f.Log)
	}
	if f.Change != nil {
		fmt.Fprintf(p, "%s%s %s\n", indent, p.paint(dim, "just before:"), changeInWords(*f.Change))
	}
}

func changeInWords(c gen.Change) string {
	path, to := pick.OrZero(c.Path), pick.OrZero(c.To)
	switch c.Kind {
	case gen.ChangeKindRelease:
		return path + " was switched to " + to + " at " + c.Time.String()
	case gen.ChangeKindContainer:
		return c.Of.Name + " was created from " + to + " at " + c.Time.String()
	default:
		return path + " was written at " + c.Time.String()
	}
}

// nextInWords returns a next step as a command line, since a person has no other way to call a tool.
func nextInWords(step gen.NextStep) string {
	if step.Tool == nil {
		return *step.Command
	}
	words := hint.Command("call", *step.Tool)
	if step.Arguments != nil {
		arguments, _ := json.Marshal(step.Arguments) // it has just been read from JSON
		words += " " + next.ShellWord(string(arguments))
	}
	return words
}

// leftOut prints what triage did not show or did not check.
func (p printer) leftOut(r gen.HostTriageResult) {
	var notes []string
	for _, left := range []struct {
		count *int64
		how   string
	}{{r.Omitted, "More findings, not shown"}, {r.Ignored, "Ignored"}, {r.Silenced, "Silenced"}} {
		if left.count != nil {
			notes = append(notes, fmt.Sprintf("%s: %d", left.how, *left.count))
		}
	}
	for _, s := range r.Muted {
		notes = append(notes, "Alerts are muted "+triage.SilenceInWords(s)+".")
	}
	for _, missed := range r.NotChecked {
		notes = append(notes, "Not checked: "+missed.What+". "+missed.Why)
	}
	if notes != nil {
		fmt.Fprintf(p, "\n%s\n", p.paint(dim, strings.Join(notes, "\n")))
	}
}
