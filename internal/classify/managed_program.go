package classify

import (
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
)

// A ProgramPhase is the last thing that supervisord, PM2 or a user's systemd logged about a program.
type ProgramPhase int

// The phases of a managed program.
const (
	ProgramUnknown ProgramPhase = iota // nothing was logged
	ProgramStarted
	ProgramExited
	ProgramGivenUp // the manager no longer restarts it
	ProgramStopped // on request
)

// A ProgramHistory follows the events that a manager logged about one process, and keeps its current row of crashes.
// The zero value is a program of which nothing was logged.
type ProgramHistory struct {
	Phase        ProgramPhase
	StartedAt    time.Time
	ChangedAt    time.Time // when it entered its phase
	ExitCode     *int64
	CleanExit    bool            // its last exit was one that the manager expects
	Crashes      []time.Duration // how long each run in the row lasted
	FirstCrashAt time.Time
}

// Start records that the program was started.
func (h *ProgramHistory) Start(at time.Time) {
	if h.Phase == ProgramGivenUp || h.Phase == ProgramStopped { // somebody has started it anew
		h.Crashes = nil
	}
	h.Phase = ProgramStarted
	h.StartedAt = at
	h.ChangedAt = at
}

// Exit records that the program ended. Even a clean exit is a crash if it comes very soon, and a long run ends a row of crashes.
func (h *ProgramHistory) Exit(at time.Time, code *int64, clean bool) {
	if h.Phase == ProgramStopped {
		return
	}
	var lasted time.Duration
	if h.Phase == ProgramStarted {
		lasted = at.Sub(h.StartedAt)
	}
	isCrash := !clean || h.Phase == ProgramStarted && lasted < limit.ProgramBriefRun
	if !isCrash || lasted >= limit.ProgramSteadyRun {
		h.Crashes = nil
	}
	if isCrash {
		if h.Crashes == nil {
			h.FirstCrashAt = at
		}
		h.Crashes = append(h.Crashes, lasted)
	}
	h.Phase = ProgramExited
	h.ChangedAt = at
	h.ExitCode = code
	h.CleanExit = clean
}

// GiveUp records that the manager will not restart the program again.
func (h *ProgramHistory) GiveUp(at time.Time) {
	h.Phase = ProgramGivenUp
	h.ChangedAt = at
}

// Stop records that the program was stopped on request, which ends a row of crashes.
func (h *ProgramHistory) Stop(at time.Time) {
	h.Phase = ProgramStopped
	h.ChangedAt = at
	h.Crashes = nil
	h.ExitCode = nil
}

// NearLoop reports whether the program is in a crash loop, or one crash short of it.
func (h *ProgramHistory) NearLoop() bool { return len(h.Crashes) >= limit.ProgramLoopCrashes-1 }

// A ProgramProcess is what the process list and the config say of a managed program, as opposed to its manager's log.
type ProgramProcess struct {
	ManagerRuns bool
	Runs        bool
	StartedAt   time.Time // if it runs
	WillRestart bool      // its manager starts it again after an exit such as its last
	Now         time.Time
}

// State returns whether the program is running, looping, failed or stopped.
func (h *ProgramHistory) State(process ProgramProcess) gen.ManagedProgramState {
	// The process list and the log are not read at one moment, so a program may be between two runs.
	isDueToRun := h.Phase == ProgramStarted || h.Phase == ProgramExited && process.WillRestart
	isBetweenRuns := isDueToRun && process.Now.Sub(h.ChangedAt) < limit.ProgramRestartWait
	switch {
	case process.Runs && h.Phase != ProgramGivenUp && h.continuesLoop(process.Now.Sub(process.StartedAt)):
		return gen.ManagedProgramStateLooping
	case process.Runs:
		return gen.ManagedProgramStateRunning
	case !process.ManagerRuns:
		return gen.ManagedProgramStateStopped
	case isBetweenRuns && h.NearLoop():
		return gen.ManagedProgramStateLooping
	case isBetweenRuns:
		return gen.ManagedProgramStateRunning
	case h.Phase == ProgramGivenUp, h.Phase == ProgramExited && !h.CleanExit:
		return gen.ManagedProgramStateFailed
	}
	return gen.ManagedProgramStateStopped
}

// continuesLoop reports whether the current run is likely one more in a crash loop. It is not once it has lasted clearly longer
// than the runs that crashed.
func (h *ProgramHistory) continuesLoop(lasted time.Duration) bool {
	if len(h.Crashes) < limit.ProgramLoopCrashes {
		return false
	}
	latest := h.Crashes[len(h.Crashes)-limit.ProgramLoopCrashes+1:] // the first of the row may have been a long, healthy run
	usual := max(slices.Max(latest), time.Second)                   // a log's times may be a second off
	return lasted < limit.ProgramLoopRecovery*usual
}
