package gate

import (
	"context"
	"io"
	"slices"

	"guardian/gen"
	"guardian/internal/action"
	"guardian/internal/config"
)

// ServeRoot is the root helper. It does one operation for a Guardian that is not root, if this policy covers it.
func (m Machine) ServeRoot(ctx context.Context, instance string, p config.Policy, log io.Writer) error {
	p.Bypass = false // which is for one process, while the helper is for the user
	mayBringUp := func(unit string, edited bool) bool {
		g := m.graph(ctx)
		return bringsUp(polkitVerbs(p, unit, g, edited)) && g.err == nil
	}
	return m.actor(p).ServeRoot(ctx, instance, action.Grant{
		Policy:        p,
		MayChangeUnit: func(unit string) bool { return mayBringUp(unit, false) },
		MayTestUnit:   func(unit string) bool { return mayBringUp(unit, len(p.Edit) > 0) },
		MayRollBack: func(unit string) bool {
			g := m.graph(ctx)
			return mayRollBack(p, unit, g) && g.err == nil
		},
		MayChangeContainer: func(name string) bool { return mayChangeContainer(p, name) },
	}, log)
}

// bringsUp tells whether any of polkit's verbs has a unit read its config.
func bringsUp(verbs []string) bool {
	return slices.ContainsFunc(verbs, func(verb string) bool { return verb == "start" || verb == "restart" || verb == "reload" })
}

func mayChangeContainer(p config.Policy, name string) bool {
	step, t := gen.Step{Type: gen.TargetTypeContainer, Verbs: []gen.Verb{gen.VerbRestart}}, gen.Touch{Verb: gen.VerbRestart, Name: name}
	return decideTouch(p, nil, step, t).decision != gen.DecisionDeny || slices.ContainsFunc(Fixes(p), func(fix gen.Fix) bool {
		return fix.Container != nil && *fix.Container == name && decideTouch(p, &fix, step, t).decision != gen.DecisionDeny
	})
}

// helperRule is the part of the polkit rule that lets a user start the root helper under that user's own name.
func helperRule(user string) string {
	prefix := action.HelperTemplate + user + "-"
	return `polkit.addRule(function (action, subject) {
  var prefix = ` + quoted(prefix) + `, unit = action.lookup("unit") || "";
  if (action.id === "org.freedesktop.systemd1.manage-units" && subject.user === ` + quoted(user) + ` && action.lookup("verb") === "start" &&
      unit.indexOf(prefix) === 0 && /^[0-9a-f]{32}\.service$/.test(unit.slice(prefix.length))) {
    return polkit.Result.YES;
  }
});
`
}
