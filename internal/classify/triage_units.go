package classify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/unitname"
)

func (t *triage) service(name string) gen.Service {
	return firstOf(t.services.Units, func(s gen.Service) bool { return s.Name == name })
}

func (t *triage) judgeUnits() {
	for _, s := range t.services.Units {
		if !unitname.Fleeting(s.Name) && !missing(s.Unit) {
			t.judgeUnit(s)
		}
	}
	for _, s := range t.services.Units {
		t.judgeDependencies(s, nil)
	}
}

func (t *triage) judgeUnit(s gen.Service) {
	of, state := unitSubject(s.Name), unitFinding(s.Unit, t.Thresholds)
	switch down := s.ActiveState == "inactive"; {
	case t.find(of, gen.FindingKindDockerDown) != nil:
	case s.LoadState == "bad-setting" || s.LoadState == "error":
		f := t.add(gen.FindingKindBadUnitFile, criticalIf(s.ActiveState != "active"), of, s.Name+" has a unit file that systemd cannot use.", command("systemd-analyze verify", s.Name))
		complaints := filter(s.Log, func(e gen.JournalEntry) bool {
			return bySystemd(e) && e.Priority <= 3 && !strings.Contains(e.Message, "fatal error")
		})
		f.quote(last(complaints)).since(parseTime(new(last(complaints).Time))).down = &s.Workload
	case s.LoadState == "masked" && s.ActiveState != "active":
		if s.Wanted {
			t.masked(s)
		}
	case s.ActiveState == "failed" || (state.CrashLoop && !outlivedCrashes(s)):
		t.judgeFailure(s, state)
	case s.ReloadFailed && s.ActiveState == "active":
		f := t.add(gen.FindingKindConfigError, warning, of, s.Name+" failed to reload, and runs on its old configuration.", inspect(of))
		reload := last(filter(s.Log, func(e gen.JournalEntry) bool { return bySystemd(e) && strings.HasPrefix(e.Message, "Reloading") }))
		f.since(parseTime(&reload.Time)).quote(lastClue(filter(s.Log, func(e gen.JournalEntry) bool { return e.Time >= reload.Time })).entry)
	case s.ActiveState == "activating" && s.Type != "oneshot" && strings.HasPrefix(s.SubState, "start") && t.now.Sub(parseTime(s.AttemptedAt)) > 5*time.Minute:
		t.add(gen.FindingKindStartTimeout, warning, of, s.Name+" has been starting for "+Elapsed(t.now.Sub(parseTime(s.AttemptedAt)))+".", inspect(of)).
			since(parseTime(s.AttemptedAt)).quote(last(s.Log))
	case down && s.Wanted && !idle(s):
		t.stopped(s)
	}
}

// idle tells an inactive unit that is so by design. Packages enable services that exit when there is nothing to do.
func idle(s gen.Service) bool {
	packaged := !strings.HasPrefix(s.File, "/etc/") && !strings.HasPrefix(s.File, "/run/")
	return idleReason(s.Unit) != "" || (packaged && s.EndedItself && parseTime(s.ChangedAt).Sub(parseTime(s.AttemptedAt)) < time.Minute && len(s.Ports) == 0)
}

func (t *triage) masked(s gen.Service) *finding {
	f := t.add(gen.FindingKindUnitMasked, criticalIf(s.HasRun), unitSubject(s.Name), s.Name+" is masked, so nothing can start it.", command("sudo systemctl unmask", s.Name))
	f.since(parseTime(s.ChangedAt)).down = &s.Workload
	return f
}

func (t *triage) stopped(s gen.Service) *finding {
	what := "was stopped"
	if !s.HasRun {
		what = "has not been started"
	} else if s.EndedItself {
		what = "exited with status 0"
	}
	if s.Wanted {
		what = "is enabled, but " + what
	}
	f := t.add(gen.FindingKindUnitStopped, criticalIf(s.HasRun && unitname.Type(s.Name) != "timer"), unitSubject(s.Name), s.Name+" "+what+".", command("sudo systemctl start", s.Name))
	f.since(parseTime(s.ChangedAt)).down = &s.Workload
	return f
}

// outlivedCrashes tells a service that is up again for good, by how long its crashed runs lasted. One whose log shows
// runs and no crash is a job that Restart=always repeats.
func outlivedCrashes(s gen.Service) bool {
	var began time.Time
	longest, runs, crashes := 0.0, 0, 0
	for _, e := range filter(s.Log, bySystemd) {
		switch at := parseTime(&e.Time); {
		case strings.HasPrefix(e.Message, "Start") && began.IsZero():
			began, runs = at, runs+1
		case strings.Contains(e.Message, "Failed with result") && !began.IsZero():
			longest, began, crashes = max(longest, at.Sub(began).Seconds()), time.Time{}, crashes+1
		case strings.HasPrefix(e.Message, "Stopped"), strings.HasSuffix(e.Message, "Deactivated successfully."):
			began = time.Time{}
		}
	}
	return s.UpSeconds != nil && ((crashes > 0 && *s.UpSeconds > 2*longest+1) || (crashes == 0 && runs > 1))
}

// judgeDependencies hangs a unit that is not running under the one that it requires. It gives the unit's finding, or nil.
func (t *triage) judgeDependencies(s gen.Service, seen []string) *finding {
	of := unitSubject(s.Name)
	own := firstOf(t.found, func(f *finding) bool { return f.Subject == of && f.down != nil })
	if s.ActiveState != "inactive" || s.LoadState != "loaded" || slices.Contains(seen, s.Name) || (own != nil && own.Kind != gen.FindingKindUnitStopped) {
		return own
	}
	for _, d := range s.Dependencies {
		required := t.service(d.Unit)
		cause, what := t.judgeDependencies(required, append(seen, s.Name)), "is not running"
		switch {
		case d.Active == "active" || d.Active == "reloading":
			continue
		case d.Load == "not-found":
			what = "does not exist"
		case d.Load == "masked":
			cause, what = t.masked(required), "is masked"
		case d.Active == "failed":
			what = "has failed"
		case cause == nil && own != nil && required.HasRun && d.Active == "inactive" && !idle(required):
			cause = t.stopped(required)
		case cause == nil:
			continue
		}
		if cause != nil && (cause == own || cause.cause == own && own != nil) {
			continue
		}
		f := cmp.Or(own, t.find(of, gen.FindingKindDependencyFailed))
		if f == nil {
			f = t.add(gen.FindingKindDependencyFailed, warning, of, "", gen.NextStep{})
		}
		f.Kind, f.Severity, f.down = gen.FindingKindDependencyFailed, criticalIf(s.Type != "oneshot"), &s.Workload
		f.Summary, f.Next = s.Name+" is down: it requires "+d.Unit+", which "+what+".", call(gen.SystemdDiagnoseName, gen.NextStepArguments{Unit: &d.Unit})
		f.since(parseTime(s.ChangedAt)).causedBy(cause)
		return f
	}
	return own
}

var killedProcess = lazily(`(?i)out of memory: Kill(?:ed)? process \d+ \(([\w.:+/ -]{1,32})\)`)

// judgeKills finds the kills that a service outlived, and those of processes in none.
func (t *triage) judgeKills() {
	next := processesBy(gen.HostProcessesInputSortMemory)
	for _, s := range t.services.Units {
		kill := last(filter(s.Log, func(e gen.JournalEntry) bool { return bySystemd(e) && strings.Contains(e.Message, "OOM killer") }))
		if s.ActiveState == "active" && kill.Message != "" {
			t.add(gen.FindingKindOomKilled, warning, unitSubject(s.Name), "A process of "+s.Name+" was killed for memory.", next).since(parseTime(&kill.Time))
		}
	}
	if slices.ContainsFunc(t.found, func(f *finding) bool { return f.Kind == gen.FindingKindOomKilled }) {
		return // the kernel's line is about that one
	}
	for _, e := range t.services.KernelLog {
		if match := killedProcess().FindStringSubmatch(e.Message); match != nil {
			t.add(gen.FindingKindOomKilled, warning, subject(gen.SubjectTypeProcess, match[1]), "The kernel killed "+match[1]+" for memory.", next).since(parseTime(&e.Time))
		}
	}
}
