package gate

import (
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/hint"
	"guardian/internal/unitname"
)

// Rules that are no single setting.
const (
	bypassRule    = "bypass"
	protectedRule = "protected"
	unknownRule   = "unknown"
	blacklistRule = "permissions.blacklist: "
)

// A verdict is a decision, the setting that made it and, for a refusal, why.
type verdict struct {
	decision     gen.Decision
	rule, reason string
}

// strictness orders the decisions: no decision, allow, ask, deny.
func strictness(decision gen.Decision) int { return slices.Index(gen.DecisionValues, decision) }

// orStricter returns the stricter of two verdicts, and the receiver if they are as strict.
func (v verdict) orStricter(other verdict) verdict {
	if strictness(other.decision) > strictness(v.decision) {
		return other
	}
	return v
}

// patternsOf returns a rule's patterns for a type of target, or nil if the rule is not for the verb.
func patternsOf(rule gen.Rule, target gen.TargetType, verb gen.Verb) []string {
	if len(rule.Actions) > 0 && !slices.Contains(rule.Actions, verb) {
		return nil
	}
	return map[gen.TargetType][]string{gen.TargetTypeUnit: rule.Units, gen.TargetTypeContainer: rule.Containers}[target]
}

// Fixes returns the named fixes that are not switched off.
func Fixes(p config.Policy) []gen.Fix {
	return slices.DeleteFunc(slices.Clone(p.Fixes), func(f gen.Fix) bool {
		return p.Broken != "" || (f.Decision == gen.DecisionDeny && !p.Bypass)
	})
}

// fixOf returns the named fix that a request asks for, or nil.
func fixOf(p config.Policy, request gen.Request) *gen.Fix {
	i := slices.IndexFunc(p.Fixes, func(f gen.Fix) bool { return slices.Equal(request.Targets, []string{f.Name}) })
	if i >= 0 && request.Tool == gen.ExecuteEnvironmentFixName {
		return &p.Fixes[i]
	}
	return nil
}

// judge writes the policy's verdict into a record.
func judge(p config.Policy, r *gen.AuditRecord) {
	v := decide(p, r.Request, r.Steps)
	r.Decision = v.decision
	r.Rule = v.rule
	r.Reason = nil
	if v.decision == gen.DecisionDeny {
		r.Reason = &v.reason
	}
}

// decide judges a request as a whole, by the strictest verdict on anything that it would touch.
func decide(p config.Policy, request gen.Request, steps []gen.Step) (v verdict) {
	if refusal, refused := refuseUnknown(request, steps); refused {
		return refusal
	}
	fix := fixOf(p, request)
	switch {
	case p.Broken != "":
		reason := "The settings have a fault, so nothing is allowed. " + hint.Quoted("doctor") + " shows it."
		return verdict{gen.DecisionDeny, "config", reason}
	case request.Tool == gen.ExecuteEnvironmentFixName && fix == nil:
		reason := "No fix of that name is configured. The operator can add it under fixes in the config. get_system_status lists them."
		return verdict{gen.DecisionDeny, "fixes", reason}
	case fix != nil && fix.Decision == gen.DecisionDeny && !p.Bypass:
		return verdict{gen.DecisionDeny, "fixes." + fix.Name, "The config switches this fix off."}
	case !CouldAllow(p, request.Tool):
		return switchedOff(p, request.Tool)
	}
	for _, step := range steps {
		if step.Problem != nil {
			return verdict{gen.DecisionDeny, "resolve", step.Name + ": " + *step.Problem}
		}
		for _, t := range step.Touches {
			v = v.orStricter(decideTouch(p, fix, step, t))
		}
	}
	if v.decision == "" {
		return verdict{gen.DecisionDeny, "resolve", "It comes to nothing."}
	}
	return v
}

// decideTouch judges one thing that a step would touch: by a bypass, the deny list, protection, the allow list, and then the rules
// and levels. The verdict is empty for a touch that needs no permission of its own and that nothing denies.
func decideTouch(p config.Policy, fix *gen.Fix, step gen.Step, t gen.Touch) verdict {
	job := jobOf(step, t)
	kind, _ := coveringKind(job)
	if p.Bypass && (t.Type != nil || (!kind.Globs && !kind.AlwaysAsks)) {
		return verdict{decision: gen.DecisionAllow, rule: bypassRule}
	}
	names := append([]string{t.Name}, t.Aliases...)
	what := "That would " + string(t.Verb) + " " + t.Name
	if t.Through != nil {
		what += " (through " + *t.Through + ")"
	}
	matches := func(patterns ...string) bool {
		if job.Type == gen.TargetTypeUnit {
			return unitname.DenyList(patterns).Covers(nil, names...)
		}
		return slices.ContainsFunc(patterns, func(pattern string) bool { return unitname.Match(pattern, t.Name) })
	}
	var ruled verdict
	named := false // by a rule, in full
	for i, rule := range p.Rules {
		if patterns := patternsOf(rule, job.Type, job.Verb); matches(patterns...) {
			ruled = ruled.orStricter(verdict{rule.Decision, fmt.Sprintf("permissions.rules[%d]", i), what + ", which a rule denies."})
			named = named || slices.ContainsFunc(patterns, func(pattern string) bool { return !unitname.IsPattern(pattern) && matches(pattern) })
		}
	}
	isUnit := job.Type == gen.TargetTypeUnit
	hazard := hazardOf(job.Type, t)
	switch {
	case isUnit && matches(p.Blacklist...):
		pattern := p.Blacklist[slices.IndexFunc(p.Blacklist, func(pattern string) bool { return matches(pattern) })]
		return verdict{gen.DecisionDeny, blacklistRule + pattern, what + ", which is on the deny list."}
	case hazard != "" && !named:
		return verdict{gen.DecisionDeny, protectedRule, what + ", which " + hazard + ". Only a rule that names it in full can allow that."}
	case incidental(t):
		return ruled
	case isUnit && len(p.Whitelist) > 0 && !matches(p.Whitelist...):
		return verdict{gen.DecisionDeny, "permissions.whitelist", what + ", which is not on the allow list."}
	case t.Type != nil: // a part of another action, whose permission covers it
		return ruled
	}
	return permissionVerdict(p, fix, step, t, ruled, what)
}

// incidental reports whether a touch runs no program now, and so needs no permission of its own. It can still be denied.
func incidental(t gen.Touch) bool {
	return t.Through != nil && (t.Later != nil || slices.Contains([]string{"target", "slice", "device"}, unitname.Type(t.Name)))
}

// permissionVerdict returns the verdict of the rules or, where none matches, of the permission's level. A named fix may act even where the
// level is deny, but only on its own target and the instances of that name.
func permissionVerdict(p config.Policy, fix *gen.Fix, step gen.Step, t gen.Touch, ruled verdict, what string) verdict {
	verb := t.Verb
	own := t.Through == nil || strings.HasPrefix(t.Name, strings.TrimSuffix(step.Name, ".service")+"@")
	if t.Through != nil && t.Oneshot != nil && verb == gen.VerbStart { // a job that the unit runs before each start is a part of that start
		verb = step.Verbs[0]
		own = true
	}
	v := ruled
	if v.decision == "" || !ruleReplacesLevel(verb) {
		v = levelVerdict(p, gen.ActionJob{Type: step.Type, Verb: verb}, t.Name)
		v.reason = what + ", and " + v.reason
		if fix != nil && own && v.decision == gen.DecisionDeny {
			v = verdict{}
		}
		v = v.orStricter(ruled)
	}
	if fix != nil {
		v = verdict{decision: fix.Decision, rule: "fixes." + fix.Name}.orStricter(v)
	}
	return v
}
