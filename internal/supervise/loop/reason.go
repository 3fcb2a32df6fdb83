package loop

import (
	"fmt"
	"slices"
	"strings"

	"guardian/gen/limit"
)

const (
	longestName = 48
	advice      = "Use what you have, try a different approach, or report what is blocking you."
)

// A name is a tool's name made safe to show. It is an array so that a step holds on to none of the caller's memory.
type name [longestName]byte

func nameOf(tool string) (n name) {
	for i := range copy(n[:], tool) {
		if c := n[i]; !isLetter(c) && !isDigit(c) && strings.IndexByte("_-./:", c) < 0 {
			n[i] = '_'
		}
	}
	return n
}

func (n name) String() string {
	if n[0] == 0 {
		return "a tool"
	}
	return strings.TrimRight(string(n[:]), "\x00")
}

func repeatTrip(next *step, times int) *Trip {
	return &Trip{Repeat, fmt.Sprintf("You have already called %s %d times with these arguments, with no sign of progress. %s",
		next.name, times-1, advice)}
}

func rewordedTrip(next *step, times int) *Trip {
	return &Trip{Reworded, fmt.Sprintf("This call to %s asks for what you have already asked %d times in other words, "+
		"with no sign of progress. %s", next.name, times-1, advice)}
}

func wanderTrip() *Trip {
	return &Trip{Cycle, fmt.Sprintf("Your last %d steps went round the same few calls, with no sign of progress. %s",
		limit.LoopWanderSteps, advice)}
}

func (b *Breaker) cycleTrip(length int) *Trip {
	var names []string
	for age := length; age > 0; age-- {
		if n := b.stepAgo(age).name.String(); !slices.Contains(names, n) {
			names = append(names, n)
		}
	}
	if len(names) > limit.LoopToolsNamed {
		names = append(names[:limit.LoopToolsNamed], "and others")
	}
	return &Trip{Cycle, fmt.Sprintf("You are going round the same %d calls (%s), with no sign of progress. %s",
		length, strings.Join(names, ", "), advice)}
}
