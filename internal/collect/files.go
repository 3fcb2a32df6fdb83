package collect

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/evidence/setup"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// MapWithSecrets is Map for a caller that shows files. It also reads the workloads' files of secrets, and one more unit if
// it is given a name.
func (c *Collector) MapWithSecrets(ctx context.Context, unit string) Result {
	l := c.Map(ctx).loader()
	m := l.workload(topology.UnitSubject(unit))
	if unit != "" && m == nil {
		if examined, err := c.System.ExamineOne(ctx, unit); err == nil && examined.LoadState != "not-found" {
			m = l.unitWorkload(examined)
			l.workloads = append(l.workloads, m)
		}
	}
	if m != nil && !m.described {
		l.describe(ctx, m)
	}
	sites := l.graph().Sites
	eachWorkload(ctx, l.workloads, gen.StackOmissionsKindConfig, func(ctx context.Context, m *mappedWorkload) {
		m.readSecretFiles(ctx, sites)
	})
	return l.result()
}

// Zone returns the time zone of the stamps in a workload's logs.
func (r Result) Zone(ctx context.Context, of gen.Subject) *time.Location {
	if m := r.loader().workload(of); m != nil {
		return r.loader().zoneOf(ctx, m)
	}
	return r.loader().zone(ctx)
}

// Readable lists the files of the workloads and those that the operator names, and what keeps that list from being whole.
// withholds reports whether a workload is on the deny list.
func (r Result) Readable(ctx context.Context, withholds func(gen.Subject) bool) (*readable.List, []gen.Omission) {
	return r.ReadableOf(ctx, func(gen.Subject) bool { return true }, withholds)
}

// ReadableOf is Readable for some workloads alone. Its list is good for the files' names and dates, and not for their text.
func (r Result) ReadableOf(ctx context.Context, wanted, withholds func(gen.Subject) bool) (*readable.List, []gen.Omission) {
	l := r.loader()
	var denied sync.Map
	list := &readable.List{Denied: func(unit string) bool {
		known, found := denied.Load(unit)
		if !found {
			known = withholds(topology.UnitSubject(unit))
			denied.Store(unit, known)
		}
		return known.(bool)
	}}
	l.barOwnFiles(list)
	listed, omissions := l.listedFiles(ctx)
	sites := topology.Build(r.Scene).Sites
	chosen := pick.Where(l.workloads, func(m *mappedWorkload) bool { return m.described && wanted(m.Subject) })
	found, _ := evidence.Each(ctx, chosen, limit.WorkloadsAtOnce, func(ctx context.Context, m *mappedWorkload) (workloadFiles, error) {
		return l.filesOf(ctx, m, sites), nil
	})
	for _, files := range found {
		listed = append(listed, files.entries...)
		list.Bars = append(list.Bars, files.bars...)
		omissions = append(omissions, files.omissions...)
	}
	list.Entries = listed
	for i, e := range listed {
		if e.Of.Name != "" && withholds(e.Of) {
			listed[i].Denied = true
			list.Bars = append(list.Bars, readable.Bar{Path: e.Path, View: e.View, Why: gen.FileRefusalDenied})
			if e.Kind.IsLog() {
				list.Bars = append(list.Bars, readable.Bar{Path: e.Path + "?*", View: e.View, Why: gen.FileRefusalDenied})
			}
		}
	}
	return list, append(omissions, l.sourceOmissions()...)
}

// sourceOmissions lists the sources of workloads that are there and did not answer.
func (l *loader) sourceOmissions() (omissions []gen.Omission) {
	add := func(what string, gap *gen.Gap) {
		if gap != nil && *gap != gen.GapMissing {
			omissions = append(omissions, gen.Omission{What: what, Gap: *gap})
		}
	}
	add("the files of units", l.scene.Services.Gap)
	add("the files of containers", l.scene.Containers.Gap)
	return omissions
}

// barOwnFiles bars Guardian's config and state, and the keys that its config names.
func (l *loader) barOwnFiles(list *readable.List) {
	for _, c := range l.Settings.Triage.Certificates {
		list.Bars = append(list.Bars, barsOf(l.hostView(), gen.FileRefusalSecrets, c.Key)...)
	}
	if l.Settings.Host.Remote() {
		return
	}
	own := []string{l.Settings.File, l.Settings.SSHConfig}
	if store := l.Settings.Store; store != "" {
		list.Own = []string{filepath.Dir(store)}
		own = append(own, store+"*")
	}
	list.Bars = append(list.Bars, barsOf(l.hostView(), gen.FileRefusalSystem, own...)...)
}

func barsOf(view evidence.View, why gen.FileRefusal, names ...string) []readable.Bar {
	return pick.Each(pick.Distinct(pick.Where(names, path.IsAbs)), func(name string) readable.Bar {
		return readable.Bar{Path: name, View: view, Why: why}
	})
}

// listedFiles returns the files that triage.files and triage.logs name.
func (l *loader) listedFiles(ctx context.Context) (entries []readable.Entry, omissions []gen.Omission) {
	for _, pattern := range l.Settings.Triage.Files {
		e := readable.Entry{Path: path.Clean(pattern), Kind: readable.Log, View: l.hostView(), Listed: true}
		if readable.NamedLikeLog(e.Path) {
			entries = append(entries, e)
			continue
		}
		names, err := e.View.Glob(ctx, e.Path)
		if err != nil {
			omissions = append(omissions, gen.Omission{What: pattern, Gap: evidence.GapOf(err)})
		}
		for _, name := range names {
			e.Path = name
			e.Kind = readable.Config
			if readable.NamedLikeLog(name) {
				e.Kind = readable.Log
			}
			entries = append(entries, e)
		}
	}
	for unit, patterns := range l.Settings.Triage.Logs {
		for _, pattern := range patterns {
			entries = append(entries, readable.Entry{
				Path: pattern, Kind: readable.Log, Of: topology.UnitSubject(unit), View: l.hostView(), Listed: true,
			})
		}
	}
	slices.SortStableFunc(entries, func(a, b readable.Entry) int { return cmp.Compare(a.Of.Name, b.Of.Name) })
	return entries, omissions
}

type workloadFiles struct {
	entries   []readable.Entry
	bars      []readable.Bar
	omissions []gen.Omission
}

// applicationConfig tells an application's config from its code and its .env, which are read for the map too.
var applicationConfig = lazy.Regexp(`(?:\.(?:conf|cfg|ini|toml|ya?ml)|(?:conf|config|gunicorn|puma)\.(?:py|rb))$`)

// containerLog is the file in which a runtime keeps a container's log. That is shown only through the runtime, which knows whose it is.
var containerLog = lazy.Regexp(`/[0-9a-f]{64}/.*\.log$`)

// filesOf lists a workload's configs and logs that may be shown, and its files of secrets, which may not.
func (l *loader) filesOf(ctx context.Context, m *mappedWorkload, sites []*topology.Site) (files workloadFiles) {
	add := func(like readable.Entry, kind readable.Kind, names ...string) {
		for _, name := range pick.Distinct(pick.Where(names, path.IsAbs)) {
			like.Path, like.Kind = path.Clean(name), kind
			files.entries = append(files.entries, like)
		}
	}
	onHost := readable.Entry{Of: m.Subject, View: l.hostView()}
	own := readable.Entry{Of: m.Subject, View: m.view}
	if m.container != nil {
		own.Inside = m.Name
	} else if under := pick.OrZero(pick.OrZero(m.program).Under); under.Type == gen.SubjectTypeContainer {
		own.Inside = under.Name
	}
	// A server's first process reads its configs. An application's files are known from any of its processes, and a program's logs
	// from its supervisord.
	workers := own
	workers.NamedBy = once(func(ctx context.Context) *gen.InspectionUser {
		return cmp.Or(l.userOf(ctx, m, readAccounts(ctx, m.view)), l.startingUser(ctx, m))
	})
	own = workers
	if m.Engine != "" && m.Engine != gen.EngineWeb {
		own.NamedBy = once(func(ctx context.Context) *gen.InspectionUser { return l.startingUser(ctx, m) })
	}
	manager := own
	if pick.OrZero(m.program).Manager == gen.ManagedProgramManagerSupervisor {
		manager.NamedBy = once(func(ctx context.Context) *gen.InspectionUser { return l.startingUser(ctx, l.supervisorOf(m)) })
	}

	proxy := pick.OrZero(m.Proxy)
	add(own, readable.Config, m.configFiles()...)
	add(own, readable.Log, slices.Concat(m.LogFiles, proxy.ErrorLogs, m.outputs)...)
	add(own, readable.AccessLog, pick.Each(proxy.Sites, func(s gen.Site) string { return s.AccessLog })...)
	add(workers, readable.Log, slices.Concat(slices.DeleteFunc(l.openLogs(m), containerLog().MatchString), m.siteLogs(sites))...)
	switch {
	case m.container != nil:
		add(onHost, readable.ComposeFile, composeFiles(m.container.Labels)...)
	case m.program != nil && m.program.Manager != gen.ManagedProgramManagerPm2:
		add(manager, readable.Config, m.program.Source)
		add(manager, readable.Log, m.managerLogs...)
	case m.unit != nil:
		unit, err := l.System.Files(ctx, m.Name)
		add(onHost, readable.UnitFile, unit.Paths...)
		if err != nil {
			files.omissions = append(files.omissions, gen.Omission{What: "the unit file of " + m.Name, Gap: evidence.GapOf(err)})
		}
	}
	files.bars = barsOf(m.view, gen.FileRefusalSecrets, slices.Concat(m.environmentFiles, m.secretFiles(ctx), m.keyFiles())...)
	return files
}

// composeFiles returns the files that a container was made from. Compose 1 names them from the project's directory.
func composeFiles(labels map[string]string) (files []string) {
	for name := range strings.FieldsFuncSeq(labels["com.docker.compose.project.config_files"], func(r rune) bool { return r == ',' }) {
		if !path.IsAbs(name) {
			name = path.Join(labels["com.docker.compose.project.working_dir"], name)
		}
		files = append(files, name)
	}
	return files
}

// configFiles returns the files that a workload's settings were read from, and PostgreSQL's rules for logins.
func (m *mappedWorkload) configFiles() []string {
	files := slices.Sorted(slices.Values(m.opened))
	switch m.Engine {
	case "", gen.EngineWeb:
		return pick.Where(files, applicationConfig().MatchString)
	case gen.EnginePostgres:
		if main := pick.First(files, func(name string) bool { return path.Base(name) == "postgresql.conf" }); main != "" {
			return append(files, path.Join(path.Dir(main), "pg_hba.conf"))
		}
	default:
	}
	return files
}

func (m *mappedWorkload) keyFiles() []string {
	pairs := m.Certificates
	for _, site := range pick.OrZero(m.Proxy).Sites {
		pairs = slices.Concat(pairs, site.Certificates)
	}
	return pick.AtMost(pick.Distinct(pick.Each(pairs, func(pair gen.KeyPair) string { return pair.Key })), limit.ProxyKeyFiles)
}

// roots returns the directories whose PHP scripts a workload runs.
func (m *mappedWorkload) roots(sites []*topology.Site) (roots []string) {
	for _, site := range sites {
		for _, route := range site.Routes {
			if pick.OrZero(scriptRunner(route)).Subject == m.Subject {
				roots = append(roots, route.Root)
			}
		}
	}
	return pick.Distinct(roots)
}

func (m *mappedWorkload) siteLogs(sites []*topology.Site) []string {
	return slices.Concat(pick.Each(m.roots(sites), setup.PHPLogs)...)
}

// once reads something at its first call, and gives the same from then on.
func once[T any](read func(context.Context) T) func(context.Context) T {
	var (
		first sync.Once
		value T
	)
	return func(ctx context.Context) T {
		first.Do(func() { value = read(ctx) })
		return value
	}
}
