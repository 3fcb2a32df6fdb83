// Package topology turns the evidence about a host into a map: its sites, their routes, the workloads behind them
// and what connects them. It also plans the probes, and says what to read next. It does no I/O and reads no clock.
package topology

import (
	"time"

	"guardian/gen"
	"guardian/internal/measure"
)

// A Scene is the evidence that was read of a host at one time. One that is only partly filled in gives the map that its parts show.
type Scene struct {
	Clock        gen.Clock
	Host         gen.HostSample
	Services     gen.Services
	Containers   gen.Containers
	Disks        gen.Disks
	Processes    gen.Processes
	Ports        gen.Ports
	Stack        gen.Stack
	Certificates gen.Certificates
	Upkeep       gen.Upkeep
	Checks       gen.Checks
	Release      gen.ReleaseReading
	Trends       gen.Trends
	Environment  gen.Environment
	Quiet        gen.Quiet
	Kernel       gen.Kernel
	Firewall     gen.Firewall
	Thresholds   gen.Thresholds
}

// A Graph is the map of a scene.
type Graph struct {
	Scene
	Now       time.Time
	Workloads []*Workload
	Listeners []*Listener
	Sites     []*Site
	Published []*Link // from the host to each port that a running container publishes

	outside     *Workload // stands for a client on the host, such as a visitor or a check
	workloads   map[gen.Subject]*Workload
	owners      map[int64]*Workload // by process
	ports       map[portKey][]*Listener
	probes      map[string]*gen.Probe
	inspections map[inspectionKey]*gen.Inspection
	edges       map[gen.Subject][]Edge
}

// Build makes the map. Each step uses those before it.
func Build(scene Scene) *Graph {
	g := &Graph{
		Scene: scene, Now: scene.Clock.Now.Time, outside: &Workload{Running: true},
		workloads: map[gen.Subject]*Workload{}, owners: map[int64]*Workload{}, ports: map[portKey][]*Listener{},
		probes: map[string]*gen.Probe{}, inspections: map[inspectionKey]*gen.Inspection{}, edges: map[gen.Subject][]Edge{},
	}
	for i, p := range scene.Stack.Probes {
		g.probes[Request{URL: p.URL, Wire: p.Wire, Address: p.Address}.Key()] = &scene.Stack.Probes[i]
	}
	for i, inspection := range scene.Stack.Inspections {
		g.inspections[inspectionKey{inspection.Of, inspection.Path}] = &scene.Stack.Inspections[i]
	}
	g.addWorkloads()
	g.addListeners()
	g.addLinks()
	g.addSites()
	g.moveRelayedRecords()
	g.addVisits()
	g.addLoggedVisits()
	g.addComplaints()
	g.addEdges()
	return g
}

// Recent reports whether something that the host's state cannot confirm is new enough to count.
func (g *Graph) Recent(at time.Time) bool {
	return measure.Decimal(g.Now.Sub(at).Seconds()) < g.Thresholds.RecentErrorSeconds
}

type inspectionKey struct {
	of   gen.Subject
	path string
}

// Inspection returns what was read about a path as a workload sees it, or nil.
func (g *Graph) Inspection(w *Workload, path string) *gen.Inspection {
	return g.inspections[inspectionKey{w.Subject, path}]
}
