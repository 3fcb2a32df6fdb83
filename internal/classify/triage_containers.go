package classify

import (
	"fmt"
	"slices"

	"guardian/gen"
)

func (t *triage) judgeRuntime(gap gen.Gap, hangs bool) {
	of, daemon := subject(gen.SubjectTypeSource, string(gen.SourceDocker)), t.service("docker.service")
	next := callPlain(gen.SystemdHealthName)
	if daemon.Name != "" {
		of, next = unitSubject(daemon.Name), inspect(unitSubject(daemon.Name))
	}
	switch {
	case daemon.ActiveState == "failed" || awaitsRestart(daemon.Unit): // its own finding says why
	case daemon.ActiveState == "inactive" && daemon.LoadState == "loaded" && daemon.Wanted:
		t.add(gen.FindingKindDockerDown, critical, of, "Docker is enabled, but its daemon is not running.", command("sudo systemctl start", daemon.Name)).
			since(parseTime(daemon.ChangedAt)).down = &gen.Workload{}
	case hangs:
		t.add(gen.FindingKindDockerHung, critical, of, "Docker does not answer.", next)
	case gap == gen.GapRefused && (t.containers.Named || daemon.ActiveState == "active"):
		t.add(gen.FindingKindDockerDown, critical, of, "The container runtime refuses connections.", next)
	}
}

// Troubled tells a container whose log triage needs.
func Troubled(c gen.Container, t gen.Thresholds) bool {
	return !slices.Contains([]condition{running, atRest}, containerCondition(c, t))
}

func (t *triage) judgeContainers() {
	for _, c := range t.containers.Containers {
		if Troubled(c, t.Thresholds) {
			t.judgeContainer(c)
		}
	}
}

func (t *triage) judgeContainer(c gen.Container) {
	of, ended := subject(gen.SubjectTypeContainer, c.Name), parseTime(c.FinishedAt)
	kind, what := gen.FindingKindContainerCrashed, fmt.Sprint("exited with status ", c.ExitCode)
	looping := containerCondition(c, t.Thresholds) == restarting && !outlivedRestarts(c)
	switch {
	case c.State == "paused":
		t.add(gen.FindingKindNotAnswering, warning, of, named(of)+" is paused.", command("docker unpause", c.Name))
		return
	case !looping && c.State == "running" && c.Health == "unhealthy":
		f := t.add(gen.FindingKindContainerUnhealthy, critical, of, named(of)+" runs, but fails its health check.", inspect(of))
		f.quote(gen.JournalEntry{Identifier: "health check", Message: c.HealthOutput}).down = &c.Workload
		f.causedBy(t.find(of, gen.FindingKindNotAnswering))
		return
	case !looping && t.leftBehind(c):
		return
	case c.OomKilled:
		kind, what = gen.FindingKindOomKilled, "was killed for using too much memory"
	case looping:
		kind, what = gen.FindingKindContainerRestartLoop, "keeps exiting"
	case c.FailedToStart:
		what, c.Log = "could not start", []gen.JournalEntry{{Message: c.Error}}
	case c.State != "exited":
		what = "is " + c.State
	}
	lead := lastClue(c.Log)
	summary, cause := named(of)+" "+what+".", t.behind(lead, of, c.Workload)
	if cause == nil && lead.found() && !c.OomKilled {
		summary += " " + lead.meaning()
	}
	f := t.add(kind, critical, of, summary, inspect(of))
	f.since(ended).since(parseTime(c.CreatedAt)).quote(lead.entry).quote(last(c.Log)).down = &c.Workload
	if f.causedBy(cause); looping {
		f.fact(counted(c.Restarts, "restart", "restarts") + " so far")
	}
	if c.OomKilled && c.MemoryLimitBytes > 0 {
		f.fact("Its limit is " + humanBytes(c.MemoryLimitBytes))
	}
}

// outlivedRestarts tells a container that has been up twice as long as its earlier runs took on average.
func outlivedRestarts(c gen.Container) bool {
	earlier := parseTime(c.StartedAt).Sub(parseTime(c.CreatedAt)).Seconds()
	return c.State == "running" && c.CreatedAt != nil && c.UpSeconds > 2*earlier/float64(c.Restarts)+1
}

// leftBehind tells a container that is up after all, that was stopped, or whose crash is old news.
func (t *triage) leftBehind(c gen.Container) bool {
	switch {
	case c.State == "running":
		return true
	case c.RestartPolicy == "always" || c.RestartPolicy == "unless-stopped":
		return c.State == "exited" && !c.FailedToStart
	}
	return c.RestartPolicy != "on-failure" && c.FinishedAt != nil && decimal(t.now.Sub(parseTime(c.FinishedAt)).Hours()) > t.CrashedContainerHours
}
