package action

import (
	"slices"

	"guardian/internal/evidence/docker"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// A containerStart is one container's place in the order of starting.
type containerStart struct {
	docker.Surveyed
	// awaited is the condition that the containers after it wait for.
	awaited docker.Condition
}

// needed reports whether the container has to be started. A job that has completed, such as a migration, is not run again.
func (s containerStart) needed() bool {
	if s.awaited == docker.Completed && s.State == "exited" && s.ExitCode == 0 {
		return false
	}
	return s.State != "running" && s.State != "restarting"
}

// startOrder returns the wanted containers and all that they depend on, each after those that it needs. Otherwise the older goes
// first. The map needs holds the dependencies of each service of their Compose project.
func startOrder(wanted, all []docker.Surveyed, needs map[string]docker.Needs) (order []containerStart) {
	byAge := func(containers []docker.Surveyed) []docker.Surveyed {
		return slices.SortedStableFunc(slices.Values(containers), func(a, b docker.Surveyed) int {
			return stamp.Compare(pick.OrZero(a.CreatedAt), pick.OrZero(b.CreatedAt))
		})
	}
	visited := map[string]bool{}
	awaited := map[string]docker.Condition{}
	var visit func(c docker.Surveyed)
	visit = func(c docker.Surveyed) {
		if visited[c.ID] {
			return
		}
		visited[c.ID] = true
		for _, other := range byAge(all) {
			condition, depends := needs[c.Service][other.Service]
			depends = depends && c.Project != "" && other.Project == c.Project && !other.OneOff
			if depends && (condition == docker.Healthy || condition == docker.Completed) {
				awaited[other.ID] = condition
			}
			if depends || (c.Borrows != "" && c.Borrows == other.Name) {
				visit(other)
			}
		}
		order = append(order, containerStart{Surveyed: c})
	}
	for _, c := range byAge(wanted) {
		visit(c)
	}
	for i, s := range order {
		order[i].awaited = awaited[s.ID]
		if s.State == "paused" && s.Health != "" { // the runtime calls it unhealthy until its next check
			order[i].awaited = docker.Healthy
		}
	}
	return order
}
