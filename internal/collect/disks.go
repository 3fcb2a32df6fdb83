package collect

import (
	"context"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/process"
	"guardian/internal/measure"
	"guardian/internal/topology"
)

// ReadDisks measures the mounts, and the deleted files that are still held open on them.
func (c *Collector) ReadDisks(ctx context.Context, processes func() *process.Table) gen.Disks {
	disks := c.Disks.Read(ctx)
	disks.Deleted = c.Disks.Deleted(ctx, disks.Mounts, processes().Deleted)
	return disks
}

// readDisks is ReadDisks, with a short search for what fills each mount that is full.
func (l *loader) readDisks(ctx context.Context, processes func() *process.Table) gen.Disks {
	disks := l.ReadDisks(ctx, processes)
	thresholds := l.Settings.Thresholds
	l.search(ctx, disks.Mounts, func(m gen.Mount) bool {
		return topology.Full(m, thresholds) || measure.Over(classify.InodesUsed(m), thresholds.DiskFullPercent)
	})
	return disks
}

// searchRefusing looks at the mounts that have refused a write, though they have some space left.
func (l *loader) searchRefusing(ctx context.Context, g *topology.Graph) {
	refusing := topology.MountsLoggedAsFull(g)
	l.search(ctx, l.scene.Disks.Mounts, func(m gen.Mount) bool {
		return m.Largest == nil && slices.Contains(refusing, m.Path) && measure.Over(classify.SpaceUsed(m), l.Settings.Thresholds.DiskUsedPercent)
	})
}

// search fills in what takes the space of some mounts. What it does not find in its short time is left to host_disks.
func (l *loader) search(ctx context.Context, mounts []gen.Mount, wanted func(gen.Mount) bool) {
	var chosen []*gen.Mount
	for i, m := range mounts {
		if m.Gap == nil && !m.ReadOnly && wanted(m) {
			chosen = append(chosen, &mounts[i])
		}
	}
	_, _ = evidence.Each(ctx, chosen, limit.TriageDiskSearchesAtOnce, func(ctx context.Context, m *gen.Mount) (none struct{}, _ error) {
		var isKnown bool
		m.Largest, isKnown = l.memory.recentSearch(m.Path, l.Now())
		if !isKnown || !l.polling {
			m.Largest, _ = l.Disks.Largest(ctx, m.Path, limit.TriageDiskSearchTime)
			l.memory.noteSearch(m.Path, m.Largest, l.Now())
		}
		return none, nil
	})
}
