package classify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
)

// SystemdDiagnose explains a unit's state from what systemd recorded and from the log of its latest run.
func SystemdDiagnose(u gen.Unit, j gen.Journal, _ gen.SystemdDiagnoseInput, t gen.Thresholds) gen.SystemdDiagnoseResult {
	result := gen.NewSystemdDiagnoseResult(t)
	result.Unit, result.Status, result.SubState, result.Result = u.Name, u.ActiveState, u.SubState, u.Result
	if missing(u) {
		result.Status = u.LoadState
	}
	result.ExitCode = apply(cmp.Or(u.ExitCode, u.Signal), func(n int64) string { return strconv.FormatInt(n, 10) })
	result.Logs, result.Context.Environment = strings.Join(shortLines(j.Entries), "\n"), "Withheld."
	for _, d := range u.Dependencies {
		result.Context.Dependencies = append(result.Context.Dependencies, d.Unit)
	}

	f := unitFinding(u, t)
	if f.Problem {
		result.Context.Logs = addLogCause(&f, u, j.Entries)
	}
	if problem := journalProblem(&j); problem != nil {
		result.Context.Logs, result.Limitations = *problem, append(result.Limitations, *problem)
	}
	result.Finding = f
	result.Synthesis = gen.SystemdDiagnoseSynthesis{
		Analysis: f.Summary, SuggestedFix: f.SuggestedFix, Confidence: string(f.Confidence), Note: "Made by rules. No model was used.",
	}
	return result
}

// addLogCause looks for the fault that the latest run stated, and returns the line that states it.
func addLogCause(f *gen.UnitFinding, u gen.Unit, entries []gen.JournalEntry) (proof string) {
	if c := lastClue(latestRun(f, u, entries)); c.found() && c.category != gen.LogCategoryUnknown {
		f.LogCategory, proof = &c.category, line(c.entry, "")
	}
	if f.StartLimitHit && f.Kind != gen.UnitFindingKindStartLimit {
		f.Summary += " systemd has given up restarting it."
	}
	if f.LogCategory != nil && f.Confidence == gen.UnitFindingConfidenceLow {
		f.Summary += " Its log says why. " + f.LogCategory.Meaning()
		f.SuggestedFix, f.Confidence = logRule(*f.LogCategory).SuggestedCheck, gen.UnitFindingConfidenceHigh
	}
	return proof
}

// latestRun picks the lines of a unit's latest run, or series of runs, and notes the start limit if they tell of it.
func latestRun(f *gen.UnitFinding, u gen.Unit, entries []gen.JournalEntry) []gen.JournalEntry {
	repeated := f.CrashLoop
	for i, e := range slices.Backward(entries) {
		// systemd keeps the result of the last crash when it gives up, so only its log tells of the start limit.
		if bySystemd(e) && strings.HasSuffix(e.Message, "Start request repeated too quickly.") && u.ActiveState == "failed" && sinceAttempt(e, u) {
			f.StartLimitHit, repeated = true, true
		}
		// A run that is one of a series may not have got as far as the fault.
		if !sinceAttempt(e, u) && (!repeated || (bySystemd(e) && strings.HasPrefix(e.Message, "Stopping "))) {
			return entries[i+1:]
		}
	}
	return entries
}

func sinceAttempt(e gen.JournalEntry, u gen.Unit) bool {
	return u.AttemptedAt == nil || e.Time >= *u.AttemptedAt
}
