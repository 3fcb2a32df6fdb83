package topology

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/unitname"
)

// A Workload is a unit, a container, a managed program, or the processes of one name outside all of those.
type Workload struct {
	gen.Subject
	gen.Workload

	// What it is. At most one is set.
	Service   *gen.Service
	Container *gen.Container
	Program   *gen.Program

	Within       *gen.Container // whose files and network it has, or nil for the host's
	Namespace    string         // the container that owns its network, or empty for the host's
	StaleNetwork bool           // it borrowed the network of a container that has restarted or gone since

	Running              bool
	Crashed              bool // it has failed, or keeps failing and being restarted
	StartedAt, StoppedAt time.Time
	Processes            []gen.Process
	Listeners            []*Listener

	Sites      []*Site
	Links      []*Link // what it connects to, but for a proxy's backends
	Incoming   []*Link
	Failing    []*Visit // the requests that failed and whose way leads through it
	Answering  bool     // a request that did not fail was for it
	Complaints []*Complaint
	Clients    []*Workload // those whose complaints name it

	unopened *Link // to the port of a database that listens nowhere. It needs no client that is known to use it.
}

// Workload returns the workload of a subject, or nil.
func (g *Graph) Workload(of gen.Subject) *Workload { return g.workloads[of] }

// Unit returns the workload of a unit, or nil.
func (g *Graph) Unit(name string) *Workload { return g.workloads[UnitSubject(name)] }

// UnitSubject returns the subject of a unit.
func UnitSubject(name string) gen.Subject { return gen.Subject{Type: gen.SubjectTypeUnit, Name: name} }

// ContainerSubject returns the subject of a container.
func ContainerSubject(name string) gen.Subject {
	return gen.Subject{Type: gen.SubjectTypeContainer, Name: name}
}

// ProgramSubject returns the subject of a managed program.
func ProgramSubject(name string) gen.Subject {
	return gen.Subject{Type: gen.SubjectTypeProgram, Name: name}
}

// OwnerSubject returns the service or container of a process. A login's processes are their own subjects.
func OwnerSubject(o gen.Owner) gen.Subject {
	switch {
	case o.Container != nil:
		return ContainerSubject(*o.Container)
	case o.Unit != nil && unitname.Type(*o.Unit) == "service" && !unitname.Fleeting(*o.Unit):
		return UnitSubject(*o.Unit)
	}
	return gen.Subject{Type: gen.SubjectTypeProcess, Name: o.Process}
}

// Owner returns the workload that a process belongs to, and adds it to the map if it is new.
func (g *Graph) Owner(o gen.Owner) *Workload {
	if w := g.owners[o.PID]; w != nil && w.Program != nil {
		return w
	}
	of := OwnerSubject(o)
	if g.workloads[of] == nil {
		g.add(&Workload{Subject: of, Running: true})
	}
	return g.workloads[of]
}

func (g *Graph) add(w *Workload) {
	g.workloads[w.Subject] = w
	g.Workloads = append(g.Workloads, w)
}

func (g *Graph) addWorkloads() {
	for i := range g.Services.Units {
		g.addService(&g.Services.Units[i])
	}
	for i := range g.Containers.Containers {
		g.addContainer(&g.Containers.Containers[i])
	}
	for i := range g.Stack.Programs {
		g.addProgram(&g.Stack.Programs[i])
	}
	for _, loose := range g.Stack.Loose {
		g.add(&Workload{Subject: gen.Subject{Type: gen.SubjectTypeProcess, Name: loose.Name}, Workload: loose.Workload, Running: true})
	}
	g.addProcesses()
}

func (g *Graph) addService(s *gen.Service) {
	state := classify.UnitFinding(s.Unit, g.Thresholds)
	g.add(&Workload{
		Subject: UnitSubject(s.Name), Workload: s.Workload, Service: s,
		Running:   s.ActiveState == "active" || s.ActiveState == "reloading",
		Crashed:   s.ActiveState == "failed" || (state.CrashLoop && !outlivedCrashes(s)),
		StartedAt: stamp.OrZero(s.StartedAt), StoppedAt: stamp.OrZero(s.ChangedAt),
	})
}

// outlivedCrashes reports whether a service is up again for good, by how long its crashed runs lasted. One whose log shows runs and no
// crash is a job that Restart=always repeats.
func outlivedCrashes(s *gen.Service) bool {
	var began time.Time
	longest, runs, crashes := 0.0, 0, 0
	for _, e := range pick.Where(s.Log, classify.BySystemd) {
		switch at := e.Time.Time; {
		case strings.HasPrefix(e.Message, "Start") && began.IsZero():
			began = at
			runs++
		case strings.Contains(e.Message, "Failed with result") && !began.IsZero():
			longest = max(longest, at.Sub(began).Seconds())
			began = time.Time{}
			crashes++
		case strings.HasPrefix(e.Message, "Stopped"), strings.HasSuffix(e.Message, "Deactivated successfully."):
			began = time.Time{}
		}
	}
	return s.UpSeconds != nil && ((crashes > 0 && *s.UpSeconds > 2*longest+1) || (crashes == 0 && runs > 1))
}

func (g *Graph) addContainer(c *gen.Container) {
	w := &Workload{
		Subject: ContainerSubject(c.Name), Workload: c.Workload, Container: c, Within: c,
		Running:   c.State == "running" || c.State == "paused",
		StartedAt: stamp.OrZero(c.StartedAt), StoppedAt: stamp.OrZero(c.FinishedAt),
	}
	if classify.ContainerRestarting(*c, g.Thresholds) {
		w.Crashed = !outlivedRestarts(c)
	} else {
		w.Crashed = !w.Running && classify.ContainerTroubled(*c, g.Thresholds)
	}
	w.Namespace, w.StaleNetwork = Namespace(*c, g.Containers.Containers)
	g.add(w)
}

// Namespace names the container that owns the network which a container is in. A borrowed network is stale once its owner
// has started again or stopped: the borrower is then left alone in it.
func Namespace(c gen.Container, all []gen.Container) (name string, stale bool) {
	if c.HostNetwork {
		return "", false
	}
	if c.Borrows == "" {
		return c.Name, false
	}
	owner := pick.First(all, func(other gen.Container) bool { return other.Name == c.Borrows })
	if c.State == "running" && (owner.State != "running" || stamp.OrZero(owner.StartedAt).After(stamp.OrZero(c.StartedAt))) {
		return c.Name, true
	}
	return c.Borrows, false
}

// outlivedRestarts reports whether a container has been up twice as long as its earlier runs took on average.
func outlivedRestarts(c *gen.Container) bool {
	earlier := stamp.OrZero(c.StartedAt).Sub(stamp.OrZero(c.CreatedAt)).Seconds()
	return c.State == "running" && c.CreatedAt != nil && c.UpSeconds > 2*earlier/float64(c.Restarts)+1
}

func (g *Graph) addProgram(p *gen.Program) {
	w := &Workload{
		Subject: ProgramSubject(p.Name), Workload: p.Workload, Program: p,
		Running:   p.State == gen.ManagedProgramStateRunning,
		Crashed:   p.State == gen.ManagedProgramStateFailed || p.State == gen.ManagedProgramStateLooping,
		StartedAt: stamp.OrZero(p.StartedAt), StoppedAt: stamp.OrZero(p.ChangedAt),
	}
	if manager := g.workloads[pick.OrZero(p.Under)]; manager != nil {
		w.Within, w.Namespace = manager.Within, manager.Namespace
	}
	for _, pid := range p.Pids {
		g.owners[pid] = w
	}
	g.add(w)
}

// addProcesses assigns each process to its workload. A managed program gets the children of its processes too, which relies on a parent
// being older than its child.
func (g *Graph) addProcesses() {
	oldestFirst := slices.SortedStableFunc(slices.Values(g.Processes.Processes), func(a, b gen.Process) int {
		return cmp.Compare(b.AgeSeconds, a.AgeSeconds)
	})
	for _, p := range oldestFirst {
		if parent := g.owners[p.Parent]; g.owners[p.PID] == nil && parent != nil && parent.Program != nil {
			g.owners[p.PID] = parent
		}
		w := g.Owner(p.Owner)
		g.owners[p.PID] = w
		w.Processes = append(w.Processes, p)
	}
}

// Process returns the process with an id. It is empty if there is none.
func (g *Graph) Process(pid int64) (p gen.Process) {
	if w := g.owners[pid]; w != nil {
		p = pick.First(w.Processes, func(p gen.Process) bool { return p.PID == pid })
	}
	return p
}

// Started returns when a process began, or the zero time for one that is not known.
func (g *Graph) Started(p gen.Process) (at time.Time) {
	if p.PID != 0 {
		at = g.Now.Add(-time.Duration(p.AgeSeconds * float64(time.Second)))
	}
	return at
}

// Up reports whether a workload runs and is not between two crashes.
func (w *Workload) Up() bool { return w.Running && !w.Crashed }

// Own reports whether a workload is the operator's own, and did not come with the system.
func (w *Workload) Own() bool {
	return w.Container != nil || w.Program != nil || w.Engine == gen.EngineWeb || (w.Service != nil && w.Service.Own)
}

// IsDatabase reports whether a workload is a database or a cache.
func (w *Workload) IsDatabase() bool { return IsDatabase(gen.Wire(w.Engine)) }

// IsDatabase reports whether a protocol is that of a database or a cache. Their engines have the same names.
func IsDatabase(wire gen.Wire) bool {
	return wire == gen.WirePostgres || wire == gen.WireMysql || wire == gen.WireRedis || wire == gen.WireMemcached
}

// HostPath returns where the host has a file of the workload's, or "" for one that only a container has.
func (w *Workload) HostPath(name string) string {
	if w.Within == nil {
		return name
	}
	if mount := w.MountAt(name); mount.Source != "" {
		return path.Join(mount.Source, strings.TrimPrefix(name, mount.Destination))
	}
	return ""
}

// MountAt returns the volume or bind mount of its container that holds a path.
func (w *Workload) MountAt(name string) (deepest gen.ContainerMounts) {
	for _, mount := range pick.OrZero(w.Within).Mounts {
		if IsUnder(name, mount.Destination) && len(mount.Destination) > len(deepest.Destination) {
			deepest = mount
		}
	}
	return deepest
}

// IsUnder reports whether a path is a directory or is in it.
func IsUnder(name, dir string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(dir, "/")+"/")
}

// Project returns the Compose project that a workload belongs to, or "".
func (w *Workload) Project() string {
	if w.Within == nil {
		return ""
	}
	return w.Within.Project
}
