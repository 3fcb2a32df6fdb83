package collect

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"guardian/gen"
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

// A member is a workload, with what is needed to read more of it. One without a Workload only holds omissions.
type member struct {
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

func (l *look) unitMember(u systemd.Surveyed) *member {
	return &member{Subject: topology.UnitSubject(u.Name), Workload: &u.Workload, unit: &u, view: l.hostView()}
}

func (l *look) hostView() evidence.View { return evidence.View{Files: l.Files} }

// notingView is its view, which notes each file that is read through it.
func (m *member) notingView() evidence.View {
	var noting sync.Mutex
	view := m.view
	view.Opened = func(name string) {
		noting.Lock()
		defer noting.Unlock()
		m.opened = append(m.opened, name)
	}
	return view
}

// containerView goes through a process of the container. Without one that this user may look into, only its mounts can be read.
func (l *look) containerView(c gen.Container, processes []gen.Process) evidence.View {
	view := evidence.View{Files: l.Files, Binds: []evidence.Bind{}}
	for _, mount := range c.Mounts {
		view.Binds = append(view.Binds, evidence.Bind{Source: mount.Source, Destination: mount.Destination})
	}
	if inside := pick.First(processes, func(p gen.Process) bool { return p.Directory != "" }); inside.PID != 0 && l.staysUp(c) {
		view.Root = l.table.Details[inside.PID].Path + "/root"
	}
	return view
}

// staysUp tells a running container from one that is between two crashes, and whose processes may be gone at any moment.
func (l *look) staysUp(c gen.Container) bool {
	const settledSeconds = 5
	return (c.State == "running" || c.State == "paused") && (c.UpSeconds > settledSeconds || !classify.Restarting(c, l.Settings.Thresholds))
}

func (m *member) omit(kind gen.StackOmissionsKind, omissions ...gen.Omission) {
	for _, o := range omissions {
		m.omissions = append(m.omissions, gen.StackOmissions{Of: m.Name, Kind: kind, Omission: o})
	}
}

// titles are the different command lines of its processes.
func (m *member) titles() []string {
	const most = 20
	titles := pick.Each(m.processes, func(p gen.Process) string { return p.Title })
	return pick.AtMost(pick.Distinct(pick.Where(titles, func(title string) bool { return title != "" })), most)
}

// logsFrom is the moment before which its log files are of no interest.
func (m *member) logsFrom(now time.Time) time.Time {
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
		return now.Add(-recentTime)
	}
	return lastTry.Time.Add(-time.Minute) // one that has hit its start limit did not run the last time
}

// eachMember reads something of several members at a time. A reader that panics costs its member's evidence, and says so.
func eachMember(ctx context.Context, members []*member, kind gen.StackOmissionsKind, read func(context.Context, *member)) {
	const atOnce = 16
	_, _ = evidence.Each(ctx, members, atOnce, func(ctx context.Context, m *member) (none struct{}, _ error) {
		if crash.Run("the reader of a workload", func() { read(ctx, m) }) != nil {
			m.omit(kind, gen.Omission{What: "what made Guardian's reader fail", Gap: gen.GapUnreadable})
		}
		return none, nil
	})
}

// oldestFirst sorts processes so that a server comes before its workers.
func oldestFirst(processes []gen.Process) []gen.Process {
	return slices.SortedStableFunc(slices.Values(processes), func(a, b gen.Process) int { return cmp.Compare(b.AgeSeconds, a.AgeSeconds) })
}
