package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/internal/action"
	"guardian/internal/config"
	"guardian/internal/hint"
	"guardian/internal/pick"
	"guardian/internal/unitname"
)

// PolkitRule returns a rule that lets a user start, stop, restart and reload just the units that the policy allows or asks about.
// It is empty if there are none. polkit knows nothing of aliases or protected units, so the rule lists the installed units one by
// one. It also lets the user start the root helper, if that is installed and an allowed action needs it.
func (m Machine) PolkitRule(ctx context.Context, p config.Policy, user string) (string, error) {
	allowed, err := m.allowedJobs(ctx, p)
	actor := m.actor(p)
	hasHelper := actor.HasHelper(ctx)
	needsHelper := action.NeedsRoot(p)
	var lines []string
	for _, jobs := range allowed {
		lines = append(lines, fmt.Sprintf("    %s: %s", quoted(jobs.Unit), quoted(jobs.Verbs)))
		needsHelper = needsHelper || hasHelper && readsConfig(jobs.Verbs) && actor.HasConfigTest(ctx, jobs.Unit)
	}
	var rules string
	if lines != nil {
		rules = unitsRule(lines, user)
	}
	if hasHelper && needsHelper {
		rules += helperRule(user)
	}
	if err != nil || rules == "" {
		return "", err
	}
	return "// Made by " + hint.Command("doctor --polkit") + ". Make it again when the policy or the units change.\n" + rules, nil
}

// unitsRule returns the part of the polkit rule for units. Each line holds a unit and its verbs.
func unitsRule(lines []string, user string) string {
	return `polkit.addRule(function (action, subject) {
  var allowed = {
` + strings.Join(lines, ",\n") + `
  };
  var unit = action.lookup("unit");
  if (action.id === "org.freedesktop.systemd1.manage-units" && subject.user === ` + quoted(user) + ` &&
      allowed.hasOwnProperty(unit) && allowed[unit].indexOf(action.lookup("verb")) >= 0) {
    return polkit.Result.YES;
  }
});
`
}

// quoted returns a value as a JavaScript literal.
func quoted(value any) string {
	text, _ := json.Marshal(value) // strings, which JavaScript reads the same
	return string(text)
}

// polkitVerbs returns allowedVerbs and, for a unit whose config may be edited, also the jobs of an edit, which need no level.
func polkitVerbs(p config.Policy, unit string, g *unitGraph, edited bool) []string {
	verbs := allowedVerbs(p, unit, g)
	if !edited {
		return verbs
	}
	p.Restart, p.StartStop = gen.DecisionAsk, gen.DecisionAsk
	if more := slices.DeleteFunc(allowedVerbs(p, unit, g), func(verb string) bool { return verb == "stop" }); readsConfig(more) {
		return pick.Distinct(slices.Concat(verbs, more, []string{"reset-failed"}))
	}
	return verbs
}

// allowedVerbs returns those of polkit's verbs that the policy allows or asks about for a unit. A unit that is no service, socket,
// timer or path gets none unless the policy names it: to stop a target or a mount does more than the name says.
func allowedVerbs(p config.Policy, unit string, g *unitGraph) (verbs []string) {
	aliases := g.aliases
	picked := slices.Contains(p.Whitelist, unit) ||
		slices.ContainsFunc(p.Rules, func(r gen.Rule) bool { return slices.Contains(r.Units, unit) })
	usualType := slices.Contains([]string{"service", "socket", "timer", "path"}, unitname.Type(unit))
	if p.Broken != "" || aliases.Resolve(unit) != unit || (!picked && !usualType) {
		return nil
	}
	p.Bypass = false // which is for one process, while the rule is for the user
	for _, verb := range []gen.Verb{gen.VerbStart, gen.VerbStop, gen.VerbRestart, gen.VerbReload} {
		step := gen.Step{Type: gen.TargetTypeUnit, Verbs: []gen.Verb{verb}}
		t := gen.Touch{Verb: verb, Name: unit, Aliases: aliases.Of(unit)}
		allowed := decideTouch(p, nil, step, t).decision != gen.DecisionDeny
		for _, fix := range Fixes(p) {
			if fix.Unit != nil && aliases.Resolve(unitname.Full(*fix.Unit)) == unit && verb == gen.VerbRestart {
				allowed = allowed || decideTouch(p, &fix, step, t).decision != gen.DecisionDeny
			}
		}
		// Levels may be met at another time, when what it needs runs. What is denied by name or is protected never is.
		alwaysDenied := func(t gen.Touch) bool {
			v := decideTouch(p, nil, step, t)
			return v.rule == protectedRule || strings.HasPrefix(v.rule, blacklistRule)
		}
		if !allowed || slices.ContainsFunc(g.follow(unit, verb), alwaysDenied) {
			continue
		}
		verbs = append(verbs, string(verb))
		if verb == gen.VerbRestart {
			verbs = append(verbs, "try-restart")
		}
	}
	if verbs != nil {
		verbs = append(verbs, "ref") // which only keeps a unit in memory until its result has been read
	}
	return verbs
}
