package collect

import (
	"cmp"
	"slices"

	"guardian/gen"
	"guardian/internal/evidence/process"
	"guardian/internal/pick"
)

// A process's cgroup gives only the id of its container. This file puts the name in its place.

// ProcessOwners returns pointers to all the owners in a table.
func ProcessOwners(table *process.Table) (owners []*gen.Owner) {
	for i := range table.Processes.Processes {
		owners = append(owners, &table.Processes.Processes[i].Owner)
	}
	for i := range table.Tasks {
		owners = append(owners, &table.Tasks[i].Owner)
	}
	for i := range table.Throttles {
		owners = append(owners, &table.Throttles[i].Owner)
	}
	return owners
}

// DeletedOwners returns pointers to the owners that hold deleted files open.
func DeletedOwners(disks gen.Disks) (owners []*gen.Owner) {
	for i := range disks.Deleted {
		owners = append(owners, &disks.Deleted[i].Owner)
	}
	return owners
}

// NameContainers replaces each owner's container id with the container's name or, if that is unknown, with the short id.
func NameContainers(all []gen.Container, owners []*gen.Owner) {
	const shortID = 12
	names := map[string]string{}
	for _, c := range all {
		names[c.ID] = c.Name
	}
	for _, owner := range owners {
		if id := pick.OrZero(owner.Container); id != "" {
			owner.Container = new(cmp.Or(names[id], id[:shortID]))
		}
	}
}

// NameForwarders gives a container the ports that the runtime holds for it.
func NameForwarders(all []gen.Container, ports gen.Ports) {
	for _, l := range ports.Listeners {
		publisher := pick.First(all, func(c gen.Container) bool {
			return (c.State == "running" || c.State == "paused") && slices.Contains(c.Published, l.Port)
		})
		if publisher.Name != "" && isForwarder(l.Owner) {
			l.Owner.Container, l.Owner.Unit = &publisher.Name, nil
		}
	}
}

// withoutRestarting leaves out the ports that the runtime held for a container between two of its crashes. The ports and the containers
// are read at different moments, so such a port would look like one of the runtime's own. Call it after NameForwarders.
func withoutRestarting(all []gen.Container, listeners []gen.Listener) []gen.Listener {
	return slices.DeleteFunc(listeners, func(l gen.Listener) bool {
		restarts := func(c gen.Container) bool { return c.State == "restarting" && slices.Contains(c.Published, l.Port) }
		return isForwarder(l.Owner) && l.Owner.Container == nil && slices.ContainsFunc(all, restarts)
	})
}

// isForwarder reports whether a process is one that holds published ports for a runtime.
func isForwarder(o *gen.Owner) bool {
	forwarders := []string{"docker-proxy", "dockerd", "rootlesskit", "conmon", "rootlessport", "slirp4netns", "pasta", "pasta.avx2"}
	return o != nil && slices.Contains(forwarders, o.Process)
}
