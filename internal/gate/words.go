package gate

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/printable"
)

// shownTouches returns a step's touches without the restart of a unit that is stopped: the policy judges that twice, but it is one
// start.
func shownTouches(step gen.Step) []gen.Touch {
	return pick.Where(step.Touches, func(t gen.Touch) bool {
		return t.Verb != gen.VerbRestart || !slices.ContainsFunc(step.Touches, func(other gen.Touch) bool {
			return other.Verb == gen.VerbStart && other.Name == t.Name && other.Later == nil
		})
	})
}

// InWords returns a line for everything that would happen, and each only once.
func (a Action) InWords() string {
	var lines []string
	if a.Host != nil {
		lines = append(lines, "on "+*a.Host+":")
	}
	var said []gen.Touch
	for _, step := range a.Steps {
		for _, t := range shownTouches(step) {
			// systemd does a job that two steps bring with them as often as it must, but a person need read it only once.
			repeats := func(s gen.Touch) bool {
				return s.Verb == t.Verb && s.Name == t.Name && (s.Later == nil || t.Later != nil)
			}
			if t.Through == nil || !slices.ContainsFunc(said, repeats) {
				lines = append(lines, touchInWords(step, t))
				said = append(said, t)
			}
		}
	}
	return strings.Join(lines, "\n")
}

func touchInWords(step gen.Step, t gen.Touch) string {
	line := string(t.Verb) + " " + t.Name
	if jobOf(step, t).Type == gen.TargetTypeContainer {
		line = string(t.Verb) + " the container " + t.Name
	}
	switch {
	case t.Through != nil && t.Later != nil:
		return "  perhaps later, " + line + " (through " + *t.Through + ")"
	case t.Through != nil:
		return "  and so " + line + " (through " + *t.Through + ")"
	case t.Type != nil:
		return "  and then " + line
	case step.Detail != nil && t.Name == step.Name:
		return line + " (" + *step.Detail + ")"
	}
	return line
}

// ForApproval returns the text that a person is asked to approve: what would happen, why, what it interrupts, and how it is
// undone.
func (a Action) ForApproval() string {
	lines := []string{a.InWords()}
	var why, interrupts, checked, warnings, undo []string
	for _, step := range a.Steps {
		if step.Preview != nil {
			for line := range strings.Lines(*step.Preview) {
				lines = append(lines, "    "+printableWithTabs(strings.TrimRight(line, "\r\n")))
			}
		}
		why = append(why, pick.Each(step.Why, func(c gen.Concern) string { return c.Summary })...)
		interrupts = append(interrupts, step.Interrupts...)
		checked = append(checked, step.Checked...)
		warnings = append(warnings, step.Warnings...)
		if step.Undo != nil {
			undo = append(undo, *step.Undo)
		}
	}
	add := func(label string, texts ...string) {
		for _, text := range pick.Distinct(texts) {
			lines = append(lines, label+": "+printable.Line(text))
		}
	}
	add("Why", why...)
	if interrupts != nil {
		add("Interrupts", strings.Join(pick.Distinct(interrupts), ", "))
	} else if undo != nil { // a request that an earlier version stored has no notice
		add("Interrupts", "no site that Guardian knows to be working")
	}
	add("Checked", checked...)
	add("Warning", warnings...)
	add("Undo", undo...)
	return strings.Join(lines, "\n")
}

// printableWithTabs spells out whatever could redraw a terminal, except tabs, so that a config keeps its indentation.
func printableWithTabs(line string) string {
	return strings.Join(pick.Each(strings.Split(line, "\t"), printable.Line), "\t")
}

// VerifiedInWords says what the probes after a change showed, a sentence to a line.
func VerifiedInWords(v *gen.Verification) (lines []string) {
	if v == nil {
		return nil
	}
	if v.Finding != gen.VerificationFindingNone {
		lines = append(lines, v.Finding.Meaning())
	}
	for _, list := range []struct {
		label string
		names []string
	}{{"Working", v.Answering}, {"Failing", v.Failing}, {"Not probed", v.Unprobed}} {
		if len(list.names) > 0 {
			lines = append(lines, list.label+": "+strings.Join(list.names, ", ")+".")
		}
	}
	return lines
}
