package rules

import (
	"fmt"

	"guardian/gen"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

func programs(g *topology.Graph) []*Finding { return each(g, programState) }

// programState returns the finding of a managed program that has failed, is stopped or lacks linger, or nil.
func programState(g *topology.Graph, w *topology.Workload) *Finding {
	p := w.Program
	switch {
	case p == nil:
		return nil
	case p.Manager == gen.ManagedProgramManagerUser && !p.Lingers && p.Wanted && !w.Crashed && (!p.ManagerRuns || len(w.Incoming) > 0):
		return missingLinger(w)
	case w.Up():
		return nil
	case w.Crashed && p.ManagerRuns:
		return failedProgram(g, w)
	}
	f := newFinding(gen.FindingKindProgramStopped, warning, w.Subject, programInWords(p)+" is stopped.", startProgram(w))
	if !p.ManagerRuns {
		f.Summary = programInWords(p) + " is not running, and neither is its manager."
		f.Via = []topology.Edge{{To: pick.OrZero(p.Under), Kind: gen.EdgeKindRuns, Basis: gen.BasisConfigured}}
	} else if !p.Wanted {
		f.fact("Its manager is not set to start it")
	}
	f.quote(w.Subject, gen.JournalEntry{Message: p.Said})
	return f.since(w.StoppedAt).markDown(p.Wanted && p.ManagerRuns)
}

func programInWords(p *gen.Program) string {
	switch p.Manager {
	case gen.ManagedProgramManagerUser:
		return "The user unit " + p.Name + " of " + p.User
	case gen.ManagedProgramManagerPm2:
		return "The PM2 app " + p.Name
	default:
		return "The supervisor program " + p.Name
	}
}

func startProgram(w *topology.Workload) gen.NextStep {
	switch p := w.Program; {
	case w.Within != nil:
		return restart(topology.ContainerSubject(w.Within.Name), w.Within)
	case p.Manager == gen.ManagedProgramManagerUser:
		return next.Command(*next.Command("sudo systemctl --user -M", p.User+"@").Command+" start", p.Name)
	case p.Manager == gen.ManagedProgramManagerPm2 && !p.ManagerRuns:
		return next.Command(*next.Command("sudo -iu", p.User).Command + " pm2 resurrect")
	case p.Manager == gen.ManagedProgramManagerPm2:
		return next.Command(*next.Command("sudo -iu", p.User).Command+" pm2 start", p.Name)
	}
	return next.Command("sudo supervisorctl start", w.Name)
}

// missingLinger returns the finding of a user's unit that runs only while that user is logged in.
func missingLinger(w *topology.Workload) *Finding {
	p, state := w.Program, " is not running: "
	if w.Running {
		state = " will stop at the next logout: "
	}
	summary := programInWords(p) + state + "linger is off, so that user's systemd runs only during a login."
	f := newFinding(gen.FindingKindLingerMissing, warning, w.Subject, summary, next.Command("sudo loginctl enable-linger", p.User))
	if w.Running {
		f.Sites = []gen.Subject{}
	}
	f.Down = !w.Running
	return f
}

func failedProgram(g *topology.Graph, w *topology.Workload) *Finding {
	p, what := w.Program, "has failed"
	if p.State == gen.ManagedProgramStateLooping {
		what = "keeps exiting"
	}
	if p.ExitCode != nil {
		what += fmt.Sprint(", with status ", *p.ExitCode)
	}
	run := g.LatestRun(w)
	f := newFinding(gen.FindingKindProgramFailed, critical, w.Subject, programInWords(p)+" "+what+".", showLog(w, pick.Last(run)))
	f.AsEffect = &Wording{f.Kind, f.Summary}
	if c := w.CurrentComplaint(); c != nil {
		f.Next = showLog(w, c.Entry)
		if c.Known() {
			f.Summary += " " + c.Meaning()
		}
	}
	f.since(w.StoppedAt).markDown(true).explainCrash(g, w, run)
	if f.Quote == nil {
		return f.quote(w.Subject, gen.JournalEntry{Message: p.Said})
	}
	return f.Add(Fact{Text: p.Said, From: w.Subject})
}
