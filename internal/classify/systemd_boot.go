package classify

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
)

// SystemdAnalyzeBoot presents the timing of the boot.
func SystemdAnalyzeBoot(boot gen.Boot, in gen.SystemdAnalyzeBootInput) gen.SystemdAnalyzeBootResult {
	result := gen.NewSystemdAnalyzeBootResult()
	var phases []string
	var total int64
	for _, phase := range boot.Phases {
		phases = append(phases, microsecondsInWords(phase.Took)+" ("+phase.Name+")")
		total += phase.Took
	}
	result.BootTime = "Startup finished in " + strings.Join(phases, " + ")
	if len(phases) > 1 {
		result.BootTime += " = " + microsecondsInWords(total)
	}
	if boot.Finished == nil {
		result.BootTime = "The boot has not finished yet."
	}
	if in.Blame {
		result.Blame = slowestUnits(boot.Units)
	}
	if in.CriticalChain {
		result.CriticalChain = criticalChain(boot)
	}
	return result
}

// slowestUnits lists the units that took longest to start.
func slowestUnits(units []gen.Activation) []string {
	lines := []string{}
	for _, u := range slices.SortedStableFunc(slices.Values(units), func(a, b gen.Activation) int { return cmp.Compare(b.Took, a.Took) }) {
		if u.Took > 0 && len(lines) < limit.SlowestUnitsListed {
			lines = append(lines, microsecondsInWords(u.Took)+" "+u.Unit)
		}
	}
	return lines
}

// criticalChain goes from the default target to whichever unit before it became active last, and so on. A unit that was
// started again after the boot no longer shows when it first was.
func criticalChain(boot gen.Boot) []string {
	unseen := map[string]gen.Activation{}
	for _, u := range boot.Units {
		if u.Activated != nil && boot.Finished != nil && *u.Activated <= *boot.Finished {
			unseen[u.Unit] = u
		}
	}
	chain := []string{}
	for u, found := unseen[boot.Target]; found; u, found = lastActivated(u.After, unseen) {
		delete(unseen, u.Unit)
		link := u.Unit + " @" + microsecondsInWords(max(0, u.Began))
		if u.Took > 0 {
			link += " +" + microsecondsInWords(u.Took)
		}
		chain = append(chain, link)
	}
	return chain
}

// lastActivated returns the one of the named units that became active last.
func lastActivated(names []string, units map[string]gen.Activation) (last gen.Activation, found bool) {
	for _, name := range names {
		u, started := units[name]
		if started && (!found || *u.Activated > *last.Activated) {
			last, found = u, true
		}
	}
	return last, found
}
