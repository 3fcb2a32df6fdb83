package rules

import (
	"fmt"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

func nearlyUsedUp(g *topology.Graph, used, allowed int64) bool {
	return measure.Over(measure.Percent(used, allowed), g.Thresholds.LimitUsedPercent)
}

// descriptorLimits finds the processes that have nearly as many files open as they may. One with a very low limit has lowered it
// itself, and means to open nothing more.
func descriptorLimits(g *topology.Graph) (found []*Finding) {
	for _, p := range g.Processes.Processes {
		used := pick.OrZero(p.Descriptors)
		allowed := pick.OrZero(p.DescriptorLimit)
		if allowed >= limit.LeastDescriptorLimit && nearlyUsedUp(g, used, allowed) {
			of := g.Owner(p.Owner).Subject
			found = append(found, newFinding(gen.FindingKindDescriptorLimit, classify.CriticalIf(used >= allowed), of,
				fmt.Sprintf("%s has %d of its %d file descriptors open, in %s (pid %d).", named(of), used, allowed, p.Process, p.PID),
				processesBy(gen.HostProcessesInputSortDescriptors)))
		}
	}
	return found
}

// taskLimits finds the units and containers that run nearly as many processes and threads as they may.
func taskLimits(g *topology.Graph) (found []*Finding) {
	for _, tasks := range g.Processes.Tasks {
		of := topology.OwnerSubject(tasks.Owner)
		refusing := tasks.Refused > 0 && tasks.Current+1 >= tasks.Limit // the fork that failed may have ended its parent
		nearLimit := tasks.Limit >= limit.LeastTaskLimit && nearlyUsedUp(g, tasks.Current, tasks.Limit)
		if of.Type == gen.SubjectTypeProcess || (!refusing && !nearLimit) {
			continue
		}
		f := newFinding(gen.FindingKindTaskLimit, classify.CriticalIf(refusing), of,
			fmt.Sprintf("%s runs %d of the %d processes and threads that it may.", named(of), tasks.Current, tasks.Limit), showState(of))
		if refusing {
			f.fact("The limit has refused " + phrase.Count(tasks.Refused, "fork", "forks"))
		}
		found = append(found, f)
	}
	return found
}
