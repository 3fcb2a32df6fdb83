package classify

import (
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
)

// RestartLoop reports whether a service or container that is running now is in a loop of restarts.
func RestartLoop(restarts int64, upSeconds float64, t gen.Thresholds) bool {
	return restarts >= limit.RestartLoopRestarts && upSeconds < t.RestartLoopSeconds
}

// AwaitsRestart reports whether a unit has crashed and waits to be restarted. It is false for a job that Restart=always runs again
// after it has succeeded.
func AwaitsRestart(u gen.Unit) bool {
	return (u.SubState == "auto-restart" || u.SubState == "auto-restart-queued") && u.Result != "success"
}

// UnitFinding judges a unit by what systemd recorded of it.
func UnitFinding(u gen.Unit, t gen.Thresholds) gen.UnitFinding {
	f := gen.UnitFinding{Problem: true, Confidence: gen.UnitFindingConfidenceHigh}
	f.StartLimitHit = u.Result == gen.UnitFailureStartLimit.Result
	var what string
	broken := brokenDependencies(u)
	switch down := u.ActiveState == "inactive" || u.ActiveState == "failed" || UnitMissing(u); {
	case down && u.LoadState == "not-found":
		f.Kind, what = gen.UnitFindingKindNotFound, "has no unit file"
	case down && u.LoadState == "masked":
		f.Kind, what = gen.UnitFindingKindMasked, "is masked, so it cannot be started"
	case down && u.LoadState != "loaded":
		f.Kind, what = gen.UnitFindingKindBadUnitFile, "has a unit file that systemd cannot use"
	case u.ActiveState == "failed" || AwaitsRestart(u):
		row, detail := failureOf(u)
		f.Kind, what = row.Diagnosis, withDetail(row.Words, detail)
		f.Confidence = row.Confidence
		f.CrashLoop = AwaitsRestart(u)
	case down && len(broken) > 0:
		f.Kind, what = gen.UnitFindingKindDependencyFailed, "is not running, and it requires "+phrase.List(broken)
	case down && IdleReason(u) != "":
		f.Kind, what = gen.UnitFindingKindIdle, IdleReason(u)
		f.Problem = false
	case down:
		f.Kind, what = gen.UnitFindingKindStopped, "is stopped, and did not fail"
		f.Problem = u.FileState == "enabled"
	case u.UpSeconds != nil && RestartLoop(u.Restarts, *u.UpSeconds, t):
		f.Kind, what = gen.UnitFindingKindCrashLoop, "is running, but only just"
		f.CrashLoop, f.Confidence = true, gen.UnitFindingConfidenceLow
	case u.Restarts > 0 && u.ActiveState == "activating" && strings.HasPrefix(u.SubState, "start") && u.Type != "oneshot":
		f.Kind, what = gen.UnitFindingKindCrashLoop, "has ended, and is starting again"
		f.CrashLoop, f.Confidence = true, gen.UnitFindingConfidenceLow
	case u.ActiveState == "active":
		f.Kind, what = gen.UnitFindingKindRunning, "is active"
		f.Problem = false
	default:
		f.Kind, what = gen.UnitFindingKindChanging, "is "+u.ActiveState
		f.Problem = false
	}
	f.Summary, f.SuggestedFix = u.Name+" "+what+".", f.Kind.Meaning()
	if f.CrashLoop {
		f.Summary += " systemd keeps restarting it: " + phrase.Count(u.Restarts, "restart", "restarts") + " so far."
	}
	return f
}

// brokenDependencies describes the units that a unit requires and that have failed or cannot be loaded.
func brokenDependencies(u gen.Unit) (broken []string) {
	for _, d := range u.Dependencies {
		if d.Active == "failed" {
			broken = append(broken, d.Unit+", which has failed")
		} else if d.Load != "loaded" && d.Active != "active" {
			broken = append(broken, d.Unit+", which is "+d.Load)
		}
	}
	return broken
}

// IdleReason returns why a unit is inactive by design, or "".
func IdleReason(u gen.Unit) string {
	switch {
	case u.ConditionFailed || u.Result == "exec-condition":
		return "was skipped, because a condition of its unit file is not met"
	case len(u.TriggeredBy) > 0:
		return "is waiting to be started by " + phrase.List(u.TriggeredBy)
	case u.Type == "oneshot" && u.HasRun:
		return "is a job that has finished"
	case u.Type == "oneshot": // systemd forgets a finished job that nothing refers to
		return "is a job that is not running now"
	}
	return ""
}
