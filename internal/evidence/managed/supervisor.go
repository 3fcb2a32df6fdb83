package managed

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/setup"
	"guardian/internal/stamp"
)

// Supervisor lists the programs of one supervisord. The processes and the log are those of its unit or container.
// The log is used when supervisord keeps no file of its own, whose times are in the zone.
func Supervisor(
	ctx context.Context, view evidence.View, manager setup.Launch, processes []Process,
	log []gen.JournalEntry, now time.Time, zone *time.Location,
) (found Found) {
	daemon, managerRuns := findSupervisord(processes)
	if managerRuns {
		manager.Titles = append([]string{daemon.Title}, manager.Titles...)
	}
	config := found.readSupervisorConfig(ctx, view, manager)
	programs := config.processes()
	if len(programs) > limit.ProgramsPerManager {
		found.addOmission(programs[limit.ProgramsPerManager].Name+" and later programs", gen.GapTooLarge)
		programs = programs[:limit.ProgramsPerManager]
	}
	if programs == nil {
		return found
	}
	events := newSupervisorLog(programs)
	if name := config.logFile(); isStored(name) {
		text, err := view.Tail(ctx, name, limit.ProgramManagerLogBytes)
		for line := range strings.Lines(text) {
			events.read(line, localTime(line, zone))
		}
		if len(log) == 0 {
			found.omit(name, err)
		}
	}
	if !events.hasLines {
		for _, entry := range oldestFirst(log) {
			events.read(entry.Message, entry.Time.Time)
		}
	}

	var children []Process
	if managerRuns {
		children = childrenOf(daemon.PID, processes)
	}
	heads, unmatched := matchChildren(programs, children, events)
	for i, p := range programs {
		h := events.historyOf(p.processName)
		willRestart := isOn(p.autorestart) || !isOff(p.autorestart) && !h.CleanExit
		seen := classify.ProgramProcess{ManagerRuns: managerRuns, WillRestart: willRestart, Now: now}
		if head, runs := heads[i]; runs {
			seen.Runs = true
			seen.StartedAt = head.Started
			p.addProcesses(withDescendants(head, processes))
		} else if events.expectsProcess(p) {
			seen.Runs = len(unmatched) > 0 // it may be one of those
		}
		h.describe(&p.ManagedProgram, seen)
		found.add(p.Program)
	}
	return found
}

// oldestFirst returns a copy of some entries with the oldest first. Entries with the same time end up in the order in which they
// were written.
func oldestFirst(entries []gen.JournalEntry) []gen.JournalEntry {
	entries = slices.Clone(entries)
	if len(entries) > 1 && entries[0].Time.After(entries[len(entries)-1].Time.Time) {
		slices.Reverse(entries)
	}
	slices.SortStableFunc(entries, func(a, b gen.JournalEntry) int { return stamp.Compare(a.Time, b.Time) })
	return entries
}

// findSupervisord returns the process of supervisord itself. It passes over a shell or an init that only has supervisord in its
// command.
func findSupervisord(processes []Process) (daemon Process, runs bool) {
	for _, p := range processes {
		words := strings.Fields(p.Title)
		isPythonOrSupervisord := len(words) > 0 && (strings.HasPrefix(path.Base(words[0]), "python") || path.Base(words[0]) == "supervisord")
		isSupervisord := isPythonOrSupervisord && setup.Engine(setup.Launch{Titles: []string{p.Title}}) == gen.EngineSupervisor
		if isSupervisord && (!runs || p.PID == daemon.Parent) {
			daemon, runs = p, true
		}
	}
	return daemon, runs
}

// matchChildren returns the process of each program that runs, by the program's index, and the children that fit none.
// No one sign is enough: in a container the log has other PIDs, and servers overwrite their titles and environments.
func matchChildren(
	programs []supervisedProcess, children []Process, events *supervisorLog,
) (heads map[int]Process, unmatched []Process) {
	names := map[int64]string{}
	nameOf := func(child Process) string {
		if _, isRead := names[child.PID]; !isRead {
			names[child.PID] = variable(child.environment(), "SUPERVISOR_PROCESS_NAME")
		}
		return names[child.PID]
	}
	mayRun := func(p supervisedProcess, child Process) bool {
		return nameOf(child) == "" && events.expectsProcess(p)
	}
	// The most certain sign comes first.
	signs := []func(supervisedProcess, Process) bool{
		func(p supervisedProcess, child Process) bool {
			h := events.historyOf(p.processName)
			return h.Phase == classify.ProgramStarted && h.pid == child.PID
		},
		func(p supervisedProcess, child Process) bool { return nameOf(child) == p.processName },
		func(p supervisedProcess, child Process) bool {
			return mayRun(p, child) && len(p.Launch.Command) > 0 && strings.HasSuffix(child.Title, strings.Join(p.Launch.Command, " "))
		},
		func(p supervisedProcess, child Process) bool {
			engine := setup.Engine(p.Launch)
			return mayRun(p, child) && engine != "" && engine == setup.Engine(setup.Launch{Titles: []string{child.Title}})
		},
		func(p supervisedProcess, child Process) bool {
			apart := events.historyOf(p.processName).StartedAt.Sub(child.Started).Abs()
			return mayRun(p, child) && !child.Started.IsZero() && apart < limit.ProgramStartTolerance
		},
	}
	heads = map[int]Process{}
	for _, fits := range signs {
		for i, p := range programs {
			if _, isMatched := heads[i]; isMatched {
				continue
			}
			if j := slices.IndexFunc(children, func(child Process) bool { return fits(p, child) }); j >= 0 {
				heads[i] = children[j]
				children = slices.Delete(children, j, j+1)
			}
		}
	}
	return heads, slices.DeleteFunc(children, func(child Process) bool { return nameOf(child) != "" })
}
