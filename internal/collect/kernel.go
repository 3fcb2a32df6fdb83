package collect

import (
	"cmp"
	"context"
	"slices"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/firewall"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/kernel"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// kernelLines is enough for several reports of a kill, each of which has a line for every process.
const kernelLines = 3000

// startKernelLog reads the kernel's lines apart, if others have crowded them out of the recent ones.
func (l *look) startKernelLog(ctx context.Context) func() recentLog {
	recent := l.recent
	return evidence.Start(ctx, func(ctx context.Context) recentLog {
		if len(recent.entries) >= recentLines {
			since := stamp.At(l.Now().Add(-recentTime))
			recent.entries, recent.err = l.readJournal(ctx, journal.Query{Kernel: true, Since: since.String(), Limit: kernelLines})
		}
		return recent
	})
}

// addKernel joins the kernel's tables to its log and to the sockets.
func (l *look) addKernel(k gen.Kernel, log recentLog, swap swapSample) {
	k.Activity, k.Gap = swap.activity, cmp.Or(k.Gap, evidence.GapIf(swap.err))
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

// startSwapSample does not wait for the end of the triage, which a host that thrashes may not reach in time.
func (l *look) startSwapSample(ctx context.Context) func() swapSample {
	const shortOfMemory = 10 // percent of the time
	stall := l.table.Pressure.Memory
	waiting := stall == nil && slices.ContainsFunc(l.table.Processes.Processes, func(p gen.Process) bool { return p.State == "D" })
	return evidence.Start(ctx, func(ctx context.Context) (s swapSample) {
		if waiting || pick.OrZero(stall) > shortOfMemory {
			s.activity, s.err = kernel.Sample(ctx, l.Files.Target)
		}
		return s
	})
}

// sampleIfBusy measures who has the CPUs, on a host on which that is worth the time.
func (l *look) sampleIfBusy(ctx context.Context) {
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
func (l *look) startFirewall(ctx context.Context) func() gen.Firewall {
	needed := slices.ContainsFunc(l.members, func(m *member) bool {
		return m.Workload != nil && (m.container != nil || m.Proxy != nil || m.Engine != "" || len(m.Dials) > 0)
	})
	withIPv6 := slices.ContainsFunc(l.scene.Ports.Listeners, topology.MayBeIPv6Door)
	return evidence.Start(ctx, func(ctx context.Context) gen.Firewall {
		if !needed {
			return gen.Firewall{}
		}
		ctx, cancel := context.WithTimeout(ctx, l.LogPatience())
		defer cancel()
		return firewall.Read(ctx, l.Files, withIPv6)
	})
}
