package toolset

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/gate"
	"guardian/internal/guard"
	"guardian/internal/hint"
	"guardian/internal/redact"
	"guardian/internal/supervise"
	"guardian/internal/target"
	"guardian/internal/topology"
	"guardian/internal/triage"
)

// Every tool that changes something comes down to act.

// withGate adds the gate. Its host is bound last, since a snapshot of the host reads the gate's policy.
func (s Sources) withGate() Sources {
	s.Gate = &gate.Gate{
		Policy: s.settings.Policy, PolicyOf: s.settings.PolicyOf, HostName: s.settings.Host.Key(), For: s.gateFor,
		Audit: s.hosts.audit, Now: s.localNow, Answered: supervise.Answered,
	}
	s.Gate.Executor = s.GateMachine()
	return s
}

// GateMachine returns the host as the gate sees it.
func (s Sources) GateMachine() gate.Machine {
	return gate.Machine{
		Systemd: s.Live.System, Runtime: s.Live.Runtime, Processes: s.Live.processes, Files: s.Live.files, Collector: s.Live.collector,
		Own:      []string{s.settings.Store, s.settings.File},
		Deadline: func() time.Duration { return s.Guards.Deadline(guard.Action) },
		Now:      s.Now,
		ReadHost: s.hostTools().triageForGate,
		Past:     s.Gate.Past,
		Recorded: s.Live.Recorded,
	}
}

// triageForGate reads the host and triages it for the gate, sharing the work with no other call. Findings that the config ignores are
// included.
func (m hostTools) triageForGate(ctx context.Context) gate.Observation {
	ctx, end := target.BatchReads(ctx, m.target)
	defer end()
	look := m.readEvidence(ctx, false)
	look.Quiet = gen.Quiet{}
	g := topology.Build(look.Scene)
	all := triage.Options{MostRoots: math.MaxInt, MostEffects: math.MaxInt, Screen: m.triageScreen(ctx, look)}
	return gate.Observation{Evidence: look, Map: g, Findings: triage.Judge(g, all).Findings}
}

// requestChange takes a request to the gate, and tells the front end what came of it and whether a person may be asked.
func (s Sources) requestChange(ctx context.Context, request gen.Request, dryRun bool) (a gate.Action) {
	caller := catalog.CallerOf(ctx)
	for i, target := range request.Targets { // a name that is changed by this is refused either way
		request.Targets[i] = redact.Shorten(redact.Text(target), limit.ActionTargetLength)
	}
	switch {
	case dryRun:
		a = s.Gate.DryRun(ctx, request)
	case caller.Answer != nil:
		a = s.recordAnswer(ctx, request, *caller.Answer)
	}
	if a.Status == "" {
		a = s.Gate.Do(ctx, caller.Who, request)
	}
	caller.Action, caller.Status = a.ID, a.Status
	if a.Status == gen.ActionStatusPending && s.Gate.Policy.Elicitation {
		text := "Guardian is asked to change this server:\n\n" + a.ForApproval() + "\n\nApprove it, once?"
		caller.Question = &catalog.Question{ID: a.ID, Until: a.Until.Time, Text: text}
	}
	return a
}

// recordAnswer records a person's answer to a request. It returns no action if the answer was to another request.
func (s Sources) recordAnswer(ctx context.Context, request gen.Request, answer catalog.Answer) gate.Action {
	a, err := s.Gate.Status(context.WithoutCancel(ctx), answer.ID) // or a cancelled call would make a second request
	if err != nil || !a.Is(request) || !s.Gate.Owns(a.AuditRecord) {
		return gate.Action{}
	}
	switch {
	case answer.Approved == nil: // it may have been answered elsewhere meanwhile
	case *answer.Approved:
		a, err = s.Gate.Approve(ctx, answer.ID, answer.Approver)
	default:
		a, err = s.Gate.Reject(ctx, answer.ID, answer.Approver, "")
	}
	if err != nil && !errors.Is(err, gate.ErrNotPending) {
		slog.Error("an answer could not be recorded", "error", err)
		return gate.Action{}
	}
	return a
}

// act is the body of every action's tool.
func (s Sources) act(ctx context.Context, tool string, input any, dryRun bool) (acted []gen.Acted, _ error) {
	request, err := gate.NewRequest(tool, input)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", catalog.ErrArguments, err)
	}
	a := s.requestChange(ctx, request, dryRun)
	for i, step := range a.Steps {
		acted = append(acted, gen.Acted{Asked: step.Asked, Name: step.Name, Result: a.Result(i)})
	}
	return acted, nil
}

func (m hostTools) ActionStatus(ctx context.Context, in gen.ActionStatusInput) (gen.ActionStatusResult, error) {
	a, err := m.Gate.Report(ctx, in.ID)
	if errors.Is(err, gate.ErrNoAction) {
		return gen.ActionStatusResult{}, fmt.Errorf("%w: id: %w", catalog.ErrArguments, err)
	} else if err != nil {
		slog.Error("the audit log cannot be read", "error", err)
		return gen.ActionStatusResult{}, fmt.Errorf("the audit log cannot be read; %s says why", hint.Quoted("doctor"))
	}
	return gen.ActionStatusResult{ActionReport: a.Report()}, nil
}
