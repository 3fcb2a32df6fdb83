package toolset

import (
	"cmp"
	"context"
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

func (u *systemdTools) SystemdHealth(ctx context.Context, in gen.SystemdHealthInput) (gen.SystemdHealthResult, error) {
	return sharedCall(ctx, u.Sources, gen.SystemdHealthName, in, u.health)
}

func (u *systemdTools) health(ctx context.Context, _ gen.SystemdHealthInput) (none gen.SystemdHealthResult, _ error) {
	probed, err := u.Live.Probe(ctx)
	if err == nil && slices.Contains([]gen.Gap{gen.GapMissing, gen.GapUnreachable}, evidence.GapOf(probed[0].Err)) {
		err = probed[0].Err
	}
	if err != nil {
		return none, toolError(gen.SourceSystemd, err)
	}
	manager := probed[0].guard
	hour, day, week := manager.Totals(time.Hour), manager.Totals(24*time.Hour), manager.Totals(7*24*time.Hour)
	probes := u.sourceProbes(probed)
	probes.HourProbes, probes.DayProbes = readTotals(hour[store.ProbeClass]), readTotals(day[store.ProbeClass])
	probes.DayReads = readTotals(sumOfReads(day))
	probes.WeekReads, probes.OldestRead = sumOfReads(week).Count, timeOfMilliseconds(sumOfReads(week).OldestMS)

	r := classify.SystemdHealth(probes)
	r.History.AvgLatencyByCategory = meanLatencies(day)
	u.addSettings(&r)
	return r, nil
}

// timeOfMilliseconds converts a Unix time, and returns nil for one that was never set.
func timeOfMilliseconds(unixMS int64) *stamp.Time {
	if unixMS <= 0 {
		return nil
	}
	return new(stamp.At(time.UnixMilli(unixMS)))
}

// HasSystemPodman reports whether root's Podman has run on a host that has no Docker.
func (l *Live) HasSystemPodman(ctx context.Context) bool {
	return l.target.Exists(ctx, "/run/libpod") && !l.target.Exists(ctx, "/var/run/docker.sock")
}

// sourceProbes returns the state of each source's breaker and probe. The system's service manager comes first in probed.
func (u *systemdTools) sourceProbes(probed []Probed) gen.SourceProbes {
	all := pick.Each(probed, func(p Probed) gen.SourceProbe {
		state := p.guard.State()
		return gen.SourceProbe{Source: p.Source, Circuit: state.Circuit, Degraded: state.Degraded, Gap: evidence.GapIf(p.Err)}
	})
	state := probed[0].guard.State()
	return gen.SourceProbes{
		Manager:      all[0],
		Others:       all[1:],
		LatencyMS:    milliseconds(state.Took),
		LatencyP95MS: milliseconds(state.P95),
		Failures:     pick.Each(state.Recent, func(unixMS int64) stamp.Time { return stamp.At(time.UnixMilli(unixMS)) }),
		OpenedAt:     timeOfMilliseconds(state.OpenedAt),
		OpenForMS:    state.OpenedAt + u.settings.Neverhang.CircuitOpenDurationMS - u.localNow().UnixMilli(),
		FailedProbes: state.Failures,
		ProbedAt:     timeOfMilliseconds(state.Last.UnixMilli()),
	}
}

// addSettings fills in the fields that repeat the settings in force.
func (u *systemdTools) addSettings(r *gen.SystemdHealthResult) {
	if host := u.settings.Host; host.Remote() {
		r.SSHEnabled, r.Config.SSHEnabled = true, true
		r.SSHHost = &host.Address
	}
	if path, _ := u.Guards.StorePath(); path != "" {
		r.Database.Path = &path
	}
	deadline := func(class string) int64 { return u.Guards.Deadline(class).Milliseconds() }
	r.Config.AdaptiveTimeout = u.settings.Neverhang.AdaptiveTimeout
	r.Config.Timeouts = gen.SystemdHealthConfigTimeouts{
		Status: deadline("status"), Query: deadline("query"), Action: deadline("action"),
		Heavy: deadline("heavy"), Diagnostic: deadline("diagnostic"),
	}
}

func milliseconds(d *time.Duration) *float64 {
	if d == nil {
		return nil
	}
	return new(d.Seconds() * 1000)
}

// sumOfReads adds up the reads of all deadline classes, without the probes.
func sumOfReads(byClass map[string]store.Totals) (sum store.Totals) {
	for class, t := range byClass {
		if class != store.ProbeClass {
			sum.Count += t.Count
			sum.OK += t.OK
			sum.OldestMS = min(cmp.Or(sum.OldestMS, t.OldestMS), t.OldestMS)
		}
	}
	return sum
}

func readTotals(t store.Totals) gen.ReadTotals { return gen.ReadTotals{Count: t.Count, Answered: t.OK} }

func meanLatencies(byClass map[string]store.Totals) gen.SystemdHealthHistoryAvgLatencyByCategory {
	mean := func(class string) *float64 {
		if t, used := byClass[class]; used {
			return &t.MeanMS
		}
		return nil
	}
	return gen.SystemdHealthHistoryAvgLatencyByCategory{Status: mean(guard.Status), Query: mean(guard.Query), Heavy: mean(guard.Heavy)}
}
