package classify

import "guardian/gen"

// DeployStatus reports the deployment that the release state records.
func DeployStatus(release gen.ReleaseReading) gen.DeployStatusResult {
	result, state := gen.NewDeployStatusResult(), release.State
	if state == nil {
		result.Status, result.Summary = gen.StatusUnavailable, whyUnavailable(gen.ReleaseStateFile, release.Reading)
		return result
	}
	result.Provenance = provenance(release.Reading, state.Source, state.ObservedAt)
	result.ApplicationID, result.CurrentReleaseID = &state.ApplicationID, state.CurrentReleaseID
	result.LastDeploymentFinishedAt = state.LastDeploymentFinishedAt

	switch stale := Staleness(release.Age); {
	case stale != "":
		result.Status, result.Summary = gen.StatusUnknown, stale
	case state.DeploymentStatus == nil:
		result.Status = gen.StatusUnknown
		result.Summary = "The source gives no deployment status. Record one with `guardian release --status`."
	default:
		result.Status = map[gen.DeploymentState]gen.Status{
			gen.DeploymentStateSucceeded:  gen.StatusOK,
			gen.DeploymentStateInProgress: gen.StatusInFlight,
			gen.DeploymentStateQueued:     gen.StatusPending,
			gen.DeploymentStateFailed:     gen.StatusFailed,
		}[*state.DeploymentStatus]
		result.Summary = "The latest deployment " + state.DeploymentStatus.Meaning() + "."
	}
	return result
}
