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

// PolkitRule lets a user start, stop, restart and reload just the units that the policy allows or asks about. It is empty
// if there are none. polkit knows nothing of aliases or protected units, so the rule lists the installed units one by one.
// It also lets the user start the root helper, if that is installed and an allowed action needs it.
func (m Machine) PolkitRule(ctx context.Context, p config.Policy, user string) (string, error) {
	allowed, err := m.allowedJobs(ctx, p)
	actor := m.actor(p)
	hasHelper, needsHelper := actor.HasHelper(ctx), action.NeedsRoot(p)
	var lines []string
	for _, jobs := range allowed {
		lines = append(lines, fmt.Sprintf("    %s: %s", quoted(jobs.Unit), quoted(jobs.Verbs)))
		needsHelper = needsHelper || hasHelper && bringsUp(jobs.Verbs) && actor.HasConfigTest(ctx, jobs.Unit)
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

func quoted(value any) string {
	text, _ := json.Marshal(value) // strings, which JavaScript reads the same
	return string(text)
}

// polkitVerbs is allowedVerbs, and for a unit whose config may be edited also the jobs of an edit, which need no level.
func polkitVerbs(p config.Policy, unit string, g *graph, edited bool) []string {
	verbs := allowedVerbs(p, unit, g)
	if !edited {
		return verbs
	}
	p.Restart, p.StartStop = gen.DecisionAsk, gen.DecisionAsk
	if more := slices.DeleteFunc(allowedVerbs(p, unit, g), func(verb string) bool { return verb == "stop" }); bringsUp(more) {
		return pick.Distinct(slices.Concat(verbs, more, []string{"reset-failed"}))
	}
	return verbs
}

// allowedVerbs leaves out a unit that is no service, socket, timer or path unless the policy picks it out: to stop a target
// or a mount does more than the name says.
func allowedVerbs(p config.Policy, unit string, g *graph) (verbs []string) {
	aliases := g.aliases
	picked := slices.Contains(p.Whitelist, unit) || slices.ContainsFunc(p.Rules, func(r gen.Rule) bool { return slices.Contains(r.Units, unit) })
	if p.Broken != "" || aliases.Resolve(unit) != unit || (!picked && !slices.Contains([]string{"service", "socket", "timer", "path"}, unitname.Type(unit))) {
		return nil
	}
	p.Bypass = false // which is for one process, while the rule is for the user
	for _, verb := range []gen.Verb{gen.VerbStart, gen.VerbStop, gen.VerbRestart, gen.VerbReload} {
		step, t := gen.Step{Type: gen.TargetTypeUnit, Verbs: []gen.Verb{verb}}, gen.Touch{Verb: verb, Name: unit, Aliases: aliases.Of(unit)}
		allowed := decideTouch(p, nil, step, t).decision != gen.DecisionDeny
		for _, fix := range Fixes(p) {
			if fix.Unit != nil && aliases.Resolve(unitname.Full(*fix.Unit)) == unit && verb == gen.VerbRestart {
				allowed = allowed || decideTouch(p, &fix, step, t).decision != gen.DecisionDeny
			}
		}
		// Levels may be met at another time, when what it needs runs. What is denied by name or is protected never is.
		if allowed = allowed && !slices.ContainsFunc(g.follow(unit, verb), func(t gen.Touch) bool {
			v := decideTouch(p, nil, step, t)
			return v.rule == protectedRule || strings.HasPrefix(v.rule, blacklistRule)
		}); allowed {
			verbs = append(verbs, string(verb))
		}
		if allowed && verb == gen.VerbRestart {
			verbs = append(verbs, "try-restart")
		}
	}
	if verbs != nil {
		verbs = append(verbs, "ref") // which only keeps a unit in memory until its result has been read
	}
	return verbs
}
