package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

func containers(g *topology.Graph) []*Finding { return each(g, containerState) }

// containerState returns the finding of a container that is paused, crashed, stopped, cut off or unhealthy, or nil.
func containerState(g *topology.Graph, w *topology.Workload) *Finding {
	switch c := w.Container; {
	case c == nil:
		return nil
	case c.State == "paused":
		return newFinding(gen.FindingKindNotAnswering, warning, w.Subject, named(w.Subject)+" is paused.", onContainer(c, "unpause"))
	case w.Crashed && (w.Running || c.State == "restarting" || !leftBehind(g, c)):
		return crashedContainer(g, w)
	case !w.Running:
		return stoppedContainer(g, w)
	case w.StaleNetwork:
		f := newFinding(gen.FindingKindStaleNetwork, critical, w.Subject, named(w.Subject)+" borrows the network of "+c.Borrows+
			", which has stopped or restarted since: it is alone in the old network namespace.", restart(w.Subject, c))
		return f.since(pick.OrZero(g.Workload(topology.ContainerSubject(c.Borrows))).StartedAt)
	case c.Health == "unhealthy":
		return unhealthyContainer(g, w)
	}
	return nil
}

func unhealthyContainer(g *topology.Graph, w *topology.Workload) *Finding {
	summary := named(w.Subject) + " runs, but fails its health check."
	f := newFinding(gen.FindingKindContainerUnhealthy, critical, w.Subject, summary, showState(w.Subject))
	f.quote(w.Subject, gen.JournalEntry{Identifier: "health check", Message: strings.TrimSpace(w.Container.HealthOutput)}).markDown(true)
	standing := pick.First(w.Complaints, func(c *topology.Complaint) bool { return c.Recurs || c.Latest })
	if c := cmp.Or(w.CurrentComplaint(), standing); c != nil {
		f.Add(Fact{Text: "It logs: " + c.Entry.Message, From: w.Subject})
		f.Via = g.Edges(w, c)
		f.Next = showLog(w, c.Entry)
	}
	return f
}

func crashedContainer(g *topology.Graph, w *topology.Workload) *Finding {
	c := w.Container
	kind := gen.FindingKindContainerCrashed
	what := fmt.Sprint("exited with status ", c.ExitCode)
	looping := classify.ContainerRestarting(*c, g.Thresholds)
	kill := fatalKill(g, w)
	switch {
	case c.OomKilled || kill != nil:
		kind, what = gen.FindingKindOomKilled, "was killed for using too much memory"
	case looping:
		kind, what = gen.FindingKindContainerRestartLoop, "keeps exiting"
	case c.FailedToStart:
		what = "could not start"
	case c.State != "exited":
		what = "is " + c.State
	}
	run := g.LatestRun(w)
	step := showLog(w, pick.Last(run))
	f := newFinding(kind, critical, w.Subject, named(w.Subject)+" "+what+".", step)
	f.AsEffect = &Wording{kind, f.Summary}
	if current := w.CurrentComplaint(); current != nil {
		f.Next = showLog(w, current.Entry)
		if current.Known() && !c.OomKilled && !exitsCleanly(w) {
			f.Summary += " " + current.Meaning()
		}
	}
	if c.FailedToStart {
		f.Next = showState(w.Subject)
	}
	if looping {
		f.fact(phrase.Count(c.Restarts, "restart", "restarts") + " so far")
	}
	if kill != nil {
		f.explainKill(g, *kill)
	} else if c.OomKilled && c.MemoryLimitBytes > 0 {
		f.fact("Its memory limit is " + phrase.Bytes(c.MemoryLimitBytes))
	}
	f.since(w.StoppedAt).since(stamp.OrZero(c.CreatedAt))
	if looping && exitsCleanly(w) { // a worker that runs again may end after some jobs by design
		f.fact("It exits with status 0, so its command ends or goes to the background")
		return f.quote(w.Subject, pick.Last(run)).markDown(!w.Running)
	}
	f.explainCrash(g, w, run)
	if len(w.Log) == 0 {
		f.Via = append(f.Via, fullLogDisk(g, c)...)
	}
	return f.markDown(!c.OneOff || looping)
}

// fullLogDisk returns an edge to the disk that holds a container's log, if that is full: the error could not be written there either.
func fullLogDisk(g *topology.Graph, c *gen.Container) []topology.Edge {
	full := pick.Where(g.MountsOf(pick.AtMost(c.Paths, 1)), func(m gen.Mount) bool { return topology.Full(m, g.Thresholds) })
	return pick.Each(full, func(m gen.Mount) topology.Edge {
		return topology.Edge{To: topology.MountSubject(m.Path), Kind: gen.EdgeKindWrites, Basis: gen.BasisInferred}
	})
}

// exitsCleanly reports whether a container's latest exit had the status 0 and came with no error.
func exitsCleanly(w *topology.Workload) bool {
	code := &w.Container.ExitCode
	if w.Running {
		code = w.Container.PreviousExitCode
	}
	return code != nil && *code == 0 && !w.Container.OomKilled && pick.OrZero(w.CurrentComplaint()).Weight < classify.Certain
}

// leftBehind reports whether a container that does not run was stopped on purpose, or crashed long ago.
func leftBehind(g *topology.Graph, c *gen.Container) bool {
	if c.RestartPolicy == "always" || c.RestartPolicy == "unless-stopped" {
		return c.State == "exited" && !c.FailedToStart
	}
	return c.RestartPolicy != "on-failure" && longAgo(g, c)
}

func longAgo(g *topology.Graph, c *gen.Container) bool {
	return c.FinishedAt != nil && measure.Decimal(g.Now.Sub(stamp.OrZero(c.FinishedAt)).Hours()) > g.Thresholds.CrashedContainerHours
}

// stoppedContainer returns the finding of a stopped container. It is reported if the container is meant to run beside the rest of its
// project, and otherwise only if something needs it.
func stoppedContainer(g *topology.Graph, w *topology.Workload) *Finding {
	c := w.Container
	live := pick.Where(g.Containers.Containers, func(other gen.Container) bool {
		return c.Project != "" && other.Project == c.Project && other.State == "running" && !other.OneOff
	})
	if c.OneOff || slices.ContainsFunc(live, func(other gen.Container) bool { return other.Service == c.Service }) {
		live = nil
	}
	restarts := c.RestartPolicy == "always" || c.RestartPolicy == "unless-stopped"
	needed := slices.ContainsFunc(live, func(other gen.Container) bool { return slices.Contains(other.DependsOn, c.Service) })

	summary := named(w.Subject) + " is stopped."
	if c.State == "created" {
		summary = named(w.Subject) + " was created and never started."
	}
	f := newFinding(gen.FindingKindContainerStopped, warning, w.Subject, summary, onContainer(c, "start"))
	if live != nil {
		f.fact("The rest of the project " + c.Project + " runs")
	}
	if !restarts && c.State != "created" {
		f.fact("Its restart policy is " + cmp.Or(c.RestartPolicy, "no") + ", so nothing starts it again after a reboot")
	}
	if current := w.CurrentComplaint(); current != nil {
		f.quote(w.Subject, current.Entry)
	}
	return f.since(w.StoppedAt).markDown(live != nil && (needed || (restarts && !longAgo(g, c))))
}
