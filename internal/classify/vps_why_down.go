package classify

import (
	"guardian/gen"
	"guardian/internal/phrase"
)

// hostSource is the name that programs already know the host's signals by.
const hostSource = "local-node-os"

// VPSWhyDown lists the verdict of every source that is configured or was found.
func VPSWhyDown(
	host gen.HostSample, release gen.ReleaseReading, docker gen.DockerReading, checks gen.Checks, t gen.Thresholds,
) gen.VPSWhyDownResult {
	result := gen.NewVPSWhyDownResult(t)
	var tally statusTally
	signal := func(category gen.SignalCategory, source *string, status gen.Status, summary string) {
		result.Signals = append(result.Signals, gen.Signal{Category: category, Source: source, Status: status, Summary: summary})
		tally.add(string(category), status)
	}
	if Configured(host.Gap) {
		health, capacity := VPSHealth(host, t), VPSCapacity(host, t)
		signal(gen.SignalCategoryVPSHealth, new(hostSource), health.Status, health.Summary)
		signal(gen.SignalCategoryCapacity, new(hostSource), capacity.Status, capacity.Summary)
	}
	caveat := func(text string) { result.Limitations = append(result.Limitations, text) }
	if Configured(release.Gap) || len(checks.Results) > 0 {
		app := AppHealth(release, checks, t)
		signal(gen.SignalCategoryApplicationHealth, app.Source, app.Status, app.Summary)
	} else {
		caveat(gen.VPSWhyDownCaveatNoApplication)
	}
	if Configured(release.Gap) {
		deployment := DeployStatus(release)
		signal(gen.SignalCategoryDeployment, deployment.Source, deployment.Status, deployment.Summary)
	} else {
		caveat(gen.VPSWhyDownCaveatNoDeployment)
	}
	if dockerAbsent(docker) {
		caveat(gen.VPSWhyDownCaveatNoDocker)
	} else {
		containers := DockerHealth(docker, t)
		signal(gen.SignalCategoryDocker, containers.Source, containers.Status, containers.Summary)
	}

	switch {
	case len(result.Signals) == 0:
		result.Status, result.Summary = gen.StatusUnavailable, "No source of evidence is configured."
	case len(tally.unknowns) > 0:
		result.Status, result.Summary = gen.StatusUnknown, tally.incomplete()
	case len(tally.problems) > 0:
		result.Status, result.Summary = gen.StatusDegraded, "There is evidence of a problem: "+phrase.List(tally.problems)+"."
	default:
		result.Status, result.Summary = gen.StatusHealthy, "No signal that was observed shows a problem."
	}
	return result
}
