// Package kernel reads the kernel's own limits and settings, and what its log says of kills, denials and disks.
package kernel

import (
	"context"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

const (
	conntrackCount = "sys/net/netfilter/nf_conntrack_count"
	conntrackMax   = "sys/net/netfilter/nf_conntrack_max"
	pidMax         = "sys/kernel/pid_max"
	threadsMax     = "sys/kernel/threads-max"
	openFiles      = "sys/fs/file-nr"
	portRange      = "sys/net/ipv4/ip_local_port_range"
	forwarding     = "sys/net/ipv4/ip_forward"
	bridgeFilter   = "sys/net/bridge/bridge-nf-call-iptables"
	mostWatches    = "sys/fs/inotify/max_user_watches"
	mostInstances  = "sys/fs/inotify/max_user_instances"
)

var settings = []string{
	"loadavg", conntrackCount, conntrackMax, pidMax, threadsMax, openFiles, portRange, forwarding, bridgeFilter, mostWatches, mostInstances,
}

// Read gives the tables and settings that this kernel has. The caller counts the ports that are in use.
func Read(ctx context.Context, t target.Target) (k gen.Kernel) {
	snapshot, err := t.Snapshot(ctx, target.Batch{Proc: settings})
	k.Gap = evidence.GapIf(err)
	if err != nil {
		return k
	}
	defer snapshot.Release()
	// number gives one of the numbers in a file, or -1. A kernel without a module has none of its files.
	number := func(file string, place int) int64 {
		text, _ := evidence.KernelText(snapshot.Procfs, file)
		if words := strings.Fields(strings.ReplaceAll(text, "/", " ")); place < len(words) {
			if n, err := strconv.ParseInt(words[place], 10, 64); err == nil {
				return n
			}
		}
		return -1
	}
	add := func(name gen.KernelTableName, used, limit int64) {
		if used >= 0 && limit > 0 {
			k.Tables = append(k.Tables, gen.KernelTable{Name: name, Used: used, Limit: limit})
		}
	}
	const reservedPIDs = 300 // the kernel does not hand these out again
	tasks := number("loadavg", 4)
	add(gen.KernelTableNameConntrack, number(conntrackCount, 0), number(conntrackMax, 0))
	add(gen.KernelTableNamePids, tasks, number(pidMax, 0)-reservedPIDs)
	add(gen.KernelTableNameThreads, tasks, number(threadsMax, 0))
	add(gen.KernelTableNameFiles, number(openFiles, 0), number(openFiles, 2))
	if lowest := number(portRange, 0); lowest > 0 {
		add(gen.KernelTableNamePorts, 0, number(portRange, 1)-lowest+1)
	}
	if on := number(forwarding, 0); on >= 0 {
		k.Forwards = new(on > 0)
	}
	k.FiltersBridges = number(bridgeFilter, 0) > 0
	k.InotifyWatches = max(0, number(mostWatches, 0))
	k.InotifyInstances = max(0, number(mostInstances, 0))
	return k
}

// counters are the kernel's running totals of pages swapped in and of CPU ticks.
type counters struct{ swappedIn, stolen, allTicks float64 }

func readCounters(ctx context.Context, t target.Target) (c counters, _ error) {
	const stealAt = 8 // in the first line of stat, after which the guests' time repeats the users'
	snapshot, err := t.Snapshot(target.Unbatched(ctx), target.Batch{Proc: []string{"stat", "vmstat"}})
	if err != nil {
		return c, err
	}
	defer snapshot.Release()
	vmstat, _ := evidence.KernelText(snapshot.Procfs, "vmstat")
	_, swapped, _ := strings.Cut(vmstat, "\npswpin ")
	swapped, _, _ = strings.Cut(swapped, "\n")
	c.swappedIn, _ = strconv.ParseFloat(swapped, 64)
	stat, err := evidence.KernelText(snapshot.Procfs, "stat")
	totals, _, _ := strings.Cut(stat, "\n")
	if words := strings.Fields(totals); len(words) > stealAt {
		for _, word := range words[1 : stealAt+1] {
			c.stolen, _ = strconv.ParseFloat(word, 64)
			c.allTicks += c.stolen
		}
	}
	return c, err
}

// Sample measures swapping and stolen CPU time over a short period.
func Sample(ctx context.Context, t target.Target) (*gen.KernelActivity, error) {
	began := time.Now()
	before, err := readCounters(ctx, t)
	if err == nil {
		err = evidence.Sleep(ctx, limit.KernelSampleTime)
	}
	if err != nil {
		return nil, err
	}
	after, err := readCounters(ctx, t)
	if err != nil {
		return nil, err
	}
	return &gen.KernelActivity{
		SwapInPerSecond: (after.swappedIn - before.swappedIn) / time.Since(began).Seconds(),
		StealPercent:    100 * (after.stolen - before.stolen) / max(1, after.allTicks-before.allTicks),
	}, nil
}
