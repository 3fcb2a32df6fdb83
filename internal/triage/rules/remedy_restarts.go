package rules

import (
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/lazy"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// When a start, a restart or a reload can help. The same program on the same files mostly fails in the same way again.

// onUnit returns the remedy that applies a verb of systemctl to a unit, by the given tool.
func onUnit(tool, verb string, w *topology.Workload) Remedy {
	return remedyOf(next.Call(tool, gen.NextStepArguments{Units: []string{w.Name}}), next.Command("sudo systemctl "+verb, w.Name))
}

// restartOf returns the remedy that restarts a unit or a container. Guardian has no action for any other workload.
func restartOf(w *topology.Workload) Remedy {
	switch w.Type {
	case gen.SubjectTypeUnit:
		return onUnit(gen.SystemdRestartName, "restart", w)
	case gen.SubjectTypeContainer:
		return remedyOf(next.Call(gen.DockerRestartName, gen.NextStepArguments{Container: &w.Name}), restart(w.Subject, w.Container))
	default:
		return Remedy{}
	}
}

func reloadRemedy(w *topology.Workload) Remedy {
	if w.Type == gen.SubjectTypeUnit {
		return onUnit(gen.SystemdReloadName, "reload", w)
	}
	return restartOf(w)
}

func startRemedy(g *topology.Graph, f *Finding, w *topology.Workload) Remedy {
	start := next.Call(gen.DockerStartName, gen.NextStepArguments{Containers: []string{w.Name}})
	switch c := w.Container; {
	case c != nil && c.State == "paused":
		return remedyOf(start, onContainer(c, "unpause"))
	case f.Kind == gen.FindingKindContainerStopped:
		return remedyOf(start, onContainer(c, "start"))
	case !f.Down || !startHelps(g, f, w):
		return Remedy{}
	case w.Type == gen.SubjectTypeUnit:
		return onUnit(gen.SystemdStartName, "start", w)
	}
	return restartOf(w)
}

// startHelps reports whether a workload that is down can be expected to stay up after a start.
func startHelps(g *topology.Graph, f *Finding, w *topology.Workload) bool {
	s := pick.OrZero(w.Service)
	c := pick.OrZero(w.Container)
	current := w.CurrentComplaint()
	ran, timed := runTime(w)
	switch {
	case w.Running, s.ActiveState == "activating", c.State == "restarting", s.ConditionFailed: // its manager is trying, or would not
		return false
	case !w.Crashed && !s.EndedItself, causeIsOver(g, current):
		return true
	case f.Kind == gen.FindingKindStartLimit, c.FailedToStart:
		return false
	case f.Kind != gen.FindingKindOomKilled && wasKilled(w), timed && ran >= limit.ProvenRun: // not every start meets its error
		return true
	}
	return (!timed || ran >= limit.StartUpFailure) && (!statesError(w) || f.Kind == gen.FindingKindOomKilled)
}

// runTime returns how long the latest run of a workload that is down lasted.
func runTime(w *topology.Workload) (_ time.Duration, known bool) {
	began := w.StartedAt
	if w.Service != nil {
		began = stamp.OrZero(w.Service.AttemptedAt)
	}
	return w.StoppedAt.Sub(began), !began.IsZero() && !w.StoppedAt.IsZero()
}

// wasKilled reports whether a workload was ended from outside, and did not crash by itself.
func wasKilled(w *topology.Workload) bool {
	const kill, terminate, statusOfSignal = 9, 15, 128
	signal := pick.OrZero(pick.OrZero(w.Service).Signal)
	if w.Container != nil {
		signal = w.Container.ExitCode - statusOfSignal
	}
	return signal == kill || signal == terminate
}

// statesError reports whether a workload's log states an error for its present fault.
func statesError(w *topology.Workload) bool {
	return pick.OrZero(w.CurrentComplaint()).Weight == classify.Certain
}

// wasInUse matches the error of a bind that another listener stood in the way of. One for an address that the host lacks has no holder.
var wasInUse = lazy.Regexp(`(?i)in ?use|already (allocated|bound|taken|used)`)

// causeIsOver reports whether an error is about something outside the workload that is in order again.
func causeIsOver(g *topology.Graph, c *topology.Complaint) bool {
	switch pick.OrZero(c).Kind {
	case gen.FindingKindUpstreamDown:
		return c.Links != nil && !slices.ContainsFunc(c.Links, func(l *topology.Link) bool { return l.Reach != topology.Open })
	case gen.FindingKindDiskFull: // a disk that was still full would be the root
		return g.Disks.Gap == nil
	case gen.FindingKindPortTaken: // and so would the port's holder
		return g.Ports.Gap == nil && c.Wanted != nil && wasInUse().MatchString(c.Text())
	default:
		return false
	}
}

// faultyCheck matches the output of a health check that cannot be run, or that asks for a page which is not there.
var faultyCheck = lazy.Regexp(`(?i)not found|no such file|permission denied|\b40[134]\b`)

func restartRemedy(g *topology.Graph, f *Finding, w *topology.Workload) Remedy {
	helps := !f.Down
	switch f.Kind {
	case gen.FindingKindNotAnswering: // one that logs errors is not stuck, and a database that says why it is busy will finish
		helps = !statesError(w) && w.Reply().Refusal == ""
	case gen.FindingKindNotListening:
		helps = (lostSocket(g, w) && !sharesRuntimeDirectory(g, w)) || causeIsOver(g, w.CurrentComplaint())
	case gen.FindingKindContainerUnhealthy:
		helps = !w.Answering && !statesError(w) && !faultyCheck().MatchString(w.Container.HealthOutput)
	case gen.FindingKindWritesRefused:
		helps = isStrayReplica(g, w)
	case gen.FindingKindStaleNetwork:
		lender := g.Workload(topology.ContainerSubject(w.Container.Borrows))
		helps = lender != nil && lender.Up()
	case gen.FindingKindConnectionLimit, gen.FindingKindDescriptorLimit, gen.FindingKindTaskLimit:
		return limitRemedy(g, f, w)
	default:
	}
	if !helps {
		return Remedy{}
	}
	return restartOf(w)
}

// lostSocket reports whether a workload listens on a socket whose file has been deleted.
func lostSocket(g *topology.Graph, w *topology.Workload) bool {
	return slices.ContainsFunc(w.Incoming, func(l *topology.Link) bool {
		return l.Reach == topology.Closed && l.Listener != nil && !hidesSocket(g, w, l.Socket)
	})
}

// sharesRuntimeDirectory reports whether a unit and another have their sockets in one directory below /run. systemd deletes a
// RuntimeDirectory when either unit stops, so a restart would bring back one socket and take away the other.
func sharesRuntimeDirectory(g *topology.Graph, w *topology.Workload) bool {
	return w.Type == gen.SubjectTypeUnit && slices.ContainsFunc(w.Listeners, func(own *topology.Listener) bool {
		directory := runtimeDirectory(own.Socket)
		return directory != "" && slices.ContainsFunc(g.Listeners, func(other *topology.Listener) bool {
			return other.Workload != w && runtimeDirectory(other.Socket) == directory
		})
	})
}

// runtimeDirectory returns the name of the directory in /run that a socket is under, or "".
func runtimeDirectory(socket string) string {
	below, inRun := strings.CutPrefix(strings.TrimPrefix(socket, "/var"), "/run/")
	directory, _, inDirectory := strings.Cut(below, "/")
	if !inRun || !inDirectory {
		return ""
	}
	return directory
}

// limitRemedy returns the restart of the application that has used something up. A database or a proxy at its limit is the victim of its
// clients.
func limitRemedy(g *topology.Graph, f *Finding, w *topology.Workload) Remedy {
	isApplication := func(w *topology.Workload) bool { return w != nil && w.Up() && !w.IsDatabase() && w.Proxy == nil }
	clients := g.ClientWorkloads(w)
	if f.Kind == gen.FindingKindConnectionLimit && w.IsDatabase() && clients != nil && 2*clients[0].Count > g.OpenConnections(w) {
		w = pick.Only(g.Workloads, func(client *topology.Workload) bool { return client.Name == *clients[0].From })
	}
	if !isApplication(w) {
		return Remedy{}
	}
	return restartOf(w)
}
