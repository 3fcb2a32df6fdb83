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

// showDatabase returns the next step that shows the inside of a database.
func showDatabase(w *topology.Workload) gen.NextStep {
	if !w.HasLogins() {
		return showState(w.Subject)
	}
	return next.Call(gen.HostDatabasesName, gen.NextStepArguments{Database: &w.Name})
}

// databaseRefusals finds the databases that told their probe that they refuse clients or writes. A replica, a memory limit or a
// protected mode may be by design, and so is a fault only when a client fails on it.
func databaseRefusals(g *topology.Graph) []*Finding {
	return each(g, func(g *topology.Graph, w *topology.Workload) *Finding {
		r := w.Reply()
		f := newFinding(gen.FindingKindWritesRefused, critical, w.Subject, named(w.Subject), showDatabase(w))
		switch r.Refusal {
		case gen.ReplyRefusalUnsaved:
			return cannotSave(g, w)
		case gen.ReplyRefusalReplica:
			f.Summary += " is a read-only replica, and refuses writes."
			if r.Primary != "" {
				f.fact(primaryFact(r))
			}
		case gen.ReplyRefusalMemory:
			f.Summary += " is at its maxmemory of " + phrase.Bytes(r.MaxBytes) + " and evicts nothing, so it refuses writes."
		case gen.ReplyRefusalProtected:
			f.Kind = gen.FindingKindServiceErrors
			f.Summary += " is in protected mode, and turns away clients from other addresses."
		case gen.ReplyRefusalLoading:
			f.Kind = gen.FindingKindNotAnswering
			f.Summary += " is still loading its data."
		case gen.ReplyRefusalBusy:
			f.Kind = gen.FindingKindNotAnswering
			f.Summary += " is blocked by a script that has not ended."
			return f.quote(w.Subject, gen.JournalEntry{Message: r.Said})
		default:
			return refusedWrites(w)
		}
		f.Role = IfCause
		if r.Refusal == gen.ReplyRefusalMemory && r.UsedBytes >= r.MaxBytes {
			f.Role, f.Severity = Always, warning
		} else if f.Kind == gen.FindingKindWritesRefused && !anyClientCannotWrite(g, w) {
			f.Severity = warning // so that a client which fails in silence is not blamed on it
		}
		return f
	})
}

// primaryFact says which server a replica follows, and whether it reaches that.
func primaryFact(r gen.Reply) string {
	state := "down"
	if r.PrimaryUp {
		state = "up"
	}
	return fmt.Sprintf("It follows %s, and its link to that is %s", r.Primary, state)
}

func anyClientCannotWrite(g *topology.Graph, db *topology.Workload) bool {
	return slices.ContainsFunc(g.Workloads, func(client *topology.Workload) bool { return cannotWrite(client, db) != nil })
}

// cannotWrite returns a client's complaint that a database refuses its writes, or nil.
func cannotWrite(client, db *topology.Workload) *topology.Complaint {
	return pick.First(client.Complaints, func(c *topology.Complaint) bool {
		return c.Kind == gen.FindingKindWritesRefused && slices.Contains(c.Servers(), db)
	})
}

// refusedWrites returns the finding of a database that a client says refuses its writes, or nil. Without a password, a probe cannot see
// that.
func refusedWrites(db *topology.Workload) *Finding {
	for _, client := range db.Clients {
		if c := cannotWrite(client, db); c != nil && c.Current() {
			summary := named(db.Subject) + " refuses the writes of " + client.Name + "."
			f := newFinding(gen.FindingKindWritesRefused, critical, db.Subject, summary, showDatabase(db))
			f.Role = IfCause
			return f.quote(client.Subject, c.Entry)
		}
	}
	return nil
}

// refusedClients finds the databases that a client says turn it away, which a probe from here would not show.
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

// cannotSave returns the finding of a Redis that cannot save, and so refuses writes.
func cannotSave(g *topology.Graph, w *topology.Workload) *Finding {
	reason := classify.BestClue(w.Log)
	summary := named(w.Subject) + " cannot save, and refuses writes."
	f := newFinding(gen.FindingKindServiceErrors, critical, w.Subject, summary, showLog(w, reason.Entry))
	for _, m := range g.MountsOf(w.DataOnHost()) {
		disk := topology.MountSubject(*cmp.Or(m.SameAs, &m.Path))
		f.Via = append(f.Via, topology.Edge{To: disk, Kind: gen.EdgeKindWrites, Basis: gen.BasisConfigured})
	}
	if reason.Kind != "" && reason.Kind != gen.FindingKindDiskFull && reason.Kind != gen.FindingKindMountReadOnly {
		f.Via = nil
	}
	if reason.Weight >= classify.Doubtful {
		f.quote(w.Subject, reason.Entry).Add(errorFacts(g, w, &topology.Complaint{Clue: reason})...)
	}
	return f
}

// archiveFailure returns PostgreSQL's latest record of an archive_command that failed.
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
