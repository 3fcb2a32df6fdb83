package managed

import (
	"slices"
	"strings"
)

func (p Process) environment() []string {
	if p.Environment == nil {
		return nil
	}
	return p.Environment()
}

// variable returns the last value of a name in an environment.
func variable(environment []string, name string) string {
	for _, assignment := range slices.Backward(environment) {
		if value, found := strings.CutPrefix(assignment, name+"="); found {
			return value
		}
	}
	return ""
}

func childrenOf(parent int64, processes []Process) (children []Process) {
	for _, p := range processes {
		if p.Parent == parent && p.PID != parent {
			children = append(children, p)
		}
	}
	return children
}

// withDescendants returns a process and then all that descend from it.
func withDescendants(head Process, processes []Process) []Process {
	members := []Process{head}
	for i := 0; i < len(members) && len(members) <= len(processes); i++ {
		members = append(members, childrenOf(members[i].PID, processes)...)
	}
	return members
}

// addProcesses records processes as the program's own.
func (p *Program) addProcesses(processes []Process) {
	for _, process := range processes {
		p.Pids = append(p.Pids, process.PID)
		p.Launch.Titles = append(p.Launch.Titles, process.Title)
	}
}
