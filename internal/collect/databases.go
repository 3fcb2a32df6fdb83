package collect

import (
	"context"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/database"
	"guardian/internal/pick"
	"guardian/internal/target"
	"guardian/internal/topology"
)

// Databases logs in to the database servers on the map, or only to the one with a name. The others are then only listed.
func (c *Collector) Databases(ctx context.Context, name *string) (gen.Databases, Result) {
	l, g := c.mapForLogins(ctx)
	found := gen.Databases{NotChecked: l.hiddenServers(g)}
	timeout := c.LogTimeout() * limit.DatabaseReadPercent / 100
	servers := g.DatabaseServers()
	found.Servers, _ = evidence.Each(ctx, servers, limit.DatabasesAtOnce,
		func(ctx context.Context, w *topology.Workload) (gen.DatabaseServer, error) {
			if name != nil && !classify.IsCalled(w.Subject, *name) {
				return gen.DatabaseServer{Subject: w.Subject}, nil
			}
			return l.readDatabase(ctx, g, w, timeout), nil
		})
	if slices.ContainsFunc(found.Servers, func(s gen.DatabaseServer) bool { return s.Obstacle != "" }) {
		l.findLockWaiters(ctx, g)
	}
	for i, s := range found.Servers {
		found.Servers[i].LockWaiters = l.lockWaitersOf(g.Workload(s.Subject))
	}
	for _, login := range c.Settings.Databases {
		if !slices.ContainsFunc(found.Servers, func(s gen.DatabaseServer) bool { return classify.IsCalled(s.Subject, login.Name) }) {
			found.Unmatched = append(found.Unmatched, login.Name)
		}
	}
	return found, l.result()
}

// mapForLogins makes the map, and returns it with the loader that its servers are dialled through.
func (c *Collector) mapForLogins(ctx context.Context) (*loader, *topology.Graph) {
	ctx, end := target.BatchReads(ctx, c.Files.Target)
	defer end()
	l := &loader{Collector: c}
	l.survey(ctx, evidence.Start(ctx, c.Processes.Read))
	g := l.addDormant(ctx, l.graph())
	settleClients(g, g.DatabaseServers())
	return l, g
}

// settleClients adds the owners of connections to the map, which must not change once servers are read side by side.
func settleClients(g *topology.Graph, servers []*topology.Workload) {
	if servers != nil {
		g.ClientWorkloads(servers[0])
	}
}

// A Database is a server on the map that can be logged in to, again and again.
type Database struct {
	gen.Subject
	Secrets func() *Secrets
	// LogIn gives the server's evidence, and a login that the caller closes. That is nil if the evidence has no report.
	LogIn func(context.Context) (gen.DatabaseServer, database.Conn)
}

// Database finds a server by its name.
func (c *Collector) Database(ctx context.Context, name string) (_ Database, found bool) {
	l, g := c.mapForLogins(ctx)
	w := pick.First(g.DatabaseServers(), func(w *topology.Workload) bool { return classify.IsCalled(w.Subject, name) })
	if w == nil {
		return Database{}, false
	}
	return Database{Subject: w.Subject, Secrets: l.result().Secrets, LogIn: func(ctx context.Context) (gen.DatabaseServer, database.Conn) {
		server := l.describeServer(g, w)
		if server.State != gen.DatabaseServerStateRunning {
			return server, nil
		}
		conn := l.logIn(ctx, g, w, &server)
		return server, conn
	}}, true
}

// readDatabase gives what a login shows of a server, and what the host shows without one.
func (l *loader) readDatabase(ctx context.Context, g *topology.Graph, w *topology.Workload, timeout time.Duration) gen.DatabaseServer {
	server := l.describeServer(g, w)
	if server.State != gen.DatabaseServerStateRunning {
		return server
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if conn := l.logIn(limited, g, w, &server); conn != nil {
		conn.AddDetails(limited, server.Report)
		conn.Close()
		nameClients(g, server.Report) // Redis lists its clients among the details
	}
	if greeting := g.DatabaseProbe(w); server.Reply.Outcome == "" && greeting != nil && l.Settings.Triage.Probe {
		ctx, cancel := context.WithTimeout(target.ForwardOnly(ctx), limit.ProbeGreetingTimeout)
		defer cancel()
		reply := greetings[greeting.Wire](ctx, l.dialer(*greeting))
		server.Reply.Outcome, server.Reply.Refusal = reply.Outcome, reply.Refusal
	}
	return server
}

func nameClients(g *topology.Graph, report *gen.DatabaseReport) {
	for i, s := range report.Sessions {
		report.Sessions[i].Client = g.ContainerAt(s.Client)
	}
}

// describeServer gives what the map knows of a server.
func (l *loader) describeServer(g *topology.Graph, w *topology.Workload) gen.DatabaseServer {
	server := gen.DatabaseServer{
		Subject: w.Subject, Product: productOf(w), State: stateOf(w), Connections: g.OpenConnections(w), MaxConnections: w.MaxConnections,
		Workloads: g.ClientWorkloads(w), ArchiverFails: w.ArchiverFails(),
		Port: pick.First(w.Listens, func(a gen.Address) bool { return a.Port != 0 }).Port,
	}
	if w.Within == nil {
		return server
	}
	server.Runtime = w.Within.Runtime
	server.Administrator = "root"
	if w.Engine == gen.EnginePostgres {
		server.Administrator = "postgres"
		for _, variable := range pick.OrZero(l.workload(w.Subject)).launch.Environment {
			if role, isSet := strings.CutPrefix(variable, "POSTGRES_USER="); isSet && role != "" {
				server.Administrator = role
			}
		}
	}
	return server
}

func productOf(w *topology.Workload) gen.DatabaseServerProduct {
	names := append(pick.Each(w.Processes, func(p gen.Process) string { return p.Process }), w.Name, pick.OrZero(w.Container).Image)
	switch {
	case w.Engine == gen.EnginePostgres:
		return gen.DatabaseServerProductPostgresql
	case w.Engine == gen.EngineRedis:
		return gen.DatabaseServerProductRedis
	case strings.Contains(strings.Join(names, " "), "mariadb"):
		return gen.DatabaseServerProductMariadb
	}
	return gen.DatabaseServerProductMysql
}

func stateOf(w *topology.Workload) gen.DatabaseServerState {
	switch {
	case w.Crashed:
		return gen.DatabaseServerStateFailed
	case pick.OrZero(w.Container).State == "paused":
		return gen.DatabaseServerStatePaused
	case w.Running:
		return gen.DatabaseServerStateRunning
	case pick.OrZero(w.Service).Wanted, pick.OrZero(w.Program).Wanted,
		slices.ContainsFunc(w.Incoming, func(l *topology.Link) bool { return l.From != nil && (l.From.Running || l.From.Crashed) }):
		return gen.DatabaseServerStateMissed
	}
	return gen.DatabaseServerStateStopped
}

// hiddenServers says what could keep a server off the map. A runtime that this user may not ask is only a detail, since the
// processes of a server in it show all the same.
func (l *loader) hiddenServers(g *topology.Graph) (gaps []gen.Unchecked) {
	for _, source := range []struct {
		area gen.UncheckedArea
		gap  *gen.Gap
	}{
		{gen.UncheckedAreaUnits, g.Services.Gap}, {gen.UncheckedAreaContainers, g.Containers.Gap},
		{gen.UncheckedAreaProcesses, g.Processes.Gap}, {gen.UncheckedAreaPorts, g.Ports.Gap},
	} {
		isRuntime := source.area == gen.UncheckedAreaContainers
		if source.gap == nil || (*source.gap == gen.GapMissing && (isRuntime || source.area == gen.UncheckedAreaUnits)) {
			continue
		}
		gap := gen.Unchecked{What: string(source.area), Why: classify.WhyUnread(*source.gap)}
		if !isRuntime || *source.gap != gen.GapDenied {
			gap.Area = &source.area
		}
		gaps = append(gaps, gap)
	}
	for _, runtime := range g.Containers.Unread {
		gaps = append(gaps, gen.Unchecked{What: runtime.Runtime, Why: classify.WhyUnread(runtime.Gap)})
	}
	for _, w := range g.Workloads {
		if !w.HasLogins() && slices.ContainsFunc(w.Processes, isServerProcess) {
			gaps = append(gaps, gen.Unchecked{
				What: "a server in " + w.Name, Area: new(gen.UncheckedAreaSubject),
				Why: "Its process runs there, but Guardian could not read how it is set up. " + classify.SeeDoctor,
			})
		}
	}
	return gaps
}

func isServerProcess(p gen.Process) bool {
	return slices.Contains([]string{"postgres", "postmaster", "mysqld", "mariadbd", "redis-server", "valkey-server"}, p.Process) &&
		!strings.Contains(p.Title, "[sentinel]")
}
