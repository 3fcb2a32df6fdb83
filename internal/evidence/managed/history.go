package managed

import (
	"slices"
	"strconv"
	"time"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/stamp"
)

const (
	crashesInLoop = 3                // so many in a row are a loop
	steadyRun     = 10 * time.Minute // a run that lasts so long ends a row of crashes
	briefRun      = 3 * time.Second  // even a clean exit is a crash if it comes sooner
	restartWait   = 2 * time.Minute  // the longest that a manager is taken to wait before a restart
)

// A phase is the last thing that a manager logged of a program.
type phase int

const (
	phaseUnknown phase = iota
	phaseStarted
	phaseExited
	phaseGivenUp
	phaseStopped // on request
)

// A history is what a manager's log says of one process.
type history struct {
	phase            phase
	pid              int64 // as the manager sees it
	started, changed time.Time
	exitCode         *int64
	clean            bool            // its last exit was one that the manager expects
	crashes          []time.Duration // how long each of the latest runs in a row lasted
	firstCrash       time.Time
	said             string
}

func (h *history) start(at time.Time) {
	if h.phase == phaseGivenUp || h.phase == phaseStopped { // somebody has started it afresh
		h.crashes = nil
	}
	h.phase, h.started, h.changed = phaseStarted, at, at
}

func (h *history) exit(at time.Time, code *int64, clean bool) {
	if h.phase == phaseStopped {
		return
	}
	var lasted time.Duration
	if h.phase == phaseStarted {
		lasted = at.Sub(h.started)
	}
	isCrash := !clean || h.phase == phaseStarted && lasted < briefRun
	if !isCrash || lasted >= steadyRun {
		h.crashes = nil
	}
	if isCrash && h.crashes == nil {
		h.firstCrash = at
	}
	if isCrash {
		h.crashes = append(h.crashes, lasted)
	}
	h.phase, h.changed, h.exitCode, h.clean = phaseExited, at, code, clean
}

func (h *history) giveUp(at time.Time) { h.phase, h.changed = phaseGivenUp, at }

func (h *history) stop(at time.Time) {
	h.phase, h.changed, h.crashes, h.exitCode = phaseStopped, at, nil, nil
}

// loops tells whether a run that began then is one more in a row of crashes. It is not once it has lasted twice as long as they.
func (h *history) loops(began, now time.Time) bool {
	if len(h.crashes) < crashesInLoop {
		return false
	}
	// The first of the row may have been a long, healthy run. A log's times may be a second off.
	usual := max(slices.Max(h.crashes[len(h.crashes)-crashesInLoop+1:]), time.Second)
	return now.Sub(began) < 2*usual
}

// A sighting is what else is known of a process, beside its history.
type sighting struct {
	managerRuns bool
	runs        bool
	began       time.Time // if it runs
	restarts    bool      // its manager starts it again after its last exit
	now         time.Time
}

func (h *history) state(seen sighting) gen.ManagedProgramState {
	// The process list and the log are not read at one moment, so a program may be between two runs.
	isBetweenRuns := seen.now.Sub(h.changed) < restartWait && (h.phase == phaseStarted || h.phase == phaseExited && seen.restarts)
	switch {
	case seen.runs && h.phase != phaseGivenUp && h.loops(seen.began, seen.now):
		return gen.ManagedProgramStateLooping
	case seen.runs:
		return gen.ManagedProgramStateRunning
	case !seen.managerRuns:
		return gen.ManagedProgramStateStopped
	case isBetweenRuns && len(h.crashes) >= crashesInLoop-1:
		return gen.ManagedProgramStateLooping
	case isBetweenRuns:
		return gen.ManagedProgramStateRunning
	case h.phase == phaseGivenUp, h.phase == phaseExited && !h.clean:
		return gen.ManagedProgramStateFailed
	}
	return gen.ManagedProgramStateStopped
}

// describe fills in a program's state.
func (h *history) describe(p *gen.ManagedProgram, seen sighting) {
	if !seen.runs || seen.began.IsZero() {
		seen.began = h.started
	}
	p.State, p.ManagerRuns, p.Said = h.state(seen), seen.managerRuns, h.said
	p.StartedAt, p.ChangedAt = stamp.IfSet(seen.began), stamp.IfSet(h.changed)
	p.Restarts, p.ExitCode = int64(len(h.crashes)), h.exitCode
	switch p.State {
	case gen.ManagedProgramStateRunning:
		p.ChangedAt, p.ExitCode = p.StartedAt, nil
	case gen.ManagedProgramStateLooping:
		p.ChangedAt = stamp.IfSet(h.firstCrash)
	default:
		p.Restarts = max(0, p.Restarts-1) // the last crash was followed by none
	}
	if p.State == gen.ManagedProgramStateStopped && seen.managerRuns && h.phase == phaseExited { // it has finished
		p.Wanted = false
	}
}

// numberIf is nil for a text that is no number.
func numberIf(text string) *int64 {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil
	}
	return &number
}

// localTime reads the time at the start of a line of supervisord or PM2, which both write it without a zone.
func localTime(line string, zone *time.Location) time.Time {
	match := leadingTime().FindStringSubmatch(line)
	if match == nil {
		return time.Time{}
	}
	if zone == nil {
		zone = time.UTC
	}
	at, _ := time.ParseInLocation(time.DateTime, match[1]+" "+match[2], zone)
	return at
}

var leadingTime = lazy.Regexp(`^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:[.,]\d+)?)`)
