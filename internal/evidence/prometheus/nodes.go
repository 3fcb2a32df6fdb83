package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/disk"
)

type nodeSeries struct {
	host          gen.HostSample
	arc, arcFloor *int64
	mounts        map[string]*mountSeries
}

type mountSeries struct {
	fsType, device                        string
	size, free, avail, inodes, freeInodes *int64
	readOnly, failed                      bool
}

// amount returns a sample as a whole number. It is nil for what no count of bytes or things can be, which includes NaN.
func amount(value float64) *int64 {
	if value >= 0 && value < 1<<62 {
		return new(int64(value))
	}
	return nil
}

// node returns the node_exporter series of a sample's target, and adds them if they are new.
func (r *reading) node(l labels) *nodeSeries {
	t := r.target(l)
	t.via = cmp.Or(t.via, gen.FleetViaNodeExporter)
	if t.node == nil {
		t.node = &nodeSeries{mounts: map[string]*mountSeries{}}
	}
	return t.node
}

func (r *reading) readNodes(ctx context.Context) error {
	const figures = `__name__=~"node_(load1|boot_time_seconds|memory_Mem(Total|Available)_bytes|zfs_arc_(size|c_min)|exporter_build_info)"`
	query := fmt.Sprintf(`max%s(%s) or label_replace(count%s(group%s(%s)), "figure", "cpus", "", "")`,
		r.by("__name__"), r.selector("", figures), r.by(), r.by("cpu"), r.selector("node_cpu_seconds_total", `mode="idle"`))
	return r.query(ctx, query, func(l labels, value float64) {
		n := r.node(l)
		whole := amount(value)
		if whole == nil {
			return
		}
		switch cmp.Or(l["__name__"], l["figure"]) {
		case "cpus":
			n.host.CPUCount = whole
		case "node_load1":
			n.host.LoadAverage1m = new(value)
		case "node_boot_time_seconds":
			n.host.UptimeSeconds = new(max(0, r.at-value))
		case "node_memory_MemTotal_bytes":
			n.host.MemoryTotalBytes = whole
		case "node_memory_MemAvailable_bytes":
			n.host.MemoryFreeBytes = whole
		case "node_zfs_arc_size":
			n.arc = whole
		case "node_zfs_arc_c_min":
			n.arcFloor = whole
		}
	})
}

func (r *reading) readMounts(ctx context.Context) error {
	by := r.by("__name__", "mountpoint", "fstype", "device")
	// The two flags are nearly always 0, so only those that are set are sent. Without a label of their own, "or" would drop them.
	query := fmt.Sprintf(`max%[1]s(%[2]s) or label_replace(max%[1]s(%[3]s > 0), "figure", "flag", "", "")`, by,
		r.selector("", `__name__=~"node_filesystem_((size|free|avail)_bytes|files|files_free)"`),
		r.selector("", `__name__=~"node_filesystem_(readonly|device_error)"`))
	return r.query(ctx, query, func(l labels, value float64) {
		n := r.node(l)
		path := l["mountpoint"]
		m := n.mounts[path]
		if !disk.HoldsFiles(path, l["fstype"]) || l["fstype"] == "rootfs" || (m == nil && len(n.mounts) >= limit.PrometheusMountsPerHost) {
			return
		}
		if m == nil {
			m = &mountSeries{fsType: l["fstype"], device: l["device"]}
			n.mounts[path] = m
		}
		switch strings.TrimPrefix(l["__name__"], "node_filesystem_") {
		case "size_bytes":
			m.size = amount(value)
		case "free_bytes":
			m.free = amount(value)
		case "avail_bytes":
			m.avail = amount(value)
		case "files":
			m.inodes = amount(value)
		case "files_free":
			m.freeInodes = amount(value)
		case "readonly":
			m.readOnly = true
		case "device_error":
			m.failed = true
		}
	})
}

// figures turns a node_exporter's series into the evidence that Guardian would have read on the host itself.
func (r *reading) figures(n *nodeSeries) *gen.ScrapedHostNode {
	node := &gen.ScrapedHostNode{Host: n.host}
	total, free := n.host.MemoryTotalBytes, n.host.MemoryFreeBytes
	if total != nil && free != nil && n.arc != nil && n.arcFloor != nil {
		node.Host.MemoryFreeBytes = new(*free + max(0, min(*n.arc-*n.arcFloor, *total-*free))) // MemAvailable leaves out the ZFS cache
	}
	first := map[string]string{} // the first mount of each device
	for _, path := range slices.Sorted(maps.Keys(n.mounts)) {
		m := n.mounts[path]
		mount := gen.Mount{Path: r.safe(path), Type: r.safe(m.fsType), ReadOnly: m.readOnly}
		if m.failed || m.size == nil || m.free == nil || m.avail == nil || *m.free > *m.size {
			mount.Gap = new(gen.GapUnreadable)
		} else {
			mount.UsedBytes, mount.FreeBytes = *m.size-*m.free, *m.avail
		}
		if m.inodes != nil && m.freeInodes != nil {
			mount.Inodes, mount.FreeInodes = *m.inodes, *m.freeInodes
		}
		if other, repeated := first[m.device]; repeated {
			mount.SameAs = &other
		} else if strings.HasPrefix(m.device, "/") && !m.readOnly && mount.Gap == nil { // every tmpfs has the same name
			first[m.device] = mount.Path
		}
		node.Mounts = append(node.Mounts, mount)
	}
	return node
}
