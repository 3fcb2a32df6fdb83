package collect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/logs"
	"guardian/internal/evidence/proxy"
	"guardian/internal/evidence/setup"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/target"
	"guardian/internal/topology"
)

const (
	containerLines = 100
	mostSuspects   = 24 // whose journals are read again
	mostSiteLogs   = 50 // of one proxy, besides those of its sites that fail
	// How long a hop gets to write down a request that it has already answered.
	logPause = 50 * time.Millisecond
)

// readLogs is the round after the probes. It reads more of the workloads behind a request that failed.
func (l *look) readLogs(ctx context.Context, g *topology.Graph) {
	workloads, sites := topology.Suspects(g)
	suspects := pick.Where(pick.Each(workloads, func(w *topology.Workload) *member { return l.member(w.Subject) }), func(m *member) bool { return m != nil })
	if suspects != nil {
		ctx = target.Unbatched(ctx)
		_ = evidence.Sleep(ctx, logPause) // the reads that follow end with the context too
	}
	containers := evidence.Start(ctx, func(ctx context.Context) (none struct{}) {
		l.readContainerLogs(ctx, pick.Where(l.members, l.hasContainerLog), suspects)
		return none
	})
	eachMember(ctx, pick.AtMost(pick.Where(suspects, func(m *member) bool { return m.container == nil }), mostSuspects), gen.StackOmissionsKindLog, l.readJournalAgain)
	containers()

	l.addNamedLogHolders()
	files := l.siteLogs(g, sites)
	eachMember(ctx, l.members, gen.StackOmissionsKindLog, func(ctx context.Context, m *member) {
		patterns := files[m.Subject]
		if slices.Contains(suspects, m) {
			patterns = append(patterns, l.openLogs(m)...)
			if len(m.processes) > 0 {
				m.MemoryKills = l.Processes.MemoryKills(ctx, l.table.Details[m.processes[0].PID])
			}
		}
		l.readFiles(ctx, m, patterns)
		l.dropOwnTraces(ctx, m)
		m.readSecretFiles(ctx, sites)
	})
}

func (l *look) hasContainerLog(m *member) bool {
	return m.container != nil && (m.container.State == "running" || classify.Troubled(m.container.Container, l.Settings.Thresholds))
}

func (l *look) readContainerLogs(ctx context.Context, members, suspects []*member) {
	if members == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, l.LogPatience())
	defer cancel()
	read, err := l.Runtime.RawLogs(ctx, pick.Each(members, func(m *member) docker.Surveyed { return *m.container }), func(c docker.Surveyed) int {
		if c.State != "running" || slices.ContainsFunc(suspects, func(m *member) bool { return m.Subject == topology.ContainerSubject(c.Name) }) {
			return suspectLines
		}
		return containerLines
	})
	for i, m := range members {
		log := docker.RawLog{Err: err}
		if i < len(read) {
			log = read[i]
		}
		if rewrite := l.usualFormat(ctx, m, ""); rewrite != nil {
			for j, e := range log.Entries {
				log.Entries[j].Message = rewrite(e.Message, e.Time.Time)
			}
		}
		m.setStream(logs.Fold(log.Entries))
		if log.Err != nil {
			m.omit(gen.StackOmissionsKindLog, gen.Omission{What: "its output", Gap: evidence.GapOf(log.Err)})
		}
	}
}

// addNamedLogHolders makes sure that each log which the config names is looked for, even if its unit does not run.
func (l *look) addNamedLogHolders() {
	for _, unit := range slices.Sorted(maps.Keys(l.Settings.Triage.Logs)) {
		if of := topology.UnitSubject(unit); l.member(of) == nil {
			l.members = append(l.members, &member{Subject: of, view: l.hostView()})
		}
	}
}

// siteLogs are the logs that only matter for a site that may have failed: its own, and those of its PHP application.
func (l *look) siteLogs(g *topology.Graph, sites []*topology.Site) map[gen.Subject][]string {
	files := map[gen.Subject][]string{}
	for _, site := range pick.Where(sites, func(s *topology.Site) bool { return s.Server != nil }) {
		server := site.Server.Subject
		files[server] = append(files[server], site.Config.ErrorLog)
		for _, route := range site.Routes {
			if slices.ContainsFunc(route.Visits, func(v *topology.Visit) bool { return v.Tried() && !v.Fails && topology.Suspect(v.Probe.Reply) }) {
				files[server] = append(files[server], site.Config.AccessLog)
			}
			if runner := scriptRunner(route); runner != nil && g.Workload(runner.Subject) != nil {
				files[runner.Subject] = append(files[runner.Subject], setup.PHPLogs(route.Root)...)
			}
		}
	}
	return files
}

// scriptRunner is the workload that would run the PHP scripts under a route's root, or nil.
func scriptRunner(route *topology.Route) *topology.Workload {
	if route.Root == "" || route.Site.Server == nil {
		return nil
	}
	if l := pick.First(route.Links, func(l *topology.Link) bool { return l.Wire == gen.WireFastcgi }); l != nil {
		return l.Owner
	}
	if len(route.Links) == 0 && route.Site.Server.Engine == gen.EngineApache {
		return route.Site.Server
	}
	return nil
}

// openLogs are the files that a workload's processes hold open and that are named like logs. A server's settings name its own.
func (l *look) openLogs(m *member) (files []string) {
	const most = 8
	if m.Engine != "" && m.Engine != gen.EngineWeb {
		return nil
	}
	for _, p := range m.processes {
		if details := l.table.Details[p.PID]; details != nil {
			files = slices.Concat(files, details.Outputs, details.Logs)
		}
	}
	return pick.AtMost(pick.Distinct(files), most)
}

// readFiles adds the records of a workload's log files to those of its stream.
func (l *look) readFiles(ctx context.Context, m *member, more []string) {
	var named, found []string
	if m.Type == gen.SubjectTypeUnit {
		named = l.Settings.Triage.Logs[m.Name]
	}
	if m.Workload != nil && (m.container == nil || l.hasContainerLog(m)) {
		found = slices.Concat(m.LogFiles, m.outputs, m.proxyLogs(), more)
	}
	patterns := pick.Distinct(pick.Where(slices.Concat(named, found), func(pattern string) bool { return pattern != "" }))
	if patterns == nil {
		return
	}
	since, zone := m.logsFrom(l.Now()), l.zoneOf(ctx, m)
	type file struct {
		records []gen.JournalEntry
		err     error
	}
	files, failure := evidence.Each(ctx, patterns, 8, func(ctx context.Context, pattern string) (f file, _ error) {
		f.records, f.err = logs.File(ctx, m.view, pattern, since, zone, l.usualFormat(ctx, m, pattern))
		return f, nil
	})
	records, seen := slices.Clone(m.stream), map[string]bool{}
	for i, f := range files {
		m.noteUnread(patterns[i], cmp.Or(f.err, failure), slices.Contains(named, patterns[i]))
		if len(f.records) > 0 && !seen[f.records[0].File] { // two patterns can match one file
			records, seen[f.records[0].File] = append(records, f.records...), true
		}
	}
	if m.Workload != nil {
		slices.SortStableFunc(records, func(a, b gen.JournalEntry) int { return stamp.Compare(a.Time, b.Time) })
		m.Log = records
	}
}

// proxyLogs are the error and access logs of a proxy's sites, as many as one look reads.
func (m *member) proxyLogs() []string {
	proxy := pick.OrZero(m.Proxy)
	access := pick.Distinct(pick.Each(proxy.Sites, func(s gen.Site) string { return s.AccessLog }))
	if rest := max(0, len(proxy.ErrorLogs)-mostSiteLogs) + max(0, len(access)-mostSiteLogs); rest > 0 {
		m.omit(gen.StackOmissionsKindLog, gen.Omission{What: "The rest of its sites' logs, " + strconv.Itoa(rest) + " files,", Gap: gen.GapTooLarge})
	}
	return slices.Concat(pick.AtMost(proxy.ErrorLogs, mostSiteLogs), pick.AtMost(access, mostSiteLogs))
}

// noteUnread passes over a log that does not exist, unless Guardian's config names it: a program may have logged nothing yet.
func (m *member) noteUnread(pattern string, err error, isNamed bool) {
	if omission := (gen.Omission{What: pattern, Gap: evidence.GapOf(err)}); err != nil && isNamed {
		m.omit(gen.StackOmissionsKindNamedLog, omission)
	} else if err != nil && !evidence.IsAbsent(err) {
		m.omit(gen.StackOmissionsKindLog, omission)
	}
}

func (c *Collector) zone(ctx context.Context) *time.Location {
	return cmp.Or(c.Files.Target.Login(ctx).Zone, time.UTC)
}

// zoneOf is that of the stamps in a workload's logs. A container has UTC, unless it is told otherwise or lent the host's.
func (l *look) zoneOf(ctx context.Context, m *member) *time.Location {
	if name, isSet := (proxy.Launch{Environment: m.launch.Environment}).Variable("TZ"); isSet {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone
		}
	}
	if m.view.Binds == nil || slices.ContainsFunc(m.view.Binds, func(b evidence.Bind) bool { return b.Destination == "/etc/localtime" }) {
		return l.zone(ctx)
	}
	return time.UTC
}

// OwnLog gives the records in a unit's own log files, as they are.
func (c *Collector) OwnLog(ctx context.Context, unit string) ([]gen.JournalEntry, error) {
	examined, err := c.System.ExamineOne(ctx, unit)
	if err != nil {
		return nil, err
	}
	l := &look{Collector: c}
	m := l.unitMember(examined)
	l.describe(ctx, m)
	l.readFiles(ctx, m, nil)
	return m.Log, nil
}
