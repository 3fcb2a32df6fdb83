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
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/evidence/setup"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// MapWithSecrets is Map for a caller that shows files. It also reads the workloads' files of secrets, and one more unit if
// it is given a name.
func (c *Collector) MapWithSecrets(ctx context.Context, unit string) Look {
	l := c.Map(ctx).made
	m := l.member(topology.UnitSubject(unit))
	if unit != "" && m == nil {
		if examined, err := c.System.ExamineOne(ctx, unit); err == nil && examined.LoadState != "not-found" {
			m = l.unitMember(examined)
			l.members = append(l.members, m)
		}
	}
	if m != nil && !m.described {
		l.describe(ctx, m)
	}
	sites := l.graph().Sites
	eachMember(ctx, l.members, gen.StackOmissionsKindConfig, func(ctx context.Context, m *member) { m.readSecretFiles(ctx, sites) })
	return l.result()
}

// Zone is that of the stamps in a workload's logs.
func (k Look) Zone(ctx context.Context, of gen.Subject) *time.Location {
	if m := k.made.member(of); m != nil {
		return k.made.zoneOf(ctx, m)
	}
	return k.made.zone(ctx)
}

// Readable lists the files of the look's workloads and those that the operator names. withholds tells a workload on the deny list.
// It also gives what keeps the list from being whole.
func (k Look) Readable(ctx context.Context, withholds func(gen.Subject) bool) (*readable.List, []gen.Omission) {
	return k.ReadableOf(ctx, func(gen.Subject) bool { return true }, withholds)
}

// ReadableOf is Readable for some workloads alone. Its list is good for the files' names and dates, and not for their text.
func (k Look) ReadableOf(ctx context.Context, wanted, withholds func(gen.Subject) bool) (*readable.List, []gen.Omission) {
	l := k.made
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
	sites := topology.Build(k.Scene).Sites
	members := pick.Where(l.members, func(m *member) bool { return m.described && wanted(m.Subject) })
	found, _ := evidence.Each(ctx, members, 16, func(ctx context.Context, m *member) (memberFiles, error) {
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

// sourceOmissions are the sources of workloads that are there and did not answer.
func (l *look) sourceOmissions() (omissions []gen.Omission) {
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
func (l *look) barOwnFiles(list *readable.List) {
	for _, c := range l.Settings.Triage.Certificates {
		list.Bars = append(list.Bars, barsOf(l.hostView(), gen.FileRefusalSecrets, c.Key)...)
	}
	if l.Settings.Host.Remote() {
		return
	}
	own := []string{l.Settings.File, l.Settings.SSHConfig}
	if store := l.Settings.Store; store != "" {
		list.Own, own = []string{filepath.Dir(store)}, append(own, store+"*")
	}
	list.Bars = append(list.Bars, barsOf(l.hostView(), gen.FileRefusalSystem, own...)...)
}

func barsOf(view evidence.View, why gen.FileRefusal, names ...string) []readable.Bar {
	return pick.Each(pick.Distinct(pick.Where(names, path.IsAbs)), func(name string) readable.Bar {
		return readable.Bar{Path: name, View: view, Why: why}
	})
}

// listedFiles are those of triage.files and triage.logs.
func (l *look) listedFiles(ctx context.Context) (entries []readable.Entry, omissions []gen.Omission) {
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
			if e.Path, e.Kind = name, readable.Config; readable.NamedLikeLog(name) {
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

type memberFiles struct {
	entries   []readable.Entry
	bars      []readable.Bar
	omissions []gen.Omission
}

// applicationConfig tells an application's config from its code and its .env, which are read for the map too.
var applicationConfig = lazy.Regexp(`(?:\.(?:conf|cfg|ini|toml|ya?ml)|(?:conf|config|gunicorn|puma)\.(?:py|rb))$`)

// containerLog is the file in which a runtime keeps a container's log. That is shown only through the runtime, which knows whose it is.
var containerLog = lazy.Regexp(`/[0-9a-f]{64}/.*\.log$`)

func (l *look) filesOf(ctx context.Context, m *member, sites []*topology.Site) (files memberFiles) {
	add := func(like readable.Entry, kind readable.Kind, names ...string) {
		for _, name := range pick.Distinct(pick.Where(names, path.IsAbs)) {
			like.Path, like.Kind = path.Clean(name), kind
			files.entries = append(files.entries, like)
		}
	}
	onHost, own := readable.Entry{Of: m.Subject, View: l.hostView()}, readable.Entry{Of: m.Subject, View: m.view}
	if m.container != nil {
		own.Inside = m.Name
	} else if under := pick.OrZero(pick.OrZero(m.program).Under); under.Type == gen.SubjectTypeContainer {
		own.Inside = under.Name
	}
	// A server's first process reads its configs. An application's files are known from any of its processes, and a program's logs
	// from its supervisord.
	workers := own
	workers.NamedBy = once(func(ctx context.Context) *gen.InspectionUser {
		return cmp.Or(l.userOf(ctx, m, readAccounts(ctx, m.view)), l.starter(ctx, m))
	})
	if own = workers; m.Engine != "" && m.Engine != gen.EngineWeb {
		own.NamedBy = once(func(ctx context.Context) *gen.InspectionUser { return l.starter(ctx, m) })
	}
	manager := own
	if pick.OrZero(m.program).Manager == gen.ManagedProgramManagerSupervisor {
		manager.NamedBy = once(func(ctx context.Context) *gen.InspectionUser { return l.starter(ctx, l.supervisorOf(m)) })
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
		if add(onHost, readable.UnitFile, unit.Paths...); err != nil {
			files.omissions = append(files.omissions, gen.Omission{What: "the unit file of " + m.Name, Gap: evidence.GapOf(err)})
		}
	}
	files.bars = barsOf(m.view, gen.FileRefusalSecrets, slices.Concat(m.environmentFiles, m.secretFiles(ctx), m.keyFiles())...)
	return files
}

// composeFiles are those that a container was made from. Compose 1 names them from the project's directory.
func composeFiles(labels map[string]string) (files []string) {
	for name := range strings.FieldsFuncSeq(labels["com.docker.compose.project.config_files"], func(r rune) bool { return r == ',' }) {
		if !path.IsAbs(name) {
			name = path.Join(labels["com.docker.compose.project.working_dir"], name)
		}
		files = append(files, name)
	}
	return files
}

// configFiles are those that its settings were read from, and PostgreSQL's rules for logins.
func (m *member) configFiles() []string {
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

func (m *member) keyFiles() []string {
	pairs := m.Certificates
	for _, site := range pick.OrZero(m.Proxy).Sites {
		pairs = slices.Concat(pairs, site.Certificates)
	}
	const most = 200 // a key is known by its content too
	return pick.AtMost(pick.Distinct(pick.Each(pairs, func(pair gen.KeyPair) string { return pair.Key })), most)
}

// roots are the directories whose PHP scripts it runs.
func (m *member) roots(sites []*topology.Site) (roots []string) {
	for _, site := range sites {
		for _, route := range site.Routes {
			if pick.OrZero(scriptRunner(route)).Subject == m.Subject {
				roots = append(roots, route.Root)
			}
		}
	}
	return pick.Distinct(roots)
}

func (m *member) siteLogs(sites []*topology.Site) []string {
	return slices.Concat(pick.Each(m.roots(sites), setup.PHPLogs)...)
}

// supervisorOf is a program's manager, or the program itself if that is not known.
func (l *look) supervisorOf(m *member) *member {
	return cmp.Or(l.member(pick.OrZero(m.program.Under)), m)
}

// starter is whom a workload's first process runs as, or would. It is nil for root.
func (l *look) starter(ctx context.Context, m *member) *gen.InspectionUser {
	stranger := &gen.InspectionUser{UID: -1} // may read what everyone may
	if len(m.processes) > 0 {
		if user, known := l.table.Details[m.processes[0].PID].User(ctx, l.Files); known {
			return &gen.InspectionUser{UID: user.ID, Groups: user.Groups}
		}
	}
	name, group := pick.OrZero(m.program).User, ""
	switch {
	case m.unit != nil && m.unit.Examined:
		name, group = m.unit.User, m.unit.Group
	case m.program == nil && m.container == nil:
		return stranger
	}
	if name == "" {
		return nil
	}
	return cmp.Or(readAccounts(ctx, m.view).user(name, group), stranger)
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
