package supervise

import (
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
)

// A Policy judges steps. It is pure, so that a recorded run can be judged again under another.
type Policy struct{ gen.SupervisionSettings }

// A RunUsage is what a run's steps have used so far, and whether they have tripped or quarantined it.
type RunUsage struct {
	Steps, Tokens        int64
	Cost                 float64
	Budget               *float64 // the run's own, if it is lower
	Tripped, Quarantined bool
}

// A Verdict is a decision, the setting or layer that made it, and words for the agent.
type Verdict struct {
	Decision     gen.Decision
	Rule, Reason string
	Trips        bool
}

// stricter returns the stricter of two verdicts, or the first if they are equal.
func (v Verdict) stricter(other Verdict) Verdict {
	if slices.Index(gen.DecisionValues, other.Decision) > slices.Index(gen.DecisionValues, v.Decision) {
		return other
	}
	return v
}

// These are the events that a step's After can list: a long silence, a person closing the breaker, and one lifting a quarantine.
const (
	afterPause   = "pause"
	afterReset   = "reset"
	afterRelease = "release"
)

const ruleMaxSteps = "supervision.maxSteps"

// Budget returns what a run may cost, in dollars: the lower of the policy's budget and the run's own, or nil if there is neither.
// The default budget applies only to a run that reports its costs.
func (p Policy) Budget(reported bool, own *float64) *float64 {
	budget := p.MaxCost
	if budget == nil && reported {
		budget = new(limit.RunDefaultBudget)
	}
	if own != nil && (budget == nil || *own < *budget) {
		return own
	}
	return budget
}

func (p Policy) price(tokens int64) float64 { return float64(tokens) * p.PricePerMillion / 1e6 }

// Judge decides a step before it runs. Of Guardian's own tools, one that reads is always allowed, and for one that changes
// something an allow leaves it to the gate's policy.
func (p Policy) Judge(usage *RunUsage, s *gen.RunStep) Verdict {
	if slices.Contains(s.After, afterPause) || slices.Contains(s.After, afterReset) {
		usage.Steps = 0
		usage.Tokens = 0
		usage.Cost = 0
	}
	usage.Tripped = usage.Tripped && !slices.Contains(s.After, afterReset)
	usage.Quarantined = usage.Quarantined && !slices.Contains(s.After, afterRelease)
	usage.Steps++
	usage.Tokens += s.Tokens - s.ResultTokens // a recorded step includes its result, which Account adds
	usage.Cost += s.Cost - p.price(s.ResultTokens)

	v := Verdict{Decision: gen.DecisionAllow}
	readOnly := s.ReadOnly
	if !isTrue(s.Own) {
		v, readOnly = p.judgeTool(s)
	}
	if isTrue(s.Overridden) { // a person has chosen it, which lifts all but a deny
		if v.Decision == gen.DecisionAsk {
			return Verdict{Decision: gen.DecisionAllow, Rule: "override"}
		}
		return v
	}
	trip := p.trip(usage, s)
	usage.Tripped = usage.Tripped || trip.Trips
	switch {
	case isTrue(s.Own) && readOnly:
		trip.Decision = gen.DecisionAllow
		return trip
	case trip.Trips:
		return trip
	case usage.Tripped && !isTrue(s.Own):
		return Verdict{
			Decision: gen.DecisionDeny, Rule: "supervision.breaker", Reason: "The breaker has stopped this run. Only a person can resume it.",
		}
	case usage.Tripped:
		v = v.stricter(ask("supervision.breaker", "The breaker has tripped in this run, so a change needs a person."))
	case usage.Quarantined && !readOnly:
		v = v.stricter(ask("supervision.shield", "This run has met a planted instruction, so a change needs a person."))
	case classify.TierOf(s.Score) == 0:
		v = v.stricter(ask("supervision.trust", "The agent is on probation, so every action needs a person."))
	}
	return v
}

// Account adds a step's result, and tells whether that has put the run in quarantine. Guardian's own results never do: they
// quote logs, which anyone can write to.
func (p Policy) Account(usage *RunUsage, s *gen.RunStep) (quarantines bool) {
	usage.Tokens += s.ResultTokens
	usage.Cost += p.price(s.ResultTokens)
	quarantines = p.Shield && s.Injection != nil && !isTrue(s.Own) && !usage.Quarantined
	usage.Quarantined = usage.Quarantined || quarantines
	return quarantines
}

func isTrue(flag *bool) bool { return flag != nil && *flag }

// trueOrNil returns the value of a field that is left out unless it is true.
func trueOrNil(set bool) *bool {
	if set {
		return &set
	}
	return nil
}

func ask(rule, reason string) Verdict {
	return Verdict{Decision: gen.DecisionAsk, Rule: rule, Reason: reason}
}

// trip returns the verdict for a step that loops or passes a limit of the run, and otherwise the zero verdict.
func (p Policy) trip(usage *RunUsage, s *gen.RunStep) Verdict {
	var rule, reason string
	switch budget := p.Budget(isTrue(s.Reported), usage.Budget); {
	case usage.Tripped:
	case p.Breaker && s.Loop != nil:
		rule, reason = "supervision.breaker", *s.Loop
	case usage.Steps > p.MaxSteps:
		rule = ruleMaxSteps
		reason = fmt.Sprintf("The run has passed its limit of %d steps.", p.MaxSteps)
	case p.MaxTokens != nil && usage.Tokens > *p.MaxTokens:
		rule = "supervision.maxTokens"
		reason = fmt.Sprintf("The run has used %d tokens, and may use %d.", usage.Tokens, *p.MaxTokens)
	case budget != nil && usage.Cost > *budget+1e-12:
		rule = "supervision.maxCost"
		reason = fmt.Sprintf("The run has cost $%.4f, and may cost $%g.", usage.Cost, *budget)
	}
	if reason == "" {
		return Verdict{}
	}
	return Verdict{gen.DecisionDeny, rule, "The breaker has tripped. " + reason, true}
}
