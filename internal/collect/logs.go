package collect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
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

// readLogs is the round after the probes. It reads more of the workloads behind a request that failed.
func (l *loader) readLogs(ctx context.Context, g *topology.Graph) {
	workloads, sites := topology.Suspects(g)
	suspects := pick.Each(workloads, func(w *topology.Workload) *mappedWorkload { return l.workload(w.Subject) })
	suspects = pick.Where(suspects, func(m *mappedWorkload) bool { return m != nil })
	if suspects != nil {
		ctx = target.Unbatched(ctx)
		_ = evidence.Sleep(ctx, limit.LogWritePause) // the reads that follow end with the context too
	}
	containers := evidence.Start(ctx, func(ctx context.Context) (none struct{}) {
		l.readContainerLogs(ctx, pick.Where(l.workloads, l.hasContainerLog), suspects)
		return none
	})
	onHost := pick.Where(suspects, func(m *mappedWorkload) bool { return m.container == nil })
	eachWorkload(ctx, pick.AtMost(onHost, limit.SuspectJournals), gen.StackOmissionsKindLog, l.readJournalAgain)
	containers()

	l.addNamedLogHolders()
	files := l.siteLogs(g, sites)
	eachWorkload(ctx, l.workloads, gen.StackOmissionsKindLog, func(ctx context.Context, m *mappedWorkload) {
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

func (l *loader) hasContainerLog(m *mappedWorkload) bool {
	return m.container != nil && (m.container.State == "running" || classify.ContainerTroubled(m.container.Container, l.Settings.Thresholds))
}

func (l *loader) readContainerLogs(ctx context.Context, workloads, suspects []*mappedWorkload) {
	if workloads == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, l.LogTimeout())
	defer cancel()
	containers := pick.Each(workloads, func(m *mappedWorkload) docker.Surveyed { return *m.container })
	read, err := l.Runtime.RawLogs(ctx, containers, func(c docker.Surveyed) int {
		isSuspect := slices.ContainsFunc(suspects, func(m *mappedWorkload) bool { return m.Subject == topology.ContainerSubject(c.Name) })
		if c.State != "running" || isSuspect {
			return limit.SuspectLogLines
		}
		return limit.ContainerLogLines
	})
	for i, m := range workloads {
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
func (l *loader) addNamedLogHolders() {
	for _, unit := range slices.Sorted(maps.Keys(l.Settings.Triage.Logs)) {
		if of := topology.UnitSubject(unit); l.workload(of) == nil {
			l.workloads = append(l.workloads, &mappedWorkload{Subject: of, view: l.hostView()})
		}
	}
}

// siteLogs returns, by workload, the logs that only matter for a site that may have failed: its own, and those of its PHP
// application.
func (l *loader) siteLogs(g *topology.Graph, sites []*topology.Site) map[gen.Subject][]string {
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

// scriptRunner returns the workload that would run the PHP scripts under a route's root, or nil.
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

// openLogs returns the files that an application's processes hold open and that are named like logs. A server has none here,
// since its settings name its logs.
func (l *loader) openLogs(m *mappedWorkload) (files []string) {
	if m.Engine != "" && m.Engine != gen.EngineWeb {
		return nil
	}
	for _, p := range m.processes {
		if details := l.table.Details[p.PID]; details != nil {
			files = slices.Concat(files, details.Outputs, details.Logs)
		}
	}
	return pick.AtMost(pick.Distinct(files), limit.WorkloadOpenLogs)
}

// readFiles adds the records of a workload's log files to those of its stream.
func (l *loader) readFiles(ctx context.Context, m *mappedWorkload, more []string) {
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
	since := m.logsFrom(l.Now())
	zone := l.zoneOf(ctx, m)
	type file struct {
		records []gen.JournalEntry
		err     error
	}
	files, failure := evidence.Each(ctx, patterns, limit.LogFilesAtOnce, func(ctx context.Context, pattern string) (f file, _ error) {
		f.records, f.err = logs.File(ctx, m.view, pattern, since, zone, l.usualFormat(ctx, m, pattern))
		return f, nil
	})
	records := slices.Clone(m.stream)
	seen := map[string]bool{}
	for i, f := range files {
		m.noteUnread(patterns[i], cmp.Or(f.err, failure), slices.Contains(named, patterns[i]))
		if len(f.records) > 0 && !seen[f.records[0].File] { // two patterns can match one file
			records = append(records, f.records...)
			seen[f.records[0].File] = true
		}
	}
	if m.Workload != nil {
		slices.SortStableFunc(records, func(a, b gen.JournalEntry) int { return stamp.Compare(a.Time, b.Time) })
		m.Log = records
	}
}

// proxyLogs returns the error and access logs of a proxy's sites, up to the limit, and notes how many that leaves out.
func (m *mappedWorkload) proxyLogs() []string {
	proxy := pick.OrZero(m.Proxy)
	access := pick.Distinct(pick.Each(proxy.Sites, func(s gen.Site) string { return s.AccessLog }))
	if rest := max(0, len(proxy.ErrorLogs)-limit.ProxySiteLogs) + max(0, len(access)-limit.ProxySiteLogs); rest > 0 {
		what := "The rest of its sites' logs, " + strconv.Itoa(rest) + " files,"
		m.omit(gen.StackOmissionsKindLog, gen.Omission{What: what, Gap: gen.GapTooLarge})
	}
	return slices.Concat(pick.AtMost(proxy.ErrorLogs, limit.ProxySiteLogs), pick.AtMost(access, limit.ProxySiteLogs))
}

// noteUnread notes a log that could not be read. One that does not exist counts only if Guardian's config names it, since a
// program may have logged nothing yet.
func (m *mappedWorkload) noteUnread(pattern string, err error, isNamed bool) {
	if err == nil {
		return
	}
	omission := gen.Omission{What: pattern, Gap: evidence.GapOf(err)}
	if isNamed {
		m.omit(gen.StackOmissionsKindNamedLog, omission)
	} else if !evidence.IsAbsent(err) {
		m.omit(gen.StackOmissionsKindLog, omission)
	}
}

func (c *Collector) zone(ctx context.Context) *time.Location {
	return cmp.Or(c.Files.Target.Login(ctx).Zone, time.UTC)
}

// zoneOf returns the time zone of the stamps in a workload's logs. A container has UTC, unless it sets TZ or mounts the host's
// zone.
func (l *loader) zoneOf(ctx context.Context, m *mappedWorkload) *time.Location {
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
	l := &loader{Collector: c}
	m := l.unitWorkload(examined)
	l.describe(ctx, m)
	l.readFiles(ctx, m, nil)
	return m.Log, nil
}

// dropOwnTraces takes out of a database's log what Guardian's greeting and its refused logins leave there, in this call or an
// earlier one. A client that is turned away in the same words says so in its own log.
func (l *loader) dropOwnTraces(ctx context.Context, m *mappedWorkload) {
	if m.Workload == nil || (m.Engine != gen.EngineMysql && m.Engine != gen.EnginePostgres) {
		return
	}
	traces := []string{"closed normally without authentication"}
	for _, user := range []string{"root", serviceUser, l.userName(ctx)} {
		traces = append(traces, "Access denied for user '"+user+"'@'localhost'")
		if user != "root" { // which on PostgreSQL logs in as the server's account
			traces = append(traces, `role "`+user+`" does not exist`)
		}
	}
	m.Log = pick.Where(m.Log, func(e gen.JournalEntry) bool {
		isTrace := slices.ContainsFunc(traces, func(trace string) bool { return strings.Contains(e.Message, trace) })
		return !isTrace || strings.Contains(e.Message, "password: YES")
	})
}
