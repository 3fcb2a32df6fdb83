package topology

import (
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/pick"
)

// restarters are the processes that start a program again when it ends, or wait between its runs.
var restarters = append([]string{
	"sleep", "tini", "docker-init", "dumb-init", "s6-svscan", "s6-supervise", "runsvdir", "runsv", "mysqld_safe",
}, shells...)

// InnerLoop returns the error of a program that keeps failing inside a container that stays up, or nil. The same error must have come
// several times, the next must not be overdue, and no process but its restarters may have lived through the last two.
func (w *Workload) InnerLoop(g *Graph) *Complaint {
	const fewest = limit.InnerLoopErrors
	isRestarter := func(p gen.Process) bool { return slices.Contains(restarters, p.Process) }
	if w.Container == nil || !w.Up() || len(w.Processes) == 0 || !isRestarter(w.Processes[0]) || len(w.Ports()) > 0 || len(w.Log) < fewest {
		return nil
	}
	records := w.logSince(w.StartedAt)
	clue := classify.BestClue(records)
	shape := classify.WithoutDigits(clue.Entry.Message)
	repeats := pick.Where(records, func(e gen.JournalEntry) bool { return classify.WithoutDigits(e.Message) == shape })
	times := pick.Each(repeats, timeOf)
	if clue.Weight < classify.Doubtful || (clue.Entry.Level == gen.JournalEntryLevelWarning && !clue.Stated) || len(times) < fewest {
		return nil
	}
	previous := times[len(times)-2]
	latest := times[len(times)-1]
	outlives := func(p gen.Process) bool { return !isRestarter(p) && g.Started(p).Before(previous) }
	if g.Now.Sub(latest) > 2*latest.Sub(previous)+2*time.Second || slices.ContainsFunc(w.Processes, outlives) {
		return nil
	}
	return &Complaint{Clue: clue, Stuck: true, Recurs: true, First: times[0]}
}
