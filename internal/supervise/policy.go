package supervise

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
)

// A Policy judges steps. It is pure, so that a recorded run can be judged again under another.
type Policy struct{ gen.SupervisionSettings }

// A RunUsage is what the steps so far have left behind.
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

func (v Verdict) or(other Verdict) Verdict {
	if slices.Index(gen.DecisionValues, other.Decision) > slices.Index(gen.DecisionValues, v.Decision) {
		return other
	}
	return v
}

// What can come before a step.
const (
	afterPause   = "pause"
	afterReset   = "reset"
	afterRelease = "release"
)

const ruleMaxSteps = "supervision.maxSteps"

// Budget is nil if there is none.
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
func (p Policy) Judge(m *RunUsage, s *gen.RunStep) Verdict {
	if slices.Contains(s.After, afterPause) || slices.Contains(s.After, afterReset) {
		m.Steps, m.Tokens, m.Cost = 0, 0, 0
	}
	m.Tripped, m.Quarantined = m.Tripped && !slices.Contains(s.After, afterReset), m.Quarantined && !slices.Contains(s.After, afterRelease)
	m.Steps, m.Tokens, m.Cost = m.Steps+1, m.Tokens+s.Tokens-s.ResultTokens, m.Cost+s.Cost-p.price(s.ResultTokens)

	v, readOnly := Verdict{Decision: gen.DecisionAllow}, s.ReadOnly
	if !is(s.Own) {
		v, readOnly = p.class(s)
	}
	if is(s.Overridden) { // a person has chosen it, which lifts all but a deny
		if v.Decision == gen.DecisionAsk {
			return Verdict{Decision: gen.DecisionAllow, Rule: "override"}
		}
		return v
	}
	trip := p.trip(m, s)
	m.Tripped = m.Tripped || trip.Trips
	switch {
	case is(s.Own) && readOnly:
		trip.Decision = gen.DecisionAllow
		return trip
	case trip.Trips:
		return trip
	case m.Tripped && !is(s.Own):
		return Verdict{Decision: gen.DecisionDeny, Rule: "supervision.breaker", Reason: "The breaker has stopped this run. Only a person can resume it."}
	case m.Tripped:
		v = v.or(ask("supervision.breaker", "The breaker has tripped in this run, so a change needs a person."))
	case m.Quarantined && !readOnly:
		v = v.or(ask("supervision.shield", "This run has met a planted instruction, so a change needs a person."))
	case TierOf(s.Score) == 0:
		v = v.or(ask("supervision.trust", "The agent is on probation, so every action needs a person."))
	}
	return v
}

// Account adds a step's result, and tells whether that has put the run in quarantine. Guardian's own results never do: they
// quote logs, which anyone can write to.
func (p Policy) Account(m *RunUsage, s *gen.RunStep) (quarantines bool) {
	m.Tokens, m.Cost = m.Tokens+s.ResultTokens, m.Cost+p.price(s.ResultTokens)
	quarantines = p.Shield && s.Injection != nil && !is(s.Own) && !m.Quarantined
	m.Quarantined = m.Quarantined || quarantines
	return quarantines
}

func is(flag *bool) bool { return flag != nil && *flag }

// flag is for a field that is left out unless it is true.
func flag(set bool) *bool {
	if set {
		return &set
	}
	return nil
}

func ask(rule, reason string) Verdict {
	return Verdict{Decision: gen.DecisionAsk, Rule: rule, Reason: reason}
}

func (p Policy) trip(m *RunUsage, s *gen.RunStep) Verdict {
	var rule, reason string
	switch budget := p.Budget(is(s.Reported), m.Budget); {
	case m.Tripped:
	case p.Breaker && s.Loop != nil:
		rule, reason = "supervision.breaker", *s.Loop
	case m.Steps > p.MaxSteps:
		rule, reason = ruleMaxSteps, fmt.Sprintf("The run has passed its limit of %d steps.", p.MaxSteps)
	case p.MaxTokens != nil && m.Tokens > *p.MaxTokens:
		rule, reason = "supervision.maxTokens", fmt.Sprintf("The run has used %d tokens, and may use %d.", m.Tokens, *p.MaxTokens)
	case budget != nil && m.Cost > *budget+1e-12:
		rule, reason = "supervision.maxCost", fmt.Sprintf("The run has cost $%.4f, and may cost $%g.", m.Cost, *budget)
	}
	if reason == "" {
		return Verdict{}
	}
	return Verdict{gen.DecisionDeny, rule, "The breaker has tripped. " + reason, true}
}

// class is what the rules say of a tool that is not Guardian's, at the agent's tier. Trust only decides which of the things
// that a rule allows are reached.
func (p Policy) class(s *gen.RunStep) (v Verdict, readOnly bool) {
	var says *bool // a rule's word on whether it only reads; one that says no wins
	for i, rule := range p.Tools {
		if !slices.ContainsFunc(rule.Names, func(pattern string) bool { return like(strings.ToLower(pattern), strings.ToLower(s.Tool)) }) {
			continue
		}
		if rule.ReadOnly != nil && (says == nil || *says) {
			says = rule.ReadOnly
		}
		v = v.or(applyRule(rule, fmt.Sprintf("supervision.tools[%d]", i), s))
	}
	switch readOnly = *cmp.Or(says, &s.ReadOnly); {
	case v.Decision != "":
	case readOnly:
		v = Verdict{Decision: gen.DecisionAllow, Rule: "readOnlyHint"}
	default:
		v = Verdict{Decision: p.Unlisted, Rule: "supervision.unlisted", Reason: "No rule allows this tool, and it may change something."}
	}
	return v, readOnly
}

func applyRule(rule gen.ToolRule, name string, s *gen.RunStep) Verdict {
	tier := TierOf(s.Score)
	switch {
	case rule.Decision == gen.DecisionDeny:
		return Verdict{Decision: gen.DecisionDeny, Rule: name, Reason: "A rule denies this tool."}
	case rule.Decision == gen.DecisionAsk:
		return ask(name, "A rule has a person approve this tool.")
	case tier < rule.Tier:
		return ask(name, fmt.Sprintf("This tool needs tier %d, and the agent has tier %d.", rule.Tier, tier))
	}
	for _, bound := range rule.Limits {
		value := argument(s.Args, bound.Argument)
		if !slices.ContainsFunc(rule.Limits, func(other gen.ToolRuleLimits) bool {
			return other.Argument == bound.Argument && other.Tier <= tier && within(value, other)
		}) {
			return ask(name, fmt.Sprintf("Its argument %s is beyond what tier %d (%s) may do alone.", bound.Argument, tier, tiers[tier].name))
		}
	}
	return Verdict{Decision: gen.DecisionAllow, Rule: name}
}

// argument is nil if it is absent, or if a key that differs only in case could be what the tool reads.
func argument(args jsontext.Value, path string) jsontext.Value {
	for name := range strings.SplitSeq(path, ".") {
		var fields map[string]jsontext.Value
		if json.Unmarshal(args, &fields) != nil {
			return nil
		}
		for other := range fields {
			if other != name && strings.EqualFold(other, name) {
				return nil
			}
		}
		args = fields[name]
	}
	return args
}

func within(value jsontext.Value, bound gen.ToolRuleLimits) bool {
	var (
		number float64
		text   string
		items  []jsontext.Value
	)
	switch value.Kind() {
	case jsontext.KindNumber:
		return bound.Max != nil && json.Unmarshal(value, &number) == nil && number >= 0 && number <= *bound.Max
	case jsontext.KindString:
		return json.Unmarshal(value, &text) == nil && !strings.Contains(text, "..") && slices.ContainsFunc(bound.Like, func(pattern string) bool { return like(pattern, text) })
	case jsontext.KindBeginArray:
		return json.Unmarshal(value, &items) == nil && len(items) > 0 && !slices.ContainsFunc(items, func(item jsontext.Value) bool { return !within(item, bound) })
	default:
		return false
	}
}

// like matches a pattern in which * stands for any text, and nothing else is special.
func like(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	rest, found := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return found && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if found {
			_, rest, found = strings.Cut(rest, part)
		}
	}
	return found && strings.HasSuffix(rest, parts[len(parts)-1])
}
