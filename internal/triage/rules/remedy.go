package rules

import (
	"cmp"
	"fmt"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// A Remedy is what mends a root finding, whatever the policy allows. It is empty if nothing is known to.
type Remedy struct {
	Call    gen.NextStep // of an action's tool
	Command *string      // by which a person does the same
}

func remedyOf(call, byHand gen.NextStep) Remedy { return Remedy{call, byHand.Command} }

// RemedyFor returns the first remedy in the spec of a root's kind that the evidence allows.
func RemedyFor(g *topology.Graph, f *Finding) Remedy {
	of := cmp.Or(f.Culprit, f.Subject)
	w := cmp.Or(g.Workload(of), &topology.Workload{Subject: of})
	for _, way := range classify.RuleOf(f.Kind).Remedies {
		var r Remedy
		switch way {
		case gen.RemedyStart:
			r = startRemedy(g, f, w)
		case gen.RemedyRestart:
			r = restartRemedy(g, f, w)
		case gen.RemedyReload:
			r = reloadRemedy(w)
		case gen.RemedyEdit:
			r = editRemedy(g, f, w)
		case gen.RemedyCancel:
			r = cancelRemedy(g, f, w)
		case gen.RemedySpace:
			r = spaceRemedy(g, f)
		case gen.RemedyCache:
			r.Call = next.Call(gen.ExecuteEnvironmentFixName, gen.NextStepArguments{Action: new(classify.CacheFix)})
		case gen.RemedyRollback: // it takes the finding's change, which is read after the verdict
		}
		if r != (Remedy{}) {
			return r
		}
	}
	return Remedy{}
}

// cancelRemedy returns the remedy that stops a lock's blocker. One that works, such as a migration, may finish as long as no request
// fails.
func cancelRemedy(g *topology.Graph, f *Finding, db *topology.Workload) Remedy {
	b := f.Blocker
	if b == nil || (!b.Idle && f.Severity != critical) {
		return Remedy{}
	}
	arguments := gen.NextStepArguments{Database: &db.Name, Session: &b.Session}
	postgres, mysql := "pg_cancel_backend", "KILL QUERY"
	if b.Idle {
		arguments.End = new(true)
		postgres, mysql = "pg_terminate_backend", "KILL"
	}
	call := next.Call(gen.DatabaseCancelName, arguments)
	id := pick.First(g.SessionsByLogin(db), func(s gen.DatabaseSession) bool { return s.Identity == b.Session }).ID
	switch {
	case db.Within != nil: // its client and login are not known
		return Remedy{Call: call}
	case db.Engine == gen.EnginePostgres:
		return remedyOf(call, next.Command("sudo -u postgres psql -c", fmt.Sprintf("SELECT %s(%d)", postgres, id)))
	}
	return remedyOf(call, next.Command("sudo mysql -e", fmt.Sprint(mysql, " ", id)))
}
