package collect

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/crash"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/setup"
	"guardian/internal/evidence/systemd"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// A mappedWorkload is a unit, container, managed program or loose server, with what is needed to read more of it. One without
// a Workload only holds omissions.
type mappedWorkload struct {
	gen.Subject
	*gen.Workload

	// What it is. At most one is set.
	unit      *systemd.Surveyed
	container *docker.Surveyed
	program   *gen.Program

	view      evidence.View
	launch    setup.Launch
	processes []gen.Process // oldest first
	described bool          // its settings were read
	omissions []gen.StackOmissions

	// Where its secrets are, besides its launch.
	configs   []string // the texts of its configs and scripts
	variables []string // NAME=value, from its .env files and its files of secrets

	opened           []string // the files that were read for its settings
	environmentFiles []string // of a unit
	managerLogs      []string // the logs that a program's manager keeps for it

	stream  []gen.JournalEntry // the records of its journal or its container's log
	outputs []string           // the files that its standard output and error go to
}

func (l *loader) unitWorkload(u systemd.Surveyed) *mappedWorkload {
	return &mappedWorkload{Subject: topology.UnitSubject(u.Name), Workload: &u.Workload, unit: &u, view: l.hostView()}
}

func (l *loader) hostView() evidence.View { return evidence.View{Files: l.Files} }

// notingView returns the workload's view, set up to note each file that is read through it.
func (m *mappedWorkload) notingView() evidence.View {
	var noting sync.Mutex
	view := m.view
	view.Opened = func(name string) {
		noting.Lock()
		defer noting.Unlock()
		m.opened = append(m.opened, name)
	}
	return view
}

// containerView returns a view through a process of the container. Without one that this user may look into, only its mounts
// can be read.
func (l *loader) containerView(c gen.Container, processes []gen.Process) evidence.View {
	view := evidence.View{Files: l.Files, Binds: []evidence.Bind{}}
	for _, mount := range c.Mounts {
		view.Binds = append(view.Binds, evidence.Bind{Source: mount.Source, Destination: mount.Destination})
	}
	if inside := pick.First(processes, func(p gen.Process) bool { return p.Directory != "" }); inside.PID != 0 && l.staysUp(c) {
		view.Root = l.table.Details[inside.PID].Path + "/root"
	}
	return view
}

// staysUp reports whether a container runs, and is not between two crashes, when its processes may be gone at any moment.
func (l *loader) staysUp(c gen.Container) bool {
	return (c.State == "running" || c.State == "paused") &&
		(c.UpSeconds > limit.ContainerSettleTime.Seconds() || !classify.ContainerRestarting(c, l.Settings.Thresholds))
}

func (m *mappedWorkload) omit(kind gen.StackOmissionsKind, omissions ...gen.Omission) {
	for _, o := range omissions {
		m.omissions = append(m.omissions, gen.StackOmissions{Of: m.Name, Kind: kind, Omission: o})
	}
}

// titles returns the different command lines of a workload's processes.
func (m *mappedWorkload) titles() []string {
	titles := pick.Each(m.processes, func(p gen.Process) string { return p.Title })
	return pick.AtMost(pick.Distinct(pick.Where(titles, func(title string) bool { return title != "" })), limit.WorkloadTitles)
}

// logsFrom returns the moment before which a workload's log files are of no interest.
func (m *mappedWorkload) logsFrom(now time.Time) time.Time {
	var lastTry *stamp.Time
	switch {
	case m.unit != nil && m.unit.ActiveState != "active":
		lastTry = m.unit.AttemptedAt
	case m.container != nil && m.container.State != "running":
		lastTry = m.container.StartedAt
	case m.program != nil && m.program.State != gen.ManagedProgramStateRunning:
		lastTry = m.program.StartedAt
	}
	if lastTry == nil {
		return now.Add(-limit.RecentLogTime)
	}
	return lastTry.Add(-limit.LogBeforeLastStart) // one that has hit its start limit did not run the last time
}

// eachWorkload reads something of several workloads at a time. A reader that panics costs its workload's evidence, which is
// noted as an omission.
func eachWorkload(
	ctx context.Context, workloads []*mappedWorkload, kind gen.StackOmissionsKind, read func(context.Context, *mappedWorkload),
) {
	_, _ = evidence.Each(ctx, workloads, limit.WorkloadsAtOnce, func(ctx context.Context, m *mappedWorkload) (none struct{}, _ error) {
		if err := crash.Run("the reader of a workload", func() { read(ctx, m) }); err != nil {
			m.omit(kind, gen.Omission{What: "what made Guardian's reader fail", Gap: gen.GapUnreadable})
		}
		return none, nil
	})
}

// oldestFirst sorts processes so that a server comes before its workers.
func oldestFirst(processes []gen.Process) []gen.Process {
	return slices.SortedStableFunc(slices.Values(processes), func(a, b gen.Process) int { return cmp.Compare(b.AgeSeconds, a.AgeSeconds) })
}
