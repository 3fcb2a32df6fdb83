// Package collect reads the evidence for a triage or a map of a host, in rounds. The first finds what runs and how it is set
// up. The map of that says what to probe, the probes say whose logs matter, and the logs say which paths to inspect.
package collect

import (
	"context"
	"sync"
	"time"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/disk"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/kernel"
	"guardian/internal/evidence/process"
	"guardian/internal/evidence/socket"
	"guardian/internal/evidence/systemd"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// A Collector reads one host. It is safe for concurrent use.
type Collector struct {
	Files     *evidence.Files
	System    *systemd.Source
	Journal   *journal.Source
	Runtime   *docker.Source
	Disks     *disk.Source
	Processes *process.Source
	Sockets   *socket.Source

	Settings   config.Settings
	Now        func() time.Time     // by the host's clock
	LogTimeout func() time.Duration // how long one read of a log may take

	memory  memory
	secrets knownSecrets
}

// A Result is what a collection found: the part of a scene that describes the host's workloads, and the values that must not
// show in their text.
type Result struct {
	topology.Scene
	Secrets func() *Secrets // picks them at its first call

	// loader gives the means to read more of its workloads. It is a function because package share copies a Result for each
	// caller, and connections and locks must not be copied.
	loader func() *loader
}

// A loader holds the state of one collection while its rounds are read.
type loader struct {
	*Collector
	polling bool

	scene     topology.Scene
	table     *process.Table
	sockets   *socket.Table
	recent    recentLog
	workloads []*mappedWorkload
}

// Triage reads every round. While polling, it reuses the recent answer to a request instead of asking the site again.
func (c *Collector) Triage(ctx context.Context, polling bool) Result {
	l := &loader{Collector: c, polling: polling}
	processes := evidence.Start(ctx, c.Processes.Read)
	disks := evidence.Start(ctx, func(ctx context.Context) gen.Disks { return l.readDisks(ctx, processes) })
	tables := evidence.Start(ctx, func(ctx context.Context) gen.Kernel { return kernel.Read(ctx, c.Files.Target) })
	l.survey(ctx, processes)

	kernelLog := l.startKernelLog(ctx)
	swap := l.startSwapSample(ctx)
	rules := l.startFirewall(ctx)
	wanted := l.wantedCertificates(ctx)
	certificates := evidence.Start(ctx, func(ctx context.Context) gen.Certificates { return c.readCertificates(ctx, wanted) })
	first := l.sockets
	stalled := evidence.Start(ctx, func(ctx context.Context) map[int64]bool { return c.Sockets.Stalled(ctx, first) })
	g := l.probe(ctx)
	l.readLockedDatabases(ctx, g)
	l.readLogs(ctx, g)

	l.scene.Disks = disks()
	l.scene.Certificates = certificates()
	NameContainers(l.scene.Containers.Containers, DeletedOwners(l.scene.Disks))
	for i, listener := range l.scene.Ports.Listeners {
		l.scene.Ports.Listeners[i].Stalled = listener.Protocol == gen.ProtocolTCP && stalled()[listener.Port]
	}
	l.addKernel(tables(), kernelLog(), swap())
	l.scene.Firewall = rules()
	g = l.addDormant(ctx, l.graph())
	l.inspectNamedPaths(ctx, g)
	l.searchRefusing(ctx, g)
	c.memory.noteMap(g)
	l.sampleIfBusy(ctx) // last, when the sources that Guardian has kept busy are idle again
	return l.result()
}

// Map finds what runs and how it hangs together. It sends no probe.
func (c *Collector) Map(ctx context.Context) Result {
	l := &loader{Collector: c}
	l.survey(ctx, evidence.Start(ctx, c.Processes.Read))
	l.addDormant(ctx, l.graph())
	return l.result()
}

func (l *loader) result() Result {
	l.assemble()
	return Result{Scene: l.scene, Secrets: sync.OnceValue(l.pickSecrets), loader: func() *loader { return l }}
}

// graph builds the map of what has been read so far.
func (l *loader) graph() *topology.Graph {
	l.assemble()
	return topology.Build(l.scene)
}

// assemble brings the scene up to date with the workloads, and with the clock.
func (l *loader) assemble() {
	s := &l.scene
	s.Services.Units = nil
	s.Containers.Containers = nil
	s.Stack.Programs, s.Stack.Loose, s.Stack.Omissions = nil, nil, nil
	for _, m := range l.workloads {
		switch {
		case m.unit != nil:
			s.Services.Units = append(s.Services.Units, m.unit.Service)
		case m.container != nil:
			s.Containers.Containers = append(s.Containers.Containers, m.container.Container)
		case m.program != nil:
			s.Stack.Programs = append(s.Stack.Programs, *m.program)
		case m.Workload != nil:
			s.Stack.Loose = append(s.Stack.Loose, gen.StackLoose{Name: m.Name, Workload: *m.Workload})
		}
		s.Stack.Omissions = append(s.Stack.Omissions, pick.Distinct(m.omissions)...)
	}
	l.table.CatchUp()
	s.Processes = l.table.Processes
	s.Thresholds = l.Settings.Thresholds
	s.Clock.Now = stamp.At(l.Now())
}

// workload finds a workload by its subject. It returns nil for those on the map that nothing was read of.
func (l *loader) workload(of gen.Subject) *mappedWorkload {
	return pick.First(l.workloads, func(m *mappedWorkload) bool { return m.Subject == of })
}
