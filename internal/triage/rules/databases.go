package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// showDatabase is the call that looks inside a database.
func showDatabase(w *topology.Workload) gen.NextStep {
	if !w.HasLogins() {
		return showState(w.Subject)
	}
	return next.Call(gen.HostDatabasesName, gen.NextStepArguments{Database: &w.Name})
}

// databaseRefusals are what a database told its probe. A replica, a memory limit or a protected mode may be by design, and so
// is a fault only when a client fails on it.
func databaseRefusals(g *topology.Graph) []*Finding {
	return each(g, func(g *topology.Graph, w *topology.Workload) *Finding {
		r := w.Reply()
		f := newFinding(gen.FindingKindWritesRefused, critical, w.Subject, named(w.Subject), showDatabase(w))
		switch r.Refusal {
		case gen.ReplyRefusalUnsaved:
			return unsaved(g, w)
		case gen.ReplyRefusalReplica:
			f.Summary += " is a read-only replica, and refuses writes."
			if r.Primary != "" {
				f.fact(fmt.Sprintf("It follows %s, and its link to that is %s", r.Primary, map[bool]string{true: "up", false: "down"}[r.PrimaryUp]))
			}
		case gen.ReplyRefusalMemory:
			f.Summary += " is at its maxmemory of " + phrase.Bytes(r.MaxBytes) + " and evicts nothing, so it refuses writes."
		case gen.ReplyRefusalProtected:
			f.Kind, f.Summary = gen.FindingKindServiceErrors, f.Summary+" is in protected mode, and turns away clients from other addresses."
		case gen.ReplyRefusalLoading:
			f.Kind, f.Summary = gen.FindingKindNotAnswering, f.Summary+" is still loading its data."
		case gen.ReplyRefusalBusy:
			f.Kind, f.Summary = gen.FindingKindNotAnswering, f.Summary+" is blocked by a script that has not ended."
			return f.quote(w.Subject, gen.JournalEntry{Message: r.Said})
		default:
			return refusedWrites(w)
		}
		f.Role = IfCause
		if r.Refusal == gen.ReplyRefusalMemory && r.UsedBytes >= r.MaxBytes {
			f.Role, f.Severity = Always, warning
		} else if f.Kind == gen.FindingKindWritesRefused && !slices.ContainsFunc(g.Workloads, func(client *topology.Workload) bool { return cannotWrite(client, w) != nil }) {
			f.Severity = warning // so that a client which fails in silence is not blamed on it
		}
		return f
	})
}

// cannotWrite is a client's current complaint that a database refuses its writes, or nil.
func cannotWrite(client, db *topology.Workload) *topology.Complaint {
	return pick.First(client.Complaints, func(c *topology.Complaint) bool {
		return c.Kind == gen.FindingKindWritesRefused && (c.Peer == db || slices.ContainsFunc(c.Links, func(l *topology.Link) bool { return l.Owner == db }))
	})
}

// refusedWrites takes a client's word for it, for a database that tells a probe nothing without a password.
func refusedWrites(db *topology.Workload) *Finding {
	for _, client := range db.Clients {
		if c := cannotWrite(client, db); c != nil && c.Current() {
			f := newFinding(gen.FindingKindWritesRefused, critical, db.Subject, named(db.Subject)+" refuses the writes of "+client.Name+".", showDatabase(db))
			f.Role = IfCause
			return f.quote(client.Subject, c.Entry)
		}
	}
	return nil
}

// refusedClients take a client's word that a database turns it away, which a probe from here would not show.
func refusedClients(g *topology.Graph) (found []*Finding) {
	for _, client := range g.Workloads {
		c := pick.First(client.Complaints, func(c *topology.Complaint) bool { return c.Kind == gen.FindingKindClientRefused && c.Current() })
		if c == nil || client.IsDatabase() {
			continue
		}
		for _, db := range pick.Where(c.Servers(), (*topology.Workload).IsDatabase) {
			f := newFinding(gen.FindingKindClientRefused, critical, db.Subject, named(db.Subject)+" turns "+client.Name+" away.", showDatabase(db))
			f.Role = IfCause
			found = append(found, f.quote(client.Subject, c.Entry))
		}
	}
	return found
}

func unsaved(g *topology.Graph, w *topology.Workload) *Finding {
	reason := classify.BestClue(w.Log)
	f := newFinding(gen.FindingKindServiceErrors, critical, w.Subject, named(w.Subject)+" cannot save, and refuses writes.", showLog(w, reason.Entry))
	for _, m := range g.MountsOf(w.DataOnHost()) {
		f.Via = append(f.Via, topology.Edge{To: topology.MountSubject(*cmp.Or(m.SameAs, &m.Path)), Kind: gen.EdgeKindWrites, Basis: gen.BasisConfigured})
	}
	if reason.Kind != "" && reason.Kind != gen.FindingKindDiskFull && reason.Kind != gen.FindingKindMountReadOnly {
		f.Via = nil
	}
	if reason.Weight >= classify.Doubtful {
		f.quote(w.Subject, reason.Entry).Add(closerLook(g, w, &topology.Complaint{Clue: reason})...)
	}
	return f
}

// archiveFailure is PostgreSQL's latest record of an archive_command that failed.
func archiveFailure(w *topology.Workload) gen.JournalEntry {
	if w.Engine != gen.EnginePostgres {
		return gen.JournalEntry{}
	}
	return pick.Last(pick.Where(w.Log, func(e gen.JournalEntry) bool { return strings.Contains(e.Message, "archive command failed") }))
}

func failingArchives(g *topology.Graph) []*Finding {
	return each(g, func(_ *topology.Graph, w *topology.Workload) *Finding {
		if !w.ArchiverFails() {
			return nil
		}
		e := archiveFailure(w)
		f := newFinding(gen.FindingKindArchiveFailing, warning, w.Subject,
			named(w.Subject)+" cannot archive its WAL, so pg_wal grows until the disk is full.", showLog(w, e))
		return f.quote(w.Subject, e).since(e.Time.Time)
	})
}
