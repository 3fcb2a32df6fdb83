package classify

import (
	"slices"

	"guardian/gen"
)

// A condition is what a container's state comes to for a verdict.
type condition string

const (
	running          condition = "running"
	unhealthy        condition = "unhealthy"
	restarting       condition = "restarting"
	stopped          condition = "stopped"
	unclear          condition = "in an unknown state"
	stoppedOnPurpose condition = "not running" // and not meant to be
)

func containerCondition(c gen.Container, t gen.Thresholds) condition {
	switch c.State {
	case "running":
		if RestartLoop(c.Restarts, c.UpSeconds, t) {
			return restarting
		} else if c.Health == "unhealthy" { // only here, since a stopped container keeps its last health status
			return unhealthy
		}
		return running
	case "restarting":
		return restarting
	case "paused", "dead":
		return stopped
	case "created", "configured", "initialized":
		if c.FailedToStart {
			return stopped
		}
		return stoppedOnPurpose
	case "removing", "stopping":
		return stoppedOnPurpose
	case "exited", "stopped":
		// docker stop gives 143, or 137 after its grace period, and Ctrl-C 130. Under unless-stopped, nothing but a stop
		// leaves a container exited.
		deliberate := slices.Contains([]int64{0, 130, 137, 143}, c.ExitCode) || c.RestartPolicy == "unless-stopped"
		if deliberate && !c.OomKilled && !c.FailedToStart && c.RestartPolicy != "always" {
			return stoppedOnPurpose
		}
		return stopped
	}
	return unclear
}

// ContainerTroubled reports whether a container is neither running well nor stopped on purpose.
func ContainerTroubled(c gen.Container, t gen.Thresholds) bool {
	return !slices.Contains([]condition{running, stoppedOnPurpose}, containerCondition(c, t))
}

// ContainerRestarting reports whether a container is in a restart loop, or has only just left one.
func ContainerRestarting(c gen.Container, t gen.Thresholds) bool {
	return containerCondition(c, t) == restarting
}

// countContainers counts the containers that are meant to run, by their condition.
func countContainers(containers []gen.Container, t gen.Thresholds) gen.ContainerCounts {
	counts := map[condition]int64{}
	for _, c := range containers {
		counts[containerCondition(c, t)]++
	}
	return gen.ContainerCounts{
		Total: new(int64(len(containers)) - counts[stoppedOnPurpose]), Running: new(counts[running]), Unhealthy: new(counts[unhealthy]),
		Restarting: new(counts[restarting]), Stopped: new(counts[stopped]), Unknown: new(counts[unclear]),
	}
}
