package classify

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
)

// SystemdAnalyzeBoot presents the timing of the boot.
func SystemdAnalyzeBoot(boot gen.Boot, in gen.SystemdAnalyzeBootInput) gen.SystemdAnalyzeBootResult {
	result := gen.NewSystemdAnalyzeBootResult()
	var phases []string
	var total int64
	for _, phase := range boot.Phases {
		phases, total = append(phases, humanMicroseconds(phase.Took)+" ("+phase.Name+")"), total+phase.Took
	}
	if result.BootTime = "Startup finished in " + strings.Join(phases, " + "); len(phases) > 1 {
		result.BootTime += " = " + humanMicroseconds(total)
	}
	if boot.Finished == nil {
		result.BootTime = "The boot has not finished yet."
	}
	if in.Blame {
		result.Blame = blame(boot.Units)
	}
	if in.CriticalChain {
		result.CriticalChain = criticalChain(boot)
	}
	return result
}

func blame(units []gen.Activation) []string {
	const slowest = 20
	lines := []string{}
	for _, u := range slices.SortedStableFunc(slices.Values(units), func(a, b gen.Activation) int { return cmp.Compare(b.Took, a.Took) }) {
		if u.Took > 0 && len(lines) < slowest {
			lines = append(lines, humanMicroseconds(u.Took)+" "+u.Unit)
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
	for u, found := unseen[boot.Target]; found; {
		delete(unseen, u.Unit)
		link := u.Unit + " @" + humanMicroseconds(max(0, u.Began))
		if u.Took > 0 {
			link += " +" + humanMicroseconds(u.Took)
		}
		chain, found = append(chain, link), false
		for _, name := range u.After {
			if earlier, started := unseen[name]; started && (!found || *earlier.Activated > *u.Activated) {
				u, found = earlier, true
			}
		}
	}
	return chain
}
