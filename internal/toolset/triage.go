package toolset

import (
	"context"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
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
)

func (m hostTools) HostTriage(ctx context.Context, _ gen.HostTriageInput) (gen.HostTriageResult, error) {
	return share.Value(ctx, m.shared, gen.HostTriageName, func(ctx context.Context) gen.HostTriageResult {
		muting := evidence.Start(ctx, m.readSilences)
		result := m.triageAlone(ctx, m.settings.Triage.Quiet)
		m.addFixes(ctx, &result, nil)
		return triage.Muted(result, muting())
	}), nil
}

func (m hostTools) HostMap(ctx context.Context, in gen.HostMapInput) (gen.HostMapResult, error) {
	look := share.Value(ctx, m.shared, gen.HostMapName, func(ctx context.Context) collect.Result {
		ctx, end := target.BatchReads(ctx, m.target)
		defer end()
		return m.Live.collector.Map(ctx)
	})
	return triage.Map(topology.Build(look.Scene), in, m.triageScreen(ctx, look)), nil
}

// triage triages the host, and shares the work with the calls that want one at the same time. It never returns one that began before
// the call.
func (m hostTools) triage(ctx context.Context, quiet gen.Quiet) gen.HostTriageResult {
	return share.Value(ctx, m.shared, collectionName("triage", quiet), func(ctx context.Context) gen.HostTriageResult {
		return m.triageAlone(ctx, quiet)
	})
}

// triageAlone triages the host for this call only.
func (m hostTools) triageAlone(ctx context.Context, quiet gen.Quiet) gen.HostTriageResult {
	ctx, end := target.BatchReads(ctx, m.target)
	defer end()
	look := m.readEvidence(ctx, false)
	look.Quiet = quiet
	options := triage.Options{MostRoots: limit.TriageRoots, MostEffects: limit.TriageEffects, Screen: m.triageScreen(ctx, look)}
	result := triage.Judge(topology.Build(look.Scene), options)
	m.nameChanges(ctx, look, result.Findings)
	return result
}

// readEvidence reads all the evidence of a triage: the collector's, that which the config names, and the recorded trends.
func (m hostTools) readEvidence(ctx context.Context, polling bool) collect.Result {
	crash.Go("preparing the log rules", classify.PrepareLogRules) // while the sources answer
	host := evidence.Start(ctx, m.host)
	checks := evidence.Start(ctx, m.runChecks)
	release := evidence.Start(ctx, m.release)
	slow := evidence.Start(ctx, func(ctx context.Context) gen.Upkeep { return upkeep.Read(ctx, m.Live.files, m.settings.Triage.Backups) })
	past := evidence.Start(ctx, func(ctx context.Context) topology.Scene { return m.readTrends(ctx, polling) })

	look := m.Live.collector.Triage(ctx, polling)
	look.Host, look.Checks, look.Release, look.Upkeep = host(), checks(), release(), slow()
	look.Trends, look.Environment = past().Trends, past().Environment
	look.Quiet = m.settings.Triage.Quiet
	return look
}

// readTrends returns the trends and the targets of the named fixes. A scene has those only while guardian serve is polling.
func (m hostTools) readTrends(ctx context.Context, polling bool) (scene topology.Scene) {
	switch trends := m.Live.Recorded.Trends(ctx, limit.ForecastHistory); {
	case trends != nil:
		scene.Trends = *trends
	case polling:
		scene.Trends.Gap = new(gen.GapUnreadable)
	default:
		return scene
	}
	scene.Trends.Own = polling
	scene.Environment = m.environment(ctx)
	return scene
}

func (s Sources) clock() gen.Clock { return gen.Clock{Now: stamp.At(s.Now())} }

// withOwnLog adds the redacted records of a unit's own log files to the lines of its journal.
func (m hostTools) withOwnLog(ctx context.Context, unit string, journal []gen.JournalEntry) []gen.JournalEntry {
	own, err := m.Live.collector.OwnLog(ctx, unit)
	s := m.screen(ctx, m.Live.System)
	if err != nil || s.allow(unit) != nil {
		return journal
	}
	for i, e := range own {
		secrets, _ := s.secretsIn(unit, s.began)
		own[i].Message = redact.Shorten(redact.Text(e.Message, secrets...), limit.DiagnosisOwnLogLineLength)
		own[i].Detail = redact.Shorten(redact.Text(e.Detail, secrets...), limit.DiagnosisOwnLogLineLength)
	}
	all := slices.Concat(journal, own)
	slices.SortStableFunc(all, func(a, b gen.JournalEntry) int { return stamp.Compare(a.Time, b.Time) })
	return all[max(0, len(all)-limit.DiagnosisLogLines):]
}
