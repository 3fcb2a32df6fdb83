package host

import (
	"errors"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
)

const membershipFile = "self/cgroup"

// A version names the files in which cgroup v1 or v2 keeps the same facts.
type version struct {
	memoryLimit, memoryUsage, inactiveCache string
	cpuQuota                                []string // the quota and its period, in one file or two
}

var (
	v1 = version{"memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file", []string{"cpu.cfs_quota_us", "cpu.cfs_period_us"}}
	v2 = version{"memory.max", "memory.current", "inactive_file", []string{"cpu.max"}}
)

// A lineage is Guardian's cgroup for one controller and all those above it, since each one's limit applies.
type lineage struct {
	version
	dirs []string // within sysfs
}

// newLineage lists a cgroup's directory and those above it. In a container without a cgroup namespace the path is the host's,
// while the mount shows only the container's own cgroup. The walk up then finds nothing until it reaches the mount, which is
// the right place.
func newLineage(v version, mount, cgroup string) lineage {
	l := lineage{version: v}
	for dir := path.Clean("/" + cgroup); ; dir = path.Dir(dir) {
		l.dirs = append(l.dirs, path.Join("fs/cgroup", mount, dir))
		if dir == "/" {
			return l
		}
	}
}

type membership struct{ memory, cpu lineage }

// readMembership finds Guardian's own cgroups. It does not use procfs, whose reader insists that self is a link: in a copied
// tree it is a directory.
func readMembership(root string) membership {
	text, _ := evidence.KernelText(root, membershipFile) // absent on a kernel without cgroups
	var unified string
	var m membership
	for line := range strings.Lines(text) {
		parts := strings.SplitN(strings.TrimRight(line, "\r\n"), ":", 3)
		if len(parts) < 3 {
			continue
		}
		mount, cgroup := parts[1], parts[2]
		if mount == "" {
			unified = cgroup
		}
		controllers := strings.Split(mount, ",")
		if slices.Contains(controllers, "memory") {
			m.memory = newLineage(v1, "memory", cgroup)
		}
		if slices.Contains(controllers, "cpu") {
			m.cpu = newLineage(v1, mount, cgroup)
			if mount != "cpu" { // mounted together with cpuacct, under either name or both
				m.cpu.dirs = append(m.cpu.dirs, newLineage(v1, "cpu", cgroup).dirs...)
			}
		}
	}
	// A controller is in a v1 hierarchy or in the unified one, never both.
	for _, l := range []*lineage{&m.memory, &m.cpu} {
		if l.dirs == nil {
			*l = newLineage(v2, "", unified)
		}
	}
	return m
}

func (m membership) files() (names []string) {
	for _, dir := range m.memory.dirs {
		names = append(names, dir+"/"+m.memory.memoryLimit, dir+"/"+m.memory.memoryUsage, dir+"/memory.stat")
	}
	for _, dir := range m.cpu.dirs {
		for _, name := range m.cpu.cpuQuota {
			names = append(names, dir+"/"+name)
		}
	}
	return names
}

// readCgroupMemory finds the lowest limit and the least room left, which may be at different levels.
func (s *sample) readCgroupMemory(l lineage, root string) {
	if s.MemoryTotalBytes == nil {
		return
	}
	lowest, room := int64(math.MaxInt64), int64(math.MaxInt64)
	for _, dir := range l.dirs {
		text, err := evidence.KernelText(root, dir+"/"+l.memoryLimit)
		if errors.Is(err, fs.ErrNotExist) || text == "max" {
			continue
		}
		var limit int64
		if err == nil {
			limit, err = parseAmount(text)
		}
		if err != nil {
			s.addFault("cgroup memory limit", err)
			s.CgroupMemory = &gen.HostSampleCgroupMemory{}
			return
		}
		if limit >= *s.MemoryTotalBytes { // v1 writes "no limit" as a huge number
			continue
		}
		lowest = min(lowest, limit)
		s.CgroupMemory = &gen.HostSampleCgroupMemory{LimitBytes: &lowest}
		used, err := s.workingSet(l.version, root, dir)
		if err != nil {
			s.addFault("cgroup memory use", err)
			return
		}
		room = min(room, max(0, limit-used))
		s.CgroupMemory.FreeBytes = &room
	}
}

// workingSet returns a cgroup's usage less the page cache that the kernel drops first.
func (s *sample) workingSet(v version, root, dir string) (int64, error) {
	text, err := evidence.KernelText(root, dir+"/"+v.memoryUsage)
	if err != nil {
		return 0, err
	}
	usage, err := parseAmount(text)
	stats, _ := evidence.KernelText(root, dir+"/memory.stat")
	cache, known := field(stats, v.inactiveCache)
	s.MemoryEstimated = s.MemoryEstimated || !known
	return max(0, usage-cache), err
}

// readCPUQuota finds the lowest quota. No verdict rests on it, so one that cannot be read is left out.
func (s *sample) readCPUQuota(l lineage, root string) {
	for _, dir := range l.dirs {
		text, _ := evidence.KernelText(root, dir+"/"+l.cpuQuota[0])
		quotaText, periodText, _ := strings.Cut(text, " ")
		quota, err := parseAmount(quotaText)
		if err != nil { // absent, "max" or -1
			continue
		}
		if len(l.cpuQuota) > 1 {
			periodText, _ = evidence.KernelText(root, dir+"/"+l.cpuQuota[1])
		}
		if period, err := parseAmount(periodText); err == nil && period > 0 {
			if cpus := float64(quota) / float64(period); s.CPUQuota == nil || cpus < *s.CPUQuota {
				s.CPUQuota = &cpus
			}
		}
	}
}
