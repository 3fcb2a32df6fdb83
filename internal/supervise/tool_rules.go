package supervise

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/classify"
)

// This file applies supervision.tools to the calls of other servers' tools.

// judgeTool returns what the rules say of a tool that is not Guardian's, at the agent's tier, and whether the tool only reads. Trust
// only decides which of the things that a rule allows are reached.
func (p Policy) judgeTool(s *gen.RunStep) (v Verdict, readOnly bool) {
	var says *bool // a rule's word on whether it only reads; one that says no wins
	for i, rule := range p.Tools {
		if !slices.ContainsFunc(rule.Names, func(pattern string) bool { return matchesGlob(strings.ToLower(pattern), strings.ToLower(s.Tool)) }) {
			continue
		}
		if rule.ReadOnly != nil && (says == nil || *says) {
			says = rule.ReadOnly
		}
		v = v.stricter(applyRule(rule, fmt.Sprintf("supervision.tools[%d]", i), s))
	}
	readOnly = *cmp.Or(says, &s.ReadOnly)
	switch {
	case v.Decision != "":
	case readOnly:
		v = Verdict{Decision: gen.DecisionAllow, Rule: "readOnlyHint"}
	default:
		v = Verdict{Decision: p.Unlisted, Rule: "supervision.unlisted", Reason: "No rule allows this tool, and it may change something."}
	}
	return v, readOnly
}

// applyRule returns one rule's verdict on a step.
func applyRule(rule gen.ToolRule, name string, s *gen.RunStep) Verdict {
	tier := classify.TierOf(s.Score)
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
			return other.Argument == bound.Argument && other.Tier <= tier && withinBound(value, other)
		}) {
			tierName := classify.TrustTiers[tier].Name
			return ask(name, fmt.Sprintf("Its argument %s is beyond what tier %d (%s) may do alone.", bound.Argument, tier, tierName))
		}
	}
	return Verdict{Decision: gen.DecisionAllow, Rule: name}
}

// argument returns the argument at a dotted path. It is nil if that is absent, or if a key that differs only in case could be what
// the tool reads.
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

// withinBound reports whether a number, a string or every item of a list is one that a rule allows.
func withinBound(value jsontext.Value, bound gen.ToolRuleLimits) bool {
	var (
		number float64
		text   string
		items  []jsontext.Value
	)
	switch value.Kind() {
	case jsontext.KindNumber:
		return bound.Max != nil && json.Unmarshal(value, &number) == nil && number >= 0 && number <= *bound.Max
	case jsontext.KindString:
		return json.Unmarshal(value, &text) == nil && !strings.Contains(text, "..") &&
			slices.ContainsFunc(bound.Like, func(pattern string) bool { return matchesGlob(pattern, text) })
	case jsontext.KindBeginArray:
		return json.Unmarshal(value, &items) == nil && len(items) > 0 &&
			!slices.ContainsFunc(items, func(item jsontext.Value) bool { return !withinBound(item, bound) })
	default:
		return false
	}
}

// matchesGlob matches a pattern in which * stands for any text, and nothing else is special.
func matchesGlob(pattern, text string) bool {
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
