// Package collect reads the evidence of one look at a host, in rounds. The first finds what runs and how it is set up. The
// map of that says what to probe, the probes say whose logs matter, and the logs say which paths deserve a closer look.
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

	Settings    config.Settings
	Now         func() time.Time     // by the host's clock
	LogPatience func() time.Duration // how long one read of a log may take

	memory  memory
	secrets knownSecrets
}

// A Look is the part of a scene that describes the host's workloads, and the values that must not show in their text.
type Look struct {
	topology.Scene
	Secrets func() *Secrets // picks them at its first call

	made *look // for reading more of its workloads
}

// A look is a Look in the making.
type look struct {
	*Collector
	polling bool

	scene   topology.Scene
	table   *process.Table
	sockets *socket.Table
	recent  recentLog
	members []*member
}

// Triage takes every round. While polling, it repeats no request to a site within 30 seconds.
func (c *Collector) Triage(ctx context.Context, polling bool) Look {
	l := &look{Collector: c, polling: polling}
	processes := evidence.Start(ctx, c.Processes.Read)
	disks := evidence.Start(ctx, func(ctx context.Context) gen.Disks { return l.readDisks(ctx, processes) })
	tables := evidence.Start(ctx, func(ctx context.Context) gen.Kernel { return kernel.Read(ctx, c.Files.Target) })
	l.survey(ctx, processes)

	kernelLog, swap, rules := l.startKernelLog(ctx), l.startSwapSample(ctx), l.startFirewall(ctx)
	wanted := l.wantedCertificates(ctx)
	certificates := evidence.Start(ctx, func(ctx context.Context) gen.Certificates { return c.readCertificates(ctx, wanted) })
	first := l.sockets
	stalled := evidence.Start(ctx, func(ctx context.Context) map[int64]bool { return c.Sockets.Stalled(ctx, first) })
	g := l.probe(ctx)
	l.lookAgain(ctx, g)
	l.readLogs(ctx, g)

	l.scene.Disks, l.scene.Certificates = disks(), certificates()
	NameContainers(l.scene.Containers.Containers, DeletedOwners(l.scene.Disks))
	for i, listener := range l.scene.Ports.Listeners {
		l.scene.Ports.Listeners[i].Stalled = listener.Protocol == gen.ProtocolTCP && stalled()[listener.Port]
	}
	l.addKernel(tables(), kernelLog(), swap())
	l.scene.Firewall = rules()
	g = l.addDormant(ctx, l.graph())
	l.inquire(ctx, g)
	l.searchRefusing(ctx, g)
	c.memory.note(g)
	l.sampleIfBusy(ctx) // last, when the sources that Guardian has kept busy are idle again
	return l.result()
}

// Map finds what runs and how it hangs together. It sends no probe.
func (c *Collector) Map(ctx context.Context) Look {
	l := &look{Collector: c}
	l.survey(ctx, evidence.Start(ctx, c.Processes.Read))
	l.addDormant(ctx, l.graph())
	return l.result()
}

func (l *look) result() Look {
	l.assemble()
	return Look{Scene: l.scene, Secrets: sync.OnceValue(l.pickSecrets), made: l}
}

// graph is the map of what has been read so far.
func (l *look) graph() *topology.Graph {
	l.assemble()
	return topology.Build(l.scene)
}

// assemble brings the scene up to date with the members, and with the clock.
func (l *look) assemble() {
	s := &l.scene
	s.Services.Units, s.Containers.Containers, s.Stack.Programs, s.Stack.Loose, s.Stack.Omissions = nil, nil, nil, nil, nil
	for _, m := range l.members {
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
	s.Processes, s.Thresholds = l.table.Processes, l.Settings.Thresholds
	s.Clock.Now = stamp.At(l.Now())
}

// member finds one by its subject. The map also has workloads that nothing was read of, for which it is nil.
func (l *look) member(of gen.Subject) *member {
	return pick.First(l.members, func(m *member) bool { return m.Subject == of })
}
