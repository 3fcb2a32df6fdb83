package classify

import (
	"guardian/gen"
	"guardian/internal/phrase"
)

// VPSIncidentSummary judges one sample for health, capacity and change.
func VPSIncidentSummary(host gen.HostSample, history gen.History, clock gen.Clock, t gen.Thresholds) gen.VPSIncidentSummaryResult {
	health, capacity, changed := VPSHealth(host, t), VPSCapacity(host, t), VPSWhatChanged(host, history, clock, t)
	result := gen.NewVPSIncidentSummaryResult(t)
	result.Observations = []gen.VPSIncidentSummaryObservations{
		{Source: gen.VPSHealthName, Status: health.Status, Note: health.Summary},
		{Source: gen.VPSCapacityName, Status: capacity.Status, Note: capacity.Summary},
		{Source: gen.VPSWhatChangedName, Status: changed.Status, Note: changed.Summary},
	}
	if changed.Status == gen.StatusBaselineCreated {
		result.Limitations = append(result.Limitations, gen.VPSIncidentSummaryCaveatNewBaseline)
	}

	var tally statusTally
	tally.add("health", health.Status)
	tally.add("capacity", capacity.Status)
	tally.add("the comparison", changed.Status)
	switch {
	case len(tally.unknowns) > 0:
		result.Status, result.Summary = gen.StatusUnknown, tally.incomplete()
	case len(tally.problems) > 0:
		result.Status, result.Summary = gen.StatusAttention, "This needs attention: "+phrase.List(tally.problems)+"."
	default:
		result.Status, result.Summary = gen.StatusNormal, "Nothing observed on the server needs attention."
	}
	return result
}
