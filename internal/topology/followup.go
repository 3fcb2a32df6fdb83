package topology

import (
	"cmp"
	"path"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

// What the map says should be read next.

// Suspects returns the workloads behind a request that failed or may have, and the sites that those requests were for.
func Suspects(g *Graph) (workloads []*Workload, sites []*Site) {
	for _, site := range g.Sites {
		for _, route := range site.Routes {
			for _, v := range pick.Where(slices.Concat(route.Visits, route.Logged), (*Visit).Tried) {
				if Suspect(v.Probe.Reply) {
					workloads = append(workloads, g.Path(v)...)
					sites = append(sites, site)
				}
			}
		}
	}
	troubled := pick.Where(g.Workloads, func(w *Workload) bool { return w.Failing != nil || w.NotListening() != nil })
	return pick.Distinct(append(workloads, troubled...)), pick.Distinct(sites)
}

// An PathToInspect is a path whose owner, mode and links should be read.
type PathToInspect struct {
	Of      *Workload
	Path    string
	Program bool // it is one that could not be run
}

// PathsToInspect returns the paths to inspect: those that current errors name, and the directories of sites that may have failed.
func PathsToInspect(g *Graph) (inquiries []PathToInspect) {
	_, sites := Suspects(g)
	for _, w := range g.Workloads {
		program := g.UnrunnableProgram(w)
		if program != "" {
			inquiries = append(inquiries, PathToInspect{w, program, true})
		}
		for _, c := range pick.Where(w.Complaints, (*Complaint).Current) {
			for _, name := range pick.Where(w.NamedPaths(c), func(name string) bool { return name != program }) {
				inquiries = append(inquiries, PathToInspect{Of: w, Path: name})
			}
		}
	}
	for _, site := range sites {
		for _, route := range site.Routes {
			if route.Root != "" && (route.Visits != nil || route.Logged != nil) {
				inquiries = append(inquiries, PathToInspect{Of: site.Server, Path: route.Root})
				for _, l := range pick.Where(route.Links, func(l *Link) bool { return l.Wire == gen.WireFastcgi && l.Owner != nil }) {
					inquiries = append(inquiries, PathToInspect{Of: l.Owner, Path: route.Root})
				}
			}
		}
	}
	return pick.AtMost(pick.Distinct(inquiries), limit.InspectedPaths)
}

// NamedPaths returns the files that an error about a file is about. One that names none is taken to be about the workload's data.
func (w *Workload) NamedPaths(c *Complaint) []string {
	const most = limit.InspectedPathsPerError
	paths := PathsIn(cmp.Or(c.Reason, c.Entry.Message))
	switch {
	case c.Kind == gen.FindingKindPermissionDenied && paths == nil:
		return pick.AtMost(pick.Where(w.DataPaths, func(name string) bool { return path.Ext(name) == "" }), most)
	case c.Kind == gen.FindingKindPermissionDenied, c.Kind == gen.FindingKindPathMissing, c.Kind == gen.FindingKindMountReadOnly:
		return pick.AtMost(paths, most)
	case w.Within != nil && isDirectoryError().MatchString(c.Entry.Message):
		return pick.AtMost(append(paths, w.fileMounts()...), most)
	}
	return nil
}

var isDirectoryError = lazy.Regexp(`(?i)EISDIR|is a directory|not a (regular )?file`)

// fileMounts returns the bind mounts that are named like a file.
func (w *Workload) fileMounts() (paths []string) {
	for _, mount := range w.Within.Mounts {
		if ending := path.Ext(mount.Destination); ending != "" && ending != ".d" {
			paths = append(paths, mount.Destination)
		}
	}
	return paths
}

var execError = lazy.Regexp(`(?i)^exec |exec (user process|format error)|cannot execute|bad interpreter|` +
	`unable to start container process|env: .*\\r|failed to (locate|execute)|couldn't exec|command at .* is not executable`)

// UnrunnableProgram returns the file that a workload which has crashed could not run, or "".
func (g *Graph) UnrunnableProgram(w *Workload) string {
	const cannotExecute, notFound, execStep = 126, 127, 203
	if !w.Crashed {
		return ""
	}
	own := pick.OrZero(w.Service).Program + pick.OrZero(w.Container).Program
	code := pick.OrZero(pick.OrZero(w.Service).ExitCode) + pick.OrZero(w.Container).ExitCode
	if c := w.CurrentComplaint(); c != nil && code != execStep && execError().MatchString(c.Entry.Message) {
		named := pick.Where(ProgramsIn(c.Entry.Message), func(name string) bool { return !slices.Contains(shells, path.Base(name)) })
		if named != nil {
			return pick.Last(named)
		}
	} else if !slices.Contains([]int64{cannotExecute, notFound, execStep}, code) {
		return ""
	}
	if !path.IsAbs(own) {
		return ""
	}
	return own
}

var shells = []string{"sh", "bash", "dash", "ash", "env"}

// HasOwnerlessAddress reports whether a proxy or a current error names an address that is closed and that no workload is known to own.
func HasOwnerlessAddress(g *Graph) bool {
	orphan := func(l *Link) bool { return l.Reach == Closed && l.Owner == nil && !l.Backup }
	return slices.ContainsFunc(g.Workloads, func(w *Workload) bool {
		c := w.CurrentComplaint()
		if c != nil && (slices.ContainsFunc(c.Links, orphan) || (c.Links == nil && c.Peer == nil && wireIn(c.Text()) != "")) {
			return true
		}
		return w.Running && slices.ContainsFunc(w.Backends(), orphan)
	})
}

// MountsLoggedAsFull returns the mount points that a current error says are full.
func MountsLoggedAsFull(g *Graph) (paths []string) {
	for _, w := range g.Workloads {
		if c := w.CurrentComplaint(); c != nil && c.Kind == gen.FindingKindDiskFull {
			paths = append(paths, pick.Each(c.Mounts, func(m gen.Mount) string { return *cmp.Or(m.SameAs, &m.Path) })...)
		}
	}
	return paths
}

// SandboxSuspects returns the units whose sandbox may explain a fault: the first servers that fail, those with an error about a path,
// and those whose socket is missing.
func SandboxSuspects(g *Graph) []*Workload {
	units := pick.Where(g.Workloads, func(w *Workload) bool { return w.Service != nil })
	failing := pick.Where(units, func(w *Workload) bool { return w.CurrentComplaint() != nil || w.Crashed || w.NotListening() != nil })
	inquired := pick.Each(PathsToInspect(g), func(q PathToInspect) *Workload { return q.Of })
	servers := pick.Where(failing, func(w *Workload) bool { return w.Service.Type != "oneshot" && w.Proxy == nil })
	return pick.Distinct(slices.Concat(
		pick.AtMost(servers, limit.InspectedSandboxes),
		pick.Where(failing, func(w *Workload) bool { return slices.Contains(inquired, w) }),
		pick.Where(units, func(w *Workload) bool {
			return slices.ContainsFunc(w.Incoming, func(l *Link) bool { return l.Reach == Closed && l.Listener != nil && InTmp(l.Socket) })
		}),
	))
}

// InTmp reports whether a path is in a directory that PrivateTmp gives a unit its own copy of.
func InTmp(name string) bool { return IsUnder(name, "/tmp") || IsUnder(name, "/var/tmp") }

// Sandbox returns the settings that confine a unit. They are empty if they have not been read.
func (g *Graph) Sandbox(w *Workload) gen.Sandbox {
	return pick.First(g.Stack.Sandboxes, func(s gen.Sandbox) bool { return s.Unit == w.Name })
}
