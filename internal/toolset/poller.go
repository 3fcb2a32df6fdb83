package toolset

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/host"
	"guardian/internal/evidence/journal"
	"guardian/internal/gate"
	"guardian/internal/guard"
	"guardian/internal/pick"
	"guardian/internal/printable"
	"guardian/internal/target"
	"guardian/internal/topology"
	"guardian/internal/triage"
)

// A Poller reads a host for guardian serve. It is not for concurrent use.
type Poller struct {
	m      hostTools
	cpu    host.CPUMeter
	recent []float64 // the latest readings of the CPU, in percent
	cursor string
	copies copyKeeper
	starts map[gen.Subject]time.Time // as the last FullPoll saw them
	tried  gate.DecisionCache

	silences []gen.Silence // as they were last read
}

// NewPoller returns a Poller for a host. It reads nothing yet.
func NewPoller(s Sources) *Poller { return &Poller{m: s.hostTools()} }

// A QuickPoll is the part of a host's state that is cheap to read. While its outline stays the same, so do most findings.
type QuickPoll struct {
	Samples []gen.Sample
	Outline string
}

// withDeadline returns a context with the deadline of a class. It keeps polls out of the store's record of reads, which they would swamp.
func (p *Poller) withDeadline(ctx context.Context, class string) (context.Context, context.CancelFunc) {
	return context.WithTimeout(guard.Unrecorded(ctx), p.m.Guards.Deadline(class))
}

// QuickPoll reads what is cheap. It starts no program, and makes one request each of systemd and the container runtime besides the
// configured checks.
func (p *Poller) QuickPoll(ctx context.Context) QuickPoll {
	ctx, cancel := p.withDeadline(ctx, guard.Status)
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
	disks := evidence.Start(ctx, m.Live.disks.Read)
	checks := evidence.Start(ctx, m.runChecks)
	release := evidence.Start(ctx, m.release)
	scene := topology.Scene{Clock: m.clock(), Host: m.host(ctx), Quiet: m.settings.Triage.Quiet, Thresholds: m.thresholds}
	scene.Environment.CPUPercent = m.Host.CPUSince(ctx, &p.cpu)
	if percent := scene.Environment.CPUPercent; percent != nil {
		p.recent = append(p.recent, *percent)
		p.recent = p.recent[max(0, len(p.recent)-limit.RecentCPUReadings):]
	}
	scene.Trends.CPUPercent = p.recent
	scene.Disks, scene.Checks, scene.Release = disks(), checks(), release()
	result := triage.Judge(topology.Build(scene), triage.Options{MostRoots: math.MaxInt, MostEffects: math.MaxInt})
	return QuickPoll{printable.Of(triage.Samples(scene)), units() + containers() + triage.Fingerprint(result)}
}

// A FullPoll is a full triage, with no finding left off.
type FullPoll struct {
	gen.HostTriageResult
	gen.Inventory
	Samples   []gen.Sample
	Dismissed func(gen.Finding) bool

	Sites       []gen.WatchedSite
	Map         gen.MapGraph
	Crashes     []triage.Crash // since the FullPoll before it
	Ending      EndingReader   // nil if the host cannot be reached
	Unreachable bool
}

// FullPoll triages the host, and returns the samples that a QuickPoll does not.
func (p *Poller) FullPoll(ctx context.Context) FullPoll {
	ctx, cancel := p.withDeadline(ctx, guard.Query)
	defer cancel()
	if why := p.m.unreachable(ctx); why != nil {
		result := p.applySilences(ctx, classify.UnreachableTriage(*why, p.m.identity()))
		return FullPoll{HostTriageResult: result, Dismissed: func(gen.Finding) bool { return false }, Unreachable: true}
	}
	ctx, end := target.BatchReads(ctx, p.m.target)
	defer end()
	look := p.m.readEvidence(ctx, true)
	look.Trends.CPUPercent = p.recent // the store does not have the last of them yet
	scene := look.Scene
	graph, screen := topology.Build(scene), p.m.triageScreen(ctx, look)
	result := triage.Judge(graph, triage.Options{MostRoots: math.MaxInt, MostEffects: math.MaxInt, Screen: screen})
	p.m.nameChanges(ctx, look, result.Findings)
	p.m.addFixes(ctx, &result, &p.tried)
	p.copies.keep(ctx, p.m, look)
	result = p.applySilences(ctx, result) // last, so that a silence made during the look counts
	samples := triage.Samples(topology.Scene{Processes: scene.Processes, Environment: scene.Environment})
	dismissed := func(f gen.Finding) bool { return triage.Dismissed(scene, f) }
	sites := triage.Sites(graph, result.Findings, screen)
	crashes := triage.Crashes(graph, p.starts, screen)
	p.starts = triage.Starts(graph)
	return printable.Of(FullPoll{
		HostTriageResult: result, Inventory: triage.Inventory(scene, result), Samples: append(triage.SiteSamples(sites), samples...),
		Dismissed: dismissed, Sites: sites, Map: triage.Draw(graph, result.Findings, sites, screen), Crashes: crashes, Ending: p.endings(graph),
	})
}

// Follow returns the journal's lines since its last call. With restart, or if there are too many, it returns the newest instead.
func (p *Poller) Follow(ctx context.Context, restart bool) (news gen.LogLines) {
	ctx, cancel := p.withDeadline(ctx, guard.Query)
	defer cancel()
	var (
		j   gen.Journal
		err error
		s   = p.m.screen(ctx, p.m.Live.System)
	)
	if !restart && p.cursor != "" {
		j, err = p.m.readJournal(ctx, s, journal.Query{After: p.cursor, Limit: limit.FollowedLogLines})
	}
	news.Replace = restart || p.cursor == "" || j.More
	if news.Replace {
		j, err = p.m.readJournal(ctx, s, journal.Query{Limit: limit.FollowedLogLines})
	}
	p.cursor = pick.OrZero(j.Cursor)
	if err != nil {
		return gen.LogLines{Problem: new(classify.SourceProblem(gen.SourceJournal, evidence.GapOf(err)))}
	}
	for _, e := range j.Entries {
		news.Lines = append(news.Lines, gen.LogLinesLines{
			Time: e.Time, Source: cmp.Or(e.Unit, e.Identifier), Priority: e.Priority, Category: classify.LogLine(e.Message), Message: e.Message,
		})
	}
	return news
}
