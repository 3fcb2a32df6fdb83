package supervise

import (
	"context"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/store"
)

// A Replay is a recorded run under another policy.
type Replay struct {
	Run         string       `json:"run_id"`
	Steps       int          `json:"steps"` // that are still stored
	TotalSteps  int64        `json:"total_steps"`
	Differences []Difference `json:"differences"`
}

// A Difference is a step that is decided otherwise.
type Difference struct {
	Step     int64        `json:"step_no"`
	Tool     string       `json:"tool"`
	Was      gen.Decision `json:"was"`
	WasBy    string       `json:"was_by"`
	Would    gen.Decision `json:"would_be"`
	WouldBy  string       `json:"would_be_by"`
	InWords  string       `json:"reason"`
	Recorded string       `json:"status"`
}

// Replay calls no tool and writes nothing. What the breaker and the shield saw, and the agent's score unless one is given, are as
// they were recorded. The other gate holds the permissions for Guardian's own tools.
func (s *Supervisor) Replay(ctx context.Context, id string, p Policy, other *gate.Gate, score *int64) (Replay, error) {
	return look(ctx, s, func(l store.Ledger, _ []gen.Waiting) (replay Replay, _ error) {
		run, err := l.Run(id)
		if err != nil {
			return replay, err
		}
		steps, err := l.Steps(id, store.MostSteps)
		replay = Replay{Run: id, Steps: len(steps), TotalSteps: run.TotalSteps}
		var m RunUsage
		for _, step := range steps {
			was := Verdict{Decision: step.Decision, Rule: step.Rule}
			if score != nil {
				step.Score = *score
			}
			would := p.Judge(&m, &step)
			if p.Account(&m, &step); is(step.Own) {
				was, would = ownVerdicts(l, step, other, would, p.Enforce)
			}
			if would.Decision != was.Decision {
				replay.Differences = append(replay.Differences, Difference{step.StepNo, step.Tool, was.Decision, was.Rule, would.Decision, would.Rule, would.Reason, string(step.Status)})
			}
		}
		return replay, err
	}, store.ErrNoRun)
}

// ownVerdicts are those of the gate as a whole. A step that did not reach it has none.
func ownVerdicts(l store.Ledger, step gen.RunStep, other *gate.Gate, supervision Verdict, enforced bool) (was, would Verdict) {
	if step.Action == nil {
		return was, would
	}
	records, _ := l.Records(store.Selection{Action: *step.Action})
	if len(records) == 0 {
		return was, would
	}
	was = Verdict{Decision: records[0].Decision, Rule: records[0].Rule}
	if would.Decision, would.Rule = other.Rejudge(records[0]); enforced {
		would = would.or(supervision)
	}
	return was, would
}
