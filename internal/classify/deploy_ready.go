package classify

import (
	"slices"
	"strings"

	"guardian/gen"
)

// DeployReady combines the verdicts on the deployment, the application and the host.
func DeployReady(host gen.HostSample, release gen.ReleaseReading, checks gen.Checks, t gen.Thresholds) gen.DeployReadyResult {
	result := gen.NewDeployReadyResult(t)
	deployment, app := DeployStatus(release), AppHealth(release, checks, t)
	health, capacity := VPSHealth(host, t), VPSCapacity(host, t)
	if app.Status == gen.StatusUnavailable {
		result.Status, result.Summary = gen.StatusUnavailable, app.Summary
		result.Components = gen.DeployReadyComponents{
			Deployment: result.Status, ApplicationHealth: result.Status, VPSHealth: result.Status, VPSCapacity: result.Status,
		}
		return result
	}
	result.ApplicationID, result.Age = app.ApplicationID, app.Age
	if deployment.Status == gen.StatusUnavailable {
		result.Limitations = append(result.Limitations, gen.DeployReadyCaveatNoDeployment)
	}
	result.Components = gen.DeployReadyComponents{
		Deployment: deployment.Status, ApplicationHealth: app.Status, VPSHealth: health.Status, VPSCapacity: capacity.Status,
	}

	var unknowns, reasons []string
	for _, rule := range []struct {
		status, blocks  gen.Status
		summary, reason string
	}{
		{deployment.Status, gen.StatusInFlight, deployment.Summary, "A deployment is in progress."},
		{deployment.Status, gen.StatusPending, deployment.Summary, "A deployment is queued."},
		{app.Status, gen.StatusDegraded, app.Summary, "The application is not healthy."},
		{health.Status, gen.StatusDegraded, health.Summary, "The server's health is degraded."},
		{capacity.Status, gen.StatusPressured, capacity.Summary, "The server's capacity is under pressure."},
	} {
		if rule.status == rule.blocks {
			reasons = append(reasons, rule.reason)
		} else if rule.status == gen.StatusUnknown && !slices.Contains(unknowns, rule.summary) {
			unknowns = append(unknowns, rule.summary)
		}
	}
	switch {
	case len(unknowns) > 0:
		result.Status, result.Summary = gen.StatusUnknown, "Readiness is not known. "+strings.Join(append(reasons, unknowns...), " ")
	case len(reasons) > 0:
		result.Status, result.Summary = gen.StatusNotReady, "Not ready to deploy. "+strings.Join(reasons, " ")
		result.Reasons = reasons
	default:
		result.Status, result.Summary = gen.StatusReady, "Nothing observed stands in the way of a deployment."
	}
	if deployment.Status == gen.StatusFailed {
		result.Summary += " The latest deployment failed, which does not block the next."
	}
	return result
}
