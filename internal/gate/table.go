package gate

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/action"
	"guardian/internal/config"
)

// What the gate knows of each kind of action, it reads from gen.ActionKinds.

// ownJob returns the job that a tool asks for. It is empty for a tool that has no row.
func ownJob(kind gen.ActionKind) gen.ActionJob {
	if len(kind.Does) == 0 {
		return gen.ActionJob{}
	}
	return kind.Does[0]
}

// coveringKind returns the row whose permission covers a verb on a type of target.
func coveringKind(job gen.ActionJob) (_ gen.ActionKind, covered bool) {
	i := slices.IndexFunc(gen.ActionKinds, func(k gen.ActionKind) bool { return k.Permission != "" && slices.Contains(k.Does, job) })
	if i < 0 {
		return gen.ActionKind{}, false
	}
	return gen.ActionKinds[i], true
}

// ruleReplacesLevel reports whether, for a verb, a rule takes the place of the level. For any other verb, a rule can only make the level
// stricter.
func ruleReplacesLevel(verb gen.Verb) bool {
	return slices.Contains([]gen.Verb{gen.VerbStart, gen.VerbStop, gen.VerbRestart, gen.VerbReload, gen.VerbEnable, gen.VerbDisable}, verb)
}

// levelVerdict returns the verdict of the permission that covers a job on the thing of that name. What no permission covers is denied.
func levelVerdict(p config.Policy, job gen.ActionJob, name string) verdict {
	kind, covered := coveringKind(job)
	if !covered {
		return verdict{gen.DecisionDeny, unknownRule, "no permission covers that."}
	}
	v := verdict{decision: gen.DecisionAllow, rule: "permissions." + kind.Permission}
	switch {
	case kind.Globs && !config.Covers(p.Globs()[kind.Permission], name):
		v.decision = gen.DecisionDeny
		v.reason = v.rule + " does not cover that. The operator can list its path there in the config."
	case !kind.Globs && p.Bypass:
		v.rule = bypassRule
	case !kind.Globs:
		v.decision = cmp.Or(*p.Levels()[kind.Permission], gen.DecisionDeny)
		v.reason = v.rule + " is off. " + levelRemedy(p, kind.Permission)
	}
	if kind.AlwaysAsks && v.decision == gen.DecisionAllow {
		v.decision = gen.DecisionAsk
		v.rule = "permissions." + kind.Permission
	}
	return v
}

// levelRemedy says how the operator can switch a level on.
func levelRemedy(p config.Policy, key string) string {
	variable := config.LevelVariable + strings.ToUpper(key)
	if slices.Contains(p.Origin.Variables, variable+"="+string(gen.DecisionDeny)) {
		return "The operator can set it to ask or allow in the config, and unset " + variable + ", which overrides it."
	}
	return "The operator can set it to ask or allow in the config, or set " + variable + "=1."
}

// CouldAllow reports whether any call of a tool could run, with approval or without.
func CouldAllow(p config.Policy, name string) bool {
	kind, known := action.KindOf(name)
	own := ownJob(kind)
	switch {
	case p.Broken != "" || !known:
		return false
	case name == gen.ExecuteEnvironmentFixName:
		return len(Fixes(p)) > 0
	case kind.Undoes:
		return slices.ContainsFunc(gen.ActionKinds, func(k gen.ActionKind) bool { return k.Undoable && !k.Undoes && CouldAllow(p, k.Tool) })
	case kind.Globs:
		return len(p.Globs()[kind.Permission]) > 0
	}
	if levelVerdict(p, own, "").decision != gen.DecisionDeny {
		return true
	}
	return ruleReplacesLevel(own.Verb) && slices.ContainsFunc(p.Rules, func(r gen.Rule) bool {
		return r.Decision != gen.DecisionDeny && len(patternsOf(r, own.Type, own.Verb)) > 0
	})
}

// switchedOff returns the refusal of a tool of which no call could run.
func switchedOff(p config.Policy, name string) verdict {
	kind, _ := action.KindOf(name)
	if kind.Undoes {
		return verdict{gen.DecisionDeny, "permissions", "No action that can be undone is allowed."}
	}
	return levelVerdict(p, ownJob(kind), "")
}

// AllowedKinds returns the rows of the tools that the policy could allow.
func AllowedKinds(p config.Policy) []gen.ActionKind {
	return slices.DeleteFunc(slices.Clone(gen.ActionKinds), func(k gen.ActionKind) bool { return !CouldAllow(p, k.Tool) })
}

// AllowsAnything reports whether the policy is more than read-only.
func AllowsAnything(p config.Policy) bool { return len(AllowedKinds(p)) > 0 }
