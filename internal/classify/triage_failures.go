package classify

import (
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/unitname"
)

// recordedKinds are the failures that systemd itself explains.
var recordedKinds = map[gen.UnitFindingKind]gen.FindingKind{
	gen.UnitFindingKindOutOfMemory: gen.FindingKindOomKilled, gen.UnitFindingKindWatchdog: gen.FindingKindWatchdog,
	gen.UnitFindingKindTimeout: gen.FindingKindStartTimeout, gen.UnitFindingKindExecFailed: gen.FindingKindProgramMissing,
	gen.UnitFindingKindUserMissing: gen.FindingKindUserMissing, gen.UnitFindingKindDirectoryMissing: gen.FindingKindPathMissing,
}

// failureWords spell out systemd's exit statuses.
var failureWords = map[gen.FindingKind]string{
	gen.FindingKindProgramMissing: " The program is missing, or cannot be run.",
	gen.FindingKindUserMissing:    " Its user or group does not exist.",
	gen.FindingKindPathMissing:    " A path that its unit file names does not exist.",
}

func (t *triage) judgeFailure(s gen.Service, state gen.UnitFinding) {
	of, run := unitSubject(s.Name), latestRun(&state, s.Unit, s.Log)
	c := fatalClue(s.Unit, run)
	cause := t.behind(c, of, s.Workload)
	kind, why := failureKind(s, state, run), ""
	switch {
	case kind == gen.FindingKindPathMissing && c.kind == gen.FindingKindPermissionDenied:
		kind, why = c.kind, " "+c.meaning()
	case kind != "":
		why = failureWords[kind]
	case cause == nil && c.kind != "" && slices.Contains(findingRule(c.kind).Subjects, of.Type) && c.kind != gen.FindingKindNotAnswering && c.kind != gen.FindingKindServiceErrors:
		kind, why = c.kind, " "+c.meaning()
	case cause == nil && c.found():
		why = " " + c.meaning()
	case cause == nil && t.services.JournalGap == nil:
		why = " Its log names no known fault."
	}
	timers := filter(s.TriggeredBy, func(name string) bool { return unitname.Type(name) == "timer" })
	switch {
	case timers != nil:
		kind = gen.FindingKindTimerJobFailed
	case kind != "":
	case state.StartLimitHit:
		kind = gen.FindingKindStartLimit
	case state.CrashLoop && s.Restarts > 0:
		kind = gen.FindingKindCrashLoop
	default:
		kind = gen.FindingKindUnitFailed
	}
	if state.StartLimitHit && state.Kind != gen.UnitFindingKindStartLimit {
		why += " systemd has given up restarting it."
	}

	f := t.add(kind, criticalIf(s.Type != "oneshot" && timers == nil), of, state.Summary+why, call(gen.SystemdDiagnoseName, gen.NextStepArguments{Unit: &s.Name}))
	own := filter(run, func(e gen.JournalEntry) bool { return !bySystemd(e) })
	f.since(parseTime(s.ChangedAt)).quote(c.entry).quote(last(own)).down = &s.Workload
	if f.causedBy(cause); timers != nil {
		f.fact("It is the job of " + inWords(timers))
	}
	f.addSettings(s)
}

// failureKind is empty if it takes the service's own log to tell.
func failureKind(s gen.Service, state gen.UnitFinding, run []gen.JournalEntry) gen.FindingKind {
	const notExecutable, notFound, killedChild = 126, 127, 137
	says := func(words string) bool {
		return slices.ContainsFunc(run, func(e gen.JournalEntry) bool { return bySystemd(e) && strings.Contains(e.Message, words) })
	}
	switch code := orZero(s.ExitCode); {
	case recordedKinds[state.Kind] != "":
		return recordedKinds[state.Kind]
	case code == notExecutable || code == notFound:
		return gen.FindingKindProgramMissing
	case len(s.EnvironmentFiles) > 0:
		return gen.FindingKindPathMissing
	case (code == killedChild && s.MemoryLimitBytes != nil) || says("OOM killer"):
		return gen.FindingKindOomKilled
	case says("Watchdog timeout"): // for a service that has been restarted since
		return gen.FindingKindWatchdog
	}
	return ""
}

// fatalClue looks only at the last minute of a run. A process that a signal killed did not stop for anything it logged.
func fatalClue(u gen.Unit, run []gen.JournalEntry) clue {
	const abort = 6
	end := parseTime(u.ChangedAt)
	c := lastClue(filter(run, func(e gen.JournalEntry) bool {
		return u.ActiveState != "failed" || end.Sub(parseTime(&e.Time)) < time.Minute
	}))
	if u.Signal != nil && *u.Signal != abort && u.Result != "timeout" && c.kind != gen.FindingKindOomKilled && c.kind != gen.FindingKindDiskFull {
		return clue{}
	}
	return c
}

// addSettings names the line of the unit file that is at fault.
func (f *finding) addSettings(s gen.Service) {
	settings := map[string]string{"EXEC": "ExecStart=" + s.Program, "USER": "User=" + s.User, "GROUP": "Group=" + s.Group, "CHDIR": "WorkingDirectory=" + s.Directory}
	setting := settings[setupSteps[orZero(s.ExitCode)]]
	if len(s.EnvironmentFiles) > 0 {
		setting = "EnvironmentFile=" + s.EnvironmentFiles[0]
	}
	if setting != "" {
		f.fact(setting).Next = call(gen.SystemdCatUnitName, gen.NextStepArguments{Unit: &s.Name})
	}
}
