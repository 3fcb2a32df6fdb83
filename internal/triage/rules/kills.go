package rules

import (
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/lazy"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// memoryKills finds the kills for memory that a workload outlived, and those of processes in no workload. A workload that a kill ended
// has its own finding.
func memoryKills(g *topology.Graph) []*Finding {
	found := each(g, outlivedKill)
	for _, kill := range g.Kernel.Kills {
		if g.Workload(topology.OwnerSubject(kill.Owner)) != nil && (kill.Unit != nil || kill.Container != nil) {
			continue
		}
		f := newFinding(gen.FindingKindOomKilled, warning, subject(gen.SubjectTypeProcess, kill.Process),
			"The kernel killed "+ownerInWords(kill.Owner)+" for memory.", processesBy(gen.HostProcessesInputSortMemory))
		if kill.Unit == nil && kill.Container == nil { // the log did not say whose it was
			f.YieldsTo = func(other *Finding) bool { return other.Kind == f.Kind && other.Subject.Type != gen.SubjectTypeProcess }
		}
		found = append(found, f.since(kill.Time.Time).explainKill(g, kill))
	}
	return found
}

// killsOf returns the kills of a workload's processes that the kernel has lately logged.
func killsOf(g *topology.Graph, w *topology.Workload) []gen.MemoryKill {
	return pick.Where(g.Kernel.Kills, func(kill gen.MemoryKill) bool { return topology.OwnerSubject(kill.Owner) == w.Subject })
}

// fatalKill returns the kill that came just before a workload's last end, or nil.
func fatalKill(g *topology.Graph, w *topology.Workload) *gen.MemoryKill {
	kill := pick.Last(pick.Where(killsOf(g, w), func(kill gen.MemoryKill) bool {
		return w.StoppedAt.Sub(kill.Time.Time).Abs() < limit.FatalKillWindow
	}))
	if kill.Time.IsZero() {
		return nil
	}
	return &kill
}

// explainKill adds facts that say whose memory ran out, and which process had it.
func (f *Finding) explainKill(g *topology.Graph, kill gen.MemoryKill) *Finding {
	victim := kill.Process
	if kill.HeldBytes > 0 {
		victim += ", which had " + phrase.Bytes(kill.HeldBytes)
	}
	switch {
	case kill.RanOut == gen.MemoryKillRanOutHost:
		f.fact("The host itself ran out of memory, and the kernel chose " + victim)
	case kill.LimitBytes > 0:
		f.fact("It met a memory limit of " + phrase.Bytes(kill.LimitBytes) + ", and the kernel chose " + victim)
	case kill.RanOut == gen.MemoryKillRanOutLimit:
		f.fact("It met a memory limit, and the kernel chose " + victim)
	}
	if other := kill.Largest; other != nil && kill.RanOut == gen.MemoryKillRanOutHost {
		owner := gen.Owner{PID: other.PID, Process: other.Process}
		if alive := g.Process(other.PID); alive.Process == other.Process {
			owner = alive.Owner
		}
		f.fact("The largest other process was " + ownerInWords(owner) + ", with " + phrase.Bytes(other.Bytes))
	}
	return f
}

// memoryLimitOf returns the memory limit of a workload's unit or container in bytes, or 0 if it has none.
func memoryLimitOf(w *topology.Workload) int64 {
	return max(pick.OrZero(w.Within).MemoryLimitBytes, pick.OrZero(pick.OrZero(w.Service).MemoryLimitBytes))
}

var killedWorker = lazy.Regexp(`(?i)signal 9|sigkill|\bkilled\b|exit(ed)? (with )?(code|status):? 137`)

// outlivedKill returns the finding of a workload that runs, and has had a process killed for memory. It is nil for any other.
func outlivedKill(g *topology.Graph, w *topology.Workload) *Finding {
	if !w.Up() {
		return nil
	}
	summary := "A process of " + w.Name + " was killed for memory."
	f := newFinding(gen.FindingKindOomKilled, warning, w.Subject, summary, processesBy(gen.HostProcessesInputSortMemory))
	if kills := killsOf(g, w); kills != nil {
		f.Summary = named(w.Subject) + " stays up, but the kernel kills its processes for running out of memory."
		f.fact(phrase.Count(len(kills), "kill", "kills") + " in the last " + phrase.Elapsed(limit.RecentLogTime)).since(kills[0].Time.Time)
		return f.explainKill(g, pick.Last(kills))
	}
	if w.MemoryKills > 0 {
		death := pick.Last(pick.Where(w.Log, func(e gen.JournalEntry) bool { return killedWorker().MatchString(e.Message) }))
		if g.Recent(death.Time.Time) {
			f.Summary = named(w.Subject) + " stays up, but the kernel kills its processes for running out of memory."
			f.fact(phrase.Count(w.MemoryKills, "kill", "kills")+" so far").quote(w.Subject, death)
			if allowed := memoryLimitOf(w); allowed > 0 {
				f.fact("Its memory limit is " + phrase.Bytes(allowed))
			}
			return f
		}
	}
	kill := pick.Last(pick.Where(w.Log, func(e gen.JournalEntry) bool {
		return classify.BySystemd(e) && strings.Contains(e.Message, "OOM killer")
	}))
	if kill.Message == "" {
		return nil
	}
	return f.since(kill.Time.Time)
}
