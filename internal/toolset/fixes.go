package toolset

import (
	"context"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/gate"
	"guardian/internal/unitname"
)

// allowedFix gives the call that could fix a finding and that the gate would not refuse, or nil. A named fix goes before the
// plain tool, and one that needs no approval before one that does.
func (m machine) allowedFix(ctx context.Context, f gen.HostTriageFindings) (best *gen.HostTriageFindingsFix) {
	if f.Fix == nil {
		return nil
	}
	var calls []gen.NextStep
	for _, fix := range gate.Fixes(m.Gate.Policy) {
		if m.helps(ctx, fix, f) {
			calls = append(calls, gen.NextStep{Tool: new(gen.ExecuteEnvironmentFixName), Arguments: &gen.NextStepArguments{Action: &fix.Name}})
		}
	}
	if f.Fix.Arguments != nil && gate.CouldAllow(m.Gate.Policy, *f.Fix.Tool) {
		calls = append(calls, f.Fix.NextStep)
	}
	for _, call := range calls {
		request := gen.Request{Tool: *call.Tool, Targets: call.Arguments.Units}
		if request.Targets == nil {
			request.Targets = []string{given(call.Arguments.Action) + given(call.Arguments.Container)}
		}
		switch decision := m.Gate.Try(ctx, request).Decision; {
		case decision == gen.DecisionAllow:
			return &gen.HostTriageFindingsFix{NextStep: call}
		case decision == gen.DecisionAsk && best == nil:
			best = &gen.HostTriageFindingsFix{NextStep: call, NeedsApproval: true}
		}
	}
	return best
}

// helps tells whether a named fix acts on what a finding's remedy would.
func (m machine) helps(ctx context.Context, fix gen.Fix, f gen.HostTriageFindings) bool {
	switch wanted := f.Fix.Arguments; {
	case wanted != nil && fix.Unit != nil:
		aliases, _ := m.Live.System.Aliases(ctx)
		return slices.Contains(wanted.Units, aliases.Resolve(unitname.Full(*fix.Unit)))
	case wanted != nil:
		return fix.Container != nil && *fix.Container == given(wanted.Container)
	case fix.Journal != nil:
		return m.sameDisk(ctx, "/var/log/journal", f.Subject.Name)
	}
	return fix.Directory != nil && m.sameDisk(ctx, *fix.Directory, f.Subject.Name)
}

func (m machine) sameDisk(ctx context.Context, path, mount string) bool {
	a, aErr := m.Live.files.Stat(ctx, path)
	b, bErr := m.Live.files.Stat(ctx, mount)
	return aErr == nil && bErr == nil && a.Device == b.Device
}

func (m machine) GetSystemStatus(ctx context.Context, _ gen.GetSystemStatusInput) (gen.GetSystemStatusResult, error) {
	cpu, checks, docker := start(ctx, m.Host.CPUPercent), start(ctx, m.checks), start(ctx, m.docker)
	var e gen.Environment
	for _, fix := range gate.Fixes(m.Gate.Policy) {
		e.Fixes = append(e.Fixes, fix.Name)
	}
	e.Targets, _ = evidence.Each(ctx, m.Gate.Policy.Fixes, 8, func(ctx context.Context, fix gen.Fix) (seen gen.Check, err error) {
		if fix.Unit != nil || fix.Container != nil {
			seen, err = m.Live.check(ctx, config.Check{CheckSetting: gen.CheckSetting{Unit: fix.Unit, Container: fix.Container}})
		} else if fix.Name == "clear_cache" && fix.Directory != nil {
			if bytes, err := m.Gated().Measure(ctx, *fix.Directory); err == nil {
				e.CacheBytes = &bytes
			}
		}
		seen.Name, seen.Gap = fix.Name, evidence.GapIf(err)
		return seen, nil
	})
	e.Targets, e.CPUPercent = slices.DeleteFunc(e.Targets, func(c gen.Check) bool { return c.Kind == "" }), cpu()
	return classify.GetSystemStatus(m.host(ctx), checks(), docker(), e, m.thresholds), nil
}

func (m machine) ReadEnvironmentLogs(ctx context.Context, in gen.ReadEnvironmentLogsInput) (gen.ReadEnvironmentLogsResult, error) {
	j, err := m.readJournal(ctx, m.screen(ctx, m.Live.System), journal.Query{Since: "-1h", Limit: 1000})
	return classify.ReadEnvironmentLogs(j, in), failed(gen.SourceJournal, err)
}
