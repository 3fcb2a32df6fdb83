package classify

import (
	"fmt"
	"math"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/measure"
	"guardian/internal/pick"
)

// SystemdHealth judges Guardian's own sources. The verdict is that of the system's service manager, except that it is degraded
// while another source fails to answer. The caller adds the fields that only repeat the settings and the store's figures.
func SystemdHealth(probes gen.SourceProbes) gen.SystemdHealthResult {
	r := gen.NewSystemdHealthResult()
	manager := judgeSource(probes.Manager)
	r.Status, r.Circuit = manager.Status, manager.Circuit
	r.Sources = append(r.Sources, manager)
	for _, other := range probes.Others {
		if pick.OrZero(other.Gap) != gen.GapMissing {
			r.Sources = append(r.Sources, judgeSource(other))
		}
		if r.Status == gen.SourceStatusHealthy && failsToAnswer(other.Gap) {
			r.Status = gen.SourceStatusDegraded
		}
	}
	describeBreaker(&r, probes)
	describeReads(&r, probes)
	return r
}

// judgeSource judges one source by its breaker, and by the probe that it has just been sent.
func judgeSource(probe gen.SourceProbe) gen.SystemdHealthSources {
	s := gen.SystemdHealthSources{Source: probe.Source, Status: gen.SourceStatusHealthy, Circuit: probe.Circuit}
	if probe.Gap != nil {
		s.Problem = new(SourceProblem(probe.Source, *probe.Gap))
	}
	if probe.Circuit == gen.CircuitOpen {
		s.Status = gen.SourceStatusUnhealthy
	} else if probe.Degraded || probe.Gap != nil {
		s.Status = gen.SourceStatusDegraded
	}
	return s
}

// failsToAnswer reports whether a source is on the host and gave no answer. One that turns this user away has answered.
func failsToAnswer(gap *gen.Gap) bool { return gap != nil && isOnHost(gap) && *gap != gen.GapDenied }

func describeBreaker(r *gen.SystemdHealthResult, probes gen.SourceProbes) {
	r.LatencyMS, r.LatencyP95MS = measure.OneDecimal(probes.LatencyMS), measure.OneDecimal(probes.LatencyP95MS)
	r.RecentFailures = int64(len(probes.Failures))
	r.CircuitBreaker = gen.SystemdHealthCircuitBreaker{State: r.Circuit, Failures: r.RecentFailures, OpenedAt: probes.OpenedAt}
	if len(probes.Failures) > 0 {
		r.CircuitBreaker.LastFailure = new(pick.Last(probes.Failures))
	}
	if r.Circuit == gen.CircuitOpen {
		r.CircuitOpensIn = new(fmt.Sprintf("%ds", (probes.OpenForMS+999)/1000))
	}
	r.HealthMonitor = gen.SystemdHealthHealthMonitor{
		ConsecutiveFailures: probes.FailedProbes, LastCheck: probes.ProbedAt, Degraded: probes.Manager.Degraded,
	}
}

func describeReads(r *gen.SystemdHealthResult, probes gen.SourceProbes) {
	r.History.Commands24h = probes.DayReads.Count
	if probes.DayReads.Count > 0 {
		r.History.SuccessRate24h = new(fmt.Sprintf("%.1f%%", answeredPercent(probes.DayReads)))
	}
	if probes.DayProbes.Count > 0 {
		r.UptimePercent = new(answeredPercent(probes.DayProbes))
	}
	switch change := answeredPercent(probes.HourProbes) - answeredPercent(probes.DayProbes); {
	case change > limit.ProbeTrendPoints:
		r.History.HealthTrend = "improving"
	case change < -limit.ProbeTrendPoints:
		r.History.HealthTrend = "degrading"
	default:
		r.History.HealthTrend = "stable"
	}
	r.Database = gen.SystemdHealthDatabase{
		CommandHistoryCount: probes.WeekReads, HealthCheckCount: probes.DayProbes.Count, OldestCommand: probes.OldestRead,
	}
}

// answeredPercent returns the share that was answered, to one decimal. It is 0 if there were none.
func answeredPercent(t gen.ReadTotals) float64 {
	return math.Round(1000*float64(t.Answered)/float64(max(1, t.Count))) / 10
}
