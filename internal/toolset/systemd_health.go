package toolset

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/guard"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// A Probed is a live source that has just been asked whether it answers.
type Probed struct {
	Source gen.Source
	Err    error // fs.ErrNotExist for one that this host does not have
	guard  *guard.Guard
}

// Probe asks every live source at once. The system's service manager comes first.
func (l *Live) Probe(ctx context.Context) ([]Probed, error) {
	return evidence.Each(ctx, []Probed{
		{Source: gen.SourceSystemd, guard: l.System.Guard},
		{Source: gen.SourceSystemdUser, guard: l.User.Guard},
		{Source: gen.SourceJournal, guard: l.Journal.Guard},
		{Source: gen.SourceDocker, guard: l.Runtime.Guard},
	}, 4, func(ctx context.Context, p Probed) (Probed, error) {
		p.Err = p.guard.Probe(ctx)
		return p, nil
	})
}

func (p Probed) status() gen.SystemdHealthSources {
	state := p.guard.State()
	return classify.ProbedSource(p.Source, state.Circuit, state.Degraded, evidence.GapIf(p.Err))
}

func (u *units) SystemdHealth(ctx context.Context, in gen.SystemdHealthInput) (gen.SystemdHealthResult, error) {
	return sharedCall(ctx, u.Sources, gen.SystemdHealthName, in, u.health)
}

func (u *units) health(ctx context.Context, _ gen.SystemdHealthInput) (gen.SystemdHealthResult, error) {
	r := gen.NewSystemdHealthResult()
	probed, err := u.Live.Probe(ctx)
	if err == nil && slices.Contains([]gen.Gap{gen.GapMissing, gen.GapUnreachable}, evidence.GapOf(probed[0].Err)) {
		err = probed[0].Err
	}
	if err != nil {
		return r, failed(gen.SourceSystemd, err)
	}
	for _, p := range probed {
		if evidence.GapOf(p.Err) != gen.GapMissing {
			r.Sources = append(r.Sources, p.status())
		}
	}
	others := pick.Each(probed[1:], func(p Probed) *gen.Gap { return evidence.GapIf(p.Err) })
	r.Status, r.Circuit = classify.SourcesStatus(r.Sources[0].Status, others), r.Sources[0].Circuit
	u.describeBreaker(&r, probed[0].guard.State())
	u.describeHistory(&r, probed[0].guard)

	deadline := func(class string) int64 { return u.Guards.Deadline(class).Milliseconds() }
	if host := u.settings.Host; host.Remote() {
		r.SSHEnabled, r.SSHHost, r.Config.SSHEnabled = true, &host.Address, true
	}
	r.Config.AdaptiveTimeout = u.settings.Neverhang.AdaptiveTimeout
	r.Config.Timeouts = gen.SystemdHealthConfigTimeouts{
		Status: deadline("status"), Query: deadline("query"), Action: deadline("action"), Heavy: deadline("heavy"), Diagnostic: deadline("diagnostic"),
	}
	return r, nil
}

func (u *units) describeBreaker(r *gen.SystemdHealthResult, state guard.State) {
	milliseconds := func(d *time.Duration) *float64 {
		if d == nil {
			return nil
		}
		return new(math.Round(d.Seconds()*1e4) / 10)
	}
	r.LatencyMS, r.LatencyP95MS, r.RecentFailures = milliseconds(state.Took), milliseconds(state.P95), int64(len(state.Recent))
	r.CircuitBreaker = gen.SystemdHealthCircuitBreaker{State: state.Circuit, Failures: r.RecentFailures, OpenedAt: moment(state.OpenedAt)}
	if len(state.Recent) > 0 {
		r.CircuitBreaker.LastFailure = moment(state.Recent[len(state.Recent)-1])
	}
	if state.Circuit == gen.CircuitOpen {
		left := state.OpenedAt + u.settings.Neverhang.CircuitOpenDurationMS - u.here().UnixMilli()
		r.CircuitOpensIn = new(fmt.Sprintf("%ds", (left+999)/1000))
	}
	r.HealthMonitor = gen.SystemdHealthHealthMonitor{ConsecutiveFailures: state.Failures, LastCheck: moment(state.Last.UnixMilli()), Degraded: state.Degraded}
}

func moment(unixMS int64) *stamp.Time {
	if unixMS <= 0 {
		return nil
	}
	return new(stamp.At(time.UnixMilli(unixMS)))
}

func (u *units) describeHistory(r *gen.SystemdHealthResult, g *guard.Guard) {
	hour, day, week := g.Totals(time.Hour), g.Totals(24*time.Hour), g.Totals(7*24*time.Hour)
	reads := func(byClass map[string]store.Totals) (sum store.Totals) {
		for class, t := range byClass {
			if class != store.ProbeClass {
				sum.Count, sum.OK, sum.OldestMS = sum.Count+t.Count, sum.OK+t.OK, min(cmp.Or(sum.OldestMS, t.OldestMS), t.OldestMS)
			}
		}
		return sum
	}
	percent := func(t store.Totals) float64 { return math.Round(1000*float64(t.OK)/float64(max(1, t.Count))) / 10 }
	mean := func(class string) *float64 {
		if t, used := day[class]; used {
			return &t.MeanMS
		}
		return nil
	}
	r.History.AvgLatencyByCategory = gen.SystemdHealthHistoryAvgLatencyByCategory{Status: mean(guard.Status), Query: mean(guard.Query), Heavy: mean(guard.Heavy)}
	if r.History.Commands24h = reads(day).Count; r.History.Commands24h > 0 {
		r.History.SuccessRate24h = new(fmt.Sprintf("%.1f%%", percent(reads(day))))
	}
	probes := day[store.ProbeClass]
	if probes.Count > 0 {
		r.UptimePercent = new(percent(probes))
	}
	r.History.HealthTrend = classify.ProbeTrend(percent(hour[store.ProbeClass]), percent(probes))
	r.Database = gen.SystemdHealthDatabase{CommandHistoryCount: reads(week).Count, HealthCheckCount: probes.Count, OldestCommand: moment(reads(week).OldestMS)}
	if path, _ := u.Guards.StorePath(); path != "" {
		r.Database.Path = &path
	}
}

// HasSystemPodman tells whether root's Podman has run on a host that has no Docker.
func (l *Live) HasSystemPodman(ctx context.Context) bool {
	return l.target.Exists(ctx, "/run/libpod") && !l.target.Exists(ctx, "/var/run/docker.sock")
}
