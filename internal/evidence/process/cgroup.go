package process

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
	"guardian/internal/unitname"
)

// setOwner sets the unit, or the container's id, that a process's cgroups name. It returns the directory in sysfs that holds
// their limit on tasks.
func setOwner(owner *gen.Owner, membership string) (tasks string) {
	var unified, named, pids string
	for line := range strings.Lines(membership) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		switch {
		case len(parts) < 3:
		case parts[1] == "":
			unified = parts[2]
		case parts[1] == "name=systemd":
			named = parts[2]
		case parts[1] == "pids":
			pids = parts[2]
		}
	}
	mount, cgroup := "fs/cgroup", unified
	if named != "" {
		mount, cgroup = "fs/cgroup/pids", named
	}
	steps := strings.Split(cgroup, "/")
	// A rootless container is below a unit, and a user's services are below the system's unit for that user.
	at := slices.IndexFunc(steps, func(step string) bool { return containerID(step) != "" })
	if at >= 0 {
		owner.Container = new(containerID(steps[at]))
	} else if at = slices.IndexFunc(steps, isUnit); at >= 0 {
		owner.Unit = &steps[at]
	}
	own := strings.Join(steps[:at+1], "/")
	if at < 0 || slices.Contains(steps, "..") || (named != "" && !strings.HasPrefix(pids, own)) {
		return ""
	}
	return path.Join(mount, own)
}

// OwnerOf gives the unit, or the container's id, that a cgroup's path names.
func OwnerOf(cgroup string) (owner gen.Owner) {
	setOwner(&owner, "0::"+cgroup)
	return owner
}

// userUnit finds the user whose own systemd runs a process, and its unit there. The id is -1 for any other process.
func userUnit(membership string) (id int64, unit string) {
	_, below, found := strings.Cut(membership, "/user@")
	below, _, _ = strings.Cut(below, "\n")
	number, below, _ := strings.Cut(below, ".service")
	id, err := strconv.ParseInt(number, 10, 64)
	if !found || err != nil {
		return -1, ""
	}
	steps := strings.Split(below, "/")
	if at := slices.IndexFunc(steps, isUnit); at >= 0 {
		unit = steps[at]
	}
	return id, unit
}

func isUnit(step string) bool {
	return unitname.Valid(step, false) && (unitname.Type(step) == "service" || unitname.Type(step) == "scope")
}

// containerID reads ID, docker-ID.scope and libpod-ID.scope. Podman's monitor of a container is not a part of it.
func containerID(step string) string {
	if strings.HasPrefix(step, "libpod-conmon-") {
		return ""
	}
	id := strings.TrimSuffix(step[strings.LastIndexByte(step, '-')+1:], ".scope")
	if len(id) != 64 || strings.Trim(id, "0123456789abcdef") != "" {
		return ""
	}
	return id
}

// MemoryKills counts the processes that the memory limit of a process's unit or container has killed.
func (s *Source) MemoryKills(ctx context.Context, of *Details) int64 {
	if of.group == "" {
		return 0
	}
	name := of.group + "/memory.events"
	if below, isVersion1 := strings.CutPrefix(of.group, "fs/cgroup/pids/"); isVersion1 {
		name = "fs/cgroup/memory/" + below + "/memory.oom_control"
	}
	snapshot, err := s.target.Snapshot(target.Unbatched(ctx), target.Batch{Sys: []string{name}})
	if err != nil {
		return 0
	}
	defer snapshot.Release()
	return int64(cgroup{snapshot.Sysfs}.number(name, "\noom_kill "))
}

// Self returns the unit or the container that Guardian runs in.
func (s *Source) Self(ctx context.Context) (owner gen.Owner) {
	if snapshot, err := s.target.Snapshot(ctx, target.Batch{Proc: []string{"self/cgroup"}}); err == nil {
		defer snapshot.Release()
		membership, _ := evidence.KernelText(snapshot.Procfs, "self/cgroup")
		setOwner(&owner, membership)
	}
	return owner
}
