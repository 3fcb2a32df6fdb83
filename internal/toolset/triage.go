package toolset

import (
	"context"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/collect"
	"guardian/internal/crash"
	"guardian/internal/evidence"
	"guardian/internal/evidence/upkeep"
	"guardian/internal/redact"
	"guardian/internal/share"
	"guardian/internal/stamp"
	"guardian/internal/target"
	"guardian/internal/topology"
	"guardian/internal/triage"
	"guardian/internal/triage/rules"
)

func (m machine) HostTriage(ctx context.Context, _ gen.HostTriageInput) (gen.HostTriageResult, error) {
	return share.Value(ctx, m.shared, gen.HostTriageName, func(ctx context.Context) gen.HostTriageResult {
		muting := evidence.Start(ctx, m.muting)
		result := m.triageAlone(ctx, m.settings.Triage.Quiet)
		m.advise(ctx, result.Findings, nil)
		return triage.Muted(result, muting())
	}), nil
}

func (m machine) HostMap(ctx context.Context, in gen.HostMapInput) (gen.HostMapResult, error) {
	look := share.Value(ctx, m.shared, gen.HostMapName, func(ctx context.Context) collect.Look {
		ctx, end := target.BatchReads(ctx, m.target)
		defer end()
		return m.Live.collector.Map(ctx)
	})
	return triage.Map(topology.Build(look.Scene), in, m.lookScreen(ctx, look)), nil
}

// triage is shared with the calls that want one at the same time. It is never one that began before the call.
func (m machine) triage(ctx context.Context, quiet gen.Quiet) gen.HostTriageResult {
	return share.Value(ctx, m.shared, collectionName("triage", quiet), func(ctx context.Context) gen.HostTriageResult {
		return m.triageAlone(ctx, quiet)
	})
}

func (m machine) triageAlone(ctx context.Context, quiet gen.Quiet) gen.HostTriageResult {
	ctx, end := target.BatchReads(ctx, m.target)
	defer end()
	look := m.look(ctx, false)
	look.Quiet = quiet
	result := triage.Judge(topology.Build(look.Scene), triage.Options{MostRoots: triage.MostRoots, MostEffects: triage.MostEffects, Screen: m.lookScreen(ctx, look)})
	m.nameChanges(ctx, look, result.Findings)
	return result
}

// look adds to the collector's evidence that which the config names, and the past.
func (m machine) look(ctx context.Context, polling bool) collect.Look {
	crash.Go("preparing the log rules", classify.PrepareLogRules) // while the sources answer
	host, checks, release := evidence.Start(ctx, m.host), evidence.Start(ctx, m.runChecks), evidence.Start(ctx, m.release)
	slow := evidence.Start(ctx, func(ctx context.Context) gen.Upkeep { return upkeep.Read(ctx, m.Live.files, m.settings.Triage.Backups) })
	past := evidence.Start(ctx, func(ctx context.Context) topology.Scene { return m.past(ctx, polling) })

	look := m.Live.collector.Triage(ctx, polling)
	look.Host, look.Checks, look.Release, look.Upkeep = host(), checks(), release(), slow()
	look.Trends, look.Environment, look.Quiet = past().Trends, past().Environment, m.settings.Triage.Quiet
	return look
}

// past is the part of a scene that is there only while guardian serve is polling.
func (m machine) past(ctx context.Context, polling bool) (scene topology.Scene) {
	if trends := m.Live.Recorded.Trends(ctx, rules.TrendWindow); trends != nil {
		scene.Trends = *trends
	} else if polling {
		scene.Trends.Gap = new(gen.GapUnreadable)
	} else {
		return scene
	}
	scene.Trends.Own, scene.Environment = polling, m.environment(ctx)
	return scene
}

func (s Sources) clock() gen.Clock { return gen.Clock{Now: stamp.At(s.Now())} }

// withOwnLog adds the redacted records of a unit's own log files to the lines of its journal.
func (m machine) withOwnLog(ctx context.Context, unit string, journal []gen.JournalEntry) []gen.JournalEntry {
	const longestLine = 2000
	own, err := m.Live.collector.OwnLog(ctx, unit)
	s := m.screen(ctx, m.Live.System)
	if err != nil || s.allow(unit) != nil {
		return journal
	}
	for i, e := range own {
		secrets, _ := s.secretsIn(unit, s.began)
		own[i].Message = redact.Shorten(redact.Text(e.Message, secrets...), longestLine)
		own[i].Detail = redact.Shorten(redact.Text(e.Detail, secrets...), longestLine)
	}
	all := slices.Concat(journal, own)
	slices.SortStableFunc(all, func(a, b gen.JournalEntry) int { return stamp.Compare(a.Time, b.Time) })
	return all[max(0, len(all)-diagnosisLines):]
}
