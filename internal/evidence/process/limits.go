package process

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// readLimits adds the limits of each unit's and container's cgroup, and how near it is to them.
func (s *Source) readLimits(ctx context.Context, t *Table, groups map[string]gen.Owner) error {
	dirs := slices.Sorted(maps.Keys(groups))
	isVersion2 := func(dir string) bool { return !strings.HasPrefix(dir, "fs/cgroup/pids/") }
	var names []string
	for _, dir := range dirs {
		names = append(names, dir+"/pids.*")
		if isVersion2(dir) {
			names = append(names, dir+"/memory.high", dir+"/memory.current", dir+"/memory.pressure")
			names = append(names, dir+"/cpu.max", dir+"/cpu.stat", dir+"/cpu.pressure")
		}
	}
	snapshot, err := s.target.Snapshot(ctx, target.Batch{Sys: names})
	if err != nil {
		return err
	}
	defer snapshot.Release()
	for _, dir := range dirs {
		g := cgroup{snapshot.Sysfs + "/" + dir}
		if limit := int64(g.number("pids.max", "")); limit > 0 {
			t.Tasks = append(t.Tasks, gen.ProcessesTasks{
				Owner: groups[dir], Limit: limit, Current: int64(g.number("pids.current", "")), Refused: int64(g.number("pids.events", "max ")),
			})
		}
		if !isVersion2(dir) {
			continue
		}
		if throttle := g.throttle(groups[dir]); throttle.MemoryHighBytes > 0 || throttle.Cpus > 0 {
			t.Throttles = append(t.Throttles, throttle)
		}
	}
	return nil
}

// A cgroup is a directory. One that lacks a controller has none of that controller's files.
type cgroup struct{ dir string }

// number gives the number that follows a label in a file. It is 0 for "max", and for one that is not there.
func (g cgroup) number(file, label string) float64 {
	if n := g.optional(file, label); n != nil {
		return *n
	}
	return 0
}

func (g cgroup) optional(file, label string) *float64 {
	text, _ := evidence.KernelText(g.dir, file)
	_, text, _ = strings.Cut(text, label)
	n, err := strconv.ParseFloat(text[:strings.IndexAny(text+" ", " \n")], 64)
	if err != nil {
		return nil
	}
	return &n
}

func (g cgroup) throttle(of gen.Owner) gen.ProcessesThrottles {
	t := gen.ProcessesThrottles{Owner: of, MemoryHighBytes: int64(g.number("memory.high", ""))}
	if t.MemoryHighBytes > 0 {
		t.MemoryBytes = int64(g.number("memory.current", ""))
		t.Pressure.Memory = g.optional("memory.pressure", "some avg10=")
	}
	if quota := g.number("cpu.max", ""); quota > 0 {
		t.Cpus = quota / max(1, g.number("cpu.max", " "))
		t.Pressure.CPU = g.optional("cpu.pressure", "some avg10=")
		t.ThrottledPercent = 100 * g.number("cpu.stat", "nr_throttled ") / max(1, g.number("cpu.stat", "nr_periods "))
	}
	return t
}
