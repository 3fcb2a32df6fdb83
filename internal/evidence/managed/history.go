package managed

import (
	"strconv"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/lazy"
	"guardian/internal/stamp"
)

// A history is what a manager's log says of one process. The readers of the logs record the events in it, and package classify
// decides what counts as a crash or a loop.
type history struct {
	classify.ProgramHistory
	pid  int64  // as the manager sees it
	said string // the line of the log that best explains its state
}

// describe fills in a program's state, and the times and counts that go with that state.
func (h *history) describe(p *gen.ManagedProgram, seen classify.ProgramProcess) {
	if !seen.Runs || seen.StartedAt.IsZero() {
		seen.StartedAt = h.StartedAt
	}
	p.State = h.State(seen)
	p.ManagerRuns = seen.ManagerRuns
	p.Said = h.said
	p.StartedAt = stamp.IfSet(seen.StartedAt)
	p.ChangedAt = stamp.IfSet(h.ChangedAt)
	p.Restarts = int64(len(h.Crashes))
	p.ExitCode = h.ExitCode
	switch p.State {
	case gen.ManagedProgramStateRunning:
		p.ChangedAt = p.StartedAt
		p.ExitCode = nil
	case gen.ManagedProgramStateLooping:
		p.ChangedAt = stamp.IfSet(h.FirstCrashAt)
	default:
		p.Restarts = max(0, p.Restarts-1) // no restart followed the last crash
	}
	hasFinished := p.State == gen.ManagedProgramStateStopped && seen.ManagerRuns && h.Phase == classify.ProgramExited
	if hasFinished {
		p.Wanted = false
	}
}

// parseNumber returns the number in a text, or nil if the text is none.
func parseNumber(text string) *int64 {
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
