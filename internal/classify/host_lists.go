package classify

import (
	"cmp"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// SpaceUsed returns the percentage of a mount's space that is in use, as df gives it.
func SpaceUsed(m gen.Mount) *float64 { return measure.Percent(m.UsedBytes, m.UsedBytes+m.FreeBytes) }

// InodesUsed returns the percentage of a mount's inodes that are in use, or nil if it has no fixed number.
func InodesUsed(m gen.Mount) *float64 { return measure.Percent(m.Inodes-m.FreeInodes, m.Inodes) }

// HostDisks lists each file system once.
func HostDisks(disks gen.Disks, _ gen.HostDisksInput) gen.HostDisksResult {
	r := gen.NewHostDisksResult()
	r.Deleted, r.Largest = disks.Deleted, disks.Largest
	r.NotChecked = slices.Concat(
		uncheckedIf("disks", disks.Gap), ProcessGaps(gen.Processes{Partial: disks.Partial}), uncheckedIf("largest", disks.LargestGap))
	for _, m := range pick.Where(disks.Mounts, func(m gen.Mount) bool { return m.SameAs == nil }) {
		entry := gen.HostDisksMounts{Path: m.Path, Type: m.Type, ReadOnly: m.ReadOnly, Problem: formatIfKnown(m.Gap, WhyUnread)}
		if m.Gap == nil {
			entry.UsedBytes, entry.FreeBytes = &m.UsedBytes, &m.FreeBytes
			entry.UsedPercent = measure.OneDecimal(SpaceUsed(m))
			entry.InodesUsedPercent = measure.OneDecimal(InodesUsed(m))
		}
		r.Mounts = append(r.Mounts, entry)
	}
	fullness := func(m gen.HostDisksMounts) float64 {
		return max(pick.OrZero(m.UsedPercent), pick.OrZero(m.InodesUsedPercent))
	}
	slices.SortStableFunc(r.Mounts, func(a, b gen.HostDisksMounts) int {
		return cmp.Or(trueFirst(a.Problem != nil, b.Problem != nil), cmp.Compare(fullness(b), fullness(a)))
	})
	r.Omitted = capList(&r.Mounts, limit.MountsListed) + capList(&r.Deleted, limit.DeletedFilesListed)
	return r
}

// HostPorts lists the listeners.
func HostPorts(ports gen.Ports, in gen.HostPortsInput) gen.HostPortsResult {
	r := gen.NewHostPortsResult()
	for _, l := range pick.Where(ports.Listeners, func(l gen.Listener) bool { return in.Port == nil || *in.Port == l.Port }) {
		reach := gen.HostPortsListenersReachPublic
		if l.Loopback {
			reach = gen.HostPortsListenersReachLoopback
		}
		r.Listeners = append(r.Listeners, gen.HostPortsListeners{
			Protocol: l.Protocol, Port: l.Port, Addresses: l.Addresses, Reach: reach, Owner: l.Owner,
			Connections: l.Connections, Waiting: l.Waiting,
		})
	}
	if slices.ContainsFunc(r.Listeners, func(l gen.HostPortsListeners) bool { return l.Owner == nil }) {
		r.Limitations = append(r.Limitations, gen.HostPortsCaveatOwners)
	}
	r.Omitted = capList(&r.Listeners, limit.ListenersListed)
	r.NotChecked = uncheckedIf("ports", ports.Gap)
	return r
}

// HostProcesses lists the top processes, and the parents of zombies.
func HostProcesses(all gen.Processes, in gen.HostProcessesInput) gen.HostProcessesResult {
	r := gen.NewHostProcessesResult()
	r.Total = int64(len(all.Processes))
	r.Pressure = all.Pressure
	r.NotChecked = ProcessGaps(all)
	zombies := map[int64]int64{}
	for _, p := range all.Processes {
		if p.State == "Z" {
			zombies[p.Parent]++
		}
	}
	for _, p := range pick.Where(all.Processes, func(p gen.Process) bool { return p.State != "Z" }) {
		r.Processes = append(r.Processes, gen.HostProcessesProcesses{
			Owner: p.Owner, State: p.State, CPUPercent: measure.OneDecimal(p.CPUPercent), MemoryBytes: p.MemoryBytes,
			Descriptors: p.Descriptors, DescriptorLimit: p.DescriptorLimit,
		})
		if zombies[p.PID] > 0 {
			r.Zombies = append(r.Zombies, gen.HostProcessesZombies{Owner: p.Owner, Count: zombies[p.PID]})
		}
	}
	slices.SortStableFunc(r.Processes, func(a, b gen.HostProcessesProcesses) int {
		byMemory := cmp.Compare(b.MemoryBytes, a.MemoryBytes)
		switch in.Sort {
		case gen.HostProcessesInputSortCPU:
			return cmp.Or(cmp.Compare(pick.OrZero(b.CPUPercent), pick.OrZero(a.CPUPercent)), byMemory)
		case gen.HostProcessesInputSortDescriptors:
			return cmp.Compare(pick.OrZero(b.Descriptors), pick.OrZero(a.Descriptors))
		default:
			return byMemory
		}
	})
	slices.SortStableFunc(r.Zombies, func(a, b gen.HostProcessesZombies) int { return cmp.Compare(b.Count, a.Count) })
	r.Processes = pick.AtMost(r.Processes, int(in.Limit))
	r.Zombies = pick.AtMost(r.Zombies, limit.ZombieParentsListed)
	return r
}

// DockerContainers names the containers that engineering.docker.health counts.
func DockerContainers(all gen.Containers, t gen.Thresholds) gen.DockerContainersResult {
	r := gen.NewDockerContainersResult(t)
	for _, c := range all.Containers {
		entry := gen.DockerContainersContainers{
			Name: c.Name, Image: c.Image, State: c.State, Condition: string(containerCondition(c, t)),
			Restarts: c.Restarts, Since: c.StartedAt, Ports: c.Published,
		}
		if c.State != "running" && c.State != "paused" {
			entry.ExitCode, entry.Since = &c.ExitCode, c.FinishedAt
		}
		if c.OomKilled {
			entry.OomKilled = &c.OomKilled
		}
		r.Containers = append(r.Containers, entry)
	}
	order := func(c gen.DockerContainersContainers) int {
		return slices.Index([]condition{running, stoppedOnPurpose}, condition(c.Condition))
	}
	slices.SortStableFunc(r.Containers, func(a, b gen.DockerContainersContainers) int { return order(a) - order(b) })
	troubled := pick.Where(all.Containers, func(c gen.Container) bool { return ContainerTroubled(c, t) })
	r.Omitted = capList(&r.Containers, limit.ContainersListed)
	r.Summary = fmt.Sprintf("In trouble: %d of %s.", len(troubled), phrase.Count(len(all.Containers), "container", "containers"))
	r.Status = gen.StatusHealthy
	if len(troubled) > 0 {
		r.Status = gen.StatusDegraded
	}
	return r
}
