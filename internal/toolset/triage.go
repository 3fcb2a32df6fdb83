package toolset

import (
	"context"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/upkeep"
	"guardian/internal/redact"
	"guardian/internal/target"
)

func (m machine) HostTriage(ctx context.Context, _ gen.HostTriageInput) (gen.HostTriageResult, error) {
	result := m.triage(ctx, m.settings.Triage.Quiet)
	m.advise(ctx, result.Findings)
	return result, nil
}

func (m machine) triage(ctx context.Context, quiet gen.Quiet) gen.HostTriageResult {
	ctx, end := target.Together(ctx, m.target)
	defer end()
	scene, secrets := m.scene(ctx, false)
	scene.Quiet = quiet
	result := scene.Triage(classify.MostRoots, classify.MostEffects)
	m.screenFindings(ctx, &result, secrets)
	return result
}

// scene starts every source at once. Each waits only for the sources that tell it where to look.
func (m machine) scene(ctx context.Context, polling bool) (_ classify.Scene, secrets map[string][]string) {
	go classify.PrepareLogRules() // while the sources answer
	recent, processes := start(ctx, m.recentLog), start(ctx, m.Live.processes.Read)
	containers, checks, release := start(ctx, m.containers), start(ctx, m.checks), start(ctx, m.release)
	services := start(ctx, func(ctx context.Context) survey { return m.survey(ctx, processes, recent) })
	certificates := start(ctx, func(ctx context.Context) gen.Certificates { return m.certificates(ctx, services().certificates) })
	ports := start(ctx, func(ctx context.Context) gen.Ports { return m.watchedPorts(ctx, processes) })
	disks := start(ctx, func(ctx context.Context) gen.Disks { return m.disks(ctx, processes) })
	slow := start(ctx, func(ctx context.Context) gen.Upkeep { return upkeep.Read(ctx, m.Live.files, m.settings.Triage.Backups) })
	past := start(ctx, func(ctx context.Context) classify.Scene { return m.past(ctx, polling) })

	host, seen, found := m.host(ctx), sighting{containers(), disks(), ports(), processes()}, certificates()
	// Last, when the sources that Guardian has kept busy are idle again.
	if m.Live.processes.LooksBusy(ctx, seen.processes) {
		m.Live.processes.SampleCPU(ctx, seen.processes)
	}
	seen.nameContainers()
	scene := past()
	scene.Host, scene.Services, scene.Containers, scene.Disks, scene.Processes, scene.Ports = host, services().Services, seen.containers, seen.disks, seen.processes.Processes, seen.ports
	scene.Certificates, scene.Upkeep, scene.Checks, scene.Release = found, slow(), checks(), release()
	seen.processes.CatchUp()
	scene.Clock, scene.Quiet, scene.Thresholds = m.clock(), m.settings.Triage.Quiet, m.thresholds
	return scene, services().secrets
}

// past is the part of a scene that is there only while guardian serve is polling.
func (m machine) past(ctx context.Context, polling bool) (scene classify.Scene) {
	if trends := m.Live.Recorded.Trends(ctx, classify.TrendWindow); trends != nil {
		scene.Trends = *trends
	} else if polling {
		scene.Trends.Gap = new(gen.GapUnreadable)
	} else {
		return scene
	}
	scene.Trends.Own, scene.Environment = polling, m.environment(ctx)
	return scene
}

func (s Sources) clock() gen.Clock { return gen.Clock{Now: evidence.Timestamp(s.Now())} }

// screenFindings is the one way out for a unit's log line. Only the few that are quoted are redacted, and not the
// hundreds that were read.
func (m machine) screenFindings(ctx context.Context, result *gen.HostTriageResult, known map[string][]string) {
	var findings []*gen.Finding
	for i := range result.Findings {
		root := &result.Findings[i]
		findings = append(findings, &root.Finding)
		for j := range root.Effects {
			findings = append(findings, &root.Effects[j].Finding)
		}
	}
	var s *screen
	for _, f := range findings {
		var secrets []string
		isSetting := func(fact string) bool {
			name, _, found := strings.Cut(fact, "=")
			return found && !strings.Contains(name, " ")
		}
		if f.Subject.Type == gen.SubjectTypeUnit && (f.Log != nil || slices.ContainsFunc(f.Facts, isSetting)) {
			if s == nil {
				s = m.screen(ctx, m.Live.System)
				s.secrets = known
			}
			if s.allow(f.Subject.Name) != nil {
				f.Log, f.Facts = nil, append(slices.DeleteFunc(f.Facts, isSetting), "Its log and settings are withheld by the deny list")
				continue
			}
			secrets = s.forJournal().Secrets(f.Subject.Name)
		}
		if f.Log != nil {
			*f.Log = redact.Line(*f.Log, secrets...)
		}
	}
}
