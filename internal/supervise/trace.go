package supervise

import (
	"crypto/sha256"
	"fmt"

	"guardian/gen"
	"guardian/internal/otlp"
	"guardian/internal/redact"
)

// A run is a trace and a step is a span. Their ids come from the run's, so a run that outlasts a process stays one trace.
// No span holds an argument or a result.

// span returns the span of a step or, for 0, of the whole run.
func (r *Run) span(number int64) otlp.Span {
	id := func(number int64) [8]byte {
		sum := sha256.Sum256(fmt.Append(nil, r.ID, "/", number))
		return [8]byte(sum[:8])
	}
	trace := sha256.Sum256([]byte(r.ID))
	s := otlp.Span{Trace: [16]byte(trace[:16]), ID: id(number), End: r.supervisor.Gate.Now(), Attributes: []otlp.Attribute{
		{Key: "guardian.run.id", Value: r.ID}, {Key: "gen_ai.agent.id", Value: r.agent}, {Key: "guardian.trust.score", Value: r.score},
	}}
	if number > 0 {
		s.Parent = id(0)
	}
	return s
}

func usageAttributes(operation, kind, status string, tokens int64, cost float64) []otlp.Attribute {
	return []otlp.Attribute{
		{Key: "gen_ai.operation.name", Value: operation}, {Key: "openinference.span.kind", Value: kind},
		{Key: "guardian.status", Value: status}, {Key: "guardian.tokens", Value: tokens}, {Key: "guardian.cost", Value: cost},
	}
}

func (r *Run) traceStep(s *step) {
	if r.supervisor.Traces == nil {
		return
	}
	span := r.span(s.StepNo)
	tool := redact.Line(s.Tool)
	span.Name, span.Start = "execute_tool "+tool, s.began
	span.Attributes = append(append(span.Attributes, usageAttributes("execute_tool", "TOOL", string(s.Status), s.Tokens, s.Cost)...),
		otlp.Attribute{Key: "gen_ai.tool.name", Value: tool}, otlp.Attribute{Key: "guardian.step", Value: s.StepNo},
		otlp.Attribute{Key: "guardian.decision", Value: string(s.Decision)})
	if s.Status != gen.RunStepStatusOK {
		span.Error = s.Status.Meaning()
	}
	r.supervisor.Traces.Add(span)
}

func (r *Run) traceRun() {
	if r.supervisor.Traces == nil || r.state.TotalSteps == 0 {
		return
	}
	span := r.span(0)
	run := describe(r.state, nil)
	span.Name, span.Start = "invoke_agent "+r.agent, r.began
	span.Attributes = append(span.Attributes, usageAttributes("invoke_agent", "AGENT", string(run.Status), run.TotalTokens, run.TotalCost)...)
	if run.Status != gen.RunStatusDone {
		span.Error = run.Reason
	}
	r.supervisor.Traces.Add(span)
}
