package toolset

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/host"
	"guardian/internal/evidence/journal"
	"guardian/internal/gate"
	"guardian/internal/guard"
	"guardian/internal/printable"
	"guardian/internal/target"
	"guardian/internal/topology"
	"guardian/internal/triage"
)

// A Poller reads a host for guardian serve. It is not for concurrent use.
type Poller struct {
	m      machine
	cpu    host.CPUMeter
	recent []float64
	cursor string
	copies copyKeeper
	starts map[gen.Subject]time.Time // as the last Look saw them
	tried  gate.Tried

	silences []gen.Silence // as they were last read
}

// NewPoller reads nothing.
func NewPoller(s Sources) *Poller { return &Poller{m: s.machine()} }

// A QuickPoll is what is cheap to read. While its outline stays the same, so do most findings.
type QuickPoll struct {
	Samples []gen.Sample
	Outline string
}

// bounded keeps polls out of the store's record of reads, which they would swamp.
func (p *Poller) bounded(ctx context.Context, class string) (context.Context, context.CancelFunc) {
	return context.WithTimeout(guard.Unrecorded(ctx), p.m.Guards.Deadline(class))
}

// QuickPoll starts no program, and makes one request each of systemd and the container runtime besides the configured checks.
func (p *Poller) QuickPoll(ctx context.Context) QuickPoll {
	ctx, cancel := p.bounded(ctx, guard.Status)
	defer cancel()
	m := p.m
	if why := m.unreachable(ctx); why != nil {
		return QuickPoll{Outline: string(*why)}
	}
	states := func(read func(context.Context) (string, error)) func() string {
		return evidence.Start(ctx, func(ctx context.Context) string {
			states, err := read(ctx)
			return fmt.Sprintln(states, err != nil)
		})
	}
	units, containers := states(m.Live.System.States), states(m.Live.Runtime.States)
	disks, checks, release := evidence.Start(ctx, m.Live.disks.Read), evidence.Start(ctx, m.runChecks), evidence.Start(ctx, m.release)
	scene := topology.Scene{Clock: m.clock(), Host: m.host(ctx), Quiet: m.settings.Triage.Quiet, Thresholds: m.thresholds}
	if scene.Environment.CPUPercent = m.Host.CPUSince(ctx, &p.cpu); scene.Environment.CPUPercent != nil {
		p.recent = append(p.recent[max(0, len(p.recent)-3):], *scene.Environment.CPUPercent)
	}
	scene.Disks, scene.Checks, scene.Release, scene.Trends.CPUPercent = disks(), checks(), release(), p.recent
	result := triage.Judge(topology.Build(scene), triage.Options{MostRoots: math.MaxInt, MostEffects: math.MaxInt})
	return QuickPoll{printable.Of(triage.Samples(scene)), units() + containers() + triage.Outline(result)}
}

// A FullPoll is a full triage, with no finding left off.
type FullPoll struct {
	gen.HostTriageResult
	gen.Inventory
	Samples   []gen.Sample
	Dismissed func(gen.Finding) bool

	Sites       []gen.WatchedSite
	Map         gen.MapGraph
	Crashes     []triage.Crash // since the Look before it
	Ending      EndingReader   // nil if the host cannot be reached
	Unreachable bool
}

// FullPoll gives the samples that a Pulse does not.
func (p *Poller) FullPoll(ctx context.Context) FullPoll {
	ctx, cancel := p.bounded(ctx, guard.Query)
	defer cancel()
	if why := p.m.unreachable(ctx); why != nil {
		result := p.muted(ctx, classify.Unreached(*why, p.m.identity()))
		return FullPoll{HostTriageResult: result, Dismissed: func(gen.Finding) bool { return false }, Unreachable: true}
	}
	ctx, end := target.BatchReads(ctx, p.m.target)
	defer end()
	look := p.m.look(ctx, true)
	look.Trends.CPUPercent = p.recent // the store does not have the last of them yet
	scene := look.Scene
	graph, screen := topology.Build(scene), p.m.lookScreen(ctx, look)
	result := triage.Judge(graph, triage.Options{MostRoots: math.MaxInt, MostEffects: math.MaxInt, Screen: screen})
	p.m.nameChanges(ctx, look, result.Findings)
	p.m.advise(ctx, result.Findings, &p.tried)
	p.copies.keep(ctx, p.m, look)
	result = p.muted(ctx, result) // last, so that a silence made during the look counts
	samples := triage.Samples(topology.Scene{Processes: scene.Processes, Environment: scene.Environment})
	dismissed := func(f gen.Finding) bool { return triage.Dismissed(scene, f) }
	sites, crashes := triage.Sites(graph, result.Findings, screen), triage.Crashes(graph, p.starts, screen)
	p.starts = triage.Starts(graph)
	return printable.Of(FullPoll{
		HostTriageResult: result, Inventory: triage.Inventory(scene, result), Samples: append(triage.SiteSamples(sites), samples...),
		Dismissed: dismissed, Sites: sites, Map: triage.Draw(graph, result.Findings, sites, screen), Crashes: crashes, Ending: p.endings(graph),
	})
}

// Follow gives the journal's lines since its last call or, if afresh or there are too many, the newest.
func (p *Poller) Follow(ctx context.Context, afresh bool) (news gen.LogLines) {
	const most = 200
	ctx, cancel := p.bounded(ctx, guard.Query)
	defer cancel()
	var (
		j   gen.Journal
		err error
		s   = p.m.screen(ctx, p.m.Live.System)
	)
	if !afresh && p.cursor != "" {
		j, err = p.m.readJournal(ctx, s, journal.Query{After: p.cursor, Limit: most})
	}
	if news.Replace = afresh || p.cursor == "" || j.More; news.Replace {
		j, err = p.m.readJournal(ctx, s, journal.Query{Limit: most})
	}
	if p.cursor = given(j.Cursor); err != nil {
		return gen.LogLines{Problem: new(classify.SourceProblem(gen.SourceJournal, evidence.GapOf(err)))}
	}
	for _, e := range j.Entries {
		news.Lines = append(news.Lines, gen.LogLinesLines{
			Time: e.Time, Source: cmp.Or(e.Unit, e.Identifier), Priority: e.Priority, Category: classify.LogLine(e.Message), Message: e.Message,
		})
	}
	return news
}
