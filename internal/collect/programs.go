package collect

import (
	"cmp"
	"context"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/logs"
	"guardian/internal/evidence/managed"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// addPrograms adds the programs of supervisord, PM2 and users' own systemd.
func (l *loader) addPrograms(ctx context.Context) {
	onHost := l.managedProcesses(ctx, pick.Where(l.table.Processes.Processes, func(p gen.Process) bool { return p.Container == nil }))
	pm2 := evidence.Start(ctx, func(ctx context.Context) managed.Found {
		return managed.PM2(ctx, l.hostView(), onHost, l.Now(), l.zone(ctx))
	})
	userUnits, entries := l.readUserUnits(ctx, onHost)
	for _, m := range slices.Clone(l.workloads) {
		l.addProgramsOf(ctx, m)
	}
	l.addFound(ctx, &mappedWorkload{Subject: gen.Subject{Name: "PM2"}, view: l.hostView()}, pm2())
	for _, m := range l.addFound(ctx, &mappedWorkload{Subject: gen.Subject{Name: "user units"}, view: l.hostView()}, userUnits) {
		m.setStream(logs.Fold(linesOfUserUnit(entries, m.Name)))
	}
}

// allUsers stands for every user's own systemd, and so for its units.
const allUsers = "user@*.service"

// readUserUnits finds users' own units. It asks the journal again if one is down, since its last lines may be old.
func (l *loader) readUserUnits(ctx context.Context, processes []managed.Process) (found managed.Found, entries []gen.JournalEntry) {
	entries = l.recent.entries
	found = managed.UserUnits(ctx, l.hostView(), processes, entries)
	if slices.ContainsFunc(found.Programs, func(p managed.Program) bool { return p.Wanted && p.State != gen.ManagedProgramStateRunning }) {
		older, err := l.readJournal(ctx, journal.Query{Units: []string{allUsers}, Boot: true, Limit: limit.SuspectLogLines})
		if err == nil {
			return managed.UserUnits(ctx, l.hostView(), processes, older), older
		}
	}
	return found, entries
}

func linesOfUserUnit(entries []gen.JournalEntry, name string) []gen.JournalEntry {
	return pick.Where(entries, func(e gen.JournalEntry) bool { return e.Unit == name && pick.OrZero(e.PID) != 1 })
}

// addProgramsOf adds the programs of a workload that is a supervisord, or a PM2 in a container.
func (l *loader) addProgramsOf(ctx context.Context, manager *mappedWorkload) {
	if manager.Workload == nil || (manager.Engine != gen.EngineSupervisor && (manager.Engine != gen.EnginePm2 || manager.container == nil)) {
		return
	}
	processes := manager.processes
	zone := l.zoneOf(ctx, manager)
	if manager.unit == nil && manager.container == nil {
		processes = l.table.Processes.Processes
	} else if manager.container != nil && manager.container.State != "running" {
		return
	}
	if manager.Engine == gen.EnginePm2 {
		l.addFound(ctx, manager, managed.PM2(ctx, manager.view, l.managedProcesses(ctx, processes), l.Now(), zone))
		return
	}
	if manager.container != nil {
		l.readContainerLogs(ctx, []*mappedWorkload{manager}, nil)
	}
	found := managed.Supervisor(ctx, manager.view, manager.launch, l.managedProcesses(ctx, processes), manager.stream, l.Now(), zone)
	l.addFound(ctx, manager, found)
}

func (l *loader) managedProcesses(ctx context.Context, processes []gen.Process) []managed.Process {
	now := l.Now()
	return pick.Each(processes, func(p gen.Process) managed.Process {
		details := l.table.Details[p.PID]
		return managed.Process{
			PID: p.PID, Parent: p.Parent, UID: details.UserID, Title: p.Title, UserUnit: details.UserUnit,
			Started:     now.Add(-time.Duration(p.AgeSeconds * float64(time.Second))),
			Environment: func() []string { return details.Environment(ctx, l.Files) },
		}
	})
}

// addFound adds a manager's programs as workloads. A manager that is no workload itself is kept for its omissions.
func (l *loader) addFound(ctx context.Context, manager *mappedWorkload, found managed.Found) (added []*mappedWorkload) {
	manager.omit(gen.StackOmissionsKindConfig, found.Omissions...)
	if manager.Workload == nil {
		l.workloads = append(l.workloads, manager)
	}
	for _, p := range found.Programs {
		hasName := func(m *mappedWorkload) bool { return m.Name == p.Name }
		if l.workload(topology.ProgramSubject(p.Name)) != nil || slices.ContainsFunc(added, hasName) {
			p.Name += " (" + cmp.Or(p.User, manager.Name) + ")"
		}
		program := &gen.Program{ManagedProgram: p.ManagedProgram, Under: l.managerOf(manager, p.ManagedProgram)}
		m := &mappedWorkload{
			Subject: topology.ProgramSubject(p.Name), Workload: &program.Workload, program: program,
			view: manager.view, launch: p.Launch, outputs: p.LogFiles, managerLogs: p.LogFiles,
		}
		m.launch.Environment = slices.Concat(manager.launch.Environment, p.Launch.Environment)
		isOwn := func(process gen.Process) bool { return slices.Contains(p.Pids, process.PID) }
		m.processes = oldestFirst(pick.Where(l.table.Processes.Processes, isOwn))
		added = append(added, m)
	}
	eachWorkload(ctx, added, gen.StackOmissionsKindConfig, l.describe)
	l.workloads = append(l.workloads, added...)
	return added
}

// managerOf returns the unit or container that runs a program's manager. pm2 startup names its unit after the user.
func (l *loader) managerOf(manager *mappedWorkload, p gen.ManagedProgram) *gen.Subject {
	if manager.Workload == nil && p.Manager == gen.ManagedProgramManagerPm2 {
		manager = l.workload(topology.UnitSubject("pm2-" + p.User + ".service"))
	}
	if manager == nil || manager.Workload == nil {
		return nil
	}
	return &manager.Subject
}
