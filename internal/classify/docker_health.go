package classify

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/phrase"
)

// DockerHealth judges the counts of containers by state.
func DockerHealth(docker gen.DockerReading, t gen.Thresholds) gen.DockerHealthResult {
	result, state := gen.NewDockerHealthResult(t), docker.State
	if state == nil {
		result.Status, result.Summary = gen.StatusUnavailable, whyUnavailable(gen.DockerHealthFile, docker.Reading)
		result.Source = nameIfOnHost(docker.Reading, LiveDocker)
		return result
	}
	if docker.Live != nil {
		state = new(*state)
		state.Containers = countContainers(docker.Containers, t)
	}
	result.Provenance = provenance(docker.Reading, state.Source, state.ObservedAt)
	result.Containers = state.Containers
	if stale := Staleness(docker.Age); stale != "" {
		result.Status, result.Summary = gen.StatusUnknown, stale
		return result
	}

	doubts := dockerDoubts(*state)
	result.Findings = slices.Concat(doubts, dockerProblems(*state))
	result.Summary = strings.Join(result.Findings, " ")
	switch {
	case len(doubts) > 0:
		result.Status = gen.StatusUnknown
	case len(result.Findings) > 0:
		result.Status = gen.StatusDegraded
	default:
		result.Status = gen.StatusHealthy
		result.Summary = "The runtime is up, and " + containersAre(*state.Containers.Running) + " running."
	}
	return result
}

func containersAre(n int64) string { return phrase.Count(n, "container is", "containers are") }

// dockerDoubts returns what keeps the counts from being trusted.
func dockerDoubts(state gen.DockerState) (doubts []string) {
	c := state.Containers
	if state.RuntimeAvailable == nil {
		doubts = append(doubts, "The source does not say whether the container runtime is available.")
	}
	switch {
	case slices.Contains([]*int64{c.Total, c.Running, c.Unhealthy, c.Restarting, c.Stopped, c.Unknown}, nil):
		doubts = append(doubts, "The source leaves out a count of containers.")
	case *c.Unknown > 0:
		doubts = append(doubts, containersAre(*c.Unknown)+" in an unknown state.")
	case float64(*c.Running)+float64(*c.Unhealthy)+float64(*c.Restarting)+float64(*c.Stopped) != float64(*c.Total): // cannot overflow
		doubts = append(doubts, "The counts do not add up to the total. Each container belongs in exactly one.")
	}
	return doubts
}

func dockerProblems(state gen.DockerState) (problems []string) {
	if state.RuntimeAvailable != nil && !*state.RuntimeAvailable {
		problems = append(problems, "The container runtime is not available.")
	}
	add := func(n *int64, condition string) {
		if n != nil && *n > 0 {
			problems = append(problems, containersAre(*n)+" "+condition+".")
		}
	}
	add(state.Containers.Unhealthy, "unhealthy")
	add(state.Containers.Restarting, "restarting")
	add(state.Containers.Stopped, "stopped")
	return problems
}
