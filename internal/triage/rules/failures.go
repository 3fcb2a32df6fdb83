package rules

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/unitname"
)

// failureWords spell out systemd's exit statuses.
var failureWords = map[gen.FindingKind]string{
	gen.FindingKindProgramMissing: " The program is missing, or cannot be run.",
	gen.FindingKindUserMissing:    " Its user or group does not exist.",
	gen.FindingKindPathMissing:    " A path that its unit file names does not exist.",
}

// unitFailure returns the finding of a unit that has failed or keeps crashing. Its kind comes from systemd's record, or else from its
// log.
func unitFailure(g *topology.Graph, w *topology.Workload) *Finding {
	s := w.Service
	state := classify.UnitFinding(s.Unit, g.Thresholds)
	run := classify.LatestRun(&state, s.Unit, w.Log)
	c := pick.OrZero(w.CurrentComplaint())
	timers := pick.Where(s.TriggeredBy, func(name string) bool { return unitname.Type(name) == "timer" })

	plain := plainFailureKind(s, state)
	gaveUp := ""
	if state.StartLimitHit && state.Kind != gen.UnitFindingKindStartLimit {
		gaveUp = " systemd has given up restarting it."
	}
	kind := recordedFailure(s, state, run)
	why := ""
	kill := fatalKill(g, w)
	if kind == "" && kill != nil {
		kind = gen.FindingKindOomKilled
	}
	switch {
	case kind == gen.FindingKindPathMissing && c.Kind == gen.FindingKindPermissionDenied:
		kind = c.Kind
		why = " " + c.Meaning()
	case kind != "":
		plain = kind
		why = failureWords[kind]
	case c.Known():
		kind = kindOf(w, &c, plain)
		why = " " + c.Meaning()
	case c.Weight < classify.Doubtful && g.Services.JournalGap == nil:
		kind, why = plain, " Its log names no known fault."
	default:
		kind = plain
	}
	if timers != nil {
		kind, plain = gen.FindingKindTimerJobFailed, gen.FindingKindTimerJobFailed
	}

	f := newFinding(kind, classify.CriticalIf(s.Type != "oneshot" && timers == nil), w.Subject, state.Summary+why+gaveUp,
		next.Call(gen.SystemdDiagnoseName, gen.NextStepArguments{Unit: &s.Name}))
	f.AsEffect = &Wording{plain, state.Summary + failureWords[plain] + gaveUp}
	f.since(w.StoppedAt).markDown(true).explainCrash(g, w, run)
	if timers != nil {
		f.fact("It is the job of " + phrase.List(timers))
		f.Next = next.Tool(gen.HostJobsName)
	}
	if stem, isSocket := strings.CutSuffix(s.Name, ".socket"); isSocket && s.Result == "service-start-limit-hit" {
		f.Via = append(f.Via, topology.Edge{To: topology.UnitSubject(stem + ".service"), Kind: gen.EdgeKindRequires, Basis: gen.BasisConfigured})
	}
	if kill != nil {
		f.explainKill(g, *kill)
	} else if kind == gen.FindingKindOomKilled && s.KillsRecorded && s.MemoryLimitBytes != nil {
		f.fact("Its memory limit is " + phrase.Bytes(*s.MemoryLimitBytes))
	}
	f.addSettings(w)
	return f
}

// plainFailureKind returns the kind of a failure whose cause is not known.
func plainFailureKind(s *gen.Service, state gen.UnitFinding) gen.FindingKind {
	switch {
	case state.StartLimitHit:
		return gen.FindingKindStartLimit
	case state.CrashLoop && s.Restarts > 0:
		return gen.FindingKindCrashLoop
	}
	return gen.FindingKindUnitFailed
}

// kindOf returns the kind that a workload's error points to, if that kind's spec lets it be about such a workload.
func kindOf(w *topology.Workload, c *topology.Complaint, otherwise gen.FindingKind) gen.FindingKind {
	aboutAnother := []gen.FindingKind{
		"", gen.FindingKindNotAnswering, gen.FindingKindServiceErrors, gen.FindingKindWritesRefused, gen.FindingKindClientRefused,
	}
	if slices.Contains(aboutAnother, c.Kind) || !slices.Contains(classify.RuleOf(c.Kind).Subjects, w.Type) {
		return otherwise
	}
	return c.Kind
}

// explainCrash adds the error of a workload's latest run, the facts about the paths that it names, and the edges to what it names.
func (f *Finding) explainCrash(g *topology.Graph, w *topology.Workload, run []gen.JournalEntry) {
	c := w.CurrentComplaint()
	if c != nil {
		f.quote(w.Subject, c.Entry).Add(errorFacts(g, w, c)...)
	}
	f.quote(w.Subject, lastOwnRecord(run)).Add(programFacts(g, w)...).Add(hardeningFact(g, w)).pointAtFault(w)
	f.Via = append(g.Edges(w, c), g.UnmountedEdges(w.DataOnHost())...)
}

// lastOwnRecord returns the last record of a run that the program itself wrote, passing over those that only follow from an error.
func lastOwnRecord(run []gen.JournalEntry) gen.JournalEntry {
	own := pick.Where(run, func(e gen.JournalEntry) bool { return !classify.BySystemd(e) })
	for _, e := range slices.Backward(own) {
		if classify.ReadClue(e).Weight != classify.Aftermath {
			return e
		}
	}
	return pick.Last(own)
}

// recordedFailure returns the kind of failure that systemd's own record shows, or "" if it takes the service's log to tell.
func recordedFailure(s *gen.Service, state gen.UnitFinding, run []gen.JournalEntry) gen.FindingKind {
	const notExecutable, notFound, killedChild = 126, 127, 137
	says := func(words string) bool {
		return slices.ContainsFunc(run, func(e gen.JournalEntry) bool { return classify.BySystemd(e) && strings.Contains(e.Message, words) })
	}
	switch code := pick.OrZero(s.ExitCode); {
	case classify.FindingKindOf(state.Kind) != "":
		return classify.FindingKindOf(state.Kind)
	case code == notExecutable || code == notFound:
		return gen.FindingKindProgramMissing
	case len(s.EnvironmentFiles) > 0:
		return gen.FindingKindPathMissing
	case (code == killedChild && s.MemoryLimitBytes != nil && !s.KillsRecorded) || says("OOM killer"):
		return gen.FindingKindOomKilled
	case says("Watchdog timeout"): // for a service that has been restarted since
		return gen.FindingKindWatchdog
	}
	return ""
}

// addSettings adds the setting of the unit file that is at fault, if one is.
func (f *Finding) addSettings(w *topology.Workload) {
	s := w.Service
	settings := map[string]string{
		"EXEC":  "ExecStart=" + s.Program,
		"USER":  "User=" + s.User,
		"GROUP": "Group=" + s.Group,
		"CHDIR": "WorkingDirectory=" + s.Directory,
	}
	setting := settings[classify.SetupStep(pick.OrZero(s.ExitCode))]
	if len(s.EnvironmentFiles) > 0 {
		setting = "EnvironmentFile=" + s.EnvironmentFiles[0]
	}
	if setting != "" {
		f.Add(Fact{Text: setting, From: w.Subject})
		f.Next = next.Call(gen.SystemdCatUnitName, gen.NextStepArguments{Unit: &s.Name})
	}
}
