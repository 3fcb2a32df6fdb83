package classify

import "guardian/gen"

// ProbedSource judges one of Guardian's own sources, by its breaker and by the probe that it has just been sent.
func ProbedSource(source gen.Source, circuit gen.Circuit, degraded bool, gap *gen.Gap) gen.SystemdHealthSources {
	s := gen.SystemdHealthSources{Source: source, Status: gen.SourceStatusHealthy, Circuit: circuit}
	if gap != nil {
		s.Problem = new(SourceProblem(source, *gap))
	}
	if circuit == gen.CircuitOpen {
		s.Status = gen.SourceStatusUnhealthy
	} else if degraded || gap != nil {
		s.Status = gen.SourceStatusDegraded
	}
	return s
}

// ProbeTrend compares the share of the last hour's probes that were answered with the day's.
func ProbeTrend(hourPercent, dayPercent float64) string {
	const notable = 10 // percentage points
	switch change := hourPercent - dayPercent; {
	case change > notable:
		return "improving"
	case change < -notable:
		return "degrading"
	}
	return "stable"
}
