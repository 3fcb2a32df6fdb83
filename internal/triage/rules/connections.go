package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// turnedAway matches what a database tells a client when it is full. A client's own pool that is empty sounds much the same.
var turnedAway = lazy.Regexp(`(?i)too many (\w+ )?(clients|connections)|connection slots|max number of clients|` +
	`max_(user_)?connections|no more connections`)

// databasesAtClientLimit finds the databases at their limit of clients: by their own reply, by a count of their sessions, or by a client's
// error.
func databasesAtClientLimit(g *topology.Graph) []*Finding {
	const reserved = 3 // PostgreSQL keeps these for its superusers
	found := each(g, func(g *topology.Graph, w *topology.Workload) *Finding {
		r := w.Reply()
		counted := w.Engine == gen.EnginePostgres && w.MaxConnections > reserved && int64(len(g.Sessions(w))) >= w.MaxConnections-reserved
		if r.Refusal == gen.ReplyRefusalFull || counted || (w.Engine == gen.EngineMysql && r.MaxClients > 0 && r.Clients > r.MaxClients) {
			return atClientLimit(g, w)
		}
		return nil
	})
	for _, client := range g.Workloads {
		for _, c := range client.Complaints {
			if c.Kind != gen.FindingKindConnectionLimit || !turnedAway().MatchString(c.Text()) || (!c.Current() && !g.Recent(c.Time())) {
				continue
			}
			for _, server := range c.Servers() {
				if hasClients(g, server) && (server.Engine != gen.EngineRedis || server.Reply().MaxClients == 0) {
					found = append(found, atClientLimit(g, server).since(c.First))
				}
			}
		}
	}
	return found
}

func hasClients(g *topology.Graph, w *topology.Workload) bool {
	isConnected := func(l *topology.Listener) bool { return l.Connections+l.UnixConnections > 0 }
	return len(g.Sessions(w)) > 0 || slices.ContainsFunc(w.Listeners, isConnected)
}

// atClientLimit returns the finding of a database that is at its limit of clients.
func atClientLimit(g *topology.Graph, w *topology.Workload) *Finding {
	summary := named(w.Subject) + " is at its limit of clients, and turns new ones away."
	f := newFinding(gen.FindingKindConnectionLimit, critical, w.Subject, summary, showMap())
	if w.HasLogins() {
		f.Next = showDatabase(w)
	} else if l := pick.First(w.Ports(), func(l *topology.Listener) bool { return l.Namespace == "" && l.Socket == "" }); l != nil {
		f.Next = next.Call(gen.HostPortsName, gen.NextStepArguments{Port: &l.Port})
	}
	state := "It has " + phrase.Count(g.OpenConnections(w), "connection", "connections")
	if limit := cmp.Or(w.Reply().MaxClients, w.MaxConnections); limit > 0 {
		setting := "max_connections"
		if w.Engine == gen.EngineRedis {
			setting = "maxclients"
		}
		state += fmt.Sprintf(", and its %s is %d", setting, limit)
	}
	return f.fact(state).fact(topClientFact(g, w)).fact(topLoginFact(g.Sessions(w)))
}

// topClientFact returns a fact that names the workload with the most connections to a server, or "".
func topClientFact(g *topology.Graph, server *topology.Workload) string {
	if clients := g.ClientWorkloads(server); clients != nil {
		return fmt.Sprintf("%s holds %d of them", *clients[0].From, clients[0].Count)
	}
	return ""
}

// topLoginFact returns a fact that names the login with the most sessions, and counts those that are idle in a transaction. It is ""
// without sessions.
func topLoginFact(sessions []gen.Session) string {
	byLogin := map[string]int64{}
	idle := 0
	for _, s := range sessions {
		byLogin[s.User]++
		if s.IdleInTransaction {
			idle++
		}
	}
	user, count := highestCount(byLogin)
	if count == 0 {
		return ""
	}
	words := fmt.Sprintf("The login %s has %d", user, count)
	if idle > 0 {
		words += fmt.Sprintf(", and %d in all are idle in transaction", idle)
	}
	return words
}

// highestCount returns the name with the highest count. Of equals, it takes the first by name.
func highestCount(counts map[string]int64) (name string, count int64) {
	for _, other := range slices.Sorted(maps.Keys(counts)) {
		if counts[other] > count {
			name = other
			count = counts[other]
		}
	}
	return name, count
}
