package toolset

import (
	"context"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/gate"
	"guardian/internal/guard"
)

func (m hostTools) GetSystemStatus(ctx context.Context, _ gen.GetSystemStatusInput) (gen.GetSystemStatusResult, error) {
	cpu := evidence.Start(ctx, m.Host.CPUPercent)
	checks := evidence.Start(ctx, m.checks)
	docker := evidence.Start(ctx, m.docker)
	e := m.environment(ctx)
	e.CPUPercent = cpu()
	return classify.GetSystemStatus(m.host(ctx), checks(), docker(), e, m.thresholds), nil
}

// environment reads what the named fixes act on.
func (m hostTools) environment(ctx context.Context) (e gen.Environment) {
	for _, fix := range gate.Fixes(m.Gate.Policy) {
		e.Fixes = append(e.Fixes, fix.Name)
	}
	e.Targets, _ = evidence.Each(ctx, m.Gate.Policy.Fixes, 8, func(ctx context.Context, fix gen.Fix) (seen gen.Check, err error) {
		if fix.Unit != nil || fix.Container != nil {
			seen, err = m.Live.check(ctx, config.Check{CheckSetting: gen.CheckSetting{Unit: fix.Unit, Container: fix.Container}})
		} else if fix.Name == classify.CacheFix && fix.Directory != nil {
			e.CacheBytes, e.CacheGap = m.cacheBytes(ctx, *fix.Directory)
		}
		seen.Name, seen.Gap = fix.Name, evidence.GapIf(err)
		return seen, nil
	})
	e.Targets = slices.DeleteFunc(e.Targets, func(c gen.Check) bool { return c.Kind == "" })
	return e
}

func (m hostTools) cacheBytes(ctx context.Context, dir string) (*int64, *gen.Gap) {
	ctx, cancel := context.WithTimeout(ctx, percentOf(m.Guards.Deadline(guard.Query), limit.CacheSizePercent))
	defer cancel()
	bytes, err := m.GateMachine().Measure(ctx, dir)
	if err != nil {
		return nil, evidence.GapIf(err)
	}
	return &bytes, nil
}

func (m hostTools) ReadEnvironmentLogs(ctx context.Context, in gen.ReadEnvironmentLogsInput) (gen.ReadEnvironmentLogsResult, error) {
	j, err := m.readJournal(ctx, m.screen(ctx, m.Live.System), journal.Query{Since: recentJournal(), Limit: limit.EnvironmentLogLines})
	return classify.ReadEnvironmentLogs(j, in), toolError(gen.SourceJournal, err)
}
