package collect

import (
	"context"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/process"
	"guardian/internal/evidence/setup"
	"guardian/internal/evidence/systemd"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// survey is the first round. It starts every source at once, and each step waits only for those that tell it where to look.
func (l *loader) survey(ctx context.Context, processes func() *process.Table) {
	recent := evidence.Start(ctx, l.readRecent)
	sockets := evidence.Start(ctx, l.Sockets.Read)
	network := evidence.Start(ctx, l.Sockets.Network)
	hostNames := evidence.Start(ctx, l.readHostNames)
	units := evidence.Start(ctx, func(ctx context.Context) []systemd.Surveyed { return l.surveyUnits(ctx, recent) })

	containers, unread, err := l.Runtime.Survey(ctx)
	l.scene.Containers = gen.Containers{Gap: evidence.GapIf(err), Named: l.Settings.DockerNamed}
	for _, u := range unread {
		l.scene.Containers.Unread = append(l.scene.Containers.Unread, gen.ContainersUnread{Runtime: u.Runtime, Gap: evidence.GapOf(u.Err)})
	}
	l.scene.Containers.Containers = pick.Each(containers, func(c docker.Surveyed) gen.Container { return c.Container })
	l.table = processes()
	l.sockets = sockets()
	NameContainers(l.scene.Containers.Containers, ProcessOwners(l.table))
	l.readNetworks(ctx)

	l.addWorkloads(units(), containers)
	l.recent = recent()
	l.readJournals(ctx)
	l.describeAll(ctx)
	l.addPrograms(ctx)
	l.addLoose(ctx)
	l.nameWires()
	l.inspectSockets(ctx, l.workloads)

	s := &l.scene.Stack
	s.Addresses = network().Addresses
	s.Bridges = network().Bridges
	s.Interfaces = network().Interfaces
	s.HostNames = hostNames()
	s.AnsweredBefore, s.ListenedBefore = l.memory.recall(l.Now())
}

func (l *loader) surveyUnits(ctx context.Context, recent func() recentLog) []systemd.Surveyed {
	units, omitted, err := l.System.Survey(ctx)
	if err == nil {
		units, err = l.System.Examine(ctx, units, unitsInErrors(recent().entries))
	}
	l.scene.Services.Gap = evidence.GapIf(err)
	l.scene.Services.Omitted = int64(omitted)
	return units
}

func (l *loader) addWorkloads(units []systemd.Surveyed, containers []docker.Surveyed) {
	processes := map[gen.Subject][]gen.Process{}
	for _, p := range oldestFirst(l.table.Processes.Processes) {
		of := topology.OwnerSubject(p.Owner)
		processes[of] = append(processes[of], p)
	}
	for _, u := range units {
		m := l.unitWorkload(u)
		m.processes = processes[m.Subject]
		l.workloads = append(l.workloads, m)
	}
	for _, c := range containers {
		m := &mappedWorkload{Subject: topology.ContainerSubject(c.Name), Workload: &c.Workload, container: &c}
		m.processes = processes[m.Subject]
		m.view = l.containerView(c.Container, m.processes)
		l.workloads = append(l.workloads, m)
	}
}

// describeAll reads the settings of what can be part of a stack. Those of the system's own services are left alone.
func (l *loader) describeAll(ctx context.Context) {
	networked := map[gen.Subject]bool{}
	for _, listener := range l.listeners() {
		owner := listener.Owner
		if owner == nil || listener.Protocol != gen.ProtocolTCP {
			continue
		}
		if listener.Socket == "" || !strings.HasPrefix(owner.Process, "systemd") {
			networked[topology.OwnerSubject(*owner)] = true
		}
	}
	for _, c := range l.scene.Stack.Connections {
		networked[topology.OwnerSubject(c.Owner)] = true
	}
	quiet := 0
	chosen := pick.Where(l.workloads, func(m *mappedWorkload) bool {
		switch {
		case m.container != nil:
			return l.mayMatter(m.container.Container)
		case m.unit.Examined, networked[m.Subject], setup.Engine(setup.Launch{Name: m.Name, Titles: m.titles()}) != "":
			return true
		case m.unit.Own:
			quiet++
		}
		return m.unit.Own && quiet <= limit.QuietUnitsDescribed
	})
	eachWorkload(ctx, chosen, gen.StackOmissionsKindConfig, l.describe)
}

// mayMatter reports whether a container's settings are worth reading. Those of one that was run by hand and has ended well are not.
func (l *loader) mayMatter(c gen.Container) bool {
	return !c.OneOff || c.State == "running" || classify.ContainerTroubled(c, l.Settings.Thresholds)
}

// addLoose adds the servers that belong to no unit, container or manager, such as one that was started from a login.
func (l *loader) addLoose(ctx context.Context) {
	managed := map[int64]bool{}
	for _, m := range l.workloads {
		for _, pid := range pick.OrZero(m.program).Pids {
			managed[pid] = true
		}
	}
	var loose []*mappedWorkload
	for _, listener := range l.listeners() {
		owner := pick.OrZero(listener.Owner)
		of := topology.OwnerSubject(owner)
		known := slices.ContainsFunc(loose, func(m *mappedWorkload) bool { return m.Subject == of })
		if owner.PID <= 1 || of.Type != gen.SubjectTypeProcess || managed[owner.PID] || listener.Protocol != gen.ProtocolTCP || known {
			continue
		}
		m := &mappedWorkload{Subject: of, Workload: &gen.Workload{}, view: l.hostView()}
		m.processes = oldestFirst(pick.Where(l.table.Processes.Processes, func(p gen.Process) bool {
			return p.PID == owner.PID || (p.Parent == owner.PID && p.Process == owner.Process)
		}))
		engine := setup.Engine(setup.Launch{Titles: m.titles()})
		if engine != gen.EnginePm2 && (engine != "" || listener.Socket == "") {
			loose = append(loose, m)
		}
	}
	eachWorkload(ctx, loose, gen.StackOmissionsKindConfig, l.describe)
	l.workloads = append(l.workloads, loose...)
	for _, m := range loose {
		l.addProgramsOf(ctx, m)
	}
}
