package classify

import (
	"guardian/gen"
	"guardian/internal/phrase"
)

// A statusTally sorts the verdicts that a combined tool is made of into problems and unknowns.
type statusTally struct{ unknowns, problems []string }

func (t *statusTally) add(name string, status gen.Status) {
	words := name + " is " + string(status)
	switch status {
	case gen.StatusHealthy, gen.StatusOK, gen.StatusInFlight, gen.StatusPending, gen.StatusNoChange, gen.StatusBaselineCreated:
	case gen.StatusDegraded, gen.StatusPressured, gen.StatusFailed, gen.StatusChanged:
		t.problems = append(t.problems, words)
	default: // a status that is not known to be good must not pass for it
		t.unknowns = append(t.unknowns, words)
	}
}

// incomplete returns the summary of an UNKNOWN verdict, which must not hide a problem that was seen.
func (t *statusTally) incomplete() string {
	summary := "The evidence is incomplete: " + phrase.List(t.unknowns) + "."
	if len(t.problems) > 0 {
		summary += " Even so, " + phrase.List(t.problems) + "."
	}
	return summary
}
