package collect

import (
	"cmp"
	"context"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/firewall"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/kernel"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// startKernelLog starts a separate read of the kernel's lines, if others have crowded them out of the recent ones.
func (l *loader) startKernelLog(ctx context.Context) func() recentLog {
	recent := l.recent
	return evidence.Start(ctx, func(ctx context.Context) recentLog {
		if len(recent.entries) >= limit.RecentJournalLines {
			since := stamp.At(l.Now().Add(-limit.RecentLogTime))
			recent.entries, recent.err = l.readJournal(ctx, journal.Query{Kernel: true, Since: since.String(), Limit: limit.KernelLogLines})
		}
		return recent
	})
}

// addKernel joins the kernel's tables to its log and to the sockets.
func (l *loader) addKernel(k gen.Kernel, log recentLog, swap swapSample) {
	k.Activity = swap.activity
	k.Gap = cmp.Or(k.Gap, evidence.GapIf(swap.err))
	if l.recent.err == nil { // or the journal has a gap of its own
		k.LogGap = evidence.GapIf(log.err)
	}
	kernel.AddLog(&k, log.entries)
	var killed []*gen.Owner
	for i := range k.Kills {
		killed = append(killed, &k.Kills[i].Owner)
	}
	NameContainers(l.scene.Containers.Containers, killed)
	if i := slices.IndexFunc(k.Tables, func(t gen.KernelTable) bool { return t.Name == gen.KernelTableNamePorts }); i >= 0 {
		k.BusiestAddress, k.Tables[i].Used = l.sockets.Busiest()
	}
	l.scene.Kernel = k
}

// A swapSample is the kernel's activity, if the host looked short of memory.
type swapSample struct {
	activity *gen.KernelActivity
	err      error
}

// startSwapSample starts to measure swapping if the host looks short of memory. It does not wait for the end of the triage,
// which a host that thrashes may not reach in time.
func (l *loader) startSwapSample(ctx context.Context) func() swapSample {
	stall := l.table.Pressure.Memory
	waiting := stall == nil && slices.ContainsFunc(l.table.Processes.Processes, func(p gen.Process) bool { return p.State == "D" })
	return evidence.Start(ctx, func(ctx context.Context) (s swapSample) {
		if waiting || pick.OrZero(stall) > limit.SampledMemoryPressure {
			s.activity, s.err = kernel.Sample(ctx, l.Files.Target)
		}
		return s
	})
}

// sampleIfBusy measures who has the CPUs, on a host on which that is worth the time.
func (l *loader) sampleIfBusy(ctx context.Context) {
	if !l.Processes.LooksBusy(ctx, l.table) {
		return
	}
	earlier := l.scene.Kernel.Activity
	activity := evidence.Start(ctx, func(ctx context.Context) *gen.KernelActivity {
		if earlier != nil {
			return earlier
		}
		sample, _ := kernel.Sample(ctx, l.Files.Target) // stolen time only explains other findings, which stand without it
		return sample
	})
	l.Processes.SampleCPU(ctx, l.table)
	l.scene.Kernel.Activity = activity()
}

// startFirewall reads the rules of a host that has anything which they could block.
func (l *loader) startFirewall(ctx context.Context) func() gen.Firewall {
	needed := slices.ContainsFunc(l.workloads, func(m *mappedWorkload) bool {
		return m.Workload != nil && (m.container != nil || m.Proxy != nil || m.Engine != "" || len(m.Dials) > 0)
	})
	withIPv6 := slices.ContainsFunc(l.scene.Ports.Listeners, topology.MayBeIPv6WebPort)
	return evidence.Start(ctx, func(ctx context.Context) gen.Firewall {
		if !needed {
			return gen.Firewall{}
		}
		ctx, cancel := context.WithTimeout(ctx, l.LogTimeout())
		defer cancel()
		return firewall.Read(ctx, l.Files, withIPv6)
	})
}
