package collect

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/proxy"
	"guardian/internal/evidence/proxy/apache"
	"guardian/internal/evidence/proxy/caddy"
	"guardian/internal/evidence/proxy/haproxy"
	"guardian/internal/evidence/proxy/nginx"
	"guardian/internal/evidence/proxy/traefik"
	"guardian/internal/evidence/setup"
	"guardian/internal/pick"
)

// describe reads what a workload's command, variables and configs say of it.
func (l *loader) describe(ctx context.Context, m *mappedWorkload) {
	l.findLaunch(ctx, m)
	activated := m.Listens // those of its socket unit
	m.Setup, m.configs = setup.Read(ctx, m.notingView(), m.launch)
	m.described = true
	if activated != nil {
		wire := pick.First(m.Listens, func(gen.Address) bool { return true }).Wire
		m.Listens = pick.Each(activated, func(a gen.Address) gen.Address {
			a.Wire = wire
			return a
		})
	}
	if m.unit != nil && len(m.launch.Command) > 0 {
		m.Paths = pick.Where([]string{m.launch.Directory, m.launch.Command[0]}, path.IsAbs)
	}
	omissions := m.Omissions
	m.Proxy = l.readProxy(ctx, m)
	if m.Proxy != nil {
		omissions = slices.Concat(omissions, m.Proxy.Omissions)
		for _, site := range m.Proxy.Sites {
			for _, address := range site.Listens {
				address.Source = ""
				m.Listens = append(m.Listens, address)
			}
		}
		m.Listens = pick.Distinct(m.Listens)
	}
	if m.container == nil || l.staysUp(m.container.Container) { // the files in a stopped container's image are never there to read
		m.omit(gen.StackOmissionsKindConfig, omissions...)
	}
}

// findLaunch joins how a workload is set to start with what its processes show.
func (l *loader) findLaunch(ctx context.Context, m *mappedWorkload) {
	switch {
	case m.container != nil:
		c := m.container
		m.launch = setup.Launch{Name: c.Image, Command: c.Command, Environment: c.Environment, Directory: c.Directory}
	case m.unit != nil:
		launch := m.unit.Launch
		var err error
		if !m.unit.Examined {
			launch, err = l.System.Launch(ctx, m.Name)
		}
		if err != nil {
			m.omit(gen.StackOmissionsKindConfig, gen.Omission{What: "its unit", Gap: evidence.GapOf(err)})
		}
		m.environmentFiles = launch.EnvironmentFiles
		m.launch = setup.Launch{Name: m.Name, Command: launch.Command, Environment: launch.Environment, Directory: launch.Directory}
	}
	m.launch.Titles = m.titles()
	if len(m.processes) == 0 {
		return
	}
	server := l.serverProcess(m)
	details := l.table.Details[server.PID]
	m.launch.Environment = slices.Concat(m.launch.Environment, details.Environment(ctx, l.Files))
	m.launch.Directory = cmp.Or(m.launch.Directory, server.Directory)
	if m.launch.Command == nil {
		m.launch.Command = details.Command
	}
	m.outputs = pick.Distinct(slices.Concat(m.outputs, details.Outputs))
}

// serverProcess returns the workload's process that listens on a port, or else the oldest. A manager's own programs are not
// its servers.
func (l *loader) serverProcess(m *mappedWorkload) gen.Process {
	if engine := setup.Engine(m.launch); engine == gen.EngineSupervisor || engine == gen.EnginePm2 {
		return m.processes[0]
	}
	listeners := l.listeners()
	return cmp.Or(pick.First(m.processes, func(p gen.Process) bool {
		return slices.ContainsFunc(listeners, func(listener gen.Listener) bool { return pick.OrZero(listener.Owner).PID == p.PID })
	}), m.processes[0])
}

// readProxy reads the config of a proxy. It is nil for any other workload.
func (l *loader) readProxy(ctx context.Context, m *mappedWorkload) *gen.Proxy {
	read := map[gen.Engine]func(context.Context, evidence.View, proxy.Launch) gen.Proxy{
		gen.EngineNginx: nginx.Read, gen.EngineApache: apache.Read, gen.EngineCaddy: caddy.Read, gen.EngineHaproxy: haproxy.Read,
		gen.EngineTraefik: func(ctx context.Context, view evidence.View, launch proxy.Launch) gen.Proxy {
			return traefik.Read(ctx, view, launch, l.labelled())
		},
	}[m.Engine]
	if read == nil {
		return nil
	}
	launch := proxy.Launch{Command: m.launch.Command, Environment: m.launch.Environment, Directory: m.launch.Directory}
	// A script may have started it with arguments that only its process shows.
	if master := pick.First(m.processes, func(p gen.Process) bool { return engineOf(p) == m.Engine }); master.PID != 0 {
		launch.Command = l.table.Details[master.PID].Command
	}
	config := read(ctx, m.notingView(), launch)
	config.NotEnabled = notEnabled(ctx, m.view, config)
	return &config
}

// notEnabled lists the operator's own files in Debian's sites-available, for a proxy that has only the default site.
func notEnabled(ctx context.Context, view evidence.View, config gen.Proxy) []string {
	isStock := func(file string) bool { return strings.Contains(path.Base(file), "default") }
	isOwn := func(site gen.Site) bool {
		passesOn := slices.ContainsFunc(site.Routes, func(r gen.SiteRoute) bool { return len(r.Backends) > 0 })
		return len(site.Names) > 0 || passesOn || !isStock(site.Source)
	}
	if len(config.Sites) == 0 || len(config.Omissions) > 0 || slices.ContainsFunc(config.Sites, isOwn) {
		return nil
	}
	files, _ := view.Glob(ctx, path.Join(path.Dir(config.Config), "sites-available/*")) // the config in use is whole without them
	return pick.Where(files, func(file string) bool { return !isStock(file) })
}

func engineOf(p gen.Process) gen.Engine { return setup.Engine(setup.Launch{Titles: []string{p.Title}}) }

// labelled returns the containers that Traefik routes to, or would if they ran. It leaves out a stopped one whose service runs
// anew.
func (l *loader) labelled() (containers []traefik.Container) {
	all := l.scene.Containers.Containers
	for _, m := range l.workloads {
		c := m.container
		if c == nil || c.OneOff && c.State != "running" {
			continue
		}
		runs := func(other gen.Container) bool { return other.Project == c.Project && other.State == "running" }
		replaced := slices.ContainsFunc(all, func(other gen.Container) bool { return runs(other) && other.Service == c.Service })
		missed := c.RestartPolicy != "no" || (c.Project != "" && slices.ContainsFunc(all, runs)) ||
			classify.ContainerTroubled(c.Container, l.Settings.Thresholds)
		if c.State == "running" || (missed && (c.Project == "" || !replaced)) {
			containers = append(containers, traefik.Container{
				Name: c.Name, Service: c.Service, Project: c.Project, Labels: c.Labels, Exposed: c.Exposed,
				Networks: pick.Each(c.Networks, func(n gen.ContainerNetworks) string { return n.Name }),
			})
		}
	}
	return containers
}
