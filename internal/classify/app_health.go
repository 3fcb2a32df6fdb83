package classify

import "guardian/gen"

// AppHealth reports the application's health as the release state records it or, where no file is set, as the checks find it.
func AppHealth(release gen.ReleaseReading, checks gen.Checks, t gen.Thresholds) gen.AppHealthResult {
	if !Configured(release.Gap) && len(checks.Results) > 0 {
		return checkedHealth(checks, t)
	}
	result, state := gen.NewAppHealthResult(t), release.State
	if state == nil {
		result.Status, result.Summary = gen.StatusUnavailable, whyUnavailable(gen.ReleaseStateFile, release.Reading)
		if !Configured(release.Gap) {
			result.Summary += " Or list checks in the config."
		}
		return result
	}
	result.Provenance = provenance(release.Reading, state.Source, state.ObservedAt)
	result.ApplicationID = &state.ApplicationID

	switch stale := Staleness(release.Age); {
	case stale != "":
		result.Status, result.Summary = gen.StatusUnknown, stale
	case state.ApplicationHealthy == nil:
		result.Status = gen.StatusUnknown
		result.Summary = "The source does not say whether the application is healthy. Record it with `guardian release --healthy`."
	case *state.ApplicationHealthy:
		result.Status, result.Summary = gen.StatusHealthy, "The source reports that the application is healthy."
	default:
		result.Status, result.Summary = gen.StatusDegraded, "The source reports that the application is not healthy."
	}
	return result
}
