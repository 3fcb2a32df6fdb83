package topology

import (
	"path"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
)

// Full reports whether a mount has no space left. A large disk that still has ample room is not full, whatever its percentage.
func Full(m gen.Mount, thresholds gen.Thresholds) bool {
	size := float64(m.UsedBytes + m.FreeBytes)
	overThreshold := float64(m.UsedBytes)*100 > thresholds.DiskFullPercent*size
	return size > 0 && (m.FreeBytes == 0 || (m.FreeBytes < limit.DiskFullFreeBytes && overThreshold))
}

// DataOnHost lists the host's paths that a workload keeps data under.
func (w *Workload) DataOnHost() []string {
	paths := slices.Concat(pick.Each(w.DataPaths, w.HostPath), w.Paths)
	for _, p := range w.Processes {
		if w.Within == nil {
			paths = append(paths, p.Directory)
		}
	}
	return pick.Where(paths, path.IsAbs)
}

// MountsOf returns the mounts that hold the paths, the deepest first: every program has something on the root.
func (g *Graph) MountsOf(paths []string) []gen.Mount {
	deepestFirst := slices.SortedStableFunc(slices.Values(g.Disks.Mounts), func(a, b gen.Mount) int { return len(b.Path) - len(a.Path) })
	return pick.Where(deepestFirst, func(m gen.Mount) bool {
		return slices.ContainsFunc(paths, func(name string) bool {
			return pick.First(deepestFirst, func(m gen.Mount) bool { return IsUnder(name, m.Path) }).Path == m.Path
		})
	})
}

// MountSubject returns the subject of a mount point.
func MountSubject(path string) gen.Subject {
	return gen.Subject{Type: gen.SubjectTypeMount, Name: path}
}
