package managed

import (
	"cmp"
	"path"
	"strings"
	"time"

	"guardian/internal/classify"
	"guardian/internal/lazy"
)

// A supervisorLog follows the lines of supervisord.
type supervisorLog struct {
	programs  []supervisedProcess
	histories map[string]*history // by process name
	causes    map[string]string   // why a process could not be spawned
	hasLines  bool
}

func newSupervisorLog(programs []supervisedProcess) *supervisorLog {
	return &supervisorLog{programs: programs, histories: map[string]*history{}, causes: map[string]string{}}
}

// expectsProcess reports whether a program should have a process: it was last logged as started, or it starts by itself and the
// log does not mention it.
func (l *supervisorLog) expectsProcess(p supervisedProcess) bool {
	phase := l.historyOf(p.processName).Phase
	return phase == classify.ProgramStarted || phase == classify.ProgramUnknown && p.Wanted
}

// historyOf returns the history of a process, and adds it if it is new.
func (l *supervisorLog) historyOf(name string) *history {
	if l.histories[name] == nil {
		l.histories[name] = &history{}
	}
	return l.histories[name]
}

var (
	supervisorEvent = lazy.Regexp(`(?:^|(?:INFO|WARN|CRIT|ERRO) )((spawned|success|exited|gave up|stopped|spawnerr): '?([^\s']+)(.*))`)
	exitStatus      = lazy.Regexp(`exit status (\d+)`)
)

// read records the event in one line of the log.
func (l *supervisorLog) read(line string, at time.Time) {
	if strings.Contains(line, "supervisord started with pid") {
		clear(l.histories)
		clear(l.causes)
		l.hasLines = true
	}
	match := supervisorEvent().FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return
	}
	l.hasLines = true
	said := match[1]
	event := match[2]
	name := match[3]
	rest := match[4]
	if event == "spawnerr" {
		l.readSpawnError(said, at)
		return
	}
	h := l.historyOf(name)
	switch event {
	case "spawned":
		h.Start(at)
		delete(l.causes, name)
		if pid := parseNumber(rest[strings.LastIndexByte(rest, ' ')+1:]); pid != nil {
			h.pid = *pid
		}
	case "exited":
		var code *int64
		if status := exitStatus().FindStringSubmatch(rest); status != nil {
			code = parseNumber(status[1])
		}
		h.Exit(at, code, strings.Contains(rest, "; expected"))
	case "gave up":
		h.GiveUp(at)
		said = cmp.Or(l.causes[name], said) // only the earlier line says why
	case "stopped":
		h.Stop(at)
	}
	// In a loop, the exit says more than the start that follows it.
	if !h.NearLoop() || event != "spawned" && event != "success" {
		h.said = said
	}
}

// readSpawnError finds the programs that a line is about. Most such lines name only the command.
func (l *supervisorLog) readSpawnError(said string, at time.Time) {
	for _, p := range l.programs {
		isAbout := strings.Contains(said, "for '"+p.processName+"'")
		if command := p.Launch.Command; len(command) > 0 {
			isOnPath := !path.IsAbs(command[0]) && strings.Contains(said, "/"+command[0]+"'")
			isAbout = isAbout || isOnPath || strings.Contains(said, "'"+command[0]+"'")
		}
		h := l.historyOf(p.processName)
		if isAbout && p.Wanted && h.Phase != classify.ProgramStarted {
			h.Start(at)
			h.Exit(at, nil, false)
			h.said = said
			l.causes[p.processName] = said
		}
	}
}
