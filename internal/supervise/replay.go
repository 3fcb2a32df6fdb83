package supervise

import (
	"context"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/gate"
	"guardian/internal/store"
)

// A Replay is the result of judging a recorded run again under another policy.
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

// Replay judges a recorded run again under another policy. It calls no tool and writes nothing. What the breaker and the shield saw,
// and the agent's score unless one is given, are as they were recorded. The other gate holds the permissions for Guardian's own
// tools.
func (s *Supervisor) Replay(ctx context.Context, id string, p Policy, other *gate.Gate, score *int64) (Replay, error) {
	return readWithPending(ctx, s, func(l store.Tx, _ []gen.Waiting) (replay Replay, _ error) {
		run, err := l.Run(id)
		if err != nil {
			return replay, err
		}
		steps, err := l.Steps(id, limit.StoredRunSteps)
		replay = Replay{Run: id, Steps: len(steps), TotalSteps: run.TotalSteps}
		var usage RunUsage
		for _, step := range steps {
			was := Verdict{Decision: step.Decision, Rule: step.Rule}
			if score != nil {
				step.Score = *score
			}
			would := p.Judge(&usage, &step)
			p.Account(&usage, &step)
			if isTrue(step.Own) {
				was, would = ownVerdicts(l, step, other, would, p.Enforce)
			}
			if would.Decision != was.Decision {
				replay.Differences = append(replay.Differences, Difference{
					Step: step.StepNo, Tool: step.Tool, Recorded: string(step.Status),
					Was: was.Decision, WasBy: was.Rule,
					Would: would.Decision, WouldBy: would.Rule, InWords: would.Reason,
				})
			}
		}
		return replay, err
	}, store.ErrNoRun)
}

// ownVerdicts returns what the gate as a whole decided on a step of Guardian's own tools, and what it would decide. A step that did
// not reach the gate has neither.
func ownVerdicts(l store.Tx, step gen.RunStep, other *gate.Gate, supervision Verdict, enforced bool) (was, would Verdict) {
	if step.Action == nil {
		return was, would
	}
	records, _ := l.Records(store.Selection{Action: *step.Action})
	if len(records) == 0 {
		return was, would
	}
	was = Verdict{Decision: records[0].Decision, Rule: records[0].Rule}
	would.Decision, would.Rule = other.Rejudge(records[0])
	if enforced {
		would = would.stricter(supervision)
	}
	return was, would
}
