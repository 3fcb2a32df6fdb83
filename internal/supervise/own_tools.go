package supervise

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/gate"
)

// This file supervises the calls of Guardian's own tools, and the requests of its own agent.

// withVerdict returns a context that has the gate apply a step's verdict, unless the run is only observed.
func (r *Run) withVerdict(ctx context.Context, s *step) context.Context {
	verdict := gate.Supervision{Run: r.ID}
	if r.supervisor.Policy.Enforce {
		verdict.Decision = s.Decision
		verdict.Rule = s.Rule
		verdict.Reason = s.verdict.Reason
	}
	return gate.WithSupervision(ctx, verdict)
}

// requester returns who the audit log names for a step: its caller, or the person who has put it in the place of the caller's.
func (s *step) requester(caller string) string {
	if s.OverriddenBy != nil {
		return byOverride(*s.OverriddenBy)
	}
	return caller
}

// finishAction ends a step that went to the gate. The breaker sees only its status, since every action has a new id.
func (r *Run) finishAction(ctx context.Context, s *step, id string, status gen.ActionStatus, result []byte) gen.StepOutcome {
	r.locked(func() { s.Action = &id })
	failed := status != gen.ActionStatusDone && status != gen.ActionStatusPending && status != gen.ActionStatusDryRun
	outcome, _ := r.recordResult(ctx, s.StepNo, gen.StepResult{Result: result, Failed: failed}, []byte(status), ScreenLines)
	return outcome
}

// Oversee makes a call of one of the catalog's tools a step of the run.
// MCP runs it in a goroutine of the SDK's, so a panic becomes its error.
func (r *Run) Oversee(ctx context.Context, tools *catalog.Catalog, tool *catalog.Tool, arguments []byte) (jsontext.Value, error) {
	return crash.Value("the supervision of this call", func() (jsontext.Value, error) { return r.oversee(ctx, tools, tool, arguments) })
}

func (r *Run) oversee(ctx context.Context, tools *catalog.Catalog, tool *catalog.Tool, arguments []byte) (jsontext.Value, error) {
	if text := strings.TrimSpace(string(arguments)); text == "" || text == "null" {
		arguments = []byte("{}")
	}
	caller := catalog.CallerOf(ctx)
	report := gen.StepReport{Call: gen.Call{Tool: tool.Name, Args: arguments}, ReadOnly: tool.Effect == "read", WaitSeconds: r.wait}
	readsOnly := func(name string) bool {
		other, err := tools.Find(name)
		return err == nil && other.Effect == "read"
	}
	d, s := r.call(ctx, report, callOptions{ownRead: report.ReadOnly, polls: tool.Name == gen.ActionStatusName, readsOnly: readsOnly})
	defer func() {
		if d.Overridden { // a question would be about a call that the client did not make
			caller.Question = nil
		}
	}()
	caller.Notes = d.Notes
	if d.Decision != gen.StepDecisionDecisionAllow {
		return nil, catalog.InterventionError(d.Reason)
	}
	if s.verdict.Trips && s.ReadOnly && r.supervisor.Policy.Enforce {
		caller.Notes = append(caller.Notes, s.verdict.Reason+" You can go on reading, but a change now needs a person's approval.")
	}

	agent := caller.Who
	caller.Who = s.requester(agent)
	defer func() { caller.Who = agent }()
	var result jsontext.Value
	chosen, err := tools.Find(d.Tool)
	if err == nil {
		result, err = chosen.Run(r.withVerdict(ctx, s), d.Args)
	}
	var outcome gen.StepOutcome
	switch ctx := context.WithoutCancel(ctx); {
	case err != nil:
		outcome, _ = r.recordResult(ctx, s.StepNo, gen.StepResult{Result: []byte(err.Error()), Failed: true}, []byte(err.Error()), nil)
	case caller.Status != "":
		outcome = r.finishAction(ctx, s, caller.Action, caller.Status, result)
	case chosen.Sealed: // its words are fixed
		outcome, _ = r.recordResult(ctx, s.StepNo, gen.StepResult{Result: result}, result, nil)
	default:
		outcome, _ = r.recordResult(ctx, s.StepNo, gen.StepResult{Result: result}, result, ScreenLines)
	}
	caller.Notes = append(caller.Notes, outcome.Notes...)
	switch {
	case err != nil:
		return nil, err
	case outcome.Result == nil:
		return nil, catalog.InterventionError("The run ended during the call.")
	case chosen != tool: // a client would refuse a result that does not fit the schema of the tool that it called
		return nil, catalog.InterventionError(outcome.Result)
	}
	return outcome.Result, nil
}

// Do sends a request of the built-in agent to its host's gate, as a step of the run. If it never reaches the gate, held says why.
// Without a record, it says why it was not put.
func (r *Run) Do(ctx context.Context, g *gate.Gate, who string, request gen.Request) (a gate.Action, held string) {
	report := gen.StepReport{Call: gen.Call{Tool: request.Tool, Args: gate.Arguments(request, g.RecordedHost())}}
	d, s := r.call(ctx, report, callOptions{})
	if d.Decision != gen.StepDecisionDecisionAllow {
		return a, d.Reason
	}
	if d.Overridden {
		var known bool
		request, known = g.ParseRequest(d.Call)
		if !known {
			r.Drop(s.StepNo)
			return a, "A supervisor has put a call in its place that the agent cannot make."
		}
	}
	a = g.Do(r.withVerdict(ctx, s), s.requester(who), request)
	r.finishAction(context.WithoutCancel(ctx), s, a.ID, a.Status, []byte(a.Status))
	return a, ""
}

// Wait returns how many seconds a call is held for a person.
func (p Policy) Wait() float64 { return config.ParseDuration(p.SupervisionSettings.Wait).Seconds() }
