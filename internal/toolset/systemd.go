package toolset

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/systemd"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/triage"
	"guardian/internal/unitname"
)

// systemdTools is the systemd toolset. No tool of it is offered when Guardian is sealed, so Live is never nil here.
type systemdTools struct {
	Sources
	thresholds gen.Thresholds
}

func (u *systemdTools) manager(scope gen.Scope) *systemd.Source {
	if scope == gen.ScopeUser {
		return u.Live.User
	}
	return u.Live.System
}

func (u *systemdTools) SystemdListUnits(ctx context.Context, in gen.SystemdListUnitsInput) (gen.SystemdListUnitsResult, error) {
	var patterns []string
	if in.Pattern != nil {
		patterns = []string{*in.Pattern, unitname.Full(*in.Pattern)}
	}
	m := u.manager(in.Scope)
	listed, err := m.List(ctx, nil, patterns)
	result := classify.SystemdListUnits(gen.UnitList{Units: listed}, in)
	for i, unit := range result.Units {
		result.Units[i].Description = safeDescription(ctx, m, unit.Unit, unit.Description)
	}
	return result, toolError(m.Source, err)
}

// safeDescription redacts a unit's description. That of one from systemd-run is its command line, so it loses the unit's
// own secrets too.
func safeDescription(ctx context.Context, m *systemd.Source, unit, description string) string {
	if strings.HasPrefix(strings.TrimPrefix(description, "[systemd-run] "), "/") {
		return redact.Text(description, m.Secrets(ctx, unit)...)
	}
	return redact.Text(description)
}

func (u *systemdTools) SystemdUnitStatus(ctx context.Context, in gen.SystemdUnitStatusInput) (gen.SystemdUnitStatusResult, error) {
	reports, err := u.reports(ctx, in.Scope, in.Units, false, func(gen.Unit) int { return int(in.Logs) })
	return classify.SystemdUnitStatus(reports, in), err
}

func (u *systemdTools) SystemdFailedUnits(ctx context.Context, in gen.SystemdFailedUnitsInput) (gen.SystemdFailedUnitsResult, error) {
	return sharedCall(ctx, u.Sources, gen.SystemdFailedUnitsName, in, u.failedUnits)
}

func (u *systemdTools) failedUnits(ctx context.Context, in gen.SystemdFailedUnitsInput) (none gen.SystemdFailedUnitsResult, _ error) {
	m := u.manager(in.Scope)
	listed, err := m.List(ctx, []string{"failed", "auto-restart", "auto-restart-queued"}, nil)
	if err != nil {
		return none, toolError(m.Source, err)
	}
	var down, restarting []string
	for _, unit := range listed {
		if unit.Active == "failed" {
			down = append(down, unit.Unit)
		} else {
			restarting = append(restarting, unit.Unit)
		}
	}
	names := slices.Concat(pick.AtMost(down, limit.FailedUnitsListed), pick.AtMost(restarting, limit.FailedUnitsListed))
	reports, err := u.reports(ctx, in.Scope, names, true, func(unit gen.Unit) int {
		if unit.ActiveState != "failed" { // one that is restarting is only named
			return 0
		}
		return limit.FailedUnitLogLines
	})
	if len(down) > limit.FailedUnitsListed {
		reports.Total = int64(len(down))
	}
	return classify.SystemdFailedUnits(reports, in), err
}

// reports reads some units, and as many lines of each one's log as lines returns for it. It reads every unit before any log, so that
// a journal that hangs costs only the logs.
func (u *systemdTools) reports(
	ctx context.Context, scope gen.Scope, names []string, why bool, lines func(gen.Unit) int,
) (gen.UnitReports, error) {
	m := u.manager(scope)
	screened := func() *screen { return u.screen(ctx, m) }
	if lines(gen.Unit{}) > 0 { // whatever the units' states, so it need not wait for them
		screened = evidence.Start(ctx, func(ctx context.Context) *screen { return u.screen(ctx, m) })
	}
	reports, err := evidence.Each(ctx, names, limit.UnitsReadAtOnce, func(ctx context.Context, name string) (r gen.UnitReport, err error) {
		r = gen.UnitReport{Asked: unitname.Full(name), Unit: &gen.Unit{}}
		*r.Unit, err = m.Unit(ctx, r.Asked, why)
		r.Unit.Description = safeDescription(ctx, m, r.Asked, r.Unit.Description)
		return r, err
	})
	if err == nil && slices.ContainsFunc(reports, func(r gen.UnitReport) bool { return lines(*r.Unit) > 0 }) {
		screen := screened()
		reports, err = evidence.Each(ctx, reports, limit.UnitsReadAtOnce, func(ctx context.Context, r gen.UnitReport) (gen.UnitReport, error) {
			if n := lines(*r.Unit); n > 0 {
				r.Journal = new(u.unitLog(ctx, screen, *r.Unit, n, len(names)))
			}
			return r, nil
		})
	}
	if err != nil {
		return gen.UnitReports{}, toolError(m.Source, err)
	}
	return gen.UnitReports{Reports: reports}, nil
}

func (u *systemdTools) SystemdDiagnose(ctx context.Context, in gen.SystemdDiagnoseInput) (none gen.SystemdDiagnoseResult, _ error) {
	reports, err := u.reports(ctx, in.Scope, []string{in.Unit}, true, func(gen.Unit) int { return limit.DiagnosisLogLines })
	if err != nil {
		return none, err
	}
	unit, log := *reports.Reports[0].Unit, *reports.Reports[0].Journal
	if in.Scope == gen.ScopeSystem && !log.Denied && unit.ActiveState != "active" && unit.HasRun {
		log.Entries = hostTools{u}.withOwnLog(ctx, unit.Name, log.Entries)
	}
	result := classify.SystemdDiagnose(unit, log, in, u.thresholds)
	if in.Scope == gen.ScopeSystem && !result.Finding.Problem {
		whole := hostTools{u}.triage(ctx, u.settings.Triage.Quiet)
		result = classify.WithTriage(result, whole.Status, triage.Flatten(whole.Findings))
	}
	if (in.UseAI == nil || *in.UseAI) && !log.Denied {
		u.addModelAnalysis(ctx, &result)
	}
	return result, nil
}

func (u *systemdTools) SystemdTimers(ctx context.Context, in gen.SystemdTimersInput) (gen.SystemdTimersResult, error) {
	m, result := u.manager(in.Scope), gen.NewSystemdTimersResult()
	timers, err := m.List(ctx, []string{"active", "failed"}, []string{"*.timer"})
	if in.Pattern != nil {
		timers = pick.Where(timers, func(t gen.ListedUnit) bool { return unitname.Match("*"+*in.Pattern+"*", t.Unit) })
	}
	result.Count = int64(len(timers))
	if err == nil {
		result.Timers, err = m.Timers(ctx, pick.AtMost(timers, limit.TimersListed), u.Now())
	}
	return result, toolError(m.Source, err)
}

func (u *systemdTools) SystemdDependencies(ctx context.Context, in gen.SystemdDependenciesInput) (gen.SystemdDependenciesResult, error) {
	m, result := u.manager(in.Scope), gen.NewSystemdDependenciesResult()
	id, requires, wantedBy, err := m.Dependencies(ctx, unitname.Full(in.Unit))
	capped := func(names []string) []string {
		shown := pick.AtMost(names, limit.DependenciesListed)
		result.Omitted += int64(len(names) - len(shown))
		return append([]string{}, shown...) // not nil, which would leave the field out
	}
	result.Unit = id
	if in.Direction != gen.SystemdDependenciesInputDirectionWantedBy {
		result.Requires = capped(requires)
	}
	if in.Direction != gen.SystemdDependenciesInputDirectionRequires {
		result.WantedBy = capped(wantedBy)
	}
	return result, toolError(m.Source, err)
}

func (u *systemdTools) SystemdCatUnit(ctx context.Context, in gen.SystemdCatUnitInput) (gen.SystemdCatUnitResult, error) {
	m, result := u.manager(in.Scope), gen.NewSystemdCatUnitResult()
	files, err := m.Files(ctx, unitname.Full(in.Unit))
	if err == nil {
		err = u.screen(ctx, m).allow(files.Names...)
	}
	if err == nil {
		result.Unit = files.Names[0]
		result.Content, err = m.Text(ctx, files)
		result.Lines = int64(len(slices.Collect(strings.Lines(result.Content))))
	}
	if files.Changed {
		result.Limitations = append(result.Limitations, gen.SystemdCatUnitCaveatChanged)
	}
	return result, toolError(m.Source, err)
}

func (u *systemdTools) SystemdUnitResources(ctx context.Context, in gen.SystemdUnitResourcesInput) (gen.SystemdUnitResourcesResult, error) {
	m := u.manager(in.Scope)
	usage, err := m.Usage(ctx, unitname.Full(in.Unit))
	return classify.SystemdUnitResources(usage, in), toolError(m.Source, err)
}

func (u *systemdTools) SystemdSampleResources(
	ctx context.Context, in gen.SystemdSampleResourcesInput,
) (none gen.SystemdSampleResourcesResult, _ error) {
	m, began := u.manager(in.Scope), time.Now()
	var series gen.UsageSeries
	for i := range in.Samples {
		if err := evidence.Sleep(ctx, time.Until(began.Add(time.Duration(i*in.IntervalMS)*time.Millisecond))); err != nil {
			return none, toolError(m.Source, err)
		}
		usage, err := m.Usage(ctx, unitname.Full(in.Unit))
		if err != nil {
			return none, toolError(m.Source, err)
		}
		series.Samples = append(series.Samples, usage)
		catalog.Progress(ctx, len(series.Samples), int(in.Samples))
	}
	return classify.SystemdSampleResources(series, in), nil
}

func (u *systemdTools) SystemdAnalyzeBoot(ctx context.Context, in gen.SystemdAnalyzeBootInput) (gen.SystemdAnalyzeBootResult, error) {
	var reporting sync.Mutex
	done := 0
	boot, err := u.Live.System.Boot(ctx, in.Blame || in.CriticalChain, func(total int) {
		reporting.Lock()
		defer reporting.Unlock()
		done++
		if done%100 == 0 {
			catalog.Progress(ctx, done, total)
		}
	})
	return classify.SystemdAnalyzeBoot(boot, in), toolError(gen.SourceSystemd, err)
}
