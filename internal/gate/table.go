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

// ownJob is what a tool asks for. It is empty for a tool that has no row.
func ownJob(kind gen.ActionKind) gen.ActionJob {
	if len(kind.Does) == 0 {
		return gen.ActionJob{}
	}
	return kind.Does[0]
}

// coveringKind is the row whose permission covers a verb on a type of target.
func coveringKind(job gen.ActionJob) (_ gen.ActionKind, covered bool) {
	i := slices.IndexFunc(gen.ActionKinds, func(k gen.ActionKind) bool { return k.Permission != "" && slices.Contains(k.Does, job) })
	if i < 0 {
		return gen.ActionKind{}, false
	}
	return gen.ActionKinds[i], true
}

// everyday tells the verbs for which a rule takes the place of a level. For any other, a rule can only make it stricter.
func everyday(verb gen.Verb) bool {
	return slices.Contains([]gen.Verb{gen.VerbStart, gen.VerbStop, gen.VerbRestart, gen.VerbReload, gen.VerbEnable, gen.VerbDisable}, verb)
}

// level is the verdict of the permission that covers a job on the thing of that name. What none covers is denied.
func level(p config.Policy, job gen.ActionJob, name string) verdict {
	kind, covered := coveringKind(job)
	if !covered {
		return verdict{gen.DecisionDeny, unknownRule, "no permission covers that."}
	}
	v := verdict{decision: gen.DecisionAllow, rule: "permissions." + kind.Permission}
	switch {
	case kind.Globs && !config.Covers(p.Globs()[kind.Permission], name):
		v.decision, v.reason = gen.DecisionDeny, v.rule+" does not cover that. The operator can list its path there in the config."
	case !kind.Globs && p.Bypass:
		v.rule = bypassRule
	case !kind.Globs:
		v.decision, v.reason = cmp.Or(*p.Levels()[kind.Permission], gen.DecisionDeny), v.rule+" is off. "+levelRemedy(p, kind.Permission)
	}
	if kind.AlwaysAsks && v.decision == gen.DecisionAllow {
		v.decision, v.rule = gen.DecisionAsk, "permissions."+kind.Permission
	}
	return v
}

func levelRemedy(p config.Policy, key string) string {
	variable := config.LevelVariable + strings.ToUpper(key)
	if slices.Contains(p.Origin.Variables, variable+"="+string(gen.DecisionDeny)) {
		return "The operator can set it to ask or allow in the config, and unset " + variable + ", which overrides it."
	}
	return "The operator can set it to ask or allow in the config, or set " + variable + "=1."
}

// CouldAllow tells whether any call of a tool could run, with approval or without.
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
	return level(p, own, "").decision != gen.DecisionDeny || everyday(own.Verb) && slices.ContainsFunc(p.Rules, func(r gen.Rule) bool {
		return r.Decision != gen.DecisionDeny && len(patternsOf(r, own.Type, own.Verb)) > 0
	})
}

// switchedOff is the refusal of a tool of which no call could run.
func switchedOff(p config.Policy, name string) verdict {
	kind, _ := action.KindOf(name)
	if kind.Undoes {
		return verdict{gen.DecisionDeny, "permissions", "No action that can be undone is allowed."}
	}
	return level(p, ownJob(kind), "")
}

// AllowedKinds are the rows of the tools that the policy could allow.
func AllowedKinds(p config.Policy) []gen.ActionKind {
	return slices.DeleteFunc(slices.Clone(gen.ActionKinds), func(k gen.ActionKind) bool { return !CouldAllow(p, k.Tool) })
}

// AllowsAnything tells whether the policy is more than read-only.
func AllowsAnything(p config.Policy) bool { return len(AllowedKinds(p)) > 0 }
