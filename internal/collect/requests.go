package collect

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/logs"
	"guardian/internal/evidence/requests"
	"guardian/internal/pick"
	"guardian/internal/target"
	"guardian/internal/topology"
)

// haproxySyslog is where the rsyslog rule of HAProxy's packages puts its lines.
const haproxySyslog = "/var/log/haproxy.log"

// A RequestsQuery says whose requests to count.
type RequestsQuery struct {
	Site  string // empty for all
	Since time.Duration
	// Withholds reports whether a proxy's logs may not be shown.
	Withholds func(Result, gen.Subject) bool
}

// An accessLog is a log to read, or one of which it is already known why it cannot be.
type accessLog struct {
	requests.Log
	known gen.RequestLogReading
}

func unreadLog(name string, why gen.RequestLogReadingProblem) *accessLog {
	return &accessLog{known: gen.RequestLogReading{Name: name, Problem: &why}}
}

// Requests maps the host, and counts the requests in its proxies' access logs. The paths in them are folded, but not yet redacted.
func (c *Collector) Requests(ctx context.Context, q RequestsQuery) (gen.Requests, Result) {
	l := &loader{Collector: c}
	batched, end := target.BatchReads(ctx, c.Files.Target)
	l.survey(batched, evidence.Start(batched, c.Processes.Read))
	end()
	g := l.graph()
	mapped := l.result()
	now := c.Now()
	from := now.Add(-q.Since)

	served := pick.Where(g.Sites, (*topology.Site).TakesRequests)
	wanted := wantedSites(served, strings.ToLower(q.Site))
	var all []*accessLog
	for _, server := range pick.Distinct(pick.Each(wanted, func(s *topology.Site) *topology.Workload { return s.Server })) {
		found := l.accessLogsOf(ctx, server, wanted, from)
		if q.Withholds(mapped, server.Subject) {
			found = []*accessLog{unreadLog("the logs of "+server.Name, gen.RequestLogReadingProblemWithheld)}
		}
		for _, log := range found {
			log.known.Proxy = server.Name
			log.known.Engine = server.Engine
			log.known.Stopped = !server.Running
		}
		all = append(all, found...)
	}

	tally := requests.NewTally(from, now)
	budget := c.requestsBudget(ctx)
	readings, _ := evidence.Each(ctx, all, limit.AccessLogsAtOnce, func(ctx context.Context, log *accessLog) (gen.RequestLogReading, error) {
		if log.known.Problem != nil {
			return log.known, nil
		}
		r := tally.Read(ctx, log.Log, budget)
		r.Name = log.known.Name
		r.Proxy = log.known.Proxy
		r.Engine = log.known.Engine
		r.Stopped = log.known.Stopped
		r.Conditional = log.known.Conditional
		return r, nil
	})
	result := tally.Result()
	result.Logs = readings
	result.Omissions = proxyOmissions(g, wanted)
	result.KnownSites = pick.Distinct(pick.Each(served, func(s *topology.Site) string { return s.Name }))
	return result, mapped
}

// wantedSites returns the sites with a name, or with none all of them. It then leaves out a hop behind another proxy, whose
// requests that one has logged, unless no other site has a log.
func wantedSites(all []*topology.Site, name string) []*topology.Site {
	if name != "" {
		return pick.Where(all, func(s *topology.Site) bool { return s.Name == name || slices.Contains(s.Config.Names, name) })
	}
	outer := pick.Where(all, func(s *topology.Site) bool { return !s.Inner() })
	if slices.ContainsFunc(outer, func(s *topology.Site) bool { return len(s.Config.RequestLogs) > 0 }) {
		return outer
	}
	return all
}

// requestsBudget returns the time and the bytes that the count may take. It leaves some of the call's time for saying how far
// it got.
func (c *Collector) requestsBudget(ctx context.Context) *requests.Budget {
	bytes := int64(math.MaxInt64)
	if _, remote := c.Files.Target.(*target.SSH); remote {
		bytes = limit.SSHAccessLogBytes
	}
	allowed := c.LogTimeout() * limit.AccessLogTimePercent / 100
	if deadline, has := ctx.Deadline(); has {
		allowed = min(allowed, time.Until(deadline)*limit.AccessLogCallPercent/100)
	}
	return requests.NewBudget(time.Now().Add(allowed), bytes)
}

// proxyOmissions lists what was not read and could hide a proxy, a site or a log.
func proxyOmissions(g *topology.Graph, wanted []*topology.Site) (omissions []gen.Omission) {
	omissions = pick.Where([]gen.Omission{
		{What: "processes", Gap: pick.OrZero(g.Processes.Gap)},
		{What: "units", Gap: pick.OrZero(g.Services.Gap)},
		{What: "containers", Gap: pick.OrZero(g.Containers.Gap)},
	}, func(o gen.Omission) bool {
		return o.Gap != "" && o.Gap != gen.GapMissing && o.Gap != gen.GapNotConfigured
	})
	for _, w := range g.Workloads {
		matters := w.Sites == nil || slices.ContainsFunc(wanted, func(s *topology.Site) bool { return s.Server == w })
		if w.Proxy != nil && w.Running && matters { // a backend or a condition that Guardian cannot follow hides no log
			omissions = append(omissions, pick.Where(w.Proxy.Omissions, func(o gen.Omission) bool { return o.Gap != gen.GapUnsupported })...)
		}
	}
	return omissions
}

// accessLogsOf gives each log of a proxy that a wanted site writes to, once, with all the sites that share it.
func (l *loader) accessLogsOf(ctx context.Context, server *topology.Workload, wanted []*topology.Site, from time.Time) (all []*accessLog) {
	m := l.workload(server.Subject)
	sites := pick.Where(server.Sites, (*topology.Site).TakesRequests)
	var configured []gen.RequestLog
	for _, site := range sites {
		configured = append(configured, site.Config.RequestLogs...)
	}
	configured = pick.Distinct(configured)
	places, _ := evidence.Each(ctx, configured, limit.WorkloadsAtOnce, func(ctx context.Context, log gen.RequestLog) (*accessLog, error) {
		return l.locate(ctx, m, log, from), nil
	})
	byName := map[string]*accessLog{}
	zone := l.zoneOf(ctx, m)
	for _, site := range sites {
		isWanted := slices.Contains(wanted, site)
		serves := slices.ContainsFunc(site.Routes, func(r *topology.Route) bool { return !r.Fixed }) // and does not only redirect
		if isWanted && len(site.Config.RequestLogs) == 0 && serves {
			all = append(all, unreadLog(site.Name, gen.RequestLogReadingProblemUnlogged))
		}
		for _, config := range site.Config.RequestLogs {
			place := places[slices.Index(configured, config)]
			log := cmp.Or(byName[place.known.Name], place)
			byName[log.known.Name] = log
			log.Engine = server.Engine
			log.Zone = zone
			log.add(site, config, isWanted)
			if isWanted {
				all = append(all, log)
			}
		}
	}
	return pick.Distinct(all)
}

// add notes that a site writes to the log. The virtual hosts of one name are one site.
func (log *accessLog) add(site *topology.Site, config gen.RequestLog, isWanted bool) {
	log.Formats = pick.Distinct(append(log.Formats, config.Format))
	log.known.Conditional = log.known.Conditional || config.Conditional && isWanted
	at := slices.IndexFunc(log.Sites, func(s requests.Site) bool { return s.Name == site.Name })
	if at < 0 {
		at = len(log.Sites)
		log.Sites = append(log.Sites, requests.Site{Name: site.Name})
	}
	known := &log.Sites[at]
	known.Hosts = append(known.Hosts, site.Config.Names...)
	known.Wanted = known.Wanted || isWanted
}

// locate finds where the lines of a configured log end up.
func (l *loader) locate(ctx context.Context, m *mappedWorkload, log gen.RequestLog, from time.Time) *accessLog {
	file := func(name string, isMixed bool) *accessLog {
		return &accessLog{Log: requests.Log{View: m.view, File: name, Mixed: isMixed}, known: gen.RequestLogReading{Name: m.inside(name)}}
	}
	stream := func(name string, read requests.Stream) *accessLog {
		return &accessLog{Log: requests.Log{Stream: read, Mixed: true}, known: gen.RequestLogReading{Name: name}}
	}
	isOutput := log.To == gen.RequestLogToOutput
	switch {
	case log.To == gen.RequestLogToFile && !m.leadsToOutput(ctx, log.File):
		return file(log.File, false)
	case log.To == gen.RequestLogToFile:
		isOutput = true
	case log.To == gen.RequestLogToSyslog && m.Engine == gen.EngineHaproxy:
		if written, err := m.view.Stat(ctx, haproxySyslog); err == nil && written.Modified.After(from) {
			return file(haproxySyslog, true)
		}
	}
	switch {
	case isOutput && m.container != nil:
		return stream("the output of "+m.Name, func(ctx context.Context, since time.Time, visit func(time.Time, string) bool) (bool, error) {
			return l.Runtime.EachLine(ctx, *m.container, since, visit)
		})
	case isOutput && len(m.outputs) > 0:
		return file(m.outputs[0], true)
	case m.unit != nil && log.To != gen.RequestLogToElsewhere:
		return stream("the journal of "+m.Name, func(ctx context.Context, since time.Time, visit func(time.Time, string) bool) (bool, error) {
			return l.Journal.EachMessage(ctx, m.Name, since, visit)
		})
	}
	return unreadLog("a log of "+m.Name, gen.RequestLogReadingProblemElsewhere)
}

// leadsToOutput reports whether a log file is a link to standard output. The image of nginx has such links, and a user who may
// not look into the container cannot see them.
func (m *mappedWorkload) leadsToOutput(ctx context.Context, file string) bool {
	_, err := m.view.OnHost(ctx, file)
	if m.container != nil && m.view.Root == "" && err != nil {
		return file == "/var/log/nginx/access.log"
	}
	return logs.IsStream(ctx, m.view, file)
}

// inside names a file, with its container if it is in one.
func (m *mappedWorkload) inside(file string) string {
	if m.container != nil {
		return file + " in " + m.Name
	}
	return file
}
